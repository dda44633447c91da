"""A whole clip's joints as one vector: which way each moves, where, and in what order."""

from itertools import product

import numpy as np

from actspot.core.arrays import Floats
from actspot.core.skeleton import ANKLES, ELBOWS, HEAD, JOINT_COUNT, WRISTS
from actspot.features.temporal_pyramid import lagged_products, progress_of, segment_weights, unit

_NECK = JOINT_COUNT
_STEPS = np.array([step for step in product((-1, 0, 1), repeat=3) if any(step)], np.float32)
_DIRECTIONS = _STEPS / np.linalg.norm(_STEPS, axis=1, keepdims=True)
_FEWER_DIRECTIONS = _DIRECTIONS[np.abs(_STEPS).sum(1) != 2]  # a cube's faces and corners
_PLACES, _PLACE_SIZE = np.array(list(product(np.linspace(-0.6, 0.6, 5), repeat=3)), np.float32), 0.2  # metres
_PLACED = [*ELBOWS, *WRISTS, *ANKLES, HEAD]
_INTO_THE_GRID = np.array([(0, 0.5 * (joint in ANKLES), 0) for joint in _PLACED], np.float32)
_LAGS = (1, 2, 4, 7)  # ticks
_POWER = 0.6  # so that one large movement does not drown the others


def joint_pyramid(postures: Floats, warp: tuple[float, float] = (1.0, 1.0)) -> Floats:
    """Of (ticks, 14, 3) metres: arms from their shoulder, legs from their hip, and last the neck in the room."""
    postures = postures if len(postures) > 1 else postures[[0, 0]]
    steps = np.diff(postures, axis=0)
    progress = progress_of(np.linalg.norm(steps, axis=2).sum(1) + 1e-6, warp)
    directions = np.tensordot(segment_weights(progress, (1, 4)), _shares(steps, _DIRECTIONS, 0.7), 1)

    positions = (postures[1:, _PLACED] + postures[:-1, _PLACED]) / 2 + _INTO_THE_GRID
    nearness = np.exp(-np.square(positions[:, :, None] - _PLACES).sum(3) / (2 * _PLACE_SIZE**2))
    along_axes = np.maximum(np.concatenate([steps, -steps], 2), 0)[:, _PLACED]
    placed = np.tensordot(segment_weights(progress, (1, 2)), nearness[..., None] * along_axes[:, :, None], 1)

    limbs = np.concatenate([steps[:, [*ELBOWS, *WRISTS, *ANKLES, _NECK]], steps[:, WRISTS] - steps[:, ELBOWS]], 1)
    speeds = np.linalg.norm(limbs, axis=2, keepdims=True)
    order = lagged_products(_shares(limbs, _FEWER_DIRECTIONS, 0.5) / np.sqrt(speeds + 1e-6), _LAGS)
    return np.concatenate([unit(part**_POWER) for part in (directions, placed, order)])


def _shares(steps: Floats, directions: Floats, least_cosine: float) -> Floats:
    """Each step's length, shared among the directions that are near its own."""
    return np.asarray(np.maximum(steps @ directions.T - least_cosine * np.linalg.norm(steps, axis=2, keepdims=True), 0))
