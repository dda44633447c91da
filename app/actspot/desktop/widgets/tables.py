"""Lists with columns, over plain Python rows."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from actspot.core.text import one_line
from actspot.desktop.widgets.parts import tip_text

Item = TypeVar("Item")
Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_DISPLAY, _TIP = int(Qt.ItemDataRole.DisplayRole), int(Qt.ItemDataRole.ToolTipRole)


class RowModel(QAbstractTableModel, Generic[Item]):
    """Shows a list of items. `cells` gives an item's text in each column, and `tip` its tool tip."""

    def __init__(
        self,
        parent: QWidget,
        columns: Sequence[str],
        cells: Callable[[Item], Sequence[str]],
        tip: Callable[[Item], str],
    ) -> None:
        super().__init__(parent)
        self.items: list[Item] = []
        self._texts: dict[int, Sequence[str]] = {}  # of the rows that have been looked at
        self._columns, self._cells, self._tip = columns, cells, tip

    def present(self, items: list[Item]) -> None:
        """Rows come and go at the end, so that the view stays where it was scrolled to."""
        self._texts = {}
        before, after = len(self.items), len(items)
        if after > before:
            self.beginInsertRows(_ROOT, before, after - 1)
            self.items = items
            self.endInsertRows()
        elif after < before:
            self.beginRemoveRows(_ROOT, after, before - 1)
            self.items = items
            self.endRemoveRows()
        self.items, self._texts = items, {}

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.items)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self._columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> str | None:
        return self._columns[section] if role == _DISPLAY and orientation == Qt.Orientation.Horizontal else None

    def data(self, index: Index, role: int = 0) -> Any:
        if role == _DISPLAY:
            if (row := index.row()) not in self._texts:
                self._texts[row] = [one_line(text) for text in self._cells(self.items[row])]
            return self._texts[row][index.column()]
        return tip_text(self._tip(self.items[index.row()])) if role == _TIP else None


class RowList(QTableView):
    """A view of a `RowModel`. `widest` gives a sample of each column's text, and the other columns share the rest."""

    def __init__(self, name: str, model: RowModel[Any], widest: Mapping[int, str], padding: int = 8) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self._model = model
        self.setObjectName("plain")
        self.setAccessibleName(name)
        self.setModel(model)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + padding)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        header.setMinimumSectionSize(20)
        for section in range(model.columnCount()):
            if section in widest:
                self.setColumnWidth(section, self.fontMetrics().horizontalAdvance(widest[section]) + 10)
            else:
                header.setSectionResizeMode(section, QHeaderView.ResizeMode.Stretch)

    def present(self, items: list[Any]) -> None:
        self._model.present(items)
        self.viewport().update()
