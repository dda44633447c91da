"""The kiosk's demo: simulated figures who walk up, play what they are asked, and leave. It says nothing of accuracy."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import count, cycle

import numpy as np

from actspot.core.actions import TICK_RATE, Action
from actspot.core.arrays import Floats
from actspot.core.records import Frame
from actspot.core.skeleton import ANKLES, KNEES
from actspot.kiosk.engine.view import KioskView
from actspot.simulation.demo_room import INTRINSICS, DemoRoom, routine
from actspot.simulation.geometry import sample, smoothstep
from actspot.sources.base import Source, SourceInfo, StreamInfo

ALONE, TOGETHER = (0.0,), (-0.68, 0.68)  # metres from the middle
_DOOR = 2.5  # metres from the middle: out of view
_WALK_TICKS = 2 * TICK_RATE
_SECOND_PLAYER_LAG = 5  # ticks by which the second of two is slower


class SimulatedVisitors(Source):
    """Depth at the rate of ticks, without end. Tell it what the screen shows, through `watch`."""

    def __init__(
        self, actions: Mapping[str, Action], parties: Sequence[Sequence[float]] = (ALONE, TOGETHER), pause: float = 7.0
    ) -> None:
        self.info = SourceInfo(
            "demo", "demo", False, None, StreamInfo(INTRINSICS.width, INTRINSICS.height, TICK_RATE), None
        )
        self._actions, self._parties, self._pause = actions, parties, round(pause * TICK_RATE)
        upright = [action for action in actions.values() if not action.needs_legs] or list(actions.values())
        self._rest = upright[0].prototype[0]
        self._free_actions = cycle(upright)
        self._room = DemoRoom()
        self._view = KioskView("attract")

    def watch(self, view: KioskView) -> None:
        self._view = view

    def frames(self, start: float = 0.0) -> Iterator[Frame]:
        for tick, skeletons in zip(count(), self.skeletons()):
            yield Frame(tick / TICK_RATE, partial(self._room.image, skeletons, tick), intrinsics=INTRINSICS)

    def close(self) -> None:
        """It holds nothing but memory."""

    def skeletons(self) -> Iterator[list[Floats]]:
        """Who is in the room at each tick."""
        for positions in cycle(self._parties):
            for _ in range(self._pause):
                yield []
            yield from self._walk(positions, arriving=True)
            yield from self._visit(positions)
            yield from self._walk(positions, arriving=False)

    def _walk(self, positions: Sequence[float], arriving: bool) -> Iterator[list[Floats]]:
        for tick in range(_WALK_TICKS):
            away = smoothstep(1 - tick / _WALK_TICKS if arriving else tick / _WALK_TICKS)
            joints = self._rest.copy()
            for pair in (KNEES, ANKLES):
                joints[pair, 1] += np.maximum(np.sin(tick * 0.8) * np.array([0.08, -0.08]), 0)
            yield [_moved(joints, x + away * (np.copysign(_DOOR, x) - x)) for x in positions]

    def _visit(self, positions: Sequence[float]) -> Iterator[list[Floats]]:
        """Shows off, then does whatever the screen's figure does, until the result has been seen."""
        own_moves, idle_ticks = 2, 0
        while self._view.phase != "result" or self._view.elapsed < 4:
            view = self._view
            if view.phase == "mirror" and (own_moves or not view.action):
                own_moves -= 1
                if own_moves < -6:  # there is no game to be had
                    return
                yield from self._perform(next(self._free_actions), positions)
            elif view.action and view.phase in ("mirror", "round"):
                yield from self._perform(self._actions[view.action], positions)
            else:
                idle_ticks = idle_ticks + 1 if view.phase in ("attract", "guide") else 0
                if idle_ticks > 20 * TICK_RATE:  # the zone or the distance limit shuts them out
                    return
                yield [_moved(self._rest, x) for x in positions]

    def _perform(self, action: Action, positions: Sequence[float]) -> Iterator[list[Floats]]:
        still = Action("", False, False, (), self._rest[None])
        motion = routine([still, action, still], rest=0.4)
        for tick in range(len(motion)):
            yield [_moved(sample(motion, tick - index * _SECOND_PLAYER_LAG), x) for index, x in enumerate(positions)]


def _moved(joints: Floats, across: float | Floats) -> Floats:
    return joints + np.array([across, 0, 0], np.float32)
