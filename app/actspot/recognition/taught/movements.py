"""Scores windows of motion against the takes of movements."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from actspot.core.arrays import Floats
from actspot.core.jit import kernel
from actspot.recognition.taught.classifiers import MovementClassifier
from actspot.recognition.taught.embedding import shipped_embedding
from actspot.recognition.taught.postures import STILL, mirrored, speeds
from actspot.recognition.taught.repetitions import movement_span, repetition_spans
from actspot.recognition.taught.windows import STRIDE, Spans, all_windows, amplitudes, resample, window_lengths

# These numbers were chosen on MSRC-12's odd subjects.
_MAX_PACE = 2.6  # times a take's length, and as much faster
_PACE_COST = 0.15  # of score, times the squared logarithm of that ratio
_MAX_SMALLNESS = 3.5  # times smaller than the takes
_SMALLNESS_COST = 0.1  # of score, times the logarithm of that ratio
_BEGINNING_SHARES = np.array([0.28, 0.45, 0.6, 0.75])  # of a movement's path: a beginning ends between each two
_BEGINNING_MARGIN = 0.05  # by which a window may be less like a beginning than its score, and still be awaited
_SLOWER_ENDING = 1.3  # times as long as the rest of the take


class MovementTake(NamedTuple):
    """A take's postures, and the index of its action."""

    poses: Floats
    label: int
    repetitive: bool = False  # it shows several repetitions

    def spans(self) -> Spans:
        return repetition_spans(self.poses) if self.repetitive else movement_span(self.poses)


class MovementMatcher:
    """Fitted to takes, and to `others`: postures that show none of their actions. Labels are below `count`."""

    def __init__(self, takes: Sequence[MovementTake], others: Sequence[Floats], count: int) -> None:
        embedding, spans = shipped_embedding(), [take.spans() for take in takes]

        def windows(spans_of: Sequence[Spans]) -> Floats:
            return np.concatenate([resample(take.poses, own) for take, own in zip(takes, spans_of, strict=True)])

        halves, beginnings = zip(*(_parts(t.poses, own) for t, own in zip(takes, spans, strict=True)), strict=True)
        wholes, labels = windows(spans), np.repeat([take.label for take in takes], list(map(len, spans)))
        negatives = np.concatenate([embedding.everyday_movements, embedding.of_windows(windows(halves))])

        starts, stops = np.concatenate(spans).T
        self._beginnings = embedding.of_windows(windows(beginnings))
        remaining = stops[:, None] - np.concatenate(beginnings)[:, 1].reshape(len(stops), -1)
        self._waits = (_SLOWER_ENDING * remaining.ravel()).astype(np.float32)
        lengths, sizes = stops - starts, amplitudes(wholes)
        self._shortest, self._longest, self._sizes = limits = np.full((3, count), np.inf, np.float32)
        for label in np.unique(labels):
            own = labels == label
            limits[:, label] = lengths[own].min(), lengths[own].max(), np.median(sizes[own])
        self.lengths = window_lengths(lengths.min() / _MAX_PACE, lengths.max() * _MAX_PACE)
        self.end_postures = wholes[:, [0, -1]], labels  # of each example, with its label

        stride = STRIDE * (1 + sum(map(len, others)) // 1000)  # so that loading stays quick
        unwanted = (embedding.of_spans(poses, all_windows(speeds(poses), self.lengths, stride)) for poses in others)
        examples = embedding.of_windows(wholes), embedding.of_windows(mirrored(wholes))
        counterexamples = np.concatenate([negatives[:0], *unwanted])
        self._classifier = MovementClassifier(*examples, labels, count, negatives, counterexamples)

    def match(self, poses: Floats, spans: Spans) -> tuple[Floats, Floats]:
        """Each span's score for each label, and the ticks that a movement which begins like it may yet take."""
        windows = resample(poses, spans)
        costs = _costs(spans, amplitudes(windows), self._shortest, self._longest, self._sizes)
        scores, waits = np.zeros_like(costs), np.zeros(len(spans), np.float32)
        if len(rows := np.flatnonzero(np.isfinite(costs).any(1))):
            embeddings = shipped_embedding().of_windows(windows[rows])
            scores[rows] = np.maximum(self._classifier.scores(embeddings) - costs[rows], 0)
            begins = embeddings @ self._beginnings.T > scores[rows].max(1, keepdims=True) - _BEGINNING_MARGIN
            waits[rows] = (begins * self._waits).max(1)
        return scores, waits


@kernel
def _costs(spans: Spans, sizes: Floats, shortest: Floats, longest: Floats, usual_sizes: Floats) -> Floats:
    """What each window loses of each label's score, for its pace and size. Beyond the limits, it is infinite.

    The embedding hardly heeds either, so without them, fidgeting could pass for an action of its shape.
    """
    costs = np.full((len(spans), len(shortest)), np.inf, np.float32)
    for row, (start, stop) in enumerate(spans):
        for label in range(len(shortest)):
            pace = max(shortest[label] / (stop - start), (stop - start) / longest[label], 1.0)
            smallness = max(usual_sizes[label] / sizes[row], 1.0)
            if pace < _MAX_PACE and smallness < _MAX_SMALLNESS:
                costs[row, label] = _PACE_COST * np.log(pace) ** 2 + _SMALLNESS_COST * np.log(smallness)
    return costs


def _parts(poses: Floats, spans: Spans) -> tuple[Spans, Spans]:
    """The two halves of each span, and its beginnings. These end at its slowest moments, where it may seem over."""
    speed = speeds(poses)
    path, halves, beginnings = np.cumsum(speed + 1e-3, dtype=float), [], []
    for start, stop in spans.tolist():
        shares = path[start] + np.r_[0.5, _BEGINNING_SHARES] * (path[stop - 1] - path[start])
        middle, *edges = np.searchsorted(path, shares - 1e-6).tolist()
        halves += [(start, middle + 1), (middle, stop)]
        beginnings += [(start, a + 1 + np.maximum(speed[a : b + 1], STILL).argmin()) for a, b in pairwise(edges)]
    return np.array(halves, np.int64), np.array(beginnings, np.int64)
