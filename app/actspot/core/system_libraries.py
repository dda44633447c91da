"""Linux libraries that Python wheels need but do not bring. Without them an import fails obscurely, or Qt aborts."""

import ctypes
import os
import sys
from functools import cache

from actspot.core.errors import ActspotError

# The library's package on Debian and Ubuntu, and on Fedora.
PACKAGES = {
    "libEGL.so.1": ("libegl1", "libglvnd-egl"),
    "libGL.so.1": ("libgl1", "libglvnd-glx"),
    "libGLESv2.so.2": ("libgles2", "libglvnd-gles"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
}
_OPENCV = ("libGL.so.1", "libglib-2.0.so.0")
_MEDIAPIPE = (*_OPENCV, "libEGL.so.1", "libGLESv2.so.2")
_QT = (*_OPENCV, "libEGL.so.1", "libdbus-1.so.3", "libfontconfig.so.1", "libxkbcommon.so.0")
_QT_ON_X11 = tuple(name for name in PACKAGES if "xcb" in name or "x11" in name)


@cache
def check_opencv() -> None:
    _require("OpenCV", _OPENCV)


def check_mediapipe() -> None:
    _require("Finding people in colour pictures", _MEDIAPIPE)


def check_qt() -> None:
    """Call before importing Qt."""
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    _require("The desktop app", _QT + _QT_ON_X11 if platform.startswith("xcb") else _QT)


def check_display(user: str) -> None:
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise ActspotError(f"There is no display for {user}. Run it on a desktop, or use `actspot detect SOURCE`.")


def check_for_tests() -> None:
    """The tests draw off screen, and need all else."""
    _require("The test suite", (*_MEDIAPIPE, *_QT))


def _require(user: str, libraries: tuple[str, ...]) -> None:
    missing = [name for name in dict.fromkeys(libraries) if sys.platform == "linux" and not _loads(name)]
    if missing:
        debian, fedora = (" ".join(names) for names in zip(*(PACKAGES[name] for name in missing), strict=True))
        raise ActspotError(
            f"{user} needs {', '.join(missing)}. Run `sudo apt install {debian}` (Fedora: `sudo dnf install {fedora}`)."
        )


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
