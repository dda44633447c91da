"""Follows one person in every stream, and scores their latest motion against the taught actions."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from actspot.core.actions import TICK_RATE
from actspot.core.arrays import Floats
from actspot.model.takes import KeypointTrack
from actspot.recognition.detector import Observation
from actspot.recognition.taught.embedding import shipped_embedding
from actspot.recognition.taught.matchers import Matcher
from actspot.recognition.taught.postures import NECK, SPEED_LAG, STANDING, PostureFilter, in_view, speeds
from actspot.recognition.taught.windows import STRIDE, Spans, moving_windows, sums_over

LAG = SPEED_LAG + 1  # ticks after its end at which a window is scored: by then it shows whether the body moves on
_LEAD = 6  # ticks before a window in which the body should be still
_BOUNDARY_COST = 0.04  # of score, on each side where the body moves as fast as within the window
_CHUNK = 512  # ticks that are scored at once
_MIN_SEEN = 0.7  # the share of a window's ticks at which a stream must see the person


class Candidate(NamedTuple):
    """A window that may be a taught movement. Ticks count from when the person came."""

    start: int
    stop: int
    label: int
    score: float
    travel: float  # how much motion it would explain
    wait: float  # the ticks that a longer movement which begins like it may yet take
    streams: tuple[str, ...]


class TickScores(NamedTuple):
    """What becomes known at one tick."""

    speed: float  # SPEED_LAG ticks ago
    candidates: list[Candidate]
    holds: Floats | None  # the posture's score for each label, if any action is a pose and the person is in view
    streams: tuple[str, ...]


class _History:
    """One stream's latest postures, a row a tick."""

    def __init__(self, matcher: Matcher) -> None:
        self.matcher, self._filter = matcher, PostureFilter()
        self.poses: Floats = np.zeros((0, NECK + 1, 3), np.float32)
        self.seen: NDArray[np.bool_] = np.zeros(0, np.bool_)

    def extend(self, keypoints: KeypointTrack | None, ticks: int, memory: int) -> None:
        poses = np.repeat(self.poses[-1:] if len(self.poses) else STANDING[None], ticks, 0)
        seen = np.zeros(ticks, np.bool_)
        if keypoints:
            track = KeypointTrack(keypoints.joints * self.matcher.axes, keypoints.visible)
            poses, seen = self._filter.push(track), in_view(track)
        self.poses = np.concatenate([self.poses[-memory:], poses])
        self.seen = np.concatenate([self.seen[-memory:], seen])


class TemplateScorer:
    """Many ticks at once give the same as one at a time. `repetitive` says of each label whether it is."""

    def __init__(self, matchers: Mapping[str, Matcher], repetitive: NDArray[np.bool_]) -> None:
        self._histories = {stream: _History(matchers[stream]) for stream in ("pose", "depth") if stream in matchers}
        lengths = [matcher.movements.lengths for matcher in matchers.values() if matcher.movements]
        self._lengths = np.unique(np.concatenate(lengths)) if lengths else np.zeros(0, np.int64)
        self._memory, self._ticks = TICK_RATE + int(self._lengths.max(initial=0)), 0
        self._boundary_costs = _BOUNDARY_COST * ~repetitive
        self._holds: Floats | None = None  # the latest scores of the posture

    def push(self, observation: Observation, min_score: float) -> Iterator[TickScores]:
        """Candidates under `min_score` are left out."""
        for first in range(0, len(observation.times), _CHUNK):
            rows = slice(first, first + _CHUNK)
            streams = {"depth": observation.depth, "pose": observation.pose}
            tracks = {name: KeypointTrack(s.joints[rows], s.visible[rows]) for name, s in streams.items() if s}
            yield from self._score(tracks, len(observation.times[rows]), min_score)

    def _score(self, tracks: Mapping[str, KeypointTrack], count: int, min_score: float) -> list[TickScores]:
        speed = None
        self._ticks += count
        for stream, history in reversed(self._histories.items()):  # the more exact stream has the last word
            history.extend(tracks.get(stream), count, self._memory)
            own = speeds(history.poses)
            own[SPEED_LAG:][~history.seen[:-SPEED_LAG] & history.seen[SPEED_LAG:]] = 0  # a jump, on being found
            speed = own * history.seen if speed is None else np.where(history.seen, own, speed)
        assert speed is not None
        first = len(speed) - count
        holds, seen = self._hold_scores(count), {name: h.seen[first:].tolist() for name, h in self._histories.items()}
        ticks = []
        for row in range(count):
            streams = tuple(sorted(stream for stream in seen if seen[stream][row]))
            pose = holds[row] if streams else None
            ticks.append(
                TickScores(
                    float(speed[first + row - SPEED_LAG]) if first + row >= SPEED_LAG else 0.0, [], pose, streams
                )
            )
        origin = self._ticks - len(speed)
        stops = np.arange(max(first + 1 - LAG, 1), len(speed) + 1 - LAG)
        spans = moving_windows(speed, stops[(stops + origin) % STRIDE == 0], self._lengths, 0)
        for candidate in self._candidates(speed, spans, min_score) if len(spans) else ():
            ticks[candidate.stop - origin + LAG - 1 - first].candidates.append(candidate)
        return ticks

    def _candidates(self, speed: Floats, spans: Spans, min_score: float) -> list[Candidate]:
        starts, stops = spans.T
        totals, waits = np.zeros((len(spans), len(self._boundary_costs))), np.zeros(len(spans))
        seen = {name: sums_over(h.seen, spans) >= _MIN_SEEN * (stops - starts) for name, h in self._histories.items()}
        for stream, history in self._histories.items():
            if history.matcher.movements and (rows := seen[stream]).any():
                scores, wait = history.matcher.movements.match(history.poses, spans[rows])
                totals[rows] += scores
                waits[rows] = np.maximum(waits[rows], wait)
        means = totals / np.maximum(sum(seen.values()), 1)[:, None]
        if means.max() <= min_score:
            return []
        # A piece cut out of a longer movement must be more alike than one that stands alone.
        travels, leads = sums_over(speed, spans), np.stack([np.maximum(starts - _LEAD, 0), starts], 1)
        around = np.stack([sums_over(speed, leads) / _LEAD, speed[stops]])
        means -= np.minimum(around * (stops - starts) / travels, 1).sum(0)[:, None] * self._boundary_costs
        labels, best, origin = means.argmax(1), means.max(1), self._ticks - len(speed)
        return [
            Candidate(
                origin + int(starts[row]),
                origin + int(stops[row]),
                int(labels[row]),
                float(best[row]),
                float(travels[row]),
                float(waits[row]),
                tuple(sorted(stream for stream in seen if seen[stream][row])),
            )
            for row in np.flatnonzero(best > min_score)
        ]

    def _hold_scores(self, count: int) -> list[Floats | None]:
        """Of the last so many ticks, as a mean of the streams that see the person. Between strides, they stand."""
        rows = np.arange((LAG - 1 - self._ticks + count) % STRIDE, count, STRIDE)  # when windows are scored too
        fresh: dict[int, list[Floats]] = {row: [] for row in rows.tolist()}
        for history in self._histories.values():
            if (classifier := history.matcher.holds) and len(seen := rows[history.seen[rows - count]]):
                scores = classifier.scores(shipped_embedding().of_postures(history.poses[seen - count]))
                for row, score in zip(seen.tolist(), scores, strict=True):
                    fresh[row].append(score)
        holds = []
        for row in range(count):
            if row in fresh:
                self._holds = np.add.reduce(fresh[row]) / len(fresh[row]) if fresh[row] else None
            holds.append(self._holds)
        return holds
