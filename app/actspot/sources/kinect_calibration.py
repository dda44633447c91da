"""An Azure Kinect's factory calibration: the depth lens in each mode, and which way is up."""

import json
from dataclasses import dataclass
from math import hypot, radians
from typing import Any, NamedTuple

import numpy as np

from actspot.core.intrinsics import Intrinsics
from actspot.sources.notices import SourceNotices

Vector = tuple[float, float, float]


class DepthMode(NamedTuple):
    width: int
    height: int
    grid: int  # the side of the whole sensor, in this mode's pixels
    left: int  # where the image lies on that grid
    top: int
    fps: int  # the highest


DEPTH_MODES = {
    "nfov_unbinned": DepthMode(640, 576, 1024, 192, 180, 30),
    "nfov_2x2binned": DepthMode(320, 288, 512, 96, 90, 30),
    "wfov_2x2binned": DepthMode(512, 512, 512, 0, 0, 30),
    "wfov_unbinned": DepthMode(1024, 1024, 1024, 0, 0, 15),
}


@dataclass(frozen=True)
class KinectCalibration:
    """The defaults describe a typical device, with no word on how its accelerometer is mounted."""

    # cx, cy, fx, fy as fractions of the sensor; k1 to k6; the centre of distortion; p2, p1
    parameters: tuple[float, ...] = (0.5, 0.5, 0.493, 0.493, 0.548, -0.021, -0.0027, 0.89, 0.086, -0.0139, 0, 0, 0, 0)
    depth_to_accelerometer: tuple[float, ...] | None = None  # a rotation, row by row

    @classmethod
    def parse(cls, text: bytes) -> "KinectCalibration":
        """Read calibration.json, or raise ValueError."""
        try:
            device = json.loads(text.rstrip(b"\0"))["CalibrationInformation"]
            camera = next(c for c in device["Cameras"] if c["Location"] == "CALIBRATION_CameraLocationD0")
            parameters = tuple(map(float, camera["Intrinsics"]["ModelParameters"][:14]))
            rotation = _accelerometer_rotation(device)
        except (LookupError, TypeError, AttributeError, StopIteration, OverflowError, RecursionError) as error:
            raise ValueError("no depth camera is described") from error
        if (
            len(parameters) < 14
            or not all(0.1 < p < 2 for p in parameters[:4])
            or not all(abs(p) < 1e3 for p in parameters)
        ):
            raise ValueError("the depth lens is implausible")
        return cls(parameters, rotation)

    @classmethod
    def parse_or_typical(cls, text: bytes | None, notices: SourceNotices) -> "KinectCalibration":
        try:
            return cls.parse(text or b"")
        except ValueError:
            notices.tell(f"the calibration is {'damaged' if text else 'missing'}; a typical lens is assumed")
            return cls()

    def intrinsics(self, width: int, height: int) -> Intrinsics:
        """The lens of the depth mode with images of this size."""
        mode = next((mode for mode in DEPTH_MODES.values() if (mode.width, mode.height) == (width, height)), None)
        if mode is None:
            return Intrinsics.from_fov(width, height, radians(75), radians(65))
        cx, cy, fx, fy, k1, k2, k3, k4, k5, k6, _, _, p2, p1 = self.parameters
        cx, cy = cx * mode.grid - mode.left - 0.5, cy * mode.grid - mode.top - 0.5
        return Intrinsics(width, height, fx * mode.grid, fy * mode.grid, cx, cy, (k1, k2, p1, p2, k3, k4, k5, k6))


def _accelerometer_rotation(device: dict[str, Any]) -> tuple[float, ...] | None:
    for sensor in device.get("InertialSensors", []):
        if sensor["SensorType"] == "CALIBRATION_InertialSensorType_Accelerometer":
            rotation = tuple(map(float, sensor["Rt"]["Rotation"]))
            if len(rotation) == 9 and all(abs(entry) < 1.01 for entry in rotation):
                matrix = np.reshape(rotation, (3, 3))
                return rotation if np.allclose(matrix @ matrix.T, np.eye(3), atol=0.01) else None
    return None


class GravityEstimator:
    """Which way is up in the depth camera's axes. Feed it one accelerometer reading a frame."""

    GRAVITY = 9.81
    SMOOTHING = 0.1

    def __init__(self, calibration: KinectCalibration) -> None:
        self._rotation = calibration.depth_to_accelerometer
        self._mean: list[float] | None = None
        self.up: Vector | None = None

    def feed(self, acceleration: Vector) -> None:
        if self._rotation is None or not abs(hypot(*acceleration) - self.GRAVITY) < 2:  # a knock, or no real reading
            return
        mean = self._mean or acceleration
        a, b, c = self._mean = [old + self.SMOOTHING * (new - old) for old, new in zip(mean, acceleration, strict=True)]
        x, y, z = (self._rotation[i] * a + self._rotation[i + 3] * b + self._rotation[i + 6] * c for i in range(3))
        if length := hypot(x, y, z):
            self.up = x / length, y / length, z / length
