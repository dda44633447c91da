"""What a camera's driver offers, and the options that users give it."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from actspot.core.errors import ActspotError
from actspot.core.records import Frame
from actspot.sources.base import SourceInfo


@dataclass(frozen=True)
class CameraInfo:
    spec: str  # for `open_source`
    name: str  # for people


class Device(ABC):
    """One camera, through every unplugging. A single thread calls these; a fault of the camera is an ActspotError."""

    @abstractmethod
    def connect(self) -> SourceInfo:
        """Find the camera (the same one as before, if this is not the first time) and start it."""

    @abstractmethod
    def read(self) -> Frame | None:
        """The next frame, timed by the camera's own clock; None if a fraction of a second passes without one."""

    @abstractmethod
    def disconnect(self) -> None:
        """Release whatever `connect` took, even if it failed halfway."""


def parse_options(name: str, text: str, choices: Mapping[str, Collection[str]]) -> tuple[str, dict[str, str]]:
    """Split "1,color=off" into which camera is meant, and its options. Each one's first choice is its default."""
    words = [word.strip() for word in text.split(",") if word.strip()]
    which = words.pop(0) if words and "=" not in words[0] else ""
    options = {key: next(iter(values)) for key, values in choices.items()}
    for word in words:
        key, _, value = word.lower().replace("colour", "color").partition("=")
        if key not in choices:
            raise ActspotError(f"{name}: there is no option {key}; use {' or '.join(f'{k}=...' for k in choices)}.")
        if value not in choices[key]:
            raise ActspotError(f"{name}: {key} must be one of {', '.join(choices[key])}.")
        options[key] = value
    return which, options


def parse_number(name: str, which: str) -> int | None:
    if which and not (which.isascii() and which.isdigit() and len(which) < 4):
        raise ActspotError(f"{name}: choose a camera by its number, which `actspot doctor` shows.")
    return int(which) if which else None
