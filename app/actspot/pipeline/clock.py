"""Ticks: the fixed times at which people are measured and scored, whatever the source's frame rate."""

from math import floor

from actspot.core.actions import TICK_RATE


def tick_at(time: float) -> int:
    return floor(time * TICK_RATE + 0.25)  # a quarter allows for jitter


class TickClock:
    """Picks the first frame of each tick by its timestamp, so that results do not depend on the machine's speed."""

    def __init__(self) -> None:
        self.tick = -1

    def due(self, time: float) -> int:
        """How many ticks have begun since it was last asked."""
        before, self.tick = self.tick, max(self.tick, tick_at(time))
        return self.tick - before
