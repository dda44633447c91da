"""Countdowns and takes in front of a camera."""

from collections import deque
from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

from actspot.core.records import FrameResult
from actspot.teaching.takes import Moment

_FIRST_COUNTDOWN, _COUNTDOWN = 5, 3  # seconds; before the first, the user must walk back from the keyboard
_EARLY = 0.4  # seconds by which people start too soon


class Cue(NamedTuple):
    """What the performer is shown."""

    take: int  # from 1
    takes: int
    wait: int  # the seconds until the take starts, or 0 while it runs
    remaining: float  # the share that is left of this second, or of the take


class TakeSequence:
    """Some takes, each after a countdown. It runs on the camera's clock, so it waits whenever recognition does."""

    def __init__(self, takes: int, seconds: float) -> None:
        self.wanted, self.done, self._seconds = takes, 0, seconds
        self.backlog: deque[Moment] = deque()
        self._moments: list[Moment] = []
        self._start: float | None = None
        self._now = 0.0

    @property
    def finished(self) -> bool:
        return self.done == self.wanted

    @property
    def cue(self) -> Cue:
        wait = _FIRST_COUNTDOWN if self._start is None else self._start - self._now
        count = max(ceil(wait), 0)
        return Cue(self.done + 1, self.wanted, count, wait + 1 - count if count else 1 + wait / self._seconds)

    def add(self, result: FrameResult) -> None:
        """On the analysis thread."""
        self.backlog.append((result.frame.time, result.people))

    def takes(self) -> Iterator[list[Moment]]:
        """Those that have been completed since it was last asked."""
        while self.backlog and not self.finished:
            moment = self.backlog.popleft()
            self._now = moment[0]
            if self._start is None:
                self._start = self._now + _FIRST_COUNTDOWN
            if self._now > self._start + self._seconds:
                moments, self._moments = self._moments, []
                self._start, self.done = self._now + _COUNTDOWN, self.done + 1
                yield moments
            elif self._now >= self._start - _EARLY:
                self._moments.append(moment)
