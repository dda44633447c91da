"""What a camera's driver offers, and the options that users give it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

from actspot.core.errors import ActspotError
from actspot.core.options import SourceOptions
from actspot.core.records import Frame
from actspot.core.text import one_line
from actspot.sources.base import SourceInfo


@dataclass(frozen=True)
class CameraInfo:
    """A camera that is plugged in."""

    spec: str  # for `open_source`
    name: str  # for people


@dataclass(frozen=True)
class NumberOption:
    """An option that takes a number, or one of a few words. It is empty unless given."""

    lowest: float
    highest: float
    unit: str
    words: tuple[str, ...] = ()

    def __contains__(self, text: str) -> bool:
        is_number = re.fullmatch(r"[0-9]*\.?[0-9]+", text)
        return self.lowest <= float(text) <= self.highest if is_number else text in self.words

    def __str__(self) -> str:
        return " or ".join((*self.words, f"from {self.lowest:g} to {self.highest:g} {self.unit}"))


@dataclass(frozen=True)
class Timeouts:
    """How long a camera is waited for, in seconds."""

    opening: float = 15.0  # until the first frame; some drivers would take minutes
    first_frame: float = 5.0  # once the camera has started
    silence: float = 2.0  # between frames, after which the camera counts as unplugged
    retry: float = 0.5
    closing: float = 3.0  # after which a driver that hangs is left behind


class Device(ABC):
    """One camera, through every unplugging.

    The constructor only checks the SOURCE, and needs neither the camera nor its SDK. Then a single thread calls
    `connect`, `read` and `disconnect`. A fault of the camera is an ActspotError.
    """

    timeouts = Timeouts()
    silence_remedy = "close other programs that use it, check its privacy switch, or try another USB port"

    def __init__(self, spec: str) -> None:
        self.name = spec  # for messages and events, so never with a password

    @classmethod
    def create(cls, spec: str, options: SourceOptions) -> Self:
        """For the few that need more than their SOURCE."""
        return cls(spec)

    @staticmethod
    def find() -> list[CameraInfo]:
        """The cameras of this kind. None is switched on. Without its SDK, the error says what to install."""
        return []

    @staticmethod
    def problems(cameras: list[CameraInfo]) -> Iterator[str]:
        """What would keep these cameras from starting, with the remedy."""
        return iter(())

    def request_access(self) -> None:  # noqa: B027
        """Wait for the user's permission, where the system asks for it. No time-out of the camera runs meanwhile."""

    @abstractmethod
    def connect(self) -> SourceInfo:
        """Find the camera (the same one as before, if this is not the first time) and start it."""

    @abstractmethod
    def read(self) -> Frame | None:
        """The next frame, timed by the camera's own clock; None if a fraction of a second passes without one."""

    @abstractmethod
    def disconnect(self) -> None:
        """Release whatever `connect` took, even if it failed halfway."""


def sdk_failure(error: Exception) -> str:
    return f"The camera's software failed: {one_line(str(error))} ({type(error).__name__})."


def parse_options(spec: str, choices: Mapping[str, list[str] | NumberOption]) -> tuple[str, dict[str, str]]:
    """Split "kinect:1,color=off" into which camera is meant, and its options. The first choice is the default."""
    words = [word.strip() for word in re.sub(r"^\w+[:,]?", "", spec).split(",") if word.strip()]
    which = words.pop(0) if words and "=" not in words[0] else ""
    options = {key: values[0] if isinstance(values, list) else "" for key, values in choices.items()}
    for word in words:
        key, _, value = word.lower().replace("colour", "color").partition("=")
        if key not in choices:
            raise ActspotError(f"{spec}: there is no option {key}; use {' or '.join(f'{k}=...' for k in choices)}.")
        if value not in (allowed := choices[key]):
            expected = f"one of {', '.join(allowed)}" if isinstance(allowed, list) else allowed
            raise ActspotError(f"{spec}: {key} must be {expected}.")
        options[key] = value
    return which, options


def parse_number(spec: str, which: str) -> int | None:
    if which and not (which.isascii() and which.isdigit() and len(which) < 4):
        raise ActspotError(f"{spec}: choose a camera by its number, which `actspot doctor` shows.")
    return int(which) if which else None
