"""Decides which spotted actions become events, and tells of them."""

from dataclasses import replace
from itertools import count

from actspot.core.options import PipelineOptions
from actspot.core.records import Event, Message, Person
from actspot.recognition.neural.detector import Detection

_LABEL_SECONDS = 1.0  # for which a label stays on a person after the event, so that it can be read


class EventEmitter:
    def __init__(self, source: str) -> None:
        self._source = source
        self._ids = count(1)
        self._open: dict[Detection, Event] = {}
        self._latest: dict[int, Event] = {}  # by person

    def detected(self, detection: Detection, person: Person, time: float, options: PipelineOptions) -> list[Message]:
        latest = self._latest.get(person.id)
        cooling = latest is not None and time < latest.detected_at + options.cooldown
        if (
            cooling
            or not person.attended
            or (options.actions is not None and detection.action.name not in options.actions)
        ):
            return []
        start = min(detection.start, time)
        event = Event(
            next(self._ids),
            self._source,
            person.id,
            detection.action.name,
            start,
            time,
            time,
            detection.confidence,
            person.box,
            detection.streams,
        )
        self._open[detection] = self._latest[person.id] = event
        return [Message("detected", time, person.id, event)]

    def ended(self, detection: Detection, time: float) -> list[Message]:
        if (event := self._open.pop(detection, None)) is None:
            return []
        event = self._latest[event.person] = replace(
            event, end=min(detection.end, time), confidence=detection.confidence
        )
        return [Message("ended", time, event.person, event)]

    def left(self, person: int, time: float) -> Message:
        self._latest.pop(person, None)
        return Message("left", time, person)

    def labelled(self, person: Person, time: float) -> Person:
        """With the action that they are doing, or have just done."""
        event = self._latest.get(person.id)
        if event and (event in self._open.values() or time < max(event.end, event.detected_at) + _LABEL_SECONDS):
            return replace(person, action=event.action, confidence=event.confidence)
        return person
