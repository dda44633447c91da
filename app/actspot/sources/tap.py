"""Shows every frame of a source to a second consumer, such as a recorder."""

import threading
from collections.abc import Callable, Iterator

from actspot.core.records import Frame
from actspot.sources.base import FilteredSource, Source


class TappedSource(FilteredSource):
    """Calls `on_frame` on the reading thread, before stale frames are dropped. It must return quickly."""

    def __init__(self, source: Source, on_frame: Callable[[Frame], None]) -> None:
        super().__init__(source)
        self._on_frame = on_frame

    def frames(self, start: float = 0.0) -> Iterator[Frame]:
        return self.frames_until(threading.Event()) if self.info.live else super().frames(start)

    def _filter(self, frame: Frame) -> Frame:
        self._on_frame(frame)
        return frame
