"""What a model says about each of its actions."""

from dataclasses import dataclass
from typing import Literal

from actspot.core.arrays import Floats

TICK_RATE = 15  # people are measured and scored this many times a second, whatever the source's rate
POSTURES = ("standing", "sitting", "lying")


GameUse = Literal["yes", "if_chosen", "never"]


@dataclass(frozen=True)
class Action:
    """One thing that a model can name, and what it is like. No code tests an action's name: it asks these fields."""

    name: str
    cyclic: bool  # one event per bout, not per repetition
    needs_legs: bool  # silent when only the upper body is in view
    joints: tuple[int, ...]  # those that move most, as indices into `skeleton.JOINTS`
    prototype: Floats  # (ticks, 13, 3), metres: x to the viewer's right, y up from the floor, z towards the viewer
    in_games: GameUse = "yes"  # whether the kiosk asks for it; some need a chair or could hurt a neighbour
    when_faster: tuple[float, str] | None = None  # beyond so many metres a second over the ground, it is that action
