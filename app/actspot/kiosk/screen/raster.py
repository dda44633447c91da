"""The kernels that draw bodies and trails. A frame is (height, width, 4) bytes, and colours are in its order: BGR."""

import numpy as np
from numpy.typing import NDArray

from actspot.core.arrays import Floats
from actspot.core.jit import kernel

Pixels = NDArray[np.uint8]

_FALL_OFF = 2.5  # the slope of a body's surface beyond its outline


def compile_kernels() -> None:
    """Compile or load them all now, and not in the middle of a frame."""
    frame, none = np.zeros((4, 4, 4), np.uint8), np.zeros((0, 2), np.float32)
    row, grid, block = (np.ones(shape, np.float32) for shape in (4, (4, 4), (1, 2, 4)))
    add_limb(grid, grid, block, 1.0)
    draw_body(frame, 0, 0, 1, grid, grid, shade(grid, grid, row, row, row), row, 1.0, 0.0)
    draw_lines(frame, block, grid, block, 1.0, 1.0)
    draw_dots(frame, none, row, row, grid, 1.0)
    add_blobs(block, none, grid, row, row)


@kernel
def add_limb(distance: Floats, height: Floats, capsules: Floats, blend: float) -> None:
    """Merge tapered capsules, each two rows of x, y, z and radius in cells, into a body's fields.

    `distance` is signed, to the outline. The limb joins what is there already with a fillet of about `blend` cells.
    """
    margin = blend + 2
    top, bottom, left, right = _bounds(capsules.reshape(-1, 4), margin, distance)
    nearest = np.full((bottom - top, right - left), 1e6, np.float32)
    highest = -nearest
    for capsule in capsules:
        x0, y0, z0, radius0 = capsule[0]
        dx, dy, dz, widening = capsule[1] - capsule[0]
        per_length = 1 / (dx * dx + dy * dy + 1e-6)
        first_row, last_row, first_column, last_column = _bounds(capsule, margin, distance)
        for row in range(first_row, last_row):
            near, high, y = (
                nearest[row - top, first_column - left :],
                highest[row - top, first_column - left :],
                row - y0,
            )
            for index in range(last_column - first_column):
                x = first_column + index - x0
                along = min(max((x * dx + y * dy) * per_length, 0.0), 1.0)
                squared, radius = (x - along * dx) ** 2 + (y - along * dy) ** 2, radius0 + along * widening
                outside = np.sqrt(squared) - radius
                beyond = max(outside, 0.0)
                z = z0 + along * dz + np.sqrt(max(radius * radius - squared, 0.0)) - _FALL_OFF * beyond * (1 + beyond)
                near[index], high[index] = min(near[index], outside), max(high[index], z)
    for row in range(top, bottom):
        for column in range(left, right):
            if nearest[row - top, column - left] < margin:
                distance[row, column] = _smooth_min(distance[row, column], nearest[row - top, column - left], blend)
                height[row, column] = -_smooth_min(
                    -height[row, column], -highest[row - top, column - left], 1.6 * blend
                )


@kernel
def _bounds(ends: Floats, margin: float, grid: Floats) -> tuple[int, int, int, int]:
    """The rows and columns of `grid` that lie within `margin` of some spheres' bounding box."""
    top, left, bottom, right = 1e9, 1e9, -1e9, -1e9
    for end in ends:
        reach = end[3] + margin
        top, bottom = min(top, end[1] - reach), max(bottom, end[1] + reach + 1)
        left, right = min(left, end[0] - reach), max(right, end[0] + reach + 1)
    rows, columns = grid.shape
    return (
        min(max(int(top), 0), rows),
        min(max(int(bottom), 0), rows),
        min(max(int(left), 0), columns),
        min(max(int(right), 0), columns),
    )


@kernel
def _smooth_min(one: float, other: float, blend: float) -> float:
    overlap = max(blend - abs(one - other), 0.0) / blend
    return min(one, other) - overlap * overlap * blend / 4


@kernel
def shade(distance: Floats, height: Floats, upper: Floats, lower: Floats, rim: Floats) -> Floats:
    """Lit glass, of the `upper` colour at the top and `lower` at the bottom, whose slopes catch the `rim` colour."""
    rows, columns = distance.shape
    colors = np.zeros((rows, columns, 3), np.float32)
    for row in range(1, rows - 1):
        descent = min(max(1.5 * row / rows - 0.3, 0.0), 1.0)
        for column in range(1, columns - 1):
            if distance[row, column] > 2:
                continue
            dx = (height[row, column + 1] - height[row, column - 1]) / 2
            dy = (height[row + 1, column] - height[row - 1, column]) / 2
            facing = 1 / np.sqrt(dx * dx + dy * dy + 1)
            key = max((0.55 * dx + 0.5 * dy + 0.67) * facing, 0.0)  # from the upper left
            fill = max((-0.95 * dx + 0.1) * facing, 0.0) ** 2  # from the right
            edge, gleam = (1 - facing) * np.sqrt(1 - facing), key**10
            for channel in range(3):
                own = upper[channel] + descent * (lower[channel] - upper[channel])
                level = own * (0.3 + 0.6 * key * key) + 0.8 * fill * lower[channel] + 0.12 * lower[channel]
                colors[row, column, channel] = level + (rim[channel] - level) * min(1.15 * edge + 0.26 * gleam, 1.0)
    return colors


