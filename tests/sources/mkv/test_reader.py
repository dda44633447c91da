import json
import subprocess
from shutil import which

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from actspot.core.errors import ActspotError
from actspot.sources.kinect_calibration import DEPTH_MODES, KinectCalibration
from actspot.sources.mkv import clusters
from actspot.sources.mkv.clusters import _Spliced
from actspot.sources.opening import open_source
from support.images import color_image, color_number, depth_image, depth_number, warnings_in
from support.mkv_files import calibration_json, capture, imu_sample, steady_captures, write_kinect_file


def numbers(path, start=0):
    with open_source(path) as source:
        return [
            (None if f.depth is None else depth_number(f.depth), None if f.color is None else color_number(f.color))
            for f in source.frames(start)
        ]


def pairs(*values):
    return [(value, value % 25) for value in values]


def test_depth_colour_and_times_from_the_first_frame(tmp_path, caplog):
    moments = steady_captures(5, start=1_700_000_000_000_000)
    with open_source(write_kinect_file(tmp_path / "录像 é.mkv", moments)) as source:
        frames, info = list(source), source.info
    assert (info.kind, info.duration, info.depth.fps) == ("mkv", pytest.approx(5 / 30, abs=1e-4), 30)
    assert [frame.time for frame in frames] == [0, 0.033333, 0.066666, 0.099999, 0.133332]
    np.testing.assert_array_equal([frame.depth for frame in frames], [depth_image(n) for n in range(5)])
    assert [frame.jpeg for frame in frames] == [packets["COLOR"] for _, packets in moments]
    assert not warnings_in(caplog)


def test_streams_are_paired_by_time_and_never_by_index(tmp_path):
    moments = [(n * 33333, capture(n, color=False)) for n in (0, 1, 3, 4, 20)]
    moments += [(n * 33333 + 9000, capture(n, depth=False)) for n in (1, 2, 4, 20)]
    path = write_kinect_file(tmp_path / "a.mkv", sorted(moments, key=lambda moment: moment[0]))
    assert numbers(path) == [(0, None), (1, 1), (None, 2), (3, None), (4, 4), (20, 20)]


@pytest.mark.parametrize("empty", ["depth", "color"])
def test_a_track_that_is_declared_but_empty_is_absent(tmp_path, empty):
    with open_source(write_kinect_file(tmp_path / "a.mkv", steady_captures(3, **{empty: False}))) as source:
        assert getattr(source.info, empty) is None
        assert list(source.count_frames().values()) == [3]


@pytest.mark.parametrize(
    ("color", "data"),
    [
        ((b"NV12", 12), bytes([240]) * 768 + bytes([128]) * 384),
        ((b"YUY2", 16), bytes([240, 128]) * 768),
        ((b"BGRA", 32), bytes([240, 240, 240, 255]) * 768),
    ],
    ids=["nv12", "yuy2", "bgra"],
)
def test_raw_colour_is_full_range(tmp_path, color, data):
    (frame,) = open_source(write_kinect_file(tmp_path / "a.mkv", [(0, {"COLOR": data})], color=color))
    assert np.abs(frame.color.astype(int) - 240).max() <= 2


def test_early_firmware_depth_that_is_tagged_as_colour(tmp_path):
    path = write_kinect_file(tmp_path / "a.mkv", [(0, {"DEPTH": depth_image(7).tobytes()})], tag=b"YUY2")
    assert numbers(path) == [(7, None)]


def test_a_damaged_picture_is_skipped_with_one_notice(tmp_path, caplog):
    moments = steady_captures(6)
    moments[1][1]["COLOR"] = b"\xff\xd8 not a picture"
    moments[2][1]["COLOR"] = moments[2][1]["COLOR"][:-40]
    moments[4][1]["DEPTH"] = b"short"
    assert numbers(write_kinect_file(tmp_path / "a.mkv", moments)) == [
        *[(0, 0), (1, None), (2, None)],
        *[(3, 3), (None, 4), (5, 5)],
    ]
    assert len(warnings_in(caplog)) == 1


def test_up_comes_from_the_accelerometer_and_ignores_knocks(tmp_path):
    moments = [(stamp, {**packets, **imu_sample(0, 0, -9.8)}) for stamp, packets in steady_captures(6)]
    moments[3][1].update(imu_sample(30, 0, 0))
    assert [frame.up for frame in open_source(write_kinect_file(tmp_path / "a.mkv", moments))] == [(0, -1, 0)] * 6


