"""RealSense cameras and recordings, through the real SDK and its software device."""

import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from itertools import count, islice
from pathlib import Path

import numpy as np
import pytest

from actspot.core.errors import ActspotError
from actspot.sources.cameras import realsense
from actspot.sources.cameras.device import CameraInfo
from actspot.sources.opening import open_source
from actspot.sources.realsense import streams
from support.images import color_image, color_number, depth_image, depth_number, red_corner
from support.loopback import eventually

rs = pytest.importorskip("pyrealsense2", reason="needs the realsense extra")
from support.realsense import BASELINE, SoftwareCamera, numbered, record  # noqa: E402

OLD_BAG = Path(__file__).with_name("realsense_2_56.bag")  # `record(path, numbered(range(8)))`, with that release


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return record(tmp_path_factory.mktemp("realsense") / "take é.db3", numbered(range(60)), unit=0.00025)


def test_every_frame_plays_in_millimetres_with_its_colour_however_slow_the_reader(recording):
    with open_source(recording) as source:
        frames = [time.sleep(0.1 * (frame.time < 0.1)) or frame for frame in source]
        assert source.count_frames() == {"depth": 60, "color": 60}
    assert [frame.time for frame in frames] == pytest.approx(np.arange(60) / 30, abs=1e-5)
    np.testing.assert_array_equal([frame.depth for frame in frames], [depth_image(n) for n in range(60)])
    np.testing.assert_array_equal([frame.color for frame in frames], [color_image(n % 25) for n in range(60)])
    assert (source.info.duration, frames[0].intrinsics.fx) == (pytest.approx(2, abs=1e-4), 30)
    assert source.info.color.camera.translation == pytest.approx((BASELINE, 0, 0))


@pytest.mark.parametrize("first", [1, 40, 59, 60])
def test_seeking_finds_the_very_frame(recording, first):
    with open_source(recording) as source:
        assert [depth_number(frame.depth) for frame in source.frames(first / 30 - 0.001)] == list(range(first, 60))


def test_a_bag_from_an_earlier_sdk_plays():
    assert [(depth_number(f.depth), color_number(f.color)) for f in open_source(OLD_BAG)] == [(n, n) for n in range(8)]


def test_streams_with_gaps_are_paired_by_time(tmp_path):
    frames = [(n, None if n == 3 else depth, None if n < 2 else color) for n, depth, color in numbered(range(5))]
    played = [(f.depth is not None, f.color is not None) for f in open_source(record(tmp_path / "a.db3", frames))]
    assert played == [(True, False), (True, False), (True, True), (False, True), (True, True)]


def test_depth_alone_and_yuyv_colour(tmp_path):
    assert open_source(record(tmp_path / "a.db3", numbered(range(2)), color=None)).info.color is None
    grey = np.full((24, 32, 2), 128, np.uint8)
    (frame,) = open_source(record(tmp_path / "b.db3", [(0, depth_image(0), grey)], color="yuyv"))
    assert frame.color == pytest.approx(np.full((24, 32, 3), 130), abs=3)


def test_files_that_the_sdk_refuses_name_the_cause(recording, tmp_path):
    (tmp_path / "cut.db3").write_bytes(recording.read_bytes()[:50_000])
    (tmp_path / "cut.bag").write_bytes(OLD_BAG.read_bytes()[:9_000])
    shutil.copy(recording, tmp_path / "renamed.bag")
    record(tmp_path / "empty.db3", [])
    causes = {"cut.db3": "cut short", "cut.bag": "cut short", "renamed.bag": r"name in \.db3", "empty.db3": "holds no"}
    for name, cause in causes.items():
        with pytest.raises(ActspotError, match=cause):
            open_source(tmp_path / name)


def test_python_exits_with_a_recording_half_read(recording):
    code = "import actspot, sys; frames = iter(actspot.open(sys.argv[1])); next(frames)"
    subprocess.run([sys.executable, "-c", code, recording], check=True, timeout=120)


def test_without_the_package_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyrealsense2", None)
    for spec in OLD_BAG, "realsense":
        with pytest.raises(ActspotError, match="pip install pyrealsense2"):
            open_source(spec)


@pytest.mark.parametrize("model", ["brown_conrady", "inverse_brown_conrady"])
def test_points_land_in_the_colour_image_where_the_sdk_puts_them(model):
    camera = SoftwareCamera(size=(640, 480), focal=400, distortion=(model, [-0.055, 0.065, -0.0005, 0.0006, -0.02]))
    depth, color = (camera.profiles[kind].as_video_stream_profile() for kind in ("depth", "color"))
    motion = depth.get_extrinsics_to(color)
    points = np.random.default_rng(0).uniform((-1.4, -1, 2), (1.4, 1, 3), (20, 3))
    moved = (rs.rs2_transform_point_to_point(motion, point) for point in points.tolist())
    expected = [rs.rs2_project_point_to_pixel(color.get_intrinsics(), point) for point in moved]
    assert streams._color_camera(color, depth).project(points) == pytest.approx(np.array(expected), abs=0.1)


@pytest.fixture
def plug(monkeypatch):
    """Makes these cameras, and no others, the ones that are plugged in. Each one's depth tells its serial number."""

    @contextmanager
    def plugged(*serials):
        context, stop = rs.context('{"dds": false}'), threading.Event()
        listed = []  # the context forgets a software device that nobody holds
        context.set_devices_changed_callback(lambda event: listed.append(event.get_new_devices()))
        cameras = {serial: SoftwareCamera(serial) for serial in serials}
        for camera in cameras.values():
            camera.device.create_matcher(rs.matchers.default)
            camera.device.add_to(context)

        def send():
            for number in count():
                for serial, camera in cameras.items():
                    camera.send(number, depth_image(ord(serial)), color_image(1))
                if stop.wait(0.01):
                    return

        monkeypatch.setattr(realsense, "_context", lambda: context)
        (thread := threading.Thread(target=send)).start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

    return plugged


def test_a_camera_streams_depth_and_colour_and_comes_back_under_another_number(plug):
    with plug("B", "A"):
        assert realsense.RealSense.find() == [CameraInfo(f"realsense:{n}", "Software camera") for n in (0, 1)]
        with pytest.raises(ActspotError, match="realsense:2 is not connected"):
            open_source("realsense:2")
        source = open_source("realsense:1")
        frame = next(frame for frame in source if frame.color is not None)
    with source:
        assert (depth_number(frame.depth), red_corner(frame.color)) == (ord("B"), "top left")
        assert source.info.color.camera.translation == pytest.approx((BASELINE, 0, 0))
        eventually(lambda: not source.connected)
        with plug("B", "C"):
            returned = time.monotonic()
            assert depth_number(next(f for f in source if f.captured_at > returned).depth) == ord("B")


def test_colour_can_be_left_off(plug):
    with plug("A"), open_source("realsense,color=off") as source:
        assert [frame.color for frame in islice(source, 3)] == [None] * 3
    assert source.info.color is None
