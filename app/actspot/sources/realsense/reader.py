"""RealSense recordings, .db3 and the older .bag, through the SDK's playback."""

import atexit
import heapq
import queue
import threading
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from itertools import chain
from pathlib import Path
from typing import Any
from weakref import WeakSet

from actspot.core.errors import ActspotError
from actspot.core.records import Frame
from actspot.core.text import one_line
from actspot.sources.base import SourceInfo
from actspot.sources.files import FileSource, no_frames
from actspot.sources.notices import UNFINISHED
from actspot.sources.realsense.streams import RealSenseStream, load_sdk, usable_profiles
from actspot.sources.timing import LONGEST_GAP, paired, with_repaired_times

_READ_AHEAD = 3  # frames of each stream
_SEEK_LEAD = 0.5  # seconds
_STALL = 30.0  # seconds without a frame, after which the SDK has given up on a damaged file
_SAME_CLOCK = 10.0  # seconds by which two streams' first frames may differ
_open_sources: "WeakSet[RealSenseSource]" = WeakSet()


@atexit.register
def _close_all() -> None:
    """The SDK's threads would call into Python as it shuts down, which aborts it."""
    for source in list(_open_sources):
        source.close()


class RealSenseSource(FileSource):
    """Each stream has a playback of its own, so that frames pair by time, whatever the SDK's threads do."""

    def __init__(self, path: Path, name: str) -> None:
        super().__init__(path, name)
        self._sdk = load_sdk()
        _open_sources.add(self)
        with self._explained():
            device = self._load()
            modes = {kind: found[0] for kind, found in usable_profiles(device).items()}
            if not modes:
                raise ActspotError(f"{name} holds no depth, nor colour in RGB or YUYV: record with these switched on.")
            depth_profile = modes["depth"][1] if "depth" in modes else None
            streams = {kind: RealSenseStream(name, *mode, depth_profile) for kind, mode in modes.items()}
            self._file_duration: float = device.as_playback().get_duration().total_seconds()
        firsts = {}
        for kind, stream in streams.items():
            with closing(self._play(stream, 0.0)) as frames:
                if first := next(frames, None):
                    firsts[kind] = first.time
        if not firsts:
            raise no_frames(name)
        self._streams = {kind: streams[kind] for kind in firsts}
        # Without the camera's metadata, one sensor may be stamped by the computer's clock and the other by its own.
        same_clock = max(firsts.values()) - min(firsts.values()) < _SAME_CLOCK
        self._starts = {kind: min(firsts.values()) if same_clock else time for kind, time in firsts.items()}
        self._origin, self._period = 0.0, 1 / max(stream.info.fps for stream in self._streams.values())
        span = max((frame.time for frame in self._merged(self._file_duration - _SEEK_LEAD)), default=0.0)
        self._span = span if 0 < span < LONGEST_GAP else None  # None if its clock is reset midway
        depth, color = (streams[kind].info if kind in firsts else None for kind in ("depth", "color"))
        self.info = SourceInfo(
            name, "realsense", False, (self._span or self._file_duration) + self._period, depth, color
        )

    def count_frames(self) -> dict[str, int]:
        return {kind: sum(1 for _ in self._play(stream, 0.0)) for kind, stream in self._streams.items()}

    def _read(self, start: float) -> Generator[Frame, None, None]:
        # The SDK seeks by when frames were written, which is only roughly when they were taken.
        position = (start - _SEEK_LEAD) * self._file_duration / self._span if self._span else 0.0
        for attempt in position, position / 2, 0.0:
            with closing(self._merged(attempt)) as frames:
                first = next(frames, None)
                if attempt <= 0 or (first and first.time <= start - 2 * self._period):
                    repaired = with_repaired_times(chain([first] if first else [], frames), self._period, self._notices)
                    yield from paired(repaired, self._period)
                    return

    def _merged(self, position: float) -> Generator[Frame, None, None]:
        def timed(kind: str, frames: Iterator[Frame]) -> Iterator[Frame]:
            return (replace(frame, time=frame.time - self._starts[kind]) for frame in frames)

        with ExitStack() as stack:
            played = {kind: stack.enter_context(closing(self._play(s, position))) for kind, s in self._streams.items()}
            yield from heapq.merge(*map(timed, played, played.values()), key=lambda frame: frame.time)

    def _play(self, stream: RealSenseStream, position: float) -> Generator[Frame, None, None]:
        """Every frame of one stream. The SDK's thread waits in our callback while the reader is behind.

        It must not be asked for its status meanwhile, nor to seek once started: either would deadlock.
        """
        frames: queue.SimpleQueue[Frame | None] = queue.SimpleQueue()
        room, closed, stopped = threading.Semaphore(_READ_AHEAD), threading.Event(), threading.Event()

        def deliver(frame: Any) -> None:
            if not closed.is_set():
                frames.put(stream.partial_frame(frame))
                room.acquire()

        def note_status(status: Any) -> None:
            if status.name == "stopped":
                frames.put(None)
                stopped.set()

        with self._explained():
            device = self._load()
            playback, (sensor, profile) = device.as_playback(), usable_profiles(device)[stream.kind][0]
            playback.set_real_time(False)
            playback.set_status_changed_callback(note_status)
            sensor.open(profile)
            if position > 0:
                playback.seek(timedelta(seconds=min(position, self._file_duration)))
            sensor.start(deliver)
        try:
            while frame := frames.get(timeout=_STALL):
                room.release()
                yield frame
        except queue.Empty:
            self._notices.warn(UNFINISHED)
        finally:
            closed.set()
            room.release()
            for step in sensor.stop, sensor.close:
                with suppress(RuntimeError):  # it has stopped by itself
                    step()
            stopped.wait(_STALL)  # freeing the device waits for the SDK's thread, which must not need Python then

    def _load(self) -> Any:
        return self._sdk.context('{"dds": false}').load_device(str(self._path))  # DDS would search the network

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (RuntimeError, TypeError) as error:  # the latter for a path that is not Unicode
            with self._path.open("rb") as file:
                suffix = ".bag" if file.read(1) == b"#" else ".db3"
            if (self._path.suffix == ".db3") != (suffix == ".db3"):
                raise ActspotError(f"{self._name}: if a RealSense made it, end its name in {suffix}.") from error
            reason = f"it is cut short, or no RealSense recording ({one_line(str(error))[:200]})"
            raise ActspotError(f"The RealSense SDK cannot read {self._name}: {reason}.") from error
