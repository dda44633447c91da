"""What a user can set about a source and about recognition. These two records carry it through every interface."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

from actspot.core.errors import ActspotError
from actspot.core.records import Box

MAX_PEOPLE = 8
_CONVERSIONS: dict[str, Callable[[Any], object]] = {
    "actions": lambda names: frozenset([names] if isinstance(names, str) else names),
    "zone": lambda edges: Box(*edges) if edges else None,
    "model": Path,
    "pose_model": Path,
}


@dataclass(frozen=True)
class _Options:
    @classmethod
    def from_mapping(cls, values: Mapping[str, Any]) -> Self:
        """From parsed arguments, keywords or a table. Other keys are ignored, and None stands for the default."""
        return cls(**{field.name: values[field.name] for field in fields(cls) if values.get(field.name) is not None})


@dataclass(frozen=True)
class SourceOptions(_Options):
    """How a source's frames are read."""

    mirrored: bool = False  # the source shows a mirror image, which is flipped back after any rotation
    rotate: int = 0  # degrees clockwise
    fps: float | None = None  # of a recording whose frames carry no times, such as pictures or a bare .h264
    depth_scale: float | None = None  # units in a metre, of depth that is stored as plain 16-bit pictures
    fov: float | None = None  # degrees across such depth pictures, as they are stored
    speed: float = 1.0  # at which a recording shows its scene: 0.25 is four times slower than life

    def __post_init__(self) -> None:
        if self.fps is not None and not 0.01 <= self.fps <= 1000:
            raise ActspotError(f"fps must be from 0.01 to 1000, not {self.fps}.")
        if self.depth_scale is not None and not 10 <= self.depth_scale <= 100_000:
            raise ActspotError(f"depth_scale is the units in a metre, such as 1000 for mm, not {self.depth_scale}.")
        if self.fov is not None and not 10 <= self.fov <= 170:
            raise ActspotError(f"fov must be from 10 to 170 degrees, not {self.fov}.")
        if not 0.01 <= self.speed <= 10:
            raise ActspotError(f"speed must be from 0.01 to 10, such as 0.25 for slow motion, not {self.speed}.")

    def if_given(self) -> Self | None:
        """None for the defaults, which give way to the options that a recording was reviewed with."""
        return None if self == type(self)() else self


@dataclass(frozen=True)
class PipelineOptions(_Options):
    """Which models recognise, and what of it is reported. Any iterable of names, 4-tuple or path-like is accepted."""

    actions: frozenset[str] | None = None  # None enables all; a disabled action is silent
    people: int = 4  # the most that are tracked at once
    sensitivity: float = 0.5  # 0 reports only what is certain, 1 also what is merely likely
    zone: Box | None = None  # only people whose centre is in this part of the image give events
    max_distance: float | None = None  # only people within so many metres give events; needs depth
    nearest_only: bool = False
    cooldown: float = 0.0  # seconds after a person's event in which they give no other
    model: Path | None = None  # None is the built-in one
    pose_model: Path | None = None  # None is MediaPipe's usual weights

    def __post_init__(self) -> None:
        if self.zone and len(self.zone) != len(Box._fields):
            raise ActspotError(f"zone must be (left, top, right, bottom), such as (0.3, 0, 0.7, 1), not {self.zone!r}.")
        for name, convert in _CONVERSIONS.items():
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, convert(value))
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
