"""Turns one person's scores into events. "No action" is the normal state."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from actspot.core.actions import TICK_RATE, Action
from actspot.recognition.neural.scorer import STREAMS, Scores

_SMOOTHING_TICKS = 3
_RELEASE = 0.4  # of the threshold: below this an event is over
_BOUT_PAUSE = 1.6  # seconds: a score needs 1.2 to rise again, so within this the motion has hardly paused
_SHORTEST = 0.3  # seconds
_LEGS_TICKS = TICK_RATE * 2


@dataclass(eq=False)
class Detection:
    """An event in the making."""

    action: Action
    index: int
    start: float
    end: float
    detected_at: float
    confidence: float
    streams: tuple[str, ...]
    last_strong: float
    over: bool = False


def threshold_for(usual: float, sensitivity: float) -> float:
    """The model's own threshold at sensitivity 0.5, moved evenly in log-odds on either side."""
    return float(1 / (1 + (1 - usual) / usual * np.exp(4 * (sensitivity - 0.5))))


class ThresholdDetector:
    """Every action competes whether enabled or not, so that a disabled one never turns into its neighbour."""

    def __init__(self, actions: Sequence[Action]) -> None:
        self._actions = actions
        self._recent = np.zeros((_SMOOTHING_TICKS, len(actions)), np.float32)
        self._legs: deque[bool] = deque(maxlen=_LEGS_TICKS)
        self._ticks = 0
        self._first_time: float | None = None
        self._previous: Detection | None = None
        self.current: Detection | None = None
        self.scores = self._recent[0].copy()

    def push(self, time: float, scores: Scores, threshold: float) -> Iterator[Detection]:
        """Yields a spot when it is detected, and again when it is `over`. `time` is that of the first row."""
        for row in range(len(scores.probabilities)):
            yield from self._step(time + row / TICK_RATE, scores, row, threshold)

    def finish(self) -> Iterator[Detection]:
        if self.current:
            detection, self._previous, self.current = self.current, self.current, None
            detection.over = True
            yield detection

    def _step(self, time: float, scores: Scores, row: int, threshold: float) -> Iterator[Detection]:
        if self._first_time is None:
            self._first_time = time
        self._recent[self._ticks % _SMOOTHING_TICKS] = scores.probabilities[row, 1:]
        self._ticks += 1
        self._legs.append(bool(scores.legs[row]))
        self.scores = self._recent.mean(0)
        since, until = map(float, scores.timing[row])
        if detection := self.current:
            if self.scores[detection.index] >= _RELEASE * threshold:
                detection.last_strong = time
                detection.confidence = max(detection.confidence, float(self.scores[detection.index]))
                if scores.probabilities[row, 1 + detection.index] >= 0.5 * threshold:
                    estimate = time if detection.action.cyclic else (detection.end + min(time + until, time)) / 2
                    detection.end = max(estimate, detection.start + _SHORTEST)
            elif not detection.action.cyclic or time - detection.last_strong > _BOUT_PAUSE:
                yield from self.finish()
        best = int(self.scores.argmax())
        action = self._actions[best]
        if self.scores[best] < threshold or (self.current and self.current.index == best):
            return
        if action.needs_legs and 2 * sum(self._legs) < len(self._legs):
            return
        start = max(time - max(since, _SHORTEST), self._first_time)
        if earlier := self.current or self._previous:
            if not action.cyclic and self._explained_by(earlier, start, time + until):
                return
            start = max(start, min(earlier.end, time - _SHORTEST))
        yield from self.finish()
        streams = tuple(name for name, seen in zip(STREAMS, scores.streams[row], strict=True) if seen)
        self.current = Detection(action, best, start, time, time, float(self.scores[best]), streams, time)
        yield self.current

    @staticmethod
    def _explained_by(earlier: Detection, start: float, end: float) -> bool:
        """One motion is one event: a second name for it comes too late."""
        return earlier.end - start > 0.6 * max(end - start, _SHORTEST)
