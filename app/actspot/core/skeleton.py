"""The 13 joints that MediaPipe and every training set share. Left and right are the performer's.

A "wrist" is taken at the heel of the palm, so that a wave of the hand alone moves it too.
"""

import numpy as np

from actspot.core.arrays import Floats

JOINTS = (
    "head",
    "left_shoulder",
    "right_shoulder",
    "left_elbow",
    "right_elbow",
    "left_wrist",
    "right_wrist",
    "left_hip",
    "right_hip",
    "left_knee",
    "right_knee",
    "left_ankle",
    "right_ankle",
)
JOINT_COUNT = len(JOINTS)
HEAD = 0
SHOULDERS, ELBOWS, WRISTS, HIPS, KNEES, ANKLES = ([left, left + 1] for left in range(1, JOINT_COUNT, 2))
OTHER_SIDE = [0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11]
BONES = ((1, 2), (1, 3), (3, 5), (2, 4), (4, 6), (1, 7), (2, 8), (7, 8), (7, 9), (9, 11), (8, 10), (10, 12))

# An average adult, in metres, with the joints where MediaPipe puts them.
SHOULDER_WIDTH, UPPER_ARM, FOREARM, TORSO, HIP_WIDTH, THIGH, SHIN = 0.37, 0.29, 0.30, 0.53, 0.21, 0.43, 0.39
ANKLE_HEIGHT = 0.08
BONE_LENGTHS = (SHOULDER_WIDTH, *(UPPER_ARM, FOREARM) * 2, TORSO, TORSO, HIP_WIDTH, *(THIGH, SHIN) * 2)

MIN_VISIBILITY = 0.2  # of an estimator's score. It is low, because a limb behind the body is still placed well
Y_UP = np.array([(1, 0, 0), (0, -1, 0)], np.float32)  # the matrix from pixels to a body's three axes
_PALM = 0.18  # of the forearm's length, from the wrist to where we take it
_IN_COCO = [0, *range(5, 17)]
_IN_MEDIAPIPE = [0, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28]
_MEDIAPIPE_LITTLE_FINGERS, _MEDIAPIPE_INDEX_FINGERS = [17, 18], [19, 20]


def from_mediapipe(points: Floats, visibility: Floats) -> tuple[Floats, Floats]:
    """Our joints, of MediaPipe's (..., 33, axes) points and their (..., 33) scores."""
    joints = points[..., _IN_MEDIAPIPE, :]
    knuckles = (points[..., _MEDIAPIPE_LITTLE_FINGERS, :] + points[..., _MEDIAPIPE_INDEX_FINGERS, :]) / 2
    joints[..., WRISTS, :] += np.nan_to_num(0.6 * (knuckles - joints[..., WRISTS, :]))
    return joints, visibility[..., _IN_MEDIAPIPE]


def from_coco(points: Floats, visibility: Floats) -> tuple[Floats, Floats]:
    """Our joints, of COCO's 17. It has no hands, so each wrist is moved on along its forearm."""
    joints = points[..., _IN_COCO, :]
    joints[..., WRISTS, :] += np.nan_to_num(_PALM * (joints[..., WRISTS, :] - joints[..., ELBOWS, :]))
    return joints, visibility[..., _IN_COCO]
