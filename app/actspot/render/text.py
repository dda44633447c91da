"""Text in any script. OpenCV's font holds few, so Qt draws the others with the system's fonts."""

import sys
import threading
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QFont, QFontDatabase, QFontMetrics, QGuiApplication, QImage, QPainter


@lru_cache(maxsize=64)
def text_mask(text: str, pixels: int) -> NDArray[np.uint8] | None:
    """The coverage of each pixel by the text, in a font of this size. None if there are no fonts to use."""
    if not (_application() and QFontDatabase.families()):
        return None
    font = QFont()
    font.setPixelSize(max(pixels, 1))
    metrics = QFontMetrics(font)
    bounds = metrics.boundingRect(text)
    image = QImage(bounds.width() + 2, bounds.height() + 1, QImage.Format.Format_Alpha8)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setFont(font)
        painter.drawText(1 - bounds.left(), -bounds.top(), text)
    return np.array(image.constBits(), np.uint8).reshape(image.height(), -1)[:, : image.width()]


def _application() -> object:
    """Fonts need one. If any but the main thread made it, as a cluster's worker would, Qt would crash at exit."""
    if QGuiApplication.instance() or threading.current_thread() is not threading.main_thread():
        return QGuiApplication.instance()
    return QGuiApplication(["actspot", *(["-platform", "offscreen"] if sys.platform == "linux" else [])])
