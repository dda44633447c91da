"""The open source: its image, the controls beneath it, and the side panel."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QSizePolicy, QSplitter, QTabWidget, QToolButton, QWidget

from actspot.desktop.presenters.scene import Scene
from actspot.desktop.presenters.wording import format_time
from actspot.desktop.presenters.workspace import Workspace
from actspot.desktop.widgets.action_gallery import ActionGallery
from actspot.desktop.widgets.behaviours import BehaviourBar
from actspot.desktop.widgets.commands import Commands
from actspot.desktop.widgets.events_panel import EventsPanel
from actspot.desktop.widgets.measure_panel import MeasurePanel
from actspot.desktop.widgets.now_panel import NowPanel
from actspot.desktop.widgets.parts import ShortenedLabel, column, container_for, label, row, scrolling, tool
from actspot.desktop.widgets.settings_panel import SettingsPanel
from actspot.desktop.widgets.signal_plot import AnglePlot, Waveform
from actspot.desktop.widgets.timeline import Timeline
from actspot.desktop.widgets.video_view import VideoView

SIDE_WIDTHS = (340, 460)  # the second on a wide screen
_Style = Qt.ToolButtonStyle
_USUAL, _TALL = 0.55, 0.65  # the most that the controls take of the page's height


class PlayerPage(QWidget):
    """The page that shows an open source."""

    def __init__(self, workspace: Workspace, commands: Commands, changed: Callable[[], None]) -> None:
        super().__init__()
        self._workspace = workspace
        self.video_view, self.timeline = VideoView(), Timeline()
        separator = QAction(self)
        separator.setSeparator(True)
        self.timeline.addActions([*commands.on_events, separator, *commands.on_people])
        self.waveform, self.angle_plot = Waveform(), AnglePlot()
        self.behaviours = BehaviourBar(workspace, commands, changed)
        self.tall = False
        self._chosen_height: int | None = None  # of the controls, once the user has dragged their edge
        self.frame_number, self.position_in_study = label(role="muted"), label(role="muted")
        self._in_study = container_for(
            row(tool(commands.previous_recording), self.position_in_study, tool(commands.next_recording), spacing=0)
        )
        self._reviewed = tool(commands.reviewed, worded=True)
        self._reviewed.setProperty("role", "reviewed")
        self.title, self.time = ShortenedLabel(role="title"), label(role="muted")
        self._views = container_for(
            row(*(tool(view, worded=True, icon=False) for view in commands.views.values()), spacing=0)
        )
        self._export = tool(commands.export_menu.menuAction(), worded=True)
        ends = self._views, 8, self._in_study, self._reviewed, self._export, tool(commands.side_panel)
        self._header = container_for(row(tool(commands.close), self.title, *ends, spacing=4, margins=(8, 4, 8, 5)))

        self._header.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

        self._speed = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self._speed.setMenu(commands.speed_menu)
        self._speed.setToolTip("Speed")
        self._speed.setAccessibleName("Speed")
        self._speed.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        moves = commands.play, commands.previous_event, commands.step_back, commands.step, commands.next_event
        self._file_controls = container_for(row(*map(tool, moves), spacing=2))
        self._sound = tool(commands.sound)
        self._file_options = container_for(
            row(tool(commands.show_angles), self._sound, self._speed, tool(commands.loop), spacing=2)
        )
        self._record = tool(commands.record, worded=True)
        buttons = row(
            self._file_controls,
            self._record,
            6,
            self.time,
            6,
            self.frame_number,
            None,
            self._file_options,
            margins=(8, 2, 8, 0),
        )
        self._buttons = container_for(column(buttons, row(self.behaviours, margins=(12, 0, 8, 0)), spacing=0))
        strips = column(self._buttons, self.timeline, self.waveform, self.angle_plot, spacing=0)
        strips.setStretch(1, 1000)
        strips.setStretch(3, 1)
        self._controls = container_for(strips)
        self._buttons.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

        self.now, self.events = NowPanel(workspace), EventsPanel(workspace, commands)
        self.gallery, self.settings = ActionGallery(workspace), SettingsPanel(workspace, commands)
        self.measure = MeasurePanel(workspace, commands)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setExpanding(True)
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
        pages = scrolling(self.now), self.events, self.measure, self.gallery, scrolling(self.settings)
        for page, name in zip(pages, ("Now", "Events", "Measure", "Actions", "Settings"), strict=True):
            self.tabs.addTab(page, name)
        self._side = QFrame()
        self._side.setObjectName("side")
        self._side.setFixedWidth(SIDE_WIDTHS[0])
        self._side.setLayout(column(self.tabs))
        self._splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=5)
        self._splitter.addWidget(self.video_view)
        self._splitter.addWidget(self._controls)
        self._splitter.setStretchFactor(0, 1)
        self._splitter.splitterMoved.connect(self._edge_dragged)
        main = column(self._header, self._splitter, spacing=0)
        main.setStretch(1, 1)
        self.setLayout(row(main, self._side, spacing=0))

    def show_frame(self, scene: Scene) -> None:
        """The little that must keep up with the images."""
        self.video_view.present(scene)
        for strip in (self.timeline, self.waveform, self.angle_plot):
            strip.move_playhead()

    def redraw(self) -> None:
        for strip in (self.timeline, self.waveform, self.angle_plot):
            strip.redraw()

    def toggle_tall(self) -> None:
        self.tall, self._chosen_height = not self.tall, None

    def refresh(self, title: str, full_screen: bool, crowded: bool) -> None:
        workspace, scene = self._workspace, self.video_view.scene
        session, file = workspace.session, workspace.file
        self.title.setText(title)
        self._header.setVisible(not full_screen)
        self._side.setVisible(workspace.preferences.side_panel and not (full_screen or crowded))
        self._views.setVisible(bool(session and session.info.color and session.info.depth))
        self._record.setVisible(bool(workspace.camera))
        self._file_controls.setVisible(not workspace.camera)
        self._file_options.setVisible(not workspace.camera)
        self._speed.setText(f"{file.player.speed if file else 1:g}\u00d7")
        self.time.setText(
            f"{format_time(file.position, 1)} / {format_time(file.info.duration or 0, 1)}" if file else ""
        )
        number, counted = file.frame_number if file else (0, False)
        self.frame_number.setText(f"frame {'' if counted else '~'}{number}" if file else "")
        self._side.setFixedWidth(SIDE_WIDTHS[self.width() > 1800])
        cramped = self._header.width() < (560 if self._views.isHidden() else 820)
        for button in (self._reviewed, self._export):
            button.setToolButtonStyle(_Style.ToolButtonIconOnly if cramped else _Style.ToolButtonTextBesideIcon)
        study = workspace.study
        self._in_study.setVisible(bool(study))
        self._reviewed.setVisible(bool(file and file.saver.file))
        if study and study.current:
            self.position_in_study.setText(f"{study.names.index(study.current) + 1} of {len(study.names)}")
        if file and (workspace.preferences.show_angles or self.measure.isVisible()):
            file.measure(workspace.preferences.joint or None)
        self.behaviours.refresh()
        self.timeline.refresh(session)
        self.waveform.refresh(file, self.timeline.timeline_layout)
        self.angle_plot.refresh(file, self.timeline.timeline_layout, workspace.preferences.show_angles)
        self._sound.setVisible(not self.waveform.isHidden())
        self._share_height()
        if self.measure.isVisible():
            self.measure.refresh()
        if self.now.isVisible():
            self.now.refresh(scene)
        if self.events.isVisible():
            self.events.refresh()
        if self.gallery.isVisible():
            self.gallery.refresh(scene.mirror)
        if self.settings.isVisible():
            self.settings.refresh()

    def _share_height(self) -> None:
        """The controls get what their content needs, unless the user has chosen. The plot takes what is spare."""
        total, plotting = sum(self._splitter.sizes()), not self.angle_plot.isHidden()
        fixed = self._buttons.sizeHint().height() + self.waveform.usual_height * (not self.waveform.isHidden())
        plot = max(self.angle_plot.usual_height, total // 7) * plotting
        usual = min(fixed + self.timeline.usual_height + plot, round(_USUAL * total))
        tall = min(fixed + self.timeline.tall_height + 2 * plot, round(_TALL * total))
        height = self._chosen_height or (tall if self.tall else usual)
        wanted = self.timeline.usual_height if height == usual else self.timeline.tall_height
        room = self._controls.height() - fixed - min(plot, self._controls.height() // 4)
        least = self.timeline.minimumHeight()
        self.timeline.setMaximumHeight(max(min(wanted, room), least) if plotting else self.height())
        if self._splitter.sizes()[1] != height:
            self._splitter.setSizes([total - height, height])

    def _edge_dragged(self) -> None:
        self._chosen_height = self._splitter.sizes()[1]
