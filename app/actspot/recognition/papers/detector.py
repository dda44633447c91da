"""Cuts one person's stream into clips like those that a classifier learnt from, and makes events of them.

Such a classifier names whatever it is shown, so it is shown nothing of a person at rest. A window opens when they
move, and is judged when they stop. Once it is as long as the training clips, it slides and is judged twice a second.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from actspot.core.actions import TICK_RATE
from actspot.core.arrays import Floats
from actspot.core.skeleton import KNEES, SHOULDERS
from actspot.model.takes import KeypointTrack
from actspot.recognition.detector import (
    Detection,
    EventDetector,
    Observation,
    Started,
    Transition,
    threshold_for,
)
from actspot.recognition.papers.classifier import ClipClassifier
from actspot.recognition.taught.postures import postures, speeds

_MOVING = 0.3  # metres a second, of the fastest joint
_MIN_TRAVEL = 0.2  # metres that some joint must cover
# In ticks. The data sets' clips have about as much rest before and after their action.
_LEAD, _REST = 4, 7
_SPEED_TICKS, _STRIDE = 6, 8
_MIN_SECONDS = 0.4  # seconds
_FADE = 0.9  # of the scores that are shown, at each tick


class _Tick(NamedTuple):
    time: float
    joints: Floats
    visible: NDArray[np.bool_]
    silhouette: Floats | None


class WindowDetector(EventDetector):
    """Classifies windows of one person's movement."""

    def __init__(self, classifier: ClipClassifier) -> None:
        self._classifier, self._model = classifier, classifier.model
        self._max_ticks = max(round(self._model.longest * TICK_RATE), _LEAD + _STRIDE)
        self._ticks: deque[_Tick] = deque(maxlen=self._max_ticks + _REST)
        self._stream: str | None = None
        self._start: float | None = None  # of the movement that has no name yet
        self._last_moved = self._last_classified = -np.inf
        self._threshold = 1.0
        self.scores = np.zeros(len(self._model.actions), np.float32)

    def push(self, observation: Observation, sensitivity: float) -> Iterator[list[Transition]]:
        self._threshold = threshold_for(self._model.threshold, sensitivity)
        streams = {"depth": observation.depth, "pose": observation.pose}
        usable = {name: streams[name] for name in self._model.stream_order}
        for row, time in enumerate(observation.times):
            self.scores = self.scores * np.float32(_FADE)
            seen = {
                name: keypoints
                for name, keypoints in usable.items()
                if keypoints and keypoints.visible[row, SHOULDERS].any()
            }
            transitions = []
            if self._stream not in seen:  # the two streams' joints cannot be mixed in one window
                transitions += self.finish()
                self._stream = next(iter(seen), None)
            if self._stream:
                keypoints = seen[self._stream]
                self._ticks.append(
                    _Tick(time, keypoints.joints[row], keypoints.visible[row], observation.silhouettes[row])
                )
                transitions += self._step(time)
            yield transitions

    def finish(self) -> list[Transition]:
        transitions = list(self._end_movement())
        self._ticks.clear()
        return transitions

    def _step(self, time: float) -> Iterator[Transition]:
        if speeds(postures(_track(list(self._ticks)[-_SPEED_TICKS:])))[-2:].max() > _MOVING:
            self._last_moved = time
            if self._start is None:
                self._start = max(time - 2 / TICK_RATE, self._ticks[0].time)
        if self._start is None:
            return
        if self.active:
            self.active = replace(self.active, end=self._last_moved)
        if round((time - self._last_moved) * TICK_RATE) >= _REST:
            yield from self._end_movement()
        elif (
            time == self._last_moved
            and (time - self._start) * TICK_RATE >= self._max_ticks - _LEAD
            and (time - self._last_classified) * TICK_RATE >= _STRIDE
        ):
            yield from self._classify_window(self._start, self._max_ticks)

    def _end_movement(self) -> Iterator[Transition]:
        if self._start is not None and not self.active and self._last_moved - self._start >= _MIN_SECONDS:
            yield from self._classify_window(self._start, len(self._ticks))
        yield from self._end_active()
        self._start = None

    def _classify_window(self, start: float, max_ticks: int) -> Iterator[Transition]:
        window = [tick for tick in self._ticks if tick.time >= start - _LEAD / TICK_RATE][-max_ticks:]
        track, now = _track(window), window[-1].time
        self._last_classified = now
        if np.ptp(postures(track), axis=0).max() < _MIN_TRAVEL:
            return
        silhouettes = [tick.silhouette for tick in window if tick.silhouette is not None and self._stream == "depth"]
        self.scores = self._classifier.of_movement(track, silhouettes)
        best = int(self.scores.argmax())
        action, confidence = self._model.actions[best], float(self.scores[best])
        if self.active and self.active.action is action:
            self.active = replace(self.active, confidence=max(self.active.confidence, confidence))
        elif self.active:
            if confidence >= self._threshold:  # the window still holds much of the bout, so a new one starts
                yield from self._end_active()
                self._start = None
        elif confidence >= self._threshold and (not action.needs_legs or track.visible[:, KNEES].any(1).mean() >= 0.5):
            start, streams = max(start, window[0].time), (str(self._stream),)
            self.active = Detection(action, start, self._last_moved, now, confidence, streams)
            yield Started(self.active)
            if not action.cyclic:
                yield from self._end_active()
                self._start = None


def _track(ticks: Sequence[_Tick]) -> KeypointTrack:
    return KeypointTrack(np.array([tick.joints for tick in ticks]), np.array([tick.visible for tick in ticks]))
