"""What a user can set about recognition, the same in every interface."""

from collections.abc import Sequence
from dataclasses import dataclass

from actspot.core.errors import ActspotError
from actspot.core.records import Box

MAX_PEOPLE = 8


@dataclass(frozen=True)
class Settings:
    actions: frozenset[str] | None = None  # None enables all; a disabled action is silent
    people: int = 4  # the most that are tracked at once
    sensitivity: float = 0.5  # 0 reports only what is certain, 1 also what is merely likely
    zone: Box | None = None  # only people whose centre is in this part of the image give events
    max_distance: float | None = None  # only people within so many metres give events; needs depth
    nearest_only: bool = False
    cooldown: float = 0.0  # seconds after a person's event in which they give no other

    def __post_init__(self) -> None:
        if self.people not in range(1, MAX_PEOPLE + 1):
            raise ActspotError(f"people must be from 1 to {MAX_PEOPLE}, not {self.people!r}.")
        if not 0 <= self.sensitivity <= 1:
            raise ActspotError(f"sensitivity must be from 0 to 1, not {self.sensitivity}.")
        if not self.cooldown >= 0:
            raise ActspotError(f"cooldown must be 0 seconds or more, not {self.cooldown}.")
        if self.max_distance is not None and not self.max_distance > 0:
            raise ActspotError(f"max_distance must be more than 0 metres, not {self.max_distance}.")
        zone = self.zone
        if zone and not (0 <= zone.left < zone.right <= 1 and 0 <= zone.top < zone.bottom <= 1):
            raise ActspotError("zone must be left,top,right,bottom as fractions of the picture, such as 0.3,0,0.7,1.")

    def check_actions(self, known: Sequence[str]) -> None:
        if unknown := (self.actions or frozenset()).difference(known):
            raise ActspotError(f"The model has no action named {min(unknown)}. It has: {', '.join(known)}.")
