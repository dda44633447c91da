"""Glows, sparks and trails."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import ceil

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QRadialGradient

from actspot.drawing.canvas import draw_image, painting
from actspot.drawing.colors import faded

_COARSENESS = 8  # canvas units to a pixel of a glow
_SMOOTHLY = Qt.AspectRatioMode.IgnoreAspectRatio, Qt.TransformationMode.SmoothTransformation
_SPARKS = np.random.default_rng(0).random((70, 4)).tolist()


@contextmanager
def glowing(painter: QPainter, rect: QRectF) -> Iterator[QPainter]:
    """A painter with the same coordinates, whose work is laid over `rect` as a blur."""
    size = ceil(rect.width() / _COARSENESS), ceil(rect.height() / _COARSENESS)
    layer = QImage(*size, QImage.Format.Format_ARGB32_Premultiplied)
    layer.fill(0)
    with painting(layer) as coarse:
        coarse.scale(size[0] / rect.width(), size[1] / rect.height())
        coarse.translate(-rect.topLeft())
        yield coarse
    draw_image(painter, rect, layer.scaled(size[0] // 3 + 1, size[1] // 3 + 1, *_SMOOTHLY).scaled(*size, *_SMOOTHLY))


def draw_halo(painter: QPainter, rect: QRectF, color: QColor, opacity: float) -> None:
    gradient = QRadialGradient(0.5, 0.5, 0.5)
    gradient.setCoordinateMode(QRadialGradient.CoordinateMode.ObjectMode)
    for stop, share in ((0, 1), (0.35, 0.62), (0.7, 0.16), (1, 0)):
        gradient.setColorAt(stop, faded(color, opacity * share))
    painter.fillRect(rect, gradient)


def draw_trail(painter: QPainter, path: Sequence[QPointF], color: QColor, width: float) -> None:
    """A comet's tail, with its head at the path's end."""
    for index in range(1, len(path)):
        age = (index + 1) / len(path)
        painter.setPen(QPen(faded(color, min(age * 1.3, 1)), width * age, c=Qt.PenCapStyle.RoundCap))
        painter.drawLine(path[index - 1], path[index])


def draw_embers(painter: QPainter, rect: QRectF, colors: Sequence[QColor], seconds: float) -> None:
    """Specks that drift up through `rect` for ever."""
    painter.setPen(Qt.PenStyle.NoPen)
    for index, (x, y, speed, size) in enumerate(_SPARKS):
        height = (y + seconds * (0.015 + 0.04 * speed)) % 1
        painter.setBrush(faded(colors[index % len(colors)], 0.6 * np.sin(np.pi * height) * size))
        across = rect.x() + x * rect.width() + 30 * np.sin(seconds * speed + index)
        painter.drawEllipse(QPointF(across, rect.bottom() - height * rect.height()), 2 + 6 * size, 2 + 6 * size)


def draw_burst(painter: QPainter, centre: QPointF, colors: Sequence[QColor], share: float, reach: float) -> None:
    """Confetti, `share` of the way through its flight."""
    painter.setPen(Qt.PenStyle.NoPen)
    for index, (turn, speed, _, size) in enumerate(_SPARKS if 0 <= share < 1 else ()):
        far = reach * (0.3 + 0.7 * speed) * (1 - 0.8 * (1 - share) ** 3)
        flight = QPointF(far * np.cos(2 * np.pi * turn), far * np.sin(2 * np.pi * turn) + 0.3 * reach * share**2)
        painter.setBrush(faded(colors[index % len(colors)], 1 - share**2))
        painter.drawEllipse(centre + flight, 5 + 11 * size, 5 + 11 * size)
