"""The figure that shows an action, in neon."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from actspot.core.actions import Action
from actspot.drawing.colors import faded
from actspot.drawing.prototype import draw_prototype
from actspot.kiosk.screen.effects import draw_halo, glowing
from actspot.kiosk.screen.theme import KioskTheme, part

_ECHOES, _ECHO_SECONDS = 9, 0.07


def draw_figure(
    painter: QPainter, theme: KioskTheme, rect: QRectF, action: Action, seconds: float, color: QColor
) -> None:
    """Mirrored, so that it is copied as a reflection would be. Its recent past glows behind it, as in an EDMM."""
    with glowing(painter, part(rect, -0.2, -0.12, 1.2, 1.1)) as glow:
        draw_halo(glow, part(rect, 0.05, 0.92, 0.95, 1.08), color, 0.7)
        for echo in range(_ECHOES, 0, -1):
            ink = faded(theme.trail, 1 - 0.6 * echo / _ECHOES)
            draw_prototype(glow, rect, action, max(seconds - echo * _ECHO_SECONDS, 0), ink, theme.trail, mirror=True)
        draw_prototype(glow, rect, action, seconds, color, theme.accent, mirror=True)
    draw_prototype(painter, rect, action, seconds, color, theme.accent, mirror=True)
