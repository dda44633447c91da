"""Skeletons as a pose estimator would report them, through a random camera or from a depth network."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from actspot.core.actions import TICK_RATE
from actspot.core.arrays import Floats
from actspot.core.skeleton import ANKLES, HIPS, JOINT_COUNT, KNEES, OTHER_SIDE, SHOULDERS, TORSO
from actspot.simulation.geometry import X, Y, Z, rotation, sample, smoothstep
from actspot.training.motion import heading
from actspot.training.synthesis.augmentation import drift

Framing = Literal["whole", "no feet", "upper body"]
SimulatedKeypoints = tuple[Floats, NDArray[np.bool_]]  # joints, and which of them are visible

_SHAKINESS = np.array([0.6, 0.5, 0.5, 1, 1, 1.3, 1.3, 0.6, 0.6, 1, 1, 1.2, 1.2], np.float32)[:, None]
_LEGS = KNEES + ANKLES
_PANNING = 0.1  # the share of cameras that move


@dataclass(frozen=True)
class View:
    """A stream as one camera's tracker reports it."""

    joints: Floats
    visible: NDArray[np.bool_]
    spatial: bool  # as from depth, and not in the image plane
    turn: Floats  # degrees by which the person is turned from the camera, at each tick


def random_view(joints: Floats, rng: np.random.Generator, *, spatial: bool, exact: bool) -> View:
    on_floor = joints[:, SHOULDERS, 1].mean(1).min() < 0.6 and np.ptp(joints[..., 1], axis=1).min() < 0.9
    kind = rng.random()
    turn = rng.normal(0, 14) if kind < 0.68 else rng.uniform(-60, 60) if kind < 0.84 else rng.uniform(55, 105)
    turns = np.full(len(joints), rng.uniform(0, 180) if on_floor and kind > 0.2 else turn) * rng.choice([-1, 1])
    turns += 180 * (rng.random() < 0.04)
    if rng.random() < 0.03:  # a cut to another camera
        turns[rng.integers(len(joints)) :] = rng.uniform(-90, 90)
    joints = joints @ rotation(Y, turns)
    shares = [1, 0, 0] if on_floor else [0.7, 0.2, 0.1] if spatial else [0.58, 0.12, 0.3]
    framing: Framing = rng.choice(["whole", "no feet", "upper body"], p=shares)
    facing, exact = heading(joints), exact and not spatial
    if spatial:
        seen, visible = in_space(joints, rng, framing)
    else:
        seen, visible = _on_floor(joints, rng, exact) if on_floor else in_image(joints, rng, framing, exact=exact)
    if not exact:
        seen, visible = _with_failures((seen, visible), facing, rng, spatial)
    if not spatial and not exact and rng.random() < 0.4:  # the tracker keeps its last pose while the picture is still
        moving = np.r_[True, np.abs(np.diff(joints, axis=0)).max((1, 2)) > rng.uniform(0.004, 0.012)]
        seen = _repeated(seen, np.convolve(moving, np.ones(4))[: len(moving)] > 0)
    return View(seen, visible, spatial, np.abs(facing))


def frontal_view(joints: Floats, rng: np.random.Generator, turn: float) -> View:
    """The whole body in space, as a data set has it: turned by about `turn` degrees, and a little out of shape."""
    warp = rotation(Y, rng.normal(0, turn)) @ (np.eye(3) + rng.normal(0, 0.06, (3, 3)))
    seen = (joints + errors(len(joints), rng, rng.uniform(0.002, 0.015))) @ warp
    return View(seen.astype(np.float32), np.ones(joints.shape[:2], np.bool_), True, np.zeros(len(joints), np.float32))


def reframed(joints: Floats, visible: NDArray[np.bool_], rng: np.random.Generator) -> View:
    """Poses that were measured in a picture, as a slightly different camera would have given them."""
    visible, shoulders = visible.copy(), np.median(joints[:, SHOULDERS, 1])
    if np.ptp(joints[:, SHOULDERS, 1]) < 0.4 and rng.random() < 0.35:
        visible &= joints[..., 1] > shoulders - rng.uniform(0.3, 1.1)
        visible &= joints[..., 1] < shoulders + rng.uniform(0.35, 1.1)
    warp = rotation(Z, rng.normal(0, 3)) @ (np.eye(3) + rng.normal(0, (0.09, 0.04, 0), (3, 3)))
    seen = ((joints + errors(len(joints), rng, rng.uniform(0, 0.012))) * (1, 1, 0) @ warp * (1, 1, 0)).astype(
        np.float32
    )
    turn = np.zeros(len(joints), np.float32)
    if rng.random() < 0.4:
        seen, visible = _with_failures((seen, visible), turn, rng, False)
    return View(seen, visible, False, turn)


