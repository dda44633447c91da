"""What there is to open: cameras, recent files, and the demo."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QLabel, QPushButton, QWidget

from actspot.core.text import one_line
from actspot.desktop import theme
from actspot.desktop.icons import draw_icon
from actspot.desktop.presenters.wording import source_title
from actspot.desktop.presenters.workspace import Workspace
from actspot.desktop.widgets.commands import Commands
from actspot.desktop.widgets.parts import clear_layout, column, container_for, label, row, tip_text
from actspot.drawing.application import app_icon
from actspot.drawing.canvas import painting
from actspot.drawing.tags import draw_text, sized

RECENT_SHOWN = 5
NO_CAMERA = "None found. Plug one in and it appears here, or run “actspot doctor” to see what is missing."


class Card(QPushButton):
    """A large button with an icon, a title and a line of detail."""

    def __init__(self, image: str, title: str, detail: str, clicked: Callable[[], object]) -> None:
        super().__init__()
        self._image, self._detail = image, one_line(detail)
        self.setAccessibleName(one_line(title))
        self.setProperty("role", "card")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setToolTip(tip_text(f"{self.accessibleName()}\n{self._detail}"))
        self.setFixedHeight(56)
        self.setAutoDefault(True)  # so that Enter presses it
        self.clicked.connect(lambda: clicked())

    def sizeHint(self) -> QSize:
        return QSize(360, 56)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with painting(self) as painter:
            draw_icon(painter, QRectF(14, 14, 28, 28), self._image, theme.color("accent"))
            painter.setFont(sized(self.font(), 14, bold=True))
            draw_text(painter, QRectF(56, 9, self.width() - 66, 20), self.accessibleName(), theme.color("text"))
            painter.setFont(sized(self.font(), 12))
            draw_text(painter, QRectF(56, 29, self.width() - 66, 18), self._detail, theme.color("muted"))


class StartPage(QWidget):
    """The page that lists what can be opened."""

    def __init__(self, workspace: Workspace, commands: Commands, open_spec: Callable[[str], None]) -> None:
        super().__init__()
        self._workspace, self._open = workspace, open_spec
        self._shown: object = None
        self._cameras, self._recent = column(spacing=8), column(spacing=8)
        logo = QLabel()
        logo.setPixmap(app_icon().pixmap(QSize(76, 76), 3.0))
        name = column(None, label("actspot", "hero"), label("Who did what, and when.", "muted"), None, spacing=0)
        browse = Card("folder", "Open a recording…", "Or drop one here: depth or any video", commands.open.trigger)
        study = Card(
            "reviewed", "Open a folder as a study…", "Review, measure and export them all", commands.open_study.trigger
        )
        demo = Card("figure", "Play the demo", "A simulated performer. No camera needed", commands.demo.trigger)
        self.setFocusProxy(browse)
        left = column(
            label("Start", "heading"), browse, demo, study, 14, label("Cameras", "heading"), self._cameras, None
        )
        right = column(label("Recent files", "heading"), self._recent, None)
        halves = row(container_for(left), container_for(right), spacing=32)
        for half in (0, 1):
            halves.setStretch(half, 1)
        left.setSpacing(8)
        right.setSpacing(8)
        page = container_for(
            column(container_for(row(logo, name, None, spacing=14)), 22, halves, margins=(24, 16, 24, 16))
        )
        page.setMaximumWidth(820)
        middle = row(None, page, None)
        middle.setStretch(1, 100)
        self.setLayout(column(None, middle, None))

    def refresh(self) -> None:
        cameras, recent = shown = self._workspace.opener.cameras, self._workspace.preferences.recent[:RECENT_SHOWN]
        if shown != self._shown:
            self._shown = shown
            found = [Card("camera", each.name, each.spec, partial(self._open, each.spec)) for each in cameras or ()]
            _fill(self._cameras, found, "Looking…" if cameras is None else NO_CAMERA)
            files = [
                Card(
                    "film" if PurePath(p).suffix else "folder",
                    source_title(p),
                    str(PurePath(p).parent),
                    partial(self._open, p),
                )
                for p in recent
            ]
            _fill(self._recent, files, "Recordings that you open are listed here.")


def _fill(layout: QBoxLayout, cards: list[Card], otherwise: str) -> None:
    clear_layout(layout)
    for card in cards:
        layout.addWidget(card)
    if not cards:
        layout.addWidget(label(otherwise, "muted", wrap=True))
