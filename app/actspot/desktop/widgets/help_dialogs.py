"""The Help menu's two pages."""

from importlib.metadata import version

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QMessageBox, QWidget

from actspot.desktop.widgets.dialogs import temporary
from actspot.desktop.widgets.parts import column, label, row

ABOUT = (
    "Recognises human actions from a depth camera, a webcam or a recording.\n\n"
    "No picture is stored unless you record or export one, and none is sent anywhere.\n\nMIT licence."
)


def show_about(window: QWidget) -> None:
    QMessageBox.about(window, "About actspot", f"actspot {version('actspot')}\n\n{ABOUT}")


def show_shortcuts(window: QWidget) -> None:
    keyed = [action for action in window.actions() if action.shortcuts()]
    halves = QFormLayout(), QFormLayout()
    for index, action in enumerate(keyed):
        keys = "  or  ".join(key.toString(QKeySequence.SequenceFormat.NativeText) for key in action.shortcuts()[:2])
        halves[2 * index >= len(keyed)].addRow(label(action.whatsThis() or action.iconText(), "muted"), label(keys))
    with temporary(QDialog(window)) as dialog:
        dialog.setWindowTitle("Keyboard shortcuts")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close, dialog)
        buttons.rejected.connect(dialog.reject)
        dialog.setLayout(column(row(halves[0], 30, halves[1]), buttons, margins=(18, 16, 18, 14)))
        dialog.exec()
