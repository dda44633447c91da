"""What the worker tells the screen to show."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from actspot.core.arrays import Floats
from actspot.core.records import Box, Color, FrameResult, Pose

Phase = Literal["starting", "waiting", "attract", "greet", "guide", "mirror", "ready", "round", "verdict", "result"]
Step = Literal["step_closer", "step_back", "step_left", "step_right"]  # left and right as on the screen


@dataclass(frozen=True)
class KioskBody:
    """A person, with every place given in the one image that the kiosk shows, before it is mirrored."""

    id: int
    box: Box
    pose: Pose
    attended: bool = True
    distance: float | None = None
    action: str | None = None
    silhouette: NDArray[np.bool_] | None = None
    glow: tuple[NDArray[np.uint8], Box] | None = None  # the front EDMM, and where it lies
    trails: tuple[Floats, ...] = ()  # the recent path of each hand and foot, oldest first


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
    time: float = 0.0  # the source's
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
    in_depth: bool = False  # which image that is
    aspect: float = 4 / 3  # of the image, even if it is withheld
    centre: float = 0.5  # the place across the image where people should stand
    stand_in: Literal["demo", "recording"] | None = None  # what plays in place of a camera
    reason: str = ""  # for staff, while waiting
    result: FrameResult | None = None  # for the triggers, without images
