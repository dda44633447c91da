"""Scripted stand-ins, for what no real SDK here can be made to do."""

import queue
import time
from collections import defaultdict
from types import SimpleNamespace

import numpy as np

from actspot.core.errors import ActspotError
from actspot.core.records import Frame
from actspot.sources.base import SourceInfo, StreamInfo
from actspot.sources.cameras.device import Device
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


class FakePyk4a:
    """The pyk4a module, with the traps of the real one recorded in `misuse`."""

    class K4AException(Exception):
        pass

    class K4ATimeoutException(K4AException):
        pass

    Config = SimpleNamespace
    ImageFormat = SimpleNamespace(COLOR_MJPG="MJPG")

    def __init__(self, serials=("A",)):
        self.serials, self.starts, self.misuse, self.cameras = list(serials), True, [], []
        self.images = defaultdict(lambda: "both")  # what each capture holds, by its number
        self.DepthMode = self.ColorResolution = self.FPS = _Names()

    def connected_device_count(self):
        return len(self.serials)

    def PyK4A(self, config, number, thread_safe=True):
        if thread_safe:
            self.misuse.append("the GIL is held while waiting")
        if config.synchronized_images_only and config.color_resolution == "OFF":
            self.misuse.append("synchronised images with one camera")
        self.cameras.append(_FakeKinect(self, config, self.serials[number]))
        return self.cameras[-1]


class _Names:
    def __getitem__(self, name):
        return name


class _FakeKinect:
    opened = is_running = False
    calibration_raw = calibration_json().decode()

    def __init__(self, sdk, config, serial):
        self.sdk, self.config, self.serial = sdk, config, serial
        self._captures = self._readings = 0

    def open(self):
        self.opened = True

    def start(self):
        if not self.sdk.starts:
            raise self.sdk.K4AException
        self.is_running = True

    def stop(self):
        if not self.is_running:
            self.sdk.misuse.append("stop() without a start() crashes")
        self.opened = self.is_running = False

    def close(self):
        self.opened = False

    def get_capture(self, timeout=-1):
        if timeout < 0:
            self.sdk.misuse.append("waiting for ever")
        time.sleep(0.002)
        if self.serial not in self.sdk.serials:
            raise self.sdk.K4AException
        self._captures += 1
        self._readings, holds, stamp = 7, self.sdk.images[self._captures], self._captures * 33333
        if holds == "late":
            raise self.sdk.K4ATimeoutException
        depth = np.full((576, 640), ord(self.serial), np.uint16) if holds in ("both", "depth") else None
        color = np.frombuffer(jpeg_of(color_image(0)), np.uint8) if holds in ("both", "color") else None
        return SimpleNamespace(depth=depth, color=color, depth_timestamp_usec=stamp, color_timestamp_usec=stamp)

    def get_imu_sample(self, timeout=-1):
        if not self._readings:
            raise self.sdk.K4ATimeoutException
        self._readings -= 1
        return {"acc_sample": (0, 0, -9.8)}
