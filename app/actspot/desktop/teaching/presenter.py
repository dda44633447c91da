"""The state of teaching in the app."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from actspot.desktop.presenters.camera_session import CameraSession
from actspot.desktop.presenters.file_session import FileSession
from actspot.desktop.presenters.workspace import Workspace
from actspot.desktop.teaching.match_queue import MatchQueue
from actspot.desktop.teaching.take_figures import TakeFigure, take_figures
from actspot.desktop.teaching.take_sequence import TakeSequence
from actspot.model.file import shipped_model
from actspot.model.kinds import Model, TaughtModel, trained_part
from actspot.model.takes import MAX_COUNTEREXAMPLE_SECONDS, MAX_TAKE_SECONDS, ActionKind, Take
from actspot.recognition.loaded_model import networks_of
from actspot.recognition.taught.grids import reader_of
from actspot.teaching.draft import ModelDraft
from actspot.teaching.review import USUAL_TAKES, Review, review
from actspot.teaching.search import Match
from actspot.teaching.takes import Moment, find_performer
from actspot.teaching.taught_actions import check_usable

_COUNTEREXAMPLE_SECONDS = 12
_MIN_SPAN = 0.3  # seconds


class _MarkedSpan(NamedTuple):
    file: FileSession
    action: str | None
    start: float
    end: float
    person: int | None


class TeachingPresenter:
    """No method blocks: changes are made in order in the background. An action of None is the counter-examples."""

    def __init__(self, workspace: Workspace, model: Model) -> None:
        self._workspace = workspace
        self._trained = trained_part(model)  # None stands for the shipped one
        self.draft = ModelDraft.extending(model) if isinstance(model, TaughtModel) else ModelDraft()
        self.path = Path(workspace.preferences.model) if self.draft.taught_actions else None
        self._kinds = {taught.action.name: taught.kind for taught in self.draft.taught_actions}  # as the user told
        self.names = list(self._kinds)  # also those that have no take yet
        self.selected = next(iter(self.names), None)
        self.review = Review({}, [], "")
        self.figures: dict[str | None, list[TakeFigure]] = {}
        self.problem = ""
        self.mark: float | None = None  # where the span that is being marked starts
        self.take_sequence: TakeSequence | None = None
        self.matches: MatchQueue | None = None
        self._camera: CameraSession | None = None
        self._spans: list[_MarkedSpan] = []  # these wait for the analysis to reach them
        self._origins: dict[Take, tuple[str, Match]] = {}  # the recording and the span of each marked take
        self._saved = self._tried = self.draft
        self._latest = self.draft  # the background's own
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
    def in_use(self) -> bool:
        """Whether people's scores are those of taught actions."""
        return isinstance(self._workspace.model, TaughtModel)

    @property
    def takes(self) -> tuple[Take, ...]:
        return _takes(self.draft, self.selected)

    @property
    def takes_wanted(self) -> int:
        return 1 if self.selected is None else max(USUAL_TAKES - len(self.takes), 1)

    def marked_takes(self) -> list[tuple[Match, str | None]]:
        """Where the open recording's takes lie, and their actions."""
        spec = self._workspace.file.request.spec if self._workspace.file else None
        origins = ((self._origins.get(shown.take), name) for name, row in self.figures.items() for shown in row)
        return [(origin[1], name) for origin, name in origins if origin and origin[0] == spec]

    def add(self, name: str) -> None:
        if name := name.strip():
            self.names += [name] * (name not in self.names)
            self.select(name)

    def select(self, name: str | None) -> None:
        if not self.take_sequence and name != self.selected:
            self.selected, self.problem = name, ""

    def rename(self, name: str, new_name: str) -> None:
        if (new_name := new_name.strip()) in self.names or not new_name:
            self.problem = "" if new_name == name else "Give a name that no other taught action has."
            return
        self.names[self.names.index(name)] = self.selected = new_name
        self.problem = ""
        if name in self._kinds:
            self._kinds[new_name] = self._kinds.pop(name)
        self._spans = [span._replace(action=new_name) if span.action == name else span for span in self._spans]
        self._change(lambda draft: draft.renamed(name, new_name) if draft.find(name) else draft)

    def remove(self) -> None:
        if (name := self.selected) is not None:
            self.stop()
            self.names.remove(name)
            self._kinds.pop(name, None)
            self._spans = [span for span in self._spans if span.action != name]
            self.selected = next(iter(self.names), None)
            self._change(lambda draft: draft.with_takes(name, ()))

    def delete_take(self, unwanted: Take) -> None:
        self._edit_takes(self.selected, lambda takes: [take for take in takes if take is not unwanted])

    def set_kind(self, kind: ActionKind) -> None:
        if self.selected is not None:
            self._kinds[self.selected] = kind
            self._edit_takes(self.selected, list)

    def keep_trained(self, keep: bool) -> None:
        self._change(lambda draft: replace(draft, base=(self._trained or shipped_model()) if keep else None))

    def record(self, seconds: float) -> None:
        if (camera := self._workspace.camera) and not self.busy:
            self.take_sequence = TakeSequence(
                self.takes_wanted, _COUNTEREXAMPLE_SECONDS if self.selected is None else seconds
            )
            self._camera, camera.listener, self.problem = camera, self.take_sequence.add, ""

    def stop(self) -> None:
        """Recording, marking and going through matches. The takes that are complete are kept."""
        if self._camera:
            self._camera.listener = None
        if self.matches:
            self.matches.stop()
        self.take_sequence = self._camera = self.mark = None

    def mark_here(self) -> None:
        """The start of a take, or else its end."""
        if file := self._workspace.file:
            start, self.mark = self.mark, file.position if self.mark is None else None
            if start is not None:
                self.use_span(self.selected, min(start, file.position), max(start, file.position))

    def use_span(self, name: str | None, start: float, end: float, person: int | None = None) -> None:
        if file := self._workspace.file:
            longest = MAX_COUNTEREXAMPLE_SECONDS if name is None else MAX_TAKE_SECONDS
            fits = _MIN_SPAN <= (end - start) * file.info.speed <= longest
            self.problem = "" if fits else f"Mark between {_MIN_SPAN} and {longest} seconds."
            if fits:
                self._spans.append(_MarkedSpan(file, name, start, end, person))

    def answer(self, is_the_action: bool | None) -> None:
        """The current match becomes a take, or a counter-example. None passes over it."""
        if self.matches and (match := self.matches.current):
            if is_the_action is not None:
                self.use_span(self.selected if is_the_action else None, match.start, match.end, match.person)
            self.matches.advance()

    def try_it(self) -> None:
        if self.untried:
            self._tried, self._tried_any = self.draft, True
            self._workspace.use_model(self.draft.model("unsaved"))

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
        camera, file = self._workspace.camera, self._workspace.file
        if take_sequence := self.take_sequence:
            for moments in take_sequence.takes():
                self._add_take(self.selected, partial(list, moments))
            if take_sequence.finished or self._camera is not camera or (camera and camera.stopped):
                self.stop()
        spans, self._spans = [span for span in self._spans if span.file is file], []
        for span in spans:
            people = span.file.analysis.people
            if people.until >= span.end or not span.file.analysing:
                self._add_take(span.action, partial(people.between, span.start, span.end), span)
            else:
                self._spans.append(span)
        if file is not (self.matches and self.matches.file):
            self.matches, self.mark = MatchQueue(file, self._workspace.tasks) if file else None, None
        if self.matches:
            self.matches.update(self.draft, self.selected, [match for match, _ in self.marked_takes()])
        if camera and not self.busy:  # a recording would be analysed again, so that waits to be asked for
            self.try_it()

    def _add_take(
        self, name: str | None, moments: Callable[[], Iterable[Moment]], span: _MarkedSpan | None = None
    ) -> None:
        model, kind = self._workspace.model, None if name is None else self._kinds.get(name)
        speed, wanted = (span.file.info.speed, span.person) if span else (1.0, None)

        def added(takes: Iterable[Take]) -> list[Take]:
            shown = ((time * speed, tuple(p for p in people if wanted in (None, p.id))) for time, people in moments())
            performer = find_performer(shown, reader_of(networks_of(model or shipped_model())))
            if name is not None:
                check_usable(performer.take, kind)
            if span:
                self._origins[performer.take] = span.file.request.spec, Match(performer.id, span.start, span.end)
            return [*takes, performer.take]

        self._edit_takes(name, added)

    def _edit_takes(self, name: str | None, edit: Callable[[Iterable[Take]], list[Take]]) -> None:
        kind = None if name is None else self._kinds.get(name)

        def change(draft: ModelDraft) -> ModelDraft:
            takes = edit(_takes(draft, name))
            return replace(draft, counterexamples=tuple(takes)) if name is None else draft.with_takes(name, takes, kind)

        self._change(change)

    def _change(self, change: Callable[[ModelDraft], ModelDraft]) -> None:
        def work() -> tuple[ModelDraft, Review, dict[str | None, list[TakeFigure]]]:
            draft = change(self._latest)
            if draft.taught_actions:
                draft.model("")  # refuses what is past a model's limits
            self._latest = draft
            checked = review(draft.taught_actions, draft.counterexamples)
            return draft, checked, take_figures(draft, checked)

        def done(result: tuple[ModelDraft, Review, dict[str | None, list[TakeFigure]]]) -> None:
            self._queued_tasks -= 1
            self.draft, self.review, self.figures = result

        self._queued_tasks += 1
        self._workspace.tasks.enqueue(work, done, self._fail)

    def _fail(self, reason: str) -> None:
        self._queued_tasks -= 1
        self.problem = reason


def _takes(draft: ModelDraft, name: str | None) -> tuple[Take, ...]:
    if name is None:
        return draft.counterexamples
    return taught_action.takes if (taught_action := draft.find(name)) else ()
