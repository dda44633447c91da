"""A joint's angle, drawn on the body."""

from collections.abc import Sequence
from math import copysign, cos, radians

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from actspot.core.skeleton import HIPS, SHOULDERS
from actspot.drawing.colors import NEAR_BLACK, faded
from actspot.drawing.tags import draw_tag, sized
from actspot.kinematics.angles import CHAINS, SIDES, TRUNK


def side_color(angle: str) -> QColor:
    """Blue for the left and orange for the right, which people with any colour vision tell apart."""
    return QColor("#ffa04d" if angle.startswith("right") else "#5ab0ff")


def draw_angle(painter: QPainter, joints: Sequence[QPointF], angle: str, degrees: float, within: QRectF) -> None:
    """A wedge from where the limb would be at 0 degrees to where it is, and the figure beside it."""
    side, _, joint = angle.rpartition("_")
    if joint == TRUNK:
        vertex, end = ((joints[left] + joints[right]) / 2 for left, right in (HIPS, SHOULDERS))
        zero = QLineF(vertex, vertex - QPointF(0, 1))
    else:
        start, vertex, end = (joints[pair[SIDES.index(side)]] for pair in CHAINS[joint])
        zero = QLineF(vertex, start) if joint == "shoulder" else QLineF(vertex, vertex * 2 - start)
    limb, color = QLineF(vertex, end), side_color(angle)
    radius, sweep = max(0.5 * limb.length(), 12), (zero.angleTo(limb) + 180) % 360 - 180
    painter.setPen(QPen(color, 1.5, c=Qt.PenCapStyle.RoundCap))
    painter.setBrush(faded(color, 0.3))
    circle = QRectF(vertex.x() - radius, vertex.y() - radius, 2 * radius, 2 * radius)
    painter.drawPie(circle, round(16 * zero.angle()), round(16 * sweep))
    pixels = max(12, within.height() / 36)
    painter.setFont(sized(painter.font(), pixels, bold=True))
    # Beyond the wedge, and one above the other, since from the side both limbs are in one place.
    outward = copysign(radius + 2.4 * pixels, cos(radians(zero.angle() + sweep / 2)))
    beside = vertex + QPointF(outward, 1.2 * pixels * (1 if side == "right" else -1))
    draw_tag(painter, f"{side[:1].upper()} {degrees:.0f}°".strip(), beside, within, color, NEAR_BLACK)
