"""Which events the list shows, and in which order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from actspot.core.records import Event
from actspot.core.text import action_title

# The list's columns, and what each sorts by.
COLUMNS: dict[str, Callable[[Event], Any]] = {
    "Start": lambda event: event.start,
    "Action": lambda event: event.action.casefold(),
    "Person": lambda event: (event.person_name.casefold(), event.person),
    "State": lambda event: (event.status != "detected", event.status, event.confidence),
}


@dataclass(frozen=True)
class EventFilter:
    """Every word of `text` must be in an event's action, person, tier or comment."""

    text: str = ""
    status: str = ""  # empty for any
    column: str = "Start"
    descending: bool = False

    def apply(self, events: Sequence[Event]) -> list[Event]:
        words = self.text.replace("_", " ").casefold().split()

        def matches(event: Event) -> bool:
            about = f"{action_title(event.action)} {event.person_name or event.person} {event.tier} {event.comment}"
            return all(word in about.casefold() for word in words)

        kept = (event for event in events if self.status in ("", event.status) and (not words or matches(event)))
        return sorted(kept, key=COLUMNS[self.column], reverse=self.descending)


def state_text(event: Event) -> str:
    """A detected event shows how certain it is."""
    return f"{event.confidence:.0%}" if event.status == "detected" else event.status
