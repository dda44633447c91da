"""Runs beside the real OpenNI 2: see `support.sdks.with_openni`."""

import ctypes
import itertools
import multiprocessing
import os
import shutil
import subprocess
import threading
import time
import zlib
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from actspot.core.errors import ActspotError
from actspot.sources.cameras import openni
from actspot.sources.cameras.discovery import find_cameras
from actspot.sources.cameras.live import LiveSource, Timeouts
from actspot.sources.cameras.openni import OpenNiCamera, load_sdk
from actspot.sources.capture import capture
from actspot.sources.mkv.recorder import Recorder
from actspot.sources.opening import open_source
from actspot.sources.tap import TappedSource
from support.images import color_image, depth_image
from support.oni_files import FOV
from support.sdks import OPENNI_FOLDER, OPENNI_HEADERS, ROOT, best_times, resident_megabytes

_DEPTH, _COLOR = "SENSOR_DEPTH", "SENSOR_COLOR"
_never_closed = []


def _in_a_child(function, *arguments):
    """OpenNI's player now and then crashes on closing, and spins if left open: so each gets a process to end."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
        return child.submit(function, *arguments).result()


def _replay(path, sensor):
    sdk = load_sdk()
    _never_closed.append(device := sdk.Device(os.fsencode(path)))
    device.playback.set_speed(-1.0)  # as fast as it is read, with no frame skipped
    device.playback.set_repeat_enabled(False)
    if device.has_sensor(getattr(sdk, sensor)):
        _never_closed.append(stream := device.create_stream(getattr(sdk, sensor)))
        stream.start()
        for _ in range(stream.get_number_of_frames()):
            with stream.read_frame() as frame:
                yield frame


def _images(path, sensor):
    kind, shape = (np.uint16, ()) if sensor == _DEPTH else (np.uint8, (3,))
    return [
        (frame.timestamp, np.frombuffer(frame.get_buffer_as_uint8(), kind).reshape(frame.height, -1, *shape).copy())
        for frame in _replay(path, sensor)
    ]


def play(*paths):
    """For each file, the depth's and the colour's (microseconds, image), by OpenNI's playback."""
    return [[_in_a_child(_images, path, sensor) for sensor in (_DEPTH, _COLOR)] for path in paths]


def _time_once(path):
    frames = _replay(path, _DEPTH)
    next(frames)
    return best_times(lambda: sum(1 for _ in frames), repeats=1)


def time_playback(path):
    """Opening and closing are left out, to OpenNI's advantage, as is any copy into an array."""
    return np.min([_in_a_child(_time_once, path) for _ in range(5)], 0).tolist()


def build_runtime(folder):
    """A private copy of OpenNI 2, whose only camera is native/software_camera.cpp."""
    drivers = Path(folder, "OpenNI2", "Drivers")
    drivers.mkdir(parents=True)
    shutil.copy(OPENNI_FOLDER / "libOpenNI2.so.0", folder)
    shutil.copy(OPENNI_FOLDER / "OpenNI2/Drivers/libOniFile.so.0", drivers)
    source, driver = ROOT / "native" / "software_camera.cpp", drivers / "libSoftware.so.0"
    subprocess.run(["g++", "-shared", "-fPIC", f"-I{OPENNI_HEADERS}", source, "-o", driver], check=True)


class SoftwareCamera:
    def __init__(self, runtime, size, color=False, mirrored=False, fov=FOV):
        os.environ["OPENNI2_REDIST64"] = str(runtime)
        self.sdk = load_sdk()
        self._driver = driver = ctypes.CDLL(str(Path(runtime, "OpenNI2/Drivers/libSoftware.so.0")))
        driver.camera_set_optics(*map(ctypes.c_float, fov), mirrored)
        driver.camera_set_mode(0, 100, *size, 30)
        if color:
            driver.camera_set_mode(1, 200, *size, 30)
        self.plug, self.unplug = driver.camera_plug, driver.camera_unplug
        self.plug()

    def send(self, stamp, *images):
        for sensor, image in enumerate(images):
            self._driver.camera_send(sensor, image.tobytes(), image.nbytes, ctypes.c_uint64(stamp))

    @contextmanager
    def streaming(self, moments, pause):
        """Send these (depth, colour) images over and over, stamped 30 a second."""
        stop = threading.Event()

        def run():
            for number, images in enumerate(itertools.cycle(moments)):
                if stop.wait(pause):
                    return
                self.send(7_000_000 + number * 33333, *images)

        thread = threading.Thread(target=run)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()


