"""One game: its players, what it asks for, and their points."""

import random
from collections.abc import Sequence
from dataclasses import replace

from actspot.kiosk.engine.placement import position_of, trunk_of
from actspot.kiosk.engine.view import GamePlayer, KioskBody

SEATS = 2
POINTS, SPEED_BONUS = 100, 100  # for doing it at all, and at most for doing it at once
ABSENCE = 2.5  # seconds for which someone may be hidden before they count as gone
_SAME_SPOT = 0.12  # of the image's width


class Game:
    def __init__(self, chance: random.Random) -> None:
        self.players: list[GamePlayer] = []
        self.asked: list[str] = []
        self._chance = chance
        self._seen_at: list[float] = []
        self._onlookers: set[int] = set()

    def seat(self, candidates: Sequence[KioskBody], now: float) -> None:
        """The nearest play."""
        nearest = sorted(candidates, key=lambda body: (body.distance or 0, -trunk_of(body)))[:SEATS]
        self.players = [
            GamePlayer(body.id, position_of(body)) for body in sorted(nearest, key=position_of, reverse=True)
        ]
        self._seen_at = [now] * len(self.players)

    def follow(self, bodies: Sequence[KioskBody], now: float) -> None:
        """A player whom the tracker lost and found under a new number keeps their seat. No onlooker inherits one."""
        for seat, player in enumerate(self.players):
            taken = self._onlookers | {other.person for other in self.players}
            same = [body for body in bodies if body.id == player.person]
            if not same and now - self._seen_at[seat] < ABSENCE:
                same = [b for b in bodies if b.id not in taken and abs(position_of(b) - player.place) < _SAME_SPOT]
            if same:
                self.players[seat] = replace(player, person=same[0].id, place=position_of(same[0]))
                self._seen_at[seat] = now
        self._onlookers = {body.id for body in bodies} - {player.person for player in self.players}

    def present(self, now: float) -> list[GamePlayer]:
        return [player for player, seen in zip(self.players, self._seen_at, strict=True) if now - seen < ABSENCE]

    def ask(self, allowed: Sequence[str], stale: Sequence[str | None]) -> None:
        """Nothing is asked again while there is something new, nor what players are in the middle of."""
        choices = self._chance.sample(list(allowed), len(allowed))
        self.asked.append(min(choices, key=lambda name: (name in [*stale, *self.asked[-1:]], self.asked.count(name))))
        self.players = [replace(player, gained=0) for player in self.players]

    def hear(self, person: int, action: str, now: float, share_left: float) -> None:
        for seat, player in enumerate(self.players):
            if player.person == person and action == self.asked[-1] and not player.gained:
                points = POINTS + round(SPEED_BONUS * max(share_left, 0))
                self.players[seat] = replace(player, score=player.score + points, gained=points, gained_at=now)
