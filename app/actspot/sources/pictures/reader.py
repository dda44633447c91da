"""A folder of numbered pictures as a recording: colour, 16-bit depth, or one series of each."""

import heapq
from collections.abc import Generator, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median_low

import av

from actspot.core.errors import ActspotError
from actspot.core.options import SourceOptions
from actspot.core.records import Depth, Frame
from actspot.sources.base import SourceInfo, StreamInfo
from actspot.sources.decoding import ImageDecoder, is_depth
from actspot.sources.files import FileSource, unreadable
from actspot.sources.limits import MAX_PIXELS, check_size
from actspot.sources.pictures.series import CODECS, Series, find_series
from actspot.sources.raw_depth import depth_geometry, to_millimetres
from actspot.sources.timing import paired, usable_rate

_MAX_BYTES = 8 * MAX_PIXELS  # of one file


class PictureFolderSource(FileSource):
    """Pictures are timed by their numbers, so a missing one leaves a gap."""

    @classmethod
    def open(cls, path: Path, name: str, options: SourceOptions) -> FileSource | None:
        series = find_series(path.absolute())
        return cls(path, name, series, options) if series else None

    def __init__(self, path: Path, name: str, found: list[Series], options: SourceOptions) -> None:
        super().__init__(path, name)
        self._decoders = {codec: ImageDecoder(codec) for codec in {_codec(series[0][1]) for series in found}}
        self._series: dict[str, Series] = {}
        sizes = {}
        for series in found:
            image = self._first_image(series)
            kind = "depth" if is_depth(image) else "color"
            check_size(name, kind, image.width, image.height)
            if other := self._series.get(kind):
                examples = " and ".join(str(first.relative_to(self._path)) for _, first in (other[0], series[0]))
                raise ActspotError(f"{name} holds several series of pictures, such as {examples}: give each a folder.")
            self._series[kind], sizes[kind] = series, (image.width, image.height)
        self._origin, self._first = 0.0, min(series[0][0] for series in found)
        step = median_low([b - a for series in found for (a, _), (b, _) in pairwise(series) if b > a] or [1])
        named_by_time = isinstance(step, float)
        self._fps = usable_rate(options.fps or (1 / step if named_by_time else None))
        self._seconds_per_number = 1 / (step * self._fps)
        if not options.fps and not named_by_time:
            self._notices.warn(f"it states no frame rate, so {self._fps:g} is assumed; give the true one with --fps")
        if "depth" in sizes:
            self._depth_scale, self._intrinsics = depth_geometry(*sizes["depth"], options, self._notices)
        streams = {kind: StreamInfo(*size, self._fps, len(self._series[kind])) for kind, size in sizes.items()}
        duration = self._time(max(series[-1][0] for series in found)) + 1 / self._fps
        self.info = SourceInfo(name, "pictures", False, duration, streams.get("depth"), streams.get("color"))

    def count_frames(self) -> dict[str, int]:
        return {kind: len(series) for kind, series in self._series.items()}

    def _read(self, start: float) -> Generator[Frame, None, None]:
        streams = (self._partial_frames(kind, start - 2 / self._fps) for kind in self._series)
        yield from paired(heapq.merge(*streams, key=lambda frame: frame.time), 1 / self._fps)

    def _partial_frames(self, kind: str, start: float) -> Iterator[Frame]:
        for number, path in self._series[kind]:
            if (time := self._time(number)) < start:
                continue
            decoder, coded = self._decoders[_codec(path)], _contents(path)
            if kind == "depth":
                yield Frame(time, load_depth=partial(self._depth, decoder, coded), intrinsics=self._intrinsics)
            else:
                yield Frame(time, load_color=partial(decoder.color, coded))

    def _time(self, number: float) -> float:
        return (number - self._first) * self._seconds_per_number

    def _depth(self, decoder: ImageDecoder, coded: bytes) -> Depth | None:
        return to_millimetres(decoder.depth(coded), self._depth_scale)

    def _first_image(self, series: Series) -> av.VideoFrame:
        for _, path in series[:3]:
            if image := self._decoders[_codec(path)].decode(_contents(path)):
                return image
        raise ActspotError(f"{series[0][1]} cannot be decoded: it is damaged, too large, or not what its suffix says.")


def _codec(path: Path) -> str:
    return CODECS[path.suffix.lower()]


def _contents(path: Path) -> bytes:
    """Empty, and so a damaged picture, if it has gone or is too large."""
    try:
        return path.read_bytes() if path.stat().st_size <= _MAX_BYTES else b""
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise unreadable(str(path), error) from error
