"""Joint features in order of time: body-centred places, movement, angles and displacement histograms.

Joints come from MediaPipe in the image plane or from the depth network in space, in any unit, with x to the viewer's
right, y up and z towards the viewer. They are centred on the shoulders, which even a laptop's camera sees, and scaled
by the body's size.
"""

import numpy as np
from numpy.typing import NDArray

from actspot.core.arrays import Floats
from actspot.core.jit import kernel
from actspot.core.skeleton import BONE_LENGTHS, BONES, JOINT_COUNT
from actspot.features.joints_v2 import ADDED_FEATURES, STATE_SHAPE, add_features, face_camera

_BONES, _LENGTHS = np.array(BONES), np.array(BONE_LENGTHS)
_NARROW_BONE = BONES.index((7, 8))  # too short to tell the body's size
_ANGLES = np.array([(1, 3, 5), (2, 4, 6), (3, 1, 7), (4, 2, 8), (1, 7, 9), (2, 8, 10), (7, 9, 11), (8, 10, 12)])
_ENDS = np.array([5, 6, 11, 12])  # wrists and ankles, whose displacements go into histograms
_DIRECTIONS = 8
_WINDOW = 12  # ticks in a histogram
_HISTOGRAM = len(_ENDS) * _DIRECTIONS

_MOVES = 3 * JOINT_COUNT  # where each group starts, after the places
_SEEN = 2 * _MOVES
_BODY = _SEEN + JOINT_COUNT
_BENDS = _BODY + 9
_HISTOGRAMS = _BENDS + len(_ANGLES)
_VERSION_1 = _HISTOGRAMS + _HISTOGRAM
FEATURE_COUNTS = {1: _VERSION_1, 2: _VERSION_1 + ADDED_FEATURES}  # by version; a released one never changes
LATEST = max(FEATURE_COUNTS)
FEATURES = FEATURE_COUNTS[LATEST]

_SIZE_RATE = 0.06  # a tick's weight in the body's size
_REST_RATE = 0.02  # a tick's weight in where the shoulders usually are
_CUT = 0.6  # metres in a tick: no body moves so fast, so the image was cut


class JointFeatures:
    """Follows one person. Feed it a tick at a time or many at once: the result is the same."""

    def __init__(self, *, spatial: bool, version: int = LATEST) -> None:
        self._spatial, self._version = spatial, version
        self._added, self._previous = np.zeros(STATE_SHAPE), np.zeros((JOINT_COUNT, 2), np.float32)
        self._body = np.zeros((3, 3))  # size, ticks in a row and ticks in all; shoulders; their offset from rest
        self._places = np.zeros((JOINT_COUNT, 4))  # the last tick's, and whether each was seen
        self._steps = np.zeros((_WINDOW, _HISTOGRAM), np.float32)

    def push(self, joints: Floats, visible: NDArray[np.bool_]) -> Floats:
        """(T, FEATURES) from (T, 13, 3) joints and their (T, 13) visibility. Image-plane joints have z = 0."""
        joints, visible = np.array(joints, np.float32, order="C"), np.array(visible, order="C")
        if self._version > 1 and not self._spatial:
            face_camera(joints, visible, self._previous)
        features = np.zeros((len(joints), FEATURE_COUNTS[self._version]), np.float32)
        sizes = _extract(joints, visible, self._spatial, self._body, self._places, self._steps, features)
        if self._version > 1:
            add_features(joints, visible, sizes, self._added, features[:, _VERSION_1:])
        return features


def ground_speed(features: Floats) -> Floats:
    """For each tick, the metres that the body moved across the floor, as far as the stream can see."""
    across, along = (np.arctanh(np.clip(features[:, _BODY + axis] / 2, -0.999, 0.999)) / 10 for axis in (0, 2))
    return np.asarray(np.hypot(across, along))


@kernel
def _extract(
    joints: Floats,
    visible: NDArray[np.bool_],
    spatial: bool,
    body: NDArray[np.float64],
    places: NDArray[np.float64],
    steps: Floats,
    features: Floats,
) -> Floats:
    """Fill in version 1's features. Returns the body's size at each tick, or 0 where it is not seen."""
    sizes = np.zeros(len(joints), np.float32)
    for tick in range(len(joints)):
        row, pose, seen = features[tick], joints[tick], visible[tick]
        step = steps[int(body[0, 2]) % _WINDOW]
        step[:] = 0
        body[0, 2] += 1
        size = _apparent_size(pose, seen)
        if not (seen[1] or seen[2]) or not size > 0:
            body[0, 1] = 0
            places[:, 3] = 0
            continue
        _follow_body(pose, size, body, places, row)
        sizes[tick], row[_BODY + 8] = body[0, 0], spatial
        _place_joints(pose, seen, body, places, row)
        for index in range(len(_ANGLES)):
            outer, corner, inner = _ANGLES[index, 0], _ANGLES[index, 1], _ANGLES[index, 2]
            if seen[outer] and seen[corner] and seen[inner]:
                row[_BENDS + index] = _cosine(pose, outer, corner, inner)
        _bin_displacements(row, step)
        for earlier in range(_WINDOW):
            for index in range(_HISTOGRAM):
                row[_HISTOGRAMS + index] += steps[earlier, index]
    return sizes


