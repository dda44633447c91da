"""What the reader of each label format returns and raises."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from actspot.core.records import Event


@dataclass
class Annotations:
    """The events of one file, as it states them."""

    events: list[Event] = field(default_factory=list)
    player_clock: bool = False  # times are as a player shows them, and the picture may start after 0
    linked: list[str] = field(default_factory=list)  # recordings of one scene, to all of which the events apply
    notes: list[str] = field(default_factory=list)  # what was left out or assumed, for the user


class UnknownFormat(ValueError):
    """The file is in no format of labels, as opposed to being a faulty one."""


@contextmanager
def errors_located_at(location: str) -> Iterator[None]:
    """Puts `location`, such as "line 3", before the message of a ValueError."""
    try:
        yield
    except ValueError as error:
        raise type(error)(f"{location}: {error}") from error
