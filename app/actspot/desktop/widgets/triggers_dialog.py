"""Where live messages go."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHeaderView,
    QLineEdit,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from actspot.core.errors import ActspotError
from actspot.core.text import action_title
from actspot.desktop.widgets.parts import column, label
from actspot.triggers.dispatch import TriggerSettings

ABOUT = "Each event is sent once, as it is detected. Leave empty what you do not need. Triggers are off at each start."
ABOUT_KEYS = "Keys, such as right, space or ctrl+s, go to whichever window has the focus."
SWITCH_ON, SWITCH_OFF = 1, 2  # results; 0 is Cancel


class TriggersDialog(QDialog):
    """Sets up the OSC, WebSocket and key triggers."""

    def __init__(self, parent: QWidget, settings: TriggerSettings, actions: Iterable[str], on: bool) -> None:
        super().__init__(parent)
        self.setWindowTitle("Live triggers")
        self.osc = QLineEdit(settings.osc or "", placeholderText="PORT or HOST:PORT; commas between several")
        self.websocket = QLineEdit(settings.websocket or "", placeholderText="PORT, for this machine only")
        self.origins = QLineEdit(" ".join(settings.origins), placeholderText="Sites whose pages may read the feed")
        self.stream = QCheckBox("&Stream each person's joints and scores too")
        self.stream.setChecked(settings.stream)
        self.osc.setAccessibleName("OSC address")
        form = QFormLayout()
        form.addRow("Send &OSC to", self.osc)
        form.addRow("&WebSocket feed on", self.websocket)
        form.addRow("&Allowed origins", self.origins)
        form.addRow("", self.stream)

        self.names = sorted({*actions, *settings.keys})
        self.keys = QTableWidget(len(self.names), 2)
        self.keys.setHorizontalHeaderLabels(["Action", "Key to press"])
        self.keys.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.keys.setAccessibleName("Keys to press")
        self.keys.verticalHeader().hide()
        self.keys.setTabKeyNavigation(False)
        self.keys.setEditTriggers(QTableWidget.EditTrigger.AllEditTriggers)
        self._key_cells = {name: QTableWidgetItem(settings.keys.get(name, "")) for name in self.names}
        for index, name in enumerate(self.names):
            title = QTableWidgetItem(action_title(name))
            title.setFlags(Qt.ItemFlag.ItemIsEnabled)
            self.keys.setItem(index, 0, title)
            self.keys.setItem(index, 1, self._key_cells[name])

        self.problem = label(role="error", wrap=True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, self)
        buttons.addButton("Apply" if on else "Switch on", QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
        if on:
            off = buttons.addButton("Switch off", QDialogButtonBox.ButtonRole.DestructiveRole)
            off.clicked.connect(lambda: self.done(SWITCH_OFF))
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        about, about_keys = (label(text, "muted", wrap=True) for text in (ABOUT, ABOUT_KEYS))
        self.setLayout(
            column(about, 4, form, 4, about_keys, self.keys, self.problem, buttons, margins=(16, 16, 16, 14))
        )
        self.resize(460, 500)
        self.osc.setFocus()

    def settings(self) -> TriggerSettings:
        keys = {name: key for name, cell in self._key_cells.items() if (key := cell.text().strip())}
        origins = tuple(self.origins.text().replace(",", " ").split())
        osc, websocket = (field.text().strip() or None for field in (self.osc, self.websocket))
        return TriggerSettings(osc, websocket, origins, keys, self.stream.isChecked())

    def accept(self) -> None:
        self.osc.setFocus()  # which commits a key that is still being typed
        try:
            self.settings().check()
        except ActspotError as error:
            self.problem.setText(str(error))
        else:
            self.done(SWITCH_ON)
