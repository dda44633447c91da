"""Draws boxes, spheres and point clouds as a pinhole depth camera would measure them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from actspot.core.arrays import Floats
from actspot.core.jit import kernel
from actspot.core.records import Depth
from actspot.simulation.geometry import VirtualCamera, Y, rotation

NOTHING = 99.0  # metres: the distance of a pixel that shows nothing
_RANGE = 7.0


class Cuboid(NamedTuple):
    """A box in the room, turned about its own vertical axis."""

    centre: tuple[float, float, float]
    size: tuple[float, float, float]
    turn: float = 0.0


def draw_cuboids(camera: VirtualCamera, blocks: Iterable[Cuboid]) -> Floats:
    """Each pixel's distance along the optical axis, in metres."""
    rays = camera.intrinsics.rays()
    distances = np.full(rays.shape[:2], NOTHING, np.float32)
    for centre, size, turn in blocks:
        to_block = rotation(Y, turn)
        origin = (camera.position - np.array(centre, np.float32)) @ to_block
        _cast(distances, rays, camera.axes @ to_block, origin, np.array(size, np.float32) / 2)
    return distances


def draw_spheres(distances: Floats, camera: VirtualCamera, spheres: Floats) -> None:
    """Add (N, 4) spheres: x, y, z and radius. With a radius near their spacing, these draw a point cloud too."""
    intrinsics = camera.intrinsics
    _splat(
        distances,
        camera.see(spheres[:, :3]),
        spheres[:, 3].copy(),
        intrinsics.fx,
        intrinsics.fy,
        intrinsics.cx,
        intrinsics.cy,
    )


def measure(distances: Floats, noise: float, edge_loss: float, rng: np.random.Generator) -> Depth:
    """Add noise that grows with range (`noise` metres at 2.5 m), and lose a share of the pixels at edges."""
    return _measure(distances, noise, edge_loss, int(rng.integers(2**31)))


@kernel
def _cast(distances: Floats, rays: Floats, axes: Floats, origin: Floats, half: Floats) -> None:
    for row in range(distances.shape[0]):
        for column in range(distances.shape[1]):
            enter, leave = 0.0, float(distances[row, column])
            for axis in range(3):
                step = rays[row, column, 0] * axes[0, axis] + rays[row, column, 1] * axes[1, axis] + axes[2, axis]
                one, other = (-half[axis] - origin[axis]) / step, (half[axis] - origin[axis]) / step
                enter, leave = max(enter, min(one, other)), min(leave, max(one, other))
            if 0 < enter < leave:
                distances[row, column] = enter


@kernel
def _splat(distances: Floats, centres: Floats, radii: Floats, fx: float, fy: float, cx: float, cy: float) -> None:
    height, width = distances.shape
    for index in range(len(centres)):
        z, radius = centres[index, 2], radii[index]
        if z < 0.3:
            continue
        u, v, reach = centres[index, 0] / z * fx + cx, centres[index, 1] / z * fy + cy, radius / z * fx
        for row in range(max(int(np.ceil(v - reach)), 0), min(int(np.floor(v + reach)) + 1, height)):
            for column in range(max(int(np.ceil(u - reach)), 0), min(int(np.floor(u + reach)) + 1, width)):
                inside = 1 - ((row - v) ** 2 + (column - u) ** 2) / reach**2
                if inside > 0:
                    distances[row, column] = min(distances[row, column], z - radius * np.sqrt(inside))


@kernel
def _measure(distances: Floats, noise: float, edge_loss: float, seed: int) -> Depth:
    height, width = distances.shape
    depth = np.zeros((height, width), np.uint16)
    for row in range(height):
        for column in range(width):
            z = distances[row, column]
            if z > _RANGE:
                continue
            # A linear congruential generator: NumPy's would cost more than all the drawing.
            seed = (seed * 1103515245 + 12345) & 0x7FFFFFFF
            chance = (seed >> 15) / 65536
            seed = (seed * 1103515245 + 12345) & 0x7FFFFFFF
            error = ((seed >> 23) + ((seed >> 15) & 255) - 255) / 104  # roughly normal
            step = max(abs(z - distances[max(row - 1, 0), column]), abs(z - distances[row, max(column - 1, 0)]))
            if chance >= (edge_loss if step > 0.15 else 0.002):
                depth[row, column] = max((z + error * noise * (z / 2.5) ** 2) * 1000, 0)
    return depth
