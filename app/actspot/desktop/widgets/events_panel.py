"""The list of events."""

from dataclasses import replace
from itertools import groupby
from typing import get_args

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from actspot.core.records import Event, EventStatus
from actspot.desktop.presenters.event_list import COLUMNS, EventFilter, state_text
from actspot.desktop.presenters.wording import counted, format_time
from actspot.desktop.presenters.workspace import Workspace
from actspot.desktop.widgets.commands import Commands
from actspot.desktop.widgets.parts import ShortenedLabel, column, named, row, tool
from actspot.desktop.widgets.tables import RowList, RowModel
from actspot.desktop.widgets.timeline import describe_event
from actspot.desktop.widgets.timeline_layout import event_title


class EventsPanel(QWidget):
    """The Events tab: the list, and the buttons that change it."""

    def __init__(self, workspace: Workspace, commands: Commands) -> None:
        super().__init__()
        self._workspace = workspace
        self._filter = EventFilter()
        self._listed: tuple[list[Event], EventFilter] | None = None
        self._selection: tuple[int, ...] | None = None
        self._following = False  # the list is being set to the store's selection, and not by the user
        self.table = RowModel(self, list(COLUMNS), _cells, describe_event)
        self.list = RowList("Events", self.table, {0: "00:00.0 ", 2: "Subject 10", 3: "corrected"})
        self.list.setSelectionMode(RowList.SelectionMode.ExtendedSelection)
        self.list.selectionModel().selectionChanged.connect(self._pick)
        self.list.clicked.connect(self._pick)
        self.list.doubleClicked.connect(commands.edit_event.trigger)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.addActions(commands.on_events)
        header = self.list.horizontalHeader()
        header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.sortIndicatorChanged.connect(self._sort)
        self.search = named(QLineEdit(placeholderText="Filter", clearButtonEnabled=True), "Filter the events")
        self.search.textChanged.connect(self._apply_filter)
        self.search.returnPressed.connect(self.list.setFocus)
        self.status = named(QComboBox(), "State of the events")
        self.status.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for status in ("", *get_args(EventStatus)):
            self.status.addItem(status.title() or "Any state", status)
        self.status.currentIndexChanged.connect(self._apply_filter)
        self.total = ShortenedLabel(role="muted")
        edits = map(tool, (commands.accept, commands.delete_event, commands.edit_event, commands.add_event))
        more = map(tool, (commands.split, commands.merge, commands.least_certain))
        buttons = row(*edits, *more, None, tool(commands.undo), tool(commands.redo), spacing=0)
        self.setLayout(column(buttons, row(self.search, self.status), self.list, self.total, margins=(8, 6, 6, 6)))

    def refresh(self) -> None:
        store = self._workspace.session.event_store if self._workspace.session else None
        events, selection = (store.events, store.selection) if store else ([], ())
        self._following = True
        if not self._listed or self._listed[0] is not events or self._listed[1] != self._filter:
            self._listed, self._selection = (events, self._filter), None
            self.list.present(listed := self._filter.apply(events))
            unchecked = sum(event.status == "detected" for event in events) if self._workspace.file else 0
            part = f"{len(listed)} of " * (len(listed) < len(events))
            self.total.setText(f"{part}{counted(len(events), 'event')}{f', {unchecked} to check' * bool(unchecked)}")
        if selection != self._selection:
            self._selection = selection
            self._show_selection(selection)
        self._following = False

    def select_all(self) -> None:
        """That the filter lets through."""
        self.refresh()
        if session := self._workspace.session:
            session.event_store.selection = tuple(event.id for event in self.table.items)

    def _show_selection(self, selection: tuple[int, ...]) -> None:
        chosen, ranges, model = set(selection), QItemSelection(), self.list.selectionModel()
        rows = [row for row, event in enumerate(self.table.items) if event.id in chosen]
        for _, pairs in groupby(enumerate(rows), lambda pair: pair[1] - pair[0]):
            run = [row for _, row in pairs]
            ranges.select(self.table.index(run[0], 0), self.table.index(run[-1], len(COLUMNS) - 1))
        if len(rows) == 1:
            model.setCurrentIndex(self.table.index(rows[0], 0), QItemSelectionModel.SelectionFlag.NoUpdate)
        model.select(ranges, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _pick(self) -> None:
        if self._following or not (file := self._workspace.file):
            return
        selection = self.list.selectionModel().selection()
        ranges = map(selection.at, range(selection.count()))
        rows = sorted({row for each in ranges for row in range(each.top(), each.bottom() + 1)})
        file.event_store.selection = self._selection = tuple(self.table.items[row].id for row in rows)
        if len(rows) == 1:
            file.show_event(self._selection[0])

    def _apply_filter(self) -> None:
        self._filter = replace(self._filter, text=self.search.text(), status=self.status.currentData())
        if session := self._workspace.session:
            session.event_store.selection = ()  # or Del would delete what the filter now hides
        self.refresh()

    def _sort(self, section: int, order: Qt.SortOrder) -> None:
        descending = order == Qt.SortOrder.DescendingOrder
        self._filter = replace(self._filter, column=list(COLUMNS)[section], descending=descending)
        self.refresh()


def _cells(event: Event) -> tuple[str, ...]:
    return format_time(event.start, 1), event_title(event), event.person_name or str(event.person), state_text(event)
