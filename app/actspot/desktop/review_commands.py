"""The commands that review a recording and move through a study."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from actspot.core.text import action_title, one_line
from actspot.desktop.command_bindings import CommandBindings
from actspot.desktop.dialog_actions import DialogActions
from actspot.desktop.presenters.exports import TABLE_FORMATS
from actspot.desktop.presenters.file_session import FileSession
from actspot.desktop.presenters.study_session import StudySession
from actspot.desktop.presenters.wording import format_time
from actspot.desktop.presenters.workspace import Workspace
from actspot.desktop.widgets.behaviours import BehavioursDialog
from actspot.desktop.widgets.commands import Commands
from actspot.desktop.widgets.dialogs import ask_text, choose_one, file_to_save, temporary
from actspot.study.identities import Reassignment


class ReviewCommands:
    """Connects and carries out the commands on events, on people and on the study."""

    def __init__(
        self,
        window: QWidget,
        workspace: Workspace,
        commands: Commands,
        bindings: CommandBindings,
        dialogs: DialogActions,
    ) -> None:
        self._window, self._workspace, self._dialogs = window, workspace, dialogs
        self._connect_events(commands, bindings)
        self._connect_people(commands, bindings)
        self._connect_study(commands, bindings)

    def open_recording(self, name: str) -> None:
        if study := self._workspace.study:
            self._dialogs.open(study.request(name))

    def _connect_events(self, commands: Commands, bindings: CommandBindings) -> None:
        def selected(file: FileSession) -> bool:
            return bool(file.event_store.selected)

        def can_split(file: FileSession) -> bool:
            event = file.event_store.selected
            return bool(event and event.start < file.position < event.end)

        def split(file: FileSession) -> None:
            if event := file.event_store.selected:
                file.event_store.split(event, file.position)

        def trim(edge: str, file: FileSession) -> None:
            if event := file.event_store.selected:
                start, end = sorted((file.position, event.end if edge == "start" else event.start))
                file.event_store.change(event, replace(event, start=start, end=end))

        on_file = bindings.on_file
        on_file(commands.import_events, lambda _: self._dialogs.import_events())
        on_file(commands.add_event, lambda _: self._dialogs.add_event())
        on_file(commands.edit_event, self._edit, selected)
        on_file(commands.delete_event, lambda file: file.event_store.delete(file.event_store.selected_events), selected)
        on_file(commands.accept, FileSession.accept_selected, selected)
        on_file(commands.split, split, can_split)
        on_file(commands.merge, self._merge_events, lambda file: len(file.event_store.selection) > 1 and selected(file))
        on_file(commands.start_here, partial(trim, "start"), selected)
        on_file(commands.end_here, partial(trim, "end"), selected)
        on_file(commands.comment, self._comment)
        on_file(commands.least_certain, FileSession.jump_to_least_certain)
        on_file(commands.undo, lambda file: file.event_store.undo(), lambda file: file.event_store.can_undo)
        on_file(commands.redo, lambda file: file.event_store.redo(), lambda file: file.event_store.can_redo)
        on_file(commands.analyse_again, FileSession.analyse_again, lambda file: not file.analysing)
        on_file(commands.reviewed, self._toggle_reviewed, lambda file: not file.analysing, _is_reviewed)

    def _connect_people(self, commands: Commands, bindings: CommandBindings) -> None:
        def several(file: FileSession) -> bool:
            return len(file.event_store.people) > 1

        def ignored(file: FileSession) -> bool:
            return file.person in file.event_store.identities.ignored

        def next_person(file: FileSession) -> None:
            people = file.event_store.people
            file.person = next((person for person in people if person > file.person), people[0])

        def toggle_ignored(file: FileSession) -> None:
            file.person = file.person  # so that the same command brings them back
            file.event_store.ignore(file.person, not ignored(file))

        bindings.on_file(commands.next_person, next_person, several)
        bindings.on_file(commands.rename_person, self._rename)
        bindings.on_file(commands.merge_people, partial(self._reassign, swap=False), several)
        bindings.on_file(commands.swap_people, partial(self._reassign, swap=True), several)
        bindings.on_file(commands.ignore_person, toggle_ignored, checked=ignored)

    def _connect_study(self, commands: Commands, bindings: CommandBindings) -> None:
        workspace = self._workspace

        def on_study(work: Callable[[StudySession], object]) -> Callable[[], object]:
            return lambda: workspace.study and work(workspace.study)

        for action, step in ((commands.next_recording, 1), (commands.previous_recording, -1)):
            neighbour = on_study(partial(StudySession.neighbour, step=step))
            bindings.connect(action, on_study(partial(self._open_neighbour, step=step)), neighbour)
        bindings.connect(commands.open_study, self._dialogs.browse_for_study)
        bindings.connect(commands.behaviours, on_study(self._edit_behaviours), lambda: workspace.study)
        bindings.connect(commands.export_study, on_study(self._export), on_study(lambda study: not study.exporting))

    def _open_neighbour(self, study: StudySession, step: int) -> None:
        if name := study.neighbour(step):
            self.open_recording(name)

    def _toggle_reviewed(self, file: FileSession) -> None:
        file.coder.stop_all(file.position)
        file.event_store.set_reviewed(not _is_reviewed(file))
        if (study := self._workspace.study) and _is_reviewed(file):
            if name := study.next_to_review(besides=study.current):
                self.open_recording(name)
            else:
                self._dialogs.close()

    def _edit(self, file: FileSession) -> None:
        if len(events := file.event_store.selected_events) == 1:
            self._dialogs.edit_event()
            return
        names = {action_title(name): name for name in sorted(self._dialogs.known_actions())}
        if typed := choose_one(self._window, f"Action of these {len(events)} events", list(names), editable=True):
            file.event_store.relabel(events, names.get(action_title(typed), typed))

    def _merge_events(self, file: FileSession) -> None:
        events = file.event_store.selected_events
        if len({event.person for event in events}) > 1:
            self._workspace.notices.info("Only one person's events can be merged.")
        else:
            file.event_store.merge(events)

    def _comment(self, file: FileSession) -> None:
        """On the selected event while the playhead is in it, and else on this moment."""
        was_playing, time, event = file.player.playing, file.position, file.event_store.selected
        event = event if event and event.start - 0.05 <= time <= event.end + 0.05 else None
        file.player.play(False)
        about = action_title(event.action) if event else format_time(time, 1)
        text = ask_text(self._window, f"Comment on {about}", event.comment if event else "")
        if event and text is not None and text != event.comment:
            file.event_store.change(event, replace(event, comment=text))
        elif text and not event:
            file.coder.comment(text, file.person, time)
        file.player.play(was_playing)

    def _rename(self, file: FileSession) -> None:
        person, names = file.person, file.event_store.identities.names
        summaries = self._workspace.study.study.recordings.values() if self._workspace.study else ()
        known = sorted({name for summary in summaries for name in summary.people if not name.startswith("Person ")})
        if (name := ask_text(self._window, f"Name of person {person}", names.get(person, ""), known)) is not None:
            file.event_store.rename(person, name)

    def _reassign(self, file: FileSession, swap: bool) -> None:
        file.player.play(False)
        store, person, time = file.event_store, file.person, file.position if swap else 0.0
        names = store.identities.names
        others = {
            one_line(f"{names[other]} (person {other})" if other in names else f"Person {other}"): other
            for other in store.people
            if other != person
        }
        who = store.identities.title(person)
        question = f"From {format_time(time, 1)} on, swap {who} with" if swap else f"{who} is the same person as"
        if chosen := choose_one(self._window, question, list(others)):
            store.reassign(Reassignment("swap" if swap else "merge", person, others[chosen], time))
            file.person = person if swap else others[chosen]

    def _edit_behaviours(self, study: StudySession) -> None:
        with temporary(BehavioursDialog(self._window, study.behaviours, self._workspace.actions)) as dialog:
            if dialog.exec():
                study.set_behaviours(dialog.behaviours())

    def _export(self, study: StudySession) -> None:
        folder, formats = study.study.folder, TABLE_FORMATS
        if path := file_to_save(self._window, "Export the study", folder / f"{folder.name} results.csv", formats):
            self._workspace.finish_saving()
            study.export(path, self._workspace.preferences.joint or None)


def _is_reviewed(file: FileSession) -> bool:
    return file.event_store.corrections.reviewed
