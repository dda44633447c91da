"""The state of teaching in the app."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from actspot.core.records import Box
from actspot.desktop.presenters.camera_session import CameraSession
from actspot.desktop.presenters.file_session import FileSession
from actspot.desktop.presenters.workspace import Workspace
from actspot.desktop.teaching.take_sequence import TakeSequence
from actspot.model.file import shipped_model
from actspot.model.kinds import Model, TaughtModel, trained_part
from actspot.model.takes import MAX_COUNTEREXAMPLE_SECONDS, MAX_TAKE_SECONDS, Take
from actspot.recognition.loaded_model import networks_of
from actspot.recognition.taught.grids import reader_of
from actspot.teaching.draft import ModelDraft
from actspot.teaching.review import TeachingWarning, review
from actspot.teaching.takes import Moment, make_take
from actspot.teaching.taught_actions import check_usable

USUAL_TAKES = 3
_COUNTEREXAMPLE_SECONDS = 12


class _MarkedSpan(NamedTuple):
    file: FileSession
    action: str | None
    start: float
    end: float
    place: Box | None


class TeachingPresenter:
    """No method blocks: changes are made in order as chores. An action of None stands for the counter-examples."""

    def __init__(self, workspace: Workspace, model: Model) -> None:
        self._workspace = workspace
        self._trained = trained_part(model)  # None stands for the shipped one
        self.draft = ModelDraft.extending(model) if isinstance(model, TaughtModel) else ModelDraft()
        self.path = Path(workspace.preferences.model) if self.draft.taught_actions else None
        self._kinds = {taught.action.name: taught.held for taught in self.draft.taught_actions}  # as told
        self.names = list(self._kinds)  # also those that have no take yet
        self.selected = next(iter(self.names), None)
        self.doubts: list[TeachingWarning] = []
        self.problem = ""
        self.mark: float | None = None  # where the span that is being marked starts
        self.take_sequence: TakeSequence | None = None
        self._camera: CameraSession | None = None
        self._spans: list[_MarkedSpan] = []
        self._saved = self._tried = self.draft
        self._latest = self.draft  # the chores' own
        self._queued_tasks, self._tried_any = 0, False
        self._change(lambda draft: draft)

    @property
    def busy(self) -> bool:
        return bool(self._queued_tasks or self._spans or self.take_sequence)

    @property
    def unsaved(self) -> bool:
        return self.draft is not self._saved and bool(self.draft.taught_actions)

    @property
    def untried(self) -> bool:
        return self.draft is not self._tried and bool(self.draft.taught_actions)

    @property
    def takes(self) -> tuple[Take, ...]:
        return _takes(self.draft, self.selected)

    @property
    def takes_wanted(self) -> int:
        return 1 if self.selected is None else max(USUAL_TAKES - len(self.takes), 1)

    def add(self, name: str) -> None:
        if name := name.strip():
            self.names += [name] * (name not in self.names)
            self.selected, self.problem = name, ""

    def rename(self, name: str, new_name: str) -> None:
        if (new_name := new_name.strip()) in self.names or not new_name:
            self.problem = "" if new_name == name else "Give a name that no other taught action has."
            return
        self.names[self.names.index(name)] = self.selected = new_name
        if name in self._kinds:
            self._kinds[new_name] = self._kinds.pop(name)
        self._change(lambda draft: draft.renamed(name, new_name) if draft.find(name) else draft)

    def remove(self) -> None:
        if (name := self.selected) is not None:
            self.names.remove(name)
            self._kinds.pop(name, None)
            self.selected = next(iter(self.names), None)
            self._change(lambda draft: draft.with_takes(name, ()))

    def delete_take(self, take: Take) -> None:
        self._retake(self.selected, lambda takes: [each for each in takes if each is not take])

    def set_held(self, held: bool) -> None:
        if self.selected is not None:
            self._kinds[self.selected] = held
            self._retake(self.selected, list)

    def keep_trained(self, keep: bool) -> None:
        self._change(lambda draft: replace(draft, base=(self._trained or shipped_model()) if keep else None))

    def record(self, seconds: float) -> None:
        if (camera := self._workspace.camera) and not self.busy:
            self.take_sequence = TakeSequence(
                self.takes_wanted, _COUNTEREXAMPLE_SECONDS if self.selected is None else seconds
            )
            self._camera, camera.listener, self.problem = camera, self.take_sequence.hear, ""

    def stop(self) -> None:
        """The takes that are complete are kept."""
        if self._camera:
            self._camera.listener = None
        self.take_sequence = self._camera = self.mark = None

    def mark_here(self) -> None:
        """The start of a take, or else its end."""
        if file := self._workspace.file:
            start, self.mark = self.mark, file.position if self.mark is None else None
            if start is not None:
                self.use_span(min(start, file.position), max(start, file.position))

    def use_span(self, start: float, end: float, place: Box | None = None) -> None:
        longest = MAX_COUNTEREXAMPLE_SECONDS if self.selected is None else MAX_TAKE_SECONDS
        self.problem = "" if 0.3 <= end - start <= longest else f"Mark between 0.3 and {longest} seconds."
        if not self.problem and (file := self._workspace.file):
            self._spans.append(_MarkedSpan(file, self.selected, start, end, place))

    def try_it(self) -> None:
        if self.untried:
            self._tried, self._tried_any = self.draft, True
            self._workspace.use_model(self.draft.model(self.path.stem if self.path else "unsaved"))

    def save(self, path: Path, then: Callable[[], object] = lambda: None) -> None:
        def write() -> ModelDraft:
            self._latest.save(path)
            return self._latest

        def saved(draft: ModelDraft) -> None:
            self._queued_tasks -= 1
            self._saved, self._tried, self._tried_any, self.path, self.problem = draft, draft, False, path, ""
            self._workspace.choose_model(str(path))
            then()

        self._queued_tasks += 1
        self._workspace.tasks.enqueue(write, saved, self._fail)

    def leave(self) -> None:
        """What was not saved goes out of use."""
        self.stop()
        if self._tried_any:
            self._workspace.choose_model(self._workspace.preferences.model)

    def update(self) -> None:
        workspace = self._workspace
        if take_sequence := self.take_sequence:
            for moments in take_sequence.takes():
                self._add_take(self.selected, partial(list, moments), None)
            if (
                take_sequence.finished
                or self._camera is not workspace.camera
                or (self._camera and self._camera.stopped)
            ):
                self.stop()
        for span in list(self._spans):
            measurements = span.file.analysis.people
            if span.file is not workspace.file:
                self._spans.remove(span)
            elif measurements.until >= span.end or not span.file.analysing:
                self._spans.remove(span)
                load = partial(measurements.between, span.start, span.end)
                self._add_take(span.action, load, span.place, span.file.info.speed)
        if workspace.camera and not self.busy:  # a recording would be analysed again, so that waits to be asked for
            self.try_it()

    def _add_take(
        self, name: str | None, moments: Callable[[], Iterable[Moment]], place: Box | None, speed: float = 1.0
    ) -> None:
        model, held = self._workspace.model, None if name is None else self._kinds.get(name)

        def added(takes: Iterable[Take]) -> list[Take]:
            lifelike = ((time * speed, people) for time, people in moments())
            take = make_take(lifelike, reader_of(networks_of(model or shipped_model())), place)
            if name is not None:
                check_usable(take, held)
            return [*takes, take]

        self._retake(name, added)

    def _retake(self, name: str | None, edit: Callable[[Iterable[Take]], list[Take]]) -> None:
        held = None if name is None else self._kinds.get(name)

        def change(draft: ModelDraft) -> ModelDraft:
            takes = edit(_takes(draft, name))
            return replace(draft, counterexamples=tuple(takes)) if name is None else draft.with_takes(name, takes, held)

        self._change(change)

    def _change(self, change: Callable[[ModelDraft], ModelDraft]) -> None:
        def work() -> tuple[ModelDraft, list[TeachingWarning]]:
            draft = change(self._latest)
            if draft.taught_actions:
                draft.model("")  # refuses what is past a model's limits
            self._latest = draft
            return draft, review(draft.taught_actions)

        def done(result: tuple[ModelDraft, list[TeachingWarning]]) -> None:
            self._queued_tasks -= 1
            self.draft, self.doubts = result

        self._queued_tasks += 1
        self._workspace.tasks.enqueue(work, done, self._fail)

    def _fail(self, reason: str) -> None:
        self._queued_tasks -= 1
        self.problem = reason


def _takes(draft: ModelDraft, name: str | None) -> tuple[Take, ...]:
    if name is None:
        return draft.counterexamples
    return taught_action.takes if (taught_action := draft.find(name)) else ()
