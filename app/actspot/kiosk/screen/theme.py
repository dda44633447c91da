"""The kiosk's colours and logo, and where things go on a canvas whose shorter side is always 1080 units."""

from dataclasses import dataclass

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QImageReader

from actspot.core.errors import ActspotError
from actspot.kiosk.engine.config import KioskConfig

SHORT_SIDE = 1080
_LOGO_PIXELS = QSize(800, 260)


class KioskTheme:
    def __init__(self, config: KioskConfig) -> None:
        self.config = config
        self.background, self.text, self.accent, self.trail, *self.players = (
            QColor(config.colors[name])
            for name in ("background", "text", "accent", "trail", "player_one", "player_two")
        )
        self.logo = _read_logo(str(config.screen.logo)) if config.screen.logo else None


@dataclass(frozen=True)
class KioskLayout:
    """The panel, which says what to do, is beside or above the mirror."""

    whole: QRectF

    @classmethod
    def fitting(cls, width: float, height: float, orientation: str) -> "KioskLayout":
        """On a screen of another shape, it keeps the proportions of a television."""
        portrait = height > width if orientation == "auto" else orientation == "portrait"
        aspect = height / width if portrait else width / height
        long_side = SHORT_SIDE * (max(aspect, 4 / 3) if aspect >= 1 else 16 / 9)
        return cls(QRectF(0, 0, SHORT_SIDE, long_side) if portrait else QRectF(0, 0, long_side, SHORT_SIDE))

    @property
    def portrait(self) -> bool:
        return self.whole.height() > self.whole.width()

    @property
    def panel(self) -> QRectF:
        return part(self.whole, 0, 0, 1, 0.39) if self.portrait else part(self.whole, 0, 0, 0.37, 1)

    @property
    def mirror(self) -> QRectF:
        return part(self.whole, 0, 0.39, 1, 1) if self.portrait else part(self.whole, 0.37, 0, 1, 1)


def part(rect: QRectF, left: float, top: float, right: float, bottom: float) -> QRectF:
    """By fractions of `rect`."""
    width, height = rect.width(), rect.height()
    return QRectF(rect.x() + left * width, rect.y() + top * height, (right - left) * width, (bottom - top) * height)


def _read_logo(path: str) -> QImage:
    reader = QImageReader(path)
    reader.setDecideFormatFromContent(True)
    reader.setAutoTransform(True)
    reader.setScaledSize(reader.size().scaled(_LOGO_PIXELS, Qt.AspectRatioMode.KeepAspectRatio))
    if (image := reader.read()).isNull():
        raise ActspotError(f"screen.logo: {path} cannot be shown ({reader.errorString()}). Give a PNG, JPEG or SVG.")
    return image
