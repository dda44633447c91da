"""Short texts on rounded tags."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from actspot.drawing.colors import NEAR_BLACK, NEAR_WHITE, faded

SHADE = faded(NEAR_BLACK, 0.82)
_PADDING, _ICON = 0.42, 0.7  # of a tag's height


def sized(font: QFont, pixels: float, bold: bool = False) -> QFont:
    font = QFont(font)
    font.setPixelSize(max(round(pixels), 1))
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return font


def draw_text(
    painter: QPainter, rect: QRectF, text: str, color: QColor, align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft
) -> None:
    """One line, shortened to fit."""
    painter.setPen(color)
    fitted = QFontMetricsF(painter.font()).elidedText(text, Qt.TextElideMode.ElideRight, rect.width() + 1)
    painter.drawText(rect, align | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, fitted)


def place_tag(painter: QPainter, text: str, at: QPointF, within: QRectF, icon: bool = False) -> QRectF:
    """In the painter's font, centred on `at` or as near as keeps it `within`."""
    metrics = QFontMetricsF(painter.font())
    height = round(metrics.height() * 1.2 + 6)
    width = min(metrics.horizontalAdvance(text) + height * (2 * _PADDING + _ICON * icon), within.width())
    left = max(within.left(), min(at.x() - width / 2, within.right() - width))
    top = max(within.top(), min(at.y() - height / 2, within.bottom() - height))
    return QRectF(round(left), round(top), width, height)


def draw_tag(
    painter: QPainter,
    text: str,
    at: QPointF,
    within: QRectF,
    fill: QColor = SHADE,
    foreground: QColor = NEAR_WHITE,
    *,
    icon: bool = False,
) -> QRectF:
    """Where `place_tag` says. Returns the square that is left for an `icon`."""
    tag = place_tag(painter, text, at, within, icon)
    height = tag.height()
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(fill)
    painter.drawRoundedRect(tag, height * 0.3, height * 0.3)
    draw_text(painter, tag.adjusted(height * (_PADDING + _ICON * icon), 0, -height * _PADDING, 0), text, foreground)
    return QRectF(tag.left() + height * _PADDING, tag.top() + height / 4, height / 2, height / 2)


def draw_spinner(painter: QPainter, rect: QRectF, color: QColor, seconds: float) -> None:
    pen = painter.pen()
    pen.setStyle(Qt.PenStyle.SolidLine)
    pen.setColor(color)
    pen.setWidthF(rect.width() / 7)
    painter.save()
    painter.setPen(pen)
    painter.drawArc(rect, -round(seconds % 1 * 360 * 16), 270 * 16)
    painter.restore()
