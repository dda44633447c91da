"""PoseLandmarker in MediaPipe's C library.

MediaPipe's Python package wraps the same calls, but takes half a second to import, and holds the GIL for half a
millisecond on every pose. The structures here are those of one release, to which the dependency is pinned.
"""

import ctypes
import importlib.util
import sys
from ctypes import POINTER, byref, c_bool, c_char_p, c_float, c_int, c_int64, c_uint32, c_void_p
from functools import cache
from pathlib import Path

import numpy as np

from actspot.core.arrays import Floats
from actspot.core.errors import ActspotError
from actspot.core.records import Color

VERSION = "0.10.33"
_FILE_NAME = "libmediapipe." + {"win32": "dll", "darwin": "dylib"}.get(sys.platform, "so")
_IMAGE_MODE, _VIDEO_MODE, _SRGB = 1, 2, 1
_CONFIDENCE = 0.5  # MediaPipe's default for each of its thresholds
_LANDMARK_FLOATS, _X_Y_VISIBILITY = 10, [0, 1, 4]  # a landmark's structure, read as floats


class _BaseOptions(ctypes.Structure):
    _fields_ = (
        ("buffer", c_char_p),
        ("buffer_size", c_uint32),
        ("path", c_char_p),
        ("delegate", c_int),
        ("host_environment", c_int),
        ("host_system", c_int),
        ("host_version", c_char_p),
    )


class _LandmarkerOptions(ctypes.Structure):
    _fields_ = (
        ("base", _BaseOptions),
        ("mode", c_int),
        ("poses", c_int),
        ("min_detection_confidence", c_float),
        ("min_presence_confidence", c_float),
        ("min_tracking_confidence", c_float),
        ("masks", c_bool),
        ("callback", c_void_p),
    )


class _LandmarkList(ctypes.Structure):
    _fields_ = (("landmarks", c_void_p), ("count", c_uint32))


class _LandmarkerResult(ctypes.Structure):
    _fields_ = (
        ("masks", c_void_p),
        ("mask_count", c_uint32),
        ("poses", POINTER(_LandmarkList)),
        ("pose_count", c_uint32),
        ("world_poses", c_void_p),
        ("world_pose_count", c_uint32),
    )


class PoseLandmarker:
    """Finds one person's 33 landmarks. One thread uses it at a time. MediaPipe's errors are RuntimeErrors."""

    def __init__(self, weights: bytes | Path, *, video: bool, min_detection_confidence: float = _CONFIDENCE) -> None:
        base = _BaseOptions(weights, len(weights)) if isinstance(weights, bytes) else _BaseOptions(path=bytes(weights))
        base.host_version = b""
        mode = _VIDEO_MODE if video else _IMAGE_MODE
        options = _LandmarkerOptions(base, mode, 1, min_detection_confidence, _CONFIDENCE, _CONFIDENCE)
        self._handle = c_void_p()
        _call("MpPoseLandmarkerCreate", byref(options), byref(self._handle))

    def detect(self, image: Color, milliseconds: int | None = None) -> Floats | None:
        """Rows of x, y and visibility. A video's images have rising `milliseconds`."""
        if not self._handle:
            raise RuntimeError("The landmarker is closed.")
        image, copy, result = np.ascontiguousarray(image, np.uint8), c_void_p(), _LandmarkerResult()
        height, width, _ = image.shape
        _call("MpImageCreateFromUint8Data", _SRGB, width, height, c_void_p(image.ctypes.data), image.size, byref(copy))
        try:
            if milliseconds is None:
                _call("MpPoseLandmarkerDetectImage", self._handle, copy, None, byref(result))
            else:
                _call("MpPoseLandmarkerDetectForVideo", self._handle, copy, None, c_int64(milliseconds), byref(result))
        finally:
            load_library().MpImageFree(copy)
        rows = None
        if result.pose_count:
            floats = np.frombuffer(ctypes.string_at(*_extent(result.poses[0])), np.float32)
            rows = floats.reshape(-1, _LANDMARK_FLOATS)[:, _X_Y_VISIBILITY].astype(np.float64)
        load_library().MpPoseLandmarkerCloseResult(byref(result))
        return rows

    def close(self) -> None:
        handle, self._handle = self._handle, c_void_p()
        if handle:
            _call("MpPoseLandmarkerClose", handle)


@cache
def load_library() -> ctypes.CDLL:
    package = importlib.util.find_spec("mediapipe")
    assert package
    assert package.submodule_search_locations
    folder = Path(package.submodule_search_locations[0])
    if not (getattr(sys, "frozen", False) or folder.with_name(f"mediapipe-{VERSION}.dist-info").exists()):
        raise ActspotError(f"Colour needs MediaPipe {VERSION}, and no other. Run `pip install mediapipe=={VERSION}`.")
    return ctypes.CDLL(str(folder / "tasks" / "c" / _FILE_NAME))


def _extent(pose: _LandmarkList) -> tuple[int, int]:
    return pose.landmarks, pose.count * _LANDMARK_FLOATS * ctypes.sizeof(c_float)


def _call(function: str, *arguments: object) -> None:
    library, error = load_library(), c_char_p()
    if getattr(library, function)(*arguments, byref(error)):
        reason = (error.value or b"").decode(errors="replace")
        library.MpErrorFree(error)
        raise RuntimeError(f"{function}: {reason}")
