"""What every source offers."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

from actspot.core.intrinsics import ColorCamera
from actspot.core.records import Frame

if TYPE_CHECKING:
    from actspot.sources.recording import Recording


@dataclass(frozen=True)
class StreamInfo:
    """The size and rate of a source's depth or colour images."""

    width: int
    height: int
    fps: float
    frames: int | None = None  # None for a camera, and where counting would mean reading the whole file
    camera: ColorCamera | None = field(default=None, repr=False, compare=False)  # of colour, if calibrated to depth


@dataclass(frozen=True)
class SourceInfo:
    """What is known of a source before its frames are read."""

    name: str  # as the user gave it, less any password
    kind: str  # a word for its format or kind of camera, such as "oni" or "webcam"
    live: bool
    duration: float | None  # None for a camera
    depth: StreamInfo | None
    color: StreamInfo | None
    calibration: bytes | None = field(default=None, repr=False)  # a Kinect's calibration.json, for recordings to keep
    has_keypoints: bool = False  # its frames carry poses, and their colour image is blank
    speed: float = 1.0  # seconds of life in each second of the frames' times

    @property
    def fps(self) -> float:
        """Of its faster stream."""
        return max(stream.fps for stream in (self.depth, self.color) if stream)


class Source(ABC):
    """Frames in order of time. One thread reads a source at a time; notices go to the `actspot` logger.

    Every image has the size that `info` states.
    """

    info: SourceInfo
    connected: bool = True  # False while a camera is unplugged
    recording: "Recording | None" = None  # set by `open_source`, if the frames are a file's and nothing else's

    @abstractmethod
    def frames(self, start: float = 0.0) -> Iterator[Frame]:
        """Every frame from `start` seconds on. A camera ignores `start`."""

    @abstractmethod
    def close(self) -> None:
        """Release the file or the camera."""

    def frames_until(self, stop: threading.Event) -> Iterator[Frame]:
        """Every frame until another thread sets `stop`, which also ends the wait for an unplugged camera."""
        for frame in self.frames():
            if stop.is_set():
                return
            yield frame

    def __iter__(self) -> Iterator[Frame]:
        return self.frames()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class FilteredSource(Source):
    """Another source, with something done to each frame. It owns that source."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.info = source.info

    @abstractmethod
    def _filter(self, frame: Frame) -> Frame: ...

    @property
    def connected(self) -> bool:  # type: ignore[override]
        return self._source.connected

    def frames(self, start: float = 0.0) -> Iterator[Frame]:
        return (self._filter(frame) for frame in self._source.frames(start))

    def frames_until(self, stop: threading.Event) -> Iterator[Frame]:
        return (self._filter(frame) for frame in self._source.frames_until(stop))

    def close(self) -> None:
        self._source.close()
