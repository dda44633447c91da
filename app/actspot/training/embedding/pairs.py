"""Pairs of windows that show one movement, by two people and through two cameras.

The recorded sets have some 130 kinds of movement, too few to learn what tells any two apart. So new kinds are made,
by changing both performances of a pair in the same way.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from actspot.core.arrays import Floats
from actspot.core.skeleton import ELBOWS, HIPS, SHOULDERS, WRISTS
from actspot.model.takes import KeypointTrack
from actspot.recognition.taught.embedding import held_windows
from actspot.recognition.taught.postures import ARMS, LEGS, NECK, STANDING, mirrored, postures, skeletons
from actspot.recognition.taught.windows import resample
from actspot.simulation.geometry import X, Y, Z, rotation, sample, smoothstep

TICKS = 36  # of every movement here
VARIANTS = 4  # of a pair, side by side in a batch: they are each other's hardest negatives
_MARGIN = 3  # ticks before and after
_HELD_SHARE = 0.12  # of the groups, which show held poses
_SIDES = ARMS[0::2], ARMS[1::2]
_PHASE = np.linspace(0, 1, TICKS, dtype=np.float32)


class Movement(NamedTuple):
    """One performance, as (TICKS, 14, 3) postures. Those of one label, unless it is empty, are meant to be alike."""

    poses: Floats
    label: str
    subject: int


class Pairs(NamedTuple):
    """Groups of VARIANTS pairs. Two pairs of one class, or with nearly one trajectory, are no negatives."""

    windows: NDArray[np.float16]  # (groups, VARIANTS, 2, STEPS, 14, 3)
    classes: NDArray[np.int64]  # (groups, VARIANTS)
    trajectories: NDArray[np.float16]  # (groups, VARIANTS, features)


def evenly_paced(poses: Floats) -> Floats:
    """At TICKS steps, half way to a constant speed, so that two performances are roughly in step."""
    travel = np.linalg.norm(np.diff(poses, axis=0).reshape(len(poses) - 1, -1), axis=1)
    progress = np.r_[0, np.cumsum(travel + travel.mean() + 1e-6)]
    paced = sample(poses, np.interp(_PHASE * progress[-1], progress, np.arange(len(poses))))
    paced[:, NECK] -= paced[0, NECK]
    return paced


class PairSampler:
    """Draws training pairs from recorded and invented movements."""

    def __init__(self, movements: Sequence[Movement], rng: np.random.Generator) -> None:
        self._rng = rng
        self._unlabelled = [movement.poses for movement in movements if not movement.label]
        by_label = defaultdict(list)
        for movement in movements:
            by_label[movement.label].append(movement)
        self._labelled = [_with_partners(group) for label, group in by_label.items() if label and len(group) > 3]
        changes: dict[Callable[[Floats], Floats], float] = {
            mirrored: 1,
            lambda pair: pair[:, ::-1]: 0.6,
            self._cropped: 2,
            self._followed: 1.2,
            self._with_both_arms: 1.5,
            self._with_other_part: 1.2,
            self._aimed_elsewhere: 2.5,
            self._held: 0.5,
        }
        self._changes, self._cumulative_odds = list(changes), np.cumsum(list(changes.values())) / sum(changes.values())

    def draw(self, groups: int) -> Pairs:
        rng, pairs, classes = self._rng, [], []
        for _ in range(groups):
            pair, class_id = self._pair()
            if rng.random() < 0.3:
                pair, class_id = self._with_both_arms(pair), class_id + len(self._labelled)
            if rng.random() < _HELD_SHARE:
                pair, class_id = self._held(pair), class_id + 2 * len(self._labelled)
            changes = np.searchsorted(self._cumulative_odds, rng.random(VARIANTS - 1))
            pairs += [pair, *(self._changes[change](pair) for change in changes)]
            classes += [class_id, *rng.integers(2**20, 2**60, VARIANTS - 1)]
        clean = np.array(pairs, np.float32)
        windows = _augmented(clean.reshape(-1, TICKS, NECK + 1, 3), rng)
        trajectories = clean[:, 0, 1::3][:, :, [*WRISTS, *LEGS, NECK], :2]
        return Pairs(
            windows.reshape(groups, VARIANTS, 2, *windows.shape[1:]).astype(np.float16),
            np.reshape(classes, (groups, VARIANTS)),
            trajectories.reshape(groups, VARIANTS, -1).astype(np.float16),
        )

    def _pair(self) -> tuple[Floats, int]:
        rng, source = self._rng, self._rng.random()
        if source < 0.7:
            class_id = int(rng.integers(len(self._labelled)))
            poses, partners = self._labelled[class_id]
            first = rng.integers(len(partners))
            pair = poses[[first, partners[first, rng.integers(partners.shape[1])]]]
        else:
            class_id = int(rng.integers(2**20, 2**60))
            own = self._unlabelled[rng.integers(len(self._unlabelled))]
            pair = np.stack([own, own]) if source < 0.85 else self._invented()
        return mirrored(pair) if rng.random() < 0.5 else pair, class_id

    def _invented(self) -> Floats:
        """A hand that goes through a few random points, and perhaps to and fro between the last two."""
        rng = self._rng
        points = rng.normal((-0.08, 0.02, 0.25), (0.25, 0.25, 0.12), (rng.integers(1, 4), 3))
        swings, returns, pair = len(points) > 1 and rng.random() < 0.4, rng.random() < 0.8, []
        for _ in range(2):
            path = list(points + rng.normal(0, 0.04, 3) + rng.normal(0, 0.025, points.shape))
            path += path[-2:] * (rng.integers(1, 4) * swings)
            stops = np.array([STANDING[WRISTS[1]], *path, *[STANDING[WRISTS[1]]] * returns], np.float32)
            hand = sample(stops, _PHASE * (len(stops) - 1))
            hand[1:-1] = (hand[:-2] + 2 * hand[1:-1] + hand[2:]) / 4
            reach = np.linalg.norm(hand, axis=1, keepdims=True)
            hand *= np.minimum(0.57 / reach, 1)
            outwards = rng.normal((-0.5, -0.8, -0.2), 0.2) + np.zeros_like(hand)
            outwards -= hand * (outwards * hand).sum(1, keepdims=True) / (hand * hand).sum(1, keepdims=True)
            bend = np.sqrt(np.maximum(0.29**2 - reach**2 / 4, 0)) / np.linalg.norm(outwards, axis=1, keepdims=True)
            poses = np.repeat(STANDING[None], TICKS, 0)
            poses[:, ELBOWS[1]], poses[:, WRISTS[1]] = hand / 2 + bend * outwards, hand
            pair.append(poses)
        return np.array(pair)

    def _cropped(self, pair: Floats) -> Floats:
        length = self._rng.uniform(0.3, 0.65)
        start = self._rng.choice([0, 1 - length, self._rng.uniform(0, 1 - length)])
        return _at(pair, start + length * _PHASE)

    def _followed(self, pair: Floats) -> Floats:
        """By itself or by another movement. Either may be cut short."""
        rng = self._rng
        then = pair.copy() if rng.random() < 0.6 else self._pair()[0]
        then += (pair[:, -1:] - then[:, :1]) * (1 - smoothstep(4 * _PHASE))[:, None, None]
        start, end = [(0, 1), (0.25, 0.75), (0, 0.75), (0.25, 1)][rng.integers(4)]
        return _at(np.concatenate([pair, then], 1), start + (end - start) * _PHASE)

    def _with_both_arms(self, pair: Floats) -> Floats:
        active, idle = _by_activity(pair)
        changed = pair.copy()
        changed[:, :, idle] = pair[:, :, active] * (-1, 1, 1)
        return changed

    def _with_other_part(self, pair: Floats) -> Floats:
        """An arm, or all but the arms, does something else or nothing."""
        rng, changed = self._rng, pair.copy()
        part = [*_SIDES, [joint for joint in range(NECK + 1) if joint not in ARMS]][rng.integers(3)]
        changed[:, :, part] = (self._pair()[0] if rng.random() < 0.7 else pair[:, :1])[:, :, part]
        return changed

    def _aimed_elsewhere(self, pair: Floats) -> Floats:
        """The arms, or the forearms, turn further the further they are from hanging."""
        rng, changed = self._rng, pair.copy()
        turn = rotation(X, rng.normal(0, 35)) @ rotation(Y, rng.normal(0, 40)) @ rotation(Z, rng.normal(0, 30))
        flip, forearms_only = np.array([-1, 1, 1], np.float32), rng.random() < 0.4
        for arm, matrix in zip(_SIDES, (turn, turn * flip * flip[:, None]), strict=True):
            joints = pair[:, :, arm]
            raised = np.linalg.norm(joints[:, :, 1:] - STANDING[arm[1]], axis=3, keepdims=True)
            limbs = joints - joints[:, :, :1] * forearms_only
            changed[:, :, arm] += (limbs @ matrix - limbs) * smoothstep(raised / 0.55)
        return changed

    def _held(self, pair: Floats) -> Floats:
        """Still, where the movement is furthest from its start."""
        apexes = np.square(pair - pair[:, :1]).sum((2, 3)).argmax(1)
        return np.repeat(pair[[0, 1], apexes][:, None], TICKS, 1)


def _at(pair: Floats, shares: Floats) -> Floats:
    return sample(pair.swapaxes(0, 1), shares * (pair.shape[1] - 1)).swapaxes(0, 1)


def _by_activity(pair: Floats) -> tuple[list[int], list[int]]:
    left, right = np.ptp(pair[:, :, WRISTS], axis=1).sum((0, 2))
    return _SIDES if left > right else _SIDES[::-1]


def _with_partners(group: Sequence[Movement]) -> tuple[Floats, NDArray[np.intp]]:
    """The performances and then their mirror images, and for each performance the most alike by other people.

    People choose their own hand, and some do another movement altogether.
    """
    own, subjects = np.array([movement.poses for movement in group]), np.array([m.subject for m in group])
    poses, count = np.concatenate([own, mirrored(own)]), len(group)
    rows = poses[:, ::2].reshape(2 * count, -1)
    distances = (np.square(rows).sum(1) - 2 * rows[:count] @ rows.T).reshape(count, 2, count)
    nearest = np.argsort(distances.min(1) + 1e6 * (subjects[:, None] == subjects), 1)[:, : max(int(0.6 * count), 1)]
    return poses, nearest + count * np.take_along_axis(distances.argmin(1), nearest, 1)


def _augmented(poses: Floats, rng: np.random.Generator) -> Floats:
    """The windows that recognition would make of these movements, each with its own body, manner and camera."""
    count, ticks, held = len(poses), TICKS + 2 * _MARGIN, (poses == poses[:, :1]).all((1, 2, 3))

    def normal(spread: float | Floats, *shape: int) -> Floats:
        return np.asarray(rng.standard_normal((count, *shape), np.float32) * spread, np.float32)

    def drift(spread: float | Floats, knots: int) -> Floats:
        weights = sample(np.eye(knots, dtype=np.float32), np.linspace(0, knots - 1, ticks))
        return np.asarray((weights @ normal(1, knots, 3 * (NECK + 1))).reshape(count, ticks, -1, 3) * spread)

    pace = np.cumsum(np.exp(drift(0.45, 5)[:, :, 0, 0]), 1)
    pace = (pace - pace[:, _MARGIN, None]) / (pace[:, -1 - _MARGIN] - pace[:, _MARGIN])[:, None]
    first, last = normal(0.04, 1), 1 + normal(0.04, 1)
    positions = (first + pace * (last - first)).clip(0, 1) * (TICKS - 1) + TICKS * np.arange(count)[:, None]
    poses = sample(poses.reshape(-1, NECK + 1, 3), positions)
    needs_legs = np.ptp(poses[:, ::3, LEGS], axis=1).max((1, 2)) > 0.3 * np.ptp(poses[:, ::3, ARMS], axis=1).max((1, 2))

    centre = np.where(rng.random((count, 1, 1, 1)) < 0.5, poses[:, :1], poses.mean(1, keepdims=True))
    amplitude = np.exp(normal(0.2, 1, 1, 1) + normal(0.1, 1, NECK + 1, 1))
    amplitude[:, :, ARMS] **= 0.4  # an arm's length limits it
    poses = centre + (poses - centre) * amplitude
    poses *= np.exp(normal(0.06, 1, 1, 3) + normal(0.04, 1, NECK + 1, 1))
    poses[:, :, HIPS] *= np.exp(normal(0.1, 1, 1, 3))  # trackers disagree on where the hips and the head are
    poses[:, :, 0] += normal(0.035, 1, 3) * np.array([0.4, 1, 1], np.float32)
    joint_noise = np.array([1, 0.5, 0.5, 1.5, 1.5, 2.2, 2.2, 0.6, 0.6, 1, 1, 1.3, 1.3, 1.3], np.float32)[:, None]
    poses += drift(0.011 * joint_noise, 4) + drift(joint_noise * np.abs(normal(0.007, 1, 1, 1)), ticks // 2)

    turn = rotation(Y, normal(13)) @ rotation(X, normal(8)) @ rotation(Z, normal(2.5))
    joints = skeletons(poses)
    joints -= joints[:, :1, SHOULDERS].mean(2, keepdims=True)
    joints = (joints.reshape(count, -1, 3) @ turn).reshape(joints.shape)
    upper_body = (rng.random(count) < 0.3) & ~needs_legs
    visible = joints[..., 1] > np.where(upper_body, rng.uniform(-0.9, -0.3, count), -9)[:, None, None]
    visible[..., : ELBOWS[0]] = True
    flat = rng.random(count) < 0.75
    distance = np.exp(rng.uniform(np.log(np.where(upper_body, 1, 2)), np.log(6))).astype(np.float32)[flat]
    joints[flat] *= (1, 1, 0) / np.maximum(1 - joints[flat, ..., 2:] / distance[:, None, None, None], 0.4)

    seen = np.concatenate([postures(KeypointTrack(*track)) for track in zip(joints, visible, strict=True)])
    windows = resample(seen, ticks * np.arange(count)[:, None] + (_MARGIN, ticks - _MARGIN))
    windows[held] = held_windows(seen[ticks // 2 :: ticks][held])
    return windows
