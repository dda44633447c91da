"""The Help menu's two pages."""

from importlib.metadata import version

from PySide6.QtCore import QSize
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QMessageBox, QWidget

from actspot.desktop.widgets.dialogs import temporary
from actspot.desktop.widgets.parts import column, container_for, label, row, scrolling

ABOUT = (
    "Recognises human actions from a depth camera, a webcam or a recording.\n\n"
    "No picture is stored unless you record or export one, and none is sent anywhere.\n\nMIT licence."
)


def show_about(window: QWidget) -> None:
    QMessageBox.about(window, "About actspot", f"actspot {version('actspot')}\n\n{ABOUT}")


def show_shortcuts(window: QWidget) -> None:
    keyed = [action for action in window.actions() if action.shortcuts()]
    thirds = QFormLayout(), QFormLayout(), QFormLayout()
    for index, action in enumerate(keyed):
        keys = ", ".join(key.toString(QKeySequence.SequenceFormat.NativeText) for key in action.shortcuts()[:2])
        thirds[3 * index // len(keyed)].addRow(
            label(action.whatsThis() or action.iconText(), "muted", wrap=True), label(keys)
        )
    with temporary(QDialog(window)) as dialog:
        dialog.setWindowTitle("Keyboard shortcuts")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close, dialog)
        buttons.rejected.connect(dialog.reject)
        dialog.setLayout(column(scrolling(container_for(row(*thirds, spacing=12))), buttons, margins=(18, 16, 18, 14)))
        dialog.resize(window.screen().availableSize().boundedTo(QSize(1180, 560)))
        dialog.exec()
