"""Kinects and webcams, against scripted stand-ins."""

import itertools
import shutil
import sys
import threading
import time

import cv2
import numpy as np
import pytest

from actspot.core.errors import ActspotError
from actspot.sources.cameras import diagnosis, webcam
from actspot.sources.cameras.device import CameraInfo
from actspot.sources.cameras.discovery import find_cameras
from actspot.sources.cameras.kinect import Kinect
from actspot.sources.cameras.live import LiveSource
from actspot.sources.opening import open_source
from support.fake_cameras import QUICK, FakePyk4a
from support.images import color_image, color_number, jpeg_of, red_corner
from support.loopback import eventually
from support.sdks import ROOT

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="describes Linux's devices")


@pytest.fixture
def k4a(monkeypatch):
    sdk = FakePyk4a()
    monkeypatch.setitem(sys.modules, "pyk4a", sdk)
    yield sdk
    assert sdk.misuse == []
    assert not any(camera.opened for camera in sdk.cameras)


@pytest.mark.parametrize(
    ("spec", "asked", "sizes"),
    [
        ("kinect", ("NFOV_UNBINNED", "RES_720P", "FPS_30"), (640, 1280)),
        ("kinect:0,depth=nfov_2x2binned,colour=off", ("NFOV_2X2BINNED", "OFF", "FPS_30"), (320, None)),
        ("kinect,depth=WFOV_2X2BINNED,color=3072p", ("WFOV_2X2BINNED", "RES_3072P", "FPS_15"), (512, 4096)),
        ("kinect:depth=wfov_unbinned", ("WFOV_UNBINNED", "RES_720P", "FPS_15"), (1024, 1280)),
        ("kinect,fps=5", ("NFOV_UNBINNED", "RES_720P", "FPS_5"), (640, 1280)),
    ],
)
def test_kinect_modes(k4a, spec, asked, sizes):
    with open_source(spec) as source:
        config, info, frame = k4a.cameras[0].config, source.info, next(iter(source))
    assert (config.depth_mode, config.color_resolution, config.camera_fps) == asked
    assert (info.depth.width, info.color and info.color.width) == sizes
    assert (frame.intrinsics.width, frame.up, bool(frame.jpeg)) == (sizes[0], (0, -1, 0), bool(sizes[1]))


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("kinect:3", "highest number is kinect:0"),
        ("kinect:front", "by its number"),
        ("kinect,depth=wide", "depth must be one of nfov_unbinned"),
        ("kinect,zoom=2", "no option zoom"),
    ],
)
def test_a_wrong_kinect_spec(k4a, spec, message):
    with pytest.raises(ActspotError, match=message):
        open_source(spec)


@on_linux
@pytest.mark.parametrize(("display", "message"), [("", "needs a display with OpenGL 4.4"), (":0", "needs USB 3")])
def test_a_kinect_that_fails_to_start_is_closed_but_never_stopped(k4a, monkeypatch, display, message):
    monkeypatch.setenv("DISPLAY", display)
    k4a.starts = False
    with pytest.raises(ActspotError, match=message):
        open_source("kinect")


def test_time_outs_and_missing_images_do_not_end_the_stream(k4a):
    k4a.images.update({2: "late", 3: "depth", 4: "nothing", 5: "color"})
    kinect = Kinect("kinect")
    kinect.connect()
    frames = [kinect.read() for _ in range(6)]
    kinect.disconnect()
    held = [frame and (frame.depth is not None, frame.color is not None) for frame in frames]
    assert held == [(True, True), None, (True, False), None, (False, True), (True, True)]


def test_the_same_kinect_comes_back_a_hundred_times_under_any_number(k4a):
    k4a.serials = ["A", "B"]
    with LiveSource(Kinect("kinect:1"), QUICK) as source:
        frames = source.frames_until(threading.Event())
        for order in itertools.islice(itertools.cycle([["B", "A"], ["A", "B"]]), 100):
            k4a.serials = ["A"]
            eventually(lambda: not source.connected)
            plugged_at, k4a.serials = time.monotonic(), order
            assert chr(next(frame for frame in frames if frame.captured_at > plugged_at).depth[0, 0]) == "B"


@on_linux
def test_without_pyk4a_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyk4a", None)
    with pytest.raises(ActspotError, match=r"libk4a1\.4-dev.*pip install pyk4a"):
        open_source("kinect")


