"""What version 2 adds to the joint features: bone directions, small hand movements, and a memory that outlasts gaps.

Version 1 starts afresh whenever someone is lost, which is just when they fall.
"""

import numpy as np
from numpy.typing import NDArray

from actspot.core.arrays import Floats
from actspot.core.jit import kernel

# The limbs' bones, the two sides of the torso, and the shoulders.
_BONES = np.array([(1, 3), (2, 4), (3, 5), (4, 6), (7, 9), (8, 10), (9, 11), (10, 12), (1, 7), (2, 8), (1, 2)])
_ARM_JOINTS, _LEG_JOINTS = np.array([3, 4, 5, 6]), np.array([7, 8, 11, 12])
_REST_RATES = np.array([0.03, 0.006])  # a tick's weight in where the shoulders usually are: over 2 s and over 11 s
_SIZE_RATE, _ARM_RATE, _LEG_RATE = 0.01, 0.25, 0.1
_LONGEST_GAP = 45  # ticks
_CUT = 1.0  # metres in a tick

_OFFSETS = 3 * len(_BONES)  # where each group starts, after the bones
_GROWTH = _OFFSETS + 3 * len(_REST_RATES)
_ARMS = _GROWTH + 1
_HANDS = _ARMS + 3 * len(_ARM_JOINTS)
_LEGS = _HANDS + 7
ADDED_FEATURES = _LEGS + len(_LEG_JOINTS)

# Rows of the state: size, ticks seen and ticks unseen; the shoulders; their offsets; each joint's recent position.
_BODY, _SHOULDERS, _REST, _RECENT = 0, 1, 2, 4
STATE_SHAPE = (_RECENT + 13, 4)


@kernel
def face_camera(joints: Floats, visible: NDArray[np.bool_], previous: Floats) -> None:
    """Exchange left and right, in place, where a pose in the image plane has its back to the camera.

    MediaPipe flips between the two when it sees no face. From the side, or lying, the pose nearer the `previous` wins.
    """
    for tick in range(len(joints)):
        pose, seen = joints[tick], visible[tick]
        across = pose[1, 0] - pose[2, 0]
        down = (pose[1, 1] + pose[2, 1] - pose[7, 1] - pose[8, 1]) / 2 if seen[7] or seen[8] else abs(across)
        exchange = across < 0
        if not (down > 0.4 * abs(across) and abs(across) > 0.2 * down and abs(across) > abs(pose[1, 1] - pose[2, 1])):
            kept = exchanged = 0.0
            for joint in range(1, 7):
                other = joint + 1 if joint % 2 else joint - 1
                for axis in range(2):
                    kept += abs(pose[joint, axis] - previous[joint, axis])
                    exchanged += abs(pose[other, axis] - previous[joint, axis])
            exchange = exchanged < 0.8 * kept
        for left in range(1, 13 if exchange else 0, 2):
            seen[left], seen[left + 1] = seen[left + 1], seen[left]
            for axis in range(2):
                pose[left, axis], pose[left + 1, axis] = pose[left + 1, axis], pose[left, axis]
        for joint in range(1, 7):
            previous[joint, 0], previous[joint, 1] = pose[joint, 0], pose[joint, 1]


