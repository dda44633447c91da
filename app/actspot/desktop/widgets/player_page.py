"""The open source: its image, the controls beneath it, and the side panel."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QTabWidget, QToolButton, QWidget

from actspot.desktop.presenters.scene import Scene
from actspot.desktop.presenters.wording import clock
from actspot.desktop.presenters.workspace import Workspace
from actspot.desktop.widgets.action_gallery import ActionGallery
from actspot.desktop.widgets.commands import Commands
from actspot.desktop.widgets.events_panel import EventsPanel
from actspot.desktop.widgets.now_panel import NowPanel
from actspot.desktop.widgets.parts import ShortenedLabel, column, holder, label, row, scrolling, tool
from actspot.desktop.widgets.settings_panel import SettingsPanel
from actspot.desktop.widgets.timeline import Timeline
from actspot.desktop.widgets.video_view import VideoView

SIDE_WIDTH = 320


class PlayerPage(QWidget):
    """The page that shows an open source."""

    def __init__(self, workspace: Workspace, commands: Commands) -> None:
        super().__init__()
        self._workspace = workspace
        self.video_view, self.timeline = VideoView(), Timeline()
        self.timeline.addActions([commands.add_event, commands.edit_event, commands.delete_event])
        self.title, self.time = ShortenedLabel(role="title"), label(role="muted")
        self._views = holder(row(*(tool(view, worded=True, icon=False) for view in commands.views.values()), spacing=0))
        export = tool(commands.export_menu.menuAction(), worded=True)
        ends = self._views, 8, export, tool(commands.side_panel)
        self._header = holder(row(tool(commands.close), self.title, *ends, spacing=4, margins=(8, 4, 8, 5)))

        self._speed = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self._speed.setMenu(commands.speed_menu)
        self._speed.setToolTip("Speed")
        self._speed.setAccessibleName("Speed")
        self._speed.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        moves = commands.play, commands.previous_event, commands.step_back, commands.step, commands.next_event
        self._file_controls = holder(row(*map(tool, moves), spacing=2))
        self._file_options = holder(row(self._speed, tool(commands.loop), spacing=2))
        self._record = tool(commands.record, worded=True)
        buttons = row(self._file_controls, self._record, 6, self.time, None, self._file_options, margins=(8, 6, 8, 0))
        self._controls = holder(column(buttons, self.timeline, spacing=0))

        self.now, self.events = NowPanel(workspace), EventsPanel(workspace, commands)
        self.gallery, self.settings = ActionGallery(workspace), SettingsPanel(workspace, commands)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setExpanding(True)
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
        pages = scrolling(self.now), self.events, self.gallery, scrolling(self.settings)
        for page, name in zip(pages, ("Now", "Events", "Actions", "Settings"), strict=True):
            self.tabs.addTab(page, name)
        self._side = QFrame()
        self._side.setObjectName("side")
        self._side.setFixedWidth(SIDE_WIDTH)
        self._side.setLayout(column(self.tabs))
        main = column(self._header, self.video_view, self._controls, spacing=0)
        main.setStretch(1, 1)
        self.setLayout(row(main, self._side, spacing=0))

    def show_frame(self, scene: Scene) -> None:
        """The little that must keep up with the images."""
        self.video_view.present(scene)
        self.timeline.move_playhead()

    def refresh(self, title: str, full_screen: bool) -> None:
        workspace, scene = self._workspace, self.video_view.scene
        session, file = workspace.session, workspace.file
        self.title.setText(title)
        self._header.setVisible(not full_screen)
        self._side.setVisible(workspace.preferences.side_panel and not full_screen)
        self._views.setVisible(bool(session and session.info.color and session.info.depth))
        self._record.setVisible(bool(workspace.camera))
        self._file_controls.setVisible(not workspace.camera)
        self._file_options.setVisible(not workspace.camera)
        self._speed.setText(f"{file.player.speed if file else 1:g}\u00d7")
        self.time.setText(f"{clock(file.position, 1)} / {clock(file.info.duration or 0, 1)}" if file else "")
        self.timeline.refresh(session)
        if self.now.isVisible():
            self.now.refresh(scene)
        if self.events.isVisible():
            self.events.refresh()
        if self.gallery.isVisible():
            self.gallery.refresh(scene.mirror)
        if self.settings.isVisible():
            self.settings.refresh()
