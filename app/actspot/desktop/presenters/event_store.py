"""A source's events: what was detected, with the user's corrections on top."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from math import inf

from actspot.core.records import Event, Message, Person

LINGER = 0.4  # seconds for which a label outlasts its event, so that a quick one can be read


@dataclass(frozen=True)
class Corrections:
    """The user's changes to the detected events."""

    own: tuple[Event, ...] = ()  # imported, or added or corrected with negative ids, clear of those yet to be found
    removed: tuple[Event, ...] = ()  # detected events that were deleted or corrected
    imported: bool = False  # then `own` is everything

    def overrule(self, event: Event) -> bool:
        """By time and not by id, so that corrections outlive an analysis with other settings."""
        return self.imported or any(_same(event, other) for other in (*self.removed, *self.own))


class EventStore:
    """A source's events as the user sees them, with the selection and the history for undo."""

    def __init__(self) -> None:
        self.revision = 0  # changes with the events and the people
        self.selected_id: int | None = None
        self.presence: dict[int, tuple[float, float]] = {}  # when each person entered and left
        self._ongoing: set[int] = set()
        self._detected: dict[int, Event] = {}
        self._standing: dict[int, Event] = {}
        self._enabled: frozenset[str] | None = None
        self._history = [Corrections()]
        self._place = 0
        self._saved = Corrections()
        self._own_ids = count(-1, -1)
        self._sorted: list[Event] | None = None

    @property
    def events(self) -> list[Event]:
        """In order of time."""
        if self._sorted is None:
            self._sorted = sorted((*self._standing.values(), *self.corrections.own), key=lambda e: (e.start, e.person))
        return self._sorted

    @property
    def ongoing(self) -> set[int]:
        """The ids of events that have not ended. Imported events have, whatever the analysis finds under their ids."""
        return set() if self.corrections.imported else self._ongoing

    @property
    def selected(self) -> Event | None:
        return next((event for event in self.events if event.id == self.selected_id), None)

    @property
    def people(self) -> list[int]:
        return sorted(self.presence.keys() | {event.person for event in self.events})

    @property
    def corrections(self) -> Corrections:
        return self._history[self._place]

    @property
    def unsaved(self) -> bool:
        return self.corrections != self._saved

    @property
    def can_undo(self) -> bool:
        return self._place > 0

    @property
    def can_redo(self) -> bool:
        return self._place < len(self._history) - 1

    def add_messages(self, messages: Iterable[Message]) -> None:
        for message in messages:
            if event := message.event:
                (self._ongoing.add if message.kind == "detected" else self._ongoing.discard)(event.id)
                self._detected[event.id] = event
                self._standing.pop(event.id, None)
                if self._stands(event):
                    self._standing[event.id] = event
            else:
                entered = self.presence.get(message.person, (message.time, inf))[0]
                self.presence[message.person] = entered, (message.time if message.kind == "left" else inf)
        self._changed()

    def forget_detected(self) -> None:
        self._detected, self.presence, self._ongoing, self.selected_id = {}, {}, set(), None
        self._review()

    def enable(self, actions: frozenset[str] | None) -> None:
        """Hide detected events of other actions. The user's own stay."""
        if actions != self._enabled:
            self._enabled = actions
            self._review()

    def change(self, old: Event | None, new: Event | None) -> None:
        """Add, correct or delete an event, as one step to undo."""
        now = self.corrections
        own = tuple(event for event in now.own if not old or event.id != old.id)
        if new:
            self.selected_id = old.id if old and now.imported else next(self._own_ids)
            name = next((each.person_name for each in self.events if each.person == new.person), "")
            box = new.box if old and old.person == new.person else None
            new = replace(
                new, box=box, person_name=name, status="corrected" if old and old.status != "added" else "added"
            )
            detected_at = max(new.start, min(new.detected_at, new.end))
            own += (replace(new, id=self.selected_id, detected_at=detected_at, confidence=1.0),)
        self._record(replace(now, own=own, removed=(*now.removed, old) if old and old.id > 0 else now.removed))

    def replace_all(self, events: Iterable[Event]) -> None:
        """With those of a file, where they are safe already."""
        self._record(Corrections(tuple(events), imported=True))
        self.mark_saved(self.corrections)

    def undo(self) -> None:
        self._place -= self.can_undo
        self._review()

    def redo(self) -> None:
        self._place += self.can_redo
        self._review()

    def mark_saved(self, corrections: Corrections) -> None:
        self._saved = corrections

    def for_export(self, now: float) -> list[Event]:
        """The user's events are numbered after the detected ones, and one that goes on ends `now`."""
        ids = count(max((0, *self._detected, *(event.id for event in self.events))) + 1)
        return [replace(e, id=e.id if e.id > 0 else next(ids), end=self.end_of(e, now)) for e in self.events]

    def end_of(self, event: Event, now: float) -> float:
        return max(event.end, now) if event.id in self.ongoing else event.end

    def _stands(self, event: Event) -> bool:
        return (self._enabled is None or event.action in self._enabled) and not self.corrections.overrule(event)

    def _record(self, corrections: Corrections) -> None:
        self._place += 1
        self._history[self._place :] = [corrections]
        self._review()

    def _review(self) -> None:
        self._standing = {event.id: event for event in self._detected.values() if self._stands(event)}
        self._changed()

    def _changed(self) -> None:
        self._sorted = None
        self.revision += 1


def labelled(
    people: Iterable[Person], events: Sequence[Event], time: float, ongoing: Iterable[int] = (), linger: float = LINGER
) -> tuple[Person, ...]:
    """Each person with the action that these events, in order of time, say they are doing."""
    doing = {e.person: e for e in events if e.start <= time and (time <= e.end + linger or e.id in ongoing)}
    return tuple(
        replace(person, action=event.action, confidence=event.confidence)
        if (event := doing.get(person.id))
        else replace(person, action=None, confidence=0.0)
        for person in people
    )


def _same(one: Event, other: Event) -> bool:
    if one.action != other.action or one.person != other.person:
        return False
    overlap = min(one.end, other.end) - max(one.start, other.start)
    return one.start == other.start or 2 * overlap >= max(one.end, other.end) - min(one.start, other.start)
