"""A classifier of whole clips in ONNX Runtime, and the features that it takes from what the pipeline saw."""

from collections.abc import Sequence

import numpy as np

from actspot.core.arrays import Floats
from actspot.core.errors import ActspotError
from actspot.core.skeleton import JOINT_COUNT, SHOULDERS
from actspot.features.joint_dynamics import dynamics, structure
from actspot.features.joint_pyramid import joint_pyramid
from actspot.features.motion_image import SIDE, motion_image, refilmed
from actspot.features.motion_pyramid import motion_pyramid
from actspot.model.kinds import ClassifierModel
from actspot.model.takes import KeypointTrack
from actspot.recognition.onnx_session import open_session
from actspot.recognition.taught.postures import body_sizes, in_view, postures

BITS, BINS = 16, 20  # joint-dynamics' b and k, as in its authors' code
_STILL = KeypointTrack(
    np.ones((2, 1, 1), np.float32) * np.eye(JOINT_COUNT, 3, dtype="f4"), np.ones((2, JOINT_COUNT), bool)
)


def centred_points(track: KeypointTrack) -> Floats:
    """The joints in the image's plane, in metres from where the shoulders start: the same from any camera."""
    seen = in_view(track)
    flat = KeypointTrack(track.joints[seen, :, :2], track.visible[seen])
    return np.asarray((flat.joints - flat.joints[0, SHOULDERS].mean(0)) / np.median(body_sizes(flat)), np.float32)


def joint_motion(track: KeypointTrack, axes: int, warp: tuple[float, float] = (1.0, 1.0)) -> Floats:
    """The joints' temporal pyramid in space (3 axes) or in the image's plane (2)."""
    return joint_pyramid(postures(track._replace(joints=track.joints * (np.arange(3) < axes))), warp)


def pyramid_features(track: KeypointTrack = _STILL, silhouettes: Sequence[Floats] = ()) -> list[Floats]:
    """What each of clip-classifier's three branches takes."""
    return [motion_pyramid(silhouettes), joint_motion(track, 3), joint_motion(track, 2)]


class ClipClassifier:
    """Names a whole movement with a classifier model."""

    def __init__(self, model: ClassifierModel) -> None:
        self.model = model
        blank = np.zeros((SIDE, SIDE)) if model.is_cnn else self._features(_STILL, ())
        try:
            self._session = open_session(self.model.graph)
            if not np.isfinite(self.probabilities(blank).reshape(len(model.actions))).all():
                raise ValueError("bad weights")
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise ActspotError(f"The network in the model {model.name} is damaged. Copy or make it again.") from error

    def of_movement(self, track: KeypointTrack, silhouettes: Sequence[Floats]) -> Floats:
        """There are `silhouettes` if the track is from depth."""
        return self.probabilities(self._features(track, silhouettes), from_depth=bool(silhouettes))

    def _features(self, track: KeypointTrack, silhouettes: Sequence[Floats]) -> Floats:
        method = self.model.method
        if self.model.is_cnn:
            image = motion_image(refilmed(silhouettes), method == "edmm-cnn", self.model.feature_version)
            return image.astype(np.float32)
        if method == "clip-classifier":
            return np.concatenate(pyramid_features(track, silhouettes))
        points, ours = centred_points(track), method == "joint-dynamics-centred"
        return np.concatenate([structure(points, BITS, linear=ours), dynamics(points, BINS, weighted=ours)])

    def probabilities(self, features: Floats, from_depth: bool = True) -> Floats:
        """A graph that treats the streams differently gives two rows: for depth, and for colour."""
        logits = self._session.run(None, {"features": features[None].astype(np.float32)})[0][0 if from_depth else -1]
        with np.errstate(invalid="ignore"):
            odds = np.exp(logits - logits.max())
        return np.asarray(odds / odds.sum(), np.float32)
