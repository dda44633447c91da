"""All that recognition keeps about one person."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from actspot.core.actions import TICK_RATE
from actspot.core.arrays import Floats
from actspot.core.records import Body
from actspot.core.skeleton import JOINT_COUNT
from actspot.features.body_grid import BodyGrid
from actspot.recognition.loaded_model import LoadedModel
from actspot.recognition.neural.detector import Detection, ThresholdDetector, threshold_for
from actspot.recognition.neural.networks import EdmmOutput
from actspot.recognition.neural.scorer import KeypointSequence, Scorer
from actspot.recognition.papers.detector import WindowDetector
from actspot.recognition.taught.detector import THRESHOLD, TemplateDetector
from actspot.recognition.taught.overlap import OverlapSuppressor
from actspot.tracking.depth.tracker import Silhouette
from actspot.tracking.pose.landmarker import Landmarks

_STALE = 0.3  # seconds for which a stream's last measurement stands in for a missing one


@dataclass
class KeypointInterpolator:
    """One stream's last two measurements, from which joints at the times of ticks are interpolated."""

    times: tuple[float, float] = (-np.inf, -np.inf)
    joints: Floats = field(default_factory=lambda: np.zeros((2, JOINT_COUNT, 3), np.float32))
    visible: NDArray[np.bool_] = field(default_factory=lambda: np.zeros(JOINT_COUNT, np.bool_))

    def add(self, time: float, joints: Floats, visible: NDArray[np.bool_]) -> None:
        before = self.joints[1] if self.is_fresh(time) else joints
        self.times = (max(self.times[1], time - _STALE), time)
        self.joints, self.visible = np.stack([before, joints]), visible

    def is_fresh(self, time: float) -> bool:
        return time - self.times[1] <= _STALE

    def at(self, times: NDArray[np.float64], logits: Floats | None = None) -> KeypointSequence | None:
        if self.times[1] == -np.inf:
            return None
        share = np.interp(times, self.times, (0, 1))[:, None, None]
        visible = self.visible & (times - self.times[1] <= _STALE)[:, None]
        repeated = None if logits is None else np.broadcast_to(logits, (len(times), len(logits)))
        return KeypointSequence(self.joints[0] + (self.joints[1] - self.joints[0]) * share, visible, repeated)


class PersonRecogniser:
    def __init__(self, loaded_model: LoadedModel) -> None:
        self._loaded_model, self._networks = loaded_model, loaded_model.networks
        self._scorer, self._detector = Scorer(self._networks), ThresholdDetector(loaded_model.trained)
        self._template_detector = TemplateDetector(loaded_model.taught, loaded_model.matchers)
        self._suppressor = OverlapSuppressor(loaded_model.rivals, loaded_model.replaced)
        self._windows = loaded_model.clip_classifier and WindowDetector(loaded_model.clip_classifier)
        self.grid = BodyGrid()
        self.in_depth, self.in_color = KeypointInterpolator(), KeypointInterpolator()
        self.silhouette: Silhouette | None = None
        self._reading: EdmmOutput | None = None
        self._shown: tuple[NDArray[np.uint8], Floats] | None = None

    @property
    def scores(self) -> Floats:
        """In the model's order."""
        if self._windows:
            return self._windows.scores
        return np.concatenate([self._detector.scores[self._loaded_model.kept], self._template_detector.scores])

    def body(self, time: float) -> Body:
        pose, depth = ((t.joints[1], t.visible) if t.is_fresh(time) else None for t in (self.in_color, self.in_depth))
        return Body(pose, depth, self._shown if depth else None)

    def add_silhouette(self, time: float, silhouette: Silhouette) -> float:
        """Returns how much it looks like a person."""
        if not self.in_depth.is_fresh(time):
            self.grid = BodyGrid()
        # The maps' windows count ticks, however few frames a camera gives.
        ticks = round((time - self.in_depth.times[1]) * TICK_RATE) if self.in_depth.is_fresh(time) else 1
        for _ in range(max(ticks, 1)):
            maps = self.grid.push(silhouette.points)
        self.silhouette, self._reading = silhouette, self._networks.run_edmm(maps)
        self._shown = maps, self.grid.centre.copy()
        self.in_depth.add(time, self.grid.centre + self._reading.joints, self._reading.visible)
        return self._reading.person_score

    def add_pose(self, time: float, landmarks: Landmarks) -> None:
        joints = np.zeros((JOINT_COUNT, 3), np.float32)
        joints[:, :2] = landmarks.pixels * (1, -1)
        self.in_color.add(time, joints, landmarks.visible)

    def advance(self, times: NDArray[np.float64], sensitivity: float) -> Iterator[Detection]:
        """Score these consecutive ticks."""
        depth = self.in_depth.at(times, self._reading.logits) if self._reading else None
        pose, loaded_model = self.in_color.at(times), self._loaded_model
        threshold = threshold_for(loaded_model.model.threshold, sensitivity)
        if self._windows:
            points = self.silhouette.points if self.silhouette else None
            yield from self._windows.push(times, depth, pose, points, threshold)
            return
        trained: Iterator[Detection] = iter(())
        if loaded_model.trained:
            trained = self._detector.push(float(times[0]), self._scorer.push(depth, pose, len(times)), threshold)
        if not loaded_model.taught:
            yield from trained
            return
        taught = self._template_detector.push(
            times, {"depth": depth, "pose": pose}, threshold_for(THRESHOLD, sensitivity)
        )
        yield from self._suppressor.settle(trained, taught, float(times[-1]))
        if not self._template_detector.undecided:
            yield from self._suppressor.release()

    def finish(self) -> Iterator[Detection]:
        """What is still to be detected, and the end of everything."""
        yield from self._suppressor.settle((), self._template_detector.finish(), np.inf)
        yield from (self._windows or self._detector).finish()
