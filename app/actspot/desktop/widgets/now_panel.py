"""What the recogniser sees now: motion maps, scores, and a count of each action."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from actspot.core.records import Person
from actspot.core.text import action_title
from actspot.desktop import theme
from actspot.desktop.presenters.scene import Scene
from actspot.desktop.presenters.statistics import NOTABLE_SCORE, counts, person_in_focus, top_scores
from actspot.desktop.presenters.workspace import Workspace
from actspot.desktop.widgets.parts import ShortenedLabel, column, container_for, label, row
from actspot.drawing.canvas import painting
from actspot.drawing.colors import NEAR_WHITE, faded, person_color
from actspot.drawing.edmm import VIEWS, draw_edmm
from actspot.drawing.tags import draw_text, sized

SCORES = 4
_RIGHT = Qt.AlignmentFlag.AlignRight


class NowPanel(QWidget):
    """The Now tab: what is recognised at the playhead."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._person: int | None = None
        self._counted: object = None
        self.who = label(role="heading")
        self.distance = label(role="muted")
        self.doing = ShortenedLabel()
        self.doing.setFont(sized(self.font(), 22, bold=True))
        self.maps, self.scores, self.counts = MotionMaps(), ScoreBars(), ActionCounts()
        self._motion = container_for(column(label("Motion, last 2 seconds (EDMM)", "heading"), self.maps, 8))
        self._counts_heading = label(role="heading")
        head = column(row(self.who, None, self.distance), self.doing, spacing=0)
        scores = label("Scores now", "heading"), self.scores
        self.setLayout(
            column(head, 6, self._motion, *scores, 6, self._counts_heading, self.counts, None, margins=(14, 12, 14, 12))
        )

    def refresh(self, scene: Scene) -> None:
        person = person_in_focus(scene, self._person)
        self._person = person.id if person else None
        self.who.setText((person.name or f"Person {person.id}") if person else "Nobody")
        self.distance.setText(f"{person.distance:.1f} m away" if person and person.distance else "")
        self.doing.setText(action_title(person.action) if person and person.action else "No action")
        self.doing.setEnabled(bool(person and person.action))
        self._motion.setVisible(bool(scene.info and scene.info.depth))
        self.maps.present(person, scene.mirror)
        listed = [name for name, _ in self.scores.scores]
        scores = top_scores(scene, person, self._workspace.preferences.disabled, listed, SCORES)
        self.scores.present(scores, person_color(self._person or 1))
        self._counts_heading.setText("Counts" if self._workspace.camera else "Counts in this recording")
        event_store = self._workspace.session.event_store if self._workspace.session else None
        if (counted := event_store and (event_store, event_store.revision)) != self._counted:
            self._counted = counted
            self.counts.present(counts(event_store.events) if event_store else [])


class MotionMaps(QWidget):
    """A person's front, side and top EDMMs."""

    _GAP = 6

    def __init__(self) -> None:
        super().__init__()
        self.person: Person | None = None
        self._mirror = False
        self.setAccessibleName("Motion maps")

    def present(self, person: Person | None, mirror: bool) -> None:
        if (person and person.edmm) is not (self.person and self.person.edmm) or mirror != self._mirror:
            self.update()
        self.person, self._mirror = person, mirror

    def resizeEvent(self, _: QResizeEvent) -> None:
        self.setFixedHeight((self.width() - 2 * self._GAP) // 3)

    def paintEvent(self, _: QPaintEvent) -> None:
        side = self.height()
        with painting(self) as painter:
            painter.setFont(sized(self.font(), 10))
            for view, name in enumerate(VIEWS):
                tile = QRectF(view * (side + self._GAP), 0, side, side)
                draw_edmm(painter, tile, self.person.edmm if self.person else None, view, self._mirror)
                draw_text(painter, tile.adjusted(6, side - 18, 0, -2), name, faded(NEAR_WHITE, 0.7))


class ScoreBars(QWidget):
    """A person's highest scores."""

    def __init__(self) -> None:
        super().__init__()
        self.scores: list[tuple[str, float]] = []
        self._color = QColor()
        self._row = self.fontMetrics().height() + 11
        self.setFixedHeight(SCORES * self._row)

    def present(self, scores: list[tuple[str, float]], color: QColor) -> None:
        if (scores, color) != (self.scores, self._color):
            self.scores, self._color = scores, color
            self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        with painting(self) as painter:
            for index in range(SCORES):
                bar = QRectF(0, index * self._row, self.width(), self._row - 4)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.color("raised"))
                painter.drawRoundedRect(bar, 5, 5)
                if index < len(self.scores):
                    name, score = self.scores[index]
                    foreground = theme.color("text" if score >= NOTABLE_SCORE else "muted")
                    painter.setBrush(faded(self._color, 0.42))
                    painter.drawRoundedRect(bar.adjusted(0, 0, -(1 - score) * bar.width(), 0), 5, 5)
                    draw_text(painter, bar.adjusted(8, 0, -48, 0), action_title(name), foreground)
                    draw_text(painter, bar.adjusted(0, 0, -8, 0), f"{score:.0%}", foreground, _RIGHT)


class ActionCounts(QWidget):
    """The number of events of each action. In two columns."""

    def __init__(self) -> None:
        super().__init__()
        self.counts: list[tuple[str, int]] = []
        self._row = self.fontMetrics().height() + 5

    def present(self, counts: list[tuple[str, int]]) -> None:
        self.counts = counts
        self.updateGeometry()
        self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(0, max((len(self.counts) + 1) // 2, 1) * self._row)

    def paintEvent(self, _: QPaintEvent) -> None:
        width = self.width() / 2
        figures = self.fontMetrics().horizontalAdvance(str(self.counts[0][1])) + 2 if self.counts else 0
        with painting(self) as painter:
            if not self.counts:
                draw_text(painter, QRectF(0, 0, self.width(), self._row), "No events", theme.color("muted"))
            for index, (name, count) in enumerate(self.counts):
                cell = QRectF(index % 2 * width, index // 2 * self._row, width, self._row)
                draw_text(painter, cell.adjusted(0, 0, figures - width, 0), str(count), theme.color("accent"), _RIGHT)
                draw_text(painter, cell.adjusted(figures + 7, 0, -4, 0), action_title(name), theme.color("text"))
