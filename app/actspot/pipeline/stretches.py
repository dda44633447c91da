"""Tracks the poses of one recording on several cores.

The recording is cut into stretches by its length alone, and each has a pose tracker of its own. A tracker runs on past
its stretch until the next agrees with it, and through the whole next stretch if that never happens. The number of cores
decides only how many stretches are tracked ahead of time, so it changes no result.
"""

import atexit
import threading
import time
from collections import deque
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from math import ceil, inf
from queue import SimpleQueue
from typing import NamedTuple
from weakref import WeakSet

from actspot.core.actions import TICK_RATE
from actspot.core.cores import available_cores
from actspot.core.errors import ActspotError
from actspot.pipeline.clock import tick_at
from actspot.pipeline.tracking import FrameSampler
from actspot.sources.files import FrameSelection
from actspot.sources.recording import Recording
from actspot.sources.timing import TimeCursor
from actspot.tracking.pose.handover import AGREED_TICKS, PoseReport, TrackerHandover
from actspot.tracking.pose.tracker import PoseTracker

# All three are seconds of life, as against those of a slow-motion recording.
_MIN_STRETCH = 12  # starting a tracker costs as much as tracking for about three seconds
_MAX_STRETCH = 60
_MAX_HANDOVER = 8
_MAX_THREADS = 6  # each takes 150 MB or more, and needs the GIL for about a sixth of its time
_PAUSE_AFTER = 0.5  # seconds for which no result has been asked for, as when the app has put an analysis on hold


class PosedFrame(NamedTuple):
    """A frame's time, and its poses if it is the first of a tick."""

    time: float
    report: PoseReport | None


def stretch_starts(duration: float) -> list[float]:
    """An even number of equal stretches, since cores come in even numbers."""
    stretches = 2 * ceil(duration / (2 * _MAX_STRETCH)) if duration >= 2 * _MIN_STRETCH else 1
    return [duration * index / stretches for index in range(stretches)]


def track_poses(
    recording: Recording, new_tracker: Callable[[], PoseTracker], max_people: int
) -> Generator[PosedFrame, None, None]:
    """Every frame in order, as if one tracker had followed them all."""
    speed, cores = recording.options.speed, available_cores()
    starts = [start / speed for start in stretch_starts((recording.file.info.duration or 0) * speed)]
    threads = min(cores, _MAX_THREADS)
    selection = FrameSelection(lambda time: tick_at(time * speed), threads=cores > min(threads, len(starts)))
    demand, handover = _Demand(), TrackerHandover()

    def posed_frames(start: float) -> Generator[PosedFrame, None, None]:
        sampler = FrameSampler(False, True, speed)
        with closing(new_tracker()) as tracker, closing(recording.frames(start, selection)) as frames:
            for frame in frames:
                image = sampler.color(frame)
                yield PosedFrame(frame.time, None if image is None else PoseReport.of(tracker, image, max_people))

    overrun = AGREED_TICKS / TICK_RATE / speed
    stretches = deque(
        _Stretch(posed_frames(start), start, end + overrun, demand)
        for start, end in zip(starts, [*starts[1:], inf], strict=True)
    )
    try:
        while True:
            for index in range(min(threads, len(stretches))):
                stretches[index].run_ahead()
            if (frame := stretches[0].take()) is None:
                return
            report = frame.report and handover.continued(frame.report)
            with demand:
                yield PosedFrame(frame.time, report)
            while len(stretches) > 1 and frame.time > stretches[1].start + _MAX_HANDOVER / speed:
                stretches[1].close()
                del stretches[1]
                handover.withdraw()
            is_due = len(stretches) > 1 and frame.time >= stretches[1].start
            if report and is_due and handover.offer(report, stretches[1].report_at(frame.time)):
                stretches.popleft().close()
    finally:
        for stretch in stretches:
            stretch.close()


class _Demand:
    """Whether results are still being asked for. The consumer is inside this context while it has one."""

    def __init__(self) -> None:
        self._away_since = inf

    def __enter__(self) -> None:
        self._away_since = time.monotonic()

    def __exit__(self, *_: object) -> None:
        self._away_since = inf

    @property
    def has_lapsed(self) -> bool:
        return time.monotonic() - self._away_since > _PAUSE_AFTER


class _Stretch:
    """Frames that a thread may track ahead, as far as `end`. Any others are tracked by whoever takes them."""

    def __init__(self, frames: Generator[PosedFrame, None, None], start: float, end: float, demand: _Demand) -> None:
        self.start = start
        self._frames, self._end, self._demand = frames, end, demand
        self._tracked: SimpleQueue[PosedFrame | Exception | None] = SimpleQueue()  # None ends the thread's share
        self._thread: threading.Thread | None = None
        self._from_thread = self._closed = False
        self._cursor = TimeCursor(iter(self.take, None))

    def run_ahead(self) -> None:
        if not self._thread:
            self._thread = threading.Thread(target=self._run, name="actspot-stretch", daemon=True)
            self._from_thread = True
            self._thread.start()
            _started.add(self)

    def take(self) -> PosedFrame | None:
        """None after the recording's last frame."""
        if self._from_thread:
            tracked = self._tracked.get()
            self._from_thread = isinstance(tracked, PosedFrame)
            if isinstance(tracked, Exception):
                raise tracked
            if tracked:
                return tracked
        return next(self._frames, None)

    def report_at(self, time: float) -> PoseReport | None:
        """Drops the frames up to this one."""
        with suppress(ActspotError):  # if the fault is in the file, the running tracker will come to it
            if frame := self._cursor.at(time):
                return frame.report
        return None

    def close(self) -> None:
        self._closed = True
        if self._thread:
            self._thread.join()
        self._frames.close()

    def _run(self) -> None:
        try:
            for frame in self._frames:
                self._tracked.put(frame)
                while self._demand.has_lapsed and not self._closed:
                    time.sleep(0.05)
                if self._closed or frame.time >= self._end:
                    break
        except Exception as error:
            self._tracked.put(error)
        self._tracked.put(None)


_started: WeakSet[_Stretch] = WeakSet()


@atexit.register
def _close_all() -> None:
    """A program may end in the middle of a run, and Python would stop these threads wherever they are."""
    for stretch in list(_started):
        stretch.close()
