"""Measures of a pose in the image: its scale, its outline and which way up it is."""

import cv2
import numpy as np

from actspot.core.arrays import Floats
from actspot.core.records import Landmarks
from actspot.core.skeleton import BONES, HEAD, HIPS, SHOULDER_WIDTH, SHOULDERS, TORSO

_FLESH = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)], np.float32) * 0.13  # metres around each joint
_UPPER_BODY = [HEAD, *SHOULDERS]


def _points(landmarks: Landmarks, joints: list[int]) -> list[complex]:
    """As x + iy: on so few numbers, plain Python is several times as fast as NumPy."""
    return [complex(landmarks.pixels.item(joint, 0), landmarks.pixels.item(joint, 1)) for joint in joints]


def trunk(landmarks: Landmarks) -> complex:
    """From the shoulders to the hips, as x + iy."""
    return (sum(_points(landmarks, HIPS)) - sum(_points(landmarks, SHOULDERS))) / 2


def shoulder_line(landmarks: Landmarks) -> complex:
    """From the right shoulder to the left, as x + iy."""
    left, right = _points(landmarks, SHOULDERS)
    return left - right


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
    gap = abs(sum(_points(one, _UPPER_BODY)) - sum(_points(other, _UPPER_BODY))) / len(_UPPER_BODY)
    return gap / max(pixels_per_metre(one), pixels_per_metre(other))


def along_bones(landmarks: Landmarks) -> Floats:
    """(N, 2) points, spread evenly over each bone."""
    start, end = landmarks.pixels[np.transpose(BONES)]
    return np.linspace(start, end, 6, dtype=np.float32).reshape(-1, 2)


def outline(landmarks: Landmarks) -> Floats:
    """The convex hull of the body with its flesh."""
    corners = landmarks.pixels[:, None] + _FLESH * pixels_per_metre(landmarks)
    return np.asarray(cv2.convexHull(corners.reshape(-1, 2))[:, 0], np.float32)
