"""The clips that a recipe splices into streams."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from string import digits

import numpy as np

from actspot.training import datasets
from actspot.training.catalogue import BUILT_IN
from actspot.training.datasets.motion_sets import label_rule, weakly_labelled
from actspot.training.motion import Clip, facing_front, levelled, moving_time, on_average_body, recorded_span
from actspot.training.synthesis.authored.floor import FLOOR_SCENES, FloorRig
from actspot.training.synthesis.authored.gestures import GESTURES
from actspot.training.synthesis.authored.idling import IDLE_ARMS, IDLE_BODY
from actspot.training.synthesis.authored.near_misses import NEAR_MISSES
from actspot.training.synthesis.authored.rig import SkeletonRig
from actspot.training.synthesis.authored.strokes import ARM_STROKES, BODY_STROKES
from actspot.training.synthesis.authored.whole_body import WHOLE_BODY
from actspot.training.synthesis.warping import warped_onto

# Actions of the continuous sets that are built-in ones too.
_SHARED = {"pick_up": "bend"} | {name: name for name in ("sit_down", "stand_up", "two_hand_wave", "clap")}
_SHARED |= {f"{side}_front_kick": "forward_kick" for side in ("left", "right")}
_SHARED |= {f"{side}_side_kick": "side_kick" for side in ("left", "right")}
_SHARED |= {"walk": "walk", "carry": "walk"}
_LONGEST_BLEND = 10.0  # seconds
_GAP = 3.0  # seconds


def recorded_clips(data: Path) -> list[Clip]:
    """The performances of built-in actions, from all four data sets."""
    clips = [levelled(clip) for clip in (*datasets.utd_clips(data), *datasets.msr_clips(data))]
    for stream in _continuous_streams(data):
        for span in stream.spans:
            if span.action in _SHARED and span.end - span.start > 0.6:
                action, joints = _SHARED[span.action], stream.cut(span.start, span.end).joints
                spans = (recorded_span(action, *moving_time(joints), BUILT_IN),)
                arms_only = not BUILT_IN[action].needs_legs
                clips.append(replace(stream, joints=facing_front(joints), spans=spans, arms_only=arms_only))
    return [replace(clip, joints=on_average_body(clip.joints)) for clip in clips]


def other_clips(data: Path) -> Iterator[Clip]:
    """Those sets' other actions, with one label for a whole clip."""
    clips = [levelled(clip) for clip in datasets.msr_clips(data, built_in=False)]
    for stream in _continuous_streams(data):
        clips += (clip for clip in segments([stream]) if clip.spans and clip.action not in _SHARED)
    for clip in clips:
        if clip.action and (rule := label_rule(clip.source, clip.action)):
            joints = on_average_body(facing_front(clip.joints))
            yield weakly_labelled(replace(clip, joints=joints, spans=(), name=clip.action), rule)


def _continuous_streams(data: Path) -> Iterator[Clip]:
    return map(levelled, (*datasets.utkinect_streams(data), *datasets.precog_streams(data)))


def standardised(stream: Clip) -> Clip:
    return replace(stream, joints=on_average_body(levelled(stream).joints))


def blends(clips: Sequence[Clip], rng: np.random.Generator, each: int) -> Iterator[Clip]:
    """New performers, part way between two who were recorded, or a little beyond."""
    for clip in clips:
        others = [o for o in clips if (o.action, o.source) == (clip.action, clip.source) and o.subject != clip.subject]
        for index in rng.integers(len(others), size=each) if others and clip.source == "UTD-MHAD" else ():
            joints = warped_onto(clip.joints, others[index].joints)
            yield replace(clip, joints=clip.joints + (joints - clip.joints) * np.float32(rng.uniform(-0.3, 0.6)))


def untimed_blends(clips: Sequence[Clip], rng: np.random.Generator, each: int) -> Iterator[Clip]:
    """As `blends`, of short recordings with the same label. Either hand will do, so the nearer image is taken."""
    alike = defaultdict(list)
    for clip in clips:
        if clip.visible is None and clip.duration < _LONGEST_BLEND:
            alike[clip.source, clip.name.rstrip(digits)].append(clip)
    for group in alike.values():
        for clip in group:
            others = [other for other in group if other.subject != clip.subject]
            for index in rng.integers(len(others), size=each) if others else ():
                images = (others[index].joints, others[index].mirrored(BUILT_IN).joints)
                changes = [warped_onto(clip.joints, image) - clip.joints for image in images]
                change = min(changes, key=lambda change: float(np.square(change).sum()))
                yield replace(clip, joints=clip.joints + change * np.float32(rng.uniform(-0.3, 0.45)))


