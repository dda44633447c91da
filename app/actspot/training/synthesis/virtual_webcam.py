"""Skeletons as a pose estimator would report them, through a random camera or from a depth network."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from actspot.core.arrays import Floats
from actspot.core.skeleton import ANKLES, HIPS, JOINT_COUNT, KNEES, OTHER_SIDE, SHOULDERS
from actspot.simulation.geometry import X, Y, Z, rotation, sample
from actspot.training.motion import heading
from actspot.training.synthesis.streams import drift

Framing = Literal["whole", "no feet", "upper body"]
SimulatedKeypoints = tuple[Floats, NDArray[np.bool_]]  # joints, and which of them are visible

_SHAKINESS = np.array([0.6, 0.5, 0.5, 1, 1, 1.3, 1.3, 0.6, 0.6, 1, 1, 1.2, 1.2], np.float32)[:, None]
_LEGS = KNEES + ANKLES


def random_view(joints: Floats, rng: np.random.Generator, *, spatial: bool) -> tuple[SimulatedKeypoints, Floats]:
    """A random sighting for training, and how far the person is turned from its camera at each tick."""
    kind = rng.random()
    turn = rng.normal(0, 14) if kind < 0.62 else rng.uniform(-60, 60) if kind < 0.8 else rng.uniform(55, 105)
    turns = np.full(len(joints), turn * rng.choice([-1, 1]))
    turns += 180 * (rng.random() < 0.04)
    if rng.random() < 0.05:  # a cut to another camera
        turns[rng.integers(len(joints)) :] = rng.uniform(-90, 90)
    joints = joints @ rotation(Y, turns)
    framing: Framing = rng.choice(
        ["whole", "no feet", "upper body"], p=[0.7, 0.2, 0.1] if spatial else [0.55, 0.13, 0.32]
    )
    keypoints = in_space(joints, rng, framing) if spatial else in_image(joints, rng, framing)
    seen, visible = _with_failures(keypoints, heading(joints), rng, spatial)
    if not spatial and rng.random() < 0.4:  # the tracker keeps its last pose while the image is still
        moving = np.r_[True, np.abs(np.diff(joints, axis=0)).max((1, 2)) > rng.uniform(0.004, 0.012)]
        measured = np.convolve(moving, np.ones(4))[: len(moving)] > 0
        seen = seen[np.maximum.accumulate(np.where(measured, np.arange(len(seen)), 0))]
    return (seen, visible), np.abs(heading(joints))


def frontal_view(joints: Floats, rng: np.random.Generator, turn: float) -> SimulatedKeypoints:
    """The whole body in space, as a data set has it: turned by about `turn` degrees, and a little out of shape."""
    warp = rotation(Y, rng.normal(0, turn)) @ (np.eye(3) + rng.normal(0, 0.06, (3, 3)))
    seen = (joints + errors(len(joints), rng, rng.uniform(0.002, 0.015))) @ warp
    return seen.astype(np.float32), np.ones(joints.shape[:2], np.bool_)


def in_space(joints: Floats, rng: np.random.Generator, framing: Framing = "whole") -> SimulatedKeypoints:
    """With the errors of the depth network, and of the floor's slope."""
    visible = joints[..., 1] > _lowest_seen(joints, rng, framing)
    if rng.random() < 0.15:
        visible &= joints[..., 1] < joints[:, 0, 1].max() + rng.uniform(0, 0.25)
    slope = rotation(X, rng.normal(0, 4)) @ rotation(Z, rng.normal(0, 2))
    return (joints + errors(len(joints), rng, rng.uniform(0.006, 0.03))) @ slope, visible


