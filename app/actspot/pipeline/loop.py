"""The one loop that the app, the kiosk, the command line and the Python API all run."""

import threading
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import count
from typing import Self, TypeVar

from actspot.core.errors import ActspotError
from actspot.core.options import PipelineOptions
from actspot.core.records import Event, Frame, FrameResult, Message, Person
from actspot.model.kinds import Model
from actspot.pipeline.emitter import EventEmitter
from actspot.pipeline.measuring import MeasuredFrame, PeopleMeasurer
from actspot.pipeline.recording_tracker import RecordingTracker
from actspot.pipeline.tracking import ImageTracker, KeypointTracker, PeopleTracker
from actspot.recognition.loaded_model import networks_of, prepare_model
from actspot.recognition.person import PersonRecogniser
from actspot.sources.base import Source, SourceInfo
from actspot.sources.capture import capture
from actspot.sources.timing import TimeCursor
from actspot.tracking.pose.tracker import PoseProvider

Item = TypeVar("Item")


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
        self._check(options)
        loaded_model = prepare_model(model, self._streams)
        person_score = loaded_model.networks.person_score
        self._tracker: PeopleTracker
        if info.has_keypoints:
            self._tracker = KeypointTracker(info)
        elif info.live or poses:
            self._tracker = ImageTracker(info, self._streams, options, person_score, poses)
        else:
            self._tracker = RecordingTracker(info, self._streams, options, person_score, networks_of(model))
        self._measurer = PeopleMeasurer(info, loaded_model, self._tracker.silhouettes, options)
        self._event_ids, self._time = count(1), 0.0
        self._entered: dict[int, tuple[PersonRecogniser, EventEmitter]] = {}
        self._people: tuple[Person, ...] = ()

    @property
    def options(self) -> PipelineOptions:
        return self._measurer.options

    @options.setter
    def options(self, options: PipelineOptions) -> None:
        self._check(options)
        self._measurer.options = options

    def _check(self, options: PipelineOptions) -> None:
        options.check_actions(self._model.action_names)
        if options.max_distance and "depth" not in self._streams:
            raise ActspotError(f"A maximum distance needs depth, and {self._info.name} gives none. Use a zone.")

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
        people = self._tracker.update(frame, self.options.people)
        return self._recognise(frame, self._measurer.measure(frame, people))

    def finish(self) -> tuple[Message, ...]:
        """End the events that are open, and let everyone leave."""
        self._people = ()
        self._measurer.forget()
        return self._on_source_clock(self._leave(list(self._entered)))

    def close(self) -> None:
        self._tracker.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _results(self, source: Source, cancel: threading.Event) -> Generator[FrameResult, None, None]:
        frame, size = None, self._tracker.batch_size(source)
        overlap = source.recording and "depth" in self._streams
        measure = self._measurer.measure_overlapped if overlap else self._measurer.measure_in_turn
        with (
            closing(self._tracker.follow(source, cancel, lambda: self.options.people)) as followed,
            closing(measure(followed)) as measured,
        ):
            try:
                for frame, tracked in _read_ahead(measured, size):
                    yield self._recognise(frame, tracked)
                    if cancel.is_set():
                        break
            except ActspotError:
                if frame:  # what was found before the source failed still counts
                    yield FrameResult(frame, (), self.finish(), False)
                raise
        if frame and self._entered:
            yield FrameResult(frame, self._people, self.finish(), False)

    def _recognise(self, frame: Frame, tracked: MeasuredFrame | None) -> FrameResult:
        """Score a frame's ticks, and say who entered and left, and which events started and ended."""
        options, time = self.options, frame.time * self._info.speed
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
            messages += emitter.emit(recogniser.detector.finish(), self._time, self.options)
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
