"""An action's prototype, as a moving figure."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from actspot.core.actions import TICK_RATE, Action
from actspot.core.arrays import Floats
from actspot.drawing.colors import faded
from actspot.drawing.skeleton import draw_skeleton
from actspot.simulation.geometry import sample

REST = 0.6  # seconds between repetitions
_REACH = 2.25  # metres from the floor to a raised hand
_TURN = 0.4  # radians; seen squarely from the front, a push or a bend would hardly move
_TRAIL = 0.5  # seconds


def draw_prototype(
    painter: QPainter, rect: QRectF, action: Action, seconds: float, color: QColor, glow: QColor, mirror: bool = False
) -> None:
    """As it is `seconds` into an endless loop. With `mirror`, a viewer can copy it as they would their reflection."""
    last = len(action.prototype) - 1
    tick = min(seconds % (last / TICK_RATE + REST) * TICK_RATE, last)
    scale = min(rect.height(), rect.width() * 1.25) / _REACH
    on_canvas = partial(_project, feet=QPointF(rect.center().x(), rect.bottom()), scale=scale, mirror=mirror)
    line = max(1.5, scale * 0.036)
    path = sample(action.prototype, np.linspace(max(tick - _TRAIL * TICK_RATE, 0), tick, 8))
    painter.setPen(QPen(faded(glow, 0.45), line, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
    for joint in action.joints:
        painter.drawPolyline(on_canvas(path[:, joint]))
    draw_skeleton(painter, on_canvas(path[-1]), color, line, driving=action.joints, glow=glow)


def _project(joints: Floats, feet: QPointF, scale: float, mirror: bool) -> list[QPointF]:
    across = (joints[:, 0] * np.cos(_TURN) - joints[:, 2] * np.sin(_TURN)) * (-scale if mirror else scale)
    heights = joints[:, 1] * scale
    return [QPointF(feet.x() + x, feet.y() - y) for x, y in zip(across.tolist(), heights.tolist(), strict=True)]
