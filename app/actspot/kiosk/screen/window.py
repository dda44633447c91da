"""The kiosk's window."""

import logging
import time
from math import dist

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QCloseEvent, QColor, QFont, QGuiApplication, QKeyEvent, QPaintEvent
from PySide6.QtWidgets import QWidget

from actspot.audio import AudioOutput
from actspot.drawing.canvas import draw_image, painting
from actspot.kiosk.engine.config import KioskConfig
from actspot.kiosk.engine.sounds import SoundEffects
from actspot.kiosk.engine.view import KioskView
from actspot.kiosk.screen.renderer import KioskRenderer
from actspot.kiosk.screen.theme import KioskLayout

FRAME_MILLISECONDS = 33
_LONGEST_STEP = 0.1  # seconds that animations advance in one frame, however late it is
_RESIZE_SLACK = 150  # pixels by which a window's shape may change before all is laid out again
_CHORD = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier

log = logging.getLogger("actspot")


class KioskWindow(QWidget):
    """Shows views and plays their sounds. Unless it is `windowed`, only Ctrl+Shift+Q dismisses it."""

    dismissed = Signal()

    def __init__(self, config: KioskConfig, windowed: bool = False) -> None:
        super().__init__()
        self.view = KioskView("starting")
        self.config, self._windowed = config, windowed
        self._renderer: KioskRenderer | None = None
        self._audio = AudioOutput()
        self._sounds = SoundEffects(config, self._audio)
        self._painted_at = time.monotonic() - _LONGEST_STEP
        self.setWindowTitle("actspot kiosk")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        if windowed:
            self.resize(*((450, 800) if config.screen.orientation == "portrait" else (960, 540)))
        else:
            self.setWindowFlag(Qt.WindowType.FramelessWindowHint)
            self.setCursor(Qt.CursorShape.BlankCursor)
        if config.screen.font:
            self.setFont(QFont(config.screen.font))
            if self.fontInfo().family().casefold() != config.screen.font.casefold():
                log.warning("screen.font: %s is not installed. Using %s.", config.screen.font, self.fontInfo().family())

    def take_screen(self) -> None:
        """Call it again when screens come and go: a projector is often the last thing to be switched on."""
        if self._windowed:
            self.show()
            return
        screens, number = QGuiApplication.screens(), self.config.screen.number
        if number > len(screens):
            log.warning("screen.number: there is no screen %d. Using the main one until there is.", number)
        screen = screens[number - 1] if 0 < number <= len(screens) else QGuiApplication.primaryScreen()
        self.hide()
        self.setScreen(screen)
        self.setGeometry(screen.geometry())  # all that there is without a window manager
        self.showFullScreen()
        self.activateWindow()

    def present(self, view: KioskView) -> None:
        """Call it for every frame, with the newest view."""
        self.view = view
        self._sounds.update(view)
        self.update()

    def release(self) -> None:
        """Stop the threads that play sound and video."""
        self._audio.close()
        if self._renderer:
            self._renderer.close()

    def paintEvent(self, event: QPaintEvent) -> None:
        rotation = 0 if self._windowed else self.config.screen.rotate
        size = self.size().transposed() if rotation % 180 else self.size()
        layout = KioskLayout.fitting(size.width(), size.height(), self.config.screen.orientation)
        slack = _RESIZE_SLACK if self._windowed else 0
        if not self._renderer or dist(self._renderer.layout.size, layout.size) > slack:
            if self._renderer:
                self._renderer.close()
            self._renderer = KioskRenderer(self.config, layout, self.font().family())
        before, self._painted_at = self._painted_at, time.monotonic()
        image = self._renderer.render(self.view, min(self._painted_at - before, _LONGEST_STEP))
        whole = self._renderer.layout.whole
        scale = min(size.width() / whole.width(), size.height() / whole.height())
        with painting(self) as painter:
            if whole.size() * scale != size.toSizeF():
                painter.fillRect(self.rect(), QColor(self.config.colors["background"]))
            painter.translate(QRectF(self.rect()).center())
            painter.rotate(rotation)
            painter.scale(scale, scale)
            draw_image(painter, whole.translated(-whole.center()), image)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Q and event.modifiers() == _CHORD:
            self.dismissed.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        """In full screen, Alt+F4 does nothing, but logging out must not be held up."""
        app = QGuiApplication.instance()
        event.setAccepted(self._windowed or (isinstance(app, QGuiApplication) and app.isSavingSession()))
        if self._windowed:
            self.dismissed.emit()
