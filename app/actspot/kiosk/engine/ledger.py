"""Keeps triggers' promises across workers that die: numbers never repeat, and whatever began also ends."""

from dataclasses import replace
from itertools import count

from actspot.core.records import Event, Message


class Ledger:
    def __init__(self) -> None:
        self._person_numbers, self._event_numbers = count(1), count(1)
        self._people: dict[int, int] = {}
        self._open: dict[int, Event] = {}
        self._offset = self._now = 0.0

    def advance(self, time: float) -> None:
        """A new worker's clock starts again, and the one that receivers see goes on."""
        self._offset = max(self._offset, self._now - time)
        self._now = time + self._offset

    def record(self, message: Message) -> list[Message]:
        if message.kind == "entered":
            self._people[message.person] = next(self._person_numbers)
        if (person := self._people.get(message.person)) is None:
            return []  # they were seen out already
        if message.kind == "left":
            del self._people[message.person]
        if event := message.event:
            own, offset = event.id, self._offset
            number = next(self._event_numbers) if message.kind == "detected" else self._open.pop(own).id
            times = {name: getattr(event, name) + offset for name in ("start", "end", "detected_at")}
            event = replace(event, id=number, person=person, **times)
            if message.kind == "detected":
                self._open[own] = event
        return [Message(message.kind, self._now, person, event)]

    def interrupt(self) -> list[Message]:
        now = self._now
        messages = [Message("ended", now, event.person, replace(event, end=now)) for event in self._open.values()]
        messages += [Message("left", now, person) for person in self._people.values()]
        self._people, self._open = {}, {}
        return messages
