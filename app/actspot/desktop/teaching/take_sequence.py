"""Countdowns and takes in front of a camera."""

from collections import deque
from collections.abc import Iterator
from math import ceil

from actspot.core.records import FrameResult
from actspot.teaching.takes import Moment

_FIRST_COUNTDOWN, _COUNTDOWN = 5, 3  # seconds; before the first, the user must walk back from the keyboard
_EARLY = 0.4  # seconds by which people jump the gun


class TakeSequence:
    """It runs on the camera's clock, so it waits whenever recognition does."""

    def __init__(self, takes: int, seconds: float) -> None:
        self.wanted, self.done, self._seconds = takes, 0, seconds
        self._heard: deque[Moment] = deque()
        self._moments: list[Moment] = []
        self._go: float | None = None
        self._now = 0.0

    @property
    def finished(self) -> bool:
        return self.done == self.wanted

    @property
    def cue(self) -> str:
        if self._go is None:
            return "Get ready"
        take = f"Take {self.done + 1} starts" if self.wanted > 1 else "The take starts"
        if self._now < self._go:
            return f"{take} in {ceil(self._go - self._now)}"
        return f"Go!  {'●' * ceil(min(self._go + self._seconds - self._now, self._seconds))}"

    def hear(self, result: FrameResult) -> None:
        """On the analysis thread."""
        self._heard.append((result.frame.time, result.people))

    def takes(self) -> Iterator[list[Moment]]:
        """Those that have been completed since it was last asked."""
        while self._heard and not self.finished:
            moment = self._heard.popleft()
            self._now = moment[0]
            if self._go is None:
                self._go = self._now + _FIRST_COUNTDOWN
            if self._now > self._go + self._seconds:
                moments, self._moments = self._moments, []
                self._go, self.done = self._now + _COUNTDOWN, self.done + 1
                yield moments
            elif self._now >= self._go - _EARLY:
                self._moments.append(moment)
