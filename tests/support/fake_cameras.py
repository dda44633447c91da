"""Scripted stand-ins, for what no real SDK here can be made to do."""

import itertools
import queue
import time
from collections import defaultdict
from types import SimpleNamespace

import numpy as np

from actspot.core.errors import ActspotError
from actspot.core.records import Frame
from actspot.sources.base import SourceInfo, StreamInfo
from actspot.sources.cameras.device import Device
from actspot.sources.cameras.libk4a import FAILED, SUCCEEDED, TIMEOUT
from actspot.sources.cameras.live import Timeouts
from support.images import color_image, jpeg_of
from support.mkv_files import calibration_json

QUICK = Timeouts(opening=30, first_frame=30, silence=30, retry=0.001, closing=30)


class ScriptedDevice(Device):
    """Gives a frame for each timestamp that is sent to it, and raises each exception."""

    def __init__(self, *script):
        super().__init__("camera")
        self.script, self.open, self.present = queue.Queue(), False, True
        self.send(*script)

    def send(self, *script):
        for item in script:
            self.script.put(item)

    def connect(self):
        if not self.present:
            raise ActspotError("It is not connected.")
        self.open = True
        return SourceInfo("camera", "webcam", True, None, None, StreamInfo(32, 24, 30))

    def read(self):
        try:
            item = self.script.get(timeout=0.005)
        except queue.Empty:
            return None
        if isinstance(item, Exception):
            raise item
        return Frame(item, load_color=lambda: color_image(0))

    def disconnect(self):
        self.open = False


class FakeLibk4a:
    """The C library, with every handle counted and the traps of the real ones recorded in `misuse`."""

    def __init__(self):
        self.serials, self.starts, self.busy, self.misuse = ["A"], True, False, []
        self.images = defaultdict(lambda: "both")  # what each capture holds, by its number
        self.handles, self.configuration = {}, None
        self._numbers, self._captures, self._readings = itertools.count(1), 0, 0

    def _new(self, **fields):
        self.handles[number := next(self._numbers)] = SimpleNamespace(**fields)
        return number

    def _release(self, handle):
        del self.handles[getattr(handle, "value", handle)]

    k4a_device_close = k4a_capture_release = k4a_image_release = _release

    def k4a_device_get_installed_count(self):
        return len(self.serials)

    def k4a_device_open(self, number, device):
        device._obj.value = self._new(serial=self.serials[number], started=False)
        return SUCCEEDED

    def k4a_device_get_serialnum(self, device, buffer, size):
        buffer.value = self.handles[device.value].serial.encode()
        return SUCCEEDED

    def k4a_device_get_raw_calibration(self, device, buffer, size):
        """As Orbbec's does it: with no NUL, and failing if another program has the camera."""
        text = calibration_json()
        buffer[: len(text)], size._obj.value = text, len(text)
        return FAILED if self.busy else SUCCEEDED

    def k4a_device_start_cameras(self, device, configuration):
        self.configuration, self.handles[device.value].started = configuration._obj, self.starts
        return SUCCEEDED if self.starts else FAILED

    def k4a_device_stop_cameras(self, device):
        if not self.handles[device.value].started:
            self.misuse.append("stopping what never started crashes")

    def k4a_device_start_imu(self, device):
        return SUCCEEDED

    k4a_device_stop_imu = k4a_device_stop_cameras

    def k4a_device_get_capture(self, device, capture, timeout):
        time.sleep(0.002)
        if (serial := self.handles[device.value].serial) not in self.serials:
            return FAILED
        self._captures += 1
        self._readings, holds = 7, self.images[self._captures]
        if holds == "late":
            return TIMEOUT
        depth = np.full((576, 640), ord(serial), np.uint16).tobytes() if holds in ("both", "depth") else None
        color = jpeg_of(color_image(0)) if holds in ("both", "color") and self.configuration.color_resolution else None
        capture._obj.value = self._new(depth=depth, color=color)
        return SUCCEEDED

    def k4a_capture_get_depth_image(self, capture):
        return (data := self.handles[capture.value].depth) and self._new(data=data)

    def k4a_capture_get_color_image(self, capture):
        return (data := self.handles[capture.value].color) and self._new(data=data)

    def k4a_image_get_buffer(self, image):
        return self.handles[image].data

    def k4a_image_get_size(self, image):
        return len(self.handles[image].data)

    def k4a_image_get_device_timestamp_usec(self, image):
        return self._captures * 33333

    def k4a_device_get_imu_sample(self, device, sample, timeout):
        if not self._readings:
            return TIMEOUT
        self._readings -= 1
        sample._obj.acceleration[:] = 0, 0, -9.8
        return SUCCEEDED
