"""Measures of a pose in the image: its scale, its outline and which way up it is."""

import cv2
import numpy as np

from actspot.core.arrays import Floats
from actspot.core.records import Landmarks
from actspot.core.skeleton import HEAD, HIPS, SHOULDER_WIDTH, SHOULDERS, TORSO

_FLESH = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)], np.float32) * 0.13  # metres around each joint
_UPPER_BODY = [HEAD, *SHOULDERS]


def trunk(landmarks: Landmarks) -> complex:
    """From the shoulders to the hips, as x + iy."""
    (x, y), (other_x, other_y) = (landmarks.pixels[HIPS] - landmarks.pixels[SHOULDERS]).tolist()
    return complex(x + other_x, y + other_y) / 2


def shoulder_line(landmarks: Landmarks) -> complex:
    """From the right shoulder to the left, as x + iy."""
    left, right = landmarks.pixels[SHOULDERS].tolist()
    return complex(*left) - complex(*right)


def pixels_per_metre(landmarks: Landmarks) -> float:
    return max(abs(shoulder_line(landmarks)) / SHOULDER_WIDTH, abs(trunk(landmarks)) / TORSO, 1)


def is_upright(landmarks: Landmarks) -> bool:
    """Whether the trunk is near vertical, and not much foreshortened."""
    down = trunk(landmarks)
    return down.imag > max(1.2 * abs(down.real), 0.6 * TORSO * pixels_per_metre(landmarks))


def turns_to_upright(landmarks: Landmarks) -> int:
    """The quarter turns anticlockwise that would stand this pose up: 0, 1 or -1 if it lies, 2 if it is upside down."""
    down = trunk(landmarks)
    if abs(down.real) > abs(down.imag):
        return 1 if down.real < 0 else -1
    return 0 if down.imag >= 0 else 2


def is_lying(landmarks: Landmarks) -> bool:
    return turns_to_upright(landmarks) % 2 == 1


def distance(one: Landmarks, other: Landmarks) -> float:
    """Between two upper bodies, roughly in metres."""
    gap = np.linalg.norm((one.pixels[_UPPER_BODY] - other.pixels[_UPPER_BODY]).mean(0))
    return float(gap) / max(pixels_per_metre(one), pixels_per_metre(other))


def outline(landmarks: Landmarks) -> Floats:
    """The convex hull of the body with its flesh."""
    corners = landmarks.pixels[:, None] + _FLESH * pixels_per_metre(landmarks)
    return np.asarray(cv2.convexHull(corners.reshape(-1, 2))[:, 0], np.float32)
