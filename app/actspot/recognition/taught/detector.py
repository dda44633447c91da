"""Finds taught actions by matching the latest motion with their takes."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from actspot.core.actions import TICK_RATE, Action
from actspot.core.arrays import Floats
from actspot.model.takes import KeypointTrack
from actspot.recognition.detector import (
    Detection,
    Ended,
    EventDetector,
    Observation,
    Started,
    Transition,
    threshold_for,
)
from actspot.recognition.taught.holds import STEADY
from actspot.recognition.taught.matchers import Matcher
from actspot.recognition.taught.motion_descriptors import CONTEXT, describe_motion, resampled
from actspot.recognition.taught.movements import FURTHEST
from actspot.recognition.taught.postures import in_view, speeds

THRESHOLD = 0.5  # the confidence at which a taught action is reported, at the middle sensitivity
_LEAST_SUPPORT, _SOFTNESS = 0.27, 0.07  # for that confidence, and for each further unit of log-odds
_RAGGED_DISTANCE, _RAGGED_SUPPORT = 0.1, 0.22  # what raggedness adds to the one and takes from the other
_SETTLE = 3  # ticks of stillness that confirm that a movement is over
_PATIENCE = 8  # ticks for which a better match is awaited if the person moves on
_HOLD = 6  # ticks for which a pose must be kept
_RELEASE, _RELEASE_SECONDS = 1.5, 0.3  # a hold ends once the pose has been so remote for so long
_FADE = 0.85  # of a movement's score in a tick


class _StreamHistory(NamedTuple):
    """The last few seconds in one stream."""

    stream: str
    matcher: Matcher
    poses: Floats


class _Candidate(NamedTuple):
    start: int  # in ticks since the person came
    stop: int
    distance: float
    label: int
    confidence: float
    streams: tuple[str, ...]


class TemplateDetector(EventDetector):
    """Reports a movement once it is over and no better match has come, and a held pose while it lasts."""

    reports_late = True

    def __init__(self, actions: Sequence[Action], matchers: Mapping[str, Matcher]) -> None:
        self._actions, self._matchers = actions, matchers
        memory = TICK_RATE + max(
            (each.movements.lengths[-1] for each in matchers.values() if each.movements), default=0
        )
        self._histories: dict[str, deque[tuple[Floats, NDArray[np.bool_]]]] = {
            stream: deque(maxlen=memory) for stream in ("pose", "depth") if stream in matchers
        }
        self._ticks, self._time, self._threshold = 0, 0.0, THRESHOLD
        self._steady_ticks = 0
        self._spoken_for = 0  # the tick up to which motion belongs to an event already
        self._best: _Candidate | None = None
        self._active_label, self._nearest_hold, self._streak = 0, -1, 0
        self.scores = np.zeros(len(actions), np.float32)

    @property
    def undecided(self) -> bool:
        """Whether what the person is doing may yet prove a taught action."""
        return self._best is not None or self._steady_ticks <= _HOLD

    def push(self, observation: Observation, sensitivity: float) -> Iterator[list[Transition]]:
        self._threshold = threshold_for(THRESHOLD, sensitivity)
        seen = {"depth": observation.depth, "pose": observation.pose}
        for row, time in enumerate(observation.times):
            for stream, history in self._histories.items():
                if keypoints := seen.get(stream):
                    history.append((keypoints.joints[row], keypoints.visible[row]))
            self._ticks, self._time = self._ticks + 1, time
            yield list(self._step())

    def finish(self) -> list[Transition]:
        if views := self._views():  # a clip may end on the very last tick of its movement
            for lag in reversed(range(CONTEXT)):
                self._consider(views, speeds(views[0].poses), lag)
        return [*self._decide(), *self._end_active()]

    def _step(self) -> Iterator[Transition]:
        self.scores = self.scores * np.float32(_FADE)
        views = self._views()
        speed = speeds(views[0].poses) if views else np.zeros(1, np.float32)
        self._steady_ticks = self._steady_ticks + 1 if speed[-2:].max() < STEADY else 0
        if views:
            self._consider(views, speed, CONTEXT)
        if self._best:
            waited = self._ticks - self._best.stop
            if waited >= _PATIENCE or (waited > _SETTLE and self._steady_ticks >= _SETTLE):
                yield from self._decide()
        yield from self._watch_holds(views)

    def _views(self) -> list[_StreamHistory]:
        """Of the streams that see the person now, the more exact first."""
        tracks = {
            stream: KeypointTrack(*map(np.array, zip(*history, strict=True)))
            for stream, history in self._histories.items()
            if history
        }
        return [
            _StreamHistory(stream, self._matchers[stream], self._matchers[stream].postures(track))
            for stream, track in tracks.items()
            if in_view(track)[-_SETTLE:].any()
        ]

    def _consider(self, views: list[_StreamHistory], speed: Floats, lag: int) -> None:
        """Try every stretch of movement that ended `lag` ticks ago."""
        movements, poses = views[0].matcher.movements, views[0].poses
        origin = self._ticks - len(poses)
        if not movements or not (spans := movements.spans_ending(speed[: -lag or None], self._spoken_for - origin)):
            return
        # A piece cut out of a longer movement must be more alike than one that stands alone.
        ragged = np.array([_raggedness(speed, span, self._spoken_for + CONTEXT - origin) for span in spans])
        distances = movements.nearest(poses, spans) + _RAGGED_DISTANCE * ragged
        best = int(distances.argmin())
        if distances[best] < (self._best.distance if self._best else FURTHEST):
            start, stop = origin + spans[best].start, origin + spans[best].stop
            views = [view for view in views if self._ticks - len(view.poses) <= start]
            label, support = self._name(views, start, stop)
            confidence = float(_sigmoid((support - _RAGGED_SUPPORT * ragged[best] - _LEAST_SUPPORT) / _SOFTNESS))
            self._best = _Candidate(start, stop, float(distances[best]), label, confidence, _streams(views))
            self.scores[label] = max(self.scores[label], confidence)

    def _name(self, views: list[_StreamHistory], start: int, stop: int) -> tuple[int, float]:
        """The likeliest action, and its support in all streams."""
        stream_votes = []
        for _, matcher, poses in views:
            if matcher.movements:
                origin = self._ticks - len(poses)
                one = describe_motion(resampled(poses, [slice(start - origin, stop - origin)]))
                stream_votes.append((matcher.movements, one, *matcher.movements.votes(one)))
        *votes, against = np.mean([votes for _, _, votes, _ in stream_votes], 0)
        label = int(np.argmax(votes))
        if votes[label] <= max(against, 0):
            return label, -np.inf
        return label, float(
            np.mean(
                [
                    movement_matcher.support(one, similarities, label)
                    for movement_matcher, one, _, similarities in stream_votes
                ]
            )
        )

    def _decide(self) -> Iterator[Transition]:
        best, self._best = self._best, None
        if best and best.confidence >= self._threshold:
            self._spoken_for = best.stop - CONTEXT
            detection = self._detection(best.label, best.start, best.confidence, best.streams)
            detection = replace(detection, end=self._time_of(best.stop))
            yield from (Started(detection), Ended(detection))

    def _watch_holds(self, views: list[_StreamHistory]) -> Iterator[Transition]:
        each = [view.matcher.holds.remoteness(view.poses[-1]) for view in views if view.matcher.holds]
        remoteness = np.mean(each, 0) if each else np.full(len(self.scores), np.inf, np.float32)
        confidences = _sigmoid(6 * (1 - remoteness))
        self.scores = np.where(np.isfinite(remoteness), confidences, self.scores)
        nearest = int(remoteness.argmin())
        kept = bool(confidences[nearest] >= self._threshold and self._steady_ticks)
        self._streak = self._streak + 1 if kept and nearest == self._nearest_hold else int(kept)
        self._nearest_hold = nearest
        if hold := self.active:
            if remoteness[self._active_label] < _RELEASE:
                confidence = max(hold.confidence, float(confidences[self._active_label]))
                hold = self.active = replace(hold, end=self._time, confidence=confidence)
            left = self._time - hold.end > _RELEASE_SECONDS * (1 if views else 4)  # being lost is no new hold
            if left or (self._streak >= _HOLD and nearest != self._active_label and remoteness[self._active_label] > 1):
                yield from self._end_active()
        if not self.active and self._streak >= _HOLD:
            start = self._ticks - self._streak - CONTEXT
            self._active_label = nearest
            self.active = self._detection(nearest, start, float(confidences[nearest]), _streams(views))
            yield Started(self.active)

    def _detection(self, label: int, start: int, confidence: float, streams: tuple[str, ...]) -> Detection:
        now = self._time
        return Detection(self._actions[label], self._time_of(max(start, 0)), now, now, confidence, streams)

    def _time_of(self, tick: int) -> float:
        return self._time - (self._ticks - 1 - tick) / TICK_RATE


def _streams(views: list[_StreamHistory]) -> tuple[str, ...]:
    return tuple(sorted(view.stream for view in views))


def _raggedness(speed: Floats, span: slice, explained: int) -> float:
    """0 if the body is still before and after, and up to 1.6 if not. What an event has `explained` does not count."""
    around = (speed[max(span.start - _PATIENCE, explained, 0) : span.start], speed[span.stop :])
    return float(sum(min(side.mean() / speed[span].mean(), 0.8) for side in around if len(side)))


def _sigmoid(log_odds: Floats | float) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(log_odds / 2), np.float32)
