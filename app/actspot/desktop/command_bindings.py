"""Joins the commands to the workspace: what each does, and when it can be used."""

from collections.abc import Callable
from functools import partial
from math import inf

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from actspot.core.text import one_line
from actspot.desktop.dialog_actions import DialogActions
from actspot.desktop.presenters.exports import KINDS
from actspot.desktop.presenters.file_session import FileSession
from actspot.desktop.presenters.player import SPEEDS
from actspot.desktop.presenters.wording import source_title
from actspot.desktop.presenters.workspace import Workspace
from actspot.desktop.widgets.commands import SKIP, Commands
from actspot.desktop.widgets.parts import menu_text

Condition = Callable[[], object]


class CommandBindings:
    """Connects each command to what it does, and keeps it enabled and ticked to match the workspace."""

    def __init__(
        self, commands: Commands, workspace: Workspace, dialog_actions: DialogActions, changed: Callable[[], None]
    ) -> None:
        self._commands, self._workspace = commands, workspace
        self._dialog_actions, self._changed = dialog_actions, changed
        self._enabled: dict[QAction, Condition] = {}
        self._checked: dict[QAction, Condition] = {}
        self._connect_sources()
        self._connect_playback()
        self._connect_preferences()

    def connect(
        self,
        action: QAction,
        work: Callable[[], object],
        when: Condition | None = None,
        checked: Condition | None = None,
    ) -> None:
        def run() -> None:
            work()
            self._changed()

        action.triggered.connect(run)
        if when:
            self._enabled[action] = when
        if checked:
            self._checked[action] = checked

    def refresh(self) -> None:
        commands, file, camera = self._commands, self._workspace.file, self._workspace.camera
        for action, when in self._enabled.items():
            action.setEnabled(bool(when()))
        for action, checked in self._checked.items():
            action.setChecked(bool(checked()))
        commands.reword(commands.play, *(("&Pause", "pause") if file and file.player.playing else ("&Play", "play")))
        reviewed = file and file.event_store.corrections.reviewed
        commands.reword(commands.reviewed, "&Reviewed" if reviewed else "Mark &reviewed", "reviewed")
        recording = camera and camera.recording
        commands.reword(commands.record, *(("Stop &recording", "stop") if recording else ("&Record", "record")))

    def _connect_sources(self) -> None:
        commands, workspace, dialog_actions = self._commands, self._workspace, self._dialog_actions
        self.connect(commands.open, dialog_actions.browse)
        self.connect(commands.open_pictures, dialog_actions.browse_pictures)
        self.connect(commands.open_network, dialog_actions.open_network_camera)
        self.connect(commands.loop_as_camera, dialog_actions.loop_as_camera, lambda: workspace.file)
        self.connect(commands.demo, partial(dialog_actions.open, "demo"))
        self.connect(commands.close, dialog_actions.close, lambda: workspace.study or not workspace.idle)
        self.connect(commands.record, self._toggle_recording, lambda: workspace.camera and not workspace.camera.stopped)
        self.connect(commands.recordings_folder, dialog_actions.choose_recordings_folder)
        self.connect(commands.rotate, partial(dialog_actions.reorient, turn=90), lambda: workspace.session)
        self.connect(
            commands.mirrored,
            partial(dialog_actions.reorient, flip=True),
            lambda: workspace.session,
            lambda: workspace.session and workspace.session.request.options.mirrored,
        )
        for kind in KINDS:
            self.connect(
                commands.exports[kind.label], partial(dialog_actions.export, kind), partial(workspace.can_export, kind)
            )
        commands.cameras_menu.aboutToShow.connect(self._list_cameras)
        commands.recent_menu.aboutToShow.connect(self._list_recent)

    def _connect_playback(self) -> None:
        commands, workspace, on_file = self._commands, self._workspace, self.on_file
        on_file(commands.play, lambda file: file.player.play(not file.player.playing))
        on_file(commands.step, lambda file: file.player.step(1))
        on_file(commands.step_back, lambda file: file.player.step(-1))
        on_file(commands.skip, lambda file: file.player.seek(file.position + SKIP))
        on_file(commands.skip_back, lambda file: file.player.seek(file.position - SKIP))
        on_file(commands.to_start, lambda file: file.player.seek(0))
        on_file(commands.to_end, lambda file: file.player.seek(inf))
        on_file(commands.next_event, lambda file: file.jump_to_event(1))
        on_file(commands.previous_event, lambda file: file.jump_to_event(-1))
        on_file(commands.faster, partial(_change_speed, steps=1))
        on_file(commands.slower, partial(_change_speed, steps=-1))

        def offer_speed(speed: float) -> None:
            on_file(commands.speeds[speed], lambda file: file.player.set_speed(speed))
            self._checked[commands.speeds[speed]] = lambda: workspace.file and workspace.file.player.speed == speed

        for speed in SPEEDS:
            offer_speed(speed)

    def _connect_preferences(self) -> None:
        commands, workspace = self._commands, self._workspace

        def toggle(name: str) -> None:
            def state() -> object:
                return getattr(workspace.preferences, name)

            self.connect(getattr(commands, name), lambda: workspace.change(**{name: not state()}), checked=state)

        def choice(action: QAction, name: str, value: str) -> None:
            self.connect(action, lambda: workspace.change(**{name: value}))
            self._checked[action] = lambda: getattr(workspace.preferences, name) == value

        for name in ("loop", "mirror_cameras", "side_panel", "sound", "overlay", "show_angles"):
            toggle(name)
        for name, actions in (("view", commands.views), ("theme", commands.themes)):
            for value, action in actions.items():
                choice(action, name, value)
        self.connect(commands.choose_model, self._dialog_actions.choose_model)
        self.connect(commands.built_in_model, partial(workspace.choose_model, ""), lambda: workspace.preferences.model)
        self.connect(commands.triggers, self._dialog_actions.set_up_triggers)

    def on_file(
        self,
        action: QAction,
        work: Callable[[FileSession], object],
        when: Callable[[FileSession], object] = lambda _: True,
        checked: Callable[[FileSession], object] | None = None,
    ) -> None:
        workspace = self._workspace

        def with_file(call: Callable[[FileSession], object]) -> Condition:
            return lambda: workspace.file and call(workspace.file)

        self.connect(action, with_file(work), with_file(when), checked and with_file(checked))

    def _toggle_recording(self) -> None:
        if (camera := self._workspace.camera) and camera.recording:
            camera.stop_recording()
        elif camera:
            camera.start_recording(self._workspace.preferences.recordings)

    def _list_cameras(self) -> None:
        cameras = self._workspace.opener.cameras or ()
        self._list(self._commands.cameras_menu, {camera.spec: one_line(camera.name) for camera in cameras})

    def _list_recent(self) -> None:
        menu, recent = self._commands.recent_menu, self._workspace.preferences.recent
        self._list(menu, {path: source_title(path) for path in recent})
        if recent:
            menu.addSeparator()
            menu.addAction("Clear the list", lambda: self._workspace.change(recent=()))

    def _list(self, menu: QMenu, titles: dict[str, str]) -> None:
        menu.clear()
        for spec, title in titles.items():
            self.connect(menu.addAction(menu_text(title)), partial(self._dialog_actions.open, spec))
        if not titles:
            menu.addAction("None").setEnabled(False)


def _change_speed(file: FileSession, steps: int) -> None:
    file.player.set_speed(SPEEDS[max(0, min(SPEEDS.index(file.player.speed) + steps, len(SPEEDS) - 1))])
