"""The user's requests that take a dialog or a question."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from actspot.core.errors import ActspotError
from actspot.core.records import Event
from actspot.core.safe_files import unused_name
from actspot.desktop.presenters.exports import EVENTS, ExportKind
from actspot.desktop.presenters.preferences import trigger_preferences
from actspot.desktop.presenters.session import Session, SourceRequest
from actspot.desktop.presenters.wording import source_title
from actspot.desktop.presenters.workspace import Workspace
from actspot.desktop.widgets.dialogs import Role, ask, choose_some, file_to_open, file_to_save, folder_to_use, temporary
from actspot.desktop.widgets.event_dialog import EventDialog
from actspot.desktop.widgets.network_dialog import NetworkCameraDialog
from actspot.desktop.widgets.triggers_dialog import SWITCH_ON, TriggersDialog
from actspot.events.files import READABLE_SUFFIXES, with_person_numbers
from actspot.events.labels import Labels, check_times
from actspot.sources.registry import LOOP, RECORDING_SUFFIXES
from actspot.triggers.dispatch import TriggerSettings

NEW_EVENT_SECONDS = 1.5


class DialogActions:
    """Carries out the commands that need a dialog or a question."""

    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        self._window, self._workspace = window, workspace
        self._export_folder: Path | None = None
        self._event_files: WeakKeyDictionary[Session, Path] = WeakKeyDictionary()  # last imported or exported

    def before_leaving(self, then: Callable[[], object]) -> None:
        """Call `then` once nothing would be lost by it, or the user has agreed to lose it. That may be never."""
        workspace = self._workspace
        if export := workspace.export:
            text = f"{source_title(str(export.path))} is still being exported."
            if ask(self._window, text, [("Stop the export", Role.DestructiveRole)]) is None:
                return
            export.cancel()
        answer: int | None = 1
        workspace.finish_saving()
        if workspace.unsaved and (file := workspace.file):
            text = f"Export your corrections to {source_title(file.request.spec)}? Otherwise they are lost."
            if file.analysing:
                text += " The analysis is not finished, so the file would hold the events so far."
            answer = ask(self._window, text, [("Export…", Role.AcceptRole), ("Discard", Role.DestructiveRole)])
        if answer == 0:
            self.export(EVENTS, then=partial(self.before_leaving, then))
        elif answer == 1:
            then()

    def open(self, spec: str | Path | SourceRequest) -> None:
        self.before_leaving(partial(self._open, spec if isinstance(spec, SourceRequest) else SourceRequest(str(spec))))

    def browse_for_study(self) -> None:
        if folder := folder_to_use(self._window, "Open a folder as a study", self._folder()):
            self.open(folder)

    def browse(self) -> None:
        if path := file_to_open(
            self._window, "Open a recording", self._folder(), "Recordings", sorted(RECORDING_SUFFIXES)
        ):
            self.open(path)

    def browse_pictures(self) -> None:
        if folder := folder_to_use(self._window, "Open a folder of numbered pictures", self._folder()):
            self.open(folder)

    def open_network_camera(self) -> None:
        with temporary(NetworkCameraDialog(self._window)) as dialog:
            spec = dialog.spec() if dialog.exec() else ""
        if spec:
            self.open(spec)

    def loop_as_camera(self) -> None:
        if file := self._workspace.file:
            options = replace(file.request.options, speed=1.0)
            self.before_leaving(partial(self._open, SourceRequest(LOOP + file.request.spec, options)))

    def drop(self, path: Path) -> None:
        if path.suffix.lower() == ".actspot":
            self._workspace.choose_model(str(path))
        elif path.suffix.lower() in READABLE_SUFFIXES and self._workspace.file:
            self.import_events(path)
        else:
            self.open(path)

    def close(self) -> None:
        self.before_leaving(self._workspace.go_back)

    def reorient(self, turn: int = 0, flip: bool = False) -> None:
        if session := self._workspace.session:
            now = session.request.options
            changed = replace(now, rotate=(now.rotate + turn) % 360, mirrored=now.mirrored != flip)
            self.before_leaving(partial(self._open, replace(session.request, options=changed, exact=True)))

    def export(self, kind: ExportKind, then: Callable[[], object] | None = None) -> None:
        """With `then`, the user waits to leave: what there is now is written, in a format that can be read back."""
        if not (session := self._workspace.session):
            return
        stem = session.info.kind if session.info.live else Path(session.request.spec).stem
        formats = {suffix: name for suffix, name in kind.formats.items() if not then or suffix in READABLE_SUFFIXES}
        suggestion = (self._export_folder or self._folder()) / f"{stem} {kind.label}{next(iter(formats))}"
        # Any other file of that name may hold corrections that these events lack.
        own_file = self._event_files.get(session) if kind is EVENTS else None
        suggestion = own_file if own_file and own_file.suffix in formats else unused_name(suggestion)
        if path := file_to_save(self._window, f"Export: {kind.title}", suggestion, formats):
            self._export_folder = path.parent
            if kind is EVENTS:
                self._event_files[session] = path
            self._workspace.start_export(kind, path, then)

    def import_events(self, path: Path | None = None) -> None:
        folder = self._export_folder or self._folder()
        if chosen := path or file_to_open(self._window, "Import events", folder, "Events", READABLE_SUFFIXES):
            self.before_leaving(partial(self._workspace.read_labels, chosen, self._import_soon))

    def add_event(self, person: int | None = None, start: float | None = None) -> None:
        if file := self._workspace.file:
            duration = file.info.duration or 0
            start = max(0, min(file.position if start is None else start, duration - 0.1))
            end = min(start + NEW_EVENT_SECONDS, duration)
            in_view = [each.id for each in file.people_at(start) or () if each.attended]
            person = person or (in_view[0] if in_view and file.person not in in_view else file.person)
            self._edit("Add an event", None, Event(0, file.info.name, person, "", start, end, end, 1.0))

    def edit_event(self) -> None:
        if (file := self._workspace.file) and (event := file.event_store.selected):
            self._edit("Correct the event", event, event)

    def known_actions(self) -> set[str]:
        """The model's, the study's, and those of the open recording's events."""
        file, study = self._workspace.file, self._workspace.study
        used = (event.action for event in (file.event_store.events if file else ()))
        return {*self._workspace.actions, *used, *(each.name for each in (study.behaviours if study else ()))}

    def choose_model(self) -> None:
        folder = Path(self._workspace.preferences.model).parent if self._workspace.preferences.model else Path.home()
        if path := file_to_open(self._window, "Choose a model", folder, "Models", [".actspot"]):
            self._workspace.choose_model(str(path))

    def choose_recordings_folder(self) -> None:
        if folder := folder_to_use(self._window, "Folder for recordings", self._workspace.preferences.recordings):
            self._workspace.change(recordings_folder=str(folder))

    def set_up_triggers(self) -> None:
        workspace = self._workspace
        on = workspace.triggers.settings.enabled
        with temporary(TriggersDialog(self._window, workspace.preferences.triggers, workspace.actions, on)) as dialog:
            if result := dialog.exec():
                workspace.change(**trigger_preferences(dialog.settings()))
                workspace.triggers.configure(dialog.settings() if result == SWITCH_ON else TriggerSettings())

    def _open(self, request: SourceRequest) -> None:
        self._workspace.notices.clear()
        self._workspace.open(request)

    def _import_soon(self, labels: Labels) -> None:
        QTimer.singleShot(0, self._window, partial(self._import, labels))  # no dialog while results are delivered

    def _import(self, labels: Labels) -> None:
        if not (file := self._workspace.file) or file.info.name != labels.recording:
            return
        if labels.other_source:
            text = (
                f"{labels.path.name} holds the events of another recording, {labels.other_source}. "
                f"Use them in place of those of {source_title(labels.recording)}?"
            )
            if ask(self._window, text, [("Use them", Role.DestructiveRole)]) is None:
                return
        tiers = None
        if labels.has_layers and not (tiers := choose_some(self._window, "Import which tiers?", labels.tiers)):
            return
        try:
            events = with_person_numbers(labels.select(tiers))
            check_times(events, labels.recording, file.info.duration)
        except ActspotError as error:
            self._workspace.notices.error(str(error))
        else:
            file.import_events(events)
            if labels.path.stem.startswith(f"{Path(file.request.spec).stem} {EVENTS.label}"):  # an earlier export
                self._event_files[file] = labels.path
            self._workspace.tasks.post(lambda: None)  # wakes the window

    def _edit(self, title: str, old: Event | None, draft: Event) -> None:
        if file := self._workspace.file:
            file.player.play(False)
            names = self.known_actions()
            with temporary(EventDialog(self._window, title, draft, names, file.info.duration or 0)) as dialog:
                if dialog.exec() and dialog.result_event() != old:
                    file.event_store.change(old, dialog.result_event())

    def _folder(self) -> Path:
        recent = self._workspace.preferences.recent
        return Path(recent[0]).parent if recent else Path.home()
