"""Text in any language, as large as its place allows."""

from functools import lru_cache

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

_CENTRED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
_SMALLEST = 14


def write(painter: QPainter, rect: QRectF, text: str, color: QColor, size: float, bold: bool = True) -> None:
    """Centred, wrapped, and smaller than `size` if it has to be."""
    painter.setFont(_fitted(painter.font().family(), text, round(rect.width()), round(rect.height()), size, bold))
    painter.setPen(color)
    painter.drawText(rect, _CENTRED | Qt.TextFlag.TextDontClip, text)


def write_pill(painter: QPainter, rect: QRectF, text: str, fill: QColor, ink: QColor, align: float = 0.5) -> None:
    """On a pill as high as `rect`, and as wide as the text needs. `align` runs from 0, the left, to 1."""
    if not text:
        return
    size = rect.height() * 0.56
    needed = QFontMetricsF(_font(painter.font().family(), size, True)).horizontalAdvance(text) + rect.height()
    width = min(needed, rect.width())
    pill = QRectF(rect.x() + align * (rect.width() - width), rect.y(), width, rect.height())
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(fill)
    painter.drawRoundedRect(pill, rect.height() / 2, rect.height() / 2)
    across, down = rect.height() / 3, rect.height() / 10
    write(painter, pill.adjusted(across, down, -across, -down), text, ink, size)


def _font(family: str, size: float, bold: bool) -> QFont:
    font = QFont(family)
    font.setPixelSize(round(size))
    font.setWeight(QFont.Weight.Bold if bold else QFont.Weight.Normal)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # the canvas is scaled
    return font


@lru_cache(maxsize=256)
def _fitted(family: str, text: str, width: int, height: int, size: float, bold: bool) -> QFont:
    while True:
        font = _font(family, size, bold)
        needed = QFontMetricsF(font).boundingRect(QRectF(0, 0, width, height), _CENTRED, text)
        if size <= _SMALLEST or (needed.width() <= width and needed.height() <= height * 1.1):
            return font
        size *= 0.92
