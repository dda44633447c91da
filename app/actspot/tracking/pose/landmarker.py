"""MediaPipe's PoseLandmarker on a square window of an image. Its types go no further than this file."""

import importlib.util
import os
import re
import struct
import sys
import tempfile
import threading
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from actspot.core.arrays import Floats
from actspot.core.errors import ActspotError
from actspot.core.records import Color
from actspot.core.skeleton import WRISTS
from actspot.core.system_libraries import check_mediapipe
from actspot.tracking.pose.weights import ensure_pose_model, without_mask

_JOINTS = (0, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28)  # MediaPipe's numbers for ours
_KNUCKLES = (17, 18, 19, 20)
_CROP = 384  # pixels: the networks take 224 and 256, of a part of this
_LEAST_VISIBILITY = 0.2  # low, because a limb behind the body is still placed well
_MARGIN = 0.01  # of the image
_CHATTER = re.compile(rb"^(INFO: |WARNING: |[IWE]\d{4} ).*\n", re.MULTILINE)
_NOT_WEIGHTS = "MediaPipe cannot load the pose weights. Give a PoseLandmarker .task."
_muting = threading.Lock()


class Roi(NamedTuple):
    """A square in pixels, which may reach outside the image."""

    x: float
    y: float
    side: float

    @classmethod
    def covering(cls, image: Color) -> "Roi":
        height, width = image.shape[:2]
        return cls(width / 2, height / 2, max(width, height))

    @property
    def corner(self) -> Floats:
        return np.array([self.x, self.y], np.float32) - self.side / 2


@dataclass(frozen=True)
class Landmarks:
    pixels: Floats  # (13, 2)
    visible: NDArray[np.bool_]


def has_mediapipe() -> bool:
    return importlib.util.find_spec("mediapipe") is not None


class PoseWeights:
    """A pose model, or else the usual one, for any number of landmarkers. Close it after them."""

    def __init__(self, path: Path | None) -> None:
        if not has_mediapipe():
            raise ActspotError("Colour needs MediaPipe, which has no build for this machine. Use a depth source.")
        check_mediapipe()
        try:
            bundle = without_mask((path or ensure_pose_model()).read_bytes())
        except OSError as error:
            raise ActspotError(f"Cannot get the pose weights at {error.filename}: {error.strerror}.") from error
        except (zipfile.BadZipFile, struct.error, AttributeError, LookupError, TypeError, ValueError) as error:
            raise ActspotError(_NOT_WEIGHTS) from error
        self.asset: dict[str, bytes | str] = {"model_asset_buffer": bundle}
        self._file = None
        if hasattr(os, "memfd_create"):  # landmarkers share a file, whereas each copies a buffer four times over
            self._file = os.fdopen(os.memfd_create("pose.task"), "wb")
            self._file.write(bundle)
            self._file.flush()
            self.asset = {"model_asset_path": f"/proc/self/fd/{self._file.fileno()}"}

    def close(self) -> None:
        if self._file:
            self._file.close()


class Landmarker:
    """If it `follows`, it keeps to the person it found last, which saves running the detector."""

    def __init__(self, weights: PoseWeights, *, follows: bool) -> None:
        from mediapipe.tasks.python import BaseOptions, vision

        mode = vision.RunningMode.VIDEO if follows else vision.RunningMode.IMAGE
        options = vision.PoseLandmarkerOptions(BaseOptions(**weights.asset), mode)
        self._follows, self._milliseconds = follows, 0
        self._chatty = False
        with _without_native_chatter():
            try:
                self._task = vision.PoseLandmarker.create_from_options(options)
                self.find(np.zeros((8, 8, 3), np.uint8), Roi(4, 4, 8))  # waits until every node has started
            except (RuntimeError, ValueError) as error:
                raise ActspotError(_NOT_WEIGHTS) from error
        self._chatty = True  # it has one more thing to say about the first person that it finds

    def find(self, image: Color, roi: Roi, hidden: Iterable[Floats] = (), *, mirror: bool = False) -> Landmarks | None:
        """The person in the window, once the `hidden` outlines are painted over, or in its mirror image."""
        import mediapipe

        crop, corner, zoom = _crop(image, roi, _CROP), roi.corner, _CROP / roi.side
        for polygon in hidden:
            cv2.fillConvexPoly(crop, np.rint((polygon - corner) * zoom).astype(np.int32), (110, 110, 110))
        packet = mediapipe.Image(mediapipe.ImageFormat.SRGB, cv2.flip(crop, 1) if mirror else crop)
        self._milliseconds += 67
        with _without_native_chatter() if self._chatty else nullcontext():
            task = self._task
            result = task.detect_for_video(packet, self._milliseconds) if self._follows else task.detect(packet)
        if not result.pose_landmarks:
            return None
        self._chatty = False
        marks = np.array(
            [(m.x, m.y, m.visibility) for m in map(result.pose_landmarks[0].__getitem__, _JOINTS + _KNUCKLES)]
        )
        marks, knuckles = marks[: len(_JOINTS)], marks[len(_JOINTS) :].reshape(2, 2, 3).mean(0)
        marks[WRISTS, :2] = 0.4 * marks[WRISTS, :2] + 0.6 * knuckles[:, :2]
        if mirror:
            marks[:, 0] = 1 - marks[:, 0]
        pixels = (corner + marks[:, :2] * roi.side).astype(np.float32)
        inside = (np.abs(pixels / image.shape[1::-1] - 0.5) < 0.5 + _MARGIN).all(1)
        return Landmarks(pixels, inside & (marks[:, 2] > _LEAST_VISIBILITY))

    def close(self) -> None:
        self._task.close()


def thumbnail(image: Color, roi: Roi) -> Color:
    """Small enough to average out a camera's noise, and large enough to show a hand."""
    return np.asarray(cv2.resize(_crop(image, roi, 192), (64, 64), interpolation=cv2.INTER_AREA), np.uint8)


def _crop(image: Color, roi: Roi, size: int) -> Color:
    transform = np.c_[np.eye(2), -roi.corner] * (size / roi.side)
    return np.asarray(cv2.warpAffine(image, transform, (size, size)), np.uint8)


@contextmanager
def _without_native_chatter() -> Iterator[None]:
    """MediaPipe's C++ logs straight to standard error, and has no switch for it. Others' lines are passed on."""
    if sys.stderr is None:  # a windowed program
        yield
        return
    with _muting, tempfile.TemporaryFile() as caught:
        kept = os.dup(2)
        os.dup2(caught.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(kept, 2)
            os.close(kept)
            caught.seek(0)
            os.write(2, _CHATTER.sub(b"", caught.read()))
