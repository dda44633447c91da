"""The full-screen window."""

import logging
import time

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QFont, QGuiApplication, QImage, QKeyEvent, QPaintEvent
from PySide6.QtWidgets import QWidget

from actspot.drawing.canvas import draw_image, painting
from actspot.kiosk.engine.config import KioskConfig
from actspot.kiosk.engine.view import KioskView
from actspot.kiosk.screen.pages import backdrop, draw_page
from actspot.kiosk.screen.theme import KioskLayout, KioskTheme

_CHORD = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier

log = logging.getLogger("actspot")


class KioskWindow(QWidget):
    dismissed = Signal()

    def __init__(self, config: KioskConfig) -> None:
        super().__init__()
        self.view = KioskView("starting")
        self._theme, self._screen = KioskTheme(config), config.screen
        self._backdrop: tuple[QSize, QImage] | None = None
        self._began = time.monotonic()
        self.setWindowTitle("actspot kiosk")
        self.setWindowFlag(Qt.WindowType.FramelessWindowHint)
        self.setCursor(Qt.CursorShape.BlankCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        if config.screen.font:
            self.setFont(QFont(config.screen.font))
            if self.fontInfo().family().casefold() != config.screen.font.casefold():
                log.warning("screen.font: %s is not installed. Using %s.", config.screen.font, self.fontInfo().family())

    def take_screen(self) -> None:
        """Call it again when screens come and go: a projector is often the last thing to be switched on."""
        screens, number = QGuiApplication.screens(), self._screen.number
        if number > len(screens):
            log.warning("screen.number: there is no screen %d. Using the main one until there is.", number)
        screen = screens[number - 1] if 0 < number <= len(screens) else QGuiApplication.primaryScreen()
        self.hide()
        self.setScreen(screen)
        self.setGeometry(screen.geometry())  # all that there is without a window manager
        self.showFullScreen()
        self.activateWindow()

    def present(self, view: KioskView) -> None:
        if view is not self.view or view.phase in ("starting", "waiting", "attract"):
            self.view = view
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        size = self.size().transposed() if self._screen.rotate % 180 else self.size()
        layout = KioskLayout.fitting(size.width(), size.height(), self._screen.orientation)
        scale = min(size.width() / layout.whole.width(), size.height() / layout.whole.height())
        if not self._backdrop or self._backdrop[0] != size:
            self._backdrop = size, backdrop(self._theme, layout, scale * self.devicePixelRatio())
        with painting(self) as painter:
            painter.fillRect(self.rect(), self._theme.background)
            painter.translate(QRectF(self.rect()).center())
            painter.rotate(self._screen.rotate)
            painter.scale(scale, scale)
            painter.translate(-layout.whole.center())
            painter.setClipRect(layout.whole)
            draw_image(painter, layout.whole, self._backdrop[1])
            draw_page(painter, self._theme, layout, self.view, time.monotonic() - self._began)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Q and event.modifiers() == _CHORD:
            self.dismissed.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        """Alt+F4 does nothing, but logging out must not be held up."""
        app = QGuiApplication.instance()
        event.setAccepted(isinstance(app, QGuiApplication) and app.isSavingSession())
