"""A take, played as a figure. No image of it exists."""

import time

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QWidget

from actspot.core.actions import Action
from actspot.desktop import theme
from actspot.drawing.canvas import painting
from actspot.drawing.prototype import draw_prototype


class TakePreview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.shown: Action | None = None
        self.mirror, self._began = False, 0.0
        self.setFixedSize(130, 160)
        self.setAccessibleName("Replay of the take")

    def play(self, action: Action | None) -> None:
        self.shown, self._began = action, time.monotonic()

    def paintEvent(self, _: QPaintEvent) -> None:
        if self.shown:
            seconds, inks = time.monotonic() - self._began, (theme.color("text"), theme.color("accent"))
            with painting(self) as painter:
                draw_prototype(
                    painter, QRectF(self.rect()).adjusted(4, 4, -4, -4), self.shown, seconds, *inks, self.mirror
                )
