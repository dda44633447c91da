"""All that recognition keeps about one person: their latest measurements, and their detector."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from math import inf

import numpy as np
from numpy.typing import NDArray

from actspot.core.actions import TICK_RATE
from actspot.core.arrays import Floats
from actspot.core.records import Body, Landmarks
from actspot.core.skeleton import JOINT_COUNT, Y_UP
from actspot.features.body_grid import BodyGrid
from actspot.recognition.detector import KeypointSequence, Observation, Transition
from actspot.recognition.loaded_model import LoadedModel
from actspot.recognition.neural.networks import EdmmOutput
from actspot.tracking.depth.tracker import Silhouette

_STALE = 0.3  # seconds for which a stream's last measurement stands in for a missing one
_NOTHING_VISIBLE = np.zeros(JOINT_COUNT, np.bool_)


class KeypointInterpolator:
    """Resamples one stream's measurements, which come at the frames' times, at the times of ticks."""

    def __init__(self) -> None:
        self.time = self._earlier_time = -inf
        self.joints = self._earlier_joints = np.zeros((JOINT_COUNT, 3), np.float32)
        self.visible = _NOTHING_VISIBLE
        self._logits: Floats | None = None
        self._samples: list[tuple[Floats, NDArray[np.bool_], Floats | None]] = []

    def add(self, time: float, joints: Floats, visible: NDArray[np.bool_], logits: Floats | None = None) -> None:
        self._earlier_joints = self.joints if self.is_fresh(time) else joints
        self._earlier_time = max(self.time, time - _STALE)
        self.time, self.joints, self.visible, self._logits = time, joints, visible, logits

    def is_fresh(self, time: float) -> bool:
        return time - self.time <= _STALE

    def latest(self, time: float) -> tuple[Floats, NDArray[np.bool_]] | None:
        return (self.joints, self.visible) if self.is_fresh(time) else None

    def sample(self, time: float) -> None:
        if self.time == -inf:
            return
        joints = self.joints
        if time < self.time:
            share = max(time - self._earlier_time, 0) / max(self.time - self._earlier_time, 1e-9)
            joints = self._earlier_joints + (joints - self._earlier_joints) * np.float32(share)
        self._samples.append((joints, self.visible if self.is_fresh(time) else _NOTHING_VISIBLE, self._logits))

    def take_samples(self) -> KeypointSequence | None:
        if not self._samples:
            return None
        (joints, visible, logits), self._samples = zip(*self._samples, strict=True), []
        return KeypointSequence(np.array(joints), np.array(visible), None if logits[0] is None else np.array(logits))


class PersonRecogniser:
    """Gathers one person's measurements into observations, and runs their detector on them.

    For each frame, add what was measured and `sample` its ticks. Then `advance` by as many: at once, or after more
    frames, which lets the networks score them all in one call.
    """

    def __init__(self, model: LoadedModel) -> None:
        self.detector, self._networks = model.new_detector(), model.networks
        self.in_depth, self.in_color = KeypointInterpolator(), KeypointInterpolator()
        self.grid: BodyGrid | None = None
        self.silhouette: Silhouette | None = None
        self.landmarks: Landmarks | None = None
        self._edmm_input: tuple[NDArray[np.uint8], Floats] | None = None
        self._prepared: tuple[NDArray[np.uint8], Callable[[], EdmmOutput]] | None = None
        self._times: list[float] = []
        self._silhouettes: list[Floats | None] = []
        self._scored: Iterator[list[Transition]] = iter(())
        self._observations: deque[Observation] = deque()  # sampled, and not yet scored

    def body(self, time: float) -> Body:
        depth = self.in_depth.latest(time)
        return Body(self.in_color.latest(time), depth, self._edmm_input if depth else None)

    def prepare_silhouette(self, time: float, silhouette: Silhouette, threads: Executor) -> None:
        """Start the EDMM network on the silhouette that is to be added next, so that the caller can go on meanwhile."""
        maps = self._motion_maps(time, silhouette)
        self._prepared = maps, threads.submit(self._networks.run_edmm, maps).result

    def add_silhouette(self, time: float, silhouette: Silhouette) -> float:
        """Returns how much it looks like a person, from 0 to 1."""
        prepared, self._prepared = self._prepared, None
        maps = prepared[0] if prepared else self._motion_maps(time, silhouette)
        output = prepared[1]() if prepared else self._networks.run_edmm(maps)
        assert self.grid
        if not self.silhouette:
            self._end_observation()
        self.silhouette, self._edmm_input = silhouette, (maps, self.grid.centre.copy())
        self.in_depth.add(time, self.grid.centre + output.joints, output.visible, output.logits)
        return output.person_score

    def add_pose(self, time: float, landmarks: Landmarks) -> None:
        if not self.landmarks:
            self._end_observation()
        self.landmarks = landmarks
        self.in_color.add(time, landmarks.in_scene.astype(np.float32, copy=False) @ Y_UP, landmarks.visible)

    def sample(self, times: Sequence[float]) -> None:
        for time in times:
            self.in_depth.sample(time)
            self.in_color.sample(time)
            self._silhouettes.append(self.silhouette.points if self.silhouette else None)
        self._times += times

    def advance(self, ticks: int, sensitivity: float) -> list[Transition]:
        """What the next so many sampled ticks start and end."""
        transitions: list[Transition] = []
        for _ in range(ticks):
            if (tick := next(self._scored, None)) is None:
                self._end_observation()
                self._scored = self.detector.push(self._observations.popleft(), sensitivity)
                tick = next(self._scored)
            transitions += tick
        return transitions

    def _motion_maps(self, time: float, silhouette: Silhouette) -> NDArray[np.uint8]:
        if self.grid and self.in_depth.is_fresh(time):
            ticks = round((time - self.in_depth.time) * TICK_RATE)  # the maps' windows count ticks, and not frames
        else:
            self.grid, ticks = BodyGrid(), 1
        for _ in range(max(ticks, 1)):
            maps = self.grid.push(silhouette.in_scene)
        return maps

    def _end_observation(self) -> None:
        """One also ends where a stream first sees them, since it has each stream for all of its ticks or for none."""
        if self._times:
            depth, pose = self.in_depth.take_samples(), self.in_color.take_samples()
            self._observations.append(Observation(self._times, depth, pose, self._silhouettes))
            self._times, self._silhouettes = [], []
