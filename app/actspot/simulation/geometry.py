"""Rotations, and a camera placed in a room. Room axes: x to the viewer's right, y up, z towards the viewer."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from actspot.core.arrays import Floats
from actspot.core.intrinsics import Intrinsics

X, Y, Z = range(3)


def rotation(axis: int, degrees: ArrayLike) -> Floats:
    """Right-handed rotation matrices (..., 3, 3) about one axis."""
    angle = np.radians(np.asarray(degrees, np.float32))
    matrix = np.zeros((*angle.shape, 3, 3), np.float32)
    first, second = (axis + 1) % 3, (axis + 2) % 3
    matrix[..., axis, axis] = 1
    matrix[..., first, first] = matrix[..., second, second] = np.cos(angle)
    matrix[..., second, first] = np.sin(angle)
    matrix[..., first, second] = -np.sin(angle)
    return matrix


def smoothstep(share: ArrayLike) -> Floats:
    """From 0 to 1, at rest at both ends."""
    clipped = np.clip(np.asarray(share, np.float32), 0, 1)
    return np.asarray(clipped * clipped * (3 - 2 * clipped), np.float32)


def sample(values: Floats, positions: ArrayLike) -> Floats:
    """Interpolate along the first axis, holding the ends."""
    clipped = np.clip(np.asarray(positions, np.float32), 0, len(values) - 1)
    before = clipped.astype(int)
    share = (clipped - before).astype(np.float32).reshape(clipped.shape + (1,) * (values.ndim - 1))
    return np.asarray(values[before] * (1 - share) + values[np.minimum(before + 1, len(values) - 1)] * share)


@dataclass(frozen=True)
class VirtualCamera:
    """A pinhole camera at a position in a simulated room."""

    intrinsics: Intrinsics
    position: Floats
    axes: Floats  # rows: the camera's right, down and forward directions in the room

    @classmethod
    def placed(
        cls, intrinsics: Intrinsics, distance: float, height: float, pitch: float, roll: float = 0.0
    ) -> "VirtualCamera":
        """In front of the room's origin, looking down by `pitch` degrees."""
        axes = rotation(Z, roll) @ rotation(X, pitch) @ np.diag(np.array([1, -1, -1], np.float32))
        return cls(intrinsics, np.array([0, height, distance], np.float32), axes)

    def see(self, points: Floats) -> Floats:
        """Room points in the camera's axes."""
        return np.asarray((points - self.position) @ self.axes.T, np.float32)
