"""Gives events that overlap, or are on different tiers, rows of their own."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import inf

from actspot.core.records import Event


@dataclass(frozen=True, eq=False)
class TimelineRows:
    """The rows within each person's lane."""

    row: dict[int, int]  # by event id, from 0
    tiers: dict[int, list[str]]  # by person: the tier of each row


def assign_rows(events: Sequence[Event], unfinished: Collection[int] = ()) -> TimelineRows:
    """Of events in order of time. Nothing follows an `unfinished` one in its row."""
    ends: dict[tuple[int, str], list[float]] = defaultdict(list)
    within_tier = {}
    for event in events:
        own = ends[event.person, event.tier]
        within_tier[event.id] = row = next((row for row, end in enumerate(own) if end <= event.start), len(own))
        own[row : row + 1] = [inf if event.id in unfinished else max(event.end, event.start + 1e-6)]
    tiers: dict[int, list[str]] = defaultdict(list)
    first_rows = {}
    for person, tier in sorted(ends):
        first_rows[person, tier] = len(tiers[person])
        tiers[person] += [tier] * len(ends[person, tier])
    return TimelineRows({e.id: first_rows[e.person, e.tier] + within_tier[e.id] for e in events}, dict(tiers))
