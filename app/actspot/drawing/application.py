"""The Qt application, as the app and the kiosk both set it up."""

import sys
from importlib.resources import files

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from actspot.core.allocator import share_heaps

SWITCH_INTERVAL = 0.001  # seconds; at Python's 5 ms, a frame waits that long at each thread that it passes


def application() -> QApplication:
    share_heaps()
    app = QApplication.instance() or QApplication(["actspot"])
    assert isinstance(app, QApplication)
    app.setApplicationName("actspot")
    app.setDesktopFileName("actspot")
    app.setStyle("Fusion")  # the one style that takes a palette on every system
    sys.setswitchinterval(SWITCH_INTERVAL)
    return app


def app_icon() -> QIcon:
    return QIcon(str(files("actspot.drawing") / "actspot.svg"))
