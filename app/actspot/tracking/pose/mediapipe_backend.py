"""MediaPipe's PoseLandmarker as a `PoseBackend`. Its types go no further than this file."""

import importlib.util
import os
import re
import struct
import sys
import tempfile
import threading
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import cached_property
from pathlib import Path

import numpy as np

from actspot.core.arrays import Floats
from actspot.core.errors import ActspotError
from actspot.core.records import Color
from actspot.core.skeleton import from_mediapipe
from actspot.core.system_libraries import check_mediapipe
from actspot.tracking.pose import mediapipe_weights
from actspot.tracking.pose.backend import PoseBackend, PoseEstimator
from actspot.tracking.pose.mediapipe_library import PoseLandmarker, load_library

_NATIVE_LOG_LINE = re.compile(rb"^(INFO: |WARNING: |[IWE]\d{4} ).*\n", re.MULTILINE)
_NOT_WEIGHTS = "MediaPipe cannot load the pose weights. Give a PoseLandmarker .task."
_THRESHOLD, _SENSITIVE_THRESHOLD = 0.5, 0.2  # of the detector's score, which is low where it sees no face


class MediaPipeBackend(PoseBackend):
    """MediaPipe, with the weights in a .task file, or else the usual ones."""

    name = "MediaPipe"

    def __init__(self, weights: Path | None) -> None:
        self._weights, self._open_files = weights, ExitStack()
        self.installed = importlib.util.find_spec("mediapipe") is not None
        self.needs_download = self.installed and not (weights or mediapipe_weights.cached_pose_model())

    def new_estimator(self, *, tracking: bool, sensitive: bool = False) -> PoseEstimator:
        return _Landmarker(self._asset, tracking, _SENSITIVE_THRESHOLD if sensitive else _THRESHOLD)

    def check(self) -> None:
        if not self.installed:
            raise ActspotError("Colour needs MediaPipe, which has no build for this machine. Use a depth source.")
        check_mediapipe()
        load_library()

    def download(self) -> None:
        mediapipe_weights.ensure_pose_model()

    def preload(self) -> None:
        with suppress(ActspotError, OSError):  # a source that needs it will say what is missing
            self.check()

    def close(self) -> None:
        self._open_files.close()

    @cached_property
    def _asset(self) -> bytes | Path:
        self.check()
        try:
            path = self._weights or mediapipe_weights.ensure_pose_model()
            bundle = mediapipe_weights.without_mask(path.read_bytes())
        except OSError as error:
            raise ActspotError(f"Cannot get the pose weights at {error.filename}: {error.strerror}.") from error
        except (zipfile.BadZipFile, struct.error, AttributeError, LookupError, TypeError, ValueError) as error:
            raise ActspotError(_NOT_WEIGHTS) from error
        if not hasattr(os, "memfd_create"):
            return bundle
        # Landmarkers share a file, whereas each copies a buffer four times over.
        file = self._open_files.enter_context(os.fdopen(os.memfd_create("pose.task"), "wb"))
        file.write(bundle)
        file.flush()
        return Path(f"/proc/self/fd/{file.fileno()}")


class _Landmarker:
    def __init__(self, asset: bytes | Path, tracking: bool, threshold: float) -> None:
        self._tracking, self._milliseconds, self._will_log = tracking, 0, False
        with _without_native_logs:
            try:
                self._task = PoseLandmarker(asset, video=tracking, min_detection_confidence=threshold)
                self.estimate(np.zeros((64, 64, 3), np.uint8))  # waits until every node has started
            except RuntimeError as error:
                raise ActspotError(_NOT_WEIGHTS) from error
        self._will_log = True  # once more, about the first person that it finds

    def estimate(self, crop: Color) -> Floats | None:
        self._milliseconds += 67
        with _without_native_logs if self._will_log else nullcontext():
            marks = self._task.detect(crop, self._milliseconds if self._tracking else None)
        if marks is None:
            return None
        self._will_log = False
        return np.column_stack(from_mediapipe(marks[:, :2], marks[:, 2]))

    def close(self) -> None:
        self._task.close()


class _NativeLogFilter:
    """MediaPipe's C++ logs straight to standard error, and has no switch for it. Others' lines are passed on.

    Several threads may be inside at once, so that they do not wait for each other.
    """

    def __init__(self) -> None:
        self._lock, self._users, self._redirection = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users and sys.stderr is not None:  # a windowed program has none
                self._redirection.enter_context(_filtered_standard_error())
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._redirection.close()


_without_native_logs = _NativeLogFilter()


@contextmanager
def _filtered_standard_error() -> Iterator[None]:
    with tempfile.TemporaryFile() as caught:
        kept = os.dup(2)
        os.dup2(caught.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(kept, 2)
            os.close(kept)
            caught.seek(0)
            os.write(2, _NATIVE_LOG_LINE.sub(b"", caught.read()))
