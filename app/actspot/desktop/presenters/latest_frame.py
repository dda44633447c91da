"""Hands a camera's frames from the thread that shows them to the pipeline."""

import threading
from collections.abc import Iterator

from actspot.core.records import Frame
from actspot.sources.base import Source, SourceInfo

_POLL = 0.05


class LatestFrameSource(Source):
    """A live source of the newest frame offered. The camera stays on while recognition starts or changes."""

    def __init__(self, info: SourceInfo) -> None:
        self.info = info
        self._frame: Frame | None = None
        self._offered = threading.Condition()

    def offer(self, frame: Frame) -> None:
        with self._offered:
            self._frame = frame
            self._offered.notify_all()

    def frames(self, start: float = 0.0) -> Iterator[Frame]:
        return self.frames_until(threading.Event())

    def frames_until(self, stop: threading.Event) -> Iterator[Frame]:
        while not stop.is_set():
            with self._offered:
                frame, self._frame = self._offered.wait_for(lambda: self._frame, _POLL), None
            if frame:
                yield frame

    def close(self) -> None:
        """The camera belongs to whoever offers its frames."""
