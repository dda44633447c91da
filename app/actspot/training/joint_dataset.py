"""Endless examples for the joint network: stretches of joint features, with what it should say at each tick."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from actspot.core.actions import POSTURES, TICK_RATE
from actspot.core.arrays import Floats
from actspot.core.skeleton import ELBOWS, KNEES, SHOULDERS, WRISTS
from actspot.features.joints import JointFeatures
from actspot.simulation.geometry import sample
from actspot.training.catalogue import Catalogue
from actspot.training.motion import RATE, after_t_pose, moving_time, recorded_span
from actspot.training.samples import Sample
from actspot.training.synthesis.augmentation import any_skeleton
from actspot.training.synthesis.streams import ClipSampler, Splicer, Stream
from actspot.training.synthesis.virtual_webcam import errors, frontal_view, random_view, reframed
from actspot.training.targets import IGNORE, JointTargets, Mask, postures, targets

_CROPS = 4  # of one spliced stream
_REPLAY_BUFFER, _MAX_REPLAYS = 1500, 3
_REPLAYED = 0.6  # the share of a batch
_RETARGETED = 0.6  # the share of random views
_SIDE_ON = 60  # degrees


@dataclass(frozen=True)
class JointSample:
    """One person's features from when they are first seen, and the answers."""

    features: Floats
    targets: JointTargets
    weight: float = 1.0
    replays: int = 0  # how often it has been learnt from before


@dataclass(frozen=True)
class ViewOptions:
    """How streams are looked at."""

    ticks: int = 160  # at a time, of a spliced stream
    spatial: float = 0.35  # the share of random cameras that give joints as from depth; the rest, as from colour
    exact: float = 0.2  # the share of the latter that add no errors: recorded skeletons have their own
    frontal: float = 0.0  # the share of views that are like a data set's own, and no random camera
    turn: float = 12.0  # degrees by which those vary
    weight: float = 1.0  # of each tick in the loss


def spliced(splicer: Splicer, views: ViewOptions) -> Iterator[JointSample]:
    while True:
        stream = splicer.stream(_CROPS * views.ticks / TICK_RATE)
        for crop in range(_CROPS):
            first = crop * views.ticks + int(splicer.rng.integers(-20, 20))
            first = max(min(first, len(stream.joints) - views.ticks), 0)
            yield _filmed(stream, slice(first, first + views.ticks), splicer.catalogue, splicer.rng, views)


def sampled(sampler: ClipSampler, views: ViewOptions) -> Iterator[JointSample]:
    """Whole clips. Of those with times, some are first seen as an action begins, as in a video that is cut close."""
    rng = sampler.rng
    while True:
        stream, first = sampler.stream(), 0
        if stream.spans and not any(label.right for label in stream.weak_labels) and rng.random() < 0.3:
            span = stream.spans[rng.integers(len(stream.spans))]
            first = max(int((span.start + rng.uniform(-0.4, 0.2) * (span.end - span.start)) * TICK_RATE), 0)
        elif stream.weak_labels and rng.random() < 0.5:
            first = after_t_pose(stream.joints[: 3 * TICK_RATE])
        yield _filmed(stream, slice(first, None), sampler.catalogue, rng, views)


def mixed(rng: np.random.Generator, *sources: tuple[float, Iterator[JointSample]]) -> Iterator[JointSample]:
    """Samples from several sources, each with its share of the ticks."""
    ticks, shares = rng.random(len(sources)), np.array([share for share, _ in sources])
    while True:
        behind = int((ticks / shares).argmin())
        yield (drawn := next(sources[behind][1]))
        ticks[behind] += len(drawn.features)


class ReplayBuffer(Iterator[JointSample]):
    """Fresh samples, and those again that a network got most wrong. Making one costs half as much as learning it."""

    def __init__(self, samples: Iterator[JointSample], rng: np.random.Generator) -> None:
        self._samples, self._rng = samples, rng
        self._waiting: list[JointSample] = []

    def __next__(self) -> JointSample:
        if len(self._waiting) < _REPLAY_BUFFER:
            return next(self._samples)
        return self._waiting.pop(self._rng.integers(len(self._waiting)))

    def keep_hardest(self, batch: Sequence[JointSample], losses: Floats) -> None:
        """The harder ones come again, a few times at most: some cannot be got right."""
        for index in np.argsort(losses)[round(len(batch) * (1 - _REPLAYED)) :]:
            if batch[index].replays < _MAX_REPLAYS:
                self._waiting.append(replace(batch[index], replays=batch[index].replays + 1))


