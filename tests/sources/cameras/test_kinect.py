"""Kinects and Femtos, against a scripted library."""

import itertools
import os
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from actspot.core.errors import ActspotError
from actspot.sources.cameras import diagnosis, libk4a
from actspot.sources.cameras.kinect import Kinect
from actspot.sources.cameras.live import LiveSource
from actspot.sources.kinect_calibration import KinectCalibration
from actspot.sources.opening import open_source
from support.fake_cameras import QUICK, FakeLibk4a
from support.images import warnings_in
from support.loopback import eventually
from support.mkv_files import calibration_json
from support.sdks import ROOT

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="describes Linux's devices")


@pytest.fixture
def k4a(monkeypatch):
    sdk = FakeLibk4a()
    monkeypatch.setattr(libk4a, "load_library", lambda: sdk)
    yield sdk
    assert sdk.misuse == []
    assert sdk.handles == {}  # no device, capture or image is leaked


@pytest.mark.parametrize(
    ("spec", "asked", "sizes"),
    [
        ("kinect", (2, 1, 2), (640, 1280)),
        ("kinect:0,depth=nfov_2x2binned,colour=off", (1, 0, 2), (320, None)),
        ("kinect,depth=WFOV_2X2BINNED,color=3072p", (3, 6, 1), (512, 4096)),
        ("kinect:depth=wfov_unbinned", (4, 1, 1), (1024, 1280)),
        ("kinect,fps=5", (2, 1, 0), (640, 1280)),
    ],
)
def test_kinect_modes(k4a, spec, asked, sizes):
    with open_source(spec) as source:
        config, info, frame = k4a.configuration, source.info, next(iter(source))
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


def test_a_calibration_with_no_nul_is_read_whole(k4a, caplog):
    with open_source("kinect") as source:
        assert source.info.calibration == calibration_json()
    assert warnings_in(caplog) == []
    assert KinectCalibration.parse(calibration_json() + b"\xff\x01}x") == KinectCalibration.parse(calibration_json())


def test_a_busy_femto_is_not_blamed_on_usb(k4a):
    k4a.busy = True
    with pytest.raises(ActspotError, match="cannot be opened: close other programs"):
        open_source("kinect")


@pytest.fixture
def no_sdk(monkeypatch, tmp_path):
    monkeypatch.setattr(libk4a, "_find_library", lambda: Path("libk4a-absent.so"))
    libk4a.load_library.cache_clear()


@on_linux
def test_without_the_sdk_the_message_says_what_to_install(no_sdk):
    with pytest.raises(ActspotError, match=r"install Microsoft's package libk4a1\.4"):
        open_source("kinect")


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("g++"), reason="builds a library for Linux")
def test_orbbecs_logger_is_silenced_before_its_first_use(tmp_path):
    logger = """int console, file;
        extern "C" void ob_set_logger_to_console(int level, void **) { console = level; }
        extern "C" void ob_set_logger_to_file(int level, const char *, void **) { file = level; }
        extern "C" int silent() { return console == 5 && file == 5; }"""
    wrapper = "".join(f'extern "C" int k4a_{name}() {{ return silent(); }}' for name in libk4a._SIGNATURES)
    build = ["g++", "-shared", "-fPIC", "-xc++", "-", "-xnone", "-o"]
    for code, *words in [
        (logger, "libOrbbecSDK.so.1", "-Wl,-soname,libOrbbecSDK.so.1"),
        ('extern "C" int silent();' + wrapper, "libk4a.so.1.4", "libOrbbecSDK.so.1"),
    ]:
        subprocess.run([*build, *words], input=code, text=True, cwd=tmp_path, check=True)
    code = "from actspot.sources.cameras.kinect import Kinect; assert len(Kinect.find()) == 1"
    subprocess.run([sys.executable, "-c", code], env={**os.environ, "K4A_DLL_DIR": str(tmp_path)}, check=True)


@on_linux
def test_the_doctor_sees_a_camera_on_usb_that_lacks_its_sdk_and_permission(tmp_path, monkeypatch, no_sdk):
    monkeypatch.setattr(diagnosis, "USB_DEVICES", tmp_path)
    monkeypatch.setattr(diagnosis, "USB_NODES", tmp_path)

    def kinect_findings():
        return [(f.state, f.detail) for f in diagnosis.camera_diagnostics() if f.topic.startswith("Kinect")]

    assert [state for state, _ in kinect_findings()] == ["absent"]
    (tmp_path / "2-1").mkdir()
    for name, text in {"idVendor": "045e", "idProduct": "097c", "busnum": "2", "devnum": "5"}.items():
        (tmp_path / "2-1" / name).write_text(f"{text}\n")
    (sdk_state, sdk), (permission_state, permission) = kinect_findings()
    assert (sdk_state, permission_state, "libk4a1.4" in sdk) == ("problem", "problem", True)
    assert permission.split("'")[-2] in (ROOT / "native" / "70-actspot.rules").read_text()
