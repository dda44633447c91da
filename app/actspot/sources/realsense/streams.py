"""From the RealSense SDK's streams and frames to ours."""

import sys
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from actspot.core.errors import ActspotError
from actspot.core.intrinsics import NO_DISTORTION, ColorCamera, Intrinsics
from actspot.core.records import Depth, Frame
from actspot.sources.base import StreamInfo
from actspot.sources.decoding import ImageDecoder
from actspot.sources.limits import check_size
from actspot.sources.raw_depth import to_millimetres
from actspot.sources.timing import usable_rate

# The SDK's pixel formats by FFmpeg's names, the best first.
COLOR_FORMATS = {
    "rgb8": "rgb24",
    "bgr8": "bgr24",
    "rgba8": "rgba",
    "bgra8": "bgra",
    "yuyv": "yuyv422",
    "uyvy": "uyvy422",
}


def load_sdk() -> Any:
    try:
        import pyrealsense2
    except ImportError as error:
        if error.name != "pyrealsense2":
            raise ActspotError(f"pyrealsense2 does not load: {error}.") from error
        install = f"`{sys.executable} -m pip install pyrealsense2`"
        raise ActspotError(f"RealSense cameras and recordings need {install} (Windows and x86 Linux).") from error
    return pyrealsense2


def usable_profiles(device: Any) -> dict[str, list[tuple[Any, Any]]]:
    """Each "depth" and "color" mode that we can read: its sensor, and its profile."""
    profiles: dict[str, list[tuple[Any, Any]]] = {}
    for sensor in device.query_sensors():
        for profile in sensor.profiles:
            kind, pixels = profile.stream_type().name, profile.format().name
            if (kind, pixels) == ("depth", "z16") or (kind == "color" and pixels in COLOR_FORMATS):
                profiles.setdefault(kind, []).append((sensor, profile.as_video_stream_profile()))
    return profiles


class RealSenseStream:
    """One running mode of a sensor. It outlives the SDK's objects."""

    def __init__(self, name: str, sensor: Any, profile: Any, depth_profile: Any) -> None:
        self.kind = profile.stream_type().name
        width, height = profile.width(), profile.height()
        check_size(name, self.kind, width, height)
        camera = None
        if self.kind == "depth":
            self._intrinsics = _intrinsics(profile)
            self._units_per_metre = 1 / (sensor.get_option(load_sdk().option.depth_units) or 0.001)
        else:
            self._decoder = ImageDecoder("rawvideo", width, height, COLOR_FORMATS[profile.format().name])
            with suppress(RuntimeError):  # it is not calibrated
                camera = _color_camera(profile, depth_profile) if depth_profile else None
        self.info = StreamInfo(width, height, usable_rate(profile.fps()), camera=camera)

    def partial_frame(self, frame: Any) -> Frame:
        """With a copy of the pixels, since the SDK has few buffers."""
        time, data = frame.timestamp / 1000, np.asarray(frame.get_data()).tobytes()
        if self.kind == "depth":
            return Frame(time, load_depth=partial(self._depth, data), intrinsics=self._intrinsics)
        return Frame(time, load_color=partial(self._decoder.color, data))

    def _depth(self, data: bytes) -> Depth | None:
        if len(data) != 2 * self.info.width * self.info.height:
            return None
        depth = np.frombuffer(data, np.uint16).reshape(self.info.height, self.info.width)
        return to_millimetres(depth.copy(), self._units_per_metre)


def _intrinsics(profile: Any) -> Intrinsics:
    lens = profile.get_intrinsics()
    if not (lens.fx > 0 and lens.fy > 0):
        raise RuntimeError("it has no calibration")
    distortion = (*lens.coeffs, 0.0, 0.0, 0.0) if "brown_conrady" in lens.model.name else NO_DISTORTION
    return Intrinsics(profile.width(), profile.height(), lens.fx, lens.fy, lens.ppx, lens.ppy, distortion)


def _color_camera(profile: Any, depth_profile: Any) -> ColorCamera:
    motion = depth_profile.get_extrinsics_to(profile)
    rotation = np.reshape(motion.rotation, (3, 3)).T  # the SDK lists it column by column
    return ColorCamera(_intrinsics(profile), tuple(rotation.flat), tuple(motion.translation))
