"""A stick figure, for people and prototypes alike."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from actspot.core.skeleton import BONES, HEAD, JOINT_COUNT, SHOULDERS
from actspot.drawing.colors import HIGHLIGHT, faded

_HEAD_RADIUS = 3.2  # in line widths


def draw_skeleton(
    painter: QPainter,
    joints: Sequence[QPointF],
    color: QColor,
    line: float,
    *,
    visible: Sequence[bool] = (True,) * JOINT_COUNT,
    highlighted: Collection[int] = (),
    glow: QColor = HIGHLIGHT,
) -> None:
    """The `highlighted` joints glow."""
    bones = [QLineF(joints[one], joints[other]) for one, other in BONES if visible[one] and visible[other]]
    radius = _HEAD_RADIUS * line
    if visible[HEAD] and all(visible[shoulder] for shoulder in SHOULDERS):
        neck = QLineF(QLineF(*(joints[shoulder] for shoulder in SHOULDERS)).center(), joints[HEAD])
        if neck.length() > radius:
            neck.setLength(neck.length() - radius)
            bones.append(neck)
    painter.setPen(QPen(color, line, c=Qt.PenCapStyle.RoundCap))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if bones:
        painter.drawLines(bones)
    if visible[HEAD]:
        painter.drawEllipse(joints[HEAD], radius, radius)
    painter.setPen(Qt.PenStyle.NoPen)
    for joint, point in enumerate(joints):
        if not visible[joint]:
            continue
        if joint in highlighted:
            painter.setBrush(faded(glow, 0.3))
            painter.drawEllipse(point, 3.4 * line, 3.4 * line)
        if joint != HEAD:
            size = line * (1.7 if joint in highlighted else 1.05)
            painter.setBrush(glow if joint in highlighted else color)
            painter.drawEllipse(point, size, size)
