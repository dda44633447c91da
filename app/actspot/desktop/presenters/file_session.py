"""An open file: one pass plays it, and another analyses it ahead of that, unless an analysis was saved."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import inf, nextafter
from operator import attrgetter
from pathlib import Path

from actspot.audio import AudioOutput
from actspot.core.records import Event, Frame, FrameResult, Message, Person
from actspot.desktop.presenters.coding import KeyboardCoder
from actspot.desktop.presenters.kinematics import KinematicsPresenter
from actspot.desktop.presenters.person_store import PersonStore, SavedPersonStore
from actspot.desktop.presenters.pipeline_thread import PipelineSetup, PipelineThread
from actspot.desktop.presenters.player import FilePlayer
from actspot.desktop.presenters.review_saver import ReviewSaver, SavedWork
from actspot.desktop.presenters.session import Services, Session, SourceRequest
from actspot.desktop.presenters.soundtrack import Soundtrack
from actspot.kinematics.angles import angles_of
from actspot.kinematics.tracks import PoseTracks, TrackRecorder
from actspot.sources.base import Source
from actspot.study.analysis import AnalysedRecording, disabled_actions, with_all_actions
from actspot.study.corrections import Corrections
from actspot.study.event_store import EventStore, with_event_labels
from actspot.study.review import AnalysisRecord, RecordingReview

CATCH_UP = 1.5  # seconds beyond the analysis within which playback waits for it; further on, it plays bare images
OTHER_SETTINGS = "This was analysed with another model or other settings. To use yours: Recognition > Analyse again."


@dataclass(frozen=True)
class FileAnalysis:
    """What one analysis of a recording has found so far."""

    people: PersonStore = field(default_factory=PersonStore)
    messages: list[Message] = field(default_factory=list)
    actions: tuple[str, ...] = ()  # the model's
    frame_times: Sequence[float] = ()

    @classmethod
    def restored(cls, review: RecordingReview, tracks: PoseTracks) -> "FileAnalysis":
        # In this order, which sorting keeps among messages of one time.
        messages = [Message("entered", span[0], track) for track, span in review.presence.items()]
        messages += [Message("detected", event.detected_at, event.person, event) for event in review.detected]
        messages += [Message("ended", max(e.end, e.detected_at), e.person, e) for e in review.detected]
        messages += [Message("left", span[1], track) for track, span in review.presence.items()]
        messages.sort(key=attrgetter("time"))
        return cls(SavedPersonStore(tracks), messages, tracks.actions, tracks.arrays["frame_time"].tolist())

    def messages_between(self, start: float, end: float) -> list[Message]:
        time = attrgetter("time")
        return self.messages[bisect_left(self.messages, start, key=time) : bisect_right(self.messages, end, key=time)]


class FileSession(Session):
    """An open recording, which one thread plays and another analyses."""

    def __init__(
        self,
        request: SourceRequest,
        source: Source,
        reopen: Callable[[], Source],
        services: Services,
        view: str,
        saved: SavedWork,
        audio: AudioOutput,
    ) -> None:
        super().__init__(request, source.info, services, view)
        self.reopen = reopen  # for another thread's pass
        self.event_store = EventStore(saved.review)
        self.tracks = saved.tracks  # None until an analysis has finished
        self.analysis = FileAnalysis.restored(saved.review, saved.tracks) if saved.tracks else FileAnalysis()
        self.saver, self.coder = ReviewSaver(saved, services), KeyboardCoder(self.event_store, self.info.name)
        self.kinematics = KinematicsPresenter(services.tasks)
        self.player = FilePlayer(source, self._show, self._may_play)
        has_sound = self.info.kind == "video"
        self.soundtrack = (
            Soundtrack(Path(request.spec), 1 / self.info.fps, audio, services.tasks) if has_sound else None
        )
        self._review = replace(saved.review, duration=self.info.duration or 0.0)
        self._recorder: TrackRecorder | None = None
        self._person: int | None = None
        self._by_certainty = False  # the order in which the user is going through the events
        self._triggered: FileAnalysis | None = None  # the analysis whose messages are being sent
        self._trigger_from = -inf
        self.thread = services.tasks.start("player", self._play, failed=self._playback_failed)

    @property
    def position(self) -> float:
        return self.player.position

    @property
    def frame_number(self) -> tuple[int, bool]:
        """Of the image on screen, from 0; and whether it is counted. Beyond the analysis, it comes from the rate."""
        time, times = self.images.time if self.images else 0.0, self.analysis.frame_times
        counted = bool(times) and time <= times[-1]
        return bisect_left(times, time - 1e-6) if counted else round(time * self.info.fps), counted

    @property
    def restored(self) -> bool:
        """Whether what is shown is an analysis that was saved earlier."""
        return isinstance(self.analysis.people, SavedPersonStore)

    @property
    def analysed(self) -> float:
        return (self.info.duration or 0.0) if self.tracks else max(self.analysis.people.until, 0.0)

    @property
    def analysing(self) -> bool:
        return not self.tracks and (not self.recognition or self.recognition.running or self.recognition.complete)

    @property
    def person(self) -> int:
        """The one whom keys code for, and whose angles are shown: the user's choice, or else the first."""
        store = self.event_store
        if self._person in store.people:
            return self._person
        return next((person for person in store.people if person not in store.identities.ignored), 1)

    @person.setter
    def person(self, person: int) -> None:
        self._person = person

    def people_at(self, time: float) -> tuple[Person, ...] | None:
        if time > self.analysis.people.until:
            return None
        store = self.event_store
        people = [store.identities.identify(person, time) for person in self.analysis.people.smooth_at(time)]
        if self.setup and self.analysis.actions != tuple(self.setup.model.action_names):
            people = [replace(person, scores=person.scores[:0]) for person in people]  # they are another model's
        return with_event_labels(people, store.events, time, store.ongoing | {event.id for event in self.coder.running})

    def angles_at(self, time: float) -> tuple[tuple[int, str, float], ...]:
        result, person = self.kinematics.result, self.person
        if not result or person not in result.angles:
            return ()
        values = ((name, result.angles[person].at(name, time)) for name in angles_of(result.joints[person]))
        return tuple((person, name, degrees) for name, degrees in values if degrees is not None)

    def analysed_recording(self) -> AnalysedRecording | None:
        return AnalysedRecording(self.event_store.snapshot(self._review), self.tracks) if self.tracks else None

    def measure(self, joint: str | None) -> None:
        """Call it whenever `kinematics.result` is looked at."""
        self.kinematics.update((self.tracks, self.event_store.revision), self.analysed_recording, joint)

    def update(self, sound: bool) -> None:
        """On the owner's thread, at every frame."""
        if self._recorder and (run := self.recognition) and run.complete:
            self.tracks, self._recorder = self._recorder.tracks(), None
            self._review = replace(self._review, analysis=AnalysisRecord.of(run.setup.model, run.setup.options))
        self.saver.save_changes(self.event_store, self._review, self.tracks)
        if self.soundtrack:
            self.soundtrack.follow(self.position, sound and self.player.playing and self.player.speed == 1)

    def save(self) -> None:
        """Before leaving. Behaviours that are still running end here."""
        self.coder.stop_all(self.position)
        self.saver.save_changes(self.event_store, self._review, self.tracks, retry=True)

    def suspend(self) -> None:
        """While another source is being opened."""
        self.player.play(False)
        self.update(sound=False)
        self.save()

    def analyse_again(self) -> None:
        """With the present model and settings. Corrections stay."""
        if self.setup:
            self._analyse(self.setup)

    def import_events(self, events: Sequence[Event]) -> None:
        self.saver.keep_earlier = self.event_store.corrections != Corrections()
        self.event_store.replace_all(events)

    def set_view(self, view: str) -> None:
        super().set_view(view)
        self.player.redraw()

    def jump_to_event(self, direction: int) -> None:
        """Select the next event (1) or the one before (-1), from the playhead."""
        events, selected = self.event_store.events[::direction], self.event_store.selected
        if selected and selected.start <= self.position <= selected.end + 1 / self.info.fps:
            onward = events[events.index(selected) + 1 :]
        else:
            onward = [event for event in events if (event.start - self.position) * direction > 0]
        self._by_certainty = False
        if onward:
            self.show_event(onward[0].id)

    def jump_to_least_certain(self) -> None:
        """Each further call goes on to the next least certain."""
        selected = self.event_store.selected
        self._jump_to_unchecked(
            True, selected if self._by_certainty and selected and selected.status == "detected" else None
        )

    def _jump_to_unchecked(self, by_certainty: bool, after: Event | None) -> None:
        """Select the next detected event, by time or from the least certain. After the last comes the first."""
        order = attrgetter("confidence" if by_certainty else "start", "id")
        unchecked = sorted((event for event in self.event_store.events if event.status == "detected"), key=order)
        self._by_certainty = by_certainty
        if unchecked:
            self.show_event(next((e for e in unchecked if after and order(e) > order(after)), unchecked[0]).id)

    def accept_selected(self) -> None:
        """And go on to the next one to check."""
        selected = self.event_store.selected_events
        self.event_store.accept(selected)
        if len(selected) == 1:
            self._jump_to_unchecked(self._by_certainty, selected[0])

    def show_event(self, event_id: int) -> None:
        self.event_store.selection = (event_id,)
        if event := self.event_store.selected:
            self.person = event.person
            self.player.seek(event.start, forward=True)

    def close(self) -> None:
        self.suspend()
        super().close()
        self.player.close()
        if self.soundtrack:
            self.soundtrack.close()

    def _recognise(self, setup: PipelineSetup) -> None:
        self.event_store.disable(disabled_actions(setup.model, setup.options))
        before = self.setup
        if self.restored and not before:
            if not self.event_store.corrections.final and self._review.analysis != AnalysisRecord.of(
                setup.model, setup.options
            ):
                self._services.notices.info(OTHER_SETTINGS)
            return
        same_model = before and before.model is setup.model
        same_options = before and with_all_actions(before.options) == with_all_actions(setup.options)
        if not (same_model and same_options and (self.tracks or self.analysing)):
            self._analyse(setup)

    def _analyse(self, setup: PipelineSetup) -> None:
        if self.recognition:
            self.recognition.cancel()
        self.event_store.forget_detected()
        actions = tuple(setup.model.action_names)
        self._review, self.tracks, self._recorder = self._review.outdated(), None, TrackRecorder(self.info, actions)
        self.analysis = FileAnalysis(actions=actions, frame_times=self._recorder.frame_times)
        store = partial(self._store_result, self.analysis, self._recorder)
        setup = replace(setup, options=with_all_actions(setup.options))
        self.recognition = PipelineThread(self._services.tasks, setup, self.reopen, store, self._recognition_failed)

    def _store_result(self, analysis: FileAnalysis, recorder: TrackRecorder, result: FrameResult) -> None:
        """On the analysis thread."""
        if result.messages:
            analysis.messages.extend(replace(message, time=result.frame.time) for message in result.messages)
            self._services.tasks.post(partial(self._add_messages, analysis, result.messages))
        analysis.people.add(result)
        recorder.add(result)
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
            messages, disabled = analysis.messages_between(self._trigger_from, frame.time), self.event_store.disabled
            enabled = tuple(m for m in messages if not m.event or m.event.action not in disabled)
            people, fresh = analysis.people.at(frame.time)
            triggers.publish(FrameResult(frame, people, enabled, fresh), analysis.actions, self)
        self._trigger_from = nextafter(frame.time, inf) if played else frame.time
        self._publish(self._preview_decoder.decode(frame))

    def _playback_failed(self, reason: str) -> None:
        self.player.play(False)
        self._services.notices.error(f"{reason} Open it again to go on playing.")
