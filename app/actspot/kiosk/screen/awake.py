"""Keeps the screen from blanking and the machine from sleeping, for as long as this process lives."""

import ctypes
import io
import logging
import os
import subprocess
import sys
from contextlib import redirect_stdout

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QGuiApplication

_WINDOWS_AWAKE = 0x80000003  # ES_CONTINUOUS | ES_DISPLAY_REQUIRED | ES_SYSTEM_REQUIRED
_RESET_MILLISECONDS = 20_000

log = logging.getLogger("actspot")


def keep_awake(owner: QObject) -> None:
    platform = QGuiApplication.platformName()
    if platform == "offscreen":
        return
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetThreadExecutionState(ctypes.c_uint(_WINDOWS_AWAKE))
    elif sys.platform == "darwin":
        subprocess.Popen(["/usr/bin/caffeinate", "-di", "-w", str(os.getpid())])
    else:
        _inhibit_screen_saver()
        if platform == "xcb":
            _keep_x_server_awake(owner)


def _inhibit_screen_saver() -> None:
    """GNOME, KDE and Xfce answer to this, on Wayland too. They lift it when our connection closes."""
    from PySide6.QtDBus import QDBusConnection, QDBusMessage

    name = "org.freedesktop.ScreenSaver"
    request = QDBusMessage.createMethodCall(name, "/org/freedesktop/ScreenSaver", name, "Inhibit")
    request.setArguments(["actspot", "The kiosk is running"])
    QDBusConnection.sessionBus().asyncCall(request)


def _keep_x_server_awake(owner: QObject) -> None:
    """A bare X server blanks the screen by itself. This counts as input, and changes no setting."""
    from Xlib import X
    from Xlib.display import Display
    from Xlib.error import DisplayError, XauthError

    try:
        with redirect_stdout(io.StringIO()):  # Xlib prints its warnings
            display = Display()
    except (DisplayError, XauthError, OSError) as error:
        log.warning("The screen may go blank: %s. Switch blanking off in the system's settings.", error)
        return

    def reset_screen_saver() -> None:
        display.force_screen_saver(X.ScreenSaverReset)
        display.flush()

    reset_screen_saver()
    timer = QTimer(owner, interval=_RESET_MILLISECONDS)
    timer.timeout.connect(reset_screen_saver)
    timer.start()
