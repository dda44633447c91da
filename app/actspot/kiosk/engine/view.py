"""What passes between the worker and the screen."""

from dataclasses import dataclass
from typing import Literal

from actspot.core.records import Color, Depth, Event, Pose

Phase = Literal[
    "starting", "waiting", "paused", "attract", "greet", "guide", "mirror", "ready", "round", "verdict", "result"
]
Step = Literal["step_closer", "step_back", "step_left", "step_right"]  # left and right as on the screen


@dataclass(frozen=True)
class ControlState:
    """What all commands so far add up to, so that a new worker needs no history."""

    paused: bool = False
    resets: int = 0


@dataclass(frozen=True)
class WorkerInstruction:
    """What the screen's process tells a worker: first to start, and then whenever a command has come."""

    source: str
    control: ControlState = ControlState()


@dataclass(frozen=True)
class KioskBody:
    """A person, with positions in the one image that the kiosk shows, before it is mirrored."""

    id: int
    pose: Pose
    attended: bool = True
    distance: float | None = None
    action: str | None = None
    depth: Depth | None = None  # covers the whole image, and is 0 outside this person


@dataclass(frozen=True)
class GamePlayer:
    """A person in a game, and their points."""

    person: int
    position: float  # across the image, where they were last seen
    score: int = 0
    gained: int = 0  # in this round
    gained_at: float = 0.0


@dataclass(frozen=True)
class KioskView:
    """All that the screen shows at one moment."""

    phase: Phase
    time: float = 0.0  # the source's, less any pauses
    elapsed: float = 0.0  # in this phase
    remaining: float | None = None  # of a phase that ends by itself
    action: str | None = None  # what the figure shows, where the game decides that
    step: Step | None = None
    round: int = 0
    players: tuple[GamePlayer, ...] = ()  # from the screen's left
    best: int = 0
    new_best: bool = False
    bodies: tuple[KioskBody, ...] = ()
    image: Color | None = None
    aspect: float = 4 / 3  # of the image, even if it is withheld
    centre: float = 0.5  # the position across the image where people should stand
    stand_in: Literal["demo", "recording"] | None = None  # what plays in place of a camera
    reason: str = ""  # for staff, while waiting
    events: tuple[Event, ...] = ()  # detected in the last second, since the screen may skip views

    @property
    def shows_people(self) -> bool:
        return self.phase not in ("starting", "waiting", "paused", "attract")

    def events_since(self, earlier: "KioskView") -> list[Event]:
        return [event for event in self.events if event not in earlier.events]
