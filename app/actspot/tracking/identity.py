"""Says who each track is, by motion and appearance. Tracks end and swap, whereas an id stays with one person.

A track keeps its person until something puts that in doubt: it was lost, it met another, or the image was cut.
Then it is compared with everyone who is remembered. Costs are scaled so that 1 is the cost of being someone new.
"""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import numpy as np

from actspot.core.actions import TICK_RATE
from actspot.core.arrays import Floats
from actspot.tracking.appearance import median_appearance
from actspot.tracking.cues import TrackCue
from actspot.tracking.depth.build import build_cost
from actspot.tracking.pose.clothing import clothing_cost

LIVE_MEMORY = 120  # seconds after which a live camera forgets someone who has gone
_MAX_REMEMBERED = 100
_BLOCK, _MAX_EXEMPLARS = 8, 32  # each exemplar is the median of a block of ticks
_RECENT = 15  # ticks over which the appearance of a track is taken
_MOTION_TICKS = 3 * TICK_RATE  # after which where someone was going says nothing
_VELOCITY_TICKS = 8
_GAP_TICKS = 3  # unseen, after which a track may have found someone else
_DOUBT_TICKS = 2 * TICK_RATE  # after which a doubt that nothing has confirmed lapses
_OVERLAP = 0.45  # metres between two people, within which their measurements may be mixed up
_BLEND_TICKS = 20  # after an overlap, in which a track cannot turn into someone new
_BLEND_COST = 2.0  # the most at which it can turn into someone known meanwhile
_BREAK_COST = 1.2  # of being someone new, for a track that has a person
_SETTLE_TICKS = 4  # for which a track in doubt must be its person's best match
_PROBATION_TICKS = 15  # the same, once it has taken a known id: whoever comes in is first seen only in part
_PROBATION_COST = 1.15  # of appearance, above which it gives that id back
# Ticks for which a match must be the best: a known person; someone new; either, by a narrow margin; after an overlap.
_MATCH_TICKS, _NEW_TICKS, _NARROW_TICKS, _SLOW_TICKS = 2, 3, 5, 10
_NARROW_MARGIN = 0.3
_UNCLEAR_WAIT, _LONGEST_WAIT = 8, 15  # ticks after which a track without an id takes its best match: seen badly; at all
_YOUNG_TICKS, _MERGE_COST = 2 * TICK_RATE, 0.8  # a new id yields to an old one that fits, once seen better
_WAIT_TICKS = 20  # for which someone who has no track is still present


class _Stream(NamedTuple):
    cost: Callable[[Floats, Floats], float]  # of an appearance, against exemplars
    motion_weight: float
    loyalty: float  # taken off the cost of a track's present person


# In order of how much appearance says. Build changes with posture, but positions in depth are exact.
_STREAMS = {"pose": _Stream(clothing_cost, 0.25, 0.1), "depth": _Stream(build_cost, 0.4, 0.4)}


