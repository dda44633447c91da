"""What is drawn over the mirror: names of actions, arrows, scores and the countdown."""

from math import ceil, sin

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from actspot.drawing.colors import faded
from actspot.kiosk.engine.view import KioskView
from actspot.kiosk.screen.effects import draw_burst
from actspot.kiosk.screen.mirror import color_of, viewport_of
from actspot.kiosk.screen.text import write, write_pill
from actspot.kiosk.screen.theme import KioskLayout, KioskTheme, part

_CHEER = 1.6  # seconds


def draw_overlays(painter: QPainter, theme: KioskTheme, layout: KioskLayout, view: KioskView) -> None:
    if view.phase in ("greet", "guide", "mirror"):
        _draw_names(painter, theme, layout, view)
    else:
        _draw_scores(painter, theme, layout, view)
    if view.phase == "guide":
        _draw_spot(painter, theme, viewport_of(layout, view).point(view.centre, 0.85), view.elapsed)
    elif view.phase == "result":
        for index, across in enumerate((0.25, 0.75, 0.5)):
            centre = part(layout.mirror, across, 0.4, across, 0.4).center()
            draw_burst(painter, centre, [theme.accent, *theme.players], (view.elapsed + 0.7 * index) / 1.8 % 1.2, 420)


def draw_clock(painter: QPainter, theme: KioskTheme, rect: QRectF, remaining: float, share: float) -> None:
    """A ring that empties, round the seconds that are left."""
    side = min(rect.width(), rect.height())
    ring = QRectF(0, 0, side * 0.9, side * 0.9)
    ring.moveCenter(rect.center())
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(faded(theme.text, 0.16), side * 0.08))
    painter.drawEllipse(ring)
    painter.setPen(QPen(theme.accent, side * 0.08, c=Qt.PenCapStyle.RoundCap))
    painter.drawArc(ring, 90 * 16, round(share * 360 * 16))
    write(painter, part(ring, 0.12, 0.08, 0.88, 0.92), str(max(ceil(remaining), 1)), theme.text, side * 0.55)


def draw_arrow(painter: QPainter, theme: KioskTheme, rect: QRectF, view: KioskView) -> None:
    """Chevrons that run the way to go. Forwards is up, as on a road sign."""
    turn = {"step_right": 0, "step_back": 90, "step_left": 180}.get(view.step or "", 270)
    side = min(rect.width(), rect.height()) * 0.22
    painter.save()
    painter.translate(rect.center())
    painter.rotate(turn)
    for index in range(3):
        ink = faded(theme.accent, 0.72 + 0.28 * sin(view.elapsed * 7 - index * 1.3))
        painter.setPen(QPen(ink, side * 0.42, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
        tip = (index - 0.6) * side * 1.2
        painter.drawPolyline([QPointF(tip - side, -side * 1.1), QPointF(tip, 0), QPointF(tip - side, side * 1.1)])
    painter.restore()


def _draw_spot(painter: QPainter, theme: KioskTheme, centre: QPointF, seconds: float) -> None:
    painter.setBrush(faded(theme.accent, 0.16))
    painter.setPen(QPen(faded(theme.accent, 0.7 + 0.3 * sin(seconds * 5)), 10))
    painter.drawEllipse(centre, 230, 50)


def _draw_names(painter: QPainter, theme: KioskTheme, layout: KioskLayout, view: KioskView) -> None:
    viewport, mirror = viewport_of(layout, view), layout.mirror
    named = [body for body in view.bodies if body.action]
    for body in named:
        area = viewport.area(body.box)
        rect = QRectF(0, 0, mirror.width() * (0.9 if len(view.bodies) == 1 else 0.47), 140)
        rect.moveCenter(area.center())
        rect.moveTop(max(area.top() - 190, mirror.top() + 40))
        rect.moveLeft(min(max(rect.left(), mirror.left() + 20), mirror.right() - rect.width() - 20))
        write_pill(painter, rect, theme.config.title(body.action or ""), color_of(theme, view, body), theme.background)


def _draw_scores(painter: QPainter, theme: KioskTheme, layout: KioskLayout, view: KioskView) -> None:
    viewport, text_for, together = viewport_of(layout, view), theme.config.text_for, len(view.players) > 1
    for index, player in enumerate(view.players):
        middle = (0.27, 0.73)[index] if together else 0.5
        card = part(layout.mirror, middle - 0.17, 0.03, middle + 0.17, 0.19 if together else 0.16)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.players[index])
        painter.drawRoundedRect(card, 44, 44)
        if together:
            write(
                painter, part(card, 0.05, 0.04, 0.95, 0.34), text_for("player", player=index + 1), theme.background, 44
            )
        write(painter, part(card, 0.05, 0.28 * together, 0.95, 1), str(player.score), theme.background, 112)
        share = (view.time - player.gained_at) / _CHEER
        if player.gained and share < 1 and view.phase != "result":
            centre = viewport.point(player.position, 0.5)
            draw_burst(painter, centre, [theme.accent, theme.players[index], theme.text], share, 380)
            rect = QRectF(centre.x() - 220, centre.y() - 70 - 160 * share, 440, 150)
            write_pill(painter, rect, text_for("points", points=player.gained), theme.accent, theme.background)