@pytest.mark.parametrize("finished", [True, False])
def test_seeking_reads_only_what_is_near_whether_or_not_there_is_an_index(tmp_path, finished, monkeypatch):
    moments = [(n * 33333, capture(n, (160, 120), color=False)) for n in range(600)]
    path = write_kinect_file(tmp_path / "a.mkv", moments, (160, 120), finished=finished)
    sizes, read = [], _Spliced.read
    monkeypatch.setattr(_Spliced, "read", lambda self, size: sizes.append(size) or read(self, size))
    with open_source(path) as source:
        assert source.info.duration == pytest.approx(20, abs=0.001)
        for number in 599, 1, 300, 301, 0, 450:
            assert depth_number(next(source.frames(number * 0.033333)).depth) == number
        assert not list(source.frames(21))
    assert 0 < sum(sizes) < path.stat().st_size / 5


def test_a_file_cut_anywhere_gives_every_whole_frame_with_one_notice(tmp_path, caplog):
    moments = steady_captures(4, color=False)
    whole = write_kinect_file(tmp_path / "a.mkv", moments).read_bytes()
    ends = [whole.index(packets["DEPTH"]) + len(packets["DEPTH"]) for _, packets in moments]
    for length in [*range(1, ends[-1], 97), *ends]:
        (tmp_path / "cut.mkv").write_bytes(whole[:length])
        caplog.clear()
        if count := sum(end <= length for end in ends):
            assert numbers(tmp_path / "cut.mkv") == [(number, None) for number in range(count)]
            assert ["cut short" in text for text in warnings_in(caplog)] == [True]
        else:
            with pytest.raises(ActspotError):
                open_source(tmp_path / "cut.mkv")


def test_a_killed_sdk_recorder_states_no_unit_of_time(tmp_path):
    path = write_kinect_file(tmp_path / "a.mkv", steady_captures(30), finished=False)
    path.write_bytes(path.read_bytes().replace(bytes.fromhex("2ad7b18203e8"), bytes.fromhex("ec8400000000"), 1))
    with av.open(str(path)) as container:
        assert container.streams[0].time_base.denominator == 1000
    assert open_source(path).info.duration == pytest.approx(1, abs=0.001)
    assert numbers(path, 0.9) == pairs(28, 29)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([0, 1, 2, 9000, 4, 5], range(6)),
        ([50, 51, 52, 0, 54, 55], range(6)),
        ([50, 51, 52, 0, 1, 2], range(6)),
        ([0, 1, 2, 10**9, 10**9 + 1, 10**9 + 2], range(6)),
        ([0, 0, 0, 0, 0, 0], range(6)),
        ([0, 1, 2, 90, 91, 92], [0, 1, 2, 90, 91, 92]),
    ],
    ids=["stray ahead", "stray behind", "clock reset", "clock set", "no clock", "real gap"],
)
def test_timestamps_that_jump_or_run_backwards(tmp_path, steps, expected):
    path = write_kinect_file(tmp_path / "a.mkv", [(step * 33333, capture(n)) for n, step in enumerate(steps)])
    with open_source(path) as source:
        assert [frame.time * 30 for frame in source] == pytest.approx(list(expected), abs=0.01)
        assert source.info.duration * 30 == pytest.approx(expected[-1] + 1, abs=0.01)
    assert numbers(path) == pairs(*range(6))
    assert numbers(path, 0.12)[-2:] == pairs(4, 5)


@pytest.mark.parametrize(
    ("small", "at", "back"), [(True, 200, 5), *((False, at, at) for at in (9, 31, 200, 580))], ids=str
)
def test_length_and_seeking_are_right_wherever_the_clock_goes_back(tmp_path, monkeypatch, caplog, small, at, back):
    if not small:
        monkeypatch.setattr(clusters, "_SMALL_FILE", 0)
        monkeypatch.setattr(clusters, "_CHUNK", 4096)
    moments = [((n - back * (n >= at)) * 33333, capture(n, color=False)) for n in range(600)]
    with open_source(write_kinect_file(tmp_path / "a.mkv", moments)) as source:
        assert source.info.duration == pytest.approx(20, abs=0.001)
        for number in 590, 5, 300:
            assert depth_number(next(source.frames(number / 30 - 0.01)).depth) == number
    assert ["run backwards" in text for text in warnings_in(caplog)] == [True]


@pytest.mark.parametrize(("blank", "told"), [(range(5), []), (range(40), [True])])
def test_depth_that_stays_blank_is_told(tmp_path, caplog, blank, told):
    moments = steady_captures(40, color=False)
    for number in blank:
        moments[number][1]["DEPTH"] = bytes(32 * 24 * 2)
    assert len(numbers(write_kinect_file(tmp_path / "a.mkv", moments))) == 40
    assert ["blank" in text for text in warnings_in(caplog)] == told


@pytest.mark.skipif(not which("mkvmerge"), reason="needs mkvmerge: run native/install-test-sdks.sh")
def test_a_remux_in_milliseconds_plays_at_the_right_speed(tmp_path):
    write_kinect_file(tmp_path / "a.mkv", steady_captures(30))
    subprocess.run(["mkvmerge", "-q", "-S", "-o", "b.mkv", "--timestamp-scale", "1000000", "a.mkv"], cwd=tmp_path)
    assert open_source(tmp_path / "b.mkv").info.duration == pytest.approx(1, abs=0.002)
    assert numbers(tmp_path / "b.mkv", 0.92) == pairs(28, 29)