class _Memory:
    """One person in one stream: how they look, and where they were going."""

    def __init__(self) -> None:
        self._exemplars: list[Floats] = []
        self._block: list[Floats] = []
        self._path: deque[tuple[int, Floats]] = deque(maxlen=_VELOCITY_TICKS)

    def learn(self, cue: TrackCue, tick: int) -> None:
        self._path.append((tick, cue.position))
        if cue.appearance is not None:
            self._block.append(cue.appearance)
        if len(self._block) == _BLOCK:
            self._exemplars.append(median_appearance(self._block))
            self._block = []
        if len(self._exemplars) > _MAX_EXEMPLARS:
            del self._exemplars[: _MAX_EXEMPLARS // 2 : 2]

    def appearance_cost(self, appearance: Floats, stream: _Stream) -> float | None:
        exemplars = self._exemplars or self._block
        return stream.cost(appearance, np.array(exemplars)) if exemplars else None

    def motion_cost(self, cue: TrackCue, tick: int) -> float:
        """From -1, where they were expected, to 1, far from there. It fades to 0 with time."""
        if not self._path or (ticks := tick - self._path[-1][0]) > _MOTION_TICKS:
            return 0.0
        (first_tick, first), (last_tick, last) = self._path[0], self._path[-1]
        ahead = last + (last - first) * ticks / max(last_tick - first_tick, _VELOCITY_TICKS / 2)
        miss = float(np.linalg.norm(cue.position - ahead)) / cue.scale
        return (min(miss / (0.3 + 0.3 * ticks / TICK_RATE), 2) - 1) * (1 - (ticks / _MOTION_TICKS) ** 2)


@dataclass(eq=False)
class _Identity:
    id: int
    first_tick: int
    last_tick: int
    memories: dict[str, _Memory] = field(default_factory=lambda: {name: _Memory() for name in _STREAMS})


@dataclass(eq=False)
class _Track:
    identity: _Identity | None = None
    doubt: int = 1  # ticks for which its person must yet be the best match
    challenger: _Identity | None = None  # its best match, where that is not its person. None is someone new
    challenge_ticks: int = 0
    waited_ticks: int = 0
    last_tick: int = -1
    broken_tick: float = -np.inf  # when it was last lost or cut
    mixed_tick: float = -np.inf  # when it last overlapped another
    cues: Mapping[str, TrackCue] = field(default_factory=dict)
    recent: dict[str, deque[Floats]] = field(default_factory=lambda: {name: deque(maxlen=_RECENT) for name in _STREAMS})

    @property
    def on_probation(self) -> bool:
        return self.doubt > _SETTLE_TICKS

    @property
    def is_slow_to_change(self) -> bool:
        """After an overlap in depth, motion has almost always kept the right person, and build may mislead."""
        return "pose" not in self.cues and self.mixed_tick > self.broken_tick - _BLEND_TICKS

    def is_trusted(self, tick: int) -> bool:
        """Whether it stands for its person: no other match challenges them, and they have not walked out of view."""
        has_left = self.last_tick < tick and any(cue.leaving for cue in self.cues.values())
        return not has_left and (not self.challenge_ticks or self.is_slow_to_change)

    def challenge(self, match: _Identity | None) -> None:
        self.challenge_ticks = self.challenge_ticks + 1 if match is self.challenger else 1
        self.challenger = match
        self.waited_ticks += 1


class _Match(NamedTuple):
    identity: _Identity | None  # None is someone new
    margin: float  # by which it is cheaper than the track's next option


class Reidentifier:
    """Gives tracks the ids of people. What it remembers is never written anywhere. Call `update` once a tick."""

    def __init__(self, live: bool) -> None:
        self._memory_ticks = LIVE_MEMORY * TICK_RATE if live else np.inf
        self._identities: list[_Identity] = []
        self._tracks: dict[int, _Track] = {}
        self._ids = count(1)
        self._tick = 0

    def update(self, tick: int, cues: Mapping[int, Mapping[str, TrackCue]]) -> dict[int, int | None]:
        """Each present person's id, with their track if that can be trusted. A track out of view has no cues."""
        self._tick += 1  # low frame rates must not look like gaps
        self._tracks = {number: self._tracks.get(number) or _Track() for number in cues}
        held = {track.identity for track in self._tracks.values()}
        kept = [each for each in self._identities if each in held or tick - each.last_tick <= self._memory_ticks]
        self._identities = sorted(kept, key=lambda each: (each in held, each.last_tick))[-_MAX_REMEMBERED:]
        in_view = [track for number, track in self._tracks.items() if cues[number]]
        for number, track in self._tracks.items():
            if cues[number]:
                self._observe(track, cues[number], tick)
        mixed = {one for one in in_view for other in in_view if one is not other and _overlap(one, other)}
        for track in mixed:
            track.mixed_tick = tick
            _put_in_doubt(track)
        self._assign(in_view, mixed, tick)
        for track in in_view:
            if track.identity and not track.challenge_ticks:
                track.identity.last_tick = tick
                for name, cue in track.cues.items() if track not in mixed else ():
                    if not track.doubt or cue.appearance is None:
                        track.identity.memories[name].learn(cue, tick)
                    elif track.on_probation:  # which is too long to go without their motion
                        track.identity.memories[name].learn(cue._replace(appearance=None), tick)
        present: dict[int, int | None] = {
            track.identity.id: number if track.is_trusted(self._tick) else None
            for number, track in self._tracks.items()
            if track.identity
        }
        recent = (each.id for each in self._identities if tick - each.last_tick < _WAIT_TICKS)
        return present | {id: None for id in recent if id not in present}

    def _observe(self, track: _Track, cues: Mapping[str, TrackCue], tick: int) -> None:
        if track.last_tick < self._tick - _GAP_TICKS or any(cue.cut for cue in cues.values()):
            track.broken_tick = tick
            _put_in_doubt(track)
        if tick - max(track.broken_tick, track.mixed_tick) > _DOUBT_TICKS and not track.challenge_ticks:
            track.doubt = 0
        for name, cue in cues.items():
            if cue.appearance is not None:
                track.recent[name].append(cue.appearance)
        track.cues, track.last_tick = cues, self._tick

    def _assign(self, in_view: list[_Track], mixed: set[_Track], tick: int) -> None:
        """The cheapest pairs first. A track that is seen badly keeps the person whom it has."""
        clear = {track for track in in_view if track not in mixed and _best_stream(track)}
        doubtful = [t for t in in_view if not t.identity or (t in clear and (t.doubt or _is_young(t.identity, tick)))]
        taken = {track.identity for track in in_view if track not in doubtful or not track.doubt}
        options = [
            (_cost(track, identity, tick), track, identity)
            for track in doubtful
            for identity in (*self._identities, None)
            if identity in (None, track.identity) or identity not in taken
        ]
        best = _cheapest_pairs(options, tick)
        anyone_absent = any(identity not in taken and identity.last_tick < tick for identity in self._identities)
        for track in in_view:
            if track not in best:
                track.challenge_ticks *= track.is_slow_to_change  # build is often missing for a tick or two
            elif track.identity and best[track].identity is track.identity:
                track.challenge_ticks = 0
                if track.doubt and _cost(track, track.identity, tick) < _BREAK_COST:
                    track.doubt -= 1
            else:
                track.challenge(best[track].identity)
                if not (track.identity or anyone_absent) or _is_decided(track, best[track], track in clear):
                    self._bind(track, best[track].identity, tick)

    def _bind(self, track: _Track, identity: _Identity | None, tick: int) -> None:
        if (former := track.identity) and identity and _may_merge(former, identity, tick) and not track.doubt:
            self._identities.remove(former)
        for other in self._tracks.values():
            if identity and other.identity is identity:
                other.identity, other.waited_ticks = None, 0
        track.doubt, track.challenge_ticks = _PROBATION_TICKS if identity else 0, 0
        if identity is None:
            self._identities.append(identity := _Identity(next(self._ids), tick, tick))
        track.identity = identity


def _cheapest_pairs(options: list[tuple[float, _Track, _Identity | None]], tick: int) -> dict[_Track, _Match]:
    """Each track's match, from the costs of its options. No two tracks get one person."""
    best: dict[_Track, _Match] = {}
    costs: dict[_Track, float] = {}
    for cost, track, identity in sorted(options, key=lambda option: option[0]):
        if identity and any(match.identity is identity for match in best.values()):
            continue
        if track in best:
            best[track] = best[track]._replace(margin=min(best[track].margin, cost - costs[track]))
        elif cost < _max_cost(track, tick) or identity in (None, track.identity):
            best[track], costs[track] = _Match(identity, np.inf), cost
    return best


def _max_cost(track: _Track, tick: int) -> float:
    """Of taking another's id. Just after an overlap in colour, each is partly hidden and fits nobody well."""
    just_met = track.identity and "pose" in track.cues and tick - track.mixed_tick <= _BLEND_TICKS
    return _BLEND_COST if just_met else _BREAK_COST


def _is_decided(track: _Track, match: _Match, clear: bool) -> bool:
    """Whether a match other than its present person has been the track's best for long enough."""
    if not (stream := clear and _best_stream(track)):
        return track.waited_ticks >= _UNCLEAR_WAIT
    needed = _NARROW_TICKS if match.margin < _NARROW_MARGIN else _MATCH_TICKS if match.identity else _NEW_TICKS
    if track.identity:
        return track.challenge_ticks >= (_SLOW_TICKS if track.is_slow_to_change else needed)
    return min(len(track.recent[stream]), track.challenge_ticks) >= needed or track.waited_ticks >= _LONGEST_WAIT


def _put_in_doubt(track: _Track) -> None:
    track.doubt = _SETTLE_TICKS
    for recent in track.recent.values():
        recent.clear()


def _best_stream(track: _Track) -> str | None:
    """The one in which its appearance says most."""
    return next((name for name in _STREAMS if name in track.cues and track.cues[name].appearance is not None), None)


def _metres(one: TrackCue, other: TrackCue) -> float:
    return float(np.linalg.norm(one.position - other.position)) / max(one.scale, other.scale)


def _overlap(one: _Track, other: _Track) -> bool:
    if "depth" in one.cues and "depth" in other.cues:  # one may also hide part of the other, from far in front
        (x, _, z), (other_x, _, other_z) = one.cues["depth"].position, other.cues["depth"].position
        if abs(x * other_z - other_x * z) < _OVERLAP * max(abs(z), abs(other_z)):
            return True
    return any(_metres(one.cues[name], other.cues[name]) < _OVERLAP for name in one.cues.keys() & other.cues.keys())


def _is_young(identity: _Identity, tick: int) -> bool:
    return tick - identity.first_tick < _YOUNG_TICKS


def _may_merge(young: _Identity, old: _Identity, tick: int) -> bool:
    """Two who were seen at the same time are two."""
    return _is_young(young, tick) and old.last_tick < young.first_tick


def _cost(track: _Track, identity: _Identity | None, tick: int) -> float:
    own = track.identity
    if identity is None:
        # Two who have just met may still be one blend of both, with only one track.
        may_be_new = tick - track.broken_tick <= _DOUBT_TICKS and tick - track.mixed_tick > _BLEND_TICKS
        return (_BREAK_COST if may_be_new else np.inf) if own else 1
    if own and not track.doubt:  # it is here only because its person is young
        if identity is own:
            return _MERGE_COST
        if not _may_merge(own, identity, tick):
            return np.inf
    appearance, loyalty = 1.0, 0.3  # where nothing can be compared, motion decides
    for name, stream in _STREAMS.items():
        recent = track.recent[name] if name in track.cues else None
        cost = identity.memories[name].appearance_cost(median_appearance(recent), stream) if recent else None
        if cost is not None:
            appearance, loyalty = cost, stream.loyalty
            break
    if identity is own and track.on_probation and appearance > _PROBATION_COST:
        return _BREAK_COST + appearance  # their motion is this track's own by now, and proves nothing
    name = "depth" if "depth" in track.cues else "pose"
    motion = _STREAMS[name].motion_weight * identity.memories[name].motion_cost(track.cues[name], tick)
    return appearance + motion - (loyalty if identity is own else 0) + 1e-6
