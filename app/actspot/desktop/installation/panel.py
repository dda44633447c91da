"""The panel in which an installation is set up."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QCloseEvent, QFontDatabase, QShowEvent
from PySide6.QtWidgets import QComboBox, QDockWidget, QFormLayout, QPlainTextEdit, QPushButton, QSpinBox, QWidget

from actspot.core.errors import ActspotError
from actspot.core.records import Box, Event, Message
from actspot.core.text import action_title
from actspot.desktop.installation import kiosk_file
from actspot.desktop.installation.preview import KioskPreview
from actspot.desktop.installation.zone_editor import ZoneEditor
from actspot.desktop.presenters.workspace import Workspace
from actspot.desktop.widgets.dialogs import file_to_open, file_to_save
from actspot.desktop.widgets.parts import column, container_for, label, row, scrolling
from actspot.desktop.widgets.video_view import VideoView
from actspot.kiosk.engine.config import KioskConfig
from actspot.kiosk.engine.toml_file import error_prefix, read_toml
from actspot.kiosk.screen.raster import compile_kernels
from actspot.model.file import load_model
from actspot.triggers.monitor import describe

TEST_MILLISECONDS = 300  # between a test's "detected" and its "ended"
KEY_MILLISECONDS = 3000  # in which to click the window that should get a test's key
_WHOLE = Box(0, 0, 1, 1)
_TEST_ID = -1  # which no pipeline gives; receivers get the next free ids


class InstallationPanel(QDockWidget):
    """Draws the zone, tests the triggers, previews the kiosk, and saves it all as a kiosk.toml."""

    def __init__(
        self, window: QWidget, workspace: Workspace, view: VideoView, set_up_triggers: Callable[[], None]
    ) -> None:
        super().__init__("Set up an installation", window)
        self._workspace, self.zone_editor = workspace, ZoneEditor(view)
        self.path: Path | None = None  # the file whose texts, colours and media are previewed
        self.preview: KioskPreview | None = None
        self._listed: list[str] = []
        self.zone_editor.drawn.connect(self._set_zone)
        self.edges, edges = (
            [QSpinBox(maximum=100, suffix=" %") for _ in Box._fields],
            QFormLayout(),
        )
        for name, box in zip(Box._fields, self.edges, strict=True):
            box.setAccessibleName(f"The zone's {name} edge")
            box.setKeyboardTracking(False)
            box.valueChanged.connect(self._edge_typed)
        edges.addRow("Left, right", row(self.edges[0], self.edges[2]))
        edges.addRow("Top, bottom", row(self.edges[1], self.edges[3]))
        self._draw, self._clear = (
            _button("Draw the zone", self._draw_zone),
            _button("Clear", partial(self._set_zone, None)),
        )
        self._destinations, self._file = label(role="muted", wrap=True), label(role="muted", wrap=True)
        self.test_action, self._test = QComboBox(), _button("Send a test", self._send_test)
        self.test_action.setAccessibleName("Action to test")
        self.test_action.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.sent = QPlainTextEdit(readOnly=True, placeholderText="What is sent appears here")
        self.sent.setAccessibleName("What was sent")
        self.sent.setMaximumBlockCount(300)
        self.sent.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.sent.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        layout = column(
            label("Zone", "heading"),
            label("Only people whose middle is in the zone count.", "muted", wrap=True),
            row(self._draw, self._clear),
            edges,
            8,
            label("Triggers", "heading"),
            row(self._destinations, _button("Set up…", set_up_triggers)),
            row(self.test_action, self._test),
            self.sent,
            8,
            label("Kiosk", "heading"),
            self._file,
            row(_button("Preview", self._preview), _button("Open…", self._open)),
            _button("Save as kiosk.toml…", self._save),
            margins=(12, 8, 12, 12),
        )
        layout.setStretchFactor(self.sent, 1)
        self.setWidget(scrolling(container_for(layout)))
        self.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetClosable)
        self.setMinimumWidth(310)
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self.refresh)

    def refresh(self) -> None:
        workspace, triggers = self._workspace, self._workspace.triggers
        self._draw.setEnabled(bool(workspace.session))
        self._clear.setEnabled(bool(workspace.options.zone))
        for box, edge in zip(self.edges, workspace.options.zone or _WHOLE, strict=True):
            if box.value() != round(100 * edge):
                box.blockSignals(True)
                box.setValue(round(100 * edge))
                box.blockSignals(False)
        streaming = ", with the stream" * triggers.settings.stream
        self._destinations.setText(f"On: {triggers.summary}{streaming}" if triggers.summary else "Off")
        self._test.setEnabled(triggers.settings.enabled and bool(workspace.actions))
        self._file.setText(f"Texts, colours and media: {self.path.name if self.path else 'the defaults'}")
        if self._listed != list(workspace.actions):
            self._listed = list(workspace.actions)
            self.test_action.clear()
            self.test_action.addItems([action_title(name) for name in self._listed])
        while triggers.sent:
            for line in describe(*triggers.sent.popleft()):
                self.sent.appendPlainText(line)

    def showEvent(self, _: QShowEvent) -> None:
        self._timer.start()
        self.refresh()

    def closeEvent(self, _: QCloseEvent) -> None:
        self._timer.stop()
        self._close_preview()
        self.zone_editor.hide()

    def _draw_zone(self) -> None:
        if not self.zone_editor.viewport:
            self._workspace.change(view="both")  # the zone is in the colour picture
        self.zone_editor.begin()

    def _edge_typed(self) -> None:
        zone = Box(*(box.value() / 100 for box in self.edges))
        if zone.left < zone.right and zone.top < zone.bottom:
            self._set_zone(None if zone == _WHOLE else zone)

    def _set_zone(self, zone: Box | None) -> None:
        self._workspace.set_zone(zone)
        self.refresh()
        if self.preview:
            self._preview()

    def _send_test(self) -> None:
        """Someone enters, does the action and leaves."""
        action, triggers = self._listed[self.test_action.currentIndex()], self._workspace.triggers
        event = Event(_TEST_ID, "test", _TEST_ID, action, 0, 0, 0, 1.0)
        delay = KEY_MILLISECONDS if action in triggers.settings.keys else 0
        if delay:
            self.sent.setFocus()  # or a space would press this button again
            self.sent.appendPlainText(f"In {delay // 1000} s: click the window that should get the key.")
        ending = Message("ended", 0, _TEST_ID, event), Message("left", 0, _TEST_ID)
        QTimer.singleShot(
            delay, self.window(), partial(triggers.inject, self._listed, Message("detected", 0, _TEST_ID, event))
        )
        QTimer.singleShot(delay + TEST_MILLISECONDS, self.window(), partial(triggers.inject, self._listed, *ending))

    def _preview(self) -> None:
        settings, path = kiosk_file.settings_of(self._workspace), self.path

        def prepare() -> KioskConfig:
            compile_kernels()
            return kiosk_file.checked_config(kiosk_file.kiosk_text(settings, path), path)

        self._workspace.tasks.start("preview", prepare, self._show_preview)

    def _show_preview(self, config: KioskConfig) -> None:
        if not self._timer.isActive():  # the panel was closed meanwhile
            return
        geometry = self.preview.saveGeometry() if self.preview else None
        self._close_preview()
        for problem in config.problems:
            self._workspace.notices.info(problem)
        self.preview = KioskPreview(self, self._workspace, config)
        self.preview.dismissed.connect(self._close_preview)
        if geometry:
            self.preview.restoreGeometry(geometry)
        self.preview.show()

    def _close_preview(self) -> None:
        preview, self.preview = self.preview, None
        if preview:
            preview.release()
            preview.hide()
            preview.deleteLater()

    def _open(self) -> None:
        if not (path := file_to_open(self, "Open a kiosk's settings", self._suggestion().parent, "Kiosk", [".toml"])):
            return
        try:
            with error_prefix(str(path)):
                text = read_toml(path)
            config = kiosk_file.checked_config(text, path)
            known = load_model(config.recognition.model).action_names
        except ActspotError as error:
            self._workspace.notices.error(str(error))
        else:
            self.path = path
            kiosk_file.apply(config, self._workspace, known)

    def _save(self) -> None:
        def saved(config: KioskConfig) -> None:
            self.path = path
            for problem in config.problems:
                self._workspace.notices.info(problem)
            self._workspace.notices.info(f'Saved. Start it with: actspot kiosk --config "{path}"')

        if path := file_to_save(self, "Save the kiosk's settings", self._suggestion(), {".toml": "Kiosk"}):
            self._workspace.tasks.enqueue(
                partial(kiosk_file.save, kiosk_file.settings_of(self._workspace), path, self.path), saved
            )

    def _suggestion(self) -> Path:
        return self.path or Path.home() / "kiosk.toml"


def _button(text: str, work: Callable[[], object]) -> QPushButton:
    button = QPushButton(text)
    button.clicked.connect(lambda: work())
    return button
