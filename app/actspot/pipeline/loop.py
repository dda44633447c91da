"""The one loop that the app, the kiosk, the command line and the Python API all run."""

import threading
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import count
from typing import NamedTuple, Self, TypeVar

from actspot.core.actions import TICK_RATE
from actspot.core.errors import ActspotError
from actspot.core.options import PipelineOptions
from actspot.core.records import Event, Frame, FrameResult, Message, Person
from actspot.model.kinds import Model
from actspot.pipeline.clock import TickClock
from actspot.pipeline.emitter import EventEmitter
from actspot.pipeline.input_checks import InputChecker
from actspot.pipeline.people import attended, describe_person
from actspot.pipeline.recording_tracker import RecordingTracker
from actspot.pipeline.tracking import ImageTracker, KeypointTracker, People, PeopleTracker
from actspot.recognition.loaded_model import networks_of, prepare_model
from actspot.recognition.person import PersonRecogniser
from actspot.sources.base import Source, SourceInfo
from actspot.sources.capture import capture
from actspot.sources.timing import TimeCursor
from actspot.tracking.pose.tracker import PoseProvider

_MAX_GAP_TICKS = 5 * TICK_RATE  # scored across a gap in a recording: by then the networks have forgotten all

Item = TypeVar("Item")


class _TrackedFrame(NamedTuple):
    """A frame whose people have been measured, but whose ticks have not been scored."""

    ticks: int
    recognisers: dict[int, PersonRecogniser]  # of everyone present
    in_view: dict[int, Person]
    too_slow: bool


