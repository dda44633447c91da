"""Cameras with an OpenNI 2 driver: Asus Xtion, PrimeSense, Orbbec Astra, and a Kinect 360 through libfreenect."""

import ctypes
import os
import sys
import sysconfig
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from actspot.core.errors import ActspotError
from actspot.core.records import Frame
from actspot.sources.base import SourceInfo, StreamInfo
from actspot.sources.cameras.device import CameraInfo, Device, parse_options
from actspot.sources.cameras.openni_thread import on_openni_thread
from actspot.sources.oni import pixels
from actspot.sources.timing import joined, usable_rate

OPTIONS = {"color": ["on", "off"]}
_PREFERRED_MODE = 640, 480, 30
_WAIT, _COLOR_START = 0.2, 2.0  # seconds
_FILE_NAMES = "OpenNI2.dll", "libOpenNI2.dylib", "libOpenNI2.so", "libOpenNI2.so.0"


def load_sdk() -> Any:
    try:
        _patch_enumerations()
        from openni import _openni2, openni2
    except ImportError as error:
        raise ActspotError(f"OpenNI cameras need `{sys.executable} -m pip install openni`.") from error
    if not openni2.is_initialized():
        library = _find_library()
        try:
            # The binding's own search misses Debian's folder, and changes the working directory of all threads.
            _openni2.load_dll(str(library))
            openni2.loaded_dll_directory = str(library.parent)
            openni2.initialize()
        except (OSError, AttributeError, openni2.OpenNIError) as error:
            raise ActspotError(f"{library} does not load: install OpenNI 2 again, with its drivers.") from error
    return openni2


class OpenNiCamera(Device):
    """The depth and colour streams of one OpenNI 2 device."""

    def __init__(self, spec: str) -> None:
        super().__init__(spec)
        uri, options = parse_options(spec, OPTIONS)
        self._uri = uri.encode()
        self._wants_color = options["color"] == "on"
        self._others: list[bytes] | None = None  # the cameras that were there beside this one
        self._handles = ExitStack()

    @staticmethod
    @on_openni_thread
    def find() -> list[CameraInfo]:
        api = load_sdk().c_api  # the binding itself gives a camera's name only after opening it
        found, count = ctypes.POINTER(api.OniDeviceInfo)(), ctypes.c_int()
        api.oniGetDeviceList(ctypes.byref(found), ctypes.byref(count))
        labels = [(b"openni:" + info.uri, info.vendor + b" " + info.name) for info in found[: count.value]]
        api.oniReleaseDeviceList(found)
        return [CameraInfo(spec.decode(errors="replace"), name.decode(errors="replace")) for spec, name in labels]

    @on_openni_thread
    def connect(self) -> SourceInfo:
        self._sdk = sdk = load_sdk()
        try:
            device = sdk.Device(self._find())
            self._handles.callback(device.close)
            if not device.has_sensor(sdk.SENSOR_DEPTH):
                raise ActspotError(f"{self.name} has no depth sensor: open it as a webcam.")
            self._depth = self._start(device, sdk.SENSOR_DEPTH, pixels.DEPTH_MM)
            self._color = None
            if self._wants_color and device.has_sensor(sdk.SENSOR_COLOR):
                with suppress(sdk.OpenNIError):
                    color = self._start(device, sdk.SENSOR_COLOR, pixels.RGB)
                    # Some list a colour sensor that is really a separate webcam, and never sends anything here.
                    self._color = color if color.wait(_COLOR_START) else None
        except sdk.OpenNIError as error:
            raise ActspotError(
                f"{self.name} cannot be opened: close other programs that use it; `actspot doctor` checks permissions."
            ) from error
        return SourceInfo(self.name, "openni", True, None, self._depth.info, self._color.info if self._color else None)

    @on_openni_thread
    def read(self) -> Frame | None:
        try:
            depth = self._depth.read(_WAIT)
            if depth is None or self._color is None:
                return depth
            half_period = 0.5 / self._depth.info.fps
            color = self._color.read(half_period)
            if color and half_period < depth.time - color.time < 4 * half_period:  # its successor is about to come
                color = self._color.read(half_period) or color
        except self._sdk.OpenNIError as error:
            raise ActspotError(f"{self.name} stopped sending: check its USB cable.") from error
        return joined(depth, color) if color else depth

    @on_openni_thread
    def disconnect(self) -> None:
        with suppress(Exception):  # an OpenNIError, if the SDK loaded at all
            self._handles.close()

    def _find(self) -> bytes:
        """Only a listed camera is ever opened: OpenNI takes any other URI for a path, and crashes on some."""
        present: list[bytes] = self._sdk.Device.enumerate_uris()
        if self._others is not None and self._uri not in present:
            # The part after "@" is the USB address, which is new after each plugging.
            model = self._uri.partition(b"@")[0]
            returned = (uri for uri in present if uri not in self._others and uri.partition(b"@")[0] == model)
            self._uri = next(returned, self._uri)
        self._uri = self._uri or next(iter(present), b"")
        if self._uri not in present:
            which = f"{self.name} is not" if self._uri else "No OpenNI camera is"
            raise ActspotError(f"{which} connected: plug it in; `actspot doctor` lists what it finds.")
        self._others = [uri for uri in present if uri != self._uri]
        return self._uri

    def _start(self, device: Any, sensor: Any, pixel_format: int) -> "_CameraStream":
        stream = device.create_stream(sensor)
        self._handles.callback(stream.close)
        for mode in stream.get_sensor_info().videoModes:
            if (mode.resolutionX, mode.resolutionY, mode.fps, int(mode.pixelFormat)) == (
                *_PREFERRED_MODE,
                pixel_format,
            ):
                with suppress(self._sdk.OpenNIError):
                    stream.set_video_mode(mode)
        stream.start()
        return _CameraStream(self._sdk, stream, self.name, is_depth=pixel_format == pixels.DEPTH_MM)


