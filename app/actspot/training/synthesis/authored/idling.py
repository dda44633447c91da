"""Motion that is no action: what people do in front of a camera nearly all the time."""

import numpy as np
from numpy.typing import ArrayLike

from actspot.core.arrays import Floats
from actspot.training.synthesis.authored.rig import HANGING, SkeletonRig
from actspot.training.synthesis.authored.whole_body import resting_hand, step_about, turn_to

_ON_THE_BODY = (
    (-0.14, 0.06, 0.16),  # chin
    (-0.1, 0.17, 0.16),  # eyes
    (-0.04, 0.12, 0.05),  # ear
    (-0.06, 0.3, 0.04),  # hair
    (-0.08, 0.15, -0.08),  # nape
    (-0.15, -0.1, 0.16),  # chest
    (-0.13, -0.32, 0.17),  # belly
    (-0.3, -0.12, 0.13),  # other arm
)


def _in_front(rig: SkeletonRig) -> Floats:
    return rig.near((-0.03, -0.17, 0.27), (0.11, 0.13, 0.07))


def _on_body(rig: SkeletonRig) -> Floats:
    return rig.near(_ON_THE_BODY[rig.rng.integers(len(_ON_THE_BODY))], 0.03)


def _rub(rig: SkeletonRig, hands: tuple[str, ...], size: float, longest: float = 1.8) -> None:
    """A small stroke or loop, repeated."""
    seconds = rig.between(0.3, longest)
    phase = rig.phase(seconds)
    angle = 2 * np.pi * rig.between(1, 3.5) * seconds * phase
    along, across = (rig.near((0, 0, 0), np.array([0.6, 1, 0.6]) * size * share) for share in (1, 0.6))
    path = (np.sin(angle) * along + (np.cos(angle) - 1) * across) * np.abs(np.sin(np.pi * phase)) ** 0.3
    rig.play(phase, **{hand: rig.now(hand) + path for hand in hands})


def _settle(rig: SkeletonRig) -> None:
    rig.move(rig.between(0.35, 1.1), right=HANGING, left=HANGING, lean=0, tilt=0, twist=0, head=(0, 0, 0))


def touch(rig: SkeletonRig) -> None:
    hands = ("right", "left") if rig.chance(0.2) else ("right",)
    for _ in range(rig.rng.integers(1, 3)):
        rig.move(rig.between(0.35, 1.0), **dict.fromkeys(hands, _on_body(rig)))
        if rig.chance(0.6):
            _rub(rig, hands, 0.03)
        rig.hold(0, 0.3 if rig.chance(0.5) else 2)
    _settle(rig)


def talk(rig: SkeletonRig) -> None:
    """Gesticulating, signing, handling something."""
    for _ in range(rig.rng.integers(1, 6)):
        right = _on_body(rig) if rig.chance(0.25) else _in_front(rig)
        left = (right, _in_front(rig), rig.now("left"))[rig.rng.integers(3)]
        distance = float(np.linalg.norm(right - rig.now("right")))
        seconds = rig.between(0.2, 0.6) + distance * rig.between(0.2, 0.8)
        rig.move(seconds, right=right, left=left, head=rig.near((0, 0, 0), 0.015), elbows=rig.between(0, 0.8))
        if rig.chance(0.45):
            _rub(rig, ("right", "left") if rig.chance(0.3) else ("right",), 0.035)
        rig.hold(0, 0.6)
    _settle(rig)


def reach(rig: SkeletonRig) -> None:
    """Pointing, stretching, fetching."""
    for _ in range(rig.rng.integers(1, 3)):
        direction = rig.near((0.3, 0, 0.5), (0.5, 0.7, 0.4))
        target = direction / np.linalg.norm(direction) * rig.between(0.3, 0.55)
        both = rig.chance(0.25) and target[2] < 0.35
        target[1] = target[1] if both else min(target[1], 0.15)  # one hand any higher is raise_hand
        trunk = {name: rig.rng.normal(0, 6) for name in ("lean", "tilt", "twist")}
        rig.move(rig.between(0.6, 1.6), right=target, left=target if both else rig.now("left"), **trunk)
        rig.hold(0.6, 2.5)
    _settle(rig)