def record_with_openni(runtime, path, depths):
    """Write depth images with OpenNI's own recorder."""
    camera = SoftwareCamera(runtime, depths[0].shape[::-1])
    with camera.sdk.Device.open_any() as device, device.create_depth_stream() as stream:
        stream.start()
        with camera.sdk.Recorder(os.fsencode(path)) as recorder:
            recorder.attach(stream, True)
            recorder.start()
            time.sleep(0.5)  # start() is asynchronous, and drops what arrives sooner
            for number, depth in enumerate(depths):
                camera.send(1_000_000 + number * 33333, depth)
            size = None
            while size != (size := Path(path).stat().st_size):  # so is its writing
                time.sleep(1)
            recorder.stop()


def record_mirrored_camera(runtime, path, color_is_silent):
    """What the live source lists and yields, while a recorder taps it."""
    camera = SoftwareCamera(runtime, (32, 24), color=True, mirrored=True)
    moments = [(depth_image(n)[:, ::-1], color_image(n)[:, ::-1])[: 2 - color_is_silent] for n in range(20)]
    with camera.streaming(moments, 0.01):
        (listed,) = [found for found in find_cameras() if found.spec.startswith("openni")]
        with open_source(listed.spec) as source, Recorder(path, source.info) as recorder:
            frames = list(itertools.islice(TappedSource(source, recorder.write), 20))
    return listed, source.info, [(frame.time, frame.depth, frame.color, frame.intrinsics) for frame in frames]


def perform_demo(runtime, seconds):
    """The checksums of the demo's depth as sent, and as they come out of the capture thread."""
    with open_source("demo") as demo:
        depths = [frame.depth for frame in itertools.islice(demo.frames(5), seconds * 30)]
    camera = SoftwareCamera(runtime, depths[0].shape[::-1])
    with camera.streaming([(depth,) for depth in depths], 1 / 30), open_source("openni") as source:
        frames = capture(source)
        received = [zlib.crc32(frame.depth) for frame in itertools.islice(frames, len(depths))]
        frames.close()
    return [zlib.crc32(depth) for depth in depths], received


def unplug_repeatedly(runtime, times):
    """After each return of the camera: the frame's time, the memory in use, and the number of threads."""
    camera = SoftwareCamera(runtime, (640, 480))
    openni._WAIT = 0.04  # so that each unplugging is noticed quickly
    timeouts, log = Timeouts(silence=0.0, retry=0.005), []
    with (
        camera.streaming([(depth_image(0, 640, 480),)], 0.005),
        LiveSource(OpenNiCamera("openni"), timeouts) as source,
        closing(capture(source)) as frames,
    ):
        for _ in range(times):
            camera.unplug()
            while source.connected:
                time.sleep(0.002)
            plugged_at = time.monotonic()
            camera.plug()
            frame = next(frame for frame in frames if frame.captured_at > plugged_at)
            assert frame.depth.shape == (480, 640)
            log.append((frame.time, resident_megabytes(), len(list(Path("/proc/self/task").iterdir()))))
    return log


def exit_without_closing(runtime):
    camera = SoftwareCamera(runtime, (32, 24))
    with camera.streaming([(depth_image(0),)], 0.01):
        exit_without_closing.source = open_source("openni")
    return exit_without_closing.source.connected


def refusals(*specs):
    messages = []
    for spec in specs:
        try:
            open_source(spec)
        except ActspotError as error:
            messages.append(str(error))
    return messages
