"""A person's motion maps, as glowing heat."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QPainter, QTransform

from actspot.drawing.canvas import image_of
from actspot.simulation.geometry import sample

VIEWS = ("Front", "Side", "Top")
_HEAT = [(11, 13, 18), (34, 30, 92), (136, 52, 150), (236, 88, 96), (255, 184, 72), (255, 250, 220)]
_PALETTE = sample(np.array(_HEAT, np.float32), np.linspace(0, 1, 256) ** 0.75 * (len(_HEAT) - 1)).astype(np.uint8)


def draw_edmm(painter: QPainter, rect: QRectF, edmm: NDArray[np.uint8] | None, view: int, mirror: bool = False) -> None:
    """One of `VIEWS` of `Person.edmm`, as a rounded tile; an empty one for None."""
    levels = np.zeros((1, 1), np.uint8) if edmm is None else edmm[view]
    if mirror and VIEWS[view] != "Side":
        levels = levels[:, ::-1]
    levels = np.pad(levels, 1, "edge")  # or smoothing would wrap round to the other edge
    height, width = levels.shape
    transform = (
        QTransform().translate(rect.x(), rect.y()).scale(rect.width() / (width - 2), rect.height() / (height - 2))
    )
    brush = QBrush(image_of(_PALETTE[levels]))
    brush.setTransform(transform.translate(-1, -1))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(brush)
    painter.drawRoundedRect(rect, rect.width() / 14, rect.width() / 14)
