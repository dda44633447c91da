"""One game: its players, what it asks for, and their points."""

import random
from collections.abc import Sequence
from dataclasses import replace

from actspot.kiosk.engine.placement import position_of, torso_height
from actspot.kiosk.engine.view import GamePlayer, KioskBody

MAX_PLAYERS = 2
POINTS, SPEED_BONUS = 100, 100  # for doing it at all, and at most for doing it at once
ABSENCE = 2.5  # seconds for which someone may be hidden before they count as gone
_SAME_SPOT = 0.12  # of the image's width


class Game:
    """Keeps the players of one game, the actions that were asked for, and the points."""

    def __init__(self, rng: random.Random) -> None:
        self.players: list[GamePlayer] = []
        self.asked: list[str] = []
        self._rng = rng
        self._seen_at: list[float] = []
        self._onlookers: set[int] = set()

    def choose_players(self, candidates: Sequence[KioskBody], now: float) -> None:
        """The nearest play."""
        nearest = sorted(candidates, key=lambda body: (body.distance or 0, -torso_height(body)))[:MAX_PLAYERS]
        self.players = [
            GamePlayer(body.id, position_of(body)) for body in sorted(nearest, key=position_of, reverse=True)
        ]
        self._seen_at = [now] * len(self.players)

    def track(self, bodies: Sequence[KioskBody], now: float) -> None:
        """A player whom the tracker lost and found under a new number keeps their slot. No onlooker inherits one."""
        for index, player in enumerate(self.players):
            taken = self._onlookers | {other.person for other in self.players}
            same = [body for body in bodies if body.id == player.person]
            if not same and now - self._seen_at[index] < ABSENCE:
                same = [b for b in bodies if b.id not in taken and abs(position_of(b) - player.position) < _SAME_SPOT]
            if same:
                self.players[index] = replace(player, person=same[0].id, position=position_of(same[0]))
                self._seen_at[index] = now
        self._onlookers = {body.id for body in bodies} - {player.person for player in self.players}

    def present(self, now: float) -> list[GamePlayer]:
        return [player for player, seen in zip(self.players, self._seen_at, strict=True) if now - seen < ABSENCE]

    def ask(self, allowed: Sequence[str], stale: Sequence[str | None]) -> None:
        """Nothing is asked again while there is something new, nor what players are in the middle of."""
        choices = self._rng.sample(list(allowed), len(allowed))
        self.asked.append(min(choices, key=lambda name: (name in [*stale, *self.asked[-1:]], self.asked.count(name))))
        self.players = [replace(player, gained=0) for player in self.players]

    def score(self, person: int, action: str, now: float, time_left: float) -> None:
        for index, player in enumerate(self.players):
            if player.person == person and action == self.asked[-1] and not player.gained:
                points = POINTS + round(SPEED_BONUS * max(time_left, 0))
                self.players[index] = replace(player, score=player.score + points, gained=points, gained_at=now)