def fetch(rig: SkeletonRig) -> None:
    """Taking something from a high shelf: slower than a swipe, and briefer than a raised hand."""
    shelf = rig.near((0.05, 0.36, 0.38), (0.12, 0.08, 0.06))
    rig.move(rig.between(0.8, 1.4), right=shelf, twist=rig.between(0, 20), lean=rig.between(0, 10))
    rig.hold(0, 0.3)
    rig.move(rig.between(0.8, 1.3), right=_in_front(rig) if rig.chance(0.5) else HANGING, twist=0, lean=0)
    _settle(rig)


def flourish(rig: SkeletonRig) -> None:
    """Large, aimless arm movements, as in dancing, stretching or putting on a coat."""
    count = int(rig.rng.integers(2, 6))

    def path() -> list[ArrayLike]:
        directions = rig.rng.normal((0.35, -0.2, 0.3), (0.5, 0.7, 0.4), (count, 3))
        return [*(d / np.linalg.norm(d) * rig.between(0.25, 0.55) for d in directions), HANGING]

    right, kind = path(), rig.rng.integers(3)
    hands = {"right": right} | ({"left": right if kind == 1 else path()} if kind else {})
    trunk = {name: [*rig.rng.normal(0, 9, count), 0] for name in ("lean", "tilt", "twist")}
    rig.through((count + 1) * rig.between(0.5, 1), **hands, **trunk)


def shift(rig: SkeletonRig) -> None:
    """Leaning, looking round, and finding somewhere to put the hands."""
    for _ in range(rig.rng.integers(1, 4)):
        hand = resting_hand(rig) if rig.chance(0.7) else rig.near(HANGING, (0.06, 0.02, 0.1))
        rig.move(
            rig.between(0.6, 1.5),
            right=hand,
            left=hand if rig.chance(0.6) else rig.now("left"),
            lean=rig.rng.normal(4, 10),
            tilt=rig.rng.normal(0, 6),
            twist=rig.rng.normal(0, 18),
            head=rig.near((0, -0.01, 0), 0.03),
        )
        rig.hold(1.6 if hand[0] < -0.2 else 0.1, 2.5)  # arms folded and at once unfolded are cross_arms
    _settle(rig)


def shuffle(rig: SkeletonRig) -> None:
    """A step or two, a change of weight, turning round."""
    for _ in range(rig.rng.integers(1, 4)):
        if rig.chance(0.4):
            turn_to(rig, rig.between(-180, 180))
        elif rig.chance(0.4):
            step_about(rig, rig.between(0.5, 0.9), rig.between(0.1, 0.6), rig.rng.normal(0, 20))
        else:
            foot, seconds = rig.near((0.08, 0, 0), (0.12, 0, 0.15)), rig.between(0.2, 0.5)
            rig.move(seconds, right_foot=foot / 2 + (0, rig.between(0, 0.12), 0), pelvis=(0.04, 0, 0))
            rig.move(seconds, right_foot=foot, pelvis=rig.near((0, -0.015, 0), (0.06, 0.005, 0.04)))
        rig.hold(0.3, 1.5)
    turn_to(rig, 0)


def pose_and_turn(rig: SkeletonRig) -> None:
    """Holding the arms out, and perhaps turning round like that."""
    direction = rig.near((0.8, 0, 0.3), (0.3, 0.45, 0.35))
    hands = direction / np.linalg.norm(direction) * rig.between(0.4, 0.55)
    rig.move(rig.between(0.5, 1.3), right=hands, left=hands)
    rig.hold(0.8, 2)
    for _ in range(rig.rng.integers(0, 3)):
        step_about(rig, rig.between(1.2, 3), 0.02, rig.between(-200, 200))
    _settle(rig)
    turn_to(rig, 0)


def sign(rig: SkeletonRig) -> None:
    """Quick, compact strokes between the waist and the forehead that run into each other, as in sign language."""

    def place() -> Floats:
        return _on_body(rig) if rig.chance(0.35) else rig.near((-0.04, -0.08, 0.27), (0.11, 0.13, 0.06))

    for _ in range(rig.rng.integers(3, 10)):
        right, kind = place(), rig.rng.integers(4)
        left = (right, right - rig.near((0, 0.07, 0), 0.03), rig.now("left"), resting_hand(rig))[kind]
        trunk = {name: rig.rng.normal(0, 3) for name in ("lean", "tilt", "twist")}
        rig.move(rig.between(0.2, 0.55), right=right, left=left, elbows=rig.between(0, 0.8), **trunk)
        hands = ("right", "left") if kind == 0 else ("right",)
        if rig.chance(0.5):
            stroke = rig.near(0, 0.09)
            rig.move(rig.between(0.15, 0.5), bow=rig.near(0, 0.04), **dict.fromkeys(hands, right + stroke))
        elif rig.chance(0.7):
            _rub(rig, hands, 0.04, longest=0.8)
        rig.hold(0, 0.35)
    _settle(rig)