def in_space(joints: Floats, rng: np.random.Generator, framing: Framing = "whole") -> SimulatedKeypoints:
    """With the errors of the depth network, and of the floor's slope."""
    visible = joints[..., 1] > _lowest_seen(joints, rng, framing)
    if rng.random() < 0.15:
        visible &= joints[..., 1] < joints[:, 0, 1].max() + rng.uniform(0, 0.25)
    slope = rotation(X, rng.normal(0, 4)) @ rotation(Z, rng.normal(0, 2))
    return (joints + errors(len(joints), rng, rng.uniform(0.006, 0.03))) @ slope, visible


def in_image(
    joints: Floats, rng: np.random.Generator, framing: Framing = "whole", *, exact: bool = False, fixed: bool = False
) -> SimulatedKeypoints:
    """Projected, with MediaPipe's jitter and lag unless `exact`. What is outside the picture is not visible.

    Some cameras pan, unless they are `fixed`.
    """
    close = framing == "upper body"
    lowest = _lowest_seen(joints, rng, framing)
    necks = joints[:, SHOULDERS].mean(1)
    distance = np.exp(rng.uniform(*np.log((0.75, 2.2) if close else (1.7, 7))))
    target = np.array([necks[:, 0].mean(), np.median(necks[:, 1]) - (0 if close else 0.45), necks[:, 2].max()])
    target[0] += rng.normal(0, 0.12) * distance
    pitch = np.clip(rng.normal(0 if close else 3, 10), -25, 35)
    jitter = 0 if exact else rng.uniform(0.002, 0.012 if close else 0.022)
    flat = _projected(joints, rng, target, distance, pitch, jitter, fixed)
    visible = joints[..., 1] > lowest
    if close:
        visible &= (joints[..., 1] < target[1] + rng.uniform(0.3, 0.9)) & (np.abs(flat[..., 0]) < rng.uniform(0.55, 1))
    return flat, visible


def _on_floor(joints: Floats, rng: np.random.Generator, exact: bool) -> SimulatedKeypoints:
    """As `in_image`, from any height. MediaPipe misplaces the limbs of someone who lies, and often loses them."""
    distance, height = np.exp(rng.uniform(*np.log((1.1, 6)))), rng.uniform(0.2, 1.3 if rng.random() < 0.7 else 2.6)
    middle = joints[:, HIPS].mean(1)
    target = np.array([middle[:, 0].mean() + rng.normal(0, 0.15) * distance, 0.6, joints[..., 2].max() - 0.3])
    pitch, visible = np.degrees(np.arctan2(height - 0.6, distance)), np.ones(joints.shape[:2], np.bool_)
    if exact:
        return _projected(joints, rng, target, distance, pitch, 0), visible
    spine = joints[:, SHOULDERS].mean(1) - middle
    lying = 1 - np.clip(spine[:, 1] / TORSO, 0, 1)
    end_on = lying * (0.3 + np.abs(spine[:, 2]) / TORSO)
    astray = errors(len(joints), rng, 1) * (end_on * rng.uniform(0, 0.1) * (rng.random() < 0.6))[:, None, None]
    flat = _projected(joints + astray, rng, target, distance, pitch, rng.uniform(0.002, 0.018))
    down = smoothstep((0.5 - joints[:, SHOULDERS, 1].mean(1)) / 0.25)
    if down[0] < 0.5 and rng.random() < 0.55:
        flat += (_misshapen(flat, rng) - flat) * down[:, None, None] * (1, 1, 0)
    for limb in (KNEES + ANKLES, ANKLES, [3, 5], [4, 6], [9, 11], [10, 12]):
        if rng.random() < 0.13:
            visible[np.ix_(lying > rng.uniform(0.3, 0.8), limb)] = False
    if rng.random() < 0.3:  # the picture ends above the feet, or below the head
        visible &= flat[..., 1] > flat[:, SHOULDERS, 1].max(1).min() - rng.uniform(0.02, 0.3) / distance
        visible &= flat[..., 1] < flat[:, SHOULDERS, 1].max() + rng.uniform(0.02, 0.6) / distance
    speed = -np.diff(joints[:, SHOULDERS, 1].mean(1)) * TICK_RATE
    if speed.max() > 1.2 and rng.random() < 0.35:
        ticks = np.arange(len(joints)) - speed.argmax() - rng.integers(-4, 6)
        lost = (ticks > 0) & (ticks < rng.integers(3, 24))
        flat = _repeated(flat, ~lost)
        visible[lost & (ticks > 4)] = False  # until then the last pose stands in
    return flat, visible


