"""Receivers on this machine, for the triggers to reach."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest
from pythonosc.osc_packet import OscPacket


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(condition, seconds=60):
    """The first true result. The limit only keeps a failing test from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return result


class OscListener(socket.socket):
    def __init__(self):
        super().__init__(type=socket.SOCK_DGRAM)
        self.bind(("127.0.0.1", 0))
        self.settimeout(60)
        self.port = self.getsockname()[1]
        self.datagrams, self._unread = [], []

    def next(self):
        """The address and arguments of the next message, in a bundle or alone."""
        if not self._unread:
            self.datagrams.append(self.recv(65536))
            self._unread = [timed.message for timed in OscPacket(self.datagrams[-1]).messages]
        message = self._unread.pop(0)
        return message.address, *message.params

    def until(self, address):
        """The last arguments for each address, up to and with the next message to `address`."""
        values = {}
        while address not in values:
            last, *values[last] = self.next()
        return values


@contextmanager
def virtual_display():
    """The name of a new X display that nobody sees."""
    if not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb")
    read, write = os.pipe()
    command = ["Xvfb", "-displayfd", str(write), "-noreset", "-nolisten", "tcp", "-screen", "0", "320x240x24"]
    with subprocess.Popen(command, pass_fds=[write], stderr=subprocess.DEVNULL) as server, os.fdopen(read) as answer:
        os.close(write)
        try:
            yield f":{int(answer.readline())}"
        finally:
            server.terminate()


class FocusedWindow:
    """An X11 window that has the keyboard, as a slide show would."""

    def __init__(self, display):
        from Xlib import X
        from Xlib.display import Display

        self._display = Display(display)
        window = self._display.screen().root.create_window(0, 0, 99, 99, 0, 0, event_mask=X.KeyPressMask)
        window.map()
        window.set_input_focus(X.RevertToParent, X.CurrentTime)
        self._display.sync()
        self._pressed = []

    def pressed(self):
        """Each key's symbol, with the mask of the modifiers that were held."""
        from Xlib import X

        self._display.sync()
        while self._display.pending_events():
            if (event := self._display.next_event()).type == X.KeyPress:
                self._pressed.append((self._display.keycode_to_keysym(event.detail, 0), event.state))
        return self._pressed
