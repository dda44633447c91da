from types import SimpleNamespace

import numpy as np
import pytest

from actspot.audio import SAMPLE_RATE
from actspot.kiosk.engine import sounds
from actspot.kiosk.engine.sounds import SoundEffects, synthesise
from support.kiosk import Room, body, config_of, write_media


def heard(config, monkeypatch):
    """The sounds of a game of two rounds, of which the first is won. A built-in one is given by its name."""
    room, played = Room(config), []
    room.do(1, room.start_game(body()).action)
    room.until("result")
    names = {tune: name for name, tune in sounds._TUNES.items()}
    monkeypatch.setattr(sounds, "synthesise", lambda tune: names.get(tune, "action"))
    track = SoundEffects(config, SimpleNamespace(play=lambda blocks, volume: played.append(next(iter(blocks), None))))
    for view in room.history:
        track.update(view)
    return [sound if isinstance(sound, str) else "file" for sound in played if sound is not None]


@pytest.mark.parametrize(
    "text, expected",
    [
        ("", "greet action count count count go hit go miss result"),
        ("sounds.volume = 0", ""),
        ('sounds = {count = "none", hit = "tone.wav", miss = "gone.wav"}', "greet action go file go miss result"),
        ('media.wave = ["dot.png", "tone.wav"]\nsounds.count = "none"', "greet file go hit go miss result"),
    ],
)
def test_each_moment_of_a_game_sounds_once(tmp_path, monkeypatch, text, expected):
    write_media(tmp_path)
    assert heard(config_of(f"game.rounds = 2\n{text}", tmp_path), monkeypatch) == expected.split()


@pytest.mark.parametrize("name", sounds._TUNES)
def test_built_in_sounds_neither_clip_nor_click(name):
    sound = synthesise(sounds._TUNES[name])
    assert 0.25 < np.abs(sound).max() <= 0.71 and np.abs(sound[[0, -1]]).max() < 0.01


def test_a_note_is_in_tune():
    spectrum = np.abs(np.fft.rfft(synthesise(((0, 9, 0.5),))[:SAMPLE_RATE, 0]))
    assert spectrum.argmax() == 440
