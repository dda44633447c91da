"""Coding by keyboard: starting, stopping and marking behaviours as the recording plays."""

from dataclasses import replace

from actspot.core.records import Event
from actspot.study.behaviours import Behaviour
from actspot.study.event_store import EventStore

COMMENT = "comment"  # the action of a comment that is on no event


class KeyboardCoder:
    """A behaviour is an event from its first key press on, so that it is saved even if the second never comes."""

    def __init__(self, store: EventStore, source: str) -> None:
        self._store, self._source = store, source
        self._started: dict[tuple[int, str], int] = {}  # the event's id, by person and behaviour

    @property
    def running(self) -> list[Event]:
        """Those that wait for their second key press. One that was undone or given an end meanwhile does not."""
        events = map(self._store.get, self._started.values())
        return [event for event in events if event and event.end == event.start]

    def press(self, behaviour: Behaviour, person: int, time: float) -> None:
        key = person, behaviour.name
        if event := next((each for each in self.running if each.id == self._started.get(key)), None):
            self._stop(event, time)
            return
        self._store.change(
            None, Event(0, self._source, person, behaviour.name, time, time, time, 1, tier=behaviour.tier)
        )
        if not behaviour.moment:
            self._started[key] = self._store.selection[0]

    def comment(self, text: str, person: int, time: float) -> None:
        self._store.change(None, Event(0, self._source, person, COMMENT, time, time, time, 1, comment=text))

    def stop_all(self, time: float) -> None:
        for event in self.running:
            self._stop(event, time)

    def _stop(self, event: Event, time: float) -> None:
        self._started = {key: id for key, id in self._started.items() if id != event.id}
        if time != event.start:
            self._store.change(event, replace(event, start=min(event.start, time), end=max(event.start, time)))
