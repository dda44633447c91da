"""Decides which of a person's detections become events, and makes the messages."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from actspot.core.options import PipelineOptions
from actspot.core.records import Event, Message, Person
from actspot.recognition.detector import Detection, Ended, Transition

_LABEL_SECONDS = 1.0  # for which a label stays on a person after the event, so that it can be read


class EventEmitter:
    """Turns one person's detections into events, by the user's options. `ids` numbers the events of all people."""

    def __init__(self, source: str, ids: Iterator[int]) -> None:
        self._source, self._ids = source, ids
        self._open: dict[tuple[str, float], Event] = {}
        self._latest: Event | None = None
        self.person: Person | None = None  # as last seen; with none, no event starts

    def emit(self, transitions: Iterable[Transition], time: float, options: PipelineOptions) -> Iterator[Message]:
        for transition in transitions:
            found = transition.detection
            if isinstance(transition, Ended):
                if event := self._open.pop(found.key, None):
                    self._latest = replace(event, end=min(found.end, time), confidence=found.confidence)
                    yield Message("ended", time, event.person, self._latest)
            elif (person := self.person) and person.attended and self._is_wanted(found, time, options):
                self._open[found.key] = self._latest = Event(
                    id=next(self._ids),
                    source=self._source,
                    person=person.id,
                    action=found.action.name,
                    start=min(found.start, time),
                    end=time,
                    detected_at=time,
                    confidence=found.confidence,
                    box=person.box,
                    streams=found.streams,
                )
                yield Message("detected", time, person.id, self._latest)

    def label(self, time: float) -> tuple[str | None, float]:
        """The action that they are doing, or have just done, and its confidence."""
        event = self._latest
        if event and (time < max(event.end, event.detected_at) + _LABEL_SECONDS or event in self._open.values()):
            return event.action, event.confidence
        return None, 0.0

    def other_actions(self) -> tuple[str, ...]:
        """Those that go on beside the one that `label` gives."""
        return tuple(event.action for event in self._open.values() if event is not self._latest)

    def _is_wanted(self, detection: Detection, time: float, options: PipelineOptions) -> bool:
        cooling_down = self._latest is not None and time < self._latest.detected_at + options.cooldown
        return not cooling_down and (options.actions is None or detection.action.name in options.actions)
