"""A depth camera's lens: pixels to rays and back."""

from dataclasses import dataclass
from functools import lru_cache
from math import tan

import numpy as np

from actspot.core.arrays import Floats

NO_DISTORTION = (0.0,) * 8
KINECT_V1_FOCAL = 285.63  # pixels at 320x240: the camera of MSR Action3D, UTD-MHAD and UTKinect


@dataclass(frozen=True)
class Intrinsics:
    """Intrinsics in pixels. Camera axes are x right, y down and z away from the camera."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = NO_DISTORTION  # OpenCV's rational model: k1 k2 p1 p2 k3 k4 k5 k6

    @classmethod
    def from_fov(cls, width: int, height: int, horizontal: float, vertical: float) -> "Intrinsics":
        """A pinhole with these fields of view, in radians."""
        return cls(
            width, height, width / 2 / tan(horizontal / 2), height / 2 / tan(vertical / 2), width / 2, height / 2
        )

    def subsampled(self, stride: int) -> "Intrinsics":
        """The lens of `image[::stride, ::stride]`."""
        width, height = -(-self.width // stride), -(-self.height // stride)
        return Intrinsics(
            width, height, self.fx / stride, self.fy / stride, self.cx / stride, self.cy / stride, self.distortion
        )

    def project(self, points: Floats) -> Floats:
        """Pixels (..., 2) of points (..., 3) in camera axes."""
        flat = self._distort(points[..., :2] / np.maximum(points[..., 2:], 1e-3))
        return np.asarray(flat * (self.fx, self.fy) + (self.cx, self.cy), np.float32)

    def rays(self) -> Floats:
        """Each pixel's (x/z, y/z, 1), shaped (height, width, 3); zero where the lens model does not hold."""
        return _rays(self)

    def _distort(self, flat: Floats) -> Floats:
        k1, k2, p1, p2, k3, k4, k5, k6 = self.distortion
        x, y = flat[..., 0], flat[..., 1]
        r = x * x + y * y
        gain = (1 + r * (k1 + r * (k2 + r * k3))) / (1 + r * (k4 + r * (k5 + r * k6)))
        skew = 2 * x * y
        return np.stack([x * gain + p1 * skew + p2 * (r + 2 * x * x), y * gain + p2 * skew + p1 * (r + 2 * y * y)], -1)


@dataclass(frozen=True)
class ColorCamera:
    """A depth sensor's colour camera: its lens, and the motion from the depth camera's axes to its own."""

    intrinsics: Intrinsics
    rotation: tuple[float, ...] = (1, 0, 0, 0, 1, 0, 0, 0, 1)  # row by row
    translation: tuple[float, ...] = (0, 0, 0)  # metres

    def project(self, points: Floats) -> Floats:
        """Colour pixels (..., 2) of points (..., 3) in the depth camera's axes. Those far outside the image move in."""
        lens = self.intrinsics
        moved = points @ np.reshape(self.rotation, (3, 3)).T + self.translation
        reach = np.array([0.6 * lens.width / lens.fx, 0.6 * lens.height / lens.fy, 1])  # of the distortion model
        return lens.project(np.clip(moved / np.maximum(moved[..., 2:], 1e-3), -reach, reach))


@lru_cache(maxsize=8)
def _rays(intrinsics: Intrinsics) -> Floats:
    pixels = np.dstack(np.meshgrid(np.arange(intrinsics.width), np.arange(intrinsics.height)))
    target = ((pixels - (intrinsics.cx, intrinsics.cy)) / (intrinsics.fx, intrinsics.fy)).astype(np.float32)
    flat = target
    for _ in range(60 if any(intrinsics.distortion) else 0):
        flat = np.clip(flat + target - intrinsics._distort(flat), -3, 3)
    rays = np.dstack([flat, np.ones(flat.shape[:2], np.float32)])
    rays[~(np.abs(target - intrinsics._distort(flat)).max(-1) < 1e-3)] = 0
    rays.flags.writeable = False
    return rays
