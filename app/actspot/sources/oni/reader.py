"""OpenNI 1 and OpenNI 2 recordings, read without either SDK."""

import heapq
import struct
from bisect import bisect_left, bisect_right
from collections.abc import Generator, Iterator
from math import atan
from pathlib import Path
from typing import Any

import numpy as np

from actspot.core.errors import ActspotError
from actspot.core.records import Frame
from actspot.sources.base import SourceInfo, StreamInfo
from actspot.sources.files import FileSource, no_frames
from actspot.sources.limits import check_size
from actspot.sources.notices import TIMES_REPAIRED, UNFINISHED
from actspot.sources.oni import pixels
from actspot.sources.oni.records import DEPTH_NODE, IMAGE_NODE, OniNode, OniRecords
from actspot.sources.timing import LONGEST_GAP, TimestampRepairer, paired, usable_rate

_OPENNI1_PIXELS = {1: pixels.RGB, 2: pixels.UYVY, 3: pixels.GREY8, 4: pixels.GREY16, 5: pixels.JPEG}


class OniSource(FileSource):
    """An .oni file's depth and colour, paired by time."""

    def __init__(self, path: Path, name: str) -> None:
        super().__init__(path, name)
        with path.open("rb", buffering=0) as file:
            nodes, finished = OniRecords(file, name).index()
        kinds = {"depth": DEPTH_NODE, "color": IMAGE_NODE}
        self._streams = {
            kind: _RecordedStream(nodes[node], kind, name) for kind, node in kinds.items() if node in nodes
        }
        if not self._streams:
            raise (
                ActspotError(f"{name} holds no depth or colour frames: record again.") if finished else no_frames(name)
            )
        if not finished:
            self._notices.warn(UNFINISHED)
        if any(stream.repaired for stream in self._streams.values()):
            self._notices.warn(TIMES_REPAIRED)
        streams = sorted(self._streams.values(), key=lambda stream: stream.node.offsets[0])
        if len(streams) == 2:
            streams[1].align_to(streams[0])
        self._period = 1 / max(stream.info.fps for stream in streams)
        self._origin = min(float(stream.times[0]) for stream in streams)
        self._origin = next(self._read(0.0)).time
        duration = max(float(stream.times[-1]) for stream in streams) - self._origin + self._period
        depth, color = (self._streams[kind].info if kind in self._streams else None for kind in kinds)
        self.info = SourceInfo(name, "oni", False, duration, depth, color)

    def count_frames(self) -> dict[str, int]:
        return {kind: len(stream.times) for kind, stream in self._streams.items()}

    def _read(self, start: float) -> Generator[Frame, None, None]:
        with self._path.open("rb", buffering=0) as file:
            records = OniRecords(file, self._name)
            since = self._origin + start - 2 * self._period
            streams = [stream.partial_frames(records, since) for stream in self._streams.values()]
            yield from (
                paired(heapq.merge(*streams, key=lambda partial_frame: partial_frame.time), self._period)
                if streams[1:]
                else streams[0]
            )


class _RecordedStream:
    def __init__(self, node: OniNode, kind: str, name: str) -> None:
        self.node = node
        self._changes = [frame for frame in node.properties if frame < len(node.offsets)]
        self._formats = [_format_of(node.properties[frame], node.codec, kind, name) for frame in self._changes]
        fps = usable_rate((_unpack(node.properties[0], b"xnMapOutputMode", "<8xI") or [None])[0])
        self.info = StreamInfo(self._formats[0].width, self._formats[0].height, fps, len(node.offsets))
        self.times = np.frombuffer(node.stamps, np.uint64) / 1e6
        steps = np.diff(self.times)
        self.repaired = not np.all((steps > 0) & (steps < LONGEST_GAP))
        if self.repaired:
            repairer, stamps = TimestampRepairer(1 / fps), self.times.tolist()
            self.times = np.array(list(map(repairer.repair, stamps, [*stamps[1:], None])))

    def align_to(self, earlier: "_RecordedStream") -> None:
        """OpenNI 2 starts each stream's clock at zero, so only the order in the file tells how late this one began."""
        if b"oniPixelFormat" in self.node.properties[0] and self.node.stamps[0] == earlier.node.stamps[0] == 0:
            self.times += earlier.times[bisect_left(earlier.node.offsets, self.node.offsets[0]) - 1]

    def partial_frames(self, records: OniRecords, since: float) -> Iterator[Frame]:
        for frame in range(int(np.searchsorted(self.times, since)), len(self.times)):
            form = self._formats[bisect_right(self._changes, frame) - 1]
            longest = 8 * form.width * form.height + (1 << 18)  # more than any codec's worst case
            yield form.partial_frame(float(self.times[frame]), records.image(self.node.offsets[frame], longest))


def _format_of(properties: dict[bytes, bytes], codec: bytes, kind: str, name: str) -> pixels.ImageFormat:
    width, height = _unpack(properties, b"xnMapOutputMode", "<II") or (0, 0)
    check_size(name, kind, width, height)
    cropping = _unpack(properties, b"xnCropping", "<I4H")
    crop = cropping[1:] if cropping and cropping[0] else (0, 0, width, height)
    if stated := _unpack(properties, b"oniPixelFormat", "<I"):
        pixel_format = stated[0]
    elif kind == "depth":
        pixel_format = pixels.DEPTH_MM
    else:
        old = (_unpack(properties, b"xnPixelFormat", "<I") or (1,))[0]
        pixel_format = _OPENNI1_PIXELS.get(old, old)
    intrinsics = (
        pixels.openni_intrinsics((width, height), _field_of_view(properties), crop) if kind == "depth" else None
    )
    mirrored = any(properties.get(b"xnMirror", b"")[:4])
    form = pixels.ImageFormat(crop[2], crop[3], pixel_format, mirrored, intrinsics, codec)
    form.check(name)
    return form


def _field_of_view(properties: dict[bytes, bytes]) -> tuple[float, float] | None:
    if fov := _unpack(properties, b"xnFOV", "<dd"):
        return fov[0], fov[1]
    distance, pixel_size, ratio = _unpack(properties, b"xnRealWorldTranslationData", "<3d") or (0, 0, 0)
    width, height = _unpack(properties, b"xnMapOutputMode", "<II") or (0, 0)
    if not distance:
        return None
    scale = pixel_size * ratio / (2 * distance)
    return 2 * atan(scale * width), 2 * atan(scale * height)


def _unpack(properties: dict[bytes, bytes], name: bytes, layout: str) -> tuple[Any, ...] | None:
    value = properties.get(name, b"")
    return struct.unpack_from(layout, value) if len(value) >= struct.calcsize(layout) else None
