"""What the readers of all recordings share."""

from abc import abstractmethod
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from weakref import WeakSet

from actspot.core.errors import ActspotError
from actspot.core.options import SourceOptions
from actspot.core.records import Frame
from actspot.sources.base import Source
from actspot.sources.conform import conform
from actspot.sources.notices import SourceNotices

SEEK_TOLERANCE = 1e-6  # so that seeking to a frame's own time finds that frame
_NOTABLE_GAP = 60  # seconds
_MAX_SEEK_LEAD = 20  # seconds: more than between the key frames of any usual video


class FrameSelection(NamedTuple):
    """Which images a pass will look at: the first in each slot of time."""

    slot_of: Callable[[float], int]
    threads: bool  # whether there are cores to spare for decoding


class FileSource(Source):
    """Each pass over the file opens it anew, so passes do not disturb each other. Frames outlive the source."""

    _origin: float  # the first frame's time on the file's own clock

    def __init__(self, path: Path, name: str) -> None:
        self._path = path.absolute()
        self._name = name
        self._notices = SourceNotices(name)
        self._passes: WeakSet[Generator[Frame, None, None]] = WeakSet()

    @classmethod
    def open(cls, path: Path, name: str, options: SourceOptions) -> "FileSource | None":
        """None leaves the file to the next format in the registry."""
        return cls(path, name)

    @abstractmethod
    def _read(self, start: float) -> Generator[Frame, None, None]:
        """Frames on the file's own clock, from `start` seconds after the first frame or somewhat earlier."""

    def _read_selected(self, start: float, selection: FrameSelection) -> Generator[Frame, None, None]:
        """As `_read`. For a format that can save work by leaving unwanted frames without an image."""
        return self._read(start)

    @abstractmethod
    def count_frames(self) -> dict[str, int]:
        """The number of images in "depth" and "color", where present. This may read the whole file."""

    @property
    def path(self) -> Path:
        return self._path

    @property
    def notices(self) -> SourceNotices:
        return self._notices

    def frames(self, start: float = 0.0) -> Iterator[Frame]:
        return self.selected_frames(max(start, 0.0), None)

    def selected_frames(self, start: float, selection: FrameSelection | None) -> Generator[Frame, None, None]:
        """With a selection, there are no frames at all if `start` can only be reached by decoding from far back."""
        frames = self._from(start, selection)
        self._passes.add(frames)
        return frames

    def close(self) -> None:
        for frames in list(self._passes):
            with suppress(ValueError):  # running on another thread, which will end it
                frames.close()

    def _from(self, start: float, selection: FrameSelection | None) -> Generator[Frame, None, None]:
        time = None
        try:
            with closing(self._read_selected(start, selection) if selection else self._read(start)) as frames:
                for frame in frames:
                    before, time = time, max(time or 0.0, self._since_origin(frame.time))
                    if selection and time < start - _MAX_SEEK_LEAD:
                        return
                    if before is not None and time - before > _NOTABLE_GAP:
                        self._notices.warn("there are no frames for over a minute; times run on through the gap")
                    if time >= start - SEEK_TOLERANCE:
                        yield conform(replace(frame, time=time), self.info, self._notices)
        except OSError as error:
            raise unreadable(self._name, error) from error

    def _since_origin(self, time: float) -> float:
        return round(time - self._origin, 6)


def unreadable(name: str, error: OSError) -> ActspotError:
    return ActspotError(f"Cannot read {name}: {error.strerror or error}.")


def no_frames(name: str) -> ActspotError:
    return ActspotError(f"{name} holds no whole frame: the recording stopped before one was written.")
