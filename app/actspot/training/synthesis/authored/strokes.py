"""Recorded actions once more, as smooth paths through a few key poses.

A handful of performers and one tracker's habits are too narrow an image of an action. These versions widen it, and
keep a network from telling actions apart by whether the motion looks recorded or authored.
"""

import numpy as np
from numpy.typing import ArrayLike

from actspot.training.synthesis.authored.rig import HANGING, SkeletonRig

_RISING = (0.05, -0.25, 0.33)  # a hand on its way up or down
_STAND = (0.0, 0.0, 0.0)


def _overarm(rig: SkeletonRig) -> None:
    back = (rig.between(0.08, 0.25), rig.between(0.12, 0.35), rig.between(-0.2, 0.05))
    path: list[ArrayLike] = [(0.22, -0.2, 0.15), back, back, (0.03, 0.22, 0.48), (-0.03, -0.2, 0.45), HANGING]
    rig.through(1.4, right=path, twist=[-8, -20, -18, 18, 20, 0], lean=[0, -3, -3, 6, 8, 0])


def throw(rig: SkeletonRig, action: str) -> None:
    """Overarm: as in a laboratory, or with a pause to aim, and anything from a flick of the forearm to a heave."""
    if rig.chance(0.3):
        with rig.doing(action):
            _overarm(rig)
        return
    vigour, seconds = rig.between(0, 1.3), rig.between(0.18, 0.45)
    back = rig.near((0.08 + 0.15 * vigour, 0.2, 0.05 - 0.2 * vigour), (0.05, 0.09, 0.06))
    release = rig.near((0, 0.08, 0.52), (0.08, 0.14, 0.01))
    after = rig.near((-0.15 * vigour, -0.3, 0.38), 0.07)
    other = rig.near((0.1, -0.2, 0.3), 0.12) if rig.chance(0.4 * vigour) else rig.now("left")
    with rig.doing(action):
        bow = (rig.between(0, 0.25), 0, rig.between(-0.05, 0.25))
        rig.move(rig.between(0.4, 1.1), bow=bow, right=back, left=other, twist=-35 * vigour, lean=-6 * vigour)
        rig.hold(0, 0.6 * rig.chance(0.5))
        rig.move(seconds, bow=(0, 0.1, 0), right=release, left=HANGING, twist=15 * vigour, lean=10 * vigour)
        if rig.chance(0.65):
            rig.move(seconds, bow=_STAND, right=after, twist=30 * vigour, lean=rig.between(5, 25) * vigour)
        rig.move(rig.between(0.35, 0.8), right=HANGING, twist=0, lean=0)


def pick_up_and_throw(rig: SkeletonRig, action: str) -> None:
    crouch = rig.between(0.05, 0.5)
    lean = 95 - 110 * crouch
    down = (0, -0.53 * np.cos(np.radians(lean)), 0.53 * np.sin(np.radians(lean)))
    with rig.doing(action):
        rig.move(rig.between(0.6, 1), lean=lean, pelvis=(0, -crouch, -0.2), right=down)
        rig.move(rig.between(0.5, 0.8), lean=0, pelvis=_STAND, right=(0.1, -0.4, 0.2))
        _overarm(rig)


def cross_arms(rig: SkeletonRig, action: str) -> None:
    crossed = rig.near((-0.3, -0.1, 0.18), (0.03, 0.06, 0.02))
    with rig.doing(action):
        rig.through(0.55, 0.02, right=[_RISING, crossed], left=[_RISING, crossed + np.array([0, -0.04, 0.03])])
        rig.hold(0.2, 1)
        rig.through(0.55, 0.02, right=[_RISING, HANGING], left=[_RISING, HANGING])


def basketball_shot(rig: SkeletonRig, action: str) -> None:
    height, dip = rig.between(0.15, 0.35), (0, -rig.between(0, 0.12), 0)
    right: list[ArrayLike] = [(-0.05, -0.2, 0.33), (-0.05, height, 0.2), (-0.05, height, 0.12), (-0.04, 0.47, 0.3)]
    left: list[ArrayLike] = [(-0.08, -0.2, 0.33), (-0.1, height, 0.25), (-0.1, height, 0.2), (-0.04, height + 0.1, 0.3)]
    with rig.doing(action):
        pelvis: list[ArrayLike] = [_STAND, dip, dip, (0, rig.between(0, 0.06), 0), _STAND, _STAND]
        rig.through(1.8, 0.03, right=[*right, _RISING, HANGING], left=[*left, _RISING, HANGING], pelvis=pelvis)


