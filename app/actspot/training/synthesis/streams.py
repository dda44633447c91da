"""Splices clips into continuous streams, with rests, transitions, other bodies and other ways of resting."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.signal import lfilter

from actspot.core.actions import TICK_RATE
from actspot.core.arrays import Floats
from actspot.core.skeleton import ANKLES, HIPS, JOINT_COUNT, SHOULDERS
from actspot.simulation.geometry import X, Y, Z, rotation, sample, smoothstep
from actspot.training.catalogue import Catalogue
from actspot.training.motion import LIMBS, RATE, Clip, Span, heading
from actspot.training.synthesis.authored.rig import SkeletonRig
from actspot.training.synthesis.authored.whole_body import resting_hand

_UPPER_BODY = slice(0, HIPS[0])
_FLOOR_PLAN = np.array([1, 0, 1], np.float32)


@dataclass(frozen=True)
class Stream:
    joints: Floats  # (ticks, 13, 3)
    spans: tuple[Span, ...]


def drift(rng: np.random.Generator, shape: tuple[int, ...], ticks: float) -> Floats:
    """Noise of unit size that forgets its past in about so many ticks, along the first axis."""
    keep = np.exp(-1 / ticks)
    noise = rng.standard_normal(shape, np.float32)
    noise[1:] *= np.sqrt(1 - keep**2)
    return np.asarray(lfilter(np.ones(1, np.float32), np.array([1, -keep], np.float32), noise, axis=0))


def join(
    clips: Iterable[Clip], rests: Iterable[float], rng: np.random.Generator, cuts: float = 0.0, hurried: bool = False
) -> Stream:
    """One clip after another, each after its rest. A share `cuts` of the transitions are left out.

    When `hurried`, a clip with no rest before it starts at once, from wherever the last one ended.
    """
    pieces: list[Floats] = []
    spans: list[Span] = []
    for clip, rest in zip(clips, rests, strict=False):
        joints = sample(clip.joints, np.arange(0, len(clip.joints), RATE / TICK_RATE))
        last = pieces[-1][-1] if pieces else joints[0]
        joints += (last[ANKLES] - joints[0, ANKLES]).mean(0) * _FLOOR_PLAN
        if hurried and not rest:
            joints += (last - joints[0]) * (1 - smoothstep(np.arange(len(joints)) / (0.4 * TICK_RATE)))[:, None, None]
        gap = float(np.linalg.norm(joints[0] - last, axis=1).max())
        ticks = 0 if rng.random() < cuts else round(gap * rng.uniform(0.6, 1.6) * TICK_RATE)
        before = rng.uniform() * rest * TICK_RATE
        share = smoothstep((np.arange(ticks + round(rest * TICK_RATE)) + 1 - before) / (ticks + 1))
        pieces.append(sample(np.stack([last, joints[0]]), share))
        spans += [span.moved(sum(map(len, pieces)) / TICK_RATE) for span in clip.spans]
        pieces.append(joints)
    pieces.append(np.repeat(pieces[-1][-1:], TICK_RATE, 0))
    joints = np.concatenate(pieces)
    sway = drift(rng, (len(joints), 1, 3), 30) * _FLOOR_PLAN * rng.uniform(0.002, 0.014)
    return Stream(joints + sway * joints[..., 1:2], tuple(spans))


def seated(clip: Clip, seat: Floats) -> Clip:
    """An arm action by someone who sits in the pose `seat`."""
    joints = np.repeat(seat[None], len(clip.joints), 0)
    upper = clip.joints[:, _UPPER_BODY] - clip.joints[:, HIPS].mean(1, keepdims=True)
    joints[:, _UPPER_BODY] = upper @ rotation(Y, -heading(seat)) + seat[HIPS].mean(0)
    return replace(clip, joints=joints)


class Splicer:
    """Draws endless varied streams from a library.

    `everyday` adds sitting and other places for hands. In a `hurried` stream most actions follow with no rest.
    """

    def __init__(
        self,
        clips: Sequence[Clip],
        catalogue: Catalogue,
        rng: np.random.Generator,
        *,
        everyday: bool,
        idling: float = 0.38,
        hurried: bool = False,
    ):
        self.catalogue, self.rng, self._everyday, self._hurried = catalogue, rng, everyday, hurried
        # Each action has one shelf of recorded clips and one of authored clips.
        self._shelves: dict[str | None, dict[bool, list[Clip]]] = defaultdict(lambda: defaultdict(list))
        for clip in clips:
            for version in (clip, clip.mirrored(catalogue)):
                self._shelves[version.action][bool(version.source)].append(version)
        self._actions = list(self._shelves)
        idle_share = idling * len(catalogue.names)
        shares = np.array([catalogue.shares.get(name, 1) if name else idle_share for name in self._actions])
        self._shares = shares / shares.sum()

    def stream(self, seconds: float) -> Stream:
        rng = self.rng
        hands = self._resting_arms() if self._everyday and rng.random() < 0.45 else None
        clips: list[Clip] = []
        rests: list[float] = []
        seat = self._draw("stand_up").joints[0] if self._everyday and rng.random() < 0.2 else None
        while sum(rests) + sum(clip.duration for clip in clips) < seconds:
            clip = self._next(seat is not None)
            varied = self._vary(clip, hands if clip.arms_only else None)
            clips.append(seated(varied, seat) if seat is not None and clip.arms_only else varied)
            rest = rng.exponential(0.25 if self._hurried else 0.9) * (rng.random() < (0.4 if self._hurried else 0.8))
            previous = clips[-2].action if len(clips) > 1 else ""
            # Without a pause these would be another action: a squat, a throw, one long bout.
            needs_pause = previous in ("sit_down", "bend") or previous == clip.action in self.catalogue.cyclic
            rests.append(rest + (1.2 if needs_pause and self._everyday else 0))
            if self._everyday and clip.action in ("sit_down", "stand_up"):
                seat = varied.joints[-1] if clip.action == "sit_down" else None
        stream = join(clips, rests, rng, cuts=0.1, hurried=self._hurried)
        return replace(stream, joints=self._other_body(stream.joints))

    def _draw(self, action: str | None) -> Clip:
        shelves = self._shelves[action]
        shelf = shelves[self.rng.random() < 0.55] if len(shelves) == 2 else next(iter(shelves.values()))
        return shelf[self.rng.integers(len(shelf))]

    def _next(self, sitting: bool) -> Clip:
        if sitting and self.rng.random() < 0.25:
            return self._draw("stand_up")
        while True:
            clip = self._draw(self._actions[self.rng.choice(len(self._actions), p=self._shares)])
            if not self._everyday or (clip.arms_only if sitting else clip.action != "stand_up"):
                return clip

    def _resting_arms(self) -> Floats:
        rig = SkeletonRig(self.rng)
        hand = resting_hand(rig)
        rig.start(right=hand, left=hand if rig.chance(0.6) else resting_hand(rig))
        return np.asarray(rig.clip(arms_only=True).joints[0])

    def _vary(self, clip: Clip, resting: Floats | None) -> Clip:
        """Another performance of the same action: other timing, other aim, other place to start from."""
        rng = self.rng
        if clip.source and clip.action in self.catalogue.cyclic and clip.action != "walk" and rng.random() < 0.3:
            clip = _prolonged(clip, int(rng.integers(1, 4)))
        stretch = np.exp(rng.normal(0.04, 0.17 if clip.source else 0.06))
        phase = np.linspace(0, 1, max(round(len(clip.joints) * stretch), 2))
        warp = sum(rng.normal(0, 0.035) / order * np.sin(order * np.pi * phase) for order in (1, 2, 3))
        source = np.maximum.accumulate(phase + warp * min(1, 2.5 / clip.duration)) * (len(clip.joints) - 1)
        joints = sample(clip.joints, source)

        def retimed(time: float) -> float:
            inside = float(np.interp(time * RATE, source, np.arange(len(source)))) / RATE
            return inside + max(time - clip.duration, 0)

        for shoulder in SHOULDERS:
            arm = [shoulder + 2, shoulder + 4]
            offsets = joints[:, arm] - joints[:, [shoulder]]
            active = smoothstep(np.linalg.norm(offsets[:, 1:] - offsets[:1, 1:], axis=2, keepdims=True) / 0.5)
            aim = rotation(X, rng.normal(0, 9)) @ rotation(Y, rng.normal(0, 7)) @ rotation(Z, rng.normal(0, 6))
            usual = (offsets * active).sum(0) / (active.sum() + 1e-3)
            varied = (usual + (offsets - usual) * rng.uniform(0.75, 1.2)) @ aim + rng.normal(0, 0.02, (2, 3))
            moved = offsets + (varied - offsets) * active
            if resting is not None:
                moved += (resting[arm] - resting[shoulder] - offsets[0]) * (1 - active)
            joints[:, arm] = joints[:, [shoulder]] + moved
        spans = tuple(Span(span.action, *map(retimed, span[1:])) for span in clip.spans)
        return replace(clip, joints=joints @ rotation(Y, rng.normal(0, 7)), spans=spans)

    def _other_body(self, joints: Floats) -> Floats:
        def factor(spread: float) -> float:
            return float(np.exp(self.rng.normal(0, spread)))

        pelvis, neck = joints[:, HIPS].mean(1, keepdims=True), joints[:, SHOULDERS].mean(1, keepdims=True)
        body = np.empty((len(joints), JOINT_COUNT, 3), np.float32)
        new_neck = pelvis + (neck - pelvis) * factor(0.08)
        body[:, HIPS] = pelvis + (joints[:, HIPS] - pelvis) * factor(0.13)
        body[:, SHOULDERS] = new_neck + (joints[:, SHOULDERS] - neck) * factor(0.1)
        body[:, :1] = new_neck + (joints[:, :1] - neck) * factor(0.15)
        factors = np.repeat([factor(0.08) for _ in range(len(LIMBS) // 2)], 2)
        for (parent, child), scale in zip(LIMBS, factors, strict=True):
            body[:, child] = body[:, parent] + (joints[:, child] - joints[:, parent]) * scale
        return body


def _prolonged(clip: Clip, repeats: int) -> Clip:
    """A longer bout: its middle is played backwards and forwards again."""
    span = clip.spans[0]
    first, last = (round((span.start + share * (span.end - span.start)) * RATE) for share in (0.3, 0.7))
    there_and_back = [*range(last, first, -1), *range(first, last)] * repeats
    frames = [*range(last), *there_and_back, *range(last, len(clip.joints))]
    longer = span._replace(end=span.end + len(there_and_back) / RATE)
    return replace(clip, joints=clip.joints[frames], spans=(longer,))
