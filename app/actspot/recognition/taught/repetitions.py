"""Cuts a take of several repetitions into single ones."""

import numpy as np

from actspot.core.actions import TICK_RATE
from actspot.core.arrays import Floats
from actspot.recognition.taught.embedding import shipped_embedding
from actspot.recognition.taught.postures import main_movement, speeds
from actspot.recognition.taught.windows import Spans, all_windows, best_sequence, resample, sums_over, window_lengths

_MIN_SIMILARITY = 0.72  # the least similarity between two repetitions
_MAX_GAP = 0.45  # of a window's extent: the most by which a cycle's end may differ from its start
_MAX_LENGTH = 1.6  # times the usual repetition: the most that one may last
_MAX_TEMPLATES = 60
# Without being told, a take is cut only if it plainly consists of repetitions. The swings of a wave are none.
_EVIDENT_COUNT, _EVIDENT_TICKS, _EVIDENT_SHARE = 3, 0.8 * TICK_RATE, 0.7


def movement_span(poses: Floats) -> Spans:
    """The one span of a take that shows a movement once."""
    span = main_movement(poses) or slice(0, len(poses))
    return np.array([(span.start, span.stop)], np.int64)


def repetition_spans(poses: Floats) -> Spans:
    """The matches of whichever cycle recurs most, or the `movement_span` if none recurs."""
    speed = speeds(poses)
    spans = all_windows(speed, window_lengths(0, len(poses) / 2))
    windows = resample(poses, spans)
    rows = windows.reshape(len(spans), windows.shape[1], poses[0].size)
    offsets = np.linalg.norm(rows - rows[:, :1], axis=2)
    closed = offsets[:, -1] < _MAX_GAP * offsets.max(1)
    spans, extents = spans[closed], offsets[closed].max(1)
    embeddings = shipped_embedding().of_windows(windows[closed])
    lengths, travels = np.diff(spans)[:, 0], sums_over(speed, spans)
    # Two cycles as one are worth less than the two, and a tremor less than a movement.
    gains = np.maximum(embeddings @ embeddings.T - _MIN_SIMILARITY, 0) * np.sqrt(travels) * extents
    # The likeliest cycles are large, and begin and end where the body turns or rests.
    boundary_speeds = (speed[spans[:, 0]] + speed[spans[:, 1] - 1]) * lengths / travels
    best, best_value = movement_span(poses), 0.0
    for template in np.argsort(boundary_speeds - 2 * extents / extents.max(initial=1e-6))[:_MAX_TEMPLATES]:
        matches = np.flatnonzero(gains[template])
        for _ in range(2):  # the second time without any that is long enough to be two
            chosen = matches[best_sequence(spans[matches], gains[template, matches])]
            matches = matches[lengths[matches] < _MAX_LENGTH * np.median(lengths[chosen])]
        if len(chosen) > 1 and (value := gains[template, chosen].sum()) > best_value:
            best, best_value = spans[chosen], value
    return best


def is_repetitive(poses: Floats) -> bool:
    if np.diff(movement_span(poses)).item() < _EVIDENT_COUNT * _EVIDENT_TICKS:
        return False
    spans, speed = repetition_spans(poses), speeds(poses)
    return bool(
        len(spans) >= _EVIDENT_COUNT
        and np.median(np.diff(spans[:, 0])) >= _EVIDENT_TICKS
        and sums_over(speed, spans).sum() >= _EVIDENT_SHARE * sums_over(speed, movement_span(poses)).sum()
    )
