"""A person's depth points as front, side and top views on a metric grid, and the EDMMs of those views."""

import numpy as np
from numpy.typing import NDArray

from actspot.core.arrays import Floats
from actspot.core.jit import kernel
from actspot.features.edmm import SlidingEdmm

CELLS = 56
CELL_SIZE = 0.04  # metres
VIEWS = 3  # front, side, top
WINDOWS = (2, 8, 30)  # in ticks; their differences are the maps of just now, of a moment ago and of before that
CHANNELS = 2 + VIEWS * (1 + len(WINDOWS))
FRONT_CHANNELS = 3 + len(WINDOWS)

SLACK = 0.08  # metres that the body's centre may move before the grid follows: a grid at rest shows only real motion
HEADROOM = 0.15  # metres from the body's centre up to the grid's: raised hands reach further than feet
RELIEF_RADIUS = 3  # cells
NOISE = 4  # view levels; for the front view, centimetres
_AREA = CELLS * CELLS
_COUNTED = 1 << 32


class BodyGrid:
    """Follows one person. Feed it once a tick."""

    def __init__(self) -> None:
        self.centre = np.full(3, np.nan, np.float32)
        # A cell is four pixels of the paper's camera, so 3x3 is the nearest to its 7x7 neighbourhood.
        self._edmm = SlidingEdmm((VIEWS, CELLS, CELLS), WINDOWS, noise=NOISE, radius=1)
        self._sums = np.zeros((len(WINDOWS), VIEWS, CELLS, CELLS), np.uint32)

    def push(self, points: Floats) -> NDArray[np.uint8]:
        """The depth network's input, (CHANNELS, CELLS, CELLS), for (N, 4) points: x, y, z and the area each covers.

        The channels are the front's coverage and relief, then each view's image and EDMMs, newest first.
        """
        views = np.zeros((1 + VIEWS, CELLS, CELLS), np.uint16)
        if len(points):
            _project(points, self.centre, np.zeros((VIEWS, CELLS + 1, CELLS + 1), np.float32), views)
        self._sums = np.ascontiguousarray(self._edmm.push(views[1:]))
        maps = np.zeros((CHANNELS, CELLS, CELLS), np.uint8)
        _shade(views[1], maps[1], maps[2])
        _stack(views.reshape(-1, _AREA), self._sums.reshape(-1, VIEWS, _AREA), maps.reshape(-1, _AREA))
        return maps

    def motion(self) -> NDArray[np.uint8]:
        """The three views' EDMMs over the longest window, scaled for display."""
        return np.asarray(np.minimum(np.sqrt(self._sums[-1]) * 7, 255), np.uint8)


@kernel
def _project(points: Floats, centre: Floats, areas: Floats, views: NDArray[np.uint16]) -> None:
    """Fill in front coverage, front nearness, side and top. Drags `centre` along with the body."""
    x = y = z = np.float32(0)
    for index in range(len(points)):
        x, y, z = x + points[index, 0], y + points[index, 1], z + points[index, 2]
    for axis, total in enumerate((x, y, z)):
        middle = np.float32(total / len(points)) + (HEADROOM if axis == 1 else 0.0)
        first = np.isnan(centre[axis])
        centre[axis] = middle if first else min(max(centre[axis], middle - SLACK), middle + SLACK)
    half = (CELLS - 1) / 2
    for index in range(len(points)):
        right = half + (points[index, 0] - centre[0]) / CELL_SIZE
        down = half - (points[index, 1] - centre[1]) / CELL_SIZE
        near = half + (points[index, 2] - centre[2]) / CELL_SIZE
        if not (0 <= right <= CELLS - 1 and 0 <= down <= CELLS - 1 and 0 <= near <= CELLS - 1):
            continue
        row, column = int(down + 0.5), int(right + 0.5)
        views[1, row, column] = max(views[1, row, column], np.uint16(128 + (near - half) * CELL_SIZE * 100))
        share = points[index, 3] / CELL_SIZE**2
        spread(areas, 0, down, right, share)
        spread(areas, 1, down, near, share)
        spread(areas, 2, near, right, share)
    for row in range(CELLS):
        for column in range(CELLS):
            views[0, row, column] = min(areas[0, row, column] * 160, 255)
            # Seen edge-on, a body piles up in a few cells: the root keeps a thin arm visible beside them.
            views[2, row, column] = min(np.sqrt(areas[1, row, column]) * 50, 255)
            views[3, row, column] = min(np.sqrt(areas[2, row, column]) * 50, 255)


@kernel
def spread(areas: Floats, view: int, y: float, x: float, share: float) -> None:
    row, column, one = np.uintp(y), np.uintp(x), np.uintp(1)  # unsigned, so that numba does not test their sign
    below, beside = y - row, x - column
    areas[view, row, column] += share * (1 - below) * (1 - beside)
    areas[view, row, column + one] += share * (1 - below) * beside
    areas[view, row + one, column] += share * below * (1 - beside)
    areas[view, row + one, column + one] += share * below * beside


@kernel
def _shade(front: NDArray[np.uint16], relief: NDArray[np.uint8], nearness: NDArray[np.uint8]) -> None:
    """Relief is nearness less that of the surroundings: it shows an arm in front of the chest."""
    corners = np.zeros((CELLS + 1, CELLS + 1), np.int64)  # an integral image, with the count above the levels
    for row in range(CELLS):
        running = 0
        for column in range(CELLS):
            running += front[row, column] + _COUNTED * (front[row, column] > 0)
            corners[row + 1, column + 1] = corners[row, column + 1] + running
    for row in range(CELLS):
        top, bottom = max(row - RELIEF_RADIUS, 0), min(row + RELIEF_RADIUS + 1, CELLS)
        for column in range(CELLS):
            level = float(front[row, column])
            if level:
                left, right = max(column - RELIEF_RADIUS, 0), min(column + RELIEF_RADIUS + 1, CELLS)
                both = corners[bottom, right] - corners[top, right] - corners[bottom, left] + corners[top, left]
                count, total = both // _COUNTED, both % _COUNTED
                relief[row, column] = min(max(60 + (level - total / count) * 12, 0), 255)
                nearness[row, column] = min(max(90 + (level - 128) * 2.4, 1), 255)


@kernel
def _stack(views: NDArray[np.uint16], sums: NDArray[np.uint32], maps: NDArray[np.uint8]) -> None:
    """Fill in the channels that `_shade` does not. Images are flat here, because only long loops are vectorised."""
    for view in range(VIEWS):
        first = 2 + view * (1 + len(sums))
        image, channel = (1 + view, first) if view else (0, 0)
        for cell in range(_AREA):
            maps[channel, cell] = views[image, cell]
        for window in range(len(sums)):
            for cell in range(_AREA):
                newer = sums[window - 1, view, cell] if window else np.uint32(0)
                motion = np.float32(np.uint32(sums[window, view, cell] - newer))
                maps[first + 1 + window, cell] = min(np.sqrt(motion) * np.float32(7), np.float32(255))
