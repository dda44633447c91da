"""Finds a place in a Matroska file by bisecting its clusters.

FFmpeg seeks by the index at the end of a file. A killed recorder writes none, and FFmpeg then reads everything up to
the place asked for, which is 80 GB for an hour of raw depth.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO, NamedTuple

import av
from av.container import InputContainer

from actspot.sources.limits import MAX_PIXELS
from actspot.sources.mkv.muxer import CLUSTER, SEGMENT

_SEGMENT, _CLUSTER = SEGMENT.to_bytes(4), CLUSTER.to_bytes(4)
_TIMESTAMP = re.compile(rb"(?:\xbf\x84....)?\xe7([\x81-\x88])", re.DOTALL)  # first in a cluster, after any checksum
_CHUNK = 1 << 18
_CLUSTER_HEAD = 32
_SMALL_FILE = 32 << 20  # bytes that can be searched through at once


class Cluster(NamedTuple):
    """A run of packets in the file, and when it begins."""

    offset: int
    timestamp: int  # in the unit of the packets' timestamps


def is_finished(path: Path) -> bool:
    """A recorder's last act is to write the segment's true length."""
    with path.open("rb") as file:
        _, _, rest = file.read(256).partition(_SEGMENT)
        width = 9 - int.from_bytes(rest[:1]).bit_length()
        length = int.from_bytes(rest[:width]) & ((1 << 7 * width) - 1)
        return 0 < length <= path.stat().st_size - (file.tell() - len(rest) + width)


class ClusterIndex:
    """Finds clusters by time, by bisecting the file."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.file_size = path.stat().st_size
        with path.open("rb") as file:
            self.first = self._find(file, 0, self.file_size) or Cluster(self.file_size, 0)

    def before(self, timestamp: float) -> Cluster:
        """A cluster that starts no later than `timestamp`, and close to it."""
        best, low, high = self.first, self.first.offset, self.file_size
        with self._path.open("rb") as file:
            while high - low > _CHUNK // 8:
                middle = (low + high) // 2
                found = self._find(file, middle, high)
                if found and found.timestamp <= timestamp:
                    best, low = found, found.offset
                else:
                    high = middle
        return best

    def seem_in_order(self) -> bool:
        """Whether time runs forward: through all of a small file, and at some dozens of places in a large one."""
        with self._path.open("rb") as file:
            small = self.file_size <= _SMALL_FILE
            clusters = (
                self._all(file, 0, self.file_size) if small else sorted({*self._sample(file), next(self.near_end())})
            )
            return all(one.timestamp <= other.timestamp for one, other in pairwise(clusters))

    def near_end(self) -> Iterator[Cluster]:
        """Clusters ever further from the end of the file, the last of them its first."""
        reach = _CHUNK
        while self.file_size - reach > self.first.offset:
            with self._path.open("rb") as file:
                found = self._find(file, self.file_size - reach, self.file_size)
            if found:
                yield found
            reach *= 4
        yield self.first

    @contextmanager
    def open_at(self, cluster: Cluster, tracks: int) -> Iterator[InputContainer]:
        """The file as if it began with this cluster. Raises EOFError unless that has all its tracks and a packet."""
        options = {"max_pixels": str(MAX_PIXELS), "probesize": "32"}  # the tracks are known by now
        with self._path.open("rb", buffering=0) as file:
            spliced = _Spliced(file, self.first.offset, cluster.offset)
            with av.open(spliced, "r", "matroska", options) as container:
                if sum(stream.type != "attachment" for stream in container.streams) != tracks:
                    raise EOFError  # an editor has moved the list of tracks to the end
                yield container

    def _sample(self, file: BinaryIO) -> Iterator[Cluster]:
        """Each is less than twice as far in as the one before, so a clock that starts again cannot catch up unseen."""
        offset = self.first.offset
        while found := self._find(file, offset, self.file_size):
            yield found
            offset = found.offset + 1 + min((found.offset - self.first.offset) // 3, self.file_size // 12)

    def _find(self, file: BinaryIO, start: int, end: int) -> Cluster | None:
        return next(self._all(file, start, end), None)

    @staticmethod
    def _all(file: BinaryIO, start: int, end: int) -> Iterator[Cluster]:
        for offset in range(start, end, _CHUNK):
            file.seek(offset)
            data = file.read(_CHUNK + _CLUSTER_HEAD)
            at = -1
            while 0 <= (at := data.find(_CLUSTER, at + 1, len(data) - 8)) < min(_CHUNK, end - offset):
                if stamp := _TIMESTAMP.match(data, at + 4 + 9 - data[at + 4].bit_length()):
                    yield Cluster(offset + at, int.from_bytes(data[stamp.end() : stamp.end() + (stamp[1][0] & 0xF)]))


class _Spliced:
    """A file's header followed by its data from some offset on. It cannot seek, so FFmpeg follows no stale index."""

    def __init__(self, file: BinaryIO, header_size: int, resume_at: int) -> None:
        self._file = file
        self._header_left = header_size
        self._resume_at = resume_at

    def read(self, size: int) -> bytes:
        if not self._header_left:
            return self._file.read(size)
        data = self._file.read(min(size, self._header_left))
        self._header_left -= len(data)
        if not self._header_left:
            self._file.seek(self._resume_at)
        return data
