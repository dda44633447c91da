"""Webcams, through OpenCV."""

import logging
import math
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import partial

import numpy as np

from actspot.core.errors import ActspotError
from actspot.core.records import Frame
from actspot.core.system_libraries import check_opencv
from actspot.sources.base import SourceInfo, StreamInfo
from actspot.sources.cameras import webcam_platforms
from actspot.sources.cameras.device import CameraInfo, Device, NumberOption, parse_number, parse_options
from actspot.sources.decoding import ImageDecoder
from actspot.sources.limits import check_size
from actspot.sources.notices import SourceNotices
from actspot.sources.timing import usable_rate

OPTIONS: dict[str, list[str] | NumberOption] = {  # asked for; a camera gives the nearest that it has
    "size": ["1280x720", "640x480", "1920x1080"],
    "fps": NumberOption(1, 120, "frames a second"),
    "exposure": NumberOption(0.1, 1000, "milliseconds", ("auto",)),
}
PROBE_TIMEOUT = 3.0  # seconds that a camera has for its first frame, when there is another to try
_RETRY = 0.02  # seconds after a failed read


class Webcam(Device):
    """Any camera that the operating system offers as a video device."""

    def __init__(self, spec: str) -> None:
        super().__init__(spec)
        which, self._options = parse_options(spec, OPTIONS)
        self._number = parse_number(spec, which)
        self._model: str | None = None
        self._others: set[int] = set()  # the cameras that were there beside this one
        self._handles = ExitStack()
        self._notices = SourceNotices(spec)
        self._decoder = ImageDecoder("mjpeg")

    @staticmethod
    def find() -> list[CameraInfo]:
        return [CameraInfo(f"webcam:{number}", name) for number, name in webcam_platforms.webcam_names().items()]

    @staticmethod
    def problems(cameras: list[CameraInfo]) -> Iterator[str]:
        for camera in cameras if sys.platform == "linux" else ():
            if not os.access(
                webcam_platforms.DEVICE_NODES / camera.spec.replace("webcam:", "video"), os.R_OK | os.W_OK
            ):
                remedy = "run `sudo usermod -aG video $USER`, and log in again"
                yield f"You may not use {camera.spec} ({camera.name}): {remedy}."

    def request_access(self) -> None:
        webcam_platforms.request_access()

    def connect(self) -> SourceInfo:
        os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "1")  # or a silent camera holds each read for 10 s
        check_opencv()
        import cv2

        self._cv2 = cv2
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)  # it would warn at every retry
        names = webcam_platforms.webcam_names()
        *earlier, last = self._candidates(names)
        for number in earlier:
            with suppress(ActspotError):
                color, deadline = self._open(number), time.monotonic() + PROBE_TIMEOUT
                while not (frame := self.read()) and time.monotonic() < deadline:
                    pass
                if frame:
                    break
            self.disconnect()
            logging.getLogger("actspot").warning("webcam:%d is busy or sends no pictures; trying the next.", number)
        else:
            number, color = last, self._open(last)
        self._model = names.get(number)
        self._others = {other for other, name in names.items() if name == self._model and other != number}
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
        self._handles.close()

    def _candidates(self, names: dict[int, str]) -> list[int]:
        """The numbers to try. They can change on plugging in again, and then another camera must never stand in."""
        if self._model is not None:
            numbers = [number for number, name in names.items() if name == self._model and number not in self._others]
            numbers = numbers[:1]
        else:
            numbers = [number for number in names if self._number in (None, number)]
            if not numbers and sys.platform == "win32":
                numbers = [self._number or 0]  # listing can fail where opening works
        if numbers:
            return numbers
        others = ", ".join(f"webcam:{number} ({name})" for number, name in names.items())
        raise ActspotError(
            f"{self.name} is not connected: choose from {others}."
            if others
            else "No webcam is connected: plug one in, or try `actspot demo`."
        )

    def _open(self, number: int) -> StreamInfo:
        cv2 = self._cv2
        # DirectShow, because Media Foundation can take minutes to open, and numbers cameras differently.
        backend = {"linux": cv2.CAP_V4L2, "win32": cv2.CAP_DSHOW}.get(sys.platform, cv2.CAP_AVFOUNDATION)
        self._capture = capture = cv2.VideoCapture(number, backend)
        self._handles.callback(capture.release)
        if not capture.isOpened():
            raise ActspotError(
                f"{self.name} cannot be opened: close other programs that use it, and allow access to the camera."
            )
        width, height = map(int, self._options["size"].split("x"))
        asked_fps = float(self._options["fps"] or 0)
        mjpg = cv2.VideoWriter.fourcc(*"MJPG")  # USB 2 carries raw 720p at only 10 frames a second
        capture.set(cv2.CAP_PROP_FOURCC, mjpg)  # before the mode for Video4Linux, and after it for DirectShow
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, width)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, height)
        if asked_fps and sys.platform != "linux":
            capture.set(cv2.CAP_PROP_FPS, asked_fps)
        capture.set(cv2.CAP_PROP_FOURCC, mjpg)
        if sys.platform == "linux":
            capture.set(cv2.CAP_PROP_FPS, asked_fps or 30)
            if capture.get(cv2.CAP_PROP_FOURCC) == mjpg:
                capture.set(cv2.CAP_PROP_CONVERT_RGB, 0)  # hand over the camera's own JPEG
        if self._options["exposure"] and not self._set_exposure(self._options["exposure"]):
            self._notices.warn("the camera does not let its exposure be set")
        fps = usable_rate(capture.get(cv2.CAP_PROP_FPS))
        if asked_fps and abs(fps - asked_fps) > 0.5:
            self._notices.warn(f"the camera gives {fps:g} frames a second at this size, not {asked_fps:g}")
        width = int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)) or width
        height = int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT)) or height
        check_size(self.name, "color", width, height)
        return StreamInfo(width, height, fps)

    def _set_exposure(self, exposure: str) -> bool:
        """OpenCV passes on each system's own units."""
        cv2, capture = self._cv2, self._capture
        automatic, manual = (3, 1) if sys.platform == "linux" else (1, 0)
        set_mode = partial(capture.set, cv2.CAP_PROP_AUTO_EXPOSURE)
        if exposure == "auto":
            return bool(set_mode(automatic))
        self._handles.callback(set_mode, automatic)  # the camera would keep it for the next program
        set_mode(manual)
        seconds = float(exposure) / 1000
        value = seconds * 10_000 if sys.platform == "linux" else math.log2(seconds)
        return bool(capture.set(cv2.CAP_PROP_EXPOSURE, round(value)))
