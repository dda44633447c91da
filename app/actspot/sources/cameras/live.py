"""A camera as a source. One thread owns the device, and opens it again whenever it is lost."""

import atexit
import logging
import threading
import time
import weakref
from collections import deque
from collections.abc import Iterator
from dataclasses import replace

from actspot.core.errors import ActspotError
from actspot.core.records import Frame
from actspot.sources.base import Source, SourceInfo
from actspot.sources.cameras.device import Device, Timeouts
from actspot.sources.conform import conform
from actspot.sources.notices import SourceNotices

BACKLOG = 8  # frames kept for a reader that must see them all, such as a recorder
POLL = 0.05

log = logging.getLogger("actspot")


class LiveSource(Source):
    """Frames from a `Device`, for as long as the source is open."""

    def __init__(self, device: Device, timeouts: Timeouts | None = None) -> None:
        """Returns once the first frame has come."""
        device.request_access()
        self._reader = reader = _DeviceReader(device, timeouts or device.timeouts)
        self._origin: float | None = None
        self._notices = SourceNotices(device.name)
        weakref.finalize(self, reader.closing.set)  # a forgotten source must not leave the camera on
        try:
            self.info = reader.wait_until_open()
        except BaseException:
            reader.close()
            raise
        atexit.register(reader.close)  # now, so that it runs before the SDK's own handler unloads the library

    @property
    def connected(self) -> bool:  # type: ignore[override]
        return self._reader.connected

    def frames(self, start: float = 0.0) -> Iterator[Frame]:
        """Always the newest frame, until the source is closed."""
        return self._frames(threading.Event(), newest_only=True)

    def frames_until(self, stop: threading.Event) -> Iterator[Frame]:
        return self._frames(stop, newest_only=False)

    def close(self) -> None:
        atexit.unregister(self._reader.close)
        self._reader.close()

    def _frames(self, stop: threading.Event, newest_only: bool) -> Iterator[Frame]:
        skip = True  # what piled up before anyone was reading
        while not stop.is_set() and not self._reader.closing.is_set():
            if frame := self._reader.take(newest=skip):
                skip = newest_only
                self._origin = frame.time if self._origin is None else self._origin
                yield conform(replace(frame, time=round(frame.time - self._origin, 6)), self.info, self._notices)


class _DeviceReader:
    """The device's thread, and the frames that it has read."""

    def __init__(self, device: Device, timeouts: Timeouts) -> None:
        self.connected = False
        self.closing = threading.Event()
        self._name, self._device, self._timeouts = device.name, device, timeouts
        self._info: SourceInfo | None = None
        self._failure: Exception | None = None
        self._frames: deque[Frame] = deque(maxlen=BACKLOG)
        self._changed = threading.Condition()
        self._clock = _CameraClock()
        self._thread = threading.Thread(target=self._run, name="actspot-camera", daemon=True)
        self._thread.start()

    def wait_until_open(self) -> SourceInfo:
        with self._changed:
            self._changed.wait_for(lambda: self._info or self._failure, self._timeouts.opening)
        if self._info:
            return self._info
        raise self._failure or ActspotError(
            f"{self._name} did not open within {self._timeouts.opening:g} seconds: "
            "close other programs that use it, and plug it in again."
        )

    def take(self, newest: bool) -> Frame | None:
        with self._changed:
            self._changed.wait_for(lambda: self._frames or self._failure, POLL)
            while newest and len(self._frames) > 1:
                self._frames.popleft()
            if self._frames:
                return self._frames.popleft()
        if self._failure:
            raise self._failure
        return None

    def close(self) -> None:
        self.closing.set()
        self._thread.join(self._timeouts.closing)

    def _run(self) -> None:
        while not self.closing.is_set():
            try:
                try:
                    self._stream(self._device.connect())
                finally:
                    was_connected, self.connected = self.connected, False
                    self._device.disconnect()
            except Exception as error:
                if self._info is None or not isinstance(error, ActspotError):
                    with self._changed:
                        self._failure = error
                        self._changed.notify_all()
                    return
                if was_connected:
                    log.warning("%s is disconnected; waiting for it to come back.", self._name)
            self.closing.wait(self._timeouts.retry)

    def _stream(self, info: SourceInfo) -> None:
        deadline = time.monotonic() + self._timeouts.first_frame
        while not self.closing.is_set():
            frame = self._device.read()
            now = time.monotonic()
            if frame is None:
                if now > deadline:
                    raise ActspotError(f"{self._name} opens but sends no pictures: {self._device.silence_remedy}.")
                continue
            deadline = now + self._timeouts.silence
            if self._info and not self.connected:
                log.info("%s is connected again.", self._name)
            frame = replace(frame, time=self._clock.advance(frame.time, now, self.connected), captured_at=now)
            with self._changed:
                self._info, self.connected = self._info or info, True
                self._frames.append(frame)
                self._changed.notify_all()


class _CameraClock:
    """Follows the camera's clock, which has no jitter, and the computer's across an unplugging or a jump."""

    def __init__(self) -> None:
        self._time = 0.0
        self._previous: tuple[float, float] | None = None

    def advance(self, stamp: float, now: float, continuous: bool) -> float:
        if self._previous:
            step, waited = stamp - self._previous[0], now - self._previous[1]
            self._time += step if continuous and 0 < step < waited + 1 else waited
        self._previous = stamp, now
        return self._time
