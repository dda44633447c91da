"""An Azure Kinect's factory calibration: the lenses in each mode, and which way is up."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from math import hypot, radians
from typing import Any, NamedTuple

import numpy as np

from actspot.core.intrinsics import ColorCamera, Intrinsics
from actspot.sources.notices import SourceNotices

Vector = tuple[float, float, float]


class DepthMode(NamedTuple):
    """A size and rate at which the depth camera can run."""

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
    """One device's lenses and how they are mounted. The defaults are a typical device's, less its accelerometer."""

    # cx, cy, fx, fy as fractions of the sensor; k1 to k6; the centre of distortion; p2, p1
    parameters: tuple[float, ...] = (0.5, 0.5, 0.493, 0.493, 0.548, -0.021, -0.0027, 0.89, 0.086, -0.0139, 0, 0, 0, 0)
    depth_to_accelerometer: tuple[float, ...] | None = None  # a rotation, row by row
    color_parameters: tuple[float, ...] = (0.5, 0.5, 0.475, 0.633, *[0] * 10)  # of a 4:3 sensor
    depth_to_color: tuple[float, ...] = (1, 0, 0, 0, 0.9945, 0.1045, 0, -0.1045, 0.9945)  # a tilt of 6 degrees
    color_offset: tuple[float, ...] = (-0.032, -0.002, 0.004)  # metres

    @classmethod
    def parse(cls, text: bytes) -> "KinectCalibration":
        """Read calibration.json, or raise ValueError. Whatever follows the JSON is ignored."""
        try:
            device = json.JSONDecoder().raw_decode(text.decode("utf-8-sig", "replace").strip())[0]
            cameras = {camera["Location"]: camera for camera in device["CalibrationInformation"]["Cameras"]}
            calibration = cls(
                _lens_parameters(cameras["CALIBRATION_CameraLocationD0"]),
                _accelerometer_rotation(device["CalibrationInformation"]),
            )
            with suppress(KeyError, ValueError):  # the depth lens is of use without it
                calibration = _with_color(calibration, cameras["CALIBRATION_CameraLocationPV0"])
        except (LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
            raise ValueError("no depth camera is described") from error
        return calibration

    @classmethod
    def parse_or_typical(cls, text: bytes | None, notices: SourceNotices) -> "KinectCalibration":
        try:
            return cls.parse(text or b"")
        except ValueError:
            notices.warn(f"the calibration is {'damaged' if text else 'missing'}; a typical lens is assumed")
            return cls()

    def intrinsics(self, width: int, height: int) -> Intrinsics:
        """The lens of the depth mode with images of this size."""
        mode = next((mode for mode in DEPTH_MODES.values() if (mode.width, mode.height) == (width, height)), None)
        if mode is None:
            return Intrinsics.from_fov(width, height, radians(75), radians(65))
        return _intrinsics(self.parameters, width, height, (mode.grid, mode.grid), (mode.left, mode.top))

    def color_camera(self, width: int, height: int) -> ColorCamera:
        """Every colour mode spans the sensor's width, and is centred on it."""
        grid = width, width * 3 / 4
        intrinsics = _intrinsics(self.color_parameters, width, height, grid, (0, (grid[1] - height) / 2))
        return ColorCamera(intrinsics, self.depth_to_color, self.color_offset)


def _intrinsics(
    parameters: tuple[float, ...], width: int, height: int, grid: tuple[float, float], corner: tuple[float, float]
) -> Intrinsics:
    cx, cy, fx, fy, k1, k2, k3, k4, k5, k6, _, _, p2, p1 = parameters
    cx, cy = cx * grid[0] - corner[0] - 0.5, cy * grid[1] - corner[1] - 0.5
    return Intrinsics(width, height, fx * grid[0], fy * grid[1], cx, cy, (k1, k2, p1, p2, k3, k4, k5, k6))


def _lens_parameters(camera: dict[str, Any]) -> tuple[float, ...]:
    parameters = tuple(map(float, camera["Intrinsics"]["ModelParameters"][:14]))
    if (
        len(parameters) < 14
        or not all(0.1 < p < 2 for p in parameters[:4])
        or not all(abs(p) < 1e3 for p in parameters)
    ):
        raise ValueError("the lens is implausible")
    return parameters


def _with_color(calibration: KinectCalibration, camera: dict[str, Any]) -> KinectCalibration:
    cx, cy, fx, fy, *distortion = _lens_parameters(camera)
    if camera["SensorWidth"] * 9 == camera["SensorHeight"] * 16:  # restated for a 4:3 sensor, as the SDK does
        cy, fy = cy * 0.75 + 0.125, fy * 0.75
    rotation, offset = tuple(map(float, camera["Rt"]["Rotation"])), tuple(map(float, camera["Rt"]["Translation"]))
    if not is_rigid_motion(rotation, offset):
        raise ValueError("the colour camera's position is implausible")
    parameters = cx, cy, fx, fy, *distortion
    return replace(calibration, color_parameters=parameters, depth_to_color=rotation, color_offset=offset)


def _accelerometer_rotation(device: dict[str, Any]) -> tuple[float, ...] | None:
    for sensor in device.get("InertialSensors", []):
        if sensor["SensorType"] == "CALIBRATION_InertialSensorType_Accelerometer":
            rotation = tuple(map(float, sensor["Rt"]["Rotation"]))
            return rotation if is_rigid_motion(rotation) else None
    return None


def is_rigid_motion(rotation: tuple[float, ...], translation: tuple[float, ...] = (0, 0, 0)) -> bool:
    """Whether these could lead from one sensor of a device to another."""
    if (len(rotation), len(translation)) != (9, 3) or not all(abs(entry) < 1.01 for entry in rotation + translation):
        return False
    matrix = np.reshape(rotation, (3, 3))
    return np.allclose(matrix @ matrix.T, np.eye(3), atol=0.01)


class GravityEstimator:
    """Which way is up in the depth camera's axes. Give it one accelerometer reading a frame."""

    GRAVITY = 9.81
    SMOOTHING = 0.1

    def __init__(self, calibration: KinectCalibration) -> None:
        self._rotation = calibration.depth_to_accelerometer
        self._mean: list[float] | None = None
        self.up: Vector | None = None

    def update(self, acceleration: Vector) -> None:
        if self._rotation is None or not abs(hypot(*acceleration) - self.GRAVITY) < 2:  # a knock, or no real reading
            return
        mean = self._mean or acceleration
        a, b, c = self._mean = [old + self.SMOOTHING * (new - old) for old, new in zip(mean, acceleration, strict=True)]
        x, y, z = (self._rotation[i] * a + self._rotation[i + 3] * b + self._rotation[i + 6] * c for i in range(3))
        if length := hypot(x, y, z):
            self.up = x / length, y / length, z / length
