"""Sound: decoding it from files, and playing it. A machine that cannot play stays silent, and nothing fails."""

import logging
import threading
import time
from collections.abc import Generator, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import av
import numpy as np

from actspot.core.arrays import Floats
from actspot.core.errors import ActspotError
from actspot.sources.containers import open_container

SAMPLE_RATE = 48_000  # all sound here is (samples, 2) float32 at this rate, from -1 to 1
MAX_SOUNDS = 8  # at once; a further one stops the oldest
_BLOCK = 1024  # samples
_LATENCY = 0.08  # seconds; enough to outlast a busy frame on another thread
_RETRY = 5.0  # seconds between tries at a device that is missing

log = logging.getLogger("actspot")


def read_audio(path: Path, start: float = 0.0) -> Generator[Floats, None, None]:
    """A file's sound in blocks, from `start` seconds on the file's clock. It yields nothing if the file has none."""
    with open_container(path, path.name) as container, suppress(av.FFmpegError):  # damage ends it early
        if not container.streams.audio:
            return
        resampler = av.AudioResampler("flt", "stereo", SAMPLE_RATE)
        position = start + (container.start_time or 0) / av.time_base
        if start:
            container.seek(int(max(position - 0.2, 0) * av.time_base))  # a decoder needs some sound to settle
        for frame in container.decode(audio=0):
            for part in resampler.resample(frame):
                samples = np.asarray(part.to_ndarray(), np.float32).reshape(-1, 2)
                gap = round((part.time - position) * SAMPLE_RATE) if part.time is not None else 0
                if gap > _BLOCK:  # the sound starts after the picture, or has a hole
                    silence = np.zeros((_BLOCK, 2), np.float32)
                    yield from (silence[: gap - done] for done in range(0, gap, _BLOCK))
                    position += gap / SAMPLE_RATE
                elif gap < -_BLOCK // 8:
                    samples = samples[-gap:]
                position += len(samples) / SAMPLE_RATE
                yield samples


class Playback:
    """One sound that is being played. Any thread may `stop` it or set its `volume`."""

    def __init__(self, blocks: Iterable[Floats], volume: float) -> None:
        self.volume = volume
        self.finished = False
        self._blocks = iter(blocks)
        self._rest: Floats = np.zeros((0, 2), np.float32)

    def stop(self) -> None:
        self.finished = True

    def mix_into(self, out: Floats) -> None:
        while len(out) and not self.finished:
            if count := min(len(out), len(self._rest)):
                out[:count] += self._rest[:count] * self.volume
                out, self._rest = out[count:], self._rest[count:]
                continue
            try:
                self._rest = next(self._blocks)
            except StopIteration:
                self.finished = True
            except ActspotError as error:
                log.warning("A sound cannot be played. %s", error)
                self.finished = True


class AudioOutput:
    """Mixes sounds into the system's default device, on a thread of its own. No method but `close` waits.

    >>> output = AudioOutput()
    >>> playback = output.play(read_audio(Path("talk.mp4"), start=12.5))
    >>> playback.stop()
    """

    def __init__(self) -> None:
        self._playing: list[Playback] = []
        self._changed = threading.Condition()
        self._closed = False
        self._thread: threading.Thread | None = None
        self._failed_at: float | None = None

    def play(self, blocks: Iterable[Floats], volume: float = 1.0) -> Playback:
        """`blocks` is read on the output's thread, as it is needed."""
        playback = Playback(blocks, volume)
        with self._changed:
            self._playing = [*self._playing[1 - MAX_SOUNDS :], playback]
            self._changed.notify()
            if not self._thread:
                self._thread = threading.Thread(target=self._run, name="actspot-audio", daemon=True)
                self._thread.start()
        return playback

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
        if self._thread:
            self._thread.join(1.0)

    def _run(self) -> None:
        while self._wait_for_sound():
            try:
                if self._failed_at is None or time.monotonic() - self._failed_at > _RETRY:
                    with _open_stream() as stream:  # each time, so that silence costs nothing
                        self._failed_at = None
                        while (block := self._next_block()) is not None:
                            stream.write(block)
                    continue
            except Exception as error:  # no library, no device, or one that was unplugged
                if self._failed_at is None:
                    log.warning("There is no sound, because no loudspeaker can be opened (%s).", error)
                self._failed_at = time.monotonic()
            with self._changed:
                for playback in self._playing:
                    playback.stop()
                self._playing = []

    def _wait_for_sound(self) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._playing or self._closed)
            return not self._closed

    def _next_block(self) -> Floats | None:
        with self._changed:
            playing = self._playing = [playback for playback in self._playing if not playback.finished]
        if self._closed or not playing:
            return None
        block = np.zeros((_BLOCK, 2), np.float32)
        for playback in playing:
            playback.mix_into(block)
        return np.clip(block, -1, 1, out=block)


def _open_stream() -> Any:
    import sounddevice  # it loads PortAudio, which Linux may lack

    return sounddevice.OutputStream(SAMPLE_RATE, channels=2, dtype="float32", latency=_LATENCY)
