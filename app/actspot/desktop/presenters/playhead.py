"""A place in a file that can move either way."""

from collections.abc import Iterator
from math import inf, nextafter

from actspot.core.records import Frame
from actspot.sources.base import Source

MAX_READ_AHEAD = 0.5  # seconds within which reading on is quicker than seeking


class Playhead:
    """A position in a recording that can move either way. Use it on one thread."""

    def __init__(self, source: Source) -> None:
        self.frame: Frame | None = None
        self._source = source
        self._period = 1 / source.info.fps
        self._frames: Iterator[Frame] = iter(())
        self._upcoming: Frame | None = None

    @property
    def upcoming(self) -> Frame | None:
        """None at the end."""
        self._upcoming = self._upcoming or next(self._frames, None)
        return self._upcoming

    def forward(self) -> None:
        self.frame, self._upcoming = self.upcoming or self.frame, None

    def back(self) -> None:
        if self.frame:
            self.seek(nextafter(self.frame.time, -inf))

    def seek(self, time: float) -> None:
        """To the frame that is on screen at `time`."""
        if not (self.frame and 0 <= time - self.frame.time < MAX_READ_AHEAD):
            lead = 1.5 * self._period
            while True:  # further and further back, since frames may be missing
                self._frames, self._upcoming = self._source.frames(max(time - lead, 0)), None
                if lead >= time or (self.upcoming and self.upcoming.time <= time):
                    break
                lead *= 8
            self.forward()
        while self.upcoming and self.upcoming.time <= time:
            self.forward()
