"""The .oni reader and the live source beside the real OpenNI 2."""

import numpy as np
import pytest

from actspot.core.intrinsics import Intrinsics
from actspot.core.options import SourceOptions
from actspot.sources.opening import open_source
from support.images import color_image, color_number, depth_image, depth_number, red_corner
from support.oni_files import DEPTH, FOV, IMAGE, OniFile
from support.sdks import HAS_OPENNI, NO_OPENNI, with_openni

pytestmark = pytest.mark.skipif(not HAS_OPENNI, reason=NO_OPENNI)
UNFINISHED_OR_EMPTY = ("cut_midframe", "never_closed", "127B")


@pytest.fixture(scope="module")
def runtime(tmp_path_factory):
    folder = tmp_path_factory.mktemp("openni")
    with_openni("build_runtime", folder)
    return folder


def assert_plays_as(path, depths, colors):
    # OpenNI plays a mirrored recording as it is, so flip ours back.
    with open_source(path, SourceOptions(mirrored=path.name == "3dj_test.oni")) as source:
        frames = list(source)
    tolerance = 3 if b"JPEG" in path.read_bytes()[:40000] else 0  # decoders enlarge the colour planes differently
    ours = [frame for frame in frames if frame.depth is not None]
    assert [round((f.time - ours[0].time) * 1e6) for f in ours] == [stamp - depths[0][0] for stamp, _ in depths]
    for frame, (_, depth) in zip(ours, depths, strict=True):
        np.testing.assert_array_equal(frame.depth, (depth + 5) // 10 if "100um" in path.name else depth)
    for color, (_, expected) in zip([f.color for f in frames if f.color is not None], colors, strict=True):
        assert np.abs(color[::3].astype(np.int16) - expected[::3]).mean() <= tolerance


def test_every_file_that_openni_plays_gives_the_same_pictures_and_times(data_folder):
    paths = [p for p in sorted(data_folder.glob("recordings/*/*.oni")) if not p.stem.endswith(UNFINISHED_OR_EMPTY)]
    assert len(paths) >= 11
    for path, streams in zip(paths, with_openni("play", *paths), strict=True):
        assert_plays_as(path, *streams)


def test_the_files_that_the_other_tests_write_are_ones_that_openni_plays(tmp_path):
    paths = []
    for depth_codec, color_codec in (b"16zT", b"Im8z"), (b"16zP", b"NONE"):
        file = OniFile().add_node(DEPTH, depth_codec).add_node(IMAGE, color_codec)
        for n in range(5):
            file.add_frame(DEPTH, n * 33333, depth_image(n)).add_frame(IMAGE, n * 33333, color_image(n))
        paths.append(file.save(tmp_path / f"{depth_codec.decode()}.oni"))
    for path, streams in zip(paths, with_openni("play", *paths), strict=True):
        assert len(streams[0]) == 5
        assert_plays_as(path, *streams)


def test_what_openni_records_is_read_exactly(runtime, tmp_path):
    depths = [depth_image(number, 320, 240) for number in range(45)]
    with_openni("record_with_openni", runtime, tmp_path / "take.oni", depths)
    with open_source(tmp_path / "take.oni") as source:
        np.testing.assert_array_equal([frame.depth for frame in source], depths)
        assert [depth_number(frame.depth) for frame in source.frames(1.42)] == [43, 44]


def test_a_mirrored_camera_is_unmirrored_and_its_recording_keeps_the_lens(runtime, tmp_path):
    listed, info, frames = with_openni("record_mirrored_camera", runtime, tmp_path / "take.mkv", False)
    assert (listed.spec, listed.name) == ("openni:software/camera@1/1", "actspot Software camera")
    assert (info.kind, info.live, info.depth.width, info.color.height) == ("openni", True, 32, 24)
    assert frames[0][0] == 0
    for _, depth, _, intrinsics in frames:
        np.testing.assert_array_equal(depth, depth_image(depth_number(depth)))
        assert intrinsics.fx == pytest.approx(Intrinsics.from_fov(32, 24, *FOV).fx)
    colored = [(depth, color) for _, depth, color, _ in frames if color is not None]
    assert {red_corner(color) for _, color in colored} == {"top left"}
    assert any(depth_number(depth) == color_number(color) for depth, color in colored)
    with open_source(tmp_path / "take.mkv") as source:
        assert [(f.time, f.depth.tolist(), f.intrinsics) for f in source] == [
            (t, d.tolist(), intrinsics) for t, d, _, intrinsics in frames
        ]


def test_a_colour_sensor_that_sends_nothing_is_left_out(runtime, tmp_path):
    _, info, frames = with_openni("record_mirrored_camera", runtime, tmp_path / "take.mkv", True)
    assert info.color is None
    assert len(frames) == 20


def test_a_performance_arrives_unchanged_through_the_capture_thread(runtime):
    sent, received = with_openni("perform_demo", runtime, 1)
    assert set(received) <= set(sent)
    assert len(set(received)) > 5


def test_a_hundred_unplugs_cost_no_memory_and_no_threads(runtime):
    times, megabytes, threads = np.transpose(with_openni("unplug_repeatedly", runtime, 100))
    assert np.all(np.diff(times) > 0)
    assert np.median(megabytes[-20:]) - np.median(megabytes[10:30]) < 10  # one frame leaked each time would be 43
    assert np.median(threads[-20:]) <= np.median(threads[10:30])


def test_leaving_python_with_the_camera_open_does_not_crash(runtime):
    assert with_openni("exit_without_closing", runtime)


def test_uris_that_would_crash_openni_are_refused():
    messages = with_openni("refusals", "openni:录像.oni", "openni:Dummy")
    assert ["is not connected" in message for message in messages] == [True, True]
