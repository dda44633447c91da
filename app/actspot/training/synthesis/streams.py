"""Splices clips into continuous streams, with rests, transitions, other bodies and other ways of resting."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from actspot.core.actions import TICK_RATE
from actspot.core.arrays import Floats
from actspot.core.skeleton import ANKLES, HIPS, SHOULDERS
from actspot.simulation.geometry import Y, rotation, sample, smoothstep
from actspot.training.catalogue import Catalogue
from actspot.training.motion import RATE, Clip, Span, WeakLabel, heading
from actspot.training.synthesis.augmentation import drift, fidgeting, other_body, prolonged, varied
from actspot.training.synthesis.authored.rig import SkeletonRig
from actspot.training.synthesis.authored.whole_body import resting_hand

_UPPER_BODY = slice(0, HIPS[0])
_LONGEST_CROP = 9.0  # seconds of a long recording
_FLOOR_PLAN = np.array([1, 0, 1], np.float32)


@dataclass(frozen=True)
class Stream:
    """One person's motion at the tick rate. The other fields are as in `Clip`."""

    joints: Floats  # (ticks, 13, 3)
    spans: tuple[Span, ...]
    weak_labels: tuple[WeakLabel, ...] = ()
    posture: str = ""
    visible: NDArray[np.bool_] | None = None


def join(
    clips: Iterable[Clip], rests: Iterable[float], rng: np.random.Generator, cuts: float = 0.0, hurried: bool = False
) -> Stream:
    """One clip after another, each after its rest. A share `cuts` of the transitions are left out.

    When `hurried`, a clip with no rest before it starts at once, from wherever the last one ended.
    """
    pieces: list[Floats] = []
    spans: list[Span] = []
    weak_labels: list[WeakLabel] = []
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
        offset = sum(map(len, pieces)) / TICK_RATE
        spans += [span.moved(offset) for span in clip.spans]
        weak_labels += [label.moved(offset) for label in clip.weak_labels]
        pieces.append(joints)
    pieces.append(np.repeat(pieces[-1][-1:], TICK_RATE, 0))
    joints = np.concatenate(pieces)
    sway = drift(rng, (len(joints), 1, 3), 30) * _FLOOR_PLAN * rng.uniform(0.002, 0.014)
    return Stream(joints + sway * joints[..., 1:2], tuple(spans), tuple(weak_labels))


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
        # Each action has a list of recorded clips and one of authored clips.
        self._by_action: dict[str | None, dict[bool, list[Clip]]] = defaultdict(lambda: defaultdict(list))
        for clip in clips:
            for version in (clip, clip.mirrored(catalogue)):
                self._by_action[version.action][bool(version.source)].append(version)
        self._actions = list(self._by_action)
        idle_share = idling * len(catalogue.names)
        shares = np.array([catalogue[name].share if name else idle_share for name in self._actions])
        self._rising = next((name for name in self._actions if catalogue[name].postures[0] == "sitting"), None)
        self._shares = shares / shares.sum()

    def stream(self, seconds: float) -> Stream:
        rng = self.rng
        hands = self._resting_arms() if self._everyday and rng.random() < 0.45 else None
        clips: list[Clip] = []
        rests: list[float] = []
        seat = self._draw(self._rising).joints[0] if self._everyday and rng.random() < 0.2 else None
        while sum(rests) + sum(clip.duration for clip in clips) < seconds:
            clip = self._next(seat is not None)
            clip = varied(self._perhaps_prolonged(clip), rng, hands if clip.arms_only else None)
            clips.append(seated(clip, seat) if seat is not None and clip.arms_only else clip)
            rest = rng.exponential(0.25 if self._hurried else 0.9) * (rng.random() < (0.4 if self._hurried else 0.8))
            previous, traits = self.catalogue[clips[-2].action if len(clips) > 1 else None], self.catalogue[clip.action]
            needs_pause = previous.wait or (previous == traits and traits.cyclic)  # or it would be one long bout
            rests.append(rest + (1.2 if needs_pause and self._everyday else 0))
            if self._everyday and any(traits.postures):
                seat = clip.joints[-1] if traits.postures[1] == "sitting" else None
        stream = join(clips, rests, rng, cuts=0.1, hurried=self._hurried)
        joints = fidgeting(stream.joints, rng) if self._everyday else stream.joints
        return replace(stream, joints=other_body(joints, rng))

    def _draw(self, action: str | None) -> Clip:
        pools = self._by_action[action]
        pool = pools[self.rng.random() < 0.55] if len(pools) == 2 else next(iter(pools.values()))
        return pool[self.rng.integers(len(pool))]

    def _next(self, sitting: bool) -> Clip:
        if sitting and self.rng.random() < 0.25:
            return self._draw(self._rising)
        while True:
            clip = self._draw(self._actions[self.rng.choice(len(self._actions), p=self._shares)])
            if not self._everyday or (clip.arms_only if sitting else clip.action != self._rising):
                return clip

    def _resting_arms(self) -> Floats:
        rig = SkeletonRig(self.rng)
        hand = resting_hand(rig)
        rig.start(right=hand, left=hand if rig.chance(0.6) else resting_hand(rig))
        return np.asarray(rig.clip(arms_only=True).joints[0])

    def _perhaps_prolonged(self, clip: Clip) -> Clip:
        bout = clip.source and self.catalogue[clip.action].cyclic and not self.catalogue[clip.action].travels
        return prolonged(clip, int(self.rng.integers(1, 4))) if bout and self.rng.random() < 0.3 else clip


