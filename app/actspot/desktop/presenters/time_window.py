"""The stretch of time that a timeline shows."""

from dataclasses import dataclass
from math import ceil, floor

SHORTEST = 2.0  # seconds
_STEPS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400)


@dataclass(frozen=True)
class TimeWindow:
    """The stretch of time that a timeline shows, in seconds."""

    start: float
    span: float

    @property
    def end(self) -> float:
        return self.start + self.span

    def zoomed(self, factor: float, about: float, duration: float) -> "TimeWindow":
        span = min(max(self.span / factor, SHORTEST), duration)
        return TimeWindow(about - (about - self.start) * span / self.span, span).within(duration)

    def following(self, time: float, duration: float) -> "TimeWindow":
        """Turns a page when `time` has left the window."""
        return self if self.start <= time <= self.end else TimeWindow(time - self.span / 10, self.span).within(duration)

    def within(self, duration: float) -> "TimeWindow":
        return TimeWindow(max(0, min(self.start, duration - self.span)), self.span)

    def ticks(self, limit: float) -> list[float]:
        """Round times, no more than `limit` of them."""
        step = next((step for step in _STEPS if self.span / step <= limit), self.span)
        return [index * step for index in range(ceil(self.start / step), floor(self.end / step) + 1)]
