"""Which way is up, and where the floor is, from one depth image."""

from dataclasses import dataclass

import cv2
import numpy as np

from actspot.core.arrays import Floats

_CAMERA_UP = np.array([0, -1, 0], np.float32)
_MAX_TILT = 50  # degrees between the camera's up and the room's
_TRIALS = 48
_BLOCK = 4  # pixels averaged for a surface normal


@dataclass(frozen=True)
class FloorPlane:
    """The camera in the room, whose axes are x to the viewer's right, y up and z towards the viewer."""

    axes: Floats  # rows: the room's axes in the camera's
    height: float | None  # of the camera above the floor, if the floor is in view

    @classmethod
    def from_up(cls, up: Floats, height: float | None) -> "FloorPlane":
        right = np.cross(np.array([0, 0, 1], np.float32), up)
        right = right / np.linalg.norm(right) if right.any() else np.array([1, 0, 0])
        return cls(np.array([right, up, np.cross(right, up)], np.float32), height)

    def agrees_with(self, other: "FloorPlane") -> bool:
        if self.height is None or other.height is None:
            return self.height == other.height and bool(self.axes[1] @ other.axes[1] > np.cos(np.radians(3)))
        return abs(self.height - other.height) < 0.04 and bool(self.axes[1] @ other.axes[1] > np.cos(np.radians(1)))


def find_floor_plane(metres: Floats, rays: Floats, gravity_up: tuple[float, float, float] | None = None) -> FloorPlane:
    """The floor is the widest flat, roughly level surface with nothing under it. Failing that, walls are upright."""
    up: Floats = _CAMERA_UP if gravity_up is None else np.array(gravity_up, np.float32)
    points, normals = surfaces(metres, rays)
    rise = normals @ up
    horizontal = rise > np.cos(np.radians(_MAX_TILT if gravity_up is None else 25))
    floor = _widest_plane(points[horizontal], normals[horizontal], points)
    if floor is not None and floor[0] @ up > np.cos(np.radians(_MAX_TILT)) and floor[1] > 0.25:
        return FloorPlane.from_up(*floor)
    upright = np.abs(rise) < 0.6
    wall = _widest_plane(points[upright], normals[upright], points) if gravity_up is None else None
    if wall is not None and abs(wall[0] @ up) < 0.6:
        up = up - (up @ wall[0]) * wall[0]
    return FloorPlane.from_up(up / np.linalg.norm(up), None)


def surfaces(metres: Floats, rays: Floats) -> tuple[Floats, Floats]:
    """Points of a coarse grid, with unit normals that face the camera."""
    size = (max(metres.shape[1] // _BLOCK, 1), max(metres.shape[0] // _BLOCK, 1))
    measured = ((metres > 0) & (rays[..., 2] > 0)).astype(np.float32)
    sums = cv2.resize(np.dstack([rays * metres[..., None], measured]), size, interpolation=cv2.INTER_AREA)
    grid = np.where(sums[..., 3:] > 0.6, sums[..., :3] / np.maximum(sums[..., 3:], 0.6), np.nan)
    normals = np.cross(grid[2:, 1:-1] - grid[:-2, 1:-1], grid[1:-1, 2:] - grid[1:-1, :-2]).reshape(-1, 3)
    points, lengths = grid[1:-1, 1:-1].reshape(-1, 3), np.linalg.norm(normals, axis=1)
    valid = (lengths > 0) & np.isfinite(points[:, 2])
    return points[valid], normals[valid] / lengths[valid, None]


def _widest_plane(points: Floats, normals: Floats, scene: Floats) -> tuple[Floats, float] | None:
    """RANSAC. Returns the normal and the camera's distance from the plane."""
    min_inliers = max(20, len(scene) // 60)
    if len(points) < min_inliers:
        return None
    rng = np.random.default_rng(0)  # the same image always gives the same floor
    corners = points[rng.integers(len(points), size=(3, 4 * _TRIALS))]
    trials = np.cross(corners[1] - corners[0], corners[2] - corners[0])
    trials = np.concatenate([trials, normals[rng.integers(len(points), size=_TRIALS)]])
    anchors = np.concatenate([corners[0], corners[0, :_TRIALS]])
    trials = trials * -np.sign((trials * anchors).sum(1, keepdims=True))
    trials /= np.linalg.norm(trials, axis=1, keepdims=True) + 1e-9
    offsets = -(trials * anchors).sum(1)
    support = (np.abs(points @ trials.T + offsets) < 0.03) & (normals @ trials.T > 0.85)
    scores = support.sum(0) - 8 * (scene[::4] @ trials.T + offsets < -0.15).sum(0)
    best = int(scores.argmax())
    if scores[best] < min_inliers:
        return None
    inliers = support[:, best]
    for _ in range(2):
        middle = points[inliers].mean(0)
        normal = np.linalg.eigh(np.cov(points[inliers].T))[1][:, 0].astype(np.float32)
        normal *= -np.sign(normal @ middle)
        inliers = inliers & support[:, best] | (np.abs((points - middle) @ normal) < 0.025)
    return normal, float(-normal @ middle)
