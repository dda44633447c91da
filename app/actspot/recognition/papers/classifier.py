"""A paper's classifier in ONNX Runtime, and the features that it takes from what the pipeline saw."""

from collections.abc import Sequence

import numpy as np

from actspot.core.arrays import Floats
from actspot.core.errors import ActspotError
from actspot.core.skeleton import JOINT_COUNT, SHOULDERS
from actspot.features.joint_dynamics import dynamics, structure
from actspot.features.motion_image import SIDE, motion_image, refilmed
from actspot.model.kinds import PaperModel
from actspot.model.takes import KeypointTrack
from actspot.recognition.onnx_session import open_session
from actspot.recognition.taught.postures import body_sizes, in_view

# Of a saved joint-dynamics model: the finer of the paper's two values of b, and its code's k.
BITS, BINS = 16, 20


def centred_points(track: KeypointTrack) -> Floats:
    """The joints in the image's plane, in metres from where the shoulders start: the same from any camera."""
    seen = in_view(track)
    flat = KeypointTrack(track.joints[seen, :, :2], track.visible[seen])
    return np.asarray((flat.joints - flat.joints[0, SHOULDERS].mean(0)) / np.median(body_sizes(flat)), np.float32)


def joint_features(points: Floats) -> Floats:
    return np.concatenate([structure(points, BITS), dynamics(points, BINS)])


class ClipClassifier:
    """Names a whole movement with a paper's model."""

    def __init__(self, model: PaperModel) -> None:
        self.model = model
        blank = np.zeros((SIDE, SIDE)) if self.model.needs_depth else joint_features(np.zeros((2, JOINT_COUNT, 2)))
        try:
            self._session = open_session(self.model.graph)
            if not np.isfinite(self.probabilities(blank).reshape(len(model.actions))).all():
                raise ValueError("bad weights")
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise ActspotError(f"The network in the model {model.name} is damaged. Copy or make it again.") from error

    def of_movement(self, track: KeypointTrack, silhouettes: Sequence[Floats]) -> Floats:
        if not self.model.needs_depth:
            return self.probabilities(joint_features(centred_points(track)))
        image = motion_image(refilmed(silhouettes), enhanced=self.model.method == "edmm-cnn")
        return self.probabilities(image.astype(np.float32))

    def probabilities(self, features: Floats) -> Floats:
        (logits,) = self._session.run(None, {"features": features[None].astype(np.float32)})[0]
        with np.errstate(invalid="ignore"):
            odds = np.exp(logits - logits.max())
        return np.asarray(odds / odds.sum(), np.float32)
