"""Stretches of a stream that may hold one movement, and their resampling to a fixed number of steps."""

import numpy as np
from numpy.typing import NDArray

from actspot.core.arrays import Floats
from actspot.core.jit import kernel
from actspot.core.skeleton import KNEES
from actspot.recognition.taught.postures import MOVING_SHARE, NECK, SPEED_LAG, STANDING, STILL

STEPS = 20
CONTEXT = SPEED_LAG  # ticks on either side of a movement: they tell a whole movement from a piece of a longer one
MIN_TICKS = 4
STRIDE = 2  # ticks between the ends of windows
_LENGTH_STEP = 1.2
_SEATED = 0.27  # metres: knees that never hang so far below the hips are on a chair
_LEFT_KNEE_Y = 3 * KNEES[0] + 1
_TIME_SHARE = 0.35  # the weight of time beside that of distance, in spacing the steps

Spans = NDArray[np.int64]  # (windows, 2): the first tick, and the one after the last


@kernel
def moving_windows(speed: Floats, stops: NDArray[np.int64], lengths: NDArray[np.int64], earliest: int) -> Spans:
    """The windows of about each of these rising lengths that start in motion, and go on moving up to each stop."""
    spans, count = np.empty((len(stops) * len(lengths), 2), np.int64), 0
    for stop in stops:
        previous, top, reached = stop - MIN_TICKS + 1, 0.0, stop
        for length in lengths:
            start = max(stop - length, earliest)
            while reached > start:
                reached -= 1
                top = max(top, speed[reached])
            threshold = max(0.85 * MOVING_SHARE * top, STILL)
            if start >= stop or speed[stop - 1] <= threshold:
                break
            while speed[start] <= threshold:
                start += 1
            if start < previous:
                spans[count, 0], spans[count, 1], previous = start, stop, start
                count += 1
    return spans[:count]


@kernel
def resample(poses: Floats, spans: Spans) -> Floats:
    """(windows, STEPS, 14, 3), with their context. The neck is measured from its mean position.

    Steps are spaced mostly by the distance that the joints travel, so pauses and changes of pace hardly count.
    """
    rows, last = poses.reshape(len(poses), -1), len(poses) - 1
    width = rows.shape[1]
    travel = np.zeros(len(poses), np.float32)
    for tick in range(len(poses)):
        for column in range(width):
            travel[tick] += (rows[min(tick + 1, last), column] - rows[max(tick - 1, 0), column]) ** 2
        travel[tick] = np.sqrt(travel[tick]) + 1e-4
    windows = np.zeros((len(spans), STEPS, width), np.float32)
    for index in range(len(spans)):
        first, final = max(spans[index, 0] - CONTEXT, 0), min(spans[index, 1] - 1 + CONTEXT, last)
        total, window = 0.0, windows[index]
        for tick in range(first + 1, final):
            total += travel[tick]
        pause = _TIME_SHARE * total / max(final - first - 1, 1)
        scale = STEPS / (total + pause * (final - first - 1) + 1e-12)
        position, step = 0.0, 0
        for tick in range(first + 1, final):  # a step is the mean of the path within it
            begin, end = position, position + (travel[tick] + pause) * scale
            while position < end and step < STEPS:
                until = min(end, step + 1.0)
                weight, phase = until - position, ((position + until) / 2 - begin) / (end - begin) - 0.5
                other = tick + 1 if phase > 0 else tick - 1
                own_weight, other_weight = np.float32(weight * (1 - abs(phase))), np.float32(weight * abs(phase))
                for column in range(width):
                    window[step, column] += own_weight * rows[tick, column] + other_weight * rows[other, column]
                position = until
                step += position >= step + 1.0
        for column in range(3 * NECK, width):
            mean = 0.0
            for step in range(STEPS):
                mean += window[step, column] / STEPS
            for step in range(STEPS):
                window[step, column] -= mean
        drop = -np.inf
        for step in range(STEPS):
            drop = max(drop, -window[step, _LEFT_KNEE_Y], -window[step, _LEFT_KNEE_Y + 3])
        if drop < _SEATED:  # an arm gesture is the same on a chair, so only the legs' own motion counts
            for column in range(_LEFT_KNEE_Y - 1, 3 * NECK):
                offset = STANDING[column // 3, column % 3] - window[0, column]
                for step in range(STEPS):
                    window[step, column] += offset
    return windows.reshape(len(spans), STEPS, NECK + 1, 3)


@kernel
def amplitudes(windows: Floats) -> Floats:
    """Each window's root mean square distance from its mean posture, in metres."""
    rows, result = windows.reshape(len(windows), STEPS, 3 * (NECK + 1)), np.empty(len(windows), np.float32)
    for index, window in enumerate(rows):
        sums, squares = np.zeros(window.shape[1]), 0.0
        for posture in window:
            for column, value in enumerate(posture):
                sums[column] += value
                squares += value * value
        result[index] = np.sqrt(max(squares / STEPS - (sums * sums).sum() / STEPS**2, 1e-8))
    return result


def window_lengths(shortest: float, longest: float) -> NDArray[np.int64]:
    """In ticks, from one ladder, so that an action's windows do not depend on the other actions."""
    ladder = np.unique(np.rint(MIN_TICKS * _LENGTH_STEP ** np.arange(30)).astype(np.int64))
    return ladder[(ladder * _LENGTH_STEP >= shortest) & (ladder <= max(longest, MIN_TICKS) * _LENGTH_STEP)]


def all_windows(speed: Floats, lengths: NDArray[np.int64], stride: int = STRIDE) -> Spans:
    """The `moving_windows` of a whole track."""
    return moving_windows(speed, np.arange(len(speed), 0, -stride)[::-1].copy(), lengths, 0)


def sums_over(values: Floats | NDArray[np.bool_], spans: Spans) -> NDArray[np.float64]:
    totals = np.zeros(len(values) + 1)
    np.cumsum(values, dtype=float, out=totals[1:])
    return np.asarray(totals[spans[:, 1]] - totals[spans[:, 0]])


@kernel
def best_sequence(spans: Spans, values: NDArray[np.float64]) -> NDArray[np.int64]:
    """Weighted interval scheduling: the rows, in order, of the most valuable spans that share at most their context.

    `spans` are in order of their ends, and `values` are positive.
    """
    totals, previous, best = values.copy(), np.full(len(spans), -1), 0
    for row in range(len(spans)):
        for earlier in range(row):
            if spans[earlier, 1] - CONTEXT > spans[row, 0]:
                break
            if totals[earlier] + values[row] > totals[row]:
                totals[row], previous[row] = totals[earlier] + values[row], earlier
        if totals[row] > totals[best]:
            best = row
    rows, first = np.empty(len(spans), np.int64), len(spans)
    while len(spans) and best >= 0:
        first -= 1
        rows[first], best = best, previous[best]
    return rows[first:]
