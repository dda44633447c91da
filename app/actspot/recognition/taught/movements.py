"""Scores windows of motion against the takes of movements."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from actspot.core.arrays import Floats
from actspot.recognition.taught.classifier import FewShotClassifier
from actspot.recognition.taught.embedding import shipped_embedding
from actspot.recognition.taught.postures import mirrored, speeds
from actspot.recognition.taught.repetitions import movement_span, repetition_spans
from actspot.recognition.taught.windows import STRIDE, Spans, all_windows, resample, window_lengths

# These numbers were chosen on MSRC-12's odd subjects.
_SLOWEST = 2.6  # times a take's length, and as much faster
_PACE_COST = 0.15  # of score, times the squared logarithm of that ratio
_PARTS = np.array([(0, 0.35), (0, 0.7), (0, 0.5), (0.5, 1)])  # of a movement's path: three beginnings, and two halves
_BEGINNINGS, _HALVES = slice(0, 3), slice(2, 4)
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
        parts = [_parts(take.poses, own) for take, own in zip(takes, spans, strict=True)]
        wholes = np.concatenate([resample(take.poses, own) for take, own in zip(takes, spans, strict=True)])
        pieces = np.concatenate([resample(take.poses, own) for take, own in zip(takes, parts, strict=True)])
        partial = embedding.of_windows(pieces).reshape(len(wholes), len(_PARTS), -1)
        labels = np.repeat([take.label for take in takes], list(map(len, spans)))
        negatives = np.concatenate([embedding.everyday, *partial[:, _HALVES]])
        examples = embedding.of_windows(wholes), embedding.of_windows(mirrored(wholes))
        self.classifier = FewShotClassifier(*examples, labels, count, negatives)

        starts, stops = np.concatenate(spans).T
        self._beginnings = np.concatenate(partial[:, _BEGINNINGS])
        self._remaining = (stops[:, None] - np.concatenate(parts).reshape(len(stops), -1, 2)[:, _BEGINNINGS, 1]).ravel()
        self._shortest, self._longest = np.full(count, np.inf, np.float32), np.full(count, -np.inf, np.float32)
        np.minimum.at(self._shortest, labels, np.log(stops - starts))
        np.maximum.at(self._longest, labels, np.log(stops - starts))
        self.lengths = window_lengths((stops - starts).min() / _SLOWEST, (stops - starts).max() * _SLOWEST)
        if others:
            stride = STRIDE * (1 + sum(map(len, others)) // 1000)  # so that loading stays quick
            windows = (embedding.of_spans(poses, all_windows(speeds(poses), self.lengths, stride)) for poses in others)
            self.classifier.exclude(np.concatenate(list(windows)))

    def match(self, poses: Floats, spans: Spans) -> tuple[Floats, Floats]:
        """Each span's score for each label, and the ticks that a movement which begins like it may yet take."""
        embeddings = shipped_embedding().of_spans(poses, spans)
        scores, lengths = self.classifier.scores(embeddings), np.log(np.diff(spans), dtype=np.float32)
        off_pace = np.maximum(np.maximum(self._shortest - lengths, lengths - self._longest), 0)
        scores = np.where(off_pace < np.log(_SLOWEST), scores - _PACE_COST * off_pace**2, 0)
        begins = embeddings @ self._beginnings.T > scores.max(1, keepdims=True) - _BEGINNING_MARGIN
        return scores, (begins * self._remaining.astype(np.float32)).max(1) * _SLOWER_ENDING


def _parts(poses: Floats, spans: Spans) -> Spans:
    """The _PARTS of each span in turn."""
    path = np.cumsum(speeds(poses) + 1e-3, dtype=float)
    first, last = path[spans[:, :1, None]], path[spans[:, 1:, None] - 1]
    parts = np.searchsorted(path, first + _PARTS * (last - first) - 1e-6).reshape(-1, 2)
    return np.asarray(parts + np.array([0, 1]), np.int64)
