"""One person's scores, tick by tick, from whichever streams see them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from actspot.core.actions import TICK_RATE
from actspot.core.arrays import Floats
from actspot.core.skeleton import KNEES, SHOULDERS
from actspot.features.joints import JointFeatures, ground_speed
from actspot.recognition.detector import KeypointSequence
from actspot.recognition.neural.networks import Networks

STREAMS = ("depth", "pose")
_PACE_TICKS = 5
_EVIDENCE_TICKS = 15  # over which the EDMM network's view of what is under way is averaged


@dataclass(frozen=True)
class Scores:
    """One row a tick."""

    probabilities: Floats  # "none" first
    timing: Floats  # seconds since the action started, and until it ends
    streams: Floats  # 1 where each of STREAMS saw the person
    legs: NDArray[np.bool_]  # whether a knee was in view
    branch_logits: Floats  # what the fusion head was given
    ongoing: Floats | None  # the probability that each action is going on, if the model tells it
    postures: Floats | None  # and that of each of `POSTURES`


class Scorer:
    """Runs one person's joints through the features, the joint network and the fusion head."""

    def __init__(self, networks: Networks, *, skeletons: bool = False) -> None:
        """With `skeletons`, the pose stream is in space, as a data set measured it, and not in the image plane."""
        self._networks = networks
        self._features = [JointFeatures(spatial=each, version=networks.feature_version) for each in (True, skeletons)]
        self._evidence = np.zeros(networks.classes, np.float32)
        self._pace = 0.0
        self._states = [networks.initial_state(), networks.initial_state()]

    def push(self, depth: KeypointSequence | None, pose: KeypointSequence | None, ticks: int = 1) -> Scores:
        logits = np.zeros((ticks, 3, self._networks.classes), np.float32)
        timings, streams = np.zeros((ticks, 2, 2), np.float32), np.zeros((ticks, 2), np.float32)
        legs, steps = np.zeros(ticks, np.bool_), np.zeros(ticks)
        ongoing, postures = [], []
        for index, keypoints in enumerate((depth, pose)):
            if keypoints is None:
                continue
            features = self._features[index].push(keypoints.joints, keypoints.visible)
            output = self._networks.run_joints(features, self._states[index])
            logits[:, 1 + index], timings[:, index], self._states[index] = output[:3]
            streams[:, index] = keypoints.visible[:, SHOULDERS].any(1)
            if output.ongoing is not None and output.posture is not None:
                ongoing.append(_softmax(output.ongoing) * streams[:, index, None])
                postures.append(_softmax(output.posture) * streams[:, index, None])
            steps = np.maximum(steps, ground_speed(features))
            legs |= keypoints.visible[:, KNEES].any(1)
        if depth is not None and depth.edmm_logits is not None:
            for tick, now in enumerate(_softmax(depth.edmm_logits)):
                self._evidence += (now - self._evidence) / _EVIDENCE_TICKS
                logits[tick, 0] = np.log(self._evidence + 1e-3)
        probabilities = self._networks.fuse(logits, streams)
        self._apply_speed_limits(probabilities, steps)
        # A branch's timing only means something while that branch sees an action.
        sureness = streams * (1e-3 + 0.5 + 0.5 * np.tanh((logits[:, 1:, 1:].max(2) - logits[:, 1:, 0]) / 2))
        timing = (timings * sureness[..., None]).sum(1) / (sureness.sum(1, keepdims=True) + 1e-9)
        if not ongoing:
            return Scores(probabilities, timing, streams, legs, logits, None, None)
        count = np.maximum(streams.sum(1, keepdims=True), 1)
        mean_ongoing, mean_postures = (np.sum(rows, 0) / count for rows in (ongoing, postures))
        return Scores(probabilities, timing, streams, legs, logits, mean_ongoing[:, 1:], mean_postures)

    def _apply_speed_limits(self, probabilities: Floats, steps: Floats) -> None:
        """A runner's legs are a blur, in which MediaPipe finds a walk. Their speed tells them apart."""
        for row, step in zip(probabilities, steps, strict=True):
            if step > 1e-3:  # someone who has just run out of view has not slowed down
                self._pace += (step * TICK_RATE - self._pace) / _PACE_TICKS
            for slow, max_speed, fast in self._networks.speed_limits:
                if self._pace > max_speed:
                    row[slow], row[fast] = 0, row[slow] + row[fast]


def _softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(1, keepdims=True))
    return np.asarray(odds / odds.sum(1, keepdims=True))
