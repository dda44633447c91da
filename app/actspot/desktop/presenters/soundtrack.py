"""A recording's sound: played in step with the picture, and outlined as a waveform."""

import threading
import time
from array import array
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

import numpy as np

from actspot.audio import SAMPLE_RATE, AudioOutput, Playback, read_audio
from actspot.core.arrays import Floats
from actspot.core.errors import ActspotError
from actspot.desktop.presenters.background_tasks import BackgroundTasks
from actspot.events.media import video_timing

PEAK_RATE = 100  # of the waveform, in values a second
MAX_DRIFT = 0.12  # seconds between sound and picture, beyond one frame's length, at which the sound starts afresh
_SILENCE = 1e-3
_OUTPUT_DELAY = 0.08  # seconds from starting a sound to hearing it


class Soundtrack:
    """The picture leads, and the sound follows it. It is heard at normal speed only."""

    def __init__(self, path: Path, frame_seconds: float, output: AudioOutput, tasks: BackgroundTasks) -> None:
        self.peaks = array("f")  # from 0 to 1; it grows as the file is read, and stays empty if that has no sound
        self.has_sound = False  # many files have a track of silence
        self._path, self._output, self._tolerance = path, output, MAX_DRIFT + frame_seconds
        self._playback: Playback | None = None
        self._origin = 0.0  # the clock's time at which the sound that is playing would have been at 0
        self._position: float | None = None
        self._closed = threading.Event()
        tasks.start("waveform", self._read_peaks)

    def follow(self, position: float, audible: bool) -> None:
        """Call it whenever the picture may have changed."""
        now = time.monotonic()
        if self._playback and (not audible or abs(now - self._origin - position) > self._tolerance):
            self._playback.stop()
            self._playback = None
        # Only once the picture moves on, since playback may be waiting for the analysis.
        if (
            audible
            and self.has_sound
            and not self._playback
            and self._position is not None
            and position > self._position
        ):
            self._playback, self._origin = self._output.play(self._read(position + _OUTPUT_DELAY)), now - position
        self._position = position if audible else None

    def close(self) -> None:
        self._closed.set()
        self.follow(0.0, audible=False)

    def _read(self, start: float) -> Iterator[Floats]:
        with closing(read_audio(self._path, start + video_timing(self._path).picture_start)) as blocks:
            yield from blocks

    def _read_peaks(self) -> None:
        step, rest = 2 * SAMPLE_RATE // PEAK_RATE, np.zeros(0, np.float32)
        with suppress(ActspotError):
            for block in self._read(0.0):
                if self._closed.is_set():
                    return
                samples = np.concatenate([rest, block.ravel()])
                whole = len(samples) // step * step
                self.peaks.extend(np.abs(samples[:whole]).reshape(-1, step).max(1).tolist())
                rest, self.has_sound = samples[whole:], self.has_sound or bool(np.abs(block).max(initial=0) > _SILENCE)
