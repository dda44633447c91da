"""The demo: simulated depth of a figure that performs the shipped model's prototypes. It says nothing of accuracy."""

from collections.abc import Iterator
from functools import partial
from math import ceil

from actspot.core.actions import TICK_RATE
from actspot.core.records import Depth, Frame
from actspot.model.file import load_model
from actspot.simulation.demo_room import INTRINSICS, DemoRoom, routine
from actspot.simulation.geometry import sample
from actspot.sources.base import Source, SourceInfo, StreamInfo

DEMO_ACTIONS = (
    "wave",
    "swipe_left",
    "swipe_right",
    "jumping_jack",
    "circle_clockwise",
    "squat",
    "boxing",
    "basketball_shot",
    "side_kick",
    "two_hand_wave",
    "tennis_swing",
    "push",
    "jog",
    "arm_curl",
    "bend",
)
_FPS = 30


class DemoSource(Source):
    """The demo, as a seekable source of depth."""

    def __init__(self) -> None:
        actions = {action.name: action for action in load_model().actions}
        self._joints = routine([actions[name] for name in DEMO_ACTIONS])
        self._room = DemoRoom()
        self._count = len(self._joints) * _FPS // TICK_RATE
        depth = StreamInfo(INTRINSICS.width, INTRINSICS.height, _FPS, self._count)
        self.info = SourceInfo("demo", "demo", live=False, duration=self._count / _FPS, depth=depth, color=None)

    def frames(self, start: float = 0.0) -> Iterator[Frame]:
        for index in range(max(ceil(start * _FPS - 1e-6), 0), self._count):
            yield Frame(index / _FPS, partial(self._image, index), intrinsics=INTRINSICS)

    def close(self) -> None:
        """It holds nothing but memory."""

    def _image(self, index: int) -> Depth:
        return self._room.image([sample(self._joints, index * TICK_RATE / _FPS)], index)
