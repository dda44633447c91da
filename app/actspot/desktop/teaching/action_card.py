"""The card of one taught action, or of the motion to ignore."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPaintEvent, QPen
from PySide6.QtWidgets import QGridLayout, QLineEdit, QSizePolicy, QToolButton, QWidget

from actspot.desktop import theme
from actspot.desktop.icons import icon
from actspot.desktop.teaching.take_figures import TakeFigure
from actspot.desktop.teaching.take_tile import TakeTile
from actspot.desktop.widgets.parts import clear_layout, column, label, row, tip_text
from actspot.drawing.canvas import painting
from actspot.drawing.colors import action_color, faded
from actspot.drawing.tags import draw_text, sized
from actspot.model.takes import Take

NOT_THIS = "Not this: motion to ignore"
_COLUMNS = 5


class ScoreBar(QWidget):
    """An action's live score, in its colour."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.score: float | None = None
        self._color = action_color(name)
        self.setFixedSize(104, 20)
        self.setAccessibleName("Live score")

    def paintEvent(self, _: QPaintEvent) -> None:
        if self.score is not None:
            bar = QRectF(0, 5, self.width() - 40, 10)
            with painting(self) as painter:
                painter.setPen(Qt.PenStyle.NoPen)
                for share, color in ((1, faded(self._color, 0.25)), (self.score, self._color)):
                    painter.setBrush(color)
                    painter.drawRoundedRect(QRectF(0, bar.top(), share * bar.width(), bar.height()), 5, 5)
                painter.setFont(sized(self.font(), 12, bold=self.score >= 0.5))
                text = f"{self.score:.0%}"
                draw_text(painter, QRectF(bar.right() + 5, 0, 40, self.height()), text, theme.color("text"))


class ActionCard(QWidget):
    """An action's name, live score, takes and verdict. A name of None stands for the counter-examples."""

    chosen, removed, renamed, take_chosen = Signal(), Signal(), Signal(str), Signal(object)

    def __init__(self, name: str | None) -> None:
        super().__init__()
        self.name, self.selected = name, False
        self.tiles: dict[Take, TakeTile] = {}
        self.title = QLineEdit(NOT_THIS if name is None else name, readOnly=name is None)
        self.title.setAccessibleName("Name of the action")
        self.title.setCursorPosition(0)
        self.title.setStyleSheet("QLineEdit:!focus { background: transparent; border-color: transparent; }")
        self.title.setFont(sized(self.font(), 15, bold=name is not None))
        self.title.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.title.editingFinished.connect(self._rename)
        self.score, self.verdict = ScoreBar(name or ""), label(role="muted", wrap=True)
        self.remove = QToolButton()
        self.remove.setToolTip("Remove the action")
        self.remove.setAccessibleName("Remove")
        self.remove.clicked.connect(self.removed)
        self._grid, self._footer = QGridLayout(), column()
        self._grid.setSpacing(4)
        self._grid.setColumnStretch(_COLUMNS, 1)
        heading = row(10, self.title, self.score, self.remove, spacing=2)
        self.setLayout(column(heading, self._grid, self.verdict, self._footer, spacing=5, margins=(10, 6, 8, 8)))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.setFocusProxy(self.title)
        self.score.setVisible(name is not None)

    def show_takes(self, figures: Iterable[TakeFigure], verdict: str) -> None:
        clear_layout(self._grid)
        self.tiles = {}
        for index, figure in enumerate(figures):
            tile = self.tiles[figure.take] = TakeTile(figure.action, figure.title, figure.note, bool(figure.problem))
            tile.setToolTip(tip_text(f"{figure.title}\n{figure.problem}".strip()))
            tile.clicked.connect(partial(self.take_chosen.emit, figure.take))
            self._grid.addWidget(tile, *divmod(index, _COLUMNS))
        self.verdict.setText(verdict)
        self.verdict.setVisible(bool(verdict))
        self.remove.setIcon(icon("delete", theme.color("muted")))

    def adopt(self, controls: QWidget) -> None:
        if controls.parent() is not self:
            self._footer.addWidget(controls)

    def refresh(self, selected: bool, take: Take | None, score: float | None, mirror: bool) -> None:
        self.selected, self.score.score = selected, score
        self.title.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, not selected or self.name is None)
        self.remove.setVisible(selected and self.name is not None)
        if self.title.hasFocus() and not selected:
            self.chosen.emit()
        for shown, tile in self.tiles.items():
            tile.mirror = mirror
            tile.setChecked(shown is take)
        self.update()

    def mousePressEvent(self, _: QMouseEvent) -> None:
        self.setFocus(Qt.FocusReason.MouseFocusReason)
        self.title.clearFocus()
        self.chosen.emit()

    def paintEvent(self, _: QPaintEvent) -> None:
        with painting(self) as painter:
            painter.setPen(QPen(theme.color("accent" if self.selected else "line"), 1.5 if self.selected else 1))
            painter.setBrush(theme.color("panel"))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 10, 10)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.color("muted") if self.name is None else action_color(self.name))
            painter.drawEllipse(QRectF(11, self.title.geometry().center().y() - 4, 10, 10))

    def _rename(self) -> None:
        if self.name is not None and (text := self.title.text()) != self.name:
            self.title.setText(self.name)  # a name that is accepted gets a new card
            self.renamed.emit(text)
