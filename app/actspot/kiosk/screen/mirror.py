"""The visitors' reflection."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QLinearGradient, QPainter, QPen, QPolygonF

from actspot.core.skeleton import BONES, HEAD, HIPS, SHOULDERS, TORSO
from actspot.drawing.canvas import Viewport, draw_image, image_of
from actspot.drawing.colors import faded
from actspot.drawing.silhouette import draw_silhouette
from actspot.drawing.skeleton import draw_skeleton
from actspot.kiosk.engine.view import KioskBody, KioskView
from actspot.kiosk.screen.effects import draw_halo, draw_trail, glowing
from actspot.kiosk.screen.theme import KioskLayout, KioskTheme, part

_IMAGE_OPACITY, _DEPTH_OPACITY = 0.72, 0.3


def viewport_of(layout: KioskLayout, view: KioskView) -> Viewport:
    """The image's whole height is shown, and its sides are cropped."""
    rect = QRectF(0, 0, layout.mirror.height() * view.aspect, layout.mirror.height())
    rect.moveCenter(layout.mirror.center())
    spare = max(rect.width() - layout.mirror.width(), 0) / 2
    rect.translate(min(max((view.centre - 0.5) * rect.width(), -spare), spare), 0)
    return Viewport(rect, mirror=True)


def color_of(theme: KioskTheme, view: KioskView, body: KioskBody) -> QColor:
    """Out of a game, people have the colours that they would play in."""
    across = sorted((each for each in view.bodies if each.attended), key=lambda each: -each.box.left - each.box.right)
    order = [player.person for player in view.players] or [each.id for each in across]
    return theme.players[order.index(body.id) % 2] if body.id in order else faded(theme.text, 0.5)


def draw_mirror(painter: QPainter, theme: KioskTheme, layout: KioskLayout, view: KioskView) -> None:
    viewport = viewport_of(layout, view)
    painter.save()
    painter.setClipRect(layout.mirror)
    if view.image is not None:
        draw_image(painter, viewport.rect, image_of(view.image), mirror=True)
        painter.fillRect(layout.mirror, _veil(theme, layout, _DEPTH_OPACITY if view.in_depth else _IMAGE_OPACITY))
    with glowing(painter, layout.mirror) as glow:
        for body in view.bodies:
            _draw_glow(glow, theme, viewport, body, color_of(theme, view, body))
    for body in sorted(view.bodies, key=lambda body: -(body.distance or 0)):
        color, metre = color_of(theme, view, body), _metre(viewport, body)
        if body.silhouette is not None:
            draw_silhouette(painter, viewport, body.silhouette, color, fill=0.8 if body.attended else 0.3)
        elif view.image is None:
            _draw_shape(painter, viewport, body, color)
        else:
            joints, visible = viewport.points(body.pose.points), body.pose.visible.tolist()
            visible[HEAD] = False  # a ring would hide the face
            draw_skeleton(painter, joints, color, min(0.02 * metre, 12), visible=visible)
        for path in body.trails:
            draw_trail(painter, viewport.points(path), theme.accent, min(0.06 * metre, 34))
    painter.restore()


def _veil(theme: KioskTheme, layout: KioskLayout, opacity: float) -> QLinearGradient:
    """Dims the image, and melts it into the panel."""
    start = layout.mirror.topLeft()
    gradient = QLinearGradient(start, start + (QPointF(0, 140) if layout.portrait else QPointF(140, 0)))
    gradient.setColorAt(0, theme.background)
    gradient.setColorAt(1, faded(theme.background, 1 - opacity))
    return gradient


def _draw_glow(painter: QPainter, theme: KioskTheme, viewport: Viewport, body: KioskBody, color: QColor) -> None:
    if body.silhouette is not None:
        draw_halo(painter, part(viewport.area(body.box), -0.5, 0.93, 1.5, 1.06), color, 0.7)
    if body.glow:
        levels = np.ascontiguousarray(body.glow[0])
        image = QImage(levels.data, levels.shape[1], levels.shape[0], levels.strides[0], QImage.Format.Format_Indexed8)
        image.setColorTable(_heat(theme.trail.rgb(), theme.accent.rgb()))
        area = viewport.area(body.glow[1])
        draw_image(painter, area, image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied), mirror=True)
    for path in body.trails:
        draw_trail(painter, viewport.points(path), theme.trail, min(0.2 * _metre(viewport, body), 110))


@lru_cache(maxsize=1)
def _heat(cool: int, hot: int) -> list[int]:
    ends: NDArray[np.int_] = np.array([QColor(rgb).getRgb() for rgb in (cool, hot)])
    inks = [np.interp(np.arange(256), (110, 240), ends[:, channel]) for channel in range(3)]
    opacities = np.interp(np.arange(256), (15, 110), (0, 255))
    return [QColor(*map(int, levels)).rgba() for levels in zip(*inks, opacities, strict=True)]


def _draw_shape(painter: QPainter, viewport: Viewport, body: KioskBody, color: QColor) -> None:
    """A silhouette made from a pose, for a webcam whose image is withheld."""
    joints, visible, metre = viewport.points(body.pose.points), body.pose.visible, _metre(viewport, body)
    painter.setPen(QPen(color, 0.12 * metre, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
    painter.setBrush(color)
    painter.drawPolygon(QPolygonF([joints[joint] for joint in SHOULDERS + HIPS[::-1]]))
    for one, other in BONES:
        if visible[other]:
            painter.drawLine(joints[one], joints[other])
    painter.drawEllipse(joints[HEAD] - QPointF(0, 0.03 * metre), 0.04 * metre, 0.06 * metre)


def _metre(viewport: Viewport, body: KioskBody) -> float:
    """Roughly, in canvas units."""
    ends = (viewport.point(*body.pose.points[pair].mean(0).tolist()) for pair in (SHOULDERS, HIPS))
    return max(QLineF(*ends).length() / TORSO, 60)
