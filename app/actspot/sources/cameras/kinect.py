"""Azure Kinect and Orbbec Femto cameras."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from ctypes import byref, c_void_p
from functools import partial

import numpy as np

from actspot.core.errors import ActspotError
from actspot.core.records import Depth, Frame
from actspot.sources.base import SourceInfo, StreamInfo
from actspot.sources.cameras import libk4a
from actspot.sources.cameras.device import CameraInfo, Device, parse_number, parse_options
from actspot.sources.decoding import ImageDecoder
from actspot.sources.kinect_calibration import DEPTH_MODES, GravityEstimator, KinectCalibration
from actspot.sources.notices import SourceNotices

COLOR_MODES = {  # width, height, highest frame rate
    "720p": (1280, 720, 30),
    "1080p": (1920, 1080, 30),
    "1440p": (2560, 1440, 30),
    "1536p": (2048, 1536, 30),
    "2160p": (3840, 2160, 30),
    "3072p": (4096, 3072, 15),
}
OPTIONS = {"depth": list(DEPTH_MODES), "color": [*COLOR_MODES, "off"], "fps": ["30", "15", "5"]}
# The SDK's enumerations, in its order.
_SDK_COLORS, _SDK_RATES = ("off", *COLOR_MODES), (5, 15, 30)
_SDK_DEPTHS = ("off", "nfov_2x2binned", "nfov_unbinned", "wfov_2x2binned", "wfov_unbinned")
_NO_DISPLAY = (
    "The Kinect's depth engine needs a display with OpenGL 4.4 (error 204): "
    "run from the desktop, or set DISPLAY=:0 to use the logged-in one."
)
_WAIT_MS = 200


class Kinect(Device):
    """An Azure Kinect, or a Femto that Orbbec's wrapper presents as one."""

    def __init__(self, spec: str) -> None:
        super().__init__(spec)
        which, self._options = parse_options(spec, OPTIONS)
        self._number = parse_number(spec, which) or 0
        self._serial: bytes | None = None
        self._handles = ExitStack()
        self._notices = SourceNotices(spec)
        self._decoder = ImageDecoder("mjpeg")
        if sys.platform == "win32":
            self.silence_remedy = "close other programs that use it; for a Femto, run Orbbec's metadata script once"

    @staticmethod
    def find() -> list[CameraInfo]:
        count = libk4a.load_library().k4a_device_get_installed_count()
        return [CameraInfo(f"kinect:{number}", f"Azure Kinect or Femto {number}") for number in range(count)]

    @staticmethod
    def problems(cameras: list[CameraInfo]) -> Iterator[str]:
        if _lacks_display():
            yield _NO_DISPLAY

    def connect(self) -> SourceInfo:
        self._sdk = libk4a.load_library()
        mode, color = DEPTH_MODES[self._options["depth"]], COLOR_MODES.get(self._options["color"])
        fps = min(int(self._options["fps"]), mode.fps, color[2] if color else 30)
        calibration_text = self._open()
        self._start(fps)
        calibration = KinectCalibration.parse_or_typical(calibration_text, self._notices)
        self._intrinsics, self._gravity = calibration.intrinsics(mode.width, mode.height), GravityEstimator(calibration)
        depth_info = StreamInfo(mode.width, mode.height, fps)
        color_info = StreamInfo(*color[:2], fps, camera=calibration.color_camera(*color[:2])) if color else None
        return SourceInfo(self.name, "kinect", True, None, depth_info, color_info, calibration_text or None)

    def read(self) -> Frame | None:
        sdk, capture = self._sdk, c_void_p()
        result = sdk.k4a_device_get_capture(self._device, byref(capture), _WAIT_MS)
        if result == libk4a.TIMEOUT:
            return None
        if result != libk4a.SUCCEEDED:
            raise ActspotError(f"{self.name} stopped sending: check its USB and power cables.")
        try:
            depth = libk4a.take_image(sdk, sdk.k4a_capture_get_depth_image(capture))
            color = libk4a.take_image(sdk, sdk.k4a_capture_get_color_image(capture))
        finally:
            sdk.k4a_capture_release(capture)
        self._read_accelerometer()
        if not (first := depth or color):
            return None
        return Frame(
            first[1],
            load_depth=partial(self._depth, depth[0]) if depth else None,
            load_color=partial(self._decoder.color, color[0]) if color else None,
            intrinsics=self._intrinsics,
            up=self._gravity.up,
            jpeg=color[0] if color else None,
        )

    def disconnect(self) -> None:
        self._handles.close()

    def _open(self) -> bytes:
        """Returns the calibration."""
        sdk = self._sdk
        count = sdk.k4a_device_get_installed_count()
        if not count:
            raise ActspotError("No Azure Kinect or Femto is connected: plug in its power and USB 3 cables.")
        if self._serial is None and self._number >= count:
            raise ActspotError(f"There is no {self.name}: the highest number is kinect:{count - 1}.")
        # Numbers shift when cameras come and go, so after the first time the serial number decides.
        for number in [self._number] if self._serial is None else range(count):
            self._device = device = c_void_p()
            if sdk.k4a_device_open(number, byref(device)) != libk4a.SUCCEEDED:
                continue
            self._handles.callback(sdk.k4a_device_close, device)
            serial = libk4a.read_text(sdk.k4a_device_get_serialnum, device)
            # Orbbec's wrapper opens even a busy camera, which then fails to give its calibration.
            if self._serial in (None, serial) and (
                text := libk4a.read_text(sdk.k4a_device_get_raw_calibration, device)
            ):
                self._serial = serial
                return text
            self.disconnect()
        raise ActspotError(
            f"{self.name} cannot be opened: close other programs that use it; `actspot doctor` checks permissions."
        )

    def _start(self, fps: int) -> None:
        sdk, device = self._sdk, self._device
        configuration = libk4a.Configuration(
            color_resolution=_SDK_COLORS.index(self._options["color"]),
            depth_mode=_SDK_DEPTHS.index(self._options["depth"]),
            camera_fps=_SDK_RATES.index(fps),
        )
        if sdk.k4a_device_start_cameras(device, byref(configuration)) != libk4a.SUCCEEDED:
            needs = "it needs USB 3, its power supply, a driver with OpenGL 4.4, and no other program using it"
            raise ActspotError(_NO_DISPLAY if _lacks_display() else f"{self.name} did not start: {needs}.")
        self._handles.callback(sdk.k4a_device_stop_cameras, device)  # stopping what never started crashes
        if sdk.k4a_device_start_imu(device) == libk4a.SUCCEEDED:
            self._handles.callback(sdk.k4a_device_stop_imu, device)

    def _depth(self, data: bytes) -> Depth | None:
        shape = self._intrinsics.height, self._intrinsics.width
        return np.frombuffer(data, np.uint16).reshape(shape).copy() if len(data) == 2 * shape[0] * shape[1] else None

    def _read_accelerometer(self) -> None:
        """Empty the SDK's queue, and use the newest reading."""
        sample, newest = libk4a.ImuSample(), None
        for _ in range(1000):
            if self._sdk.k4a_device_get_imu_sample(self._device, byref(sample), 0) != libk4a.SUCCEEDED:
                break
            newest = tuple(sample.acceleration)
        if newest:
            self._gravity.update(newest)


def _lacks_display() -> bool:
    return sys.platform == "linux" and not os.environ.get("DISPLAY")
