"""An open file: one pass plays it, and another analyses it ahead of that."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from actspot.core.records import Frame, FrameResult, Message, Person
from actspot.desktop.presenters.event_store import labelled
from actspot.desktop.presenters.measurements import MeasurementStore
from actspot.desktop.presenters.message_playback import MessagePlayback
from actspot.desktop.presenters.pipeline_thread import PipelineSetup, PipelineThread
from actspot.desktop.presenters.player import FilePlayer
from actspot.desktop.presenters.session import Services, Session, SourceRequest
from actspot.sources.base import Source

CATCH_UP = 1.5  # seconds beyond the analysis within which playback waits for it; further on, it plays bare images


@dataclass(frozen=True)
class FileAnalysis:
    """Of one analysis."""

    measurements: MeasurementStore = field(default_factory=MeasurementStore)
    messages: list[Message] = field(default_factory=list)


class FileSession(Session):
    def __init__(
        self, request: SourceRequest, source: Source, reopen: Callable[[], Source], services: Services, view: str
    ) -> None:
        super().__init__(request, source.info, services, view)
        self.reopen = reopen  # for another thread's pass
        self.findings = FileAnalysis()
        self.player = FilePlayer(source, self._show, self._may_play)
        self._enabled: frozenset[str] | None = None
        self._replay = MessagePlayback(services.trigger)
        self._replayed = self.findings
        self.thread = services.tasks.start("player", self._play, failed=self._playback_failed)

    @property
    def position(self) -> float:
        return self.player.position

    @property
    def analysed(self) -> float:
        if self.recognition and self.recognition.complete:
            return self.info.duration or 0.0
        return max(self.findings.measurements.until, 0.0)

    @property
    def analysing(self) -> bool:
        return not self.recognition or self.recognition.running

    def people_at(self, time: float) -> tuple[Person, ...] | None:
        measurements = self.findings.measurements
        if time > measurements.until:
            return None
        return labelled(measurements.smooth_at(time), self.event_store.events, time, self.event_store.ongoing)

    def _recognise(self, recipe: PipelineSetup) -> None:
        self._enabled = recipe.options.actions
        self.event_store.enable(self._enabled)
        if not recipe.options.cooldown:  # then no action affects another, and a switch needs no new analysis
            recipe = replace(recipe, options=replace(recipe.options, actions=None))
        if before := self.recognition:
            sound = before.running or before.complete
            if sound and before.recipe.model is recipe.model and before.recipe.options == recipe.options:
                return
            before.cancel()
            self.findings = FileAnalysis()
            self.event_store.forget_detected()
        keep = partial(self._keep, self.findings)
        self.recognition = PipelineThread(self._services.tasks, recipe, self.reopen, keep, self._recognition_failed)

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

    def _keep(self, findings: FileAnalysis, result: FrameResult) -> None:
        """On the analysis thread."""
        if result.messages:
            findings.messages.extend(replace(message, time=result.frame.time) for message in result.messages)
            self._services.tasks.post(partial(self._hear, findings, result.messages))
        findings.measurements.add(result)
        self.player.settled.wait(1.0)

    def _hear(self, findings: FileAnalysis, messages: tuple[Message, ...]) -> None:
        if findings is self.findings:
            self.event_store.hear(messages)

    def _play(self) -> None:
        try:
            self.player.run()
        finally:
            self._replay.jump_to(0)

    def _may_play(self, time: float) -> bool:
        until = self.findings.measurements.until
        return not (self.analysing and until <= time and self.position < max(until, 0) + CATCH_UP)

    def _show(self, frame: Frame, played: bool) -> None:
        """On the player's thread."""
        if played and self._replayed is self.findings:
            self._replay.play_to(frame.time, self._replayed.messages, self._enabled)
        else:
            self._replayed = self.findings
            self._replay.jump_to(frame.time)
        self._publish(self._preview_decoder.decode(frame))

    def _playback_failed(self, reason: str) -> None:
        self.player.play(False)
        self._services.notices.error(f"{reason} Open it again to go on playing.")
