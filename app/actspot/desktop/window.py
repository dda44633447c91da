"""The app's window."""

import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QEvent, QMimeData, QPoint, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QMainWindow, QSlider, QStackedWidget, QTabBar

from actspot.core.actions import TICK_RATE
from actspot.desktop.command_bindings import CommandBindings
from actspot.desktop.dialog_actions import DialogActions
from actspot.desktop.presenters.source_opener import SourceAccess
from actspot.desktop.presenters.wording import source_title
from actspot.desktop.presenters.workspace import LaunchOptions, Workspace
from actspot.desktop.review_commands import ReviewCommands
from actspot.desktop.theme import apply_theme
from actspot.desktop.widgets.commands import Commands
from actspot.desktop.widgets.help_dialogs import show_about, show_shortcuts
from actspot.desktop.widgets.model_button import ModelButton
from actspot.desktop.widgets.notice_bar import NoticeBar
from actspot.desktop.widgets.parts import scrolling
from actspot.desktop.widgets.player_page import PlayerPage
from actspot.desktop.widgets.start_page import StartPage
from actspot.desktop.widgets.status_bar import StatusBar
from actspot.desktop.widgets.study_page import StudyPage
from actspot.drawing.application import app_icon
from actspot.events.frame_file import FrameFile
from actspot.render import VideoStyle
from actspot.sources.base import SourceInfo

if TYPE_CHECKING:
    from actspot.desktop.installation.panel import InstallationPanel
    from actspot.desktop.teaching.panel import TeachPanel

CAMERA_SEARCH = 2.0  # seconds between searches, while the start view is showing
ROOMY = 1500  # pixels: a narrower window has the teaching panel in place of the side panel
WINDOW_FRAME = QSize(16, 48)  # room for the title bar and the borders


