"""Arm gestures as people do them outside a laboratory: smaller, repeated, and without dropping the hand between.

They are right-handed. Mirroring gives the left hand.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from actspot.core.arrays import Floats
from actspot.simulation.geometry import smoothstep
from actspot.training.motion import RATE
from actspot.training.synthesis.authored.rig import HANGING, SkeletonRig


def _lower(rig: SkeletonRig) -> None:
    rig.move(rig.between(0.35, 0.7), right=HANGING, left=HANGING, twist=0)


@contextmanager
def _drawing(rig: SkeletonRig, action: str, origin: Floats | None, *, last: bool = True) -> Iterator[None]:
    """Label a stroke in the air. Raising the hand to `origin`, and lowering it, count too unless it pauses between."""
    start = rig.time
    if origin is not None:
        rig.move(rig.between(0.35, 0.8), right=origin)
    if origin is None or rig.chance(0.45):
        rig.hold(0 if origin is None else 0.35, 0.9)
        start = rig.time - 0.25
    yield
    end = ready = rig.time + 0.2
    pauses = not last or rig.chance(0.45)
    if pauses:
        rig.hold(0.35 if last else 0, 0.9)
    if last:
        _lower(rig)
    rig.label(action, start, end if pauses else rig.time, ready)


def _bout(rig: SkeletonRig, slowest: float, fastest: float, longest: float = 4.5) -> tuple[Floats, Floats]:
    """The phase of a bout of whole cycles, and its angle, with an uneven beat."""
    rate = rig.between(slowest, fastest)
    cycles = max(2, round(rate * rig.between(0.9, 2 if rig.chance(0.5) else longest)))
    phase = rig.phase(cycles / rate)
    return phase, 2 * np.pi * cycles * phase + rig.between(-0.8, 0.8) * np.sin(2 * np.pi * phase)


def swipe(rig: SkeletonRig, action: str) -> None:
    """One or more strokes. The way to the start, and the way back between strokes, are slower or lower."""
    height, reach = rig.between(-0.25, 0.22), rig.between(0.22, 0.45)
    outer, inner = rig.between(0.12, 0.52), -rig.between(0.22, 0.45)
    ends = [(outer, height, reach * (1 - outer)), (inner, height, reach)][:: 1 if action == "swipe_left" else -1]
    stroke = rig.between(0.25, 0.8)
    if rig.chance(0.2):  # of the forearm alone, as across a screen
        middle = np.array([rig.between(-0.15, 0.05), height, reach + 0.08])
        half = np.array([rig.between(0.11, 0.2) * (1 if action == "swipe_left" else -1), 0, 0])
        ends = [tuple(middle + half), tuple(middle - half)]
    repeats = rig.rng.choice([1, 1, 2, 3])
    for repeat in range(repeats):
        origin = rig.near(ends[0], 0.03)
        if repeat and rig.chance(0.6):
            rig.move(stroke * rig.between(1.2, 2.2), bow=(0, -rig.between(0.15, 0.4), -0.08), right=origin)
        elif repeat:
            rig.move(stroke * rig.between(1.8, 2.8), bow=(0, -rig.between(0, 0.1), -0.1), right=origin)
        with _drawing(rig, action, None if repeat else origin, last=repeat == repeats - 1):
            target = rig.near(ends[1], (0.03, 0.06, 0.03))
            rig.move(stroke, bow=(0, rig.between(-0.03, 0.09), 0.1), right=target, twist=-target[0] * 25)


def swipe_vertically(rig: SkeletonRig, action: str) -> None:
    """The stroke is brisk and in front of the body. The way to its start, or back from its end, is slower."""
    across, stroke = rig.between(-0.12, 0.12), rig.between(0.25, 0.5)
    top = np.array([across, rig.between(0.15, 0.48), rig.between(0.2, 0.35)])
    low = np.array(HANGING if rig.chance(0.6) else (across, -rig.between(0.25, 0.42), 0.32))
    forward, aside = (0, 0, rig.between(0.12, 0.3)), (rig.between(0, 0.25), 0, rig.between(0, 0.15))
    for _ in range(rig.rng.choice([1, 1, 2])):
        if action == "swipe_up":
            rig.move(rig.between(0.5, 0.8), right=low)
            rig.hold(0.1, 0.4)
        else:
            rig.move(stroke * rig.between(1.3, 2.2), bow=aside, right=top)
            rig.hold(0, 0.35)
        start = rig.time - 0.1
        rig.move(stroke, bow=forward, right=rig.near(top if action == "swipe_up" else low, 0.02))
        end = rig.time + 0.15
        if action == "swipe_up":  # until the hand starts down again, it might be a raised hand
            rig.hold(0, 0.35)
            rig.label(action, start, end, rig.time + 0.25)
            rig.move(stroke * rig.between(1.4, 2.4), right=low)
        else:
            rig.label(action, start, end, end - 0.1)
        rig.hold(0.2, 0.7)
    _lower(rig)


def raise_hand(rig: SkeletonRig, action: str) -> None:
    """One hand goes above the head, and stays there."""
    top = np.array([rig.between(-0.05, 0.26), rig.between(0.3, 0.56), rig.between(0, 0.2)])
    if rig.chance(0.25):  # the forearm alone, beside the head
        top = np.array([rig.between(0.08, 0.28), rig.between(0.17, 0.3), rig.between(0.05, 0.2)])
    start = rig.time
    bow = (rig.between(0, 0.3), 0, rig.between(0.05, 0.3))
    rig.move(rig.between(0.35, 1), bow=bow, right=top, tilt=-rig.between(0, 6), elbows=rig.between(0.2, 1))
    ready = rig.time + 0.45
    for _ in range(rig.rng.integers(1, 4)):
        rig.move(rig.between(0.7, 1.3), bow=(0, 0, 0), right=rig.near(top, 0.015))
    rig.label(action, start, rig.time, ready)
    rig.move(rig.between(0.35, 0.9), bow=bow, right=HANGING, tilt=0)


def wave(rig: SkeletonRig, action: str) -> None:
    both = action == "two_hand_wave"
    if both and rig.chance(0.55):
        _wave_whole_arms(rig, action)
        return
    centre = np.array([rig.between(0, 0.25), rig.between(-0.05, 0.5), rig.between(0.1, 0.28)])
    width = rig.log_between(0.02, 0.15 + 0.25 * centre[1])
    with rig.doing(action):
        rig.move(rig.between(0.3, 0.55), right=centre, left=centre if both else rig.now("left"))
        phase, angle = _bout(rig, 1.2, 3.2 - 6 * width)
        swing = np.sin(angle) * width
        drop = swing**2 * (0, -1.8, 0)
        other = centre + swing * (rig.rng.choice([1, 1, -1]), 0, 0) + drop if both else rig.now("left")
        rig.play(phase, right=centre + swing * (1, 0, 0) + drop, left=other)
    _lower(rig)


def _wave_whole_arms(rig: SkeletonRig, action: str) -> None:
    low, high = np.radians([rig.between(25, 115), rig.between(160, 200)])
    length = rig.between(0.42, 0.55)
    phase, angle = _bout(rig, 0.27 + 0.15 * low, 0.9 + 0.4 * low, longest=7)
    raised = low + (high - low) * (1 - np.cos(angle)) / 2
    hands = np.hstack([np.sin(raised), -np.cos(raised), 0.2 + 0 * raised]) * length
    start = rig.time
    rig.move(rig.between(0.2, 0.5), bow=(0.1, 0, 0), right=hands[0], left=hands[0], elbows=1)
    ready = rig.time + float((angle < 2.4 * np.pi).sum()) / RATE  # until they rise again, it might be a stretch
    rig.play(phase, right=hands, left=hands)
    rig.label(action, start, rig.time, ready)
    _lower(rig)


def clap(rig: SkeletonRig, action: str) -> None:
    wide = rig.chance(0.45)
    together = np.array([rig.between(-0.16, -0.1), rig.between(-0.25, 0.08), rig.between(0.18, 0.42)])
    opening = rig.between(0.25, 0.65) if wide else rig.between(0.05, 0.2)
    phase, angle = _bout(rig, *((0.5, 1.5) if wide else (1.6, 3.6)))
    apart = np.abs(np.cos(angle / 2)) ** rig.between(1, 2) * opening
    hands = together + apart * (1, 0, 0) - apart**2 * (0, 0, 0.6)
    if wide:  # the hands may sink as they part, and come back higher
        dip = np.maximum(np.sin(angle + np.pi), 0) * (0, -rig.between(0, 0.3), 0)
        hands += dip - apart * (0, rig.between(0, 0.2), 0)
    with rig.doing(action):
        rig.move(rig.between(0.3, 0.5), right=hands[0], left=hands[0])
        rig.play(phase, right=hands, left=hands)
    _lower(rig)


def _circle_whole_arm(rig: SkeletonRig, action: str) -> None:
    """From the hanging hand and back to it."""
    phase = rig.phase(rig.between(0.9, 1.9))
    angle = np.pi + np.pi * (phase + smoothstep(phase)) * (1 if action == "circle_clockwise" else -1)
    wide, high, risen = rig.between(0.22, 0.45), rig.between(0.1, 0.5), (1 + np.cos(angle)) / 2
    hand = np.hstack([np.sin(angle) * wide, risen * (high - HANGING[1]), np.sqrt(risen) * rig.between(0.1, 0.3)])
    with rig.doing(action):
        rig.play(phase, right=hand + rig.now("right") - risen * (rig.between(0, 0.15), 0, 0))


def circle(rig: SkeletonRig, action: str) -> None:
    if rig.chance(0.3):
        _circle_whole_arm(rig, action)
        return
    radius = rig.between(0.14, 0.33)
    centre = np.array([rig.between(-0.15, 0.12), rig.between(-0.05, 0.15), rig.between(0.25, 0.42)])
    phase = rig.phase(rig.between(0.9, 1.8))
    turns = (phase + smoothstep(phase)) / 2 * rig.between(0.97, 1.15)
    first = rig.rng.choice([0, 0, np.pi, rig.between(0, 2 * np.pi)])
    angle = first + 2 * np.pi * turns * (1 if action == "circle_clockwise" else -1)
    path = centre + np.hstack([np.sin(angle) * rig.between(0.8, 1.2), np.cos(angle), 0 * angle]) * radius
    with _drawing(rig, action, path[0]):
        rig.play(phase, right=path)


def push(rig: SkeletonRig, action: str) -> None:
    height = rig.between(-0.12, 0.08)
    drawn = (rig.between(-0.03, 0.1), height, rig.between(0.14, 0.22))
    out = (rig.between(-0.12, 0.06), height + rig.between(0, 0.1), 0.54)
    with rig.doing(action):
        rig.move(rig.between(0.3, 0.7), right=drawn, left=drawn)
        rig.hold(0, 0.25)
        rig.move(rig.between(0.25, 0.55), right=out, left=out, lean=rig.between(0, 7))
        rig.hold(0, 0.35)
        after = drawn if rig.chance(0.5) else HANGING
        rig.move(rig.between(0.35, 0.6), right=after, left=after, lean=0)
    rig.hold(0, 0.4)
    _lower(rig)


def box(rig: SkeletonRig, action: str) -> None:
    guard = np.array([rig.between(-0.1, 0.02), rig.between(-0.22, 0.08), rig.between(0.12, 0.26)])
    hit = np.array([rig.between(-0.18, -0.02), rig.between(-0.1, 0.15), rig.between(0.46, 0.56)])
    phase, angle = _bout(rig, 0.6, 1.6, longest=6)
    overlap = rig.between(0, 1)  # one fist may leave while the other is still coming back
    right, left = (np.clip((sign * np.sin(angle) + overlap) / (1 + overlap), 0, 1) ** 1.5 for sign in (1, -1))
    if rig.chance(0.2):
        right, left = np.maximum(right, left), 0 * left
    with rig.doing(action):
        rig.move(rig.between(0.25, 0.45), right=guard, left=guard)
        twist = (right - left) * rig.between(3, 28)
        rig.play(phase, right=guard + (hit - guard) * right, left=guard + (hit - guard) * left, twist=twist)
    _lower(rig)


GESTURES = {
    "swipe_left": swipe,
    "swipe_right": swipe,
    "swipe_up": swipe_vertically,
    "swipe_down": swipe_vertically,
    "raise_hand": raise_hand,
    "wave": wave,
    "two_hand_wave": wave,
    "clap": clap,
    "circle_clockwise": circle,
    "circle_counterclockwise": circle,
    "push": push,
    "boxing": box,
}
