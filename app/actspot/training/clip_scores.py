"""Names the action of a trimmed clip, by playing it through the run-time scorer."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from actspot.core.actions import TICK_RATE
from actspot.core.arrays import Floats
from actspot.model.kinds import TrainedModel
from actspot.model.takes import KeypointTrack
from actspot.recognition.detector import KeypointSequence
from actspot.recognition.neural.networks import Networks
from actspot.recognition.neural.scorer import Scorer
from actspot.training.datasets import DepthClip
from actspot.training.motion import RATE
from actspot.training.samples import Sample
from actspot.training.synthesis import virtual_sensor

_BEFORE, _AFTER = 8, 10  # ticks for which the first and the last frame are held
_LATE_TICKS = 4  # after the clip, that still count as part of it


class ClipScorer:
    """Scores trimmed clips with a model's networks, for each branch."""

    def __init__(self, model: TrainedModel, level: Floats) -> None:
        """`level` undoes the tilt of the set's camera. It comes from the training clips."""
        self._networks, self._level, self._has_depth = Networks(model), level, "depth" in model.streams

    def score(self, samples: Sequence[Sample]) -> dict[str, Floats]:
        rows: dict[str, list[Floats]] = {"fused": [], "depth": [], "pose": []} if self._has_depth else {"pose": []}
        for sample in tqdm(samples, "testing", leave=False, mininterval=5):
            depth, pose = self._sightings(sample)
            cases = {"fused": (depth, pose), "depth": (depth, None), "pose": (None, pose)}
            for branch, scores in rows.items():
                scores.append(self._vote(*cases[branch], skeletons=sample.clip is not None))
        return {branch: np.array(scores) for branch, scores in rows.items()}

    def _sightings(self, sample: Sample) -> tuple[KeypointSequence | None, KeypointSequence | None]:
        if not sample.clip:
            take = sample.take
            return _played(take.depth if take and self._has_depth else None), _played(take.pose if take else None)
        frames = _held(len(sample.clip.joints), RATE // TICK_RATE)
        joints, depth = sample.clip.joints[frames] @ self._level, None
        if sample.surfaces and self._has_depth:
            performance = virtual_sensor.unaltered(DepthClip(sample.clip, sample.surfaces()), frames, self._level)
            depth = virtual_sensor.keypoints(self._networks.run_edmm, virtual_sensor.as_measured(performance))
        return depth, KeypointSequence(joints, np.ones(joints.shape[:2], np.bool_))

    def _vote(self, depth: KeypointSequence | None, pose: KeypointSequence | None, *, skeletons: bool) -> Floats:
        """Each tick says which action it would be. It counts for more when it sees one, and after the first third."""
        if not (seen := depth or pose):
            return np.full(self._networks.classes - 1, np.nan, np.float32)
        ticks = len(seen.joints)
        scores = Scorer(self._networks, skeletons=skeletons).push(depth, pose, ticks).probabilities[:, 1:]
        weights = scores.sum(1) + 1e-12
        which = np.log(scores / weights[:, None] + 0.01)
        weights[_BEFORE + (ticks - _BEFORE - _AFTER) // 3 : ticks - _AFTER + _LATE_TICKS] += 1
        return np.asarray(np.average(which, 0, weights), np.float32)


def _held(frames: int, step: int = 1) -> NDArray[np.int64]:
    return np.clip(np.arange(-_BEFORE, frames // step + _AFTER) * step, 0, frames - 1)


def _played(track: KeypointTrack | None) -> KeypointSequence | None:
    if not track:
        return None
    ticks = _held(len(track.joints))
    return KeypointSequence(track.joints[ticks], track.visible[ticks])
