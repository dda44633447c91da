"""Questions, and choosing files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QCompleter,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QMessageBox,
    QWidget,
)

from actspot.desktop.widgets.parts import column, label

Dialog = TypeVar("Dialog", bound=QDialog)
Role = QMessageBox.ButtonRole


@contextmanager
def temporary(dialog: Dialog) -> Iterator[Dialog]:
    """Else its parent would keep it for ever."""
    try:
        yield dialog
    finally:
        dialog.deleteLater()


def ask(parent: QWidget, text: str, answers: Sequence[tuple[str, Role]]) -> int | None:
    """The number of the answer, or None for Cancel. The first is the default, unless it destroys something."""
    with temporary(QMessageBox(parent, textFormat=Qt.TextFormat.PlainText)) as box:
        box.setWindowTitle("actspot")
        box.setText(text)
        buttons = [box.addButton(answer, role) for answer, role in answers]
        cancel = box.addButton("Cancel", Role.RejectRole)
        box.setDefaultButton(cancel if answers[0][1] == Role.DestructiveRole else buttons[0])
        box.exec()
        return next((number for number, button in enumerate(buttons) if button is box.clickedButton()), None)


def choose_some(parent: QWidget, title: str, names: Sequence[str]) -> list[str]:
    """The names that are left ticked, or none for Cancel."""
    choices = QListWidget()
    items = {name: QListWidgetItem(name, choices) for name in names}
    for item in items.values():
        item.setCheckState(Qt.CheckState.Checked)
    if not _ask_with(parent, title, choices):
        return []
    return [name for name, item in items.items() if item.checkState() == Qt.CheckState.Checked]


def ask_text(parent: QWidget, question: str, text: str = "", suggestions: Sequence[str] = ()) -> str | None:
    """None for Cancel."""
    field = QLineEdit(text)
    field.setCompleter(QCompleter(list(suggestions), field, caseSensitivity=Qt.CaseSensitivity.CaseInsensitive))
    field.selectAll()
    return field.text().strip() if _ask_with(parent, question, field) else None


def choose_one(parent: QWidget, question: str, names: Sequence[str], editable: bool = False) -> str | None:
    """None for Cancel."""
    field = QComboBox(editable=editable)
    field.addItems(names)
    if (completer := field.completer()) and (editor := field.lineEdit()):
        completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)  # inline, "bow" would become "Bowling"
        editor.selectAll()
    return field.currentText().strip() if _ask_with(parent, question, field) else None


def _ask_with(parent: QWidget, question: str, field: QWidget) -> bool:
    with temporary(QDialog(parent)) as dialog:
        dialog.setWindowTitle("actspot")
        dialog.setMinimumWidth(360)
        field.setAccessibleName(question)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel, dialog)
        buttons.accepted.connect(dialog.accept)
        buttons.rejected.connect(dialog.reject)
        dialog.setLayout(column(label(question, wrap=True), field, 6, buttons, margins=(16, 16, 16, 14)))
        field.setFocus()
        return bool(dialog.exec())


def file_to_open(parent: QWidget, title: str, folder: Path, kind: str, suffixes: Sequence[str]) -> Path | None:
    patterns = " ".join(f"*{suffix}" for suffix in suffixes)
    with temporary(QFileDialog(parent, title, str(folder), f"{kind} ({patterns});;All files (*)")) as dialog:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        return _chosen(dialog)


def folder_to_use(parent: QWidget, title: str, folder: Path) -> Path | None:
    with temporary(QFileDialog(parent, title, str(folder))) as dialog:
        dialog.setFileMode(QFileDialog.FileMode.Directory)
        return _chosen(dialog)


def file_to_save(parent: QWidget, title: str, suggestion: Path, formats: dict[str, str]) -> Path | None:
    """`formats` are named by suffix. The dialog adds the suffix itself, so that it asks before replacing that file."""
    suffixes = {f"{name} (*{suffix})": suffix for suffix, name in formats.items()}
    with temporary(QFileDialog(parent, title, str(suggestion.parent), ";;".join(suffixes))) as dialog:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(suggestion.suffix)
        dialog.selectFile(suggestion.name)
        dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
        return _chosen(dialog)


def _chosen(dialog: QFileDialog) -> Path | None:
    return Path(dialog.selectedFiles()[0]) if dialog.exec() else None
