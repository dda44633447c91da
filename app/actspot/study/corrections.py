"""What a user has changed in a recording's events, and the events that result."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter

from actspot.core.records import Event
from actspot.study.identities import Identities, Reassignment

_START = attrgetter("start")


@dataclass(frozen=True)
class Corrections:
    """The user's changes to the detected events. Its events name people, where detected ones name tracks."""

    own: tuple[Event, ...] = ()  # accepted, corrected, added or imported
    removed: tuple[Event, ...] = ()  # detected events that were deleted or corrected, as they were
    imported: bool = False
    reviewed: bool = False
    identities: Identities = field(default_factory=Identities)

    @property
    def final(self) -> bool:
        """Whether `own` is everything, so that no analysis adds to it."""
        return self.imported or self.reviewed

    def resolve(self, detected: Iterable[Event], disabled: Collection[str] = ()) -> tuple[list[Event], list[Event]]:
        """The events in order of time; and those that are hidden, as an ignored person's or a disabled action's."""
        shown: list[Event] = []
        hidden: list[Event] = []
        identities = self.identities

        def add(event: Event, enabled: bool) -> None:
            if (name := identities.names.get(event.person, "")) != event.person_name:
                event = replace(event, person_name=name)
            (shown if enabled and event.person not in identities.ignored else hidden).append(event)

        for event in () if self.final else detected:
            if (person := identities.person(event.person, event.start)) != event.person:
                event = replace(event, person=person)
            if not self._overrules(event):
                add(event, event.action not in disabled)
        for event in self.own:
            add(event, True)
        return sorted(shown, key=attrgetter("start", "person", "id")), hidden

    def reassigned(self, change: Reassignment) -> "Corrections":
        def moved(events: tuple[Event, ...]) -> tuple[Event, ...]:
            return tuple(replace(event, person=change.apply(event.person, event.start)) for event in events)

        names, ignored = dict(self.identities.names), self.identities.ignored
        if change.kind == "merge":
            ignored -= {change.first}
            if name := names.pop(change.first, ""):
                names.setdefault(change.second, name)
        identities = Identities(names, ignored, (*self.identities.reassignments, change))
        return replace(self, own=moved(self.own), removed=moved(self.removed), identities=identities)

    def _overrules(self, event: Event) -> bool:
        """By time and not by id, so that corrections outlive an analysis with other settings."""
        if not (others := self._by_kind.get((event.person, event.action))):
            return False
        first = bisect_left(others, 2 * event.start - event.end - 0.002, key=_START)
        return any(_coincide(event, other) for other in others[first : bisect_right(others, event.end, key=_START)])

    @cached_property
    def _by_kind(self) -> dict[tuple[int, str], list[Event]]:
        groups = defaultdict(list)
        for event in sorted((*self.removed, *self.own), key=_START):
            groups[event.person, event.action].append(event)
        return groups


def _coincide(one: Event, other: Event) -> bool:
    overlap = min(one.end, other.end) - max(one.start, other.start)
    same_start = abs(one.start - other.start) < 0.001  # files keep milliseconds
    return same_start or 2 * overlap >= max(one.end, other.end) - min(one.start, other.start)
