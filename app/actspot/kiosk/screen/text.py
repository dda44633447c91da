"""Text in any language, as large as its place allows, and readable over any picture."""

from functools import lru_cache

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter

from actspot.drawing.canvas import image_over, painting

_CENTRED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
_SMALLEST = 14
_HALO = 32  # pixels


class TextPainter:
    """Draws text in a soft halo of the `background` colour or, with `plates`, on a plate of it."""

    def __init__(self, family: str, background: QColor, plates: bool = False) -> None:
        self._family, self._background, self._plates = family, background, plates
        self._image = lru_cache(maxsize=24)(self._render)

    def write(self, painter: QPainter, rect: QRectF, text: str, color: QColor, size: float, bold: bool = False) -> None:
        """Centred, wrapped, and smaller than `size` if it has to be."""
        if text:
            image = self._image(
                text, round(rect.width()), round(rect.height()), size, bold, color.rgb(), not self._plates
            )
            if self._plates:
                plate = QRectF(0, 0, image.width() - 2 * _HALO + 44, image.height() - 2 * _HALO + 4)
                plate.moveCenter(rect.center())
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(self._background)
                painter.drawRoundedRect(plate, 20, 20)
            _draw_centred(painter, rect, image)

    def pill_width(self, text: str, height: float) -> float:
        return QFontMetricsF(_font(self._family, height * 0.52, True)).horizontalAdvance(text) + height

    def write_pill(
        self,
        painter: QPainter,
        rect: QRectF,
        text: str,
        fill: QColor,
        foreground: QColor | None = None,
        align: float = 0.5,
    ) -> None:
        """On a pill as high as `rect`, and as wide as the text needs. `align` runs from 0, the left, to 1."""
        if not text:
            return
        height = rect.height()
        width = min(self.pill_width(text, height), rect.width())
        pill = QRectF(rect.x() + align * (rect.width() - width), rect.y(), width, height)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(fill)
        painter.drawRoundedRect(pill, height / 2, height / 2)
        rgb = (foreground or self._background).rgb()
        _draw_centred(
            painter,
            pill,
            self._image(text, round(width - height * 0.7), round(height * 0.9), height * 0.52, True, rgb, False),
        )

    def _render(self, text: str, width: int, height: int, size: float, bold: bool, rgb: int, halo: bool) -> QImage:
        box = QRectF(0, 0, width, height)
        while True:
            font = _font(self._family, size, bold)
            needed = QFontMetricsF(font).boundingRect(box, _CENTRED, text)
            if size <= _SMALLEST or (needed.width() <= width and needed.height() <= height):
                break
            size *= 0.93
        shape = [
            round(min(one, other)) + 2 * _HALO for one, other in ((needed.height(), height), (needed.width(), width))
        ]
        pixels = np.zeros((*shape, 4), np.uint8)
        image = image_over(pixels, premultiplied=True)
        box.moveCenter(QRectF(image.rect()).center())

        def letters() -> None:
            with painting(image) as painter:
                painter.setFont(font)
                painter.setPen(QColor(rgb))
                painter.drawText(box, _CENTRED | Qt.TextFlag.TextDontClip, text)

        letters()
        if halo:
            near = cv2.dilate(pixels[..., 3].copy(), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7)))
            far = cv2.blur(cv2.blur(cv2.dilate(near, np.ones((15, 15), np.uint8)), (21, 21)), (21, 21))
            alpha = np.maximum(cv2.blur(near, (3, 3)) * np.float32(0.95), far * np.float32(0.7))
            background = self._background
            pixels[:] = alpha[..., None] * np.array(
                [background.blueF(), background.greenF(), background.redF(), 1], np.float32
            )
            letters()
        return image.copy()


def _draw_centred(painter: QPainter, rect: QRectF, image: QImage) -> None:
    painter.drawImage((rect.center() - QPointF(image.width(), image.height()) / 2).toPoint(), image)


def _font(family: str, size: float, bold: bool) -> QFont:
    font = QFont(family)
    font.setPixelSize(round(size))
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # the canvas may be scaled
    return font
