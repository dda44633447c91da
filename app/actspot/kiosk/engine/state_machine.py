"""Decides what the kiosk shows, from who is there and what they do. It goes by the source's clock alone."""

import random
from collections.abc import Sequence
from math import inf

from actspot.core.records import Event, Message
from actspot.kiosk.engine.config import KioskConfig
from actspot.kiosk.engine.counts import DailyCounts
from actspot.kiosk.engine.game import ABSENCE, Game
from actspot.kiosk.engine.placement import FacingEstimator, JointVisibility, step_for, torso_height
from actspot.kiosk.engine.view import ControlState, KioskBody, KioskView, Phase, Step

SECONDS: dict[Phase, float] = {"greet": 2.0, "ready": 3.0, "verdict": 1.8, "result": 7.0}
_ADVICE_DELAY = 1.2  # seconds for which advice must apply before it is shown
_ADVICE_RELEASE = 0.4  # seconds for which it must no longer apply before it is hidden
_ADVICE_TIMEOUT = 12.0  # seconds of guidance after which someone plays where they are: the camera may be placed badly
_EVENT_MEMORY = 1.0  # seconds
_VISIT = 2.0  # seconds in view that make a visitor


class KioskStateMachine:
    """Moves from the attract loop through greeting, guidance and the game, and back."""

    def __init__(
        self, config: KioskConfig, counts: DailyCounts, aspect: float, rng: random.Random | None = None
    ) -> None:
        self._config, self._counts, self._aspect = config, counts, aspect
        zone = config.recognition.zone
        self._centre = (zone.left + zone.right) / 2 if zone else 0.5
        self._rng = rng or random.Random()
        self._phase: Phase = "attract"
        self._now = self._began = self._advice_since = 0.0
        self._last_seen = -inf
        self._arrivals: dict[int, float] = {}  # infinite once counted
        self._joint_visibility = JointVisibility()
        self._advice: Step | None = None
        self._step: Step | None = None
        self._placement_waived = self._new_best = self._may_autostart = False
        self._game = Game(self._rng)
        self._facing = FacingEstimator(aspect)
        self._events: list[Event] = []
        self._resets: int | None = None
        self._paused_for = 0.0

    def update(
        self,
        time: float,
        everyone: Sequence[KioskBody],
        messages: Sequence[Message],
        control: ControlState | None = None,
    ) -> KioskView:
        """People outside the zone are drawn, and otherwise ignored. Nobody is invited while their back is turned."""
        control = control or ControlState()
        self._forget([message.person for message in messages if message.kind == "left"])
        if self._resets not in (None, control.resets):
            self._reset()
            everyone = ()  # so that receivers are told of the attract state
        self._resets = control.resets
        if control.paused:
            self._paused_for = time - self._now
            return KioskView("paused", self._now, best=self._counts.best)
        time -= self._paused_for
        bodies = [body for body in everyone if body.attended]
        facing = self._facing.facing(bodies, time - self._now)
        self._joint_visibility.update(bodies, time - self._now)
        self._now = time
        events = [message.event for message in messages if message.kind == "detected" and message.event]
        self._events = [e for e in self._events if time + self._paused_for - e.detected_at < _EVENT_MEMORY] + events
        self._count(bodies, events)
        placed = self._well_placed(facing)
        self._may_autostart |= bool(events) or self._phase == "greet"  # one who only stands there is offered one game
        self._last_seen = time if facing or (bodies and self._playing) else self._last_seen
        if self._playing:
            self._update_game(bodies, placed, events)
        elif time - self._last_seen >= ABSENCE:
            self._reset()
        else:
            self._update_lobby(placed, events)
        game, asking = self._game, self._phase in ("round", "verdict")
        offer = self._start_action(placed) if self._phase == "mirror" else None
        return KioskView(
            self._phase,
            time,
            time - self._began,
            self._remaining,
            action=game.asked[-1] if asking else offer,
            step=self._step if self._phase == "guide" else None,
            round=len(game.asked) if self._playing else 0,
            players=tuple(game.players) if self._playing else (),
            best=self._counts.best,
            new_best=self._new_best and self._phase == "result",
            bodies=tuple(everyone),
            centre=self._centre,
            aspect=self._aspect,
            events=tuple(self._events) if self._phase != "attract" else (),
        )

    @property
    def _playing(self) -> bool:
        return self._phase in ("ready", "round", "verdict", "result")

    @property
    def _remaining(self) -> float | None:
        seconds = self._config.game.seconds if self._phase == "round" else SECONDS.get(self._phase)
        return None if seconds is None else max(self._began + seconds - self._now, 0)

    def _enter(self, phase: Phase) -> None:
        self._phase, self._began = phase, self._now

    def _reset(self) -> None:
        if self._phase != "attract":
            self._enter("attract")
            self._placement_waived, self._step, self._last_seen = False, None, -inf

    def _count(self, bodies: Sequence[KioskBody], events: Sequence[Event]) -> None:
        for body in bodies:
            if self._now - self._arrivals.setdefault(body.id, self._now) >= _VISIT:
                self._arrivals[body.id] = inf
                self._counts.add("visitors")
        for event in events:
            self._counts.add_action(event.action)

    def _forget(self, people: Sequence[int]) -> None:
        for person in people:
            self._arrivals.pop(person, None)
            self._joint_visibility.forget(person)

    def _well_placed(self, bodies: Sequence[KioskBody]) -> list[KioskBody]:
        """If nobody is, the nearest is given advice. In free play, anywhere will do."""
        steps = {body.id: step_for(body, self._aspect, self._centre) for body in bodies}
        placed = [body for body in bodies if not steps[body.id]]
        placed = placed or list(bodies if self._placement_waived or not self._config.game.rounds else ())
        if bodies:
            advice = None if placed else steps[max(bodies, key=torso_height).id]
            if advice != self._advice:
                self._advice, self._advice_since = advice, self._now
            if self._now - self._advice_since >= (_ADVICE_DELAY if advice else _ADVICE_RELEASE):
                self._step = advice
        return placed

    def _update_lobby(self, placed: Sequence[KioskBody], events: Sequence[Event]) -> None:
        elapsed = self._now - self._began
        if self._phase == "attract":
            self._enter("greet")
        elif self._phase != "greet" or self._remaining == 0:
            phase: Phase = "guide" if self._step else "mirror"
            if phase != self._phase:
                self._enter(phase)
            elif phase == "guide":
                self._placement_waived |= elapsed >= _ADVICE_TIMEOUT
        if self._phase in ("greet", "mirror") and placed and self._askable([body.id for body in placed]):
            start, people = self._start_action(placed), {body.id for body in placed}
            waited = 0 < self._config.game.starts_after <= self._now - self._began and self._phase == "mirror"
            if (waited and self._may_autostart) or any(
                event.action == start and event.person in people for event in events
            ):
                self._game = Game(self._rng)
                self._game.choose_players(placed, self._now)
                self._may_autostart = False
                self._enter("ready")

    def _start_action(self, placed: Sequence[KioskBody]) -> str | None:
        name, people = self._config.game.start_action, [body.id for body in placed]
        possible = name and self._askable(people) and self._joint_visibility.allow(self._config.actions[name], people)
        return name if possible else None

    def _askable(self, people: Sequence[int]) -> list[str]:
        names = self._config.game.actions if self._config.game.rounds else ()
        return [name for name in names if self._joint_visibility.allow(self._config.actions[name], people)]

    def _update_game(self, bodies: Sequence[KioskBody], placed: Sequence[KioskBody], events: Sequence[Event]) -> None:
        game, rules = self._game, self._config.game
        game.track(bodies, self._now)
        present = game.present(self._now)
        if self._phase == "ready" and len(placed) > len(present):  # a friend may still join
            game.choose_players(placed, self._now)
        elif not present:
            self._reset()
        elif self._phase == "round":
            for event in events:
                game.score(event.person, event.action, self._now, (self._remaining or 0) / rules.seconds)
            if self._remaining == 0 or all(player.gained for player in game.present(self._now)):
                self._enter("verdict")
        elif self._remaining == 0:
            self._next_phase(bodies, [player.person for player in present])

    def _next_phase(self, bodies: Sequence[KioskBody], people: Sequence[int]) -> None:
        game, allowed = self._game, self._askable(people)
        if self._phase == "result" or not (allowed or game.asked):
            self._enter("mirror")
        elif allowed and len(game.asked) < self._config.game.rounds:
            if not game.asked:
                self._counts.add("games_started")
            game.ask(allowed, [body.action for body in bodies if body.id in people])
            self._enter("round")
        else:
            self._new_best = self._counts.finish_game(max(player.score for player in game.players))
            self._enter("result")
