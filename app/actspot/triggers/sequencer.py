"""The promises that receivers rely on: whatever began also ends, and no id stands for two people or events."""

from collections.abc import Iterator
from dataclasses import replace

from actspot.core.records import Event, Frame, FrameResult, Message

_MAX_GONE = 1000  # more than a tracker remembers


class MessageSequencer:
    """Pairs and numbers the messages of successive runs, each of which counts its people and events from 1.

    A run is one pipeline, worker or stretch of playback. Each "detected" that comes out is followed by one "ended",
    and each "entered" by one "left", however a run begins or breaks off. An id is kept unless it has been used,
    and someone who comes back within a run has theirs again.
    With `monotonic`, times go on too, where a run's clock starts again. It is for one thread at a time.
    """

    def __init__(self, monotonic: bool = False) -> None:
        self.run: object = None  # that of the last result
        self._monotonic = monotonic
        self._people: dict[int, int] = {}  # from the run's ids to ours
        self._gone: dict[int, int] = {}  # the same, for the last to leave
        self._open: dict[int, Event] = {}  # by the run's ids
        self._last_person = self._last_event = 0
        self._offset = self._time = 0.0

    def push(self, result: FrameResult, run: object = None) -> FrameResult:
        """The result as receivers should see it. One from another `run` than the last finishes that first."""
        messages = list(self.finish().messages) if run is not self.run else []
        self.run, frame = run, result.frame
        if self._monotonic:
            self._offset = max(self._offset, self._time - frame.time)
        self._time = frame.time + self._offset
        for message in result.messages:
            messages += self._sequence(message)
        if result.fresh:  # a run that is joined midway has people who entered earlier
            left = {message.person for message in result.messages if message.kind == "left"}
            for person in result.people:
                messages += () if person.id in left else self._enter(person.id, self._time)
        people = tuple(replace(p, id=self._people[p.id]) for p in result.people if p.id in self._people)
        frame = replace(frame, time=self._time) if self._offset else frame
        return replace(result, frame=frame, people=people, messages=tuple(messages))

    def finish(self) -> FrameResult:
        """An empty scene, with the messages that end all that is open. Whoever is seen again gets a new id."""
        messages = tuple(message for person in list(self._people) for message in self._leave(person, self._time))
        self._gone.clear()
        return FrameResult(Frame(self._time), (), messages, True)

    def person_id(self, person: int) -> int:
        """The id that receivers know one of the run's people by, or 0 if they have left."""
        return self._people.get(person, 0)

    def _sequence(self, message: Message) -> Iterator[Message]:
        time, event = message.time + self._offset, message.event
        if message.kind == "entered":
            yield from self._enter(message.person, time)
        elif message.kind == "left":
            yield from self._leave(message.person, time)
        elif event and message.kind == "ended":
            if begun := self._open.pop(event.id, None):
                yield Message("ended", time, begun.person, self._renumbered(event, begun.id, begun.person))
        elif event and event.id not in self._open:
            yield from self._enter(message.person, time)
            self._last_event = max(self._last_event + 1, event.id)
            begun = self._open[event.id] = self._renumbered(event, self._last_event, self._people[message.person])
            yield Message("detected", time, begun.person, begun)

    def _enter(self, person: int, time: float) -> Iterator[Message]:
        if person not in self._people:
            self._people[person] = number = self._gone.pop(person, 0) or max(self._last_person + 1, person)
            self._last_person = max(self._last_person, number)
            yield Message("entered", time, number)

    def _leave(self, person: int, time: float) -> Iterator[Message]:
        if (number := self._people.pop(person, None)) is not None:
            self._gone[person] = number
            if len(self._gone) > _MAX_GONE:
                del self._gone[next(iter(self._gone))]
            for key in [key for key, event in self._open.items() if event.person == number]:
                event = self._open.pop(key)
                yield Message("ended", time, number, replace(event, end=max(time, event.start)))
            yield Message("left", time, number)

    def _renumbered(self, event: Event, id: int, person: int) -> Event:
        start, end, detected_at = (time + self._offset for time in (event.start, event.end, event.detected_at))
        return replace(event, id=id, person=person, start=start, end=end, detected_at=detected_at)