@kernel
def _distance(pose: Floats, first: int, second: int) -> float:
    total = 0.0
    for axis in range(3):
        total += (pose[first, axis] - pose[second, axis]) ** 2
    return float(np.sqrt(total))


@kernel
def _cosine(pose: Floats, outer: int, corner: int, inner: int) -> float:
    one, other, across = _distance(pose, outer, corner), _distance(pose, inner, corner), _distance(pose, outer, inner)
    return (one**2 + other**2 - across**2) / (2 * one * other + 1e-9)


@kernel
def _apparent_size(pose: Floats, seen: NDArray[np.bool_]) -> float:
    """Units per metre. Foreshortening only ever shrinks a bone, so the longest-looking ones count most."""
    total = weights = 0.0
    for bone in range(len(_BONES)):
        first, second = _BONES[bone, 0], _BONES[bone, 1]
        if bone == 0 or (bone != _NARROW_BONE and seen[first] and seen[second]):
            ratio = _distance(pose, first, second) / _LENGTHS[bone]
            weight = ratio**4 * _LENGTHS[bone] ** 2
            total += weight * ratio
            weights += weight
    return total / weights if weights > 0 else 0.0


@kernel
def _follow_body(
    pose: Floats, size: float, body: NDArray[np.float64], places: NDArray[np.float64], row: Floats
) -> None:
    """The body's own movement: the shoulders' step, their offset from rest, and growth in the image."""
    jump = 0.0
    for axis in range(3):
        jump = max(jump, abs((pose[1, axis] + pose[2, axis]) / 2 - body[1, axis]))
    if body[0, 1] == 0 or jump > _CUT * body[0, 0]:
        body[0, 0], body[0, 1] = size, 0
        for axis in range(3):  # assigning an array would take numba two seconds more to compile
            body[1, axis] = (pose[1, axis] + pose[2, axis]) / 2
        body[2] = 0
        places[:, 3] = 0
    body[0, 1] += 1
    body[0, 0] += (size - body[0, 0]) * max(_SIZE_RATE, 1 / body[0, 1])
    for axis in range(3):
        shoulders = (pose[1, axis] + pose[2, axis]) / 2
        move = (shoulders - body[1, axis]) / body[0, 0]
        body[1, axis] = shoulders
        body[2, axis] = (body[2, axis] + move) * (1 - _REST_RATE)
        row[_BODY + axis] = 2 * np.tanh(move * 10)
        row[_BODY + 3 + axis] = 2 * np.tanh(body[2, axis] * 1.5)
    row[_BODY + 6] = np.tanh(np.log(size / body[0, 0]) * 5)
    row[_BODY + 7] = body[0, 1] > 1


@kernel
def _place_joints(
    pose: Floats, seen: NDArray[np.bool_], body: NDArray[np.float64], places: NDArray[np.float64], row: Floats
) -> None:
    for joint in range(JOINT_COUNT):
        if seen[joint]:
            row[_SEEN + joint] = 1
            for axis in range(3):
                place = min(max((pose[joint, axis] - body[1, axis]) / body[0, 0], -2.0), 2.0)
                row[3 * joint + axis] = place * 2.5
                if places[joint, 3]:
                    row[_MOVES + 3 * joint + axis] = 2.5 * np.tanh((place - places[joint, axis]) * 5)
                places[joint, axis] = place
        places[joint, 3] = seen[joint]


@kernel
def _bin_displacements(row: Floats, step: Floats) -> None:
    """Share each end's displacement between the two nearest directions in the image plane."""
    for index in range(len(_ENDS)):
        right, up = row[_MOVES + 3 * _ENDS[index]], row[_MOVES + 3 * _ENDS[index] + 1]
        turn = (np.arctan2(up, right) / (2 * np.pi) + 1) * _DIRECTIONS
        length, share = np.hypot(right, up) * 0.3, turn - int(turn)
        step[index * _DIRECTIONS + int(turn) % _DIRECTIONS] += length * (1 - share)
        step[index * _DIRECTIONS + (int(turn) + 1) % _DIRECTIONS] += length * share
