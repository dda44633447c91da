"""What a user taught: measurements of bodies, never images, and nothing that depends on how they are matched."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from actspot.core.actions import TICK_RATE, Action
from actspot.core.arrays import Floats

MAX_TAKE_SECONDS = 15
MAX_COUNTEREXAMPLE_SECONDS = 120
MAX_TAKES = 400  # in one model
MAX_TOTAL_COUNTEREXAMPLE_SECONDS = 600  # seconds in one model: they are searched at every loading

# A take shows a movement once, a repetitive movement any number of times, or a pose that is held.
ActionKind = Literal["movement", "repetitive", "pose"]


class KeypointTrack(NamedTuple):
    """One stream's view of one person, a row a tick: x to the viewer's right, y up, z towards the viewer or 0."""

    joints: Floats  # (ticks, 13, 3); in a take, metres from where the shoulders start
    visible: NDArray[np.bool_]  # (ticks, 13)


@dataclass(frozen=True, eq=False)
class Grids:
    """What the depth network was shown, so that a later network can find the joints again."""

    packed: bytes = field(repr=False)  # zlib of each tick's `BodyGrid` maps
    shape: tuple[int, ...]  # of one tick's
    centres: Floats = field(repr=False)  # (ticks, 3), where the grid was, in the depth track's axes
    reader: str  # tells apart the network that found the take's depth joints


@dataclass(frozen=True, eq=False)
class Take:
    """One performance, with whatever came before and after it. It has one stream or both."""

    pose: KeypointTrack | None = None
    depth: KeypointTrack | None = None
    grids: Grids | None = None

    @property
    def track(self) -> KeypointTrack:
        """The more exact of its streams."""
        track = self.pose or self.depth
        assert track
        return track

    @property
    def seconds(self) -> float:
        return len(self.track.joints) / TICK_RATE


@dataclass(frozen=True, eq=False)
class TaughtAction:
    """An action, and the takes that it is recognised from."""

    action: Action
    kind: ActionKind
    takes: tuple[Take, ...]

    @property
    def held(self) -> bool:
        return self.kind == "pose"