def _filmed(
    stream: Stream, ticks: slice, catalogue: Catalogue, rng: np.random.Generator, views: ViewOptions
) -> JointSample:
    joints = stream.joints[ticks]
    if stream.visible is not None:
        view = reframed(joints, stream.visible[ticks], rng)
    elif rng.random() < views.frontal:
        view = frontal_view(joints, rng, views.turn)
    else:
        body = any_skeleton(joints, rng) if rng.random() < _RETARGETED else joints
        view = random_view(body, rng, spatial=rng.random() < views.spatial, exact=rng.random() < views.exact)
    in_view = view.visible[:, SHOULDERS].any(1)

    def is_evident(action: str, during: Mask) -> bool:
        seen = view.visible[during]
        if catalogue[action].on_floor:
            return True
        if catalogue[action].frontal and np.median(view.turn[during]) > _SIDE_ON:
            return False
        if catalogue[action].needs_legs:
            return bool(seen[:, KNEES].any(1).mean() > 0.5)
        raised = view.joints[during][:, ELBOWS, 1] > view.joints[during][:, SHOULDERS, 1]
        return bool((seen[:, WRISTS] | seen[:, ELBOWS] & raised).any(1).mean() > 0.3)

    # What becomes plain while the person is lost is named when they are found again.
    times = (ticks.start + np.flatnonzero(in_view)) / TICK_RATE
    found_at = [times[times >= span.ready][:1] for span in stream.spans]
    spans = [
        span._replace(ready=at[0] + 0.1) if len(at) and 0.2 < at[0] - span.ready < 2 and span.start > times[0] else span
        for span, at in zip(stream.spans, found_at, strict=True)
    ]
    wanted = targets(spans, len(joints), catalogue, ticks.start, stream.weak_labels, is_evident)
    wanted.event[~in_view] = wanted.ongoing[~in_view] = True
    wanted.timing[~in_view] = 0
    if stream.posture:
        wanted.posture[:] = POSTURES.index(stream.posture)
    elif stream.visible is None:
        wanted.posture[:] = postures(joints, [span.moved(-ticks.start / TICK_RATE) for span in spans], catalogue)
    wanted.posture[~in_view] = IGNORE
    return JointSample(JointFeatures(spatial=view.spatial).push(view.joints, view.visible), wanted, views.weight)


def from_takes(
    samples: Sequence[Sample], catalogue: Catalogue, rng: np.random.Generator, ticks: int
) -> Iterator[JointSample]:
    """Tracks that the pipeline saw may be flat or partial, so each is varied as it is, and none is spliced.

    Nor are they mirrored, since a user's actions may differ in nothing but the hand.
    """
    pools = [
        [
            (track, spatial, recorded_span(name, *_moving_time(track.joints * track.visible[..., None]), catalogue))
            for each in samples
            if each.action == name and each.take
            for track, spatial in ((each.take.depth, True), (each.take.pose, False))
            if track
        ]
        for name in (*catalogue.names, "")  # the last are stretches of no action
    ]
    pools = [pool for pool in pools if pool]
    while True:
        pool = pools[rng.integers(len(pools))]
        track, spatial, span = pool[rng.integers(len(pool))]
        stretch = np.exp(rng.normal(0, 0.2))
        lead = rng.uniform(0, 1.5) - rng.uniform() * max(span.end * stretch + 2 - ticks / TICK_RATE, 0)
        source = np.clip((np.arange(ticks) - lead * TICK_RATE) / stretch, 0, len(track.joints) - 1)
        joints = sample(track.joints, source) + errors(ticks, rng, rng.uniform(0.003, 0.02))
        joints = joints @ (np.eye(3) + rng.normal(0, 0.08, (3, 3))) * (1, 1, spatial)
        features = JointFeatures(spatial=spatial).push(joints, track.visible[source.round().astype(int)])
        yield JointSample(features, targets([span.moved(lead, stretch)] if span.action else [], ticks, catalogue))


def _moving_time(joints: Floats) -> tuple[float, float]:
    return moving_time(sample(joints, np.arange(0, len(joints), TICK_RATE / RATE)))
