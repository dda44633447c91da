"""The model's actions, each with its moving prototype and a switch."""

import time

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent, QPen, QShowEvent
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QLineEdit, QToolButton, QWidget

from actspot.core.actions import TICK_RATE, Action
from actspot.core.text import action_title
from actspot.desktop import theme
from actspot.desktop.presenters.workspace import Workspace
from actspot.desktop.widgets.parts import clear_layout, column, container_for, row, scrolling, tip_text
from actspot.drawing.canvas import painting
from actspot.drawing.prototype import draw_prototype
from actspot.drawing.tags import draw_text, sized

COLUMNS = 2


class GalleryCard(QAbstractButton):
    """One action's moving prototype, with its switch."""

    def __init__(self, action: Action) -> None:
        super().__init__()
        self.shown, self.mirror = action, False
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName(title := action_title(action.name))
        notes = ["One event for each bout" if action.cyclic else "One event for each repetition"]
        self.setToolTip(tip_text("\n".join([title, *notes, *["The legs must be in view"] * action.needs_legs])))

    def sizeHint(self) -> QSize:
        return QSize(110, 142)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, _: QPaintEvent) -> None:
        on, card = self.isChecked(), QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        foreground, glow = (theme.color("text"), theme.color("accent")) if on else (theme.color("line"),) * 2
        with painting(self) as painter:
            painter.setPen(QPen(theme.color("accent" if self.hasFocus() else "line")))
            painter.setBrush(theme.color("window" if on else "panel"))
            painter.drawRoundedRect(card, 8, 8)
            figure = card.adjusted(6, 5, -6, -27)
            draw_prototype(painter, figure, self.shown, time.monotonic() * on, foreground, glow, self.mirror)
            painter.setFont(sized(self.font(), 12))
            caption = card.adjusted(4, card.height() - 25, -4, -3)
            name_color = theme.color("text" if on else "muted")
            draw_text(painter, caption, self.accessibleName(), name_color, Qt.AlignmentFlag.AlignHCenter)
            _draw_switch(painter, QRectF(card.right() - 32, 7, 26, 15), on)


class ActionGallery(QWidget):
    """The Actions tab: a card for each of the model's actions."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._actions: dict[str, Action] = {}
        self.cards: dict[str, GalleryCard] = {}
        self.search = QLineEdit(placeholderText="Find an action", clearButtonEnabled=True)
        self.search.textChanged.connect(self._arrange)
        self.all, self.none = QToolButton(), QToolButton()
        for button, text, on in ((self.all, "All", True), (self.none, "None", False)):
            button.setText(text)
            button.setToolTip(f"Switch {'on' if on else 'off'} the actions that are listed")
            button.clicked.connect(lambda _=False, on=on: workspace.switch_actions(self._listed(), on))
        self._grid = QGridLayout()
        self._grid.setSpacing(8)
        self._page = container_for(column(self._grid, None, margins=(12, 0, 12, 12)))
        head = row(self.search, self.all, self.none, spacing=2, margins=(12, 10, 8, 2))
        self.setLayout(column(head, scrolling(self._page)))
        self._animation = QTimer(self, interval=1000 // TICK_RATE)
        self._animation.timeout.connect(self._page.update)

    def refresh(self, mirror: bool) -> None:
        if self._workspace.actions is not self._actions:
            self._actions = self._workspace.actions
            for card in self.cards.values():
                self._grid.addWidget(card)  # also those that the search had taken out
            clear_layout(self._grid)
            self.cards = {name: self._card(action) for name, action in sorted(self._actions.items())}
            self._arrange()
        for name, card in self.cards.items():
            card.setChecked(name not in self._workspace.preferences.disabled)
            card.mirror = mirror

    def showEvent(self, _: QShowEvent) -> None:
        self._animation.start()

    def hideEvent(self, _: QHideEvent) -> None:
        self._animation.stop()

    def _card(self, action: Action) -> GalleryCard:
        card, workspace = GalleryCard(action), self._workspace
        card.setParent(self._page)
        card.clicked.connect(lambda on: workspace.switch_actions([action.name], on))
        return card

    def _listed(self) -> list[str]:
        wanted = action_title(self.search.text().strip()).casefold()
        return [name for name in self.cards if wanted in action_title(name).casefold()]

    def _arrange(self) -> None:
        listed = self._listed()
        for name, card in self.cards.items():
            self._grid.removeWidget(card)
            card.setVisible(name in listed)
        for index, name in enumerate(listed):
            self._grid.addWidget(self.cards[name], *divmod(index, COLUMNS))


def _draw_switch(painter: QPainter, rect: QRectF, on: bool) -> None:
    radius = rect.height() / 2
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.color("accent" if on else "line"))
    painter.drawRoundedRect(rect, radius, radius)
    painter.setBrush(theme.color("panel" if on else "muted"))
    knob = QPointF(rect.right() - radius if on else rect.left() + radius, rect.center().y())
    painter.drawEllipse(knob, radius - 2, radius - 2)
