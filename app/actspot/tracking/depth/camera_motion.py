"""Measures a depth camera's own movement by point-to-plane ICP on the background."""

import cv2
import numpy as np

from actspot.core.arrays import Floats
from actspot.core.intrinsics import Intrinsics
from actspot.tracking.depth.floor import surfaces
from actspot.tracking.depth.scene import Mask

_MIN_POINTS, _MAX_POINTS = 60, 300
_STILL_TICKS = 5  # between looks while the camera is still
_MOVING_TICKS = 8  # after a step, in which it is looked at in every tick
_GATES = (0.25, 0.15, 0.08, 0.05, 0.05)  # metres from its plane within which a point counts, in each iteration
_DAMPING = 0.02  # of the points: so that nothing is made of a direction that few surfaces show
_MIN_STEP = 0.012  # metres
_WIDESPREAD = 0.2  # the share of the surfaces that must move by so much: more than a door has
_GRAZING = 0.25  # a cosine. What is seen more nearly edge on is mostly the gap between a near and a far surface
_MIN_INLIERS = 0.5  # of the reference's points. With fewer, the image was cut or the room has changed


class DepthCameraMotion:
    """Compares each image with a reference, which is kept until the camera has moved, so that a slow drift adds up."""

    def __init__(self, intrinsics: Intrinsics) -> None:
        self._intrinsics = intrinsics
        self._points = self._normals = np.zeros((0, 3), np.float32)
        self._ticks = _MOVING_TICKS  # since the last step

    def update(self, metres: Floats, people: Mask) -> Floats | None:
        """The 4x4 motion of the room in the camera's axes, since the last that was returned. None if it is still."""
        self._ticks += 1
        if self._ticks > _MOVING_TICKS and self._ticks % _STILL_TICKS != 1:
            return None
        background = np.where(people, np.float32(0), metres)
        step, inliers = self._align(background) if len(self._points) >= _MIN_POINTS else (None, 0)
        if step is not None or inliers < _MIN_INLIERS:
            points, normals = surfaces(background, self._intrinsics.rays())
            facing = -(points * normals).sum(1) > _GRAZING * np.linalg.norm(points, axis=1)
            points, normals = points[facing], normals[facing]
            every = len(points) // _MAX_POINTS + 1
            self._points, self._normals = points[::every], normals[::every]
        if step is None or inliers < _MIN_INLIERS:
            return None
        self._ticks = 0
        return step

    def _align(self, background: Floats) -> tuple[Floats | None, float]:
        """The step, if there is one, and the share of the reference's points that it explains."""
        step, points, normals = np.eye(4, dtype=np.float32), self._points, self._normals
        for gate in _GATES:
            gaps = self._gaps(points, normals, background)
            near = np.abs(gaps) < gate
            weights = (1 - (gaps[near] / gate) ** 2) ** 2  # Tukey's
            jacobian = np.c_[np.cross(points, normals), normals][near]
            hessian = jacobian.T * weights @ jacobian + _DAMPING * len(points) * np.eye(6)
            twist = np.linalg.solve(hessian, jacobian.T @ (weights * gaps[near]))
            step[:3] = cv2.Rodrigues(twist[:3])[0] @ step[:3]
            step[:3, 3] += twist[3:]
            points, normals = self._points @ step[:3, :3].T + step[:3, 3], self._normals @ step[:3, :3].T
            if (np.abs(((points - self._points) * normals).sum(1)) > _MIN_STEP).mean() < _WIDESPREAD:
                return None, float(near.mean())
        return step, float(near.mean())

    def _gaps(self, points: Floats, normals: Floats, background: Floats) -> Floats:
        """From each point, along its normal, to what the camera now sees in its direction. Infinite if nothing."""
        pixels = np.rint(self._intrinsics.project(points)).astype(np.intp)
        inside = np.clip(pixels, 0, (self._intrinsics.width - 1, self._intrinsics.height - 1))
        column, row = inside.T
        seen = self._intrinsics.rays()[row, column] * background[row, column, None]
        valid = (seen[:, 2] > 0) & (pixels == inside).all(1)
        return np.asarray(np.where(valid, ((seen - points) * normals).sum(1), np.inf), np.float32)
