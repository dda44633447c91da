"""Turns a trained model's scores into detections. "No action" is the normal state."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from math import exp, pow

import numpy as np

from actspot.core.actions import POSTURES, TICK_RATE
from actspot.model.kinds import TrainedModel
from actspot.recognition.detector import (
    Detection,
    Ended,
    EventDetector,
    Observation,
    Started,
    Transition,
    threshold_for,
)
from actspot.recognition.neural.scorer import STREAMS, Scorer, Scores

_SMOOTHING_TICKS = 3
_RELEASE = 0.4  # of the threshold: below this an event is over
_BOUT_PAUSE = 1.6  # seconds: a score needs 1.2 to rise again, so within this the motion has hardly paused
_REST, _SLOW_BOUT_PAUSE = 0.4, 3.0  # seconds: for which the motion itself may stop; the most in all
_MIN_SECONDS = 0.3
_SHOWS_AFTER = 0.5  # seconds from the start of a bout until it is said to be going on
_BRIEFEST_BOUT = 0.6  # seconds, of one that is cut short
_FADE = 0.9  # of a shown score, each tick: it outlasts its action for about as long as the label does
_POSTURE_RATE, _POSTURE_THRESHOLD = 0.3, 0.55  # a tick's weight in the postures' scores, and the least that counts
_LYING = POSTURES.index("lying")  # the one posture that shows without the legs
_LEGS_TICKS = TICK_RATE * 2


class ThresholdDetector(EventDetector):
    """Starts a detection when a smoothed score passes the threshold, and ends it with hysteresis.

    Every action competes whether enabled or not, so that a disabled one never turns into its neighbour.
    """

    def __init__(self, model: TrainedModel, scorer: Scorer) -> None:
        self._model, self._scorer = model, scorer
        self._recent = np.zeros((_SMOOTHING_TICKS - 1, len(model.actions)), np.float32)
        self._legs: deque[bool] = deque(maxlen=_LEGS_TICKS)
        self._first_time = np.inf
        self._previous: Detection | None = None
        self._active_index, self._last_strong = 0, 0.0
        self._without_legs = np.array([not action.needs_legs for action in model.actions], np.float32)
        self._posture_scores = np.zeros(len(POSTURES), np.float32)
        self._cyclic = np.array([action.cyclic for action in model.actions])
        self._begun: Detection | None = None  # a bout that is going on, and too brief so far for an event
        self.scores = self._event_scores = self._recent[0]

    def push(self, observation: Observation, sensitivity: float) -> Iterator[list[Transition]]:
        ticks, threshold = len(observation.times), threshold_for(self._model.threshold, sensitivity)
        scores = self._scorer.push(observation.depth, observation.pose, ticks)
        rows = np.concatenate([self._recent, scores.probabilities[:, 1:]])
        smoothed = np.mean([rows[first : first + ticks] for first in range(_SMOOTHING_TICKS)], 0)
        self._recent, self._first_time = rows[ticks:], min(self._first_time, observation.times[0])
        for row, time in enumerate(observation.times):
            self._event_scores = smoothed[row]
            self._legs.append(bool(scores.legs[row]))
            self._describe(scores, row)
            transitions = self._continue(time, scores, row, threshold) + self._start(time, scores, row, threshold)
            yield transitions + self._follow_bout(time, scores, row, threshold)

    def finish(self) -> list[Transition]:
        return self._end_active() + self._cut_short()

    def _follow_bout(self, time: float, scores: Scores, row: int, threshold: float) -> list[Transition]:
        """A runner may cross the image, or a recording end, before a bout has lasted long enough to be an event."""
        if not scores.streams[row].any():
            return self._cut_short()
        going_on = self.scores * self._cyclic
        best, begun, self._begun = int(going_on.argmax()), self._begun, None
        just_named = self.active or (self._previous and time - self._last_strong < _BOUT_PAUSE)
        if going_on[best] >= threshold and not just_named:
            action, confidence = self._model.actions[best], self._confidence(float(going_on[best]))
            start = begun.start if begun and begun.action is action else max(time - _SHOWS_AFTER, self._first_time)
            self._begun = Detection(action, start, time, time, confidence, _streams_of(scores, row))
        return []

    def _cut_short(self) -> list[Transition]:
        begun, self._begun = self._begun, None
        if not begun or begun.end - begun.start < _BRIEFEST_BOUT:
            return []
        self._previous, self._last_strong = begun, begun.end
        return [Started(begun), Ended(begun)]

    def _has_legs(self) -> bool:
        return 2 * sum(self._legs) >= len(self._legs)

    def _describe(self, scores: Scores, row: int) -> None:
        """Set `scores` and `posture`. An older model has only event scores, which rise as an action ends."""
        if scores.ongoing is None or scores.postures is None:
            self.scores = self._event_scores
            return
        now, has_legs = np.maximum(scores.ongoing[row], self._event_scores), self._has_legs()
        self.scores = np.maximum(now if has_legs else now * self._without_legs, self.scores * _FADE)
        self._posture_scores += (scores.postures[row] - self._posture_scores) * (_POSTURE_RATE if self.posture else 1)
        best = int(self._posture_scores.argmax())
        known = self._posture_scores[best] > _POSTURE_THRESHOLD and (has_legs or best == _LYING)
        self.posture = POSTURES[best] if known else None

    def _confidence(self, score: float) -> float:
        slope, offset = self._model.calibration
        return 1 / (1 + exp(-offset) * pow(max(1 - score, 0) / score, slope))

    def _continue(self, time: float, scores: Scores, row: int, threshold: float) -> list[Transition]:
        if not (active := self.active):
            return []
        score = float(self._event_scores[self._active_index])
        if score >= _RELEASE * threshold:
            self._last_strong, end = time, active.end
            if scores.probabilities[row, 1 + self._active_index] >= 0.5 * threshold:
                estimate = time if active.action.cyclic else (end + time + min(float(scores.timing[row, 1]), 0)) / 2
                end = max(estimate, active.start + _MIN_SECONDS)
            self.active = self._previous = replace(
                active, end=end, confidence=max(active.confidence, self._confidence(score))
            )
        elif (
            active.action.cyclic and scores.ongoing is not None and scores.ongoing[row, self._active_index] >= threshold
        ):
            self._last_strong = time  # a slow bout's event score dips for longer than this one
        elif not active.action.cyclic or time - self._last_strong > _longest_pause(active):
            return self._end_active()
        return []

    def _start(self, time: float, scores: Scores, row: int, threshold: float) -> list[Transition]:
        best = int(self._event_scores.argmax())
        action, score = self._model.actions[best], float(self._event_scores[best])
        if score < threshold or (self.active and self._active_index == best):
            return []
        if action.needs_legs and not self._has_legs():
            return []
        since, until = map(float, scores.timing[row])
        start = max(time - max(since, _MIN_SECONDS), self._first_time)
        if earlier := self._previous:
            if not action.cyclic and _is_explained_by(earlier, start, time + until):
                return []
            start = max(start, min(earlier.end, time - _MIN_SECONDS))
        ended = self._end_active()
        confidence, streams = self._confidence(score), _streams_of(scores, row)
        self.active = self._previous = Detection(action, start, time, time, confidence, streams)
        self._active_index, self._last_strong = best, time
        return [*ended, Started(self.active)]


def _longest_pause(bout: Detection) -> float:
    """A slow bout's score takes longer to rise, after each of its pauses too."""
    return max(_BOUT_PAUSE, min(bout.detected_at - bout.start + _REST, _SLOW_BOUT_PAUSE))


def _streams_of(scores: Scores, row: int) -> tuple[str, ...]:
    return tuple(name for name, seen in zip(STREAMS, scores.streams[row], strict=True) if seen)


def _is_explained_by(earlier: Detection, start: float, end: float) -> bool:
    """One motion is one event: a second name for it comes too late."""
    return earlier.end - start > 0.6 * max(end - start, _MIN_SECONDS)
