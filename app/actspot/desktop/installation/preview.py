"""The kiosk in a window, on whatever the app is showing."""

from dataclasses import replace

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QWidget

from actspot.core.records import FrameResult
from actspot.desktop.presenters.session import Session
from actspot.desktop.presenters.workspace import Workspace
from actspot.kiosk.engine.config import KioskConfig
from actspot.kiosk.engine.counts import DailyCounts
from actspot.kiosk.engine.presenter import KioskPresenter
from actspot.kiosk.engine.view import KioskView
from actspot.kiosk.screen.window import FRAME_MILLISECONDS, KioskWindow
from actspot.triggers.sequencer import MessageSequencer


class KioskPreview(KioskWindow):
    """It uses the app's results, so it needs no camera of its own, and sends and counts nothing."""

    def __init__(self, parent: QWidget, workspace: Workspace, config: KioskConfig) -> None:
        super().__init__(config, windowed=True)
        self.setParent(parent, Qt.WindowType.Window)
        self.setWindowTitle("Kiosk preview")
        self._workspace, self._newest = workspace, KioskView("waiting")
        self._session: Session | None = None
        self._running: tuple[KioskPresenter, MessageSequencer] | None = None
        self._timer = QTimer(self, interval=FRAME_MILLISECONDS)
        self._timer.timeout.connect(self._on_timer)
        self._timer.start()
        workspace.triggers.tap = self._on_result

    def release(self) -> None:
        self._timer.stop()
        self._workspace.triggers.tap = None
        super().release()

    def _on_timer(self) -> None:
        if (session := self._workspace.session) is not self._session:
            self._session, self._running, self._newest = session, None, KioskView("waiting")
            if session and (session.info.color or session.info.depth):
                # A game's clock must not go back when playback does.
                self._running = KioskPresenter(self.config, session.info, DailyCounts(None)), MessageSequencer(True)
                self._newest = KioskView("attract")
        self.present(self._newest)

    def _on_result(self, result: FrameResult, run: object) -> None:
        """On the source's thread."""
        session, running = self._session, self._running
        if session and running and run is session:
            presenter, sequencer = running
            view = presenter.update(sequencer.push(result))
            self._newest = replace(view, stand_in="demo") if session.info.kind == "demo" else view