class Pipeline:
    """Turns one source's frames, in order, into people and events. Use it on one thread; any may set `options`.

    `poses` takes the place of the pose tracker, for poses that are already known.
    """

    def __init__(
        self, info: SourceInfo, model: Model, options: PipelineOptions, *, poses: PoseProvider | None = None
    ) -> None:
        self._info, self._model = info, model
        available = {"depth": info.depth, "pose": info.color}
        self._streams = tuple(stream for stream in model.streams if available[stream])
        if not self._streams:
            needed = "depth" if info.color else "colour"
            raise ActspotError(f"The model {model.name} needs {needed}, and {info.name} has none. Use another model.")
        self.options = options
        self._loaded_model = prepare_model(model, self._streams)
        person_score = self._loaded_model.networks.person_score
        self._tracker: PeopleTracker
        if info.has_keypoints:
            self._tracker = KeypointTracker(info)
        elif info.live or poses:
            self._tracker = ImageTracker(info, self._streams, options, person_score, poses)
        else:
            self._tracker = RecordingTracker(info, self._streams, options, person_score, networks_of(model))
        self._clock, self._event_ids, self._time = TickClock(), count(1), 0.0
        self._checker = InputChecker(info)
        self._recognisers: dict[int, PersonRecogniser] = {}
        self._attended: set[int] = set()
        self._entered: dict[int, tuple[PersonRecogniser, EventEmitter]] = {}
        self._people: tuple[Person, ...] = ()

    @property
    def options(self) -> PipelineOptions:
        return self._options

    @options.setter
    def options(self, options: PipelineOptions) -> None:
        options.check_actions([action.name for action in self._model.actions])
        if options.max_distance and "depth" not in self._streams:
            raise ActspotError(f"A maximum distance needs depth, and {self._info.name} gives none. Use a zone.")
        self._options = options

    def run(
        self, source: Source, cancel: threading.Event | None = None, *, images: bool = False
    ) -> Generator[FrameResult, None, None]:
        """A result for every frame, and then one more for the last, with the closing messages.

        A recording's results carry their frames' times alone, unless `images` are asked for. Its `options.people` is
        read once, at the start.
        """
        with closing(self._results(source, cancel or threading.Event())) as results:
            if not (images and source.recording):
                yield from results
                return
            with closing(capture(source)) as frames:
                cursor = TimeCursor(frames)
                for result in results:
                    yield replace(result, frame=cursor.at(result.frame.time) or result.frame)

    def process(self, frame: Frame) -> FrameResult:
        return self._recognise(frame, self._measure(frame, self._tracker.update(frame, self._options.people)))

    def finish(self) -> tuple[Message, ...]:
        """End the events that are open, and let everyone leave."""
        self._people, self._recognisers = (), {}
        return self._on_source_clock(self._leave(list(self._entered)))

    def close(self) -> None:
        self._tracker.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _results(self, source: Source, cancel: threading.Event) -> Generator[FrameResult, None, None]:
        frame, size = None, self._tracker.batch_size(source)
        with closing(self._tracker.follow(source, cancel, lambda: self._options.people)) as followed:
            try:
                for frame, tracked in _read_ahead(((f, self._measure(f, people)) for f, people in followed), size):
                    yield self._recognise(frame, tracked)
                    if cancel.is_set():
                        break
            except ActspotError:
                if frame:  # what was found before the source failed still counts
                    yield FrameResult(frame, (), self.finish(), False)
                raise
        if frame and self._entered:
            yield FrameResult(frame, self._people, self.finish(), False)

    def _measure(self, frame: Frame, measurements: People | None) -> _TrackedFrame | None:
        """Hand each of a frame's people to their recogniser."""
        options, time, silhouettes = self._options, frame.time * self._info.speed, self._tracker.silhouettes
        ticks = min(self._clock.due(time), _MAX_GAP_TICKS)
        self._checker.check_rate(time)
        if measurements is None:
            return None
        self._checker.check_orientation(each.landmarks for each in measurements.values() if each.landmarks)
        tick_times = [(self._clock.tick - before) / TICK_RATE for before in reversed(range(ticks))]
        scene, recognisers, in_view = silhouettes.scene if silhouettes else None, {}, {}
        for id, (silhouette, landmarks, replaced) in measurements.items():
            recognisers[id] = recogniser = self._recognisers.get(id) or PersonRecogniser(self._loaded_model)
            if silhouette and silhouettes:
                silhouettes.note_person_score(silhouette.track, recogniser.add_silhouette(time, silhouette))
            if landmarks:
                recogniser.add_pose(time, landmarks)
            recogniser.sample(tick_times)
            if not replaced and (person := describe_person(id, recogniser, time, scene, self._info.color)):
                in_view[id] = person
        self._recognisers, self._attended = recognisers, attended(in_view.values(), options, self._attended)
        in_view |= {id: replace(in_view[id], attended=False) for id in in_view.keys() - self._attended}
        return _TrackedFrame(ticks, recognisers, in_view, self._checker.too_slow)

    def _recognise(self, frame: Frame, tracked: _TrackedFrame | None) -> FrameResult:
        """Score a frame's ticks, and say who entered and left, and which events started and ended."""
        options, time = self._options, frame.time * self._info.speed
        self._time = time
        if tracked is None:
            return FrameResult(frame, self._people, (), False)
        messages = self._leave(sorted(self._entered.keys() - tracked.recognisers.keys()))
        for id, recogniser in tracked.recognisers.items():
            if id not in self._entered:
                self._entered[id] = recogniser, EventEmitter(self._info.name, self._event_ids)
                messages.append(Message("entered", time, id))
        people = []
        for id, (recogniser, emitter) in self._entered.items():
            person, detector = tracked.in_view.get(id), recogniser.detector
            if person:  # an action may be named afterwards, when they are out of view
                emitter.person = None if tracked.too_slow else person
            messages += emitter.emit(recogniser.advance(tracked.ticks, options.sensitivity), time, options)
            if person:
                action, confidence = emitter.label(time)
                scores, posture, others = detector.scores, detector.posture, emitter.other_actions()
                people.append(
                    replace(
                        person,
                        scores=scores,
                        action=action,
                        confidence=confidence,
                        other_actions=others,
                        posture=posture,
                    )
                )
        self._people = tuple(people)
        return FrameResult(frame, self._people, self._on_source_clock(messages), True)

    def _on_source_clock(self, messages: Iterable[Message]) -> tuple[Message, ...]:
        """Recognition runs at the speed of life, but a slow-motion recording's events keep the times of its frames."""
        if (speed := self._info.speed) == 1:
            return tuple(messages)

        def retimed(event: Event) -> Event:
            start, end, detected_at = (time / speed for time in (event.start, event.end, event.detected_at))
            return replace(event, start=start, end=end, detected_at=detected_at)

        return tuple(replace(m, time=m.time / speed, event=m.event and retimed(m.event)) for m in messages)

    def _leave(self, ids: Iterable[int]) -> list[Message]:
        messages: list[Message] = []
        for id in ids:
            recogniser, emitter = self._entered.pop(id)
            messages += emitter.emit(recogniser.detector.finish(), self._time, self._options)
            messages.append(Message("left", self._time, id))
        return messages


def _read_ahead(items: Iterator[Item], size: int) -> Iterator[Item]:
    """The same items, fetched so many at a time. An error comes after those that were fetched before it."""
    batch: list[Item] = []
    try:
        for item in items:
            batch.append(item)
            if len(batch) == size:
                yield from batch
                batch = []
    except ActspotError:
        yield from batch
        raise
    yield from batch