class MainWindow(QMainWindow):
    """The app's window. After it has closed, `workspace.quit` finishes what was going on."""

    _woken = Signal()

    def __init__(
        self,
        launch: LaunchOptions | None = None,
        preferences: Path | None = None,
        source_access: SourceAccess | None = None,
    ) -> None:
        super().__init__()
        self._wake_pending = self._may_close = False
        self._theme = ""
        self.teaching: TeachPanel | None = None
        self.installation: InstallationPanel | None = None
        self._searched = -CAMERA_SEARCH
        self._woken.connect(self._show_frame, Qt.ConnectionType.QueuedConnection)
        self.workspace = workspace = Workspace(self._wake, _open_video, launch, preferences, source_access)
        self.commands, self.dialog_actions = Commands(self), DialogActions(self, workspace)
        self.commands.fill(self.menuBar())
        self.start = StartPage(workspace, self.commands, self.dialog_actions.open)
        self.player = PlayerPage(workspace, self.commands, self.refresh)
        self.notices, self.status = NoticeBar(workspace.notices, self.dialog_actions.open), StatusBar(workspace)
        self._pages = QStackedWidget()
        self._pages.addWidget(scrolling(self.start))
        self._pages.addWidget(self.player)
        self.setCentralWidget(self._pages)
        self.notices.setParent(self)
        self.setStatusBar(self.status)
        self.model_button = ModelButton(workspace, self.commands)
        self.status.addPermanentWidget(self.model_button)
        self._bindings = CommandBindings(self.commands, workspace, self.dialog_actions, self.refresh)
        self._review = ReviewCommands(self, workspace, self.commands, self._bindings, self.dialog_actions)
        self.study = StudyPage(workspace, self.commands, self._review.open_recording)
        self._pages.addWidget(self.study)
        self._connect()
        self.setWindowIcon(app_icon())
        self.setAcceptDrops(True)
        self.resize((self.screen().availableSize() - WINDOW_FRAME).boundedTo(QSize(1280, 820)))
        self.restoreGeometry(QByteArray.fromBase64(workspace.preferences.window.encode(errors="replace")))
        self._timer = QTimer(self, interval=1000 // TICK_RATE)
        self._timer.timeout.connect(self.refresh)
        self._timer.start()
        self._apply_theme()

    def refresh(self) -> None:
        """Show the workspace as it is now. New images do not wait for this."""
        workspace = self.workspace
        workspace.is_teaching = bool(self.teaching)
        self._show_frame()
        if self._theme != workspace.preferences.theme:
            self._apply_theme()
        if (
            (workspace.idle and not workspace.study) or self.menuBar().activeAction()
        ) and time.monotonic() - self._searched > CAMERA_SEARCH:
            self._searched = time.monotonic()
            workspace.opener.find_cameras()
        title, full_screen = self._title(), self.isFullScreen()
        self.setWindowTitle(
            f"{'• ' * workspace.unsaved}{title.replace('[*]', '[*][*]')} \u2013 actspot" if title else "actspot"
        )
        if self._pages.currentIndex() != (page := 1 if not workspace.idle else 2 if workspace.study else 0):
            self._pages.setCurrentIndex(page)
            self._focus_page()
        self.menuBar().setVisible(not full_screen)
        self.status.setVisible(not full_screen)
        self._bindings.refresh()
        if self.teaching:
            if (file := workspace.file) and file.restored:
                file.analyse_again()  # takes need more than the poses that are saved
            self.teaching.refresh()
        under = self.player.video_view if page == 1 else self._pages
        self.notices.refresh(under.rect().translated(under.mapTo(self, QPoint())), at_top=page != 2)
        if page == 2:
            self.study.refresh()
        self.model_button.refresh()
        self.start.refresh()
        self.player.refresh(title, full_screen, crowded=bool(self.teaching) and self.width() < ROOMY)
        self.status.refresh(self.player.video_view.meter)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and self._control_needs(event):
            event.accept()
            return True
        return super().event(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_close and self.teaching and self.teaching.presenter.unsaved:
            event.ignore()
            self.teaching.before_leaving(lambda: QTimer.singleShot(0, self, self.close))
            return
        self.workspace.finish_saving()
        if not self._may_close and (self.workspace.unsaved or self.workspace.export):
            event.ignore()
            self.dialog_actions.before_leaving(lambda: QTimer.singleShot(0, self, self._close_regardless))
            return
        self._timer.stop()
        if self.installation:
            self.installation.close()
        self.workspace.change(window=bytes(self.saveGeometry().toBase64().data()).decode())
        self.workspace.close()
        self.workspace.close_study()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_file(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if path := _dropped_file(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # a file manager deletes what it believes was moved
            event.accept()
            QTimer.singleShot(0, self, partial(self.dialog_actions.drop, path))  # a question now would freeze the drag

    def _connect(self) -> None:
        commands, connect = self.commands, self._bindings.connect
        workspace, timeline = self.workspace, self.player.timeline
        connect(commands.quit, self.close)
        connect(commands.teach, self._teach, lambda: workspace.model)
        connect(commands.installation, self._set_up_installation, lambda: workspace.model)
        connect(commands.zoom_in, partial(timeline.zoom, 2), lambda: workspace.file)
        connect(commands.zoom_out, partial(timeline.zoom, 0.5), lambda: workspace.file)
        connect(commands.tall_timeline, self.player.toggle_tall, checked=lambda: self.player.tall)
        connect(commands.zoom_picture, self.player.video_view.toggle_zoom, lambda: workspace.session)
        connect(commands.select_all, self.player.events.select_all, lambda: workspace.file)
        timeline.rename_wanted.connect(commands.rename_person.trigger)
        connect(commands.full_screen, self._toggle_full_screen, checked=self.isFullScreen)
        connect(commands.leave_full_screen, self._toggle_full_screen, self.isFullScreen)
        connect(commands.shortcuts, partial(show_shortcuts, self))
        connect(commands.about, partial(show_about, self))
        timeline.edit_wanted.connect(self.dialog_actions.edit_event)
        timeline.add_wanted.connect(self.dialog_actions.add_event)
        self.player.video_view.double_clicked.connect(commands.full_screen.trigger)
        self.player.tabs.currentChanged.connect(self.refresh)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)

    def _control_needs(self, key: QKeyEvent) -> bool:
        """Space and the arrows play and skip, unless they would work the control that has the focus."""
        control = self.focusWidget()
        if key.key() == Qt.Key.Key_Space:
            return isinstance(control, QAbstractButton)
        return key.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right) and isinstance(control, QSlider | QTabBar)

    def _wake(self) -> None:
        """On any thread. Wakes that come while one is waiting are merged, so that no backlog can form."""
        if not self._wake_pending:
            self._wake_pending = True
            self._woken.emit()

    def _show_frame(self) -> None:
        self._wake_pending = False
        self.workspace.update()
        self.player.show_frame(self.workspace.scene())

    def _teach(self) -> None:
        from actspot.desktop.teaching.panel import TeachPanel  # not at start-up, since it imports numba

        if not self.teaching and self.workspace.model:
            self.teaching = TeachPanel(self, self.workspace, self.workspace.model, self.player)
            self.teaching.closed.connect(self._stop_teaching)
            self.refresh()  # the side panel makes way first, or the window would have to grow
            for container in (self.player, self._pages):
                container.updateGeometry()
            self.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.teaching)
        if self.teaching:
            self.teaching.name.setFocus()

    def _stop_teaching(self) -> None:
        if self.teaching:
            self.teaching.deleteLater()
            self.teaching = None
            self._focus_page()  # or it would fall on the house button, and Space would close the recording

    def _focus_page(self) -> None:
        (self.start, self.player.video_view, self.study)[self._pages.currentIndex()].setFocus()

    def _set_up_installation(self) -> None:
        from actspot.desktop.installation.panel import InstallationPanel  # not at start-up, since it imports numba

        if not self.installation:
            view, set_up_triggers = self.player.video_view, self.commands.triggers.trigger
            self.installation = InstallationPanel(self, self.workspace, view, set_up_triggers)
            self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, self.installation)
        self.installation.show()

    def _title(self) -> str:
        session, opener = self.workspace.session, self.workspace.opener
        if not (request := session.request if session else opener.request):
            return source_title(str(self.workspace.study.study.folder)) if self.workspace.study else ""
        return source_title(next((c.name for c in opener.cameras or () if c.spec == request.spec), request.spec))

    def _apply_theme(self) -> None:
        self._theme = self.workspace.preferences.theme
        apply_theme(self, self._theme)
        self.commands.paint_icons()
        self.player.redraw()

    def _toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _close_regardless(self) -> None:
        self._may_close = True
        self.close()


def _open_video(path: Path, info: SourceInfo, style: VideoStyle) -> FrameFile:
    from actspot.render.video import VideoRenderer  # slow to import

    return VideoRenderer(path, info, style=style)


def _dropped_file(data: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()), None)
