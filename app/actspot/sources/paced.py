"""A recording that behaves as a live camera."""

import threading
import time
from collections.abc import Generator, Iterator
from dataclasses import replace

from actspot.core.records import Frame
from actspot.sources.base import Source
from actspot.sources.timing import LONGEST_WAIT

BACKLOG = 0.25  # seconds; a camera's queue holds about this much, and older frames are lost


class PacedSource(Source):
    """Gives each frame at its own time, stamped as by a camera, but cuts long gaps short. It owns the source."""

    def __init__(self, source: Source, loop: bool = False) -> None:
        self._source = source
        self._loop = loop
        depth, color = (stream and replace(stream, frames=None) for stream in (source.info.depth, source.info.color))
        self.info = replace(source.info, live=True, duration=None, depth=depth, color=color)
        self._period = 1 / source.info.fps

    def frames(self, start: float = 0.0) -> Iterator[Frame]:
        return self.frames_until(threading.Event())

    def frames_until(self, stop: threading.Event) -> Generator[Frame, None, None]:
        began, offset, yielded_at, latest = None, 0.0, 0.0, 0.0
        while True:
            elapsed = None
            for frame in self._source.frames():
                # A long gap in the file would pass for a camera that has stalled.
                offset = min(offset, latest + LONGEST_WAIT - frame.time)
                latest = elapsed = offset + frame.time
                began = time.monotonic() - elapsed if began is None else began
                due = began + elapsed
                if stop.wait(max(due - time.monotonic(), 0)):
                    return
                # Where the file cannot even be read in real time, some frames must still get through.
                if time.monotonic() - max(due, yielded_at) > 2 * BACKLOG:
                    began, due = time.monotonic() - elapsed, time.monotonic()
                if time.monotonic() - due <= BACKLOG:
                    yield replace(frame, time=elapsed, captured_at=due)
                    yielded_at = time.monotonic()
            if not self._loop or elapsed is None:
                return
            offset = elapsed + self._period

    def close(self) -> None:
        self._source.close()