class _CameraStream:
    def __init__(self, sdk: Any, stream: Any, name: str, is_depth: bool) -> None:
        self._sdk, self._stream, self.name, self._is_depth = sdk, stream, name, is_depth
        self._mirrored, self._fov = False, None
        with suppress(sdk.OpenNIError):
            self._mirrored = stream.get_mirroring_enabled()
        with suppress(sdk.OpenNIError):
            self._fov = stream.get_horizontal_fov(), stream.get_vertical_fov()
        mode = stream.get_video_mode()
        self.info = StreamInfo(mode.resolutionX, mode.resolutionY, usable_rate(mode.fps))
        self._format = self._format_of(mode, (0, 0, mode.resolutionX, mode.resolutionY))

    def wait(self, seconds: float) -> bool:
        return self._sdk.wait_for_any_stream([self._stream], seconds) is not None

    def read(self, seconds: float) -> Frame | None:
        if not self.wait(seconds):  # read_frame() alone would block for ever on an unplugged camera
            return None
        with self._stream.read_frame() as frame:
            crop = frame.cropOriginX, frame.cropOriginY, frame.width, frame.height
            if (image_format := self._format_of(frame.videoMode, crop)) != self._format:
                self._format = image_format  # else the old one stays, which has its decoder ready
            data, row_size = np.frombuffer(frame.get_buffer_as_uint8(), np.uint8), image_format.row_size
            if 0 < row_size < frame.stride and len(data) == frame.stride * frame.height:
                data = data.reshape(frame.height, frame.stride)[:, :row_size]
            return self._format.partial_frame(frame.timestamp / 1e6, data.tobytes())

    def _format_of(self, mode: Any, crop: tuple[int, int, int, int]) -> pixels.ImageFormat:
        intrinsics = (
            pixels.openni_intrinsics((mode.resolutionX, mode.resolutionY), self._fov, crop) if self._is_depth else None
        )
        image_format = pixels.ImageFormat(crop[2], crop[3], int(mode.pixelFormat), self._mirrored, intrinsics)
        image_format.check(self.name)
        return image_format


@cache
def _patch_enumerations() -> None:
    """The binding makes an enumeration's members before ctypes has finished its class, which Python 3.13 refuses."""
    from openni.utils import CEnumMeta

    def add_members(cls: Any, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> None:
        super(CEnumMeta, cls).__init__(name, bases, namespace)
        cls._names_ = {member: namespace[member] for member in namespace.get("_names_", ()) if member[0] != "_"}
        cls._values_ = {value: member for member, value in cls._names_.items()}
        for member, value in cls._names_.items():
            setattr(cls, member, cls(value))

    del CEnumMeta.__new__
    CEnumMeta.__init__ = add_members


def _find_library() -> Path:
    folders = [os.environ.get("OPENNI2_REDIST64"), os.environ.get("OPENNI2_REDIST")]
    if sys.platform != "win32":
        multiarch = sysconfig.get_config_var("MULTIARCH")
        folders += [f"/usr/lib/{multiarch}", "/usr/lib64", "/usr/lib", "/usr/local/lib"]
    for path in (Path(folder, name).absolute() for folder in folders if folder for name in _FILE_NAMES):
        if path.is_file():
            return path
    install = "run `sudo apt install libopenni2-0`" if sys.platform == "linux" else "install your camera's OpenNI 2 SDK"
    raise ActspotError(f"The OpenNI 2 runtime is missing: {install}, or set OPENNI2_REDIST to the library's folder.")
