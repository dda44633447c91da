"""Painters, images and where images go."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPaintDevice, QPainter

from actspot.core.arrays import Floats
from actspot.core.records import Box


@contextmanager
def painting(device: QPaintDevice) -> Iterator[QPainter]:
    painter = QPainter(device)
    try:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        yield painter
    finally:
        painter.end()


def image_of(pixels: NDArray[np.uint8]) -> QImage:
    """A copy of a grey (H, W) or RGB (H, W, 3) array, in the format that Qt scales fastest."""
    pixels = np.ascontiguousarray(pixels)
    layout = QImage.Format.Format_RGB888 if pixels.ndim == 3 else QImage.Format.Format_Grayscale8
    borrowed = QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], layout)
    return borrowed.convertToFormat(QImage.Format.Format_RGB32)


def image_over(pixels: NDArray[np.uint8], premultiplied: bool = False) -> QImage:
    """An image that shares the memory of a (H, W, 4) BGRA array, which must outlive it."""
    layout = QImage.Format.Format_ARGB32_Premultiplied if premultiplied else QImage.Format.Format_RGB32
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], layout)


@dataclass(frozen=True)
class Viewport:
    """Where an image is on the canvas. It maps positions in the image, so that text need not be mirrored."""

    rect: QRectF
    mirror: bool = False

    def points(self, positions: Floats) -> list[QPointF]:
        return [self.point(x, y) for x, y in positions.tolist()]

    def point(self, x: float, y: float) -> QPointF:
        rect = self.rect
        return QPointF(rect.left() + (1 - x if self.mirror else x) * rect.width(), rect.top() + y * rect.height())

    def box(self, area: QRectF) -> Box:
        """The part of the image that lies under `area`."""
        area, rect = area.normalized(), self.rect
        xs = ((x - rect.left()) / rect.width() for x in (area.left(), area.right()))
        left, right = sorted(1 - x if self.mirror else x for x in xs)
        top, bottom = ((y - rect.top()) / rect.height() for y in (area.top(), area.bottom()))
        return Box(*(min(max(edge, 0.0), 1.0) for edge in (left, top, right, bottom)))

    def area(self, box: Box) -> QRectF:
        return QRectF(self.point(box.left, box.top), self.point(box.right, box.bottom)).normalized()


def draw_image(painter: QPainter, rect: QRectF, image: QImage, mirror: bool = False) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # with it, Qt takes a far slower path
    if mirror:
        painter.translate(rect.left() + rect.right(), 0)
        painter.scale(-1, 1)
    painter.drawImage(rect, image)
    painter.restore()


def arrange(area: QRectF, aspects: list[float], gap: float) -> list[QRectF]:
    """Images side by side or one above another, whichever makes them larger, in the middle of `area`."""
    gaps = gap * (len(aspects) - 1)
    height = max(min(area.height(), (area.width() - gaps) / sum(aspects)), 1)
    width = max(min(area.width(), (area.height() - gaps) / sum(1 / aspect for aspect in aspects)), 1)
    in_row = sum(height * height * aspect for aspect in aspects) >= sum(width * width / aspect for aspect in aspects)
    sizes = [(height * aspect, height) if in_row else (width, width / aspect) for aspect in aspects]
    total = sum(size[not in_row] for size in sizes) + gaps
    x = area.center().x() - (total if in_row else width) / 2
    y = area.center().y() - (height if in_row else total) / 2
    rects = []
    for w, h in sizes:
        rects.append(QRectF(round(x), round(y), round(w), round(h)))
        x, y = (x + w + gap, y) if in_row else (x, y + h + gap)
    return rects
