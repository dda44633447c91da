"""A study's list of recordings."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter
from PySide6.QtWidgets import QProgressBar, QPushButton, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from actspot.core.text import action_title, one_line
from actspot.desktop import theme
from actspot.desktop.icons import draw_icon
from actspot.desktop.presenters.wording import counted, format_time
from actspot.desktop.presenters.workspace import Workspace
from actspot.desktop.widgets.commands import Commands
from actspot.desktop.widgets.parts import ShortenedLabel, column, container_for, named, row, tool
from actspot.desktop.widgets.tables import Index, RowList, RowModel
from actspot.drawing.colors import action_color, faded
from actspot.drawing.tags import draw_text
from actspot.study.review import ReviewSummary

_STATE, _EVENTS = 1, 4  # columns
_ICONS = {"new": "new", "analysed": "analysed", "reviewed": "reviewed", "unreadable": "close"}


class StudyRow(NamedTuple):
    """One recording in the list."""

    name: str
    summary: ReviewSummary
    progress: float | None  # while it is being analysed


class StudyPage(QWidget):
    """The page that lists a study's recordings, each with its state and counts."""

    def __init__(self, workspace: Workspace, commands: Commands, open_name: Callable[[str], None]) -> None:
        super().__init__()
        self._workspace, self._open = workspace, open_name
        self._shown: object = None
        self._current: object = None
        self.title, self.totals = ShortenedLabel(role="page_title"), ShortenedLabel(role="muted")
        self.counts = ShortenedLabel(role="muted")
        self._progress = named(QProgressBar(textVisible=False), "Recordings reviewed")
        self.table = RowModel(self, ("Recording", "State", "Length", "People", "Events"), _cells, _tip)
        widest = {0: "n" * 32, _STATE: "Analysing 100% and icon", 2: "00:00:00", 3: "Person 1, Person 2, P"}
        self.list = RowList("Recordings", self.table, widest, padding=16)
        self.list.setItemDelegate(_StudyDelegate(self.table))
        self.list.activated.connect(self._activate)
        self.setFocusProxy(self.list)
        self._review = QPushButton("Review the next")
        self._review.setProperty("role", "primary")
        self._review.clicked.connect(self._review_next)
        buttons = tool(commands.behaviours, worded=True), tool(commands.export_study, worded=True), 6, self._review
        head = row(tool(commands.close), container_for(column(self.title, self.totals, spacing=0)), *buttons)
        head.setStretch(1, 1)
        page = container_for(column(head, 4, self._progress, self.list, self.counts, margins=(16, 12, 16, 10)))
        page.setMaximumWidth(1400)
        middle = row(None, page, None, spacing=0)
        middle.setStretch(1, 1000)
        self.setLayout(middle)

    def refresh(self) -> None:
        if not (session := self._workspace.study):
            return
        job = session.job
        analysing = {job.name: round(job.progress, 2)} if job and not job.finished else {}
        if (shown := (session, session.revision, analysing)) != self._shown:
            self._shown, recordings = shown, session.study.recordings
            self.list.present([StudyRow(name, summary, analysing.get(name)) for name, summary in recordings.items()])
            states, counts = Counter(each.state for each in recordings.values()), Counter[str]()
            for summary in recordings.values():
                counts.update(summary.counts)
            parts = (
                f"{states[state]} {state}" for state in ("reviewed", "analysed", "new", "unreadable") if states[state]
            )
            self.title.setText(one_line(session.study.folder.name))
            self.totals.setText(f"{counted(len(recordings), 'recording')}: {', '.join(parts)}")
            self.counts.setText("   ".join(f"{count} {action_title(name)}" for name, count in counts.most_common()))
            self._progress.setValue(100 * states["reviewed"] // len(recordings))
            self._review.setEnabled(bool(states["new"] or states["analysed"]))
        if (current := (session, session.current)) != self._current:
            self._current = current
            self.list.selectRow(session.names.index(session.current or session.next_to_review() or session.names[0]))

    def _activate(self, index: QModelIndex) -> None:
        self._open(self.table.items[index.row()].name)

    def _review_next(self) -> None:
        if (session := self._workspace.study) and (name := session.next_to_review()):
            self._open(name)


class _StudyDelegate(QStyledItemDelegate):
    """Draws a state with its icon, and the counts as tags in their actions' colours."""

    def __init__(self, model: RowModel[StudyRow]) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        item, cell, text = self._model.items[index.row()], QRectF(option.rect), index.data()
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & option.state.State_Selected:
            painter.fillRect(option.rect, theme.color("raised"))
        cell.adjust(4, 0, -6, 0)
        state = item.summary.state
        if index.column() == _STATE:
            foreground = theme.color(
                {"reviewed": "accent", "analysed": "text", "unreadable": "danger"}.get(state, "muted")
            )
            draw_icon(painter, QRectF(cell.left(), cell.center().y() - 9, 18, 18), _ICONS[state], foreground)
            draw_text(painter, cell.adjusted(24, 0, 0, 0), text, foreground)
        elif index.column() == _EVENTS and item.summary.counts:
            self._draw_counts(painter, cell, item.summary)
        else:
            draw_text(painter, cell, text, theme.color("muted" if index.column() else "text"))
        painter.restore()

    def _draw_counts(self, painter: QPainter, cell: QRectF, summary: ReviewSummary) -> None:
        for shown, (action, count) in enumerate(summary.counts.items(), 1):
            text, rest = f"{count}  {action_title(action)}", len(summary.counts) - shown
            width = QFontMetricsF(painter.font()).horizontalAdvance(text) + 16
            if width > cell.width() - 28 * bool(rest) and shown > 1:
                draw_text(painter, cell, f"+{rest + 1}", theme.color("muted"))
                return
            tag = QRectF(cell.left(), cell.top() + 5, min(width, cell.width()), cell.height() - 10)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(faded(action_color(action), 0.42 if summary.state == "reviewed" else 0.18))
            painter.drawRoundedRect(tag, 5, 5)
            draw_text(painter, tag.adjusted(8, 0, -6, 0), text, theme.color("text"))
            cell = cell.adjusted(width + 5, 0, 0, 0)


def _cells(item: StudyRow) -> tuple[str, ...]:
    summary = item.summary
    state = summary.state.title() if item.progress is None else f"Analysing {item.progress:.0%}"
    counts = ", ".join(f"{count} {action_title(action)}" for action, count in summary.counts.items())
    events = summary.problem or counts or "No events" * (summary.state != "new")
    return (
        item.name,
        state,
        format_time(summary.duration) if summary.duration else "",
        ", ".join(summary.people),
        events,
    )


def _tip(item: StudyRow) -> str:
    unchecked = f"{counted(item.summary.unchecked, 'event')} to check" * bool(item.summary.unchecked)
    return "\n".join(map(one_line, filter(None, (item.name, _cells(item)[_EVENTS], unchecked))))
