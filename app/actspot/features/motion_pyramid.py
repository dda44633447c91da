"""A whole clip's depth as one vector: gradient histograms of three views' motion, over a temporal pyramid."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from actspot.core.arrays import Floats
from actspot.core.jit import kernel
from actspot.features.body_grid import spread
from actspot.features.edmm import Images, SlidingEdmm
from actspot.features.temporal_pyramid import lagged_products, progress_of, segment_weights, unit

_VIEWS = 3  # front, side, top
_CELLS, _CELL_SIZE = 48, 0.045  # of a view; metres
_FROM_THE_BODY = np.array([0, 0.12, 0.1], np.float32)  # to the grid's centre: hands reach up and forward
_NOISE = 10  # of a view's 255 levels
_SEGMENTS = (1, 4)
_LAGS = (0, 1, 2, 4, 7)  # ticks
_DIRECTIONS, _BIN = 8, 3  # a histogram's directions, and the cells along its side
_BINS = _CELLS // _BIN
_BLOCKS = np.arange(1.5, _BINS - 1, 2)  # their centres, in bins
_ZOOMED_DEVIATIONS = 4.5  # the side of a zoomed map, in standard deviations of its motion
_RHYTHM_WEIGHT = 0.65
FEATURES = (4 * sum(_SEGMENTS) * len(_BLOCKS) ** 2 + len(_LAGS) * _VIEWS * _DIRECTIONS) * _VIEWS * _DIRECTIONS


class Distortion(NamedTuple):
    """A change of a clip's space and timing, which training uses to make other performances of it."""

    matrix: Floats = np.eye(3, dtype=np.float32)
    shift: Floats = np.zeros(3, np.float32)  # metres
    warp: tuple[float, float] = (1.0, 1.0)  # as `progress_of` takes it


_AS_IT_IS = Distortion()


def motion_pyramid(silhouettes: Sequence[Floats], distortion: Distortion = _AS_IT_IS) -> Floats:
    """Of a person's (N, 4) points at each tick. Zeros, if fewer than two ticks have any."""
    silhouettes = [points for points in silhouettes if len(points)]
    if len(silhouettes) < 2:
        return np.zeros(FEATURES, np.float32)
    views, changes = _views_and_changes(silhouettes, distortion)
    energy = np.abs(changes).sum((1, 2, 3)) + 1e-6
    segments = segment_weights(progress_of(energy, distortion.warp), _SEGMENTS)
    while_moving = segments * np.sqrt(energy)
    edmms = np.tensordot(segments, np.abs(changes), 1)
    shapes = np.tensordot(while_moving / (while_moving.sum(1, keepdims=True) + 1e-9), views[1:], 1)
    flow = _histograms((views[1:] + views[:-1]) / 2, changes)
    parts = (
        _blocks(_histograms(np.sqrt(edmms))),
        _blocks(_histograms(_zoomed(edmms)), blur=1.44),
        _blocks(_histograms(shapes)),
        _blocks(np.tensordot(segments, flow, 1)),
        _RHYTHM_WEIGHT * _rhythm(flow),
    )
    return np.concatenate(parts, dtype=np.float32)


def _views_and_changes(silhouettes: Sequence[Floats], distortion: Distortion) -> tuple[Floats, Floats]:
    """(ticks, views, cells, cells) from 0 to 1, and their signed differences where the EDMM keeps them."""
    centre = np.median(np.concatenate([points[::37, :3] for points in silhouettes]), 0)
    centre = np.asarray(centre + _FROM_THE_BODY + distortion.shift, np.float32)
    levels = np.zeros((len(silhouettes), _VIEWS, _CELLS, _CELLS), np.uint16)
    edmm, kept = SlidingEdmm(levels.shape[1:], (1,), noise=_NOISE, radius=1), np.zeros(levels.shape, np.bool_)
    for tick, points in enumerate(silhouettes):
        _project(points, centre, distortion.matrix / np.float32(_CELL_SIZE), levels[tick])
        kept[tick] = edmm.push(levels[tick])[0]
    views = levels / np.float32(255)
    return views, np.diff(views, axis=0) * kept[1:]


def _zoomed(edmms: Floats) -> Floats:
    """Each view centred on the whole clip's motion and scaled to it, so that a small gesture fills the map too."""
    zoomed = np.sqrt(edmms)
    for view in range(_VIEWS):
        moments = cv2.moments(edmms[0, view])
        mass, matrix = moments["m00"] + 1e-6, np.zeros((2, 3))
        for axis, (first, second) in enumerate((("m10", "mu20"), ("m01", "mu02"))):
            side = _ZOOMED_DEVIATIONS * np.sqrt(max(moments[second], 0) / mass + 2)
            matrix[axis, axis], matrix[axis, 2] = side / _CELLS, moments[first] / mass - side / 2
        for image in zoomed[:, view]:
            image[:] = cv2.warpAffine(image, matrix, (_CELLS, _CELLS), flags=cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR)
    return np.asarray(zoomed)


