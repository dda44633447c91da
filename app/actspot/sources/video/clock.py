"""Videos whose clock is reset midway, as when files are joined. FFmpeg's duration and seeking are then wrong."""

from bisect import bisect_right
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import av
from av.container import InputContainer
from av.format import Flags
from av.video.stream import VideoStream

from actspot.sources.timing import LONGEST_GAP, TimestampRepairer

_QUICK_TO_READ = 64 << 20  # bytes
_SAMPLES = 64  # places at which a larger file's clock is read
_REORDERING = 17  # frame periods by which a codec may store an image early


class SeekPoint(NamedTuple):
    """Where decoding can start."""

    packet: int  # counted from the start of the stream
    shift: float  # seconds to add to the stamps there
    time: float  # once they are added


@dataclass(frozen=True)
class RepairedClock:
    """Where to seek in a video whose timestamps needed repair."""

    seek_points: list[SeekPoint]
    end: float  # of the last image

    def seek_point_before(self, time: float) -> SeekPoint:
        """Not the very latest, after which there may be images that refer to earlier ones."""
        return self.seek_points[max(bisect_right(self.seek_points, time, key=lambda point: point.time) - 2, 0)]


def may_be_reset(container: InputContainer, stream: VideoStream) -> bool:
    """Whether the file is worth reading through to find out. This moves the container."""
    if (container.duration or 0) / av.time_base > LONGEST_GAP:
        return True
    if container.format.name.split(",")[0] in ("mov", "avi"):  # these store steps, which are never negative
        return False
    if (size := container.size or 0) <= _QUICK_TO_READ:
        return True
    stamps = []
    if container.format.flags & Flags.ts_discont.value:
        with suppress(av.FFmpegError):
            for sample in range(_SAMPLES + 1):
                container.seek((size - (1 << 20)) * sample // _SAMPLES, unsupported_byte_offset=True)
                stamps.append(next((packet.dts for packet in container.demux(stream) if packet.dts is not None), None))
    found = [stamp for stamp in stamps if stamp is not None]
    return found != sorted(found)


def repair_clock(packets: Iterable["av.Packet[Any]"], time_base: float, period: float) -> RepairedClock | None:
    """The times that `timing.with_repaired_times` will give these packets' images, or None if it changes none."""
    stamps: list[float] = []  # in the order of showing
    keys = [0]
    for number, packet in enumerate(packets):
        if packet.is_keyframe and number:
            keys.append(number)
        stamp = packet.pts * time_base if packet.pts is not None else (max(stamps[-_REORDERING:], default=0) + period)
        index = number
        while index > keys[-1] and 0 < stamps[index - 1] - stamp < _REORDERING * period:
            index -= 1
        stamps.insert(index, stamp)
    times = list(map(TimestampRepairer(period).repair, stamps, [*stamps[1:], None]))
    shifts = [time - stamp for time, stamp in zip(times, stamps, strict=True)]
    if all(abs(shift) <= 2 * period for shift in shifts):
        return None
    reliable = [key for key in keys if not key or abs(shifts[key] - shifts[min(key + 1, len(shifts) - 1)]) < 1e-6]
    return RepairedClock([SeekPoint(key, shifts[key], times[key]) for key in reliable], times[-1] + period)
