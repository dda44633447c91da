"""The Azure Kinect SDK's C library, or Orbbec's replacement for it, through ctypes.

Not through pyk4a, which must be compiled, leaks a capture for every frame, and reads past Orbbec's calibration.
"""

import ctypes
import os
import sys
from contextlib import suppress
from ctypes import POINTER, c_bool, c_char_p, c_float, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from actspot.core.errors import ActspotError

SUCCEEDED, FAILED, TIMEOUT = 0, 1, 2
_ORBBEC_LOG_OFF = 5


class Configuration(ctypes.Structure):
    """k4a_device_configuration_t. Zeros give MJPG colour, and captures that may lack an image."""

    _fields_ = (
        *((name, c_int) for name in ("color_format", "color_resolution", "depth_mode", "camera_fps")),
        ("synchronized_images_only", c_bool),
        *((name, c_int) for name in ("depth_delay_off_color_usec", "wired_sync_mode", "subordinate_delay_usec")),
        ("disable_streaming_indicator", c_bool),
    )


class ImuSample(ctypes.Structure):
    """k4a_imu_sample_t."""

    _fields_ = (
        ("temperature", c_float),
        ("acceleration", c_float * 3),
        ("acceleration_usec", c_uint64),
        ("rotation", c_float * 3),
        ("rotation_usec", c_uint64),
    )


_SIGNATURES: dict[str, tuple[Any, ...]] = {  # the result, then the arguments
    "device_get_installed_count": (c_uint32,),
    "device_open": (c_int, c_uint32, POINTER(c_void_p)),
    "device_close": (None, c_void_p),
    "device_get_serialnum": (c_int, c_void_p, c_char_p, POINTER(c_size_t)),
    "device_get_raw_calibration": (c_int, c_void_p, c_char_p, POINTER(c_size_t)),
    "device_start_cameras": (c_int, c_void_p, POINTER(Configuration)),
    "device_stop_cameras": (None, c_void_p),
    "device_start_imu": (c_int, c_void_p),
    "device_stop_imu": (None, c_void_p),
    "device_get_capture": (c_int, c_void_p, POINTER(c_void_p), c_int),
    "device_get_imu_sample": (c_int, c_void_p, POINTER(ImuSample), c_int),
    "capture_get_depth_image": (c_void_p, c_void_p),
    "capture_get_color_image": (c_void_p, c_void_p),
    "capture_release": (None, c_void_p),
    "image_get_buffer": (c_void_p, c_void_p),
    "image_get_size": (c_size_t, c_void_p),
    "image_get_device_timestamp_usec": (c_uint64, c_void_p),
    "image_release": (None, c_void_p),
}


@cache
def load_library() -> Any:
    """Its functions have their C names."""
    os.environ.setdefault("K4A_ENABLE_LOG_TO_STDOUT", "0")  # standard output carries results
    path = _find_library()
    try:
        # The SDK loads these by bare name, which does not find them in its own folder.
        patterns = ("*OrbbecSDK.*", "*depthengine*") if path.is_absolute() else ()
        companions = [file for pattern in patterns for file in sorted(path.parent.glob(pattern))]
        loaded = [ctypes.CDLL(str(file)) for file in companions if {".so", ".dll"} & set(file.suffixes)]
        library = ctypes.CDLL(str(path))
        for name, (result, *arguments) in _SIGNATURES.items():
            function = getattr(library, f"k4a_{name}")
            function.restype, function.argtypes = result, arguments
    except (OSError, AttributeError) as error:
        raise ActspotError(f"{path} does not load: {error}." if path.is_absolute() else _remedy()) from error
    for candidate in (*loaded, library):
        with suppress(AttributeError):  # Orbbec's SDK would log to standard output, and to ./Log
            candidate.ob_set_logger_to_console(_ORBBEC_LOG_OFF, ctypes.byref(c_void_p()))
            candidate.ob_set_logger_to_file(_ORBBEC_LOG_OFF, b"", ctypes.byref(c_void_p()))
    return library


def read_text(function: Any, device: c_void_p) -> bytes | None:
    """What a function with a buffer and a size gives. Only Microsoft's SDK ends it with a NUL."""
    buffer = ctypes.create_string_buffer(1 << 16)
    size = c_size_t(len(buffer) - 1)
    return buffer.value if function(device, buffer, ctypes.byref(size)) == SUCCEEDED else None


def take_image(library: Any, image: int | None) -> tuple[bytes, float] | None:
    """A copy of the image, and its time in seconds. The image is released."""
    if not image:
        return None
    try:
        data = ctypes.string_at(library.k4a_image_get_buffer(image), library.k4a_image_get_size(image))
        return data, library.k4a_image_get_device_timestamp_usec(image) / 1e6
    finally:
        library.k4a_image_release(image)


def _find_library() -> Path:
    """A bare name is left to the system's search."""
    name = "k4a.dll" if sys.platform == "win32" else "libk4a.so.1.4"
    if folder := os.environ.get("K4A_DLL_DIR"):
        return Path(folder, name).absolute()
    found = [*Path(sys.prefix).glob(f"k4a/{name}")]  # where native/install-sensor.sh links Orbbec's
    if sys.platform == "win32":
        programs = Path(os.environ.get("PROGRAMFILES", "C:/Program Files"))
        found += sorted(programs.glob(f"Azure Kinect SDK v*/sdk/windows-desktop/amd64/release/bin/{name}"))[::-1]
    elif (binding := find_spec("k4a_module")) and binding.origin:
        found.append(Path(binding.origin))  # pyk4a is linked to the SDK that its user chose, and passes its symbols on
    return found[0] if found else Path(name)


def _remedy() -> str:
    if sys.platform == "darwin":
        return "The Azure Kinect SDK does not exist for macOS: record on Linux or Windows, and open the .mkv here."
    sdk = "the Azure Kinect Sensor SDK 1.4" if sys.platform == "win32" else "Microsoft's package libk4a1.4"
    return f"The SDK is missing: install {sdk} or, for a Femto, set K4A_DLL_DIR to the libraries of Orbbec's wrapper."