@kernel
def add_features(
    joints: Floats, visible: NDArray[np.bool_], sizes: Floats, state: NDArray[np.float64], features: Floats
) -> None:
    """Fill in (T, ADDED_FEATURES). `sizes` is the body's apparent size, or 0 while it is not seen."""
    for tick in range(len(joints)):
        pose, seen, row = joints[tick], visible[tick], features[tick]
        if sizes[tick] <= 0:
            state[_BODY, 2] += 1
            state[_RECENT:, 3] = 0
            continue
        _follow_shoulders(pose, sizes[tick], state, row)
        size = sizes[tick]
        for bone in range(len(_BONES)):
            first, second = _BONES[bone, 0], _BONES[bone, 1]
            if seen[first] and seen[second]:
                length = _distance(pose, first, second) + 0.04 * size  # a bone seen end on has no direction
                for axis in range(3):
                    row[3 * bone + axis] = 1.5 * (pose[second, axis] - pose[first, axis]) / length
        _follow_arms(pose, seen, size, state, row)
        for index in range(len(_LEG_JOINTS)):  # how far hips and feet have just risen, as in a hop
            joint = _LEG_JOINTS[index]
            recent = state[_RECENT + joint]
            rise = pose[joint, 1] - recent[1] if seen[joint] and recent[3] else 0.0
            row[_LEGS + index] = 2 * np.tanh(6 * rise / size)
            recent[1], recent[3] = pose[joint, 1] - rise * (1 - _LEG_RATE), seen[joint]


@kernel
def _distance(pose: Floats, first: int, second: int) -> float:
    x, y, z = pose[first, 0] - pose[second, 0], pose[first, 1] - pose[second, 1], pose[first, 2] - pose[second, 2]
    return float(np.sqrt(x * x + y * y + z * z))


@kernel
def _follow_shoulders(pose: Floats, size: float, state: NDArray[np.float64], row: Floats) -> None:
    jump = 0.0
    for axis in range(3):
        jump = max(jump, abs((pose[1, axis] + pose[2, axis]) / 2 - state[_SHOULDERS, axis]))
    gap = state[_BODY, 2]
    afresh = state[_BODY, 1] == 0 or gap > _LONGEST_GAP or (gap == 0 and jump > _CUT * state[_BODY, 0])
    if afresh:
        state[:] = 0
    state[_BODY, 1], state[_BODY, 2] = state[_BODY, 1] + 1, 0
    state[_BODY, 0] += (size - state[_BODY, 0]) * max(_SIZE_RATE, 1 / state[_BODY, 1])
    row[_GROWTH] = 2 * np.tanh(2 * np.log(size / state[_BODY, 0]))
    for axis in range(3):
        shoulders = (pose[1, axis] + pose[2, axis]) / 2
        move = 0.0 if afresh else (shoulders - state[_SHOULDERS, axis]) / state[_BODY, 0]
        state[_SHOULDERS, axis] = shoulders
        for index in range(len(_REST_RATES)):
            state[_REST + index, axis] = (state[_REST + index, axis] + move) * (1 - _REST_RATES[index])
            row[_OFFSETS + 3 * index + axis] = 2.5 * np.tanh(state[_REST + index, axis])


@kernel
def _follow_arms(pose: Floats, seen: NDArray[np.bool_], size: float, state: NDArray[np.float64], row: Floats) -> None:
    """Each joint's offset from where it has just been, which magnifies a small wave; and where the hands are."""
    for index in range(len(_ARM_JOINTS)):
        joint = _ARM_JOINTS[index]
        recent, energy = state[_RECENT + joint], 0.0
        for axis in range(3):
            position = (pose[joint, axis] - state[_SHOULDERS, axis]) / size
            offset = position - recent[axis] if seen[joint] and recent[3] else 0.0
            row[_ARMS + 3 * index + axis] = 2 * np.tanh(9 * offset)
            recent[axis], energy = position - offset * (1 - _ARM_RATE), energy + offset**2
        recent[3] = seen[joint]
        if index >= 2 and seen[joint]:
            row[_HANDS + index - 2] = 2 * np.tanh(5 * np.sqrt(energy))
            row[_HANDS + index] = 3 * np.exp(-4 * _distance(pose, joint, 0) / size) if seen[0] else 0
            row[_HANDS + index + 2] = 1.5 * np.tanh(6 * (pose[joint, 1] - pose[0, 1]) / size) if seen[0] else 0
    if seen[5] and seen[6]:
        row[_HANDS + 6] = 3 * np.exp(-4 * _distance(pose, 5, 6) / size)
