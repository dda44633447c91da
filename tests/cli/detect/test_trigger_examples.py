"""The examples in docs/triggers.md, with a script in place of the webcam, and free ports in place of theirs."""

import os
import socket
import sys
from pathlib import Path

import pytest

from support.commands import SCRIPTED, finish, press_ctrl_c, started
from support.loopback import FocusedWindow, eventually, free_port, virtual_display
from support.manual import blocks, commands

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")


@pytest.mark.parametrize(
    ("section", "port", "kind"), [("OSC", "9000", socket.SOCK_DGRAM), ("WebSocket", "8765", socket.SOCK_STREAM)]
)
def test_the_receiver_hears_the_command(section, port, kind):
    Path("webcam.script").write_text("wave")
    ours = str(free_port(kind))
    (words,), (receiver,) = commands("triggers.md", section), blocks("triggers.md", "python", section)
    with started([*SCRIPTED, *(word.replace(port, ours) for word in words)]) as actspot:
        assert "Watching webcam" in actspot.stderr.readline()
        with started([sys.executable, "-u", "-c", receiver.replace(port, ours)]) as listener:
            assert listener.stdout.readline() == "1 wave\n"
            press_ctrl_c(actspot)
            assert finish(actspot).returncode == 0


def test_swipes_turn_slides():
    Path("webcam.script").write_text("swipe_left wave swipe_right stall")
    (words,) = commands("triggers.md", "Keys")
    with virtual_display() as display:
        window = FocusedWindow(display)
        with started([*SCRIPTED, *words], env=os.environ | {"DISPLAY": display}) as actspot:
            eventually(Path("webcam.stalled").exists)
            press_ctrl_c(actspot)
            assert finish(actspot).returncode == 0
        right_arrow, left_arrow = 0xFF53, 0xFF51
        assert window.pressed() == [(right_arrow, 0), (left_arrow, 0)]
