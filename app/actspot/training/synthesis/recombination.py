"""New performances from the parts of recorded ones: one person's arms on another's body.

There are so few performers that a network can know each clip by how its idle limbs stand. Recombined clips leave it
only the limbs that do the action to go by.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from actspot.core.arrays import Floats
from actspot.core.skeleton import ANKLES, HIPS, KNEES, OTHER_SIDE, SHOULDERS, WRISTS
from actspot.training.catalogue import BUILT_IN
from actspot.training.motion import FLIP, RATE, Clip, WeakLabel, after_t_pose

_LONGEST = 10.0  # seconds
_IDLE_BODY, _IDLE_ARM = 0.17, 0.2  # metres within which they stay
# What one arm's action may be called when both arms do it.
_WITH_BOTH_ARMS = {"wave": ("two_hand_wave", "clap"), "boxing": ("boxing", "push"), "push": ("push",)}
_WITH_BOTH_ARMS |= dict.fromkeys(
    ("swipe_left", "swipe_right", "circle_clockwise", "circle_counterclockwise"), ("clap",)
)
# And what the arms of an action of the legs may be called alone.
_WITHOUT_LEGS = {"jumping_jack": ("two_hand_wave",), "pick_up_and_throw": ("throw",), "jog": ("boxing",)}


@dataclass(frozen=True)
class _Performance:
    """A clip, and which of its parts move."""

    clip: Clip
    body_moves: bool
    arms: tuple[bool, bool]  # whether the left and the right one move

    @property
    def actions(self) -> set[str]:
        named = {name for label in self.clip.weak_labels for name in (*label.right, *label.tolerated)}
        return named | {span.action for span in self.clip.spans}


def recombined(clips: Sequence[Clip], donors: Sequence[Clip], rng: np.random.Generator, each: int) -> Iterator[Clip]:
    """So many versions of each short clip in space, with the parts that do not matter taken from `donors`."""
    bodies = _standing_still(donors)
    idle_arms = [_arm(other.clip.joints, side) for other in bodies for side in (0, 1) if not other.arms[side]]
    silent = [other for other in bodies if not other.actions]
    for own in _performances(clips) * each if idle_arms and silent else ():
        joints = own.clip.joints.copy()
        if not own.body_moves:
            joints = _looped(bodies[rng.integers(len(bodies))].clip.joints, len(joints), rng)
            for side in (0, 1):
                if own.arms[side]:
                    _attach(joints, side, _arm(own.clip.joints, side))
                else:
                    _attach(joints, side, _looped(idle_arms[rng.integers(len(idle_arms))], len(joints), rng))
        elif not own.clip.spans and all(_is_of_the_legs(name) for name in own.actions):
            donor = _looped(silent[rng.integers(len(silent))].clip.joints, len(joints), rng)
            share = rng.uniform(0.3, 1)
            for side in (0, 1):
                _attach(joints, side, _arm(joints, side) * (1 - share) + _arm(donor, side) * share)
        yield replace(own.clip, joints=joints)


def with_both_arms(clips: Sequence[Clip], rng: np.random.Generator) -> Iterator[Clip]:
    """Movements of one arm, with the other doing the same or something else. Hardly any of these is an action."""
    single = [each for each in _standing_still(clips) if sum(each.arms) == 1]
    silent = [each for each in single if not each.actions]
    for own in single:
        joints, side = own.clip.joints.copy(), own.arms.index(True)
        if own.actions or rng.random() < 0.6:
            lagged = np.clip(np.arange(len(joints)) + rng.integers(-4, 5), 0, len(joints) - 1)
            _attach(joints, 1 - side, _arm(joints, side)[lagged])
        else:
            other = silent[rng.integers(len(silent))]
            _attach(joints, 1 - side, _looped(_arm(other.clip.joints, other.arms.index(True)), len(joints), rng))
        yield _as_no_action(own, joints, _WITH_BOTH_ARMS)


def without_legs(clips: Sequence[Clip], donors: Sequence[Clip], rng: np.random.Generator) -> Iterator[Clip]:
    """The arms of an action of the legs, on someone who stands still. That is not the action."""
    bodies = _standing_still(donors)
    for own in _performances(clips) if bodies else ():
        if any(own.arms) and own.actions and all(BUILT_IN[name].needs_legs for name in own.actions):
            joints = _looped(bodies[rng.integers(len(bodies))].clip.joints, len(own.clip.joints), rng)
            for side in (0, 1):
                _attach(joints, side, _arm(own.clip.joints, side))
            yield _as_no_action(own, joints, _WITHOUT_LEGS)


def _as_no_action(own: _Performance, joints: Floats, may_become: Mapping[str, tuple[str, ...]]) -> Clip:
    tolerated = tuple(name for action in sorted(own.actions) for name in may_become.get(action, ()))
    return replace(own.clip, joints=joints, spans=(), weak_labels=(WeakLabel(0, own.clip.duration, (), tolerated),))


def _is_of_the_legs(name: str) -> bool:
    return BUILT_IN[name].needs_legs and not BUILT_IN[name].needs_arms


def _standing_still(clips: Sequence[Clip]) -> list[_Performance]:
    return [each for each in _performances(clips) if not each.body_moves]


def _performances(clips: Sequence[Clip]) -> list[_Performance]:
    found = []
    for whole in clips:
        if whole.visible is None and whole.duration < _LONGEST:
            clip = whole.cut(after_t_pose(whole.joints) / RATE, whole.duration) if whole.weak_labels else whole
            body = clip.joints[:, SHOULDERS + HIPS + KNEES + ANKLES]
            hands = _extent(clip.joints[:, WRISTS] - clip.joints[:, SHOULDERS]) > _IDLE_ARM
            if clip.joints[0, SHOULDERS, 1].min() > 1.15 and clip.duration > 1:  # they stand
                found.append(_Performance(clip, bool(_extent(body).max() > _IDLE_BODY), (hands[0], hands[1])))
    return found


def _extent(joints: Floats) -> Floats:
    """How far each joint moves, without a tracker's brief errors."""
    low, high = np.percentile(joints, (3, 97), axis=0)
    return np.asarray((high - low).max(-1))


def _arm(joints: Floats, side: int) -> Floats:
    """Elbow and wrist from the shoulder, as of a left arm."""
    joints = joints[:, OTHER_SIDE] * FLIP if side else joints
    return np.asarray(joints[:, [3, 5]] - joints[:, [1]])


def _attach(joints: Floats, side: int, arm: Floats) -> None:
    joints[:, [3 + side, 5 + side]] = joints[:, [1 + side]] + (arm * FLIP if side else arm)


def _looped(motion: Floats, frames: int, rng: np.random.Generator) -> Floats:
    """Played to and fro for so many frames."""
    period = 2 * (len(motion) - 1)
    index = (np.arange(frames) + rng.integers(len(motion) // 4 + 1)) % period
    return np.asarray(motion[np.minimum(index, period - index)])