def in_image(joints: Floats, rng: np.random.Generator, framing: Framing = "whole") -> SimulatedKeypoints:
    """Projected, with MediaPipe's jitter and lag. What is outside the image is not visible."""
    close = framing == "upper body"
    lowest = _lowest_seen(joints, rng, framing)
    necks = joints[:, SHOULDERS].mean(1)
    distance = np.exp(rng.uniform(*np.log((0.75, 2.2) if close else (1.7, 7))))
    target = np.array([necks[:, 0].mean(), np.median(necks[:, 1]) - (0 if close else 0.45), necks[:, 2].max()])
    target[0] += rng.normal(0, 0.12) * distance
    pitch = np.clip(rng.normal(0 if close else 5, 11), -25, 35)
    shaken = joints + errors(len(joints), rng, rng.uniform(0.003, 0.014 if close else 0.025))
    turned = (shaken - target) @ rotation(X, -pitch) @ rotation(Z, rng.normal(0, 2.5))
    flat = turned * (1, 1, 0) / np.maximum(distance - turned[..., 2:], 0.3)
    flat[1:] += rng.uniform(0, 0.4) * (flat[:-1] - flat[1:])
    visible = joints[..., 1] > lowest
    if close:
        visible &= (joints[..., 1] < target[1] + rng.uniform(0.35, 0.9)) & (np.abs(flat[..., 0]) < rng.uniform(0.55, 1))
    return flat.astype(np.float32), visible


def _lowest_seen(joints: Floats, rng: np.random.Generator, framing: Framing) -> float:
    if framing == "upper body":
        return float(np.percentile(joints[:, SHOULDERS, 1], 30) - rng.uniform(0.22, 0.62))
    return rng.uniform(0.15, 0.42) if framing == "no feet" else -np.inf


def errors(ticks: int, rng: np.random.Generator, size: float) -> Floats:
    shape = (ticks, JOINT_COUNT, 3)
    errors = drift(rng, shape, 0.7) * rng.uniform(0.3, 0.8) + drift(rng, shape, rng.uniform(4, 40))
    return np.asarray((errors * size + rng.normal(0, 0.012, shape[1:])) * _SHAKINESS, np.float32)


def _with_failures(
    keypoints: SimulatedKeypoints, turn: Floats, rng: np.random.Generator, spatial: bool
) -> SimulatedKeypoints:
    """Lost and misplaced limbs, swapped sides, drop-outs and slow cameras."""
    joints, visible = keypoints
    ticks = len(joints)

    def spell(longest: int) -> slice:
        start = rng.integers(ticks)
        return slice(start, start + rng.integers(1, longest + 1))

    side_on = np.abs(np.sin(np.radians(turn))) > 0.8
    if not spatial and rng.random() < 0.6:  # the far limbs are hidden
        hidden = side_on & (drift(rng, (ticks,), 15) < rng.uniform(-0.5, 2))
        for joint in (3, 5, 9, 11)[: rng.choice([2, 2, 4])]:
            visible[hidden, joint + (turn[hidden] < 0)] = False
    size = np.ptp(joints[..., 1], axis=1).mean()
    for _ in range(rng.poisson(2)):
        joints[spell(3), rng.choice([3, 4, 5, 5, 6, 6, *_LEGS])] += rng.normal(0, 0.06 * size, 3) * (1, 1, spatial)
    for _ in range(rng.poisson(4)):
        swapped, when = (_LEGS if rng.random() < 0.6 else range(JOINT_COUNT)), spell(8)
        if side_on[when].all():
            joints[when, swapped] = joints[when][:, [OTHER_SIDE[joint] for joint in swapped]]
    for _ in range(rng.poisson(0.7)):
        visible[spell(4), rng.integers(HIPS[0] - 4, JOINT_COUNT)] = False
    for _ in range(rng.poisson(0.3)):
        visible[spell(4)] = False
    if rng.random() < 0.15:  # 10 to 14 frames a second: the pipeline interpolates between them
        period = rng.uniform(1.05, 1.55)
        joints = sample(sample(joints, np.arange(0, ticks + period, period)), np.arange(ticks) / period)
    return joints, visible
