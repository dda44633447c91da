"""The kiosk's sounds: which to play when, and the built-in ones, which are synthesised here."""

import zlib
from collections.abc import Iterator
from functools import lru_cache
from math import ceil

import numpy as np

from actspot.audio import SAMPLE_RATE, AudioOutput, read_audio
from actspot.core.arrays import Floats
from actspot.kiosk.engine.config import KioskConfig
from actspot.kiosk.engine.view import KioskView

Note = tuple[float, int, float]  # seconds from the start, semitones above middle C, loudness

# All are in one pentatonic scale, so that any that coincide are in tune.
_SCALE = (0, 2, 4, 7, 9, 12, 14, 16, 19, 21)
_TUNES: dict[str, tuple[Note, ...]] = {
    "greet": ((0, -5, 0.5), (0.16, 2, 0.45), (0.32, 4, 0.5)),
    "count": ((0, 7, 0.5),),
    "go": ((0, 0, 0.5), (0, 7, 0.4), (0, 12, 0.6)),
    "hit": ((0, 12, 0.55), (0.07, 16, 0.55), (0.14, 19, 0.6), (0.21, 24, 0.65)),
    "miss": ((0, -3, 0.5), (0.22, -8, 0.5)),
    "result": (
        *((0.11 * step, pitch, 0.5) for step, pitch in enumerate((0, 4, 7, 12, 16))),
        *((0.66, pitch, 0.42) for pitch in (-12, 7, 16, 19, 24)),
    ),
}
_PARTIALS = ((1, 1.0, 0.42), (2, 0.16, 0.25), (4, 0.22, 0.11), (10, 0.04, 0.025))  # a struck bar: ratio, level, decay
_RING, _REVERB = 2.0, 0.3  # seconds for which a note is heard, and in which the room's echo decays


class SoundEffects:
    """Plays what each change of view calls for."""

    def __init__(self, config: KioskConfig, output: AudioOutput) -> None:
        self._config, self._output = config, output
        self._last = KioskView("starting")

    def update(self, view: KioskView) -> None:
        last, self._last = self._last, view
        config, cues = self._config, list(_cues(last, view))
        if not config.volume:
            return
        for event in view.events_since(last):
            if paths := config.media.get(event.action):
                for path in paths:
                    self._output.play(read_audio(path), config.volume)
            elif "hit" not in cues:
                self._play("action", _tune_of(event.action))
        for cue in cues:
            self._play(cue, _TUNES[cue])

    def _play(self, cue: str, tune: tuple[Note, ...]) -> None:
        if cue not in self._config.sounds:
            self._output.play(map(synthesise, [tune]), self._config.volume)  # made on the output's thread
        elif path := self._config.sounds[cue]:
            self._output.play(read_audio(path), self._config.volume)


@lru_cache(maxsize=8)
def synthesise(tune: tuple[Note, ...]) -> Floats:
    """Mallet tones in a small hall, with high notes to the right."""
    seconds = np.arange(round(_RING * SAMPLE_RATE), dtype=np.float32) / SAMPLE_RATE
    dry = np.zeros((round((tune[-1][0] + _RING) * SAMPLE_RATE) + 1, 2), np.float32)
    for start, pitch, loudness in tune:
        phase = 2 * np.pi * 261.63 * 2 ** (pitch / 12) * seconds
        tone = sum(level * np.sin(ratio * phase) * np.exp(-seconds / decay) for ratio, level, decay in _PARTIALS)
        tone = tone * np.minimum(seconds / 0.003, 1) * (1 - seconds / _RING) * loudness
        first, pan = round(start * SAMPLE_RATE), np.pi / 4 + (pitch - 8) / 50
        dry[first : first + len(seconds)] += np.outer(tone, (np.cos(pan), np.sin(pan)))
    echo = np.random.default_rng(0).standard_normal((len(seconds), 2)) * np.exp(-seconds / _REVERB)[:, None]
    echo *= 0.3 / np.linalg.norm(echo, axis=0)
    size = 1 << (len(dry) + len(echo)).bit_length()
    wet = np.fft.irfft(np.fft.rfft(dry, size, 0) * np.fft.rfft(echo, size, 0), size, 0)[: len(dry)]
    sound = (dry + wet) * np.minimum(np.linspace(8, 0, len(dry)), 1)[:, None]
    return np.asarray(sound * min(0.7 / np.abs(sound).max(), 1), np.float32)


def _tune_of(action: str) -> tuple[Note, ...]:
    """Two notes that are this action's own, in every run."""
    number = zlib.crc32(action.encode(errors="replace"))
    first, leap = number % 6, 1 + number // 6 % 4
    low, high = _SCALE[first], _SCALE[first + leap]
    return ((0, low, 0.5), (0.11, high, 0.55)) if number // 24 % 2 else ((0, high, 0.5), (0.11, low, 0.55))


def _cues(last: KioskView, view: KioskView) -> Iterator[str]:
    if last.phase == "paused":
        return
    began = view.phase != last.phase
    if view.phase == "ready" and (began or ceil(view.remaining or 1) != ceil(last.remaining or 1)):
        yield "count"
    elif sum(player.score for player in view.players) > sum(player.score for player in last.players):
        yield "hit"
    elif began and view.phase == "verdict" and not any(player.gained for player in view.players):
        yield "miss"
    elif began and view.phase in ("greet", "round", "result"):
        yield "go" if view.phase == "round" else view.phase
