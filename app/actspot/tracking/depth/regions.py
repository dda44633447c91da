"""Where in a depth scene a body might stand, and which pixels are joined to it."""

import cv2
import numpy as np
from numpy.typing import NDArray

from actspot.core.arrays import Floats
from actspot.core.jit import kernel
from actspot.tracking.depth.scene import Mask

LabelImage = NDArray[np.uint8]  # for each pixel, 0 or one more than the index of the body that it belongs to

REACH = 1.15  # metres from a body's axis to a fingertip, seen from above
_CORE = 0.26  # metres from the axis within which a pixel is that body's for certain
_PLAN_CELL, _PLAN_CELLS = 0.1, 128
_MIN_AREA = 0.09  # square metres that a head and shoulders show


def density_peaks(points: Floats, pixels: Mask, max_count: int) -> Floats:
    """(N, 3) centres of the columns in which these pixels pile up, fullest first."""
    plan = np.asarray(cv2.boxFilter(_plan_view(points, pixels), -1, (5, 5), normalize=False))
    area = plan[..., 3].copy()
    centres: list[Floats] = []
    while len(centres) < max_count:
        row, column = np.unravel_index(area.argmax(), area.shape)
        if area[row, column] < _MIN_AREA:
            break
        centres.append(plan[row, column, :3] / area[row, column])
        area[max(row - 5, 0) : row + 6, max(column - 5, 0) : column + 6] = 0
    return np.array(centres, np.float32).reshape(-1, 3)


@kernel
def _plan_view(points: Floats, pixels: Mask) -> Floats:
    plan = np.zeros((_PLAN_CELLS, _PLAN_CELLS, 4), np.float32)
    for row in range(pixels.shape[0]):
        for column in range(pixels.shape[1]):
            if pixels[row, column]:
                away = int(-points[row, column, 2] / _PLAN_CELL)
                across = int(points[row, column, 0] / _PLAN_CELL + _PLAN_CELLS / 2)
                if 0 <= away < _PLAN_CELLS and 0 <= across < _PLAN_CELLS:
                    area = points[row, column, 3]
                    for axis in range(3):
                        plan[away, across, axis] += points[row, column, axis] * area
                    plan[away, across, 3] += area
    return plan


@kernel
def _distance_from_axis(points: Floats, row: int, column: int, centres: Floats, body: int) -> float:
    across, along = points[row, column, 0] - centres[body, 0], points[row, column, 2] - centres[body, 2]
    return float(np.sqrt(across * across + along * along))


@kernel
def grow(points: Floats, pixels: Mask, centres: Floats, reach: float) -> LabelImage:
    """Flood out from all bodies' cores at once, so that bodies that touch are split where they meet."""
    height, width = pixels.shape
    label_image = np.zeros((height, width), np.uint8)
    queue = np.empty(height * width, np.int32)
    queued = 0
    for row in range(height):
        for column in range(width):
            if not pixels[row, column]:
                continue
            nearest = _CORE
            for body in range(len(centres)):
                distance = _distance_from_axis(points, row, column, centres, body)
                if distance < nearest and abs(points[row, column, 1] - centres[body, 1]) < 1.3:
                    nearest, label_image[row, column] = distance, body + 1
            if label_image[row, column]:
                queue[queued] = row * width + column
                queued += 1
    done = 0
    while done < queued:
        row, column = divmod(queue[done], width)
        done += 1
        body = label_image[row, column] - 1
        # Steps of two pixels cross the line of drop-outs that sensors leave around a limb.
        for down, across in ((0, 1), (0, -1), (1, 0), (-1, 0), (0, 2), (0, -2), (2, 0), (-2, 0)):
            to_row, to_column = row + down, column + across
            if not (0 <= to_row < height and 0 <= to_column < width):
                continue
            if label_image[to_row, to_column] or not pixels[to_row, to_column]:
                continue
            nearer = points[to_row, to_column, 2] - points[row, column, 2]
            # A limb that points at the camera hides its own root, so it may stand out further than skin does.
            raised = points[to_row, to_column, 1] > centres[body, 1] - 0.1
            joined = -0.14 < nearer < (0.65 if raised else 0.3)
            if joined and _distance_from_axis(points, to_row, to_column, centres, body) < reach:
                label_image[to_row, to_column] = body + 1
                queue[queued] = to_row * width + to_column
                queued += 1
    return label_image


@kernel
def free_edge_share(metres: Floats, mask: Mask) -> float:
    """The share of a region's left and right edges that has open space behind it. A patch of wall has none."""
    edges = free = 0
    for row in range(mask.shape[0]):
        for column in range(2, mask.shape[1] - 2):
            for step in (-1, 1):
                if mask[row, column] and not mask[row, column + step] and not mask[row, column + 2 * step]:
                    beyond = metres[row, column + 2 * step]
                    edges += 1
                    free += beyond == 0 or beyond > metres[row, column] + 0.12
    return free / max(edges, 1)


def gather(points: Floats, pixels: Mask) -> Floats:
    """The (N, 4) points of these pixels."""
    return points.reshape(-1, 4).take(np.flatnonzero(pixels), 0)  # several times as fast as points[pixels]


def body_centre(points: Floats) -> Floats:
    """The median position of a body's (N, 4) points, which outstretched limbs hardly move."""
    ranked = np.sort(points[:: len(points) // 300 + 1, :3], 0)  # several times as fast as np.median
    return np.asarray((ranked[(len(ranked) - 1) // 2] + ranked[len(ranked) // 2]) / 2, np.float32)


@kernel
def certain_body_pixels(points: Floats, label_image: LabelImage, centres: Floats) -> Mask:
    """Owned pixels, less those low down and far from the axis: if they hold still, they are furniture."""
    certain = np.zeros(label_image.shape, np.bool_)
    for row in range(label_image.shape[0]):
        for column in range(label_image.shape[1]):
            if label_image[row, column]:
                body = label_image[row, column] - 1
                raised = points[row, column, 1] > centres[body, 1] + 0.15
                certain[row, column] = raised or _distance_from_axis(points, row, column, centres, body) < 0.5
    return certain
