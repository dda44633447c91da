"""Keypoints as postures that can be compared between people and cameras, and where their movements lie."""

import numpy as np
from numpy.typing import NDArray

from actspot.core import skeleton
from actspot.core.actions import TICK_RATE
from actspot.core.arrays import Floats
from actspot.core.jit import kernel
from actspot.core.skeleton import ANKLES, ELBOWS, HEAD, HIPS, JOINT_COUNT, KNEES, OTHER_SIDE, SHOULDERS, WRISTS
from actspot.model.takes import KeypointTrack

# A posture has the 13 joints, in metres: arms from their shoulder, legs from their hip, and the rest from the neck.
# After them comes the neck's own position in the room.
NECK = JOINT_COUNT
ARMS, LEGS = ELBOWS + WRISTS, KNEES + ANKLES
STANDING = np.zeros((JOINT_COUNT + 1, 3), np.float32)
STANDING[HEAD, 1] = 0.22
STANDING[SHOULDERS, 0] = skeleton.SHOULDER_WIDTH / 2, -skeleton.SHOULDER_WIDTH / 2
STANDING[HIPS, :2] = (skeleton.HIP_WIDTH / 2, -skeleton.TORSO), (-skeleton.HIP_WIDTH / 2, -skeleton.TORSO)
STANDING[ELBOWS, :2] = (0.04, -skeleton.UPPER_ARM), (-0.04, -skeleton.UPPER_ARM)
STANDING[WRISTS, :2] = (0.05, -0.57), (-0.05, -0.57)
STANDING[KNEES, 1], STANDING[ANKLES, 1] = -skeleton.THIGH, -skeleton.THIGH - skeleton.SHIN

STILL = 0.16  # metres a second: a pose estimator's jitter stays below this
SPEED_LAG = 2  # ticks: a tick's speed also depends on so many later ones
MOVING_SHARE = 0.2  # of a movement's top speed
_LOW = -0.15  # metres from the shoulder: a hand that was lost below this has dropped out of the image
_PAUSE = round(0.8 * TICK_RATE)  # ticks of stillness that part one movement from the next
_SIZE_RATE = 0.05  # a tick's weight in the body's size
_SMOOTHING = 0.65  # a tick's weight in a joint's position
_FADE = 0.25  # of the way to rest that a lost joint goes in a tick: one that drops out briefly is still placed well
_PARENTS = np.array([-1, -1, -1, 1, 2, 1, 2, -1, -1, 7, 8, 7, 8])


class PostureFilter:
    """Turns one person's keypoints into postures, as they come. What is out of view is taken to be at rest."""

    def __init__(self) -> None:
        self._state = np.zeros(JOINT_COUNT + 5)  # each joint's weight; the neck; the body's size; ticks seen
        self._latest = STANDING.copy()

    def push(self, track: KeypointTrack) -> Floats:
        """(ticks, 14, 3). While the person is out of view, the last posture is repeated."""
        joints, visible = np.ascontiguousarray(track.joints, np.float32), np.ascontiguousarray(track.visible)
        return _postures(joints, visible, body_sizes(track), self._state, self._latest)


def postures(track: KeypointTrack) -> Floats:
    """Of a whole track."""
    poses, first = PostureFilter().push(track), in_view(track).argmax()
    poses[:first] = poses[first]
    return poses


def in_view(track: KeypointTrack) -> NDArray[np.bool_]:
    return np.asarray(track.visible[:, 1] | track.visible[:, 2])


def body_sizes(track: KeypointTrack) -> Floats:
    """Units a metre at each tick. Turning or bending only ever shortens the trunk, so its longer measure counts."""
    joints, visible = track
    across, down = joints[:, 1] - joints[:, 2], (joints[:, 1] + joints[:, 2] - joints[:, 7] - joints[:, 8]) / 2
    width = np.sqrt((across * across).sum(1)) / skeleton.SHOULDER_WIDTH
    height = np.sqrt((down * down).sum(1)) / skeleton.TORSO * (visible[:, 7] | visible[:, 8])
    return np.asarray(np.maximum(np.maximum(width, height), 1e-6), np.float32)


