"""Key presses on Windows and macOS."""

from pynput.keyboard import Controller, Key

from actspot.triggers.keys import Chord


class PynputKeyboard:
    def __init__(self) -> None:
        self._controller = Controller()

    def press(self, chord: Chord) -> None:
        *held, key = (Key[name] if len(name) > 1 else name for name in chord)
        with self._controller.pressed(*held):
            self._controller.tap(key)

    def close(self) -> None:
        """pynput holds nothing open."""