@kernel
def draw_body(
    frame: Pixels,
    left: int,
    top: int,
    cell: int,
    distance: Floats,
    height: Floats,
    colors: Floats,
    opacity: Floats,
    spacing: float,
    phase: float,
) -> None:
    """Enlarge a body's cells, with a sharp outline and fine lines `spacing` cells apart. `opacity` is by row."""
    step, blues, greens, reds = 1 / cell, colors[:, :, 0], colors[:, :, 1], colors[:, :, 2]
    rows = min(distance.shape[0] - 1, (frame.shape[0] - top) // cell)
    columns = min(distance.shape[1] - 1, (frame.shape[1] - left) // cell)
    for row in range(max(-top + cell - 1, 0) // cell, rows):
        for column in range(max(-left + cell - 1, 0) // cell, columns):
            if distance[row, column] > 2 or opacity[row] <= 0:
                continue
            for y in range(cell):
                v = y * step
                (d, dd), (h, dh) = _span(distance, row, column, v), _span(height, row, column, v)
                (b, db), (g, dg) = _span(blues, row, column, v), _span(greens, row, column, v)
                r, dr = _span(reds, row, column, v)
                for x in range(cell):
                    u = x * step
                    alpha = min(0.5 - (d + u * dd) * cell * 0.8, 1.0) * opacity[row]
                    if alpha > 0:
                        wave = (row + v - 0.45 * (h + u * dh)) / spacing + phase
                        line = max(abs(wave - np.floor(wave) - 0.5) - 0.36, 0.0) * 300
                        blue, green, red = b + u * db + line, g + u * dg + line, r + u * dr + line
                        y_pixel, x_pixel = top + row * cell + y, left + column * cell + x
                        _blend(frame, y_pixel, x_pixel, blue * alpha, green * alpha, red * alpha, alpha)


@kernel
def _span(field: Floats, row: int, column: int, v: float) -> tuple[float, float]:
    """The value at a cell's left edge, `v` of the way down, and its change across the cell."""
    left = field[row, column] + v * (field[row + 1, column] - field[row, column])
    right = field[row, column + 1] + v * (field[row + 1, column + 1] - field[row, column + 1])
    return left, right - left


@kernel
def _blend(frame: Pixels, y: int, x: int, blue: float, green: float, red: float, alpha: float) -> None:
    """The colour is premultiplied. Where it is brighter than `alpha` allows, it adds light."""
    frame[y, x, 0] = min(frame[y, x, 0] * (1 - alpha) + blue, 255.0)
    frame[y, x, 1] = min(frame[y, x, 1] * (1 - alpha) + green, 255.0)
    frame[y, x, 2] = min(frame[y, x, 2] * (1 - alpha) + red, 255.0)


@kernel
def draw_lines(
    frame: Pixels, points: Floats, opacities: Floats, colors: Floats, width: float, occlusion: float
) -> None:
    """Soft polylines: `points` is (lines, n, 2), `opacities` (lines, n) and `colors` (lines, n, 3).

    With `occlusion` 1 they hide what is behind them, and with 0 they only add light.
    """
    for line in range(points.shape[0]):
        for index in range(points.shape[1] - 1):
            opacity = opacities[line, index]
            dx, dy = (
                points[line, index + 1, 0] - points[line, index, 0],
                points[line, index + 1, 1] - points[line, index, 1],
            )
            if opacity < 0.01 or not 0 < abs(dx) + abs(dy) < 600:
                continue
            steep = int(abs(dy) > abs(dx))  # it is walked along its longer axis, a short cross-section at a time
            start, end = points[line, index, steep], points[line, index + 1, steep]
            slope = dx / dy if steep else dy / dx
            reach = (width / 2 + 0.5) * np.sqrt(1 + slope * slope)
            blue, green, red = colors[line, index, 0], colors[line, index, 1], colors[line, index, 2]
            first, last = int(np.ceil(min(start, end))), int(np.ceil(max(start, end)))
            for along in range(max(first, 0), min(last, frame.shape[1 - steep])):
                middle = points[line, index, 1 - steep] + (along - start) * slope
                for across in range(max(int(middle - reach) + 1, 0), min(int(middle + reach) + 1, frame.shape[steep])):
                    alpha = opacity * max(1 - ((across - middle) / reach) ** 2, 0.0)
                    y, x = (along, across) if steep else (across, along)
                    _blend(frame, y, x, blue * alpha, green * alpha, red * alpha, alpha * occlusion)


@kernel
def draw_dots(
    frame: Pixels, points: Floats, radii: Floats, opacities: Floats, colors: Floats, occlusion: float
) -> None:
    """Soft discs."""
    for index in range(len(points)):
        x, y, radius = points[index, 0], points[index, 1], radii[index]
        for row in range(max(int(y - radius), 0), min(int(y + radius) + 1, frame.shape[0])):
            for column in range(max(int(x - radius), 0), min(int(x + radius) + 1, frame.shape[1])):
                share = 1 - ((column - x) ** 2 + (row - y) ** 2) / (radius * radius)
                if share > 0:
                    alpha = opacities[index] * share * share
                    blue, green, red = colors[index, 0] * alpha, colors[index, 1] * alpha, colors[index, 2] * alpha
                    _blend(frame, row, column, blue, green, red, alpha * occlusion)


@kernel
def add_blobs(field: Floats, points: Floats, radii: Floats, amounts: Floats, color: Floats) -> None:
    """Add soft ellipses of a colour to (height, width, 4) premultiplied floats. `radii` is (n, 2)."""
    for index in range(len(points)):
        x, y, wide, high = points[index, 0], points[index, 1], radii[index, 0], radii[index, 1]
        for row in range(max(int(y - high), 0), min(int(y + high) + 1, field.shape[0])):
            for column in range(max(int(x - wide), 0), min(int(x + wide) + 1, field.shape[1])):
                share = max(1 - ((column - x) / wide) ** 2 - ((row - y) / high) ** 2, 0.0)
                alpha = min(amounts[index] * share**3, 1.0)
                for channel in range(3):
                    field[row, column, channel] += alpha * (color[channel] - field[row, column, channel])
                field[row, column, 3] += alpha * (255 - field[row, column, 3])