def scribble(rig: SkeletonRig) -> None:
    """A figure in the air that is no X, circle or triangle: a square, a zigzag, a letter."""
    figures = (
        [(-1, 1), (1, 1), (1, -1), (-1, -1), (-1, 1)],
        [(-1, -1), (-0.5, 1), (0, -0.5), (0.5, 1), (1, -1)],
        [(-1, 0), (-0.4, -0.8), (1, 1)],
        [(-0.7, 1), (-0.7, -1), (0.8, 1), (-0.7, 0), (0.8, -1)],
        [(-1, -1), (0, 1), (1, -1), (-0.6, 0), (0.6, 0)],
        [(-1, 1), (1, 1), (-1, -1), (1, -1)],
    )
    size = np.array([rig.between(0.1, 0.27) * rig.rng.choice([-1, 1]), rig.between(0.12, 0.27), 0])
    corners = np.insert(np.array(figures[rig.rng.integers(len(figures))], float), 2, 0, axis=1)
    path, stroke = corners * size + rig.near((-0.04, 0.08, 0.36), 0.06), rig.log_between(0.3, 0.8)
    rig.move(rig.between(0.4, 0.8), right=path[0])
    for corner in path[1:]:
        rig.move(stroke * rig.between(0.8, 1.2), bow=(0, 0, 0), right=rig.near(corner, 0.02))
    _settle(rig)


def _arm_pose(rig: SkeletonRig) -> Floats:
    if rig.chance(0.3):
        return rig.near(_ON_THE_BODY[rig.rng.integers(5)], 0.03)
    direction = rig.near((0.4, 0, 0.3), (0.5, 0.6, 0.5))
    return np.asarray(direction / np.linalg.norm(direction) * rig.between(0.3, 0.55), np.float32)


def mime(rig: SkeletonRig) -> None:
    """Both hands go to one or two poses, stay a moment and drop, a few times over."""
    poses = [_arm_pose(rig) for _ in range(rig.rng.choice([1, 1, 2]))]
    others = [pose if rig.chance(0.75) else _in_front(rig) for pose in poses]
    seconds, elbows = rig.between(0.4, 0.9), rig.between(0, 1)
    for _ in range(rig.rng.integers(1, 3)):
        for right, left in zip(poses, others, strict=True):
            rig.move(seconds, right=right, left=left, elbows=elbows)
            rig.hold(0.1, 1)
        _settle(rig)
        rig.hold(0, 0.6)


def roll_arms(rig: SkeletonRig) -> None:
    """Both arms turn in circles beside or before the body, as in warming up, rowing or winding."""
    centre, radius = rig.near((0.1, -0.12, 0.22), (0.1, 0.1, 0.08)), rig.between(0.08, 0.45)
    across = rig.near((0, 0, 1), (0.4, 0, 0.1)) * rig.rng.choice([-1, 1])
    seconds = rig.between(1, 3.5)
    phase, lag = rig.phase(seconds), np.pi * rig.chance(0.35)
    angle = 2 * np.pi * seconds * phase * rig.between(0.6, 2.4 - 3 * radius)
    right, left = (centre + radius * (np.sin(a) * across - np.cos(a) * (0, 1, 0)) for a in (angle, angle + lag))
    rig.move(rig.between(0.3, 0.7), right=right[0], left=left[0])
    rig.play(phase, right=right, left=left)
    _settle(rig)


def stretch_arms(rig: SkeletonRig) -> None:
    """Both arms go up, by the sides or in front, and end in the air or on the head. Then they rest."""
    on_head = rig.chance(0.5)
    top = rig.near((-0.07, 0.27, 0.04), 0.04) if on_head else rig.near((0.2, 0.4, 0.1), (0.13, 0.1, 0.08))
    bow = (rig.between(0, 0.3 if on_head else 0.5), 0, rig.between(0, 0.3))
    for _ in range(rig.rng.integers(1, 4)):
        rig.move(rig.between(0.45, 1.4), bow=bow, right=top, left=top, elbows=1, lean=rig.between(0, 12) * on_head)
        if on_head and rig.chance(0.4):
            rig.through(0.8, tilt=[10, -10, 0], twist=[15, -15, 0])
        rig.hold(0, 1.2)
        rig.move(rig.between(0.45, 1.4), bow=bow, right=HANGING, left=HANGING, lean=0)
        rig.hold(0.3, 1.2)