class Webcams:
    """Linux's list of video devices, and an OpenCV whose images tell the device's number."""

    def __init__(self, folder):
        self.folder, self.formats = folder, ["MJPG"]

    def plug(self, number, name):
        for index in 0, 1:
            node = self.folder / f"video{number + index}"
            node.mkdir()
            (node / "name").write_text(f"{name}\n")
            (node / "index").write_text(f"{index}\n")

    def unplug(self, number):
        for index in 0, 1:
            shutil.rmtree(self.folder / f"video{number + index}")

    def open(self, number, backend):
        node, formats = self.folder / f"video{number}", self.formats
        settings = {cv2.CAP_PROP_FRAME_WIDTH: 32, cv2.CAP_PROP_FRAME_HEIGHT: 24, cv2.CAP_PROP_CONVERT_RGB: 1}

        class Capture:
            isOpened = node.exists

            def get(self, key):
                return cv2.VideoWriter.fourcc(*formats[0]) if key == cv2.CAP_PROP_FOURCC else settings.get(key, 0)

            def set(self, key, value):
                if key == cv2.CAP_PROP_CONVERT_RGB:
                    settings[key] = value

            def read(self):
                time.sleep(0.002)
                if settings[cv2.CAP_PROP_CONVERT_RGB]:
                    return node.exists(), color_image(number)[..., ::-1].copy()
                return node.exists(), np.frombuffer(jpeg_of(color_image(number)), np.uint8)[None]

            def release(self):
                pass

        return Capture()


@pytest.fixture
def webcams(tmp_path, monkeypatch):
    fake = Webcams(tmp_path)
    monkeypatch.setattr(webcam, "VIDEO4LINUX", tmp_path)
    monkeypatch.setattr(cv2, "VideoCapture", fake.open)
    return fake


@on_linux
def test_cameras_are_listed_by_name_with_depth_first(k4a, webcams):
    webcams.plug(10, "Stage")
    webcams.plug(2, "Built-in")
    found = [camera for camera in find_cameras() if not camera.spec.startswith("openni")]
    assert found[0].spec == "kinect:0"
    assert found[1:] == [CameraInfo("webcam:2", "Built-in"), CameraInfo("webcam:10", "Stage")]
    with pytest.raises(ActspotError, match=r"choose from webcam:2 \(Built-in\), webcam:10"):
        open_source("webcam:3")


@on_linux
@pytest.mark.parametrize("pixel_format", ["MJPG", "YUYV"])
def test_a_webcam_gives_rgb_and_passes_its_jpeg_on(webcams, pixel_format):
    with pytest.raises(ActspotError, match="No webcam is connected"):
        open_source("webcam")
    webcams.plug(4, "Stage")
    webcams.formats[0] = pixel_format
    with open_source("webcam") as source:
        frame = next(iter(source))
    assert (red_corner(frame.color), color_number(frame.color), frame.depth) == ("top left", 4, None)
    assert frame.jpeg == (jpeg_of(color_image(4)) if pixel_format == "MJPG" else None)


@on_linux
def test_no_other_webcam_stands_in_for_an_unplugged_one(webcams):
    webcams.plug(0, "Stage")
    webcams.plug(2, "Stage")
    device = webcam.Webcam("webcam:2")
    device.connect()
    webcams.unplug(2)
    assert device.read() is None
    webcams.plug(2, "Built-in")
    with pytest.raises(ActspotError, match="not connected"):
        device.connect()
    webcams.plug(6, "Stage")
    device.connect()
    assert color_number(device.read().color) == 6


@on_linux
def test_the_doctor_sees_a_camera_on_usb_that_lacks_its_sdk_and_permission(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyk4a", None)
    monkeypatch.setattr(diagnosis, "USB_DEVICES", tmp_path)
    monkeypatch.setattr(diagnosis, "USB_NODES", tmp_path)

    def kinect_findings():
        return [(f.state, f.detail) for f in diagnosis.camera_diagnostics() if f.topic.startswith("Kinect")]

    assert [state for state, _ in kinect_findings()] == ["absent"]
    (tmp_path / "2-1").mkdir()
    for name, text in {"idVendor": "045e", "idProduct": "097c", "busnum": "2", "devnum": "5"}.items():
        (tmp_path / "2-1" / name).write_text(f"{text}\n")
    (sdk_state, sdk), (permission_state, permission) = kinect_findings()
    assert (sdk_state, permission_state, "pip install pyk4a" in sdk) == ("problem", "problem", True)
    assert permission.split("'")[-2] in (ROOT / "native" / "70-actspot.rules").read_text()
