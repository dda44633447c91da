"""An open file: one pass plays it, and another analyses it ahead of that."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from math import inf, nextafter
from operator import attrgetter

from actspot.core.records import Frame, FrameResult, Message, Person
from actspot.desktop.presenters.event_store import labelled
from actspot.desktop.presenters.person_store import PersonStore
from actspot.desktop.presenters.pipeline_thread import PipelineSetup, PipelineThread
from actspot.desktop.presenters.player import FilePlayer
from actspot.desktop.presenters.session import Services, Session, SourceRequest
from actspot.sources.base import Source

CATCH_UP = 1.5  # seconds beyond the analysis within which playback waits for it; further on, it plays bare images


@dataclass(frozen=True)
class FileAnalysis:
    """What one analysis of a recording has found so far."""

    people: PersonStore = field(default_factory=PersonStore)
    messages: list[Message] = field(default_factory=list)
    actions: tuple[str, ...] = ()  # the model's

    def messages_between(self, start: float, end: float) -> list[Message]:
        time = attrgetter("time")
        return self.messages[bisect_left(self.messages, start, key=time) : bisect_right(self.messages, end, key=time)]


class FileSession(Session):
    """An open recording, which one thread plays and another analyses."""

    def __init__(
        self, request: SourceRequest, source: Source, reopen: Callable[[], Source], services: Services, view: str
    ) -> None:
        super().__init__(request, source.info, services, view)
        self.reopen = reopen  # for another thread's pass
        self.analysis = FileAnalysis()
        self.player = FilePlayer(source, self._show, self._may_play)
        self._enabled: frozenset[str] | None = None
        self._triggered: FileAnalysis | None = None  # the analysis whose messages are being sent
        self._trigger_from = -inf
        self.thread = services.tasks.start("player", self._play, failed=self._playback_failed)

    @property
    def position(self) -> float:
        return self.player.position

    @property
    def analysed(self) -> float:
        if self.recognition and self.recognition.complete:
            return self.info.duration or 0.0
        return max(self.analysis.people.until, 0.0)

    @property
    def analysing(self) -> bool:
        return not self.recognition or self.recognition.running

    def people_at(self, time: float) -> tuple[Person, ...] | None:
        store = self.analysis.people
        if time > store.until:
            return None
        return labelled(store.smooth_at(time), self.event_store.events, time, self.event_store.ongoing)

    def _recognise(self, setup: PipelineSetup) -> None:
        self._enabled = setup.options.actions
        self.event_store.enable(self._enabled)
        if not setup.options.cooldown:  # then no action affects another, and a switch needs no new analysis
            setup = replace(setup, options=replace(setup.options, actions=None))
        if before := self.recognition:
            usable = before.running or before.complete
            if usable and before.setup.model is setup.model and before.setup.options == setup.options:
                return
            before.cancel()
            self.event_store.forget_detected()
        self.analysis = FileAnalysis(actions=tuple(action.name for action in setup.model.actions))
        keep = partial(self._store_result, self.analysis)
        self.recognition = PipelineThread(self._services.tasks, setup, self.reopen, keep, self._recognition_failed)

    def set_view(self, view: str) -> None:
        super().set_view(view)
        self.player.redraw()

    def jump_to_event(self, direction: int) -> None:
        """Select the next event (1) or the one before (-1), from the playhead."""
        events, selected = self.event_store.events[::direction], self.event_store.selected
        if selected and selected.start <= self.position <= selected.end:
            onward = events[events.index(selected) + 1 :]
        else:
            onward = [event for event in events if (event.start - self.position) * direction > 0]
        if onward:
            self.show_event(onward[0].id)

    def show_event(self, event_id: int) -> None:
        self.event_store.selected_id = event_id
        if event := self.event_store.selected:
            self.player.seek(event.start)

    def close(self) -> None:
        super().close()
        self.player.close()

    def _store_result(self, analysis: FileAnalysis, result: FrameResult) -> None:
        """On the analysis thread."""
        if result.messages:
            analysis.messages.extend(replace(message, time=result.frame.time) for message in result.messages)
            self._services.tasks.post(partial(self._add_messages, analysis, result.messages))
        analysis.people.add(result)
        self.player.settled.wait(1.0)

    def _add_messages(self, analysis: FileAnalysis, messages: tuple[Message, ...]) -> None:
        if analysis is self.analysis:
            self.event_store.add_messages(messages)

    def _play(self) -> None:
        try:
            self.player.run()
        finally:
            self._services.triggers.interrupt(self)

    def _may_play(self, time: float) -> bool:
        until = self.analysis.people.until
        return not (self.analysing and until <= time and self.position < max(until, 0) + CATCH_UP)

    def _show(self, frame: Frame, played: bool) -> None:
        """On the player's thread."""
        analysis, triggers = self.analysis, self._services.triggers
        if not played or analysis is not self._triggered:  # what was skipped is not sent
            triggers.interrupt(self)
            self._triggered = analysis
        if played and frame.time >= self._trigger_from:
            messages = analysis.messages_between(self._trigger_from, frame.time)
            enabled = tuple(
                m for m in messages if not m.event or self._enabled is None or m.event.action in self._enabled
            )
            people, fresh = analysis.people.at(frame.time)
            triggers.publish(FrameResult(frame, people, enabled, fresh), analysis.actions, self)
        self._trigger_from = nextafter(frame.time, inf) if played else frame.time
        self._publish(self._preview_decoder.decode(frame))

    def _playback_failed(self, reason: str) -> None:
        self.player.play(False)
        self._services.notices.error(f"{reason} Open it again to go on playing.")
