"""A source's events while they are detected and reviewed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import inf

from actspot.core.records import Event, Message, Person
from actspot.study.corrections import Corrections
from actspot.study.identities import Identities, Reassignment, Span
from actspot.study.review import RecordingReview

LABEL_HOLD = 0.4  # seconds for which a label outlasts its event, so that a quick one can be read


class EventStore:
    """A source's events as the user sees them, with the selection and the history for undo.

    Each method that changes events is one step to undo. An event keeps its id through all of them.
    """

    def __init__(self, review: RecordingReview | None = None) -> None:
        review = review or RecordingReview()
        self.revision = 0  # changes with the events and the people
        self.selection: tuple[int, ...] = ()  # ids, the one chosen last at the end
        self._tracks = dict(review.presence)
        self._detected = {event.id: event for event in review.detected}
        self._disabled = review.disabled
        self._history, self._step = [review.corrections], 0
        self._saved = review.corrections
        self._ongoing: set[int] = set()
        self._ids: dict[int, int] = {}  # ours for the pipeline's, which differ once the user has added an event
        self._last_id = max(self._detected.keys() | self._corrected_ids(), default=0)
        self._by_id: dict[int, Event] = {}
        self._events: list[Event] | None = None
        self._people: list[int] = []

    @property
    def events(self) -> list[Event]:
        """In order of time. The same list is given until something changes."""
        return self._resolve()

    @property
    def people(self) -> list[int]:
        """Ignored ones too."""
        self._resolve()
        return self._people

    @property
    def presence(self) -> dict[int, list[Span]]:
        return self.identities.presence(self._tracks)

    @property
    def ongoing(self) -> set[int]:
        """The ids of detected events that have not ended."""
        return {id for id in self._ongoing if (event := self.get(id)) and event.status == "detected"}

    @property
    def selected(self) -> Event | None:
        """The one that was chosen last."""
        return self.get(self.selection[-1]) if self.selection else None

    @property
    def selected_events(self) -> list[Event]:
        return [event for id in self.selection if (event := self.get(id))]

    @property
    def corrections(self) -> Corrections:
        return self._history[self._step]

    @property
    def identities(self) -> Identities:
        return self.corrections.identities

    @property
    def disabled(self) -> frozenset[str]:
        return self._disabled

    @property
    def unsaved(self) -> bool:
        return self.corrections is not self._saved

    @property
    def can_undo(self) -> bool:
        return self._step > 0

    @property
    def can_redo(self) -> bool:
        return self._step < len(self._history) - 1

    def get(self, id: int) -> Event | None:
        self._resolve()
        return self._by_id.get(id)

    def add_messages(self, messages: Iterable[Message]) -> None:
        for message in messages:
            if event := message.event:
                if event.id not in self._ids:
                    self._ids[event.id] = self._new_id()
                id = self._ids[event.id]
                (self._ongoing.add if message.kind == "detected" else self._ongoing.discard)(id)
                self._detected[id] = event if id == event.id else replace(event, id=id)
            else:
                entered = self._tracks.get(message.person, (message.time, inf))[0]
                self._tracks[message.person] = entered, (message.time if message.kind == "left" else inf)
        self._changed()

    def forget_detected(self) -> None:
        """Before another analysis."""
        self._detected, self._tracks, self._ids, self._ongoing, self.selection = {}, {}, {}, set(), ()
        self._last_id = max(self._corrected_ids(), default=0)
        self._changed()

    def disable(self, actions: frozenset[str]) -> None:
        """Hide the detected events of these actions. The user's own stay."""
        if actions != self._disabled:
            self._disabled = actions
            self._changed()

    def change(self, old: Event | None, new: Event | None) -> None:
        """Add, correct or delete one event."""
        self._replace([old] if old else [], [self._by_user(old, new)] if new else [])

    def accept(self, events: Iterable[Event]) -> None:
        """Confirm those that are detected, and have ended."""
        if accepted := self._accepted(events):
            self._record(replace(self.corrections, own=(*self._own_but(accepted), *accepted)))

    def delete(self, events: Sequence[Event]) -> None:
        self._replace(events, [])

    def relabel(self, events: Sequence[Event], action: str) -> None:
        self._replace(events, [self._by_user(event, replace(event, action=action)) for event in events])

    def split(self, event: Event, time: float) -> None:
        """The first part keeps the id."""
        first, second = (self._by_user(event, part) for part in (replace(event, end=time), replace(event, start=time)))
        self._replace([event], [first, replace(second, id=self._new_id(), comment="")])

    def merge(self, events: Sequence[Event]) -> None:
        """Into one that spans them all, with the earliest one's id, person and action."""
        first = min(events, key=lambda event: event.start)
        comment = " ".join(dict.fromkeys(event.comment for event in events if event.comment))
        whole = replace(first, end=max(event.end for event in events), comment=comment)
        self._replace(events, [self._by_user(first, whole)])

    def replace_all(self, events: Sequence[Event]) -> None:
        """With those of a file, whose people's names are taken too."""
        names = {**self.identities.names, **{event.person: event.person_name for event in events if event.person_name}}
        was_saved = not self.unsaved
        self._record(Corrections(tuple(events), imported=True, identities=replace(self.identities, names=names)))
        self._last_id = max(self._last_id, *self._corrected_ids(), 0)
        if was_saved:  # nothing is lost by leaving now
            self.mark_saved(self.corrections)

    def set_reviewed(self, reviewed: bool) -> None:
        """Marking a recording accepts what is left. Hidden events of ignored people are kept as they are."""
        own = self.corrections.own
        if reviewed:
            ignored = [e for e in self.corrections.resolve(self._detected.values())[1] if e.status == "detected"]
            kept = [*self._accepted(self.events), *ignored]
            own = (*self._own_but(kept), *kept)
        self._record(replace(self.corrections, own=own, reviewed=reviewed))

    def rename(self, person: int, name: str) -> None:
        names = {**self.identities.names, person: name.strip()}
        self._identify(replace(self.identities, names={key: value for key, value in names.items() if value}))

    def ignore(self, person: int, ignored: bool = True) -> None:
        others = self.identities.ignored - {person}
        self._identify(replace(self.identities, ignored=others | {person} if ignored else others))

    def reassign(self, change: Reassignment) -> None:
        self._record(self.corrections.reassigned(change))

    def undo(self) -> None:
        self._step -= self.can_undo
        self._changed()

    def redo(self) -> None:
        self._step += self.can_redo
        self._changed()

    def mark_saved(self, corrections: Corrections) -> None:
        self._saved = corrections

    def snapshot(self, review: RecordingReview) -> RecordingReview:
        """`review` with the events and people as they are now. Any thread may read it."""
        detected, presence = tuple(self._detected.values()), dict(self._tracks)
        return replace(
            review, corrections=self.corrections, detected=detected, presence=presence, disabled=self._disabled
        )

    def for_export(self, now: float) -> list[Event]:
        """An event that goes on ends `now`."""
        ongoing = self.ongoing
        return [replace(event, end=max(event.end, now)) if event.id in ongoing else event for event in self.events]

    def _by_user(self, old: Event | None, new: Event) -> Event:
        if old and replace(new, comment=old.comment, tier=old.tier) == old:  # a comment corrects nothing
            return replace(new, status="accepted") if old.status == "detected" else new
        return replace(
            new,
            id=old.id if old else self._new_id(),
            status="corrected" if old and old.status != "added" else "added",
            box=new.box if old and old.person == new.person else None,
            detected_at=max(new.start, min(new.detected_at, new.end)),
            confidence=1.0,
        )

    def _accepted(self, events: Iterable[Event]) -> list[Event]:
        ongoing = self.ongoing
        return [replace(e, status="accepted") for e in events if e.status == "detected" and e.id not in ongoing]

    def _replace(self, old: Sequence[Event], new: Sequence[Event]) -> None:
        removed = (*self.corrections.removed, *(event for event in old if event.status in ("detected", "accepted")))
        self._record(replace(self.corrections, own=(*self._own_but(old), *new), removed=removed))
        self.selection = tuple(event.id for event in new)

    def _own_but(self, events: Iterable[Event]) -> Iterable[Event]:
        ids = {event.id for event in events}
        return (event for event in self.corrections.own if event.id not in ids)

    def _identify(self, identities: Identities) -> None:
        if identities != self.identities:
            self._record(replace(self.corrections, identities=identities))

    def _new_id(self) -> int:
        self._last_id += 1
        return self._last_id

    def _corrected_ids(self) -> set[int]:
        return {event.id for step in self._history for event in (*step.own, *step.removed)}

    def _record(self, corrections: Corrections) -> None:
        self._step += 1
        self._history[self._step :] = [corrections]
        self._changed()

    def _changed(self) -> None:
        self._events = None
        self.revision += 1

    def _resolve(self) -> list[Event]:
        if self._events is None:
            self._events, hidden = self.corrections.resolve(self._detected.values(), self._disabled)
            self._by_id = {event.id: event for event in self._events}
            self._people = sorted(self.presence.keys() | {event.person for event in (*self._events, *hidden)})
        return self._events


def with_event_labels(
    people: Iterable[Person],
    events: Sequence[Event],
    time: float,
    ongoing: Iterable[int] = (),
    hold: float = LABEL_HOLD,
) -> tuple[Person, ...]:
    """Each person with the actions that these events, in order of time, say they are doing. The latest leads."""
    current = [e for e in events if e.start <= time and (time <= e.end + hold or e.id in ongoing)]

    def with_actions(person: Person) -> Person:
        if not (own := [event for event in current if event.person == person.id]):
            return replace(person, action=None, confidence=0.0, other_actions=())
        *others, latest = [event for event in own if time <= event.end or event.id in ongoing] or own[-1:]
        names = tuple(event.action for event in others)
        return replace(person, action=latest.action, confidence=latest.confidence, other_actions=names)

    return tuple(map(with_actions, people))
