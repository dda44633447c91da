"""Near misses of a movement, which show a classifier what it is not when the user has shown only what it is."""

from collections.abc import Iterator

import numpy as np

from actspot.core.arrays import Floats
from actspot.core.skeleton import OTHER_SIDE
from actspot.recognition.taught.motion_descriptors import STEPS
from actspot.recognition.taught.postures import ARMS, LEGS, NECK
from actspot.simulation.geometry import sample, smoothstep

_FLOURISH = 0.25  # metres
_IDLE = 0.15  # metres: an arm that moves less takes no part


def hard_negatives(motion: Floats) -> Iterator[Floats]:
    """Of a resampled motion, and shaped like it."""
    mirrored = motion[:, [*OTHER_SIDE, NECK]] * np.array([-1, 1, 1], np.float32)
    yield from (motion[::-1], mirrored)
    for first in (0, 0.5):
        yield sample(motion, np.linspace(first, first + 0.5, STEPS) * (STEPS - 1))
    for arm in (ARMS[0::2], ARMS[1::2]):  # two arms for one, and one for two
        changed = motion.copy()
        changed[:, arm] = mirrored[:, arm] if np.ptp(motion[:, arm], axis=0).max() < _IDLE else motion[0, arm]
        yield changed
    yield from _other_gestures(motion[0], motion[STEPS // 3 : -STEPS // 3].mean(0))


def _other_gestures(rest: Floats, place: Floats) -> Iterator[Floats]:
    """Reaching to where the action is done, and there doing nothing, or swiping, nodding, circling or shaking."""
    plain = sample(np.stack([rest, place]), smoothstep((1 - np.abs(np.linspace(-1.1, 1.1, STEPS))) / 0.7))
    yield plain
    shares = np.zeros((len(rest), 1), np.float32)
    shares[ARMS + LEGS] = np.linalg.norm((place - rest)[ARMS + LEGS], axis=1, keepdims=True)
    shares *= _FLOURISH / max(shares.max(), _FLOURISH)
    turn = np.linspace(-0.55, 1.55, STEPS, dtype=np.float32).clip(0, 1)[:, None, None] * 2 * np.pi
    right, up = np.eye(3, dtype=np.float32)[:2]
    swing = np.sin(turn)
    for way in (
        swing * right,
        swing * up,
        swing * right + 0.8 * (np.cos(turn) - 1) * up,
        0.6 * np.sin(2 * turn) * right,
    ):
        yield from (plain + shares * way, plain - shares * way)
