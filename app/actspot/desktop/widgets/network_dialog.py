"""Asks for a network camera's address and login."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from actspot.sources.urls import with_login


class NetworkCameraDialog(QDialog):
    """The password has a field of its own, so that it is never on the screen. Nothing here is remembered."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Open a network camera")
        self._address = QLineEdit(placeholderText="rtsp://192.168.1.20:554/stream1")
        self._address.setMinimumWidth(340)
        self._user = QLineEdit(placeholderText="if the camera asks for one")
        self._password = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Open | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow("&Address", self._address)
        form.addRow("&User", self._user)
        form.addRow("&Password", self._password)
        form.addRow(buttons)

    def spec(self) -> str:
        """Empty if no address was given."""
        address = self._address.text().strip()
        url = address if "://" in address else f"rtsp://{address}"
        return address and with_login(url, self._user.text(), self._password.text())
