"""Endless examples for the joint network: stretches of joint features, with what it should say at each tick."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from actspot.core.actions import TICK_RATE
from actspot.core.arrays import Floats
from actspot.features.joints import JointFeatures
from actspot.simulation.geometry import sample
from actspot.training.catalogue import Catalogue
from actspot.training.motion import RATE, moving_time, recorded_span
from actspot.training.samples import Sample
from actspot.training.synthesis.streams import Splicer
from actspot.training.synthesis.virtual_webcam import errors, frontal_view, random_view
from actspot.training.targets import COMING, IGNORE, LABEL, targets

JointSample = tuple[Floats, Floats]  # features and targets, a row a tick

_CROPS = 4  # of one spliced stream
_SIDE_ON = 60  # degrees


@dataclass(frozen=True)
class ViewOptions:
    """How streams are looked at."""

    ticks: int = 128  # at a time
    spatial: float = 0.35  # the share of random cameras that give joints as from depth; the rest, as from colour
    frontal: float = 0.0  # the share of views that are like a data set's own, and no random camera
    turn: float = 12.0  # degrees by which those vary


def spliced(splicer: Splicer, views: ViewOptions) -> Iterator[JointSample]:
    rng, catalogue, ticks = splicer.rng, splicer.catalogue, views.ticks
    drawn_in_air = [1 + index for index, name in enumerate(catalogue.names) if name in catalogue.frontal]
    while True:
        stream = splicer.stream(_CROPS * ticks / TICK_RATE)
        for crop in range(_CROPS):
            first = max(min(crop * ticks + int(rng.integers(-20, 20)), len(stream.joints) - ticks), 0)
            joints, wanted = stream.joints[first : first + ticks], targets(stream.spans, ticks, catalogue, first)
            if rng.random() < views.frontal:
                spatial, seen = True, frontal_view(joints, rng, views.turn)
            else:
                spatial = rng.random() < views.spatial
                seen, turn = random_view(joints, rng, spatial=spatial)
                for column in (LABEL, COMING):
                    wanted[np.isin(wanted[:, column], drawn_in_air) & (turn > _SIDE_ON), column] = IGNORE
            yield JointFeatures(spatial=spatial).push(*seen), wanted


def from_takes(
    samples: Sequence[Sample], catalogue: Catalogue, rng: np.random.Generator, ticks: int
) -> Iterator[JointSample]:
    """Tracks that the pipeline saw may be flat or partial, so each is varied as it is, and none is spliced.

    Nor are they mirrored, since a user's actions may differ in nothing but the hand.
    """
    shelves = [
        [
            (track, spatial, recorded_span(name, *_moving_time(track.joints * track.visible[..., None]), catalogue))
            for each in samples
            if each.action == name and each.take
            for track, spatial in ((each.take.depth, True), (each.take.pose, False))
            if track
        ]
        for name in catalogue.names
    ]
    shelves = [shelf for shelf in shelves if shelf]
    while True:
        shelf = shelves[rng.integers(len(shelves))]
        track, spatial, span = shelf[rng.integers(len(shelf))]
        stretch = np.exp(rng.normal(0, 0.2))
        lead = rng.uniform(0, 1.5) - rng.uniform() * max(span.end * stretch + 2 - ticks / TICK_RATE, 0)
        source = np.clip((np.arange(ticks) - lead * TICK_RATE) / stretch, 0, len(track.joints) - 1)
        joints = sample(track.joints, source) + errors(ticks, rng, rng.uniform(0.003, 0.02))
        joints = joints @ (np.eye(3) + rng.normal(0, 0.08, (3, 3))) * (1, 1, spatial)
        features = JointFeatures(spatial=spatial).push(joints, track.visible[source.round().astype(int)])
        yield features, targets([span.moved(lead, stretch)], ticks, catalogue)


def _moving_time(joints: Floats) -> tuple[float, float]:
    return moving_time(sample(joints, np.arange(0, len(joints), TICK_RATE / RATE)))
