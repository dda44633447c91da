"""A figure performing prototype motions in a simple furnished room."""

from collections.abc import Sequence

import numpy as np

from actspot.core.actions import TICK_RATE, Action
from actspot.core.arrays import Floats
from actspot.core.intrinsics import Intrinsics
from actspot.core.records import Depth
from actspot.simulation.depth_camera import Cuboid, draw_cuboids, draw_spheres, measure
from actspot.simulation.figure import BodyShape, Figure
from actspot.simulation.geometry import VirtualCamera, sample, smoothstep

INTRINSICS = Intrinsics(640, 480, 480, 480, 320, 240)
_ROOM = (
    Cuboid((0, -0.5, 0), (20, 1, 20)),
    Cuboid((0, 2, -1.9), (20, 4, 0.2)),
    Cuboid((-2.9, 2, 0), (0.2, 4, 12)),
    Cuboid((-1.9, 0.9, -1.5), (1.0, 1.8, 0.5)),
    Cuboid((1.9, 0.73, -1.1), (1.3, 0.05, 0.7)),
    *(Cuboid((x, 0.36, z), (0.05, 0.72, 0.05)) for x in (1.3, 2.5) for z in (-0.8, -1.4)),
)


def routine(actions: Sequence[Action], rest: float = 1.6) -> Floats:
    """(ticks, 13, 3) joints: each prototype in turn, easing from one to the next while at rest."""
    pieces = []
    last = actions[0].prototype[0]
    for action in actions:
        easing = smoothstep(np.linspace(0, 1, round(rest * TICK_RATE)))
        pieces += [sample(np.stack([last, action.prototype[0]]), easing), action.prototype]
        last = action.prototype[-1]
    return np.concatenate([*pieces, np.repeat(last[None], round(rest * TICK_RATE), 0)])


class DemoRoom:
    """A depth camera that looks at the room's origin from 2.9 m."""

    def __init__(self) -> None:
        self._camera = VirtualCamera.placed(INTRINSICS, distance=2.9, height=1.2, pitch=2)
        self._room = draw_cuboids(self._camera, _ROOM)
        self._figure = Figure(BodyShape(), fineness=32)

    def image(self, skeletons: Sequence[Floats], seed: int) -> Depth:
        distances = self._room.copy()
        for joints in skeletons:
            draw_spheres(distances, self._camera, self._figure.spheres(joints))
        return measure(distances, 0.002, 0.1, np.random.default_rng(seed))