def _blocks(histograms: Floats, blur: float = 1.2) -> Floats:
    """Overlapping Gaussian blocks. Each is normalised, unless it is faint beside the others."""
    pooling = np.exp(-0.5 * ((np.arange(_BINS) - _BLOCKS[:, None]) / blur) ** 2, dtype=np.float32)
    blocks = pooling @ (pooling @ histograms.reshape(-1, _BINS, _BINS * _DIRECTIONS)).reshape(-1, _BINS, _DIRECTIONS)
    sizes = np.linalg.norm(blocks, axis=-1, keepdims=True)
    return unit(blocks / np.hypot(sizes, 0.5 * sizes.mean() + 1e-6))


def _rhythm(flow: Floats) -> Floats:
    """Which direction of motion follows which, wherever it is. It tells a circle's sense, and a wave from a swipe."""
    totals = flow.sum((2, 3))
    net = np.maximum(totals - np.roll(totals, _DIRECTIONS // 2, 2), 0).reshape(len(flow), 1, -1)
    return unit(np.sqrt(lagged_products(net / np.sqrt(net.sum(2, keepdims=True) + 1e-6), _LAGS)))


def _histograms(images: Floats, changes: Floats | None = None) -> Floats:
    """(..., bins, bins, directions) of gradients; or, with the images' `changes`, of the motion across their edges."""
    planes = np.ascontiguousarray(images, np.float32).reshape(-1, _CELLS, _CELLS)
    histograms = np.zeros((len(planes), _BINS, _BINS, _DIRECTIONS), np.float32)
    _count_gradients(
        planes, planes if changes is None else changes.reshape(planes.shape), changes is not None, histograms
    )
    return histograms.reshape(*images.shape[:-2], *histograms.shape[1:])


@kernel
def _count_gradients(images: Floats, changes: Floats, of_flow: bool, histograms: Floats) -> None:
    """A gradient is the sum of one along an axis and one along a diagonal, and each of those gets its length."""
    for plane in range(len(images)):
        for row in range(1, _CELLS - 1):
            for column in range(1, _CELLS - 1):
                if of_flow and changes[plane, row, column] == 0:
                    continue
                x = images[plane, row, column + 1] - images[plane, row, column - 1]
                y = images[plane, row + 1, column] - images[plane, row - 1, column]
                if x == 0 and y == 0:
                    continue
                if of_flow:
                    scale = changes[plane, row, column] / (np.sqrt(x * x + y * y) + np.float32(0.1))
                    x, y = x * scale, y * scale
                axis = (0 if x > 0 else 4) if abs(x) > abs(y) else (2 if y > 0 else 6)
                diagonal = (1 if x > 0 else 3) if y > 0 else (7 if x > 0 else 5)
                histograms[plane, row // _BIN, column // _BIN, axis] += abs(abs(x) - abs(y))
                histograms[plane, row // _BIN, column // _BIN, diagonal] += np.sqrt(2) * min(abs(x), abs(y))


@kernel
def _project(points: Floats, centre: Floats, to_cells: Floats, views: Images) -> None:
    """The front view shows nearness. The other two show the root of the area, which keeps a thin arm visible."""
    sums = np.zeros((4, _CELLS, _CELLS), np.float32)  # the front's area and nearness, the side's area, the top's
    middle = (_CELLS - 1) / 2
    for index in range(len(points)):
        x, y, z = points[index, 0] - centre[0], points[index, 1] - centre[1], points[index, 2] - centre[2]
        right = middle + x * to_cells[0, 0] + y * to_cells[1, 0] + z * to_cells[2, 0]
        down = middle - x * to_cells[0, 1] - y * to_cells[1, 1] - z * to_cells[2, 1]
        near = middle + x * to_cells[0, 2] + y * to_cells[1, 2] + z * to_cells[2, 2]
        if 0 <= right < _CELLS - 1 and 0 <= down < _CELLS - 1 and 0 <= near < _CELLS - 1:
            area = points[index, 3] / _CELL_SIZE**2
            spread(sums, 0, down, right, area)
            spread(sums, 1, down, right, area * (near - middle) * _CELL_SIZE)
            spread(sums, 2, down, near, area)
            spread(sums, 3, near, right, area)
    for row in range(_CELLS):
        for column in range(_CELLS):
            covered = sums[0, row, column]
            if covered > 0:
                nearness = max(0.5 + 1.5 * sums[1, row, column] / covered, 0.15)
                views[0, row, column] = 255 * min(1.5 * covered, 1) * nearness
            views[1, row, column] = 255 * min(np.sqrt(sums[2, row, column]) / 2, 1)
            views[2, row, column] = 255 * min(np.sqrt(sums[3, row, column]) / 2, 1)
