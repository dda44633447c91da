"""Key presses on Windows and macOS."""

import sys
import threading
from functools import cache

from pynput.keyboard import Controller, Key

from actspot.core.errors import ActspotError
from actspot.triggers.keys import Chord


@cache
def shared_controller() -> Controller:
    """Making one reads the keyboard's layout, and macOS kills a process that does so off its main thread."""
    if sys.platform == "darwin" and threading.current_thread() is not threading.main_thread():
        raise ActspotError("On macOS, key presses must be switched on from the program's main thread.")
    return Controller()


class PynputKeyboard:
    """Presses keys through pynput."""

    def __init__(self) -> None:
        self._controller = shared_controller()
        if sys.platform == "darwin":
            from HIServices import AXIsProcessTrustedWithOptions, kAXTrustedCheckOptionPrompt

            if not AXIsProcessTrustedWithOptions({kAXTrustedCheckOptionPrompt: True}):  # else keys vanish unreported
                raise ActspotError(
                    "macOS does not let this program press keys. Allow the terminal or the app in System Settings, "
                    "under Privacy & Security, Accessibility, and start it again."
                )

    def press(self, chord: Chord) -> None:
        *held, key = (Key[name] if len(name) > 1 else name for name in chord)
        with self._controller.pressed(*held):
            self._controller.tap(key)

    def close(self) -> None:
        """pynput holds nothing open."""
