"""Azure Kinect and Orbbec Femto cameras, through pyk4a."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from actspot.core.errors import ActspotError
from actspot.core.records import Frame
from actspot.sources.base import SourceInfo, StreamInfo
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
NO_DISPLAY = (
    "The Kinect's depth engine needs a display with OpenGL 4.4 (error 204): "
    "run from the desktop, or set DISPLAY=:0 to use the logged-in one."
)
_WAIT_MS = 200


def load_sdk() -> Any:
    os.environ.setdefault("K4A_ENABLE_LOG_TO_STDOUT", "0")  # standard output carries results
    try:
        import pyk4a
    except ImportError as error:
        raise ActspotError(_remedy(binding_missing=error.name == "pyk4a")) from error
    return pyk4a


def lacks_display() -> bool:
    return sys.platform == "linux" and not os.environ.get("DISPLAY")


class Kinect(Device):
    """An Azure Kinect, or a Femto that Orbbec's wrapper presents as one."""

    def __init__(self, spec: str) -> None:
        super().__init__(spec)
        which, self._options = parse_options(spec, OPTIONS)
        self._number = parse_number(spec, which) or 0
        self._serial: str | None = None
        self._camera: Any = None
        self._notices = SourceNotices(spec)
        self._decoder = ImageDecoder("mjpeg")

    @staticmethod
    def find() -> list[CameraInfo]:
        count = load_sdk().connected_device_count()
        return [CameraInfo(f"kinect:{number}", f"Azure Kinect or Femto {number}") for number in range(count)]

    @staticmethod
    def problems(cameras: list[CameraInfo]) -> Iterator[str]:
        if lacks_display():
            yield NO_DISPLAY

    def connect(self) -> SourceInfo:
        self._sdk = load_sdk()
        mode, color = DEPTH_MODES[self._options["depth"]], COLOR_MODES.get(self._options["color"])
        fps = min(int(self._options["fps"]), mode.fps, color[2] if color else 30)
        self._open(fps)
        try:
            self._camera.start()
            calibration_text = self._camera.calibration_raw.encode()
        except self._sdk.K4AException as error:  # which has no message
            raise ActspotError(
                NO_DISPLAY
                if lacks_display()
                else f"{self.name} did not start: it needs USB 3, its power supply, and a driver with OpenGL 4.4."
            ) from error
        calibration = KinectCalibration.parse_or_typical(calibration_text, self._notices)
        self._intrinsics, self._level = calibration.intrinsics(mode.width, mode.height), GravityEstimator(calibration)
        streams = StreamInfo(mode.width, mode.height, fps), StreamInfo(color[0], color[1], fps) if color else None
        return SourceInfo(self.name, "kinect", True, None, *streams, calibration=calibration_text or None)

    def read(self) -> Frame | None:
        try:
            capture = self._camera.get_capture(_WAIT_MS)
        except self._sdk.K4ATimeoutException:
            return None
        except self._sdk.K4AException as error:
            raise ActspotError(f"{self.name} stopped sending: check its USB and power cables.") from error
        self._read_accelerometer()
        # Copies, because the SDK's arrays are views on its own buffers.
        depth = None if capture.depth is None else capture.depth.copy()
        jpeg = None if self._options["color"] == "off" or capture.color is None else capture.color.tobytes()
        if depth is None and jpeg is None:
            return None
        return Frame(
            (capture.color_timestamp_usec if depth is None else capture.depth_timestamp_usec) / 1e6,
            load_depth=None if depth is None else lambda: depth,
            load_color=None if jpeg is None else partial(self._decoder.color, jpeg),
            intrinsics=self._intrinsics,
            up=self._level.up,
            jpeg=jpeg,
        )

    def disconnect(self) -> None:
        camera, self._camera = self._camera, None
        # stop() crashes the process unless start() succeeded.
        if camera is not None and camera.is_running:
            with suppress(self._sdk.K4AException):
                camera.stop()
            camera.is_running = False  # or its finaliser would stop it again
        if camera is not None and camera.opened:
            with suppress(self._sdk.K4AException):
                camera.close()

    def _open(self, fps: int) -> None:
        sdk, color = self._sdk, self._options["color"]
        config = sdk.Config(
            color_resolution=sdk.ColorResolution["OFF" if color == "off" else f"RES_{color.upper()}"],
            color_format=sdk.ImageFormat.COLOR_MJPG,  # as the camera sends it: decoded only when looked at
            depth_mode=sdk.DepthMode[self._options["depth"].upper()],
            camera_fps=sdk.FPS[f"FPS_{fps}"],
            synchronized_images_only=False,  # depth is of use without its colour
        )
        count = sdk.connected_device_count()
        if not count:
            raise ActspotError("No Azure Kinect or Femto is connected: plug in its power and USB 3 cables.")
        if self._serial is None and self._number >= count:
            raise ActspotError(f"There is no {self.name}: the highest number is kinect:{count - 1}.")
        # Numbers shift when cameras come and go, so after the first time the serial number decides.
        for number in [self._number] if self._serial is None else range(count):
            self._camera = sdk.PyK4A(config, number, thread_safe=False)  # True would hold the GIL while waiting
            with suppress(sdk.K4AException):
                self._camera.open()
                if self._serial in (None, serial := self._camera.serial):
                    self._serial = serial
                    return
            self.disconnect()
        raise ActspotError(
            f"{self.name} cannot be opened: close other programs that use it; `actspot doctor` checks permissions."
        )

    def _read_accelerometer(self) -> None:
        """Empty the SDK's queue, and use the newest reading."""
        sample = None
        with suppress(self._sdk.K4AException):  # a time-out, once it is empty
            for _ in range(1000):
                sample = self._camera.get_imu_sample(0)
        if sample:
            self._level.feed(sample["acc_sample"])


def _remedy(binding_missing: bool) -> str:
    if sys.platform == "darwin":
        return "The Azure Kinect SDK does not exist for macOS: record on Linux or Windows, and open the .mkv here."
    sdk = "the Azure Kinect Sensor SDK 1.4" if sys.platform == "win32" else "libk4a1.4 and libk4a1.4-dev"
    if binding_missing:
        return (
            f"Live Kinect and Femto cameras need pyk4a: install {sdk} (for a Femto, Orbbec's K4A wrapper), "
            f"then run `{sys.executable} -m pip install pyk4a`."
        )
    variable = "K4A_DLL_DIR" if sys.platform == "win32" else "LD_LIBRARY_PATH"
    return f"pyk4a cannot load its SDK: install {sdk}, or set {variable} to its folder, and build pyk4a again."