def authored_clips(rng: np.random.Generator, each: int) -> list[Clip]:
    """So many versions of each authored action, and of each kind of idling twice as many."""
    clips, arm_actions = [], GESTURES | ARM_STROKES
    for _ in range(each):
        for action, perform in (arm_actions | WHOLE_BODY | BODY_STROKES).items():
            rig = SkeletonRig(rng)
            perform(rig, action)
            clips.append(rig.clip(arms_only=action in arm_actions))
        clips += idling(rng, 2)
    return clips


def idling(rng: np.random.Generator, each: int) -> Iterator[Clip]:
    for idle in each * (IDLE_ARMS + IDLE_BODY):
        rig = SkeletonRig(rng)
        idle(rig)
        yield rig.clip(arms_only=idle in IDLE_ARMS)


def floor_clips(rng: np.random.Generator, each: int) -> Iterator[Clip]:
    for scene in each * FLOOR_SCENES:
        rig = FloorRig(rng)
        scene(rig)
        yield rig.clip()


def cut_close(clips: Iterable[Clip], rng: np.random.Generator) -> Iterator[Clip]:
    """Single repetitions that begin and end in mid-motion, as someone's trimmed clips do."""
    for clip in clips:
        if clip.spans:
            span = clip.spans[rng.integers(len(clip.spans))]
            start, end = np.array([span.start, span.end]) + (span.end - span.start) * rng.random(2) * (0.2, -0.15)
            if BUILT_IN[span.action].cyclic:
                start, end = rng.uniform(span.start, span.ready - 0.5), span.end
                span = span._replace(start=start, ready=min(max(span.ready, start + 0.9), end))
            yield replace(clip, spans=(span,)).cut(start, end)


def lead_ins(clips: Sequence[Clip], rng: np.random.Generator, count: int) -> Iterator[Clip]:
    """What someone does just before they go down: idling or, more often, walking or running, broken off midway."""
    idle, travel = [clip for clip in clips if clip.action is None], [c for c in clips if c.action in ("walk", "jog")]
    for _ in range(count):
        pool = travel if rng.random() < 0.7 else idle
        clip = pool[rng.integers(len(pool))]
        end = rng.uniform(0.4, 1) * min(clip.duration, 5)
        if clip.spans:
            end = rng.uniform(clip.spans[0].ready, clip.spans[0].end)
            clip = replace(clip, spans=(clip.spans[0]._replace(end=end),))
        yield clip.cut(0, end)


def near_misses(rng: np.random.Generator, each: int) -> Iterator[Clip]:
    for idle in each * NEAR_MISSES:
        rig = SkeletonRig(rng)
        idle(rig)
        yield rig.clip(arms_only=True)


def segments(streams: Iterable[Clip]) -> Iterator[Clip]:
    """Continuous recordings cut into single actions and the gaps between, so that their order cannot be learnt."""
    for stream in streams:
        ends = [0.0, *(span.end for span in stream.spans)]
        starts = [*(span.start for span in stream.spans), stream.duration]
        for index, span in enumerate(stream.spans):
            before, after = min(span.start - ends[index], 1.0), min(starts[index + 1] - span.end, 1.0)
            yield replace(stream, spans=(span,)).cut(span.start - max(before, 0), span.end + max(after, 0))
        for end, start in zip(ends, starts, strict=True):
            if start - end > 1:
                yield replace(stream, spans=()).cut(end, start)


def with_short_gaps(clips: Iterable[Clip]) -> Iterator[Clip]:
    """Long gaps come in overlapping pieces, or they would crowd the actions out of a stream."""
    for clip in clips:
        if clip.spans or clip.duration < _GAP + 0.5:
            yield clip
        else:
            starts = np.arange(0, clip.duration - _GAP / 2, _GAP / 2)
            yield from (clip.cut(start, min(start + _GAP, clip.duration)) for start in starts)
