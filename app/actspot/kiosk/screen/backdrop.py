"""What fills the screen behind everything else."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QPoint, QSize
from PySide6.QtGui import QImage, QPainter

from actspot.drawing.canvas import image_over
from actspot.kiosk.engine.view import Phase
from actspot.kiosk.screen.media import MediaPlayer
from actspot.kiosk.screen.theme import KioskTheme

_CROSS_FADE = 0.6  # seconds


class Backdrop:
    """Each state's own picture or video, cross-faded. Where there is none, or it is bad, a gradient stands in."""

    def __init__(self, theme: KioskTheme, size: tuple[int, int]) -> None:
        self._paths, self._size = theme.config.backdrops, QSize(*size)
        self._gradient = _gradient(theme, size)
        self._players: dict[Path, MediaPlayer] = {}  # pictures and failures stay, so that each is read once
        self._path: Path | None = None
        self._image: QImage | None = None
        self._fading: QImage | None = None
        self._fade = 0.0

    def draw(self, painter: QPainter, phase: Phase, dt: float) -> None:
        path = self._paths.get("waiting" if phase == "starting" else phase) or self._paths.get("default")
        if path and path not in self._players:
            self._players[path] = MediaPlayer(path, self._size, cover=True, loop=True)
        player = self._players[path] if path else None
        if not player or player.image or player.finished:  # else the last one stays while this one loads
            if path != self._path:
                self._fading, self._fade, self._path = self._image, 1.0, path
            self._image = player.image if player else None
        for other in [p for p, player in self._players.items() if p not in (path, self._path) and not player.finished]:
            self._players.pop(other).stop()
        self._draw(painter, self._image)
        self._fade = max(self._fade - dt / _CROSS_FADE, 0)
        if self._fade:
            painter.setOpacity(self._fade)
            self._draw(painter, self._fading)
            painter.setOpacity(1)

    def close(self) -> None:
        for player in self._players.values():
            player.stop()

    def _draw(self, painter: QPainter, image: QImage | None) -> None:
        painter.drawImage(QPoint(0, 0), self._gradient)  # a picture may be transparent
        if image:
            spare = self._size - image.size()
            painter.drawImage(QPoint(spare.width() // 2, spare.height() // 2), image)


def _gradient(theme: KioskTheme, size: tuple[int, int]) -> QImage:
    """A faint light from the floor, with a little noise, without which a large screen shows bands."""
    y, x = np.ogrid[0 : 1 : size[1] * 1j, 0 : 1 : size[0] * 1j]
    light = np.exp(-(((x - 0.5) / 0.6) ** 2) - ((y - 0.92) / 0.5) ** 2).astype(np.float32)
    noise = np.random.default_rng(0).random(light.shape, np.float32)
    pixels, color = np.full((*light.shape, 4), 255, np.uint8), theme.background
    for channel, (level, tint) in enumerate(
        zip((color.blue(), color.green(), color.red()), theme.figure_colors(3)[1], strict=True)
    ):
        pixels[..., channel] = np.minimum(level + (tint - level) * 0.16 * light + noise, 255)
    return image_over(pixels).copy()
