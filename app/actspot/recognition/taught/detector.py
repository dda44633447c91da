"""Turns the scores of taught actions into detections."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import log

import numpy as np

from actspot.core.actions import TICK_RATE
from actspot.core.arrays import Floats
from actspot.model.takes import TaughtAction
from actspot.recognition.detector import (
    Detection,
    Ended,
    EventDetector,
    Observation,
    Started,
    Transition,
    threshold_for,
)
from actspot.recognition.taught.holds import HOLD_TICKS, STEADY_SPEED
from actspot.recognition.taught.matchers import Matcher
from actspot.recognition.taught.postures import SPEED_LAG
from actspot.recognition.taught.scorer import LAG, Candidate, TemplateScorer, TickScores
from actspot.recognition.taught.windows import CONTEXT, best_sequence

# The scores that have a confidence of 0.5, and are reported at the middle sensitivity.
MOVEMENT_SCORE, POSE_SCORE = 0.61, -0.06
_TEMPERATURE = 0.05  # of score, for each unit of a confidence's log-odds
_LIVE_MARGIN = 0.12  # by which a score may fall short, and still move the live scores
_SETTLE = 3  # ticks of stillness that confirm that a movement is over
_PATIENCE = 6  # ticks for which a better match is awaited if the person moves on
_RELEASE, _RELEASE_SECONDS = 0.12, 0.3  # a hold ends once its score has been short by so much for so long
_LIVE_DECAY = np.float32(0.85)  # of a movement's live score in a tick


class TemplateDetector(EventDetector):
    """Reports a movement once it is over and no better match has come, and a held pose while it lasts."""

    def __init__(self, taught_actions: Sequence[TaughtAction], matchers: Mapping[str, Matcher]) -> None:
        self._actions = [taught.action for taught in taught_actions]
        self._held = np.array([taught.held for taught in taught_actions])
        self._scorer = TemplateScorer(matchers, np.array([taught.kind == "repetitive" for taught in taught_actions]))
        self._touches_pose = np.any([matcher.touches_pose for matcher in matchers.values()], 0)
        self._held_from = self._held_until = -1  # the ticks of the latest hold
        self._ticks, self._time, self._steady_ticks = 0, 0.0, 0
        self._margin = 0.0  # what the sensitivity adds to the scores that are needed
        self._pending: list[Candidate] = []
        self._explained = -CONTEXT  # the tick up to which motion belongs to an event already
        self._active_label, self._nearest_hold, self._streak = 0, -1, 0
        self.scores = np.zeros(len(taught_actions), np.float32)

    @property
    def undecided(self) -> bool:
        """Whether what the person is doing may yet prove a taught action."""
        return bool(self._pending) or self._steady_ticks <= HOLD_TICKS

    def push(self, observation: Observation, sensitivity: float) -> Iterator[list[Transition]]:
        threshold = threshold_for(0.5, sensitivity)
        self._margin = _TEMPERATURE * log(threshold / (1 - threshold))
        ticks = self._scorer.push(observation, MOVEMENT_SCORE + min(self._margin, -_LIVE_MARGIN))
        for time, tick in zip(observation.times, ticks, strict=True):
            self._ticks, self._time = self._ticks + 1, time
            self._steady_ticks = self._steady_ticks + 1 if tick.speed < STEADY_SPEED else 0
            self.scores = self.scores * _LIVE_DECAY
            self._add_candidates(tick.candidates)
            holds = list(self._follow_holds(tick))
            yield [*self._decide(), *holds]

    def finish(self) -> list[Transition]:
        # A clip may end on the very last tick of its movement.
        for tick in self._scorer.push(Observation([self._time] * (LAG + 1)), MOVEMENT_SCORE + self._margin):
            self._add_candidates(tick.candidates)
        return [*self._decide(final=True), *self._end_active()]

    def _add_candidates(self, candidates: list[Candidate]) -> None:
        for candidate in candidates:
            if candidate.start >= self._explained:
                confidence = _confidence(candidate.score - MOVEMENT_SCORE)
                self.scores[candidate.label] = max(self.scores[candidate.label], confidence)
                if candidate.score > MOVEMENT_SCORE + self._margin:
                    self._pending.append(candidate)

    def _decide(self, final: bool = False) -> Iterator[Transition]:
        """Report the first of the candidates that together explain the motion best, once nothing can displace it."""
        self._pending = [
            each for each in self._pending if not self._is_in_hold(each, self._held_from, self._held_until)
        ]
        while pending := self._pending:
            values = np.array([(each.score - MOVEMENT_SCORE - self._margin) * each.travel for each in pending])
            best = pending[best_sequence(np.array([each[:2] for each in pending], np.int64), values)[0]]
            waited = self._ticks - LAG - best.stop - best.wait
            if not (final or waited >= _PATIENCE or (waited >= 1 and self._steady_ticks >= _SETTLE)):
                return
            if not final and self._streak and self._is_in_hold(best, self._streak_start, self._ticks):
                return  # until the hold is confirmed or given up
            start = max(best.start, self._explained + CONTEXT)  # windows may share their context, but events not
            self._explained = best.stop - CONTEXT
            self._pending = [each for each in pending if each.start >= self._explained]
            confidence = float(_confidence(best.score - MOVEMENT_SCORE))
            detection = self._detection(best.label, start, confidence, best.streams)
            detection = replace(detection, end=self._time_of(best.stop))
            yield from (Started(detection), Ended(detection))

    def _is_in_hold(self, candidate: Candidate, start: int, stop: int) -> bool:
        """Taking up a pose and leaving it are no movements, unless one was taught from or to a taught pose."""
        return candidate.start < stop and candidate.stop > start and not self._touches_pose[candidate.label]

    @property
    def _streak_start(self) -> int:
        return self._ticks - self._streak - SPEED_LAG - CONTEXT

    def _follow_holds(self, tick: TickScores) -> Iterator[Transition]:
        if tick.holds is None and not self.active:
            self._streak = 0
            return
        leads = np.where(self._held, (-1 if tick.holds is None else tick.holds) - POSE_SCORE, -1)
        confidences, nearest = _confidence(leads), int(leads.argmax())
        self.scores = np.where(self._held, confidences, self.scores)
        kept = bool(leads[nearest] > self._margin and self._steady_ticks)
        self._streak = self._streak + 1 if kept and nearest == self._nearest_hold else int(kept)
        self._nearest_hold = nearest
        if hold := self.active:
            lead = leads[self._active_label] - self._margin
            if lead > -_RELEASE:
                confidence = max(hold.confidence, float(confidences[self._active_label]))
                self._held_until = self._ticks
                hold = self.active = replace(hold, end=self._time, confidence=confidence)
            left = self._time - hold.end > _RELEASE_SECONDS * (1 if tick.streams else 4)  # being lost is no new hold
            if left or (self._streak >= HOLD_TICKS and nearest != self._active_label and lead < 0):
                yield from self._end_active()
        if not self.active and self._streak >= HOLD_TICKS:
            self._active_label, self._held_from, self._held_until = nearest, self._streak_start, self._ticks
            self.active = self._detection(nearest, self._held_from, float(confidences[nearest]), tick.streams)
            yield Started(self.active)

    def _detection(self, label: int, start: int, confidence: float, streams: tuple[str, ...]) -> Detection:
        return Detection(self._actions[label], self._time_of(start), self._time, self._time, confidence, streams)

    def _time_of(self, tick: int) -> float:
        return self._time - max(self._ticks - 1 - max(tick, 0), 0) / TICK_RATE


def _confidence(lead: Floats | float) -> Floats:
    """From the amount by which a score exceeds the usual threshold."""
    return np.asarray(0.5 + 0.5 * np.tanh(lead / (2 * _TEMPERATURE)), np.float32)
