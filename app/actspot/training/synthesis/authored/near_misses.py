"""Everyday hand movements that are nearly a clap, a knock, a curl or a wave, and are none of them."""

import numpy as np

from actspot.core.arrays import Floats
from actspot.training.synthesis.authored.rig import HANGING, SkeletonRig


def _to_and_fro(rig: SkeletonRig, times: int, **strokes: Floats) -> None:
    origins, seconds = {hand: rig.now(hand) for hand in strokes}, rig.between(0.12, 0.4)
    for _ in range(times):
        rig.move(seconds, bow=(0, 0, 0), **{hand: origins[hand] + stroke for hand, stroke in strokes.items()})
        rig.move(seconds, bow=(0, 0, 0), **origins)


def _lower(rig: SkeletonRig) -> None:
    rig.hold(0, 0.4)
    rig.move(rig.between(0.35, 0.8), right=HANGING, left=HANGING)


def to_the_mouth(rig: SkeletonRig) -> None:
    """Eating, drinking, coughing."""
    rig.move(rig.between(0.35, 0.8), right=rig.near((-0.15, 0.08, 0.18), 0.025))
    _to_and_fro(rig, int(rig.rng.integers(4)), right=rig.near((0, -0.02, 0.04), 0.02))
    _lower(rig)


def hand_over_hand(rig: SkeletonRig) -> None:
    """One hand works above the other: patting, counting, using a phone."""
    below = rig.near((-0.15, -0.22, 0.27), (0.03, 0.06, 0.04))
    rig.move(rig.between(0.35, 0.8), left=below, right=below + rig.near((0.02, 0.06, 0), 0.02))
    _to_and_fro(rig, int(rig.rng.integers(4)), right=rig.near((0.02, 0.08, 0), 0.03))
    _lower(rig)


def draw_in(rig: SkeletonRig) -> None:
    """Both hands take, offer or weigh something below the shoulders."""
    hands = rig.near((0.02, -0.22, 0.38), (0.05, 0.05, 0.05))
    rig.move(rig.between(0.35, 0.8), right=hands, left=hands)
    nearer = hands + rig.near((0, 0.02, -0.15), 0.04)
    rig.move(rig.between(0.3, 0.7), right=nearer, left=nearer)
    _lower(rig)


def hold_up(rig: SkeletonRig) -> None:
    """A hand, or two together, raised and kept still for longer than any action would."""
    both = rig.chance(0.4)
    hand = rig.near((-0.13, -0.1, 0.24) if both else (-0.03, -0.06, 0.27), (0.04, 0.06, 0.06))
    rig.move(rig.between(0.35, 0.8), right=hand, left=hand if both else np.array(HANGING))
    rig.hold(1.2, 2.5)
    _lower(rig)


NEAR_MISSES = (to_the_mouth, hand_over_hand, draw_in, hold_up)
