"""Who is who in a recording: the user's names for the tracker's numbers, and their corrections of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from actspot.core.records import Person

Span = tuple[float, float]


class Reassignment(NamedTuple):
    """From `time` on, `first` is `second`. In a swap, `second` is `first` too."""

    kind: Literal["merge", "swap"]
    first: int
    second: int
    time: float = 0.0

    def apply(self, person: int, time: float) -> int:
        if time < self.time:
            return person
        if person == self.first:
            return self.second
        return self.first if person == self.second and self.kind == "swap" else person


@dataclass(frozen=True)
class Identities:
    """Maps the tracker's numbers (tracks) to people, and holds those people's names."""

    names: Mapping[int, str] = field(default_factory=dict)
    ignored: frozenset[int] = frozenset()
    reassignments: tuple[Reassignment, ...] = ()  # in the order in which they were made

    def title(self, person: int) -> str:
        return self.names.get(person) or f"Person {person}"

    def person(self, track: int, time: float) -> int:
        for reassignment in self.reassignments:
            track = reassignment.apply(track, time)
        return track

    def people(self, tracks: NDArray[Any], times: NDArray[np.float64]) -> NDArray[Any]:
        """`person` for a whole (times, slots) array."""
        people = tracks.copy()
        for start, end in pairwise([*sorted({each.time for each in self.reassignments}), np.inf]):
            rows = slice(*times.searchsorted((start, end)))
            for track in np.unique(tracks[rows]).tolist():
                people[rows][tracks[rows] == track] = self.person(track, start)
        return people

    def identify(self, tracked: Person, time: float) -> Person:
        """With their number and name as the user has them. Someone who is ignored is not `attended`."""
        person = self.person(tracked.id, time)
        attended = tracked.attended and person not in self.ignored
        return replace(tracked, id=person, name=self.names.get(person, ""), attended=attended)

    def presence(self, tracks: Mapping[int, Span]) -> dict[int, list[Span]]:
        """When each person is in view, given when each track is."""
        spans: dict[int, list[Span]] = {}
        for track, (entered, left) in tracks.items():
            cuts = sorted({each.time for each in self.reassignments if entered < each.time < left})
            for span in pairwise([entered, *cuts, left]):
                spans.setdefault(self.person(track, span[0]), []).append(span)
        return spans
