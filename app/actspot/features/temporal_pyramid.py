"""Pools a whole clip's ticks into a fixed number of values, whatever its length and pace."""

from collections.abc import Sequence

import numpy as np

from actspot.core.arrays import Floats

_BY_MOTION = 0.8  # the rest of a clip's progress goes by the clock


def progress_of(energy: Floats, warp: tuple[float, float] = (1.0, 1.0)) -> Floats:
    """How far through the clip each tick is, from 0 to 1. Rest hardly counts. `warp` is an exponent and a factor."""
    by_motion, by_clock = (energy.cumsum() - energy / 2) / energy.sum(), (np.arange(len(energy)) + 0.5) / len(energy)
    return np.asarray((_BY_MOTION * by_motion + (1 - _BY_MOTION) * by_clock) ** warp[0] * warp[1])


def segment_weights(progress: Floats, levels: Sequence[int]) -> Floats:
    """(segments, ticks). Each level cuts the clip into so many overlapping Gaussian segments; 1 is the whole clip."""
    rows = [
        np.exp(-2 * (progress * count - segment - 0.5) ** 2 * (count > 1))
        for count in levels
        for segment in range(count)
    ]
    return np.array(rows, np.float32)


def lagged_products(values: Floats, lags: Sequence[int]) -> Floats:
    """Of (ticks, groups, n): for each lag and group, the (n, n) sums of a value times another that much later."""
    groups = values.transpose(1, 0, 2)
    return np.array([groups[:, : max(len(values) - lag, 0)].transpose(0, 2, 1) @ groups[:, lag:] for lag in lags])


def unit(values: Floats) -> Floats:
    """Flattened, and of length 1."""
    return np.asarray(values.ravel() / (np.linalg.norm(values.ravel()) + 1e-9), np.float32)
