"""Questions, and choosing files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QListWidget,
    QListWidgetItem,
    QMessageBox,
    QVBoxLayout,
    QWidget,
)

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
    with temporary(QDialog(parent)) as dialog:
        dialog.setWindowTitle(title)
        choices = QListWidget()
        choices.setAccessibleName(title)
        items = {name: QListWidgetItem(name, choices) for name in names}
        for item in items.values():
            item.setCheckState(Qt.CheckState.Checked)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(dialog.accept)
        buttons.rejected.connect(dialog.reject)
        layout = QVBoxLayout(dialog)
        layout.addWidget(choices)
        layout.addWidget(buttons)
        if not dialog.exec():
            return []
        return [name for name, item in items.items() if item.checkState() == Qt.CheckState.Checked]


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
