"""Describes a stretch of motion whatever its speed and size, and measures how far apart two such outlines are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from actspot.core.arrays import Floats
from actspot.core.jit import kernel
from actspot.core.skeleton import ELBOWS, HEAD, HIPS, WRISTS
from actspot.recognition.taught.postures import ARMS
from actspot.simulation.geometry import sample

STEPS = 32
CONTEXT = 2  # ticks on either side of a movement: they tell a whole movement from a piece of a longer one

# The weights in this file were chosen on UTD-MHAD's odd subjects.
# Head, shoulders, elbows, wrists, hips, knees, ankles, and the neck's path.
_JOINT_WEIGHTS = np.repeat(np.array([0.5, 0.7, 0.7, 1, 0.7, 1.1, 0.5, 2], "f4"), [1, 2, 2, 2, 2, 2, 2, 1])[:, None]
# Most gestures begin by raising an arm and end by lowering it, so the middle says most.
_STEP_WEIGHTS = 1 + 0.4 * np.cos(np.linspace(-np.pi, np.pi, STEPS, dtype="f4"))[:, None]
_PLACE, _FOREARM, _HEADING, _SHAPE, _SHARE, _REACH = 0.4, 0.3, 0.95, 1.0, 0.6, 1.5
_PLACED = [HEAD, *ARMS, *HIPS]  # not the legs: an arm gesture is the same seated or standing
_BAND = 12  # steps by which one outline may run ahead of the other
_DETOUR = 1.3  # the price of a step that only one of them takes


class MotionDescriptors(NamedTuple):
    trajectories: Floats  # (outlines, STEPS, features): what is warped in time
    squares: Floats  # (outlines, STEPS): of each step's length
    summaries: Floats  # (outlines, features): which joints move, and how far
    sizes: Floats  # (outlines,), metres

    def pick(self, rows: NDArray[np.bool_]) -> "MotionDescriptors":
        return MotionDescriptors(*(values[rows] for values in self))


def resampled(poses: Floats, spans: Sequence[slice]) -> Floats:
    """(spans, STEPS, 14, 3), each with its context."""
    edges = np.array([(span.start - CONTEXT, span.stop - 1 + CONTEXT) for span in spans], np.float32)
    return sample(poses, np.linspace(edges[:, 0], edges[:, 1], STEPS, axis=1))


def describe_motion(motions: Floats) -> MotionDescriptors:
    """Of `resampled` motions. People differ in where and how large they gesture, so shape and heading count most."""
    weighted = motions * _JOINT_WEIGHTS
    centred = weighted - weighted.mean(1, keepdims=True)
    reaches = np.sqrt(_squares(centred).mean(1))
    jitter = 0.12 * reaches.max(1, keepdims=True) + 0.012  # a joint that moves less than this hardly counts
    clarity = reaches**2 / (reaches**2 + jitter**2)
    centred, reaches = centred * clarity[:, None, :, None], reaches * clarity
    sizes = np.sqrt(_squares(reaches))
    steps = np.gradient(centred, axis=1)
    joint_paces = _squares(steps)
    paces = joint_paces.sum(2)
    crawl = paces.mean(1, keepdims=True) / 16 + 1e-6  # what is slower than this has no clear heading
    forearms = motions[:, :, WRISTS] - motions[:, :, ELBOWS]
    trajectory = [
        _PLACE * weighted[:, :, _PLACED],
        _FOREARM * forearms / np.sqrt(_squares(forearms) + 0.1**2)[..., None],
        _HEADING * steps / np.sqrt(paces + crawl)[..., None, None],
        _SHAPE * centred / np.hypot(sizes, 0.05)[:, None, None, None],
    ]
    trajectories = np.concatenate(trajectory, 2, dtype=np.float32).reshape(len(motions), STEPS, -1) * _STEP_WEIGHTS
    travels = np.sqrt(joint_paces).mean(1) + 1e-6
    summary = [_SHARE * np.sqrt(travels / travels.sum(1, keepdims=True)), _REACH * reaches]
    return MotionDescriptors(trajectories, _squares(trajectories), np.concatenate(summary, 1, dtype=np.float32), sizes)


def distances(some: MotionDescriptors, others: MotionDescriptors, wanted: NDArray[np.bool_] | None = None) -> Floats:
    """(some, others). About 0.4 between two takes, and 1.5 between unrelated movements. Unwanted pairs are infinite."""
    result = np.full((len(some.sizes), len(others.sizes)), np.inf, np.float32)
    floors = least_distances(some, others) ** 2
    for row, trajectory in enumerate(some.trajectories):
        if wanted is None or wanted[row].any():
            columns = slice(None) if wanted is None else wanted[row]
            # Many small products, not one large one, for which BLAS would start threads that spin.
            products = others.trajectories[columns] @ trajectory.T.copy()
            squares = others.squares[columns] + floors[row, columns, None]
            result[row, columns] = _dtw(products, squares, some.squares[row])
    return result


def mutual_distances(descriptors: MotionDescriptors) -> Floats:
    """As `distances` of outlines to themselves, for half the work."""
    upper = np.triu(distances(descriptors, descriptors, ~np.tri(len(descriptors.sizes), dtype=np.bool_)), 1)
    return np.asarray(upper + upper.T)


def least_distances(some: MotionDescriptors, others: MotionDescriptors) -> Floats:
    """Less than `distances`, and far cheaper."""
    return np.asarray(np.sqrt(_squares(some.summaries[:, None] - others.summaries)))


def _squares(vectors: Floats) -> Floats:
    return np.asarray(np.einsum("...i,...i->...", vectors, vectors))


@kernel
def _dtw(products: Floats, row_squares: Floats, column_squares: Floats) -> Floats:
    """Dynamic time warping of each pair, from the dot products of its steps."""
    result = np.empty(len(products), np.float32)
    totals = np.full((STEPS + 1, STEPS + 1), np.inf, np.float32)
    totals[0, 0] = 0
    for pair in range(len(products)):
        for row in range(STEPS):
            for column in range(max(row - _BAND, 0), min(row + _BAND + 1, STEPS)):
                square = row_squares[pair, row] + column_squares[column] - np.float32(2) * products[pair, row, column]
                cost = np.sqrt(max(square, np.float32(0)))
                aside = min(totals[row, column + 1], totals[row + 1, column]) + np.float32(_DETOUR) * cost
                totals[row + 1, column + 1] = min(totals[row, column] + cost + cost, aside)
        result[pair] = totals[STEPS, STEPS] / (2 * STEPS)
    return result