def hold_out(rig: SkeletonRig) -> None:
    """Both hands hold something out in front, and perhaps shake or aim it. One may first fetch it from behind."""
    if rig.chance(0.45):
        behind = ((-0.33, 0.12, 0.05), (-0.3, 0.05, 0.12), (-0.02, 0.2, -0.1), (-0.33, -0.38, 0.12))
        rig.move(rig.between(0.45, 0.9), right=rig.near(behind[rig.rng.integers(4)], 0.04), twist=rig.rng.normal(0, 15))
        rig.hold(0, 0.5)
    hands = rig.near((-0.14, -0.02, 0.45), (0.025, 0.12, 0.06))
    aside = np.array([rig.rng.normal(0, 0.06), 0, 0])
    rig.move(rig.between(0.4, 0.9), right=hands + aside, left=hands - aside, twist=rig.rng.normal(0, 10))
    rig.hold(0, 0.6)
    for _ in range(rig.rng.integers(0, 4)):
        jerk = np.array([0, 1, -0.6]) * rig.between(-0.1, 0.48)
        seconds = rig.between(0.12, 0.35) + abs(jerk[1]) * rig.between(0.2, 0.9)
        rig.move(seconds, bow=(0, 0, 0), right=hands + aside + jerk, left=hands - aside + jerk)
        rig.hold(0, 0.4 * rig.chance(0.5))
        rig.move(seconds * 1.3, bow=(0, 0, 0), right=hands + aside, left=hands - aside)
        rig.hold(0, 0.3)
    _settle(rig)


def lift_knee(rig: SkeletonRig) -> None:
    """The foot stays under the knee. An elbow may come down to meet it."""
    stance, seconds, crunch = rig.now("right_foot"), rig.log_between(0.28, 0.8), rig.between(0, 1) * rig.chance(0.7)
    hands = rig.near(_ON_THE_BODY[rig.rng.integers(6)], 0.07) if crunch else _arm_pose(rig)
    knee = rig.near((-0.03, rig.between(0.25, 0.68), 0.14), (0.07, 0, 0.07))
    trunk = {"lean": rig.between(0, 35) * crunch, "twist": -45 * crunch, "tilt": rig.rng.normal(0, 12) * crunch}
    if rig.chance(0.5):
        rig.move(rig.between(0.3, 0.7), right=hands, left=hands, elbows=rig.between(0, 1))
    before = {"right": rig.now("right"), "left": rig.now("left")}
    right = rig.near((0.2, -0.2, 0), 0.15) if rig.chance(0.5) else hands
    rig.move(seconds, right_foot=knee, right=right, left=hands + np.array([0, -0.1, 0.15]) * crunch, **trunk)
    rig.hold(0, 0.8 * rig.chance(0.3))
    rig.move(seconds, right_foot=stance, lean=0, twist=0, tilt=0, **before)
    _settle(rig)


def exercise(rig: SkeletonRig) -> None:
    """Warming up: twists, side bends and dips."""
    seconds, hands, twisting = rig.between(0.35, 1), _arm_pose(rig), rig.chance(0.5)
    rig.move(0.6, right=hands, left=hands)
    for _ in range(rig.rng.integers(1, 4)):
        if twisting:
            rig.move(seconds, tilt=rig.rng.normal(0, 20), twist=rig.rng.normal(0, 30))
        else:
            rig.move(seconds, pelvis=(0, -rig.between(0, 0.1), 0), lean=rig.between(0, 20))
        rig.move(seconds, pelvis=(0, 0, 0), lean=0, tilt=0, twist=0)
    _settle(rig)


IDLE_ARMS = (
    touch,
    touch,
    talk,
    talk,
    sign,
    sign,
    sign,
    reach,
    flourish,
    shift,
    shift,
    mime,
    mime,
    roll_arms,
    scribble,
    fetch,
    stretch_arms,
    hold_out,
    hold_out,
)
IDLE_BODY = (shuffle, shuffle, shuffle, pose_and_turn, exercise, lift_knee, lift_knee)
