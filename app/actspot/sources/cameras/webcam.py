"""Webcams, through OpenCV."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import av
import numpy as np

from actspot.core.errors import ActspotError
from actspot.core.records import Frame
from actspot.core.system_libraries import check_opencv
from actspot.sources.base import SourceInfo, StreamInfo
from actspot.sources.cameras.device import CameraInfo, Device, parse_number, parse_options
from actspot.sources.decoding import ImageDecoder
from actspot.sources.limits import check_size
from actspot.sources.timing import usable_rate

OPTIONS = {"size": ["1280x720", "640x480", "1920x1080"]}  # asked for; a camera gives the nearest that it has
VIDEO4LINUX = Path("/sys/class/video4linux")
_RETRY = 0.02  # seconds after a failed read


def webcam_names() -> dict[int, str]:
    """By OpenCV's number for each. No camera is switched on."""
    names = {}
    if sys.platform == "linux":
        for node in VIDEO4LINUX.glob("video*"):
            with suppress(OSError, ValueError):
                if int((node / "index").read_text()) == 0:  # a camera's other nodes carry metadata
                    names[int(node.name.removeprefix("video"))] = (node / "name").read_text(errors="replace").strip()
    else:
        with suppress(av.FFmpegError, ValueError):
            devices = av.enumerate_input_devices("dshow" if sys.platform == "win32" else "avfoundation")
            found = [device.description for device in devices if "video" in device.media_types]
            names = dict(enumerate(name for name in found if not name.startswith("Capture screen")))
    return dict(sorted(names.items()))


class Webcam(Device):
    """Any camera that the operating system offers as a video device."""

    def __init__(self, spec: str) -> None:
        super().__init__(spec)
        which, options = parse_options(spec, OPTIONS)
        self._number = parse_number(spec, which)
        self._size = tuple(map(int, options["size"].split("x")))
        self._model: str | None = None
        self._others: set[int] = set()  # the cameras that were there beside this one
        self._capture: Any = None
        self._decoder = ImageDecoder("mjpeg")

    @staticmethod
    def find() -> list[CameraInfo]:
        return [CameraInfo(f"webcam:{number}", name) for number, name in webcam_names().items()]

    @staticmethod
    def problems(cameras: list[CameraInfo]) -> Iterator[str]:
        for camera in cameras if sys.platform == "linux" else ():
            if not os.access(camera.spec.replace("webcam:", "/dev/video"), os.R_OK | os.W_OK):
                remedy = "run `sudo usermod -aG video $USER`, and log in again"
                yield f"You may not use {camera.spec} ({camera.name}): {remedy}."

    def connect(self) -> SourceInfo:
        check_opencv()
        import cv2

        self._cv2 = cv2
        # DirectShow, because Media Foundation can take minutes to open, and numbers cameras differently.
        backend = {"linux": cv2.CAP_V4L2, "win32": cv2.CAP_DSHOW}.get(sys.platform, cv2.CAP_ANY)
        number = self._find()
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)  # it would warn at every retry
        self._capture = capture = cv2.VideoCapture(number, backend)
        if not capture.isOpened():
            raise ActspotError(
                f"{self.name} cannot be opened: close other programs that use it, and allow access to the camera."
            )
        mjpg = cv2.VideoWriter.fourcc(*"MJPG")  # USB 2 carries raw 720p at only 10 frames a second
        capture.set(cv2.CAP_PROP_FOURCC, mjpg)  # before the size for Video4Linux, and after it for DirectShow
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, self._size[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, self._size[1])
        capture.set(cv2.CAP_PROP_FOURCC, mjpg)
        if sys.platform == "linux":
            capture.set(cv2.CAP_PROP_FPS, 30)
            if capture.get(cv2.CAP_PROP_FOURCC) == mjpg:
                capture.set(cv2.CAP_PROP_CONVERT_RGB, 0)  # hand over the camera's own JPEG
        width, height = int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
        color = StreamInfo(width or self._size[0], height or self._size[1], usable_rate(capture.get(cv2.CAP_PROP_FPS)))
        check_size(self.name, "color", color.width, color.height)
        return SourceInfo(self.name, "webcam", True, None, None, color)

    def read(self) -> Frame | None:
        cv2 = self._cv2
        try:
            success, image = self._capture.read()
        except cv2.error:  # as it raises on a garbled frame
            success = False
        if not success:
            time.sleep(_RETRY)
            return None
        # Only Video4Linux reports when the image was taken.
        stamp = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 if sys.platform == "linux" else time.monotonic()
        if image.ndim == 3:
            return Frame(stamp, load_color=lambda: np.asarray(cv2.cvtColor(image, cv2.COLOR_BGR2RGB), np.uint8))
        jpeg = image.tobytes()
        return Frame(stamp, load_color=partial(self._decoder.color, jpeg), jpeg=jpeg)

    def disconnect(self) -> None:
        capture, self._capture = self._capture, None
        if capture is not None:
            capture.release()

    def _find(self) -> int:
        """The camera's number now. It can change on plugging in again, and another camera must never stand in."""
        names = webcam_names()
        if self._model is None:
            number = next(iter(names), 0) if self._number is None else self._number
            if number not in names and sys.platform != "linux":
                return number  # listing can fail where opening works
        else:
            same = [number for number, name in names.items() if name == self._model and number not in self._others]
            number = next(iter(same), -1)
        if number not in names:
            others = ", ".join(f"webcam:{number} ({name})" for number, name in names.items())
            raise ActspotError(
                f"{self.name} is not connected: choose from {others}."
                if others
                else "No webcam is connected: plug one in, or try `actspot demo`."
            )
        self._model = names[number]
        self._others = {other for other, name in names.items() if name == self._model and other != number}
        return number