def converted_file(path, depth_codec, depth_pixels):
    with av.open(str(path), "w") as file:
        color = file.add_stream("libx264", 30, {"g": "12"}, width=32, height=24)
        depth = file.add_stream(depth_codec, 30, width=32, height=24, pix_fmt=depth_pixels)
        color.metadata["title"], depth.metadata["title"] = "COLOR", "DEPTH"
        for n in range(24):
            file.mux(color.encode(av.VideoFrame.from_ndarray(color_image(n), "rgb24")))
            file.mux(depth.encode(av.VideoFrame.from_ndarray(depth_image(n), "gray16le")))
        file.mux(color.encode(None) + depth.encode(None))
    return path


def test_a_recording_that_was_shrunk_with_ffv1_and_h264_still_plays(tmp_path):
    path = converted_file(tmp_path / "a.mkv", "ffv1", "gray16le")
    assert numbers(path) == pairs(*range(24))
    assert numbers(path, 0.72) == pairs(22, 23)


def test_depth_that_was_converted_to_ordinary_video_is_refused(tmp_path):
    with pytest.raises(ActspotError, match="lost its depth"):
        open_source(converted_file(tmp_path / "a.mkv", "libx264", "yuv420p"))


def test_an_oversized_track_is_refused(tmp_path):
    with pytest.raises(ActspotError, match="limit of 2048x2048"):
        open_source(write_kinect_file(tmp_path / "a.mkv", steady_captures(1), size=(4000, 4000)))


def test_damage_anywhere_gives_frames_or_a_message(tmp_path):
    moments = [(stamp, {**packets, **imu_sample(0, 0, -9.8)}) for stamp, packets in steady_captures(6, size=(8, 6))]
    whole = write_kinect_file(tmp_path / "a.mkv", moments, (8, 6)).read_bytes()
    rng, played = np.random.default_rng(0), 0
    for _ in range(400):
        data = np.frombuffer(whole, np.uint8).copy()
        data[rng.integers(rng.choice([700, len(data)]), size=3)] = rng.integers(256, size=3)
        (tmp_path / "a.mkv").write_bytes(data)
        try:
            source = open_source(tmp_path / "a.mkv")
        except ActspotError:
            continue
        for frames in list(source), list(source.frames(0.1)):
            assert [frame.time for frame in frames] == sorted(frame.time for frame in frames)
            assert all(f.depth is None or f.depth.shape == (f.intrinsics.height, f.intrinsics.width) for f in frames)
            assert all(f.color is None or f.color.shape[0] == source.info.color.height for f in frames)
        played += 1
    assert played > 200


def test_the_lens_of_a_cropped_mode():
    intrinsics = KinectCalibration.parse(b"\xef\xbb\xbf" + calibration_json() + b"\0").intrinsics(640, 576)
    assert (intrinsics.fx, intrinsics.cx, intrinsics.cy) == pytest.approx(
        (0.49 * 1024, 0.51 * 1024 - 192.5, 0.52 * 1024 - 180.5)
    )
    assert intrinsics.distortion == (0.55, -0.02, 0.001, -0.002, -0.003, 0.89, 0.086, -0.014)


@pytest.mark.parametrize(
    "text", [b"{", b"[" * 100000, calibration_json([0] * 14), calibration_json([float("nan")] * 14)]
)
def test_damaged_calibration_gives_a_typical_lens_and_a_notice(tmp_path, text, caplog):
    size = DEPTH_MODES["nfov_2x2binned"][:2]
    (frame,) = open_source(write_kinect_file(tmp_path / "a.mkv", steady_captures(1, size=size), size, text))
    assert frame.intrinsics.fx == pytest.approx(252, abs=2)
    assert ["calibration is damaged" in text for text in warnings_in(caplog)] == [True]


any_json = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.just(10**400) | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=6,
)


@pytest.mark.parametrize("depth", range(1, 8))
@given(st.data(), any_json)
def test_any_part_of_the_calibration_may_be_anything(depth, data, replacement):
    child = document = json.loads(calibration_json())
    for _ in range(depth):
        if isinstance(child, dict | list):
            parent = child
            key = data.draw(st.sampled_from(list(child) if isinstance(child, dict) else range(len(child))))
            child = parent[key]
    parent[key] = replacement
    try:
        intrinsics = KinectCalibration.parse(json.dumps(document).encode()).intrinsics(320, 288)
    except ValueError:
        return
    assert np.isfinite([intrinsics.cx, intrinsics.cy, *intrinsics.distortion]).all()
    assert min(intrinsics.fx, intrinsics.fy) > 0
