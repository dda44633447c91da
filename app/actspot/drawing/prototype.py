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
REACH = 2.25  # metres from the floor to a raised hand
_TURN = 0.4  # radians; seen squarely from the front, a push or a bend would hardly move
_TRAIL = 0.5  # seconds


def prototype_joints(action: Action, seconds: float | Floats) -> Floats:
    """(..., 13, 3) metres, `seconds` into an endless loop, and turned a little."""
    period = (len(action.prototype) - 1) / TICK_RATE + REST
    joints = sample(action.prototype, np.minimum(np.mod(seconds, period) * TICK_RATE, len(action.prototype) - 1))
    cosine, sine = np.cos(_TURN), np.sin(_TURN)
    return np.asarray(joints @ np.array([(cosine, 0, sine), (0, 1, 0), (-sine, 0, cosine)]), np.float32)


def draw_prototype(
    painter: QPainter, rect: QRectF, action: Action, seconds: float, color: QColor, glow: QColor, mirror: bool = False
) -> None:
    """As a stick figure, with the recent path of the joints that move most. `mirror` makes it a reflection."""
    seconds %= (len(action.prototype) - 1) / TICK_RATE + REST
    scale = min(rect.height(), rect.width() * 1.25) / REACH
    on_canvas = partial(_project, feet=QPointF(rect.center().x(), rect.bottom()), scale=scale, mirror=mirror)
    line = max(1.5, scale * 0.036)
    path = prototype_joints(action, np.linspace(max(seconds - _TRAIL, 0), seconds, 8, dtype=np.float32))
    painter.setPen(QPen(faded(glow, 0.45), line, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
    for joint in action.joints:
        painter.drawPolyline(on_canvas(path[:, joint]))
    draw_skeleton(painter, on_canvas(path[-1]), color, line, highlighted=action.joints, glow=glow)


def _project(joints: Floats, feet: QPointF, scale: float, mirror: bool) -> list[QPointF]:
    return [QPointF(feet.x() + x * (-scale if mirror else scale), feet.y() - y * scale) for x, y, _ in joints.tolist()]
