"""The kiosk's colours, and where things go on a canvas whose shorter side is always 1080 pixels."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from actspot.core.arrays import Floats
from actspot.kiosk.engine.config import KioskConfig
from actspot.kiosk.engine.contrast import is_dark, parse_color, readable

SHORT_SIDE = 1080
_TEXT_CONTRAST = 7.0
_PLAYERS = ("player_one", "player_two", "player_three", "player_four")


class KioskTheme:
    """The configured colours, each changed as far as it must be to be read on the background."""

    def __init__(self, config: KioskConfig) -> None:
        self.config = config
        background = parse_color(config.colors["background"])
        self.background, self.dark = QColor(*background), is_dark(background)
        self.occlusion = 0.3 if self.dark else 1.0  # how far trails hide what is behind them: light only shows on dark
        self.text = QColor(*readable(parse_color(config.colors["text"]), background, _TEXT_CONTRAST))
        self.accent, self.trail, *self.players = (
            QColor(*readable(parse_color(config.colors[name]), background)) for name in ("accent", "trail", *_PLAYERS)
        )
        self._figures = [self._palette(color) for color in self.players]
        self._neutral = self._palette(self.text) * (1 if self.dark else np.float32(0.5))

    def player(self, slot: int | None) -> QColor:
        return self.text if slot is None else self.players[slot % len(self.players)]

    def figure_colors(self, slot: int | None) -> Floats:
        """In BGR: a figure's upper body, its legs, its rim, and what its trails fade to. None is for no player."""
        return self._neutral if slot is None else self._figures[slot % len(self._figures)]

    def _palette(self, color: QColor) -> Floats:
        hue, saturation, value = color.hsvHueF(), color.hsvSaturationF(), color.valueF()
        hue = 0.62 if hue < 0 else hue
        cooler = hue + min(max((0.7 - hue + 0.5) % 1 - 0.5, -0.13), 0.13)  # towards violet, as shadows are
        upper = QColor.fromHsvF(hue, saturation, max(value, 0.9))
        lower = QColor.fromHsvF(cooler % 1, min(saturation + 0.22, 1), max(value, 0.9))
        rim = QColor.fromHsvF(hue, saturation * 0.35, 1) if self.dark else color
        return np.array([(c.blue(), c.green(), c.red()) for c in (upper, lower, rim, self.trail)], np.float32)


@dataclass(frozen=True)
class KioskLayout:
    """In a game, the panel that says what to do is beside or above the people. Otherwise they have the whole width."""

    size: tuple[int, int]

    @classmethod
    def fitting(cls, width: float, height: float, orientation: str) -> "KioskLayout":
        """On a screen of another shape, it keeps the proportions of a television."""
        portrait = height > width if orientation == "auto" else orientation == "portrait"
        aspect = height / width if portrait else width / height
        long_side = round(SHORT_SIDE * (min(max(aspect, 4 / 3), 4) if aspect >= 1 else 16 / 9))
        return cls((SHORT_SIDE, long_side) if portrait else (long_side, SHORT_SIDE))

    @property
    def whole(self) -> QRectF:
        return QRectF(0, 0, *self.size)

    @property
    def portrait(self) -> bool:
        return self.size[1] > self.size[0]

    @property
    def panel(self) -> QRectF:
        return QRectF(40, 130, SHORT_SIDE - 80, 480) if self.portrait else QRectF(40, 130, 500, SHORT_SIDE - 240)

    @property
    def caption(self) -> QRectF:
        """For a headline and a line below it, clear of the logo."""
        return QRectF(60, 130, SHORT_SIDE - 120, 220) if self.portrait else QRectF(330, 24, self.size[0] - 660, 160)

    @property
    def offer(self) -> QRectF:
        """For the small figure that shows how to start a game."""
        return QRectF(290, 370, 500, 330) if self.portrait else QRectF(30, SHORT_SIDE - 520, 330, 410)

    def people_area(self, beside: QRectF | None = None) -> QRectF:
        """Where people go, clear of the caption and of what is `beside` them."""
        area = self.whole.adjusted(30, self.caption.bottom() - 50, -30, -25)
        if beside and self.portrait:
            area.setTop(beside.bottom() + 90)
        elif beside:
            area.setLeft(beside.right())
        return area


def part(rect: QRectF, left: float, top: float, right: float, bottom: float) -> QRectF:
    """By fractions of `rect`."""
    width, height = rect.width(), rect.height()
    return QRectF(rect.x() + left * width, rect.y() + top * height, (right - left) * width, (bottom - top) * height)
