"""From the separately stamped images of a recording to frames whose times never decrease.

A partial frame has the image of one stream only, and is timed by the device's own clock.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import inf
from typing import Generic, Protocol, TypeVar

from actspot.core.records import Frame
from actspot.sources.notices import TIMES_REPAIRED, SourceNotices

LONGEST_GAP = 7 * 24 * 3600.0  # seconds; a longer one is a clock being set, not a pause
LONGEST_WAIT = 1.0  # seconds that a gap takes when a recording plays at its own speed
LOOKAHEAD = 4  # partial frames, which reaches the next one of the same stream
MAX_UNPAIRED = 8  # partial frames of one stream that wait for a partner from the other


class _Timed(Protocol):
    @property
    def time(self) -> float: ...


Timed = TypeVar("Timed", bound=_Timed)


class TimeCursor(Generic[Timed]):
    """Finds in one pass over a recording what belongs to the frames of another. Ask it in order of time."""

    def __init__(self, items: Iterator[Timed]) -> None:
        self._items = items
        self._latest: Timed | None = None

    def at(self, time: float) -> Timed | None:
        while (self._latest is None or self._latest.time < time) and (following := next(self._items, None)):
            self._latest = following
        return self._latest if self._latest and self._latest.time == time else None


def usable_rate(fps: float | None) -> float:
    """Frames a second, where a header may hold anything."""
    return float(fps) if fps and 0.01 <= fps <= 1000 else 30.0


class TimestampRepairer:
    """Repairs one stream's timestamps: a lone stray is interpolated, and after a reset time carries on."""

    def __init__(self, period: float) -> None:
        self._period = period
        self._previous: float | None = None
        self._shift = 0.0

    def repair(self, stamp: float, following: float | None) -> float:
        previous = self._previous
        if previous is not None:
            if following is not None and 0 < following - previous < LONGEST_GAP and not previous < stamp < following:
                stamp = (previous + following) / 2
            elif not 0 < stamp - previous < LONGEST_GAP:
                self._shift += previous + self._period - stamp
        self._previous = stamp
        return stamp + self._shift


def with_repaired_times(partial_frames: Iterable[Frame], period: float, notices: SourceNotices) -> Iterator[Frame]:
    """The partial frames in the same order, with each stream's times repaired."""
    repairers = TimestampRepairer(period), TimestampRepairer(period)
    window: deque[Frame] = deque()

    def oldest() -> Frame:
        partial_frame = window.popleft()
        stream = _stream_of(partial_frame)
        following = next((other.time for other in window if _stream_of(other) == stream), None)
        time = repairers[stream].repair(partial_frame.time, following)
        if time == partial_frame.time:
            return partial_frame
        if abs(time - partial_frame.time) > 2 * period:  # a stamp that is merely repeated is common, and harmless
            notices.warn(TIMES_REPAIRED)
        return replace(partial_frame, time=time)

    for partial_frame in partial_frames:
        window.append(partial_frame)
        if len(window) > LOOKAHEAD:
            yield oldest()
    while window:
        yield oldest()


def paired(partial_frames: Iterable[Frame], period: float) -> Iterator[Frame]:
    """Joins depth and colour frames that lie within half a period of each other. A pair takes the depth's time."""
    waiting: tuple[deque[Frame], deque[Frame]] = deque(), deque()
    depths, colors = waiting

    def earliest() -> Frame:
        if depths and colors and abs(depths[0].time - colors[0].time) <= period / 2 + 1e-6:
            return joined(depths.popleft(), colors.popleft())
        return min(waiting, key=lambda queue: queue[0].time if queue else inf).popleft()

    for partial_frame in partial_frames:
        waiting[_stream_of(partial_frame)].append(partial_frame)
        while all(waiting) or max(map(len, waiting)) > MAX_UNPAIRED:
            yield earliest()
    while any(waiting):
        yield earliest()


def joined(depth: Frame, color: Frame) -> Frame:
    return replace(depth, load_color=color.load_color, jpeg=color.jpeg)


def _stream_of(partial_frame: Frame) -> int:
    return 0 if partial_frame.load_depth else 1