def draw(rig: SkeletonRig, action: str) -> None:
    """An X or a triangle, from any corner and either way round."""
    rng = rig.rng
    corners = np.array([(1, 1), (-1, -1), (-1, 1), (1, -1)], float) * (rng.choice([-1, 1]), 1)
    if rig.chance(0.25):  # the second stroke runs upwards
        corners = corners[[0, 1, 3, 2]] * (1, rng.choice([1, 1, -1]))
    if action == "draw_triangle":
        corners = np.array([(0, 1.1), (-1, -0.8), (1, -0.8)]) * (rng.choice([-1, 1]), 1)
        corners = corners[(np.arange(4) + rng.choice([0, 0, 0, 1, 2])) % 3]
    size = np.array([rig.between(0.7, 1.3), rig.between(0.8, 1.3), 0]) * rig.log_between(0.075, 0.28)
    path = np.c_[corners, np.zeros(4)] * size + rig.near((-0.04, 0.08, 0.36), 0.07)
    stroke, pause = rig.log_between(0.2, 0.95), 0.3 * rig.chance(0.3)
    with rig.doing(action):
        rig.move(rig.between(0.4, 0.7), right=path[0])
        for corner in path[1:]:
            rig.hold(0, pause)
            rig.move(stroke * rig.between(0.8, 1.2), bow=rig.near(0, 0.02), right=rig.near(corner, 0.03))
        rig.move(rig.between(0.35, 0.6), right=HANGING)


def baseball_swing(rig: SkeletonRig, action: str) -> None:
    finish = rig.between(-0.15, 0.15)
    grip = np.array(
        [(0.0, -0.3, 0.28), (0.05, 0.1, 0.17), (0.05, 0.1, 0.12), (-0.15, -0.17, 0.45), (-0.4, finish, 0.2)]
    )
    grip = np.vstack([grip + rig.near(_STAND, 0.04), (-0.15, -0.35, 0.25)])
    left = grip * (-1, 1, 1) - (0.34, 0.04, 0)
    with rig.doing(action):
        twist: list[ArrayLike] = [-15, -38, -38, 10, 50, 25, 0]
        rig.through(1.9, 0.015, right=[*grip, HANGING], left=[*left, HANGING], twist=twist)


def tennis_swing(rig: SkeletonRig, action: str) -> None:
    back = (rig.between(0.3, 0.45), rig.between(-0.35, -0.05), rig.between(-0.3, 0))
    path: list[ArrayLike] = [back, back, (0.2, -0.3, 0.36), (-0.27, rig.between(0, 0.22), 0.25), (-0.1, -0.3, 0.25)]
    with rig.doing(action):
        rig.through(1.5, right=[*path, HANGING], twist=[-22, -32, 5, 32, 18, 0])


def tennis_serve(rig: SkeletonRig, action: str) -> None:
    right: list[ArrayLike] = [(0.15, -0.45, 0.05), (0.3, -0.05, -0.1), (0.1, 0.28, -0.12), (0.03, 0.48, 0.25)]
    left: list[ArrayLike] = [(-0.05, -0.2, 0.38), (-0.05, 0.38, 0.33), (-0.03, 0.1, 0.36), (0, -0.3, 0.25)]
    with rig.doing(action):
        right += [(-0.12, -0.2, 0.45), HANGING]
        rig.through(1.7, right=right, left=[*left, HANGING, HANGING], twist=[-12, -35, -38, 10, 28, 0])


def arm_curl(rig: SkeletonRig, action: str) -> None:
    top = rig.near((-0.01, 0.02, 0.13), (0.035, 0.04, 0.02))
    path: list[ArrayLike] = [(0.03, -0.27, 0.33), top, top, (0.03, -0.27, 0.33), HANGING]
    rig.start(elbows=0)
    for _ in range(rig.rng.choice([1, 1, 3])):
        with rig.doing(action):
            rig.through(1.7, 0.012, right=path, left=path)
        rig.hold(0, 0.5)


