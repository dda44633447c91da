"""Key presses for actions, sent to whichever window has the focus."""

import re
import sys
from collections.abc import Mapping
from typing import Protocol

from actspot.core.errors import ActspotError
from actspot.core.records import Message
from actspot.triggers.packets import Packet

# Our names, which are pynput's, and X11's for the same keys.
MODIFIERS = {"ctrl": "Control_L", "shift": "Shift_L", "alt": "Alt_L", "cmd": "Super_L"}
NAMED_KEYS = {
    "left": "Left",
    "right": "Right",
    "up": "Up",
    "down": "Down",
    "page_up": "Prior",
    "page_down": "Next",
    "home": "Home",
    "end": "End",
    "space": "space",
    "enter": "Return",
    "tab": "Tab",
    "esc": "Escape",
    "backspace": "BackSpace",
    "delete": "Delete",
} | {f"f{number}": f"F{number}" for number in range(1, 13)}
_OTHER_SPELLINGS = {
    "control": "ctrl",
    "option": "alt",
    "command": "cmd",
    "super": "cmd",
    "win": "cmd",
    "return": "enter",
    "escape": "esc",
    "pageup": "page_up",
    "pagedown": "page_down",
}

Chord = tuple[str, ...]  # modifiers, then one named key or character


class Keyboard(Protocol):
    """A system's way to press keys."""

    def press(self, chord: Chord) -> None: ...

    def close(self) -> None: ...


class KeyPresser:
    """A receiver that presses a key when an action is detected."""

    name = "The keyboard"

    def __init__(self, keys: Mapping[str, str]) -> None:
        self._chords = {action: parse_chord(text) for action, text in keys.items()}
        self._keyboard = _open_keyboard(list(self._chords.values()))

    def deliver(self, packet: Packet) -> None:
        event = packet.event if isinstance(packet, Message) and packet.kind == "detected" else None
        if event and (chord := self._chords.get(event.action)):
            self._keyboard.press(chord)

    def close(self) -> None:
        self._keyboard.close()


def parse_chord(text: str) -> Chord:
    """From such as "right", "b" or "Ctrl+Shift+F5". As on a key's cap, a letter's case means nothing."""
    parts = (re.sub(r"[ -](?=\w)", "_", part.strip()) for part in re.split(r"\+(?=.)", text.strip().lower()))
    *held, key = (_OTHER_SPELLINGS.get(part, part) for part in parts)
    if not (set(held) <= MODIFIERS.keys() and (key in NAMED_KEYS or (len(key) == 1 and key.isprintable()))):
        raise ActspotError(
            f"There is no key named {text!r}. Use one character or one of {', '.join(NAMED_KEYS)}, "
            f"after any of {', '.join(name + '+' for name in MODIFIERS)}."
        )
    return (*held, key)


def prepare_keyboard() -> None:
    """Call it on the main thread before a `KeyPresser` is made on another."""
    if sys.platform == "darwin":
        from actspot.triggers.keyboard_pynput import shared_controller

        shared_controller()


def _open_keyboard(chords: list[Chord]) -> Keyboard:
    # pynput would do for Linux too, but installing it there takes a C compiler.
    if sys.platform in ("win32", "darwin"):
        from actspot.triggers.keyboard_pynput import PynputKeyboard

        return PynputKeyboard()
    from actspot.triggers.keyboard_x11 import X11Keyboard

    return X11Keyboard(chords)
