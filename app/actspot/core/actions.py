"""What a model says about each of its actions."""

from dataclasses import dataclass

from actspot.core.arrays import Floats

TICK_RATE = 15  # people are measured and scored this many times a second, whatever the source's rate


@dataclass(frozen=True)
class Action:
    name: str
    cyclic: bool  # one event per bout, not per repetition
    needs_legs: bool  # silent when only the upper body is in view
    joints: tuple[int, ...]  # those that move most, as indices into `skeleton.JOINTS`
    prototype: Floats  # (ticks, 13, 3), metres: x to the viewer's right, y up from the floor, z towards the viewer
