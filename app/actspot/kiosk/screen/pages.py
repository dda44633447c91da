"""Paints a view: the whole screen."""

from math import sin

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from actspot.drawing.canvas import painting
from actspot.drawing.colors import faded
from actspot.drawing.tags import draw_spinner
from actspot.kiosk.engine.view import KioskView
from actspot.kiosk.screen.effects import draw_embers, draw_halo
from actspot.kiosk.screen.figures import draw_figure
from actspot.kiosk.screen.mirror import draw_mirror
from actspot.kiosk.screen.overlays import draw_overlays
from actspot.kiosk.screen.panel import draw_panel, turn_of
from actspot.kiosk.screen.text import write, write_pill
from actspot.kiosk.screen.theme import KioskLayout, KioskTheme, part

_BADGE, _MARGIN = 64, 28


def backdrop(theme: KioskTheme, layout: KioskLayout, scale: float) -> QImage:
    """It never changes, and its gradients are slow to paint."""
    image = QImage((layout.whole.size() * scale).toSize(), QImage.Format.Format_RGB32)
    image.fill(theme.background)
    with painting(image) as painter:
        whole = QRectF(image.rect())
        draw_halo(painter, part(whole, -0.5, -0.6, 0.6, 0.9), theme.players[1], 0.26)
        draw_halo(painter, part(whole, 0.35, 0.2, 1.5, 1.7), theme.players[0], 0.22)
    return image


def draw_page(painter: QPainter, theme: KioskTheme, layout: KioskLayout, view: KioskView, seconds: float) -> None:
    """Over the backdrop. `seconds` drives the animations that need no source."""
    if view.phase in ("starting", "waiting"):
        _draw_pause(painter, theme, layout.whole, view, seconds)
    elif view.phase == "attract":
        _draw_invitation(painter, theme, layout, view, seconds)
    else:
        draw_mirror(painter, theme, layout, view)
        draw_overlays(painter, theme, layout, view)
        draw_panel(painter, theme, layout, view)
    _draw_badges(painter, theme, layout, view)


def _draw_pause(painter: QPainter, theme: KioskTheme, whole: QRectF, view: KioskView, seconds: float) -> None:
    draw_embers(painter, whole, theme.players, seconds)
    spinner = QRectF(0, 0, 170, 170)
    spinner.moveCenter(part(whole, 0, 0.36, 1, 0.36).center())
    draw_spinner(painter, spinner, theme.accent, seconds)
    write(painter, part(whole, 0.08, 0.47, 0.92, 0.67), theme.config.text_for(view.phase), theme.text, 110)
    write(painter, part(whole, 0.1, 0.7, 0.9, 0.82), view.reason, faded(theme.text, 0.6), 34, bold=False)


def _draw_invitation(
    painter: QPainter, theme: KioskTheme, layout: KioskLayout, view: KioskView, seconds: float
) -> None:
    whole, config = layout.whole, theme.config
    draw_embers(painter, whole, [theme.accent, *theme.players], seconds)
    if layout.portrait:
        positions = (-0.08, 0.5, 0.4, 0.75), (0.6, 0.5, 1.08, 0.75), (0.04, 0.3, 0.96, 0.82)
        words = (0.05, 0.05, 0.95, 0.26), (0.05, 0.26, 0.95, 0.33), (0.05, 0.85, 0.95, 0.92)
    else:
        positions = (0.02, 0.28, 0.32, 0.82), (0.68, 0.28, 0.98, 0.82), (0.3, 0.22, 0.7, 0.85)
        words = (0.16, 0.02, 0.84, 0.2), (0.16, 0.19, 0.84, 0.29), (0.33, 0.87, 0.67, 0.97)
    figures, (title, detail, name) = ([part(whole, *edges) for edges in each] for each in (positions, words))
    for index, (rect, color) in enumerate(zip(figures, [*theme.players, theme.text], strict=True)):
        action, elapsed = turn_of(config, seconds + index * 1.7, index / len(figures))
        draw_figure(painter, theme, rect, action, elapsed, color)
    write(painter, title.translated(0, 6 * sin(seconds * 1.6)), config.text_for("invite"), theme.text, 170)
    write_pill(painter, name, config.title(action.name), theme.accent, theme.background)
    write(painter, detail, config.text_for("invite_detail"), theme.accent, 76, bold=False)


def _draw_badges(painter: QPainter, theme: KioskTheme, layout: KioskLayout, view: KioskView) -> None:
    """The logo, the day's best, and the word that this is no camera."""
    whole, text_for, shade = layout.whole, theme.config.text_for, faded(theme.background, 0.75)
    strip = QRectF(_MARGIN, whole.bottom() - _BADGE - _MARGIN, whole.width() - 2 * _MARGIN, _BADGE)
    share = 0.5 if layout.portrait else 0.31
    if view.stand_in:
        write_pill(painter, part(strip, 1 - share, 0, 1, 1), text_for(view.stand_in), shade, theme.text, align=1)
    if view.best and view.phase != "round":  # the clock is there
        write_pill(
            painter, part(strip, 0, 0, share - 0.02, 1), text_for("best", score=view.best), shade, theme.accent, align=0
        )
    if theme.logo:
        size = theme.logo.size().toSizeF().scaled(280, 84, Qt.AspectRatioMode.KeepAspectRatio)
        painter.drawImage(QRectF(_MARGIN, _MARGIN, size.width(), size.height()), theme.logo)
