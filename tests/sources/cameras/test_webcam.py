"""Webcams, against a scripted OpenCV and list of devices."""

import shutil
import sys
import time
from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from actspot.core.errors import ActspotError
from actspot.sources.cameras import webcam, webcam_platforms
from actspot.sources.cameras.device import CameraInfo
from actspot.sources.cameras.discovery import find_cameras
from actspot.sources.cameras.live import LiveSource
from actspot.sources.opening import open_source
from support.fake_cameras import QUICK
from support.images import color_image, color_number, jpeg_of, red_corner, warnings_in

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="describes Linux's devices")


class Webcams:
    """Linux's list of video devices, and an OpenCV whose images tell the device's number."""

    def __init__(self, folder):
        self.folder, self.formats, self.silent, self.asked = folder, ["MJPG"], set(), []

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
        node, formats, silent, asked = self.folder / f"video{number}", self.formats, self.silent, self.asked
        settings = {cv2.CAP_PROP_FRAME_WIDTH: 32, cv2.CAP_PROP_FRAME_HEIGHT: 24, cv2.CAP_PROP_CONVERT_RGB: 1}

        class Capture:
            isOpened = node.exists

            def get(self, key):
                return cv2.VideoWriter.fourcc(*formats[0]) if key == cv2.CAP_PROP_FOURCC else settings.get(key, 0)

            def set(self, key, value):
                asked.append((key, value))
                if key in (cv2.CAP_PROP_CONVERT_RGB, cv2.CAP_PROP_FPS):
                    settings[key] = min(value, 30)
                return True

            def read(self):
                time.sleep(0.002)
                if number in silent:
                    return False, None
                if settings[cv2.CAP_PROP_CONVERT_RGB]:
                    return node.exists(), color_image(number)[..., ::-1].copy()
                return node.exists(), np.frombuffer(jpeg_of(color_image(number)), np.uint8)[None]

            def release(self):
                pass

        return Capture()


@pytest.fixture
def webcams(tmp_path, monkeypatch):
    fake = Webcams(tmp_path)
    monkeypatch.setattr(webcam_platforms, "VIDEO4LINUX", tmp_path)
    monkeypatch.setattr(webcam_platforms, "DEVICE_NODES", tmp_path)
    monkeypatch.setattr(cv2, "VideoCapture", fake.open)
    return fake


@on_linux
def test_cameras_are_listed_by_name(webcams):
    webcams.plug(10, "Stage")
    webcams.plug(2, "Built-in")
    found = [camera for camera in find_cameras() if camera.spec.startswith("webcam")]
    assert found == [CameraInfo("webcam:2", "Built-in"), CameraInfo("webcam:10", "Stage")]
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
def test_raw_sensor_nodes_are_no_cameras(webcams, monkeypatch):
    webcams.plug(0, "Intel IPU6 ISYS Capture 0")
    webcams.plug(2, "Raw sensor")
    webcams.plug(4, "Stage")
    assert list(webcam_platforms.webcam_names()) == [2, 4]  # by name, while the nodes cannot be opened
    capabilities = {"video0": 0x24800001, "video2": 0x24200001, "video4": 0x04200001}
    monkeypatch.setattr(webcam_platforms, "_capabilities", lambda node: capabilities.get(node.name, 0x04A00000))
    assert webcam_platforms.webcam_names() == {4: "Stage"}


@on_linux
def test_without_a_number_the_first_camera_that_sends_pictures_is_used(webcams, monkeypatch):
    monkeypatch.setattr(webcam, "PROBE_TIMEOUT", 0.05)
    for number in 0, 2, 4:
        webcams.plug(number, f"Camera {number}")
    webcams.silent.add(0)
    with open_source("webcam") as source:
        assert color_number(next(iter(source)).color) == 2
    with pytest.raises(ActspotError, match="sends no pictures"):
        LiveSource(webcam.Webcam("webcam:0"), replace(QUICK, first_frame=0.05))


@on_linux
def test_exposure_and_frame_rate_are_asked_for_and_exposure_is_given_back(webcams, caplog):
    webcams.plug(0, "Stage")
    with open_source("webcam,fps=15,exposure=7.5") as source:
        assert source.info.color.fps == 15
    automatic, exposure = cv2.CAP_PROP_AUTO_EXPOSURE, cv2.CAP_PROP_EXPOSURE
    assert webcams.asked[-3:] == [(automatic, 1), (exposure, 75), (automatic, 3)]
    open_source("webcam,fps=60").close()
    assert warnings_in(caplog) == ["webcam,fps=60: the camera gives 30 frames a second at this size, not 60."]


@pytest.mark.parametrize("option", ["fps=0", "fps=nan", "fps=", "exposure=-6", "exposure=bright"])
def test_a_wrong_number_is_refused_with_its_range(option):
    with pytest.raises(ActspotError, match=r"must be (auto or )?from [\d.]+ to"):
        webcam.Webcam(f"webcam,{option}")


@pytest.fixture
def mac(monkeypatch):
    def device(unique_id, name):
        return SimpleNamespace(uniqueID=lambda: unique_id, localizedName=lambda: name)

    def ask(_, handler):
        mac.status = mac.answer
        handler(mac.answer == 3)

    listed = {"vide": [device("EAB7", "Built-in"), device("0x1140", "USB")], "muxx": [device("D9B9", "Phone")]}
    mac = SimpleNamespace(status=0, answer=3, devicesWithMediaType_=listed.get)
    mac.authorizationStatusForMediaType_, mac.requestAccessForMediaType_completionHandler_ = lambda _: mac.status, ask
    monkeypatch.setattr(webcam_platforms, "_av_capture_device", lambda: mac)
    monkeypatch.setattr(webcam_platforms, "sys", SimpleNamespace(platform="darwin"))
    return mac


def test_on_macos_cameras_have_opencvs_numbers(mac):
    assert webcam_platforms.webcam_names() == {0: "USB", 1: "Phone", 2: "Built-in"}


def test_on_macos_access_is_asked_for_and_a_refusal_names_the_setting(mac):
    webcam.Webcam("webcam").request_access()
    assert mac.status == 3
    mac.status, mac.answer = 0, 2
    with pytest.raises(ActspotError, match="Privacy & Security"):
        open_source("webcam")
