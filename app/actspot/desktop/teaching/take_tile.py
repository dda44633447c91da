"""A take, played as a figure. No image of it exists."""

import time

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton

from actspot.core.actions import Action
from actspot.desktop import theme
from actspot.drawing.canvas import painting
from actspot.drawing.prototype import draw_prototype
from actspot.drawing.tags import draw_text, sized

WIDTH, HEIGHT = 60, 76


class TakeTile(QAbstractButton):
    """One take in an action's card. It is checked while selected. `note` stands in its corner."""

    def __init__(self, figure: Action, title: str, note: str = "", doubtful: bool = False) -> None:
        super().__init__(checkable=True)
        self.figure, self.note, self.doubtful, self.mirror = figure, note, doubtful, False
        self._began = time.monotonic()
        self.setFixedSize(WIDTH, HEIGHT)
        self.setAccessibleName(title)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def paintEvent(self, _: QPaintEvent) -> None:
        rect = QRectF(self.rect()).adjusted(1, 1, -1, -1)
        with painting(self) as painter:
            edge = "accent" if self.isChecked() or self.hasFocus() else "danger" if self.doubtful else "window"
            painter.setPen(QPen(theme.color(edge), 1.5))
            painter.setBrush(theme.color("window"))
            painter.drawRoundedRect(rect, 7, 7)
            painter.setClipRect(rect)
            seconds, colors = time.monotonic() - self._began, (theme.color("text"), theme.color("accent"))
            draw_prototype(painter, rect.adjusted(3, 3, -3, -6), self.figure, seconds, *colors, self.mirror)
            self._draw_note(painter, rect.adjusted(5, 2, -3, 16 - HEIGHT))

    def _draw_note(self, painter: QPainter, rect: QRectF) -> None:
        painter.setFont(sized(self.font(), 11, bold=True))
        draw_text(painter, rect, "! " * self.doubtful + self.note, theme.color("danger" if self.doubtful else "muted"))
