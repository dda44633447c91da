"""Random rooms and furniture: what a depth camera sees that is not a person."""

import numpy as np

from actspot.core.arrays import Floats
from actspot.simulation.depth_camera import Cuboid


def seat(rng: np.random.Generator, x: float, z: float, height: float, turn: float = 0.0) -> list[Cuboid]:
    """A stool, a chair or an armchair, facing the viewer unless turned."""
    width, kind = rng.uniform(0.4, 0.6), rng.random()
    cos, sin = np.cos(np.radians(turn)), np.sin(np.radians(turn))

    def part(across: float, y: float, ahead: float, *size: float) -> Cuboid:
        return Cuboid(
            (x + across * cos + ahead * sin, y, z - across * sin + ahead * cos), (size[0], size[1], size[2]), turn
        )

    parts = [part(0, height - 0.03, 0, width, 0.06, 0.45)]
    if kind < 0.75:
        corners = [(across, ahead) for across in (-width / 2, width / 2) for ahead in (-0.2, 0.2)]
        parts += [part(across, height / 2, ahead, 0.04, height, 0.04) for across, ahead in corners]
    else:
        parts += [part(0, height / 2, 0, width, height, 0.45)]
        parts += [part(side * (width / 2 + 0.08), 0.33, 0, 0.16, 0.66, 0.55) for side in (-1, 1)]
    if kind > 0.2:
        back = rng.uniform(0.3, 0.75)
        parts.append(part(0, height + back / 2 + 0.05, -0.25, width, back, 0.07))
    return parts


def cabinet(rng: np.random.Generator, x: float, z: float, tallest: float = 2.1) -> list[Cuboid]:
    """Anything from a post or a table to a wardrobe."""
    width, height, deep = rng.uniform(0.1, 1.3), rng.uniform(0.35, tallest), rng.uniform(0.1, 0.7)
    if rng.random() < 0.65:
        return [Cuboid((x, height / 2, z), (width, height, deep), rng.normal(0, 30))]
    shelves = [Cuboid((x, y, z), (width, 0.04, deep)) for y in np.arange(height, 0.2, -rng.uniform(0.3, 1))]
    sides = [
        Cuboid((x + side * width / 2, height / 2, z), (0.05, height, rng.choice([0.05, deep]))) for side in (-1, 1)
    ]
    return shelves + sides


def heap(rng: np.random.Generator, x: float, z: float) -> Floats:
    """The spheres of a plant, a coat stand or a pile of bags."""
    count, height = rng.integers(6, 60), rng.uniform(0.5, 2)
    centres = rng.normal((x, 0, z), rng.uniform(0.03, 0.22), (count, 3))
    centres[:, 1] = rng.uniform(rng.uniform(0, 0.6) * height, height, count)
    stem = np.linspace((x, 0, z, 0.03), (x, height, z, 0.03), 40)
    return np.vstack([np.c_[centres, rng.uniform(0.3, 1, count) * rng.uniform(0.06, 0.25)], stem], dtype=np.float32)


def room(rng: np.random.Generator) -> tuple[list[Cuboid], Floats]:
    """A floor, walls and things, around the origin."""
    wall, turn = -rng.uniform(0.3, 3), rng.normal(0, 20)
    blocks = [Cuboid((0, -0.5, 0), (30, 1, 30)), Cuboid((0, 1.5, wall - 0.1), (rng.uniform(2, 14), 3, 0.2), turn)]
    blocks += [Cuboid((side * rng.uniform(1.2, 4), 1.5, 0), (0.2, 3, 9), turn) for side in (-1, 1)]
    heaps = [np.empty((0, 4), np.float32)]
    for _ in range(rng.integers(3, 10)):
        x, z, kind = rng.uniform(-2.2, 2.2), rng.uniform(wall, 1), rng.random()
        if kind < 0.35:
            blocks += seat(rng, x, z, rng.uniform(0.4, 0.55), rng.normal(0, 70))
        elif kind < 0.75:
            blocks += cabinet(rng, x, z)
        else:
            heaps.append(heap(rng, x, z))
    return blocks, np.vstack(heaps)