def knock(rig: SkeletonRig, action: str) -> None:
    fist = rig.near((-0.03, 0.2, 0.27), (0.04, 0.06, 0.04))
    rap, seconds = np.array([0, -0.35, 1]) * rig.between(0.07, 0.2), rig.between(0.11, 0.2)
    with rig.doing(action):
        rig.move(rig.between(0.35, 0.55), right=fist)
        for _ in range(rig.rng.integers(2, 5)):
            rig.move(seconds, bow=_STAND, right=fist + rap)
            rig.move(seconds, bow=_STAND, right=fist)
        rig.move(rig.between(0.35, 0.55), right=HANGING)


def catch(rig: SkeletonRig, action: str) -> None:
    top = rig.near((0, 0.42, 0.3), (0.07, 0.04, 0.05))
    with rig.doing(action):
        rig.move(rig.between(0.3, 0.5), right=top)
        rig.move(rig.between(0.15, 0.3), bow=_STAND, right=top + rig.near((-0.04, -0.1, 0.05), 0.03))
        rig.hold(0.1, 0.45)
        rig.move(rig.between(0.35, 0.6), right=HANGING)


def _stride(rig: SkeletonRig, length: float, drop: float, lean: float, **hands: list[ArrayLike]) -> None:
    half, out = (0, 0.08, length / 2), (0, 0, length)
    low, midway = (0, -drop, length * 0.55), (0, -drop * 0.3, length * 0.3)
    foot: list[ArrayLike] = [half, out, out, out, half, _STAND]
    pelvis: list[ArrayLike] = [(0, -0.02, 0.05), midway, low, (0, -drop * 0.8, length * 0.5), midway, _STAND]
    rig.through(2.1, left_foot=foot, pelvis=pelvis, lean=[0, lean / 2, lean, lean, lean / 3, 0], **hands)


def bowling(rig: SkeletonRig, action: str) -> None:
    path: list[ArrayLike] = [(0.08, -0.48, -0.2), (0.08, -0.36, -0.4), (0.02, -0.4, 0.35), (-0.03, -0.02, 0.53)]
    with rig.doing(action):
        length, drop = rig.between(0.35, 0.75), rig.between(0.12, 0.35)
        _stride(rig, length, drop, 30, right=[*path, (0.04, -0.45, 0.25), HANGING])


def lunge(rig: SkeletonRig, action: str) -> None:
    if rig.chance(0.4):
        rig.move(0.5, right=(0, -0.42, 0.04), left=(0, -0.42, 0.04), elbows=1)
    length, drop, stance = rig.between(0.5, 0.95), rig.between(0.18, 0.45), rig.now("left_foot")
    with rig.doing(action):
        if rig.chance(0.5):
            _stride(rig, length, drop, 8)
            return
        rig.move(rig.between(0.25, 0.45), left_foot=(0, 0.08, length / 2), pelvis=(0, -0.03, 0.12))
        rig.move(
            rig.between(0.4, 1), left_foot=(0, 0, length), pelvis=(0, -drop, 0.55 * length), lean=rig.between(0, 25)
        )
        rig.hold(0, 1.6)
        rig.move(rig.between(0.4, 0.8), left_foot=(0, 0.08, length / 2), pelvis=(0, -0.05, 0.15), lean=0)
        rig.move(rig.between(0.25, 0.4), left_foot=stance, pelvis=_STAND)


ARM_STROKES = {
    "throw": throw,
    "cross_arms": cross_arms,
    "basketball_shot": basketball_shot,
    "draw_x": draw,
    "draw_triangle": draw,
    "baseball_swing": baseball_swing,
    "tennis_swing": tennis_swing,
    "tennis_serve": tennis_serve,
    "arm_curl": arm_curl,
    "knock": knock,
    "catch": catch,
}
BODY_STROKES = {"pick_up_and_throw": pick_up_and_throw, "bowling": bowling, "lunge": lunge}