def mirrored(poses: Floats) -> Floats:
    return np.asarray(poses[..., [*OTHER_SIDE, NECK], :] * np.array([-1, 1, 1], np.float32))


def skeletons(poses: Floats) -> Floats:
    """Postures as the 13 joints in a room."""
    joints = poses[..., :NECK, :] + poses[..., NECK:, :]
    joints[..., ARMS, :] += poses[..., SHOULDERS * 2, :]
    joints[..., LEGS, :] += poses[..., HIPS * 2, :]
    return joints


@kernel
def speeds(poses: Floats) -> Floats:
    """Of the fastest joint at each tick, in metres a second, smoothed."""
    result, last = np.zeros(len(poses), np.float32), len(poses) - 1
    for tick in range(len(poses)):
        first, second, third, fourth = max(tick - 2, 0), max(tick - 1, 0), min(tick + 1, last), min(tick + 2, last)
        for joint in range(NECK + 1):
            square = 0.0
            for axis in range(3):
                near = poses[third, joint, axis] - poses[second, joint, axis]
                square += (1.5 * near + poses[fourth, joint, axis] - poses[first, joint, axis]) ** 2
            result[tick] = max(result[tick], np.sqrt(square) * TICK_RATE / 7)
    return result


def main_movement(poses: Floats) -> slice | None:
    """The largest movement, without the rest and the fidgeting around it."""
    speed = speeds(poses)
    moving = np.flatnonzero(speed > max(MOVING_SHARE * float(np.sort(speed)[-6:].mean()), STILL))
    if not len(moving):
        return None
    bursts = np.split(moving, np.flatnonzero(np.diff(moving) > _PAUSE) + 1)
    travels = [speed[burst].sum() for burst in bursts]
    # A movement may have a long pause in it, such as between raising an arm and lowering it.
    large = [burst for burst, travel in zip(bursts, travels, strict=True) if travel > 0.4 * max(travels)]
    return slice(int(large[0][0]), int(large[-1][-1]) + 1)


@kernel
def _postures(
    joints: Floats, visible: NDArray[np.bool_], sizes: Floats, state: NDArray[np.float64], latest: Floats
) -> Floats:
    poses = np.empty((len(joints), NECK + 1, 3), np.float32)
    for tick in range(len(joints)):
        points, seen = joints[tick], visible[tick]
        if seen[1] or seen[2]:
            state[-1] += 1
            state[-2] += (sizes[tick] - state[-2]) * max(_SIZE_RATE, 1 / state[-1])
            size, is_first = state[-2], state[-1] == 1
            for axis in range(3):
                neck = (points[1, axis] + points[2, axis]) / 2
                latest[NECK, axis] += 0 if is_first else (neck - state[NECK + axis]) / size
                state[NECK + axis] = neck
            for joint in range(NECK):
                parent, known = _PARENTS[joint], joint < 3 or seen[joint]
                if parent in (1, 2):  # an elbow goes with its wrist
                    known = seen[parent + 4] or points[parent + 4, 1] - points[parent, 1] > _LOW * size
                elif parent > 0:
                    known = known and seen[parent]
                step = 1.0 if is_first else _FADE
                state[joint] = min(state[joint] + 2 * step, 1.0) if known else max(state[joint] - step, 0.0)
                for axis in range(3):
                    origin = state[NECK + axis] if parent < 0 else points[parent, axis]
                    offset = (points[joint, axis] - origin) / size - STANDING[joint, axis]
                    target = STANDING[joint, axis] + min(max(offset, -2.0), 2.0) * state[joint]
                    latest[joint, axis] += (target - latest[joint, axis]) * (1.0 if is_first else _SMOOTHING)
        for joint in range(NECK + 1):
            for axis in range(3):
                poses[tick, joint, axis] = latest[joint, axis]
    return poses