class ClipSampler:
    """Draws clips that do not splice, such as whole recordings and scenes on the floor, one to a stream."""

    def __init__(
        self,
        clips: Sequence[Clip],
        catalogue: Catalogue,
        rng: np.random.Generator,
        shares: Mapping[str, float] | None = None,
        lead_ins: Sequence[Clip] = (),
    ) -> None:
        """`shares` are the data sets' shares of the draws. One of `lead_ins` may come before a clip."""
        self.catalogue, self.rng, self._clips, self._lead_ins = catalogue, rng, clips, lead_ins
        weights = np.array([np.clip(clip.duration / _LONGEST_CROP, 1, 8) ** 0.7 for clip in clips])
        sources = np.array([clip.source for clip in clips])
        for source, share in (shares or {}).items():
            weights[sources == source] *= share / max(weights[sources == source].sum(), 1)
        self._cumulative = np.cumsum(weights) / weights.sum()

    def stream(self) -> Stream:
        rng = self.rng
        clip = self._cropped(self._clips[int(np.searchsorted(self._cumulative, rng.random()))])
        clip = varied(clip.mirrored(self.catalogue) if rng.random() < 0.5 else clip, rng)
        silent = clip.weak_labels and not clip.spans and not any(any(label[2:]) for label in clip.weak_labels)
        if silent and clip.visible is None and rng.random() < 0.25:  # what is no action is none backwards either
            clip = replace(clip, joints=clip.joints[::-1])
        if self._lead_ins and clip.joints[0, SHOULDERS, 1].min() > 1.3 and rng.random() < 0.5:
            lead_in = self._lead_ins[int(rng.integers(len(self._lead_ins)))]
            facing = replace(clip, joints=clip.joints @ rotation(Y, -heading(lead_in.joints[-1])))
            stream = join([lead_in, facing], [0, 0], rng, cuts=1, hurried=True)
        else:
            after = (
                rng.uniform(0.5, 1.2) if clip.visible is None else 0.1
            )  # a video may end as soon as its action shows
            stream = held(clip, rng.uniform(0, 0.9) * (rng.random() < 0.6), after)
        joints = fidgeting(stream.joints, rng) if stream.visible is None else stream.joints
        return replace(stream, joints=other_body(joints, rng))

    def _cropped(self, clip: Clip) -> Clip:
        """A clip stays whole if a cut might lose an action whose time is not known."""
        if clip.duration <= _LONGEST_CROP or not clip.source or any(label.right for label in clip.weak_labels):
            return clip
        start = max(self.rng.uniform(-2, clip.duration - _LONGEST_CROP + 2), 0)
        end = start + _LONGEST_CROP
        for span in clip.spans:  # cut between events
            start = span.start - 0.5 if span.start - 0.5 < start < span.end + 0.5 else start
            end = span.end + 0.7 if span.start - 0.3 < end < span.end + 0.7 else end
        return clip.cut(start, end)


def held(clip: Clip, before: float, after: float) -> Stream:
    """A clip whose first and last poses stay for so many seconds."""
    frames = np.arange(-before * RATE, len(clip.joints) + after * RATE, RATE / TICK_RATE)
    nearest = np.clip(frames.round().astype(int), 0, len(clip.joints) - 1)
    # What happens at a clip's very end is named after it.
    labels = [each._replace(end=each.end + after * (each.end > clip.duration - 0.15)) for each in clip.weak_labels]
    return Stream(
        sample(clip.joints, frames),
        tuple(span.moved(before) for span in clip.spans),
        tuple(label.moved(before) for label in labels),
        clip.posture,
        None if clip.visible is None else clip.visible[nearest],
    )
