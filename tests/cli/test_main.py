import ctypes
import re
import sys

import pytest

import actspot
from actspot.api import Keywords
from actspot.cli.main import COMMANDS, main, parse
from actspot.cli.options import pipeline_options_from, trigger_settings_from
from actspot.core import system_libraries
from actspot.core.errors import ActspotError
from actspot.core.options import PipelineOptions, SourceOptions
from actspot.core.records import Box
from actspot.triggers.dispatch import TriggerSettings
from support.commands import run

SHOW_HELP = """
import contextlib, sys
from actspot.cli.main import COMMANDS, main
for words in [["--help"], *([name, "--help"] for name in COMMANDS)]:
    with contextlib.suppress(SystemExit):
        main(words)
heavy = {"av", "cv2", "mediapipe", "numba", "numpy", "onnxruntime", "PySide6", "torch"}
print(*heavy & set(sys.modules), file=sys.stderr)
"""


def test_every_command_has_help_that_imports_nothing_heavy():
    done = run([sys.executable, "-c", SHOW_HELP])
    assert done.stderr.split() == []
    assert re.findall(r"usage: actspot ([a-z]+)", done.stdout) == list(COMMANDS)


def test_a_misspelt_command_is_not_taken_for_a_file(capsys):
    assert main(["detcet", "a.mkv"]) == 1
    assert "Did you mean `actspot detect`?" in capsys.readouterr().err


def test_options_that_are_left_out_have_the_defaults_that_help_states(capsys):
    args = parse(["detect", "demo"])
    assert (pipeline_options_from(args), trigger_settings_from(args)) == (PipelineOptions(), TriggerSettings())
    with pytest.raises(SystemExit):
        main(["detect", "--help"])
    stated = re.findall(r"\(default\s+([\d.]+)\)", capsys.readouterr().out)
    assert stated == ["1000", "58.5", str(PipelineOptions().people), str(PipelineOptions().sensitivity)]


def test_options_become_settings():
    words = "detect a --actions wave,clap b --people 2 --sensitivity 0 --zone .3,0,.7,1 --max-distance 3 --nearest-only"
    args = parse([*words.split(), "--cooldown", "1", "--key", "a=b==", "--osc", "9000"])
    assert pipeline_options_from(args) == PipelineOptions(
        frozenset({"wave", "clap"}), 2, 0.0, Box(0.3, 0, 0.7, 1), 3.0, True, 1.0
    )
    assert trigger_settings_from(args) == TriggerSettings(osc="9000", keys={"a=b": "="})
    assert args.sources == ["a", "b"]


def test_the_package_exports_what_it_lists_and_takes_every_setting():
    assert all(getattr(actspot, name).__name__ == name for name in actspot.__all__)
    assert not hasattr(actspot, "detcet")
    assert (vars(PipelineOptions()) | vars(SourceOptions())).keys() == Keywords.__optional_keys__


@pytest.mark.parametrize(
    ("check", "library", "package"),
    [
        (system_libraries.check_qt, "libxcb-cursor.so.0", "libxcb-cursor0"),
        (system_libraries.check_opencv.__wrapped__, "libGL.so.1", "libgl1"),
        (system_libraries.check_mediapipe, "libGLESv2.so.2", "libgles2"),
    ],
)
def test_a_missing_library_is_named_with_its_package(monkeypatch, check, library, package):
    def load(name):
        if name == library:
            raise OSError

    monkeypatch.setattr(ctypes, "CDLL", load)
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    with pytest.raises(ActspotError, match=f"`sudo apt install {package}`"):
        check()
