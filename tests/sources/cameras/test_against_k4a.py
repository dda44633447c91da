"""The .mkv reader, the lens and the live source beside Microsoft's libk4a."""

import zlib

import numpy as np
import pytest

from actspot.sources.cameras.kinect import COLOR_MODES
from actspot.sources.kinect_calibration import DEPTH_MODES, KinectCalibration
from actspot.sources.opening import open_source
from support.images import color_number, depth_number
from support.sdks import K4A_PYTHON, NO_K4A, with_k4a

pytestmark = pytest.mark.skipif(not K4A_PYTHON, reason=NO_K4A)
REFUSED_BY_THE_SDK = ("cut_midframe", "header_only", "killed_while_recording", "no_calibration")


@pytest.fixture
def calibration(data_folder):
    return (data_folder / "recordings/calibration/pyk4a_recording_attachment.json").read_bytes()


def assert_plays_as(path, captures):
    with open_source(path) as source:
        frames = list(source)
    assert [round(frame.time * 1e6) for frame in frames] == [stamp - captures[0][0] for stamp, _, _ in captures]
    for frame, (_, depth, color) in zip(frames, captures, strict=True):
        assert (None if frame.depth is None else zlib.crc32(frame.depth)) == depth
        assert (frame.color is None) == (color is None)
        assert frame.jpeg is None or zlib.crc32(frame.jpeg) == color


def test_every_file_that_the_sdk_plays_gives_the_same_depth_colour_and_times(data_folder):
    paths = [p for p in sorted(data_folder.glob("recordings/*/*.mkv")) if not p.stem.endswith(REFUSED_BY_THE_SDK)]
    assert len(paths) >= 9
    for path, captures in zip(paths, with_k4a("play", *paths), strict=True):
        assert_plays_as(path, captures)


@pytest.mark.parametrize("name", DEPTH_MODES)
def test_each_depth_mode_as_the_sdk_records_it(tmp_path, calibration, name):
    mode, path = DEPTH_MODES[name], tmp_path / "take.mkv"
    stamps = [1_700_000_000_000_000 + step * 1_000_000 // mode.fps for step in (0, 1, 2, 5, 6, 40, 41)]
    with_k4a("record", path, name.upper(), mode[:2], stamps, calibration)
    assert_plays_as(path, *with_k4a("play", path))
    with open_source(path) as source:
        assert [depth_number(frame.depth) for frame in source.frames(1.0)] == [5, 6]
        assert next(iter(source)).intrinsics == KinectCalibration.parse(calibration).intrinsics(*mode[:2])


@pytest.mark.parametrize("delay", [-25000, 25000])
def test_depth_that_is_set_to_lag_its_colour_is_paired_with_it(tmp_path, calibration, delay):
    stamps = [500_000 + step * 33333 for step in range(6)]
    with_k4a("record", tmp_path / "take.mkv", "NFOV_2X2BINNED", (320, 288), stamps, calibration, True, delay)
    with open_source(tmp_path / "take.mkv") as source:
        assert [(depth_number(f.depth), color_number(f.color)) for f in source] == [(n, n) for n in range(6)]


@pytest.mark.parametrize(
    ("name", "tolerance"),
    [("pyk4a_calibration.json", 0.01), ("k4anet_raw_calibration.bin", 0.01), ("k4asdk_TestCalibration.json", 0.5)],
)
def test_the_lens_of_each_mode_projects_as_the_sdk_does(data_folder, name, tolerance):
    text = (data_folder / "recordings/calibration" / name).read_bytes()
    points = np.random.default_rng(0).uniform((-1200, -1000, 2000), (1200, 1000, 3000), (40, 3))
    modes = [mode.upper() for mode in DEPTH_MODES]
    expected = with_k4a("project", text.decode("utf-8-sig").rstrip("\0"), modes, points.tolist())
    for mode, pixels in zip(DEPTH_MODES.values(), expected, strict=True):
        assert KinectCalibration.parse(text).intrinsics(*mode[:2]).project(points) == pytest.approx(
            np.array(pixels), abs=tolerance
        )


@pytest.mark.parametrize(
    "name", ["pyk4a_calibration.json", "k4anet_raw_calibration.bin", "k4asdk_TestCalibration.json"]
)
@pytest.mark.parametrize("mode", ["720p", "1536p"])
def test_points_land_in_the_colour_image_where_the_sdk_puts_them(data_folder, name, mode):
    text = (data_folder / "recordings/calibration" / name).read_bytes()
    points = np.random.default_rng(0).uniform((-1500, -800, 2000), (1500, 800, 3000), (40, 3))
    expected = with_k4a(
        "project_to_color", text.decode("utf-8-sig").rstrip("\0"), f"RES_{mode.upper()}", points.tolist()
    )
    camera = KinectCalibration.parse(text).color_camera(*COLOR_MODES[mode][:2])
    assert camera.project(points / 1000) == pytest.approx(np.array(expected), abs=1)


def test_modes_are_numbered_as_in_the_sdk():
    assert with_k4a("misnumbered_modes") == []


@pytest.mark.parametrize(("count", "message"), [(0, "No Azure Kinect or Femto is connected"), (1, "cannot be opened")])
def test_with_no_device_there_is_a_message_and_no_crash(count, message):
    found, error = with_k4a("open_without_a_device", count)
    if found:
        pytest.skip("a real Kinect is connected")
    assert message in error


@pytest.mark.parametrize("name", ["k4a_mjpg_imu.mkv", "k4a_gaps.mkv"])
def test_real_captures_pass_through_the_live_source_across_unplugs(data_folder, name):
    path = data_folder / "recordings/edge-cases" / name
    with open_source(path) as source:
        expected = list(source)
    sums = {(None if f.depth is None else zlib.crc32(f.depth), f.jpeg and zlib.crc32(f.jpeg)) for f in expected}
    frames = with_k4a("stream_playback", path, "kinect,depth=nfov_2x2binned", len(expected) + 4)
    assert np.all(np.diff([frame[0] for frame in frames]) > 0)
    for _, depth, jpeg, shape, intrinsics, up in frames:
        assert (depth, jpeg) in sums
        assert shape == ((720, 1280, 3) if jpeg else ())
        assert intrinsics == expected[0].intrinsics
        assert up == (expected[0].up and pytest.approx(expected[0].up, abs=1e-3))
