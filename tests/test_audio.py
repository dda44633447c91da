import os
import subprocess
import sys
import wave
from contextlib import nullcontext
from ctypes.util import find_library
from types import SimpleNamespace

import numpy as np
import pytest

from actspot import audio
from actspot.audio import SAMPLE_RATE, AudioOutput, read_audio
from support.loopback import eventually


def level(value, samples):
    return np.full((samples, 2), value, np.float32)


def test_a_file_is_read_from_any_time_whatever_its_rate(tmp_path):
    with wave.open(str(path := tmp_path / "ramp.wav"), "wb") as file:
        file.setparams((2, 2, 22050, 0, "NONE", ""))
        file.writeframes(np.linspace(0, 2**15 * 0.9, 3 * 22050).repeat(2).astype("<i2").tobytes())
    samples = np.concatenate(list(read_audio(path, start=2)))
    assert len(samples) == pytest.approx(SAMPLE_RATE, abs=300)
    assert samples[100] == pytest.approx(0.6, abs=0.005)


def test_sounds_are_mixed_and_a_bad_file_spoils_no_other(monkeypatch, tmp_path, caplog):
    written, output = [], AudioOutput()
    monkeypatch.setattr(audio, "_open_stream", lambda: nullcontext(SimpleNamespace(write=written.append)))
    (tmp_path / "bad.wav").write_text("no sound")
    with output._changed:  # so that they start together
        output.play(read_audio(tmp_path / "bad.wav"))
        output.play([level(0.25, 100), level(0.25, 1900)])
        longest = output.play([level(1, 3000)], volume=0.5)
    eventually(lambda: longest.finished)
    output.close()
    assert np.concatenate(written)[[0, 1999, 2000, 2999, 3000], 0].tolist() == [0.75, 0.75, 0.5, 0.5, 0]
    assert "bad.wav" in caplog.text


def test_without_a_device_it_says_so_once_and_stays_silent(monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "sounddevice", None)
    monkeypatch.setattr(audio, "_RETRY", 0)
    output = AudioOutput()
    for _ in range(3):
        playback = output.play([level(1, 100)])
        eventually(lambda playback=playback: playback.finished)
    output.close()
    assert caplog.text.count("There is no sound") == 1


@pytest.mark.skipif(sys.platform != "linux" or not find_library("portaudio"), reason="needs PortAudio and ALSA")
def test_sound_reaches_the_systems_default_device(tmp_path):
    device = f'pcm.!default {{ type file; slave.pcm {{ type null }}; file "{tmp_path}/out.raw"; format raw }}'
    (tmp_path / "alsa.conf").write_text(device)
    program = """
import time, numpy as np
from actspot.audio import AudioOutput
output = AudioOutput()
playback = output.play([np.full((48000, 2), 0.25, np.float32)])
while not playback.finished:
    time.sleep(0.01)
output.close()
"""
    environment = os.environ | {"ALSA_CONFIG_PATH": str(tmp_path / "alsa.conf")}
    subprocess.run([sys.executable, "-c", program], env=environment, check=True, timeout=120)
    assert (np.fromfile(tmp_path / "out.raw", np.float32) == 0.25).sum() == 2 * 48000
