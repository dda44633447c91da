"""All that a receiver may be given."""

from dataclasses import dataclass

from actspot.core.records import Message
from actspot.triggers.stream import Measurement


@dataclass(frozen=True)
class Heartbeat:
    """Sent once a second with the stream, whether or not there are pictures."""

    time: float  # of the last measurement
    count: int  # from 1
    live: bool  # there has been a measurement since the last heartbeat


@dataclass(frozen=True)
class GameState:
    """Where the kiosk's game stands. It is sent whenever that changes."""

    time: float
    state: str
    round: int  # from 1; 0 outside a game
    rounds: int
    action: str  # what is asked for, or ""
    players: tuple[int, ...]  # their ids, from the screen's left
    scores: tuple[int, ...]
    best: int  # of the day


Packet = Message | Measurement | Heartbeat | GameState