def _misshapen(flat: Floats, rng: np.random.Generator) -> Floats:
    """Whoever has just gone down may get a skeleton of another size and shape, and at times an upright one."""
    centre, extent = flat.mean(1, keepdims=True), np.ptp(flat, axis=1).max(1)[:, None, None]
    wrong = centre + (flat - centre) @ (np.eye(3) * rng.uniform(0.55, 1.1) + rng.normal(0, 0.22, (3, 3)))
    if rng.random() < 0.4:
        upright = drift(rng, (len(flat),), 8) > rng.uniform(-0.5, 1)
        hung = (flat[0] - flat[0, 0]) * rng.uniform(0.5, 2) + flat[:, :1] - (0, rng.uniform(0, 0.4), 0) * extent[0]
        wrong[upright] = hung[upright]
    return np.asarray(wrong + drift(rng, flat.shape, 12) * extent * rng.uniform(0, 0.14), np.float32)


def _projected(
    joints: Floats,
    rng: np.random.Generator,
    target: Floats,
    distance: float,
    pitch: float,
    jitter: float,
    fixed: bool = False,
) -> Floats:
    shaken = joints + errors(len(joints), rng, jitter) if jitter else joints
    turned = (shaken - target) @ rotation(X, -pitch) @ rotation(Z, rng.normal(0, 2.5))
    flat = turned * (1, 1, 0) / np.maximum(distance - turned[..., 2:], 0.3)
    flat[1:] += rng.uniform(0, 0.4) * bool(jitter) * (flat[:-1] - flat[1:])
    if rng.random() < _PANNING and not fixed:
        speed = drift(rng, (len(flat), 1, 3), 40) * (0.9, 0.06, 0) * rng.random() / distance
        flat += np.cumsum(speed, 0) / TICK_RATE
    return np.asarray(flat, np.float32)


def _repeated(joints: Floats, measured: NDArray[np.bool_]) -> Floats:
    """Each tick has the last pose that was measured."""
    return np.asarray(joints[np.maximum.accumulate(np.where(measured, np.arange(len(joints)), 0))])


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
    for _ in range(rng.poisson(ticks / 64)):
        joints[spell(3), rng.choice([3, 4, 5, 5, 6, 6, *_LEGS])] += rng.normal(0, 0.06 * size, 3) * (1, 1, spatial)
    for _ in range(rng.poisson(ticks / 32)):
        swapped, when = (_LEGS if rng.random() < 0.6 else range(JOINT_COUNT)), spell(8)
        if side_on[when].all():
            joints[when, swapped] = joints[when][:, [OTHER_SIDE[joint] for joint in swapped]]
    if not spatial and rng.random() < 0.08:  # with no face to see, MediaPipe wavers between front and back
        when = spell(40)
        share = smoothstep(drift(rng, (len(joints[when]), 1, 1), 1.5) * 0.9 + 0.2)
        joints[when] += (joints[when][:, OTHER_SIDE] - joints[when]) * share
    for _ in range(rng.poisson(ticks / 180)):
        visible[spell(4), rng.integers(HIPS[0] - 4, JOINT_COUNT)] = False
    for _ in range(rng.poisson(ticks / 400)):
        visible[spell(4)] = False
    if rng.random() < 0.2:  # 5 to 14 frames a second: the pipeline interpolates between them
        period = rng.uniform(1.05, 1.55 if rng.random() < 0.55 else 3.2)
        joints = sample(sample(joints, np.arange(0, ticks + period, period)), np.arange(ticks) / period)
    return joints, visible
