"""The list of events."""

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTreeView, QWidget

from actspot.core.records import Event
from actspot.core.text import action_title
from actspot.desktop.presenters.wording import clock, counted
from actspot.desktop.presenters.workspace import Workspace
from actspot.desktop.widgets.commands import Commands
from actspot.desktop.widgets.parts import ShortenedLabel, column, row, tool

Index = QModelIndex | QPersistentModelIndex
_COLUMNS = ("Start", "Action", "Person", "Score")
_ROOT = QModelIndex()


class EventTable(QAbstractTableModel):
    """Events as the rows of a Qt table."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.events: list[Event] = []

    def present(self, events: list[Event]) -> None:
        """Without a reset, so that the list stays where the user scrolled it while events come in."""
        before, after = len(self.events), len(events)
        if after > before:
            self.beginInsertRows(_ROOT, before, after - 1)
        elif after < before:
            self.beginRemoveRows(_ROOT, after, before - 1)
        self.events = events
        if after != before:
            (self.endInsertRows if after > before else self.endRemoveRows)()
        if events:
            self.dataChanged.emit(self.index(0, 0), self.index(after - 1, len(_COLUMNS) - 1))

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.events)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(_COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> str | None:
        return _COLUMNS[section] if role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: Index, role: int = 0) -> str | None:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        event = self.events[index.row()]
        score = "yours" if event.status != "detected" else f"{event.confidence:.0%}"
        return (clock(event.start, 1), action_title(event.action), str(event.person), score)[index.column()]


class EventsPanel(QWidget):
    """The Events tab: the list, and the buttons that change it."""

    def __init__(self, workspace: Workspace, commands: Commands) -> None:
        super().__init__()
        self._workspace = workspace
        self._following = False  # the list is being set to the book's selection, not by the user
        self.table = EventTable(self)
        self.list = QTreeView(rootIsDecorated=False, uniformRowHeights=True, allColumnsShowFocus=True)
        self.list.setObjectName("plain")
        self.list.setAccessibleName("Events")
        self.list.setModel(self.table)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        for section, widest in ((0, "0:00:00.0"), (2, "Person "), (3, "Score ")):
            self.list.setColumnWidth(section, self.fontMetrics().horizontalAdvance(widest) + 8)
        self.list.selectionModel().selectionChanged.connect(self._pick)
        self.list.clicked.connect(self._pick)
        self.list.doubleClicked.connect(commands.edit_event.trigger)
        self._total = ShortenedLabel(role="muted")
        edits = (commands.add_event, commands.edit_event, commands.delete_event, commands.undo, commands.redo)
        self.setLayout(column(row(3, self._total, *map(tool, edits), spacing=0), self.list, margins=(10, 6, 6, 6)))

    def refresh(self) -> None:
        event_store = self._workspace.session.event_store if self._workspace.session else None
        events = event_store.events if event_store else []
        self._following = True
        if events is not self.table.events:
            self.table.present(events)
        self._total.setText(counted(len(events), "event"))
        selected = event_store.selected if event_store else None
        if not selected:
            self.list.clearSelection()
        elif selected is not self._picked():
            self.list.setCurrentIndex(self.table.index(events.index(selected), 0))
        self._following = False

    def _picked(self) -> Event | None:
        return next((self.table.events[index.row()] for index in self.list.selectionModel().selectedRows()), None)

    def _pick(self) -> None:
        if not self._following and (file := self._workspace.file) and (event := self._picked()):
            file.show_event(event.id)
