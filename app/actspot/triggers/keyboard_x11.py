"""Key presses on Linux, through the X server's XTEST extension."""

import io
import logging
import os
from contextlib import redirect_stdout, suppress

from Xlib import XK, X
from Xlib.display import Display
from Xlib.error import ConnectionClosedError, DisplayError, XauthError
from Xlib.ext.xtest import fake_input

from actspot.core.errors import ActspotError
from actspot.triggers.keys import MODIFIERS, NAMED_KEYS, Chord

log = logging.getLogger("actspot")


class X11Keyboard:
    """Presses keys on the X display that DISPLAY names."""

    def __init__(self, chords: list[Chord]) -> None:
        try:
            with redirect_stdout(io.StringIO()):  # Xlib prints warnings where the events go
                self._display = Display()
        except (DisplayError, XauthError, ConnectionClosedError, OSError) as error:
            raise ActspotError(
                "Key presses need an X11 desktop. Run actspot on one, or set DISPLAY to reach it."
            ) from error
        try:
            self._codes = {chord: [code for name in chord for code in self._key_codes(name)] for chord in chords}
        except ActspotError:
            self.close()
            raise
        if os.environ.get("WAYLAND_DISPLAY"):
            log.warning("On Wayland, key presses may reach only X11 programs. Log in to an X11 session if they miss.")

    def press(self, chord: Chord) -> None:
        for code in self._codes[chord]:
            fake_input(self._display, X.KeyPress, code)
        for code in reversed(self._codes[chord]):
            fake_input(self._display, X.KeyRelease, code)
        self._display.sync()

    def close(self) -> None:
        with suppress(ConnectionClosedError):
            self._display.close()

    def _key_codes(self, name: str) -> list[int]:
        """The key, after Shift if the layout has the character on that level."""
        symbol = ord(name) if len(name) == 1 else XK.string_to_keysym((MODIFIERS | NAMED_KEYS)[name])
        for code, level in self._display.keysym_to_keycodes(symbol):
            if level < 2:
                return [*self._key_codes("shift"), code] if level else [code]
        raise ActspotError(f"This keyboard layout has no key for {name!r}. Choose another key.")
