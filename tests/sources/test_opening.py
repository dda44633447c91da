import os
import subprocess
import sys
import wave

import numpy as np
import pytest

from actspot.core.errors import ActspotError
from actspot.core.options import SourceOptions
from actspot.sources.mkv.recorder import Recorder
from actspot.sources.opening import open_source
from actspot.sources.registry import is_camera
from support.images import red_corner, warnings_in, write_video
from support.mkv_files import imu_sample, steady_captures, write_kinect_file


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.mkv", b"", "is empty"),
        ("a.mkv", b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 5\n", "Git LFS pointer"),
        ("a.mkv", b"<!DOCTYPE html><title>Sign in</title>\n", "not a recording"),
        ("a.txt", b"Some notes.\n" * 500, "not a recording"),
        ("a.oni", b"NI10", "cut short"),
        ("a.oni", bytes(5000), "not a recording"),
        ("a.mp4", b"ffconcat version 1.0\nfile real.mp4\n", "not a recording"),
    ],
    ids=["empty", "lfs", "html", "text", "stub", "zeros", "playlist"],
)
def test_what_is_no_recording_gets_one_line(tmp_path, name, content, message):
    write_video(tmp_path / "real.mp4", 1)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ActspotError, match=message) as caught:
        open_source(tmp_path / name)
    assert name in str(caught.value)
    assert "\n" not in str(caught.value)


def test_folders_missing_files_and_sound(tmp_path):
    with wave.open(str(tmp_path / "a.wav"), "w") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000))
    for name, message in ("", "is a folder"), ("gone.mkv", "does not exist"), ("a.wav", "holds no video"):
        with pytest.raises(ActspotError, match=message):
            open_source(tmp_path / name)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused_and_not_waited_on(tmp_path):
    os.mkfifo(tmp_path / "a.mkv")
    with pytest.raises(ActspotError, match="a device or a pipe"):
        open_source(tmp_path / "a.mkv")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no colon in a name")
@pytest.mark.parametrize("name", ["take 12:30.mp4", "kinect,take 2.mp4", "-%d.mp4"])
def test_odd_names_are_only_names(tmp_path, monkeypatch, name):
    write_video(tmp_path / "a.mp4", 2).rename(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    assert not is_camera(name)
    assert len(list(open_source(name))) == 2


def test_a_file_that_vanishes_after_opening_gives_a_message(tmp_path):
    for path in write_video(tmp_path / "a.mp4"), write_kinect_file(tmp_path / "a.mkv", steady_captures(9)):
        source = open_source(path)
        path.unlink()
        with pytest.raises(ActspotError, match="Cannot read"):
            list(source.frames(0.2))


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_closing_releases_a_half_read_file(tmp_path):
    path = write_kinect_file(tmp_path / "a.mkv", steady_captures(30))
    before = len(os.listdir("/proc/self/fd"))  # noqa: PTH208
    with open_source(path) as source:
        passes = [source.frames(), source.frames(0.5)]
        first = [next(frames) for frames in passes]
    assert len(os.listdir("/proc/self/fd")) <= before  # noqa: PTH208
    assert first[1].depth is not None


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
def test_turning_and_mirroring_move_pictures_lens_and_up_together(tmp_path, rotate, mirrored):
    def turned(array):
        array = np.rot90(array, -rotate // 90)
        return array[:, ::-1] if mirrored else array

    ((stamp, packets),) = steady_captures(1, size=(320, 288))
    path = write_kinect_file(tmp_path / "a.mkv", [(stamp, {**imu_sample(1, 2, -9.5), **packets})], (320, 288))
    (plain,), source = open_source(path), open_source(path, SourceOptions(mirrored, rotate))
    (frame,) = source
    np.testing.assert_array_equal(frame.depth, turned(plain.depth))
    np.testing.assert_array_equal(frame.color, turned(plain.color))
    assert frame.depth.shape == (source.info.depth.height, source.info.depth.width)
    # Every pixel keeps its height above the camera.
    np.testing.assert_allclose(
        frame.intrinsics.rays() @ frame.up, turned(plain.intrinsics.rays() @ plain.up), atol=1e-4
    )
    assert (frame.jpeg is None) == bool(rotate or mirrored)
    # A depth pixel still lands on the same colour pixel, in a recording of the turned source too.
    with Recorder(tmp_path / "b.mkv", source.info) as recorder:
        recorder.write(frame)
    marked_depth, marked_color = np.zeros((288, 320), bool), np.zeros((24, 32), bool)
    marked_depth[100, 210] = True
    x, y = open_source(path).info.color.camera.project(2 * plain.intrinsics.rays()[marked_depth])[0].round()
    marked_color[int(y), int(x)] = True
    for camera in source.info.color.camera, open_source(tmp_path / "b.mkv").info.color.camera:
        x, y = camera.project(2 * frame.intrinsics.rays()[turned(marked_depth)])[0].round()
        assert turned(marked_color)[int(y), int(x)]


def test_rotation_is_clockwise_and_by_quarter_turns(tmp_path):
    path = write_video(tmp_path / "a.mp4", 1)
    assert red_corner(next(iter(open_source(path, SourceOptions(rotate=90)))).color) == "top right"
    with pytest.raises(ActspotError, match="0, 90, 180 or 270"):
        open_source(path, SourceOptions(rotate=45))


UNPLAYABLE = {"k4a_header_only.mkv": "no whole frame", "bloyot_127B.oni": "no depth or colour frames"}
FAULTY = {  # depth frames, colour frames, seconds
    "k4a_cut_midframe.mkv": (5, 6, 0.2),
    "k4a_killed_while_recording.mkv": (14, 14, 0.467),
    "k4a_no_calibration.mkv": (2, 2, 0.067),
    "oni1_real_cut_midframe.oni": (6, 7, 0.222),
    "oni2_never_closed.oni": (8, 8, 0.267),
}


def test_every_real_recording_plays_or_names_the_cause(data_folder, caplog):
    paths = [*data_folder.glob("recordings/real/*"), *data_folder.glob("recordings/edge-cases/*")]
    assert {path.name for path in paths} >= {*UNPLAYABLE, *FAULTY}
    for path in paths:
        caplog.clear()
        if path.name in UNPLAYABLE:
            with pytest.raises(ActspotError, match=UNPLAYABLE[path.name]):
                open_source(path)
            continue
        with open_source(path) as source:
            present = np.sum([(frame.depth is not None, frame.color is not None) for frame in source], 0).tolist()
            assert present == [source.count_frames().get(kind, 0) for kind in ("depth", "color")], path
        assert len(warnings_in(caplog)) == (path.name in FAULTY), path
        if path.name in FAULTY:
            assert (*present, round(source.info.duration, 3)) == FAULTY[path.name]


def test_a_real_kinect_knows_its_tilt_and_a_phone_is_upright(data_folder):
    (frame,) = open_source(data_folder / "recordings/real/pyk4a_recording.mkv")
    assert frame.up == pytest.approx((0.02, -0.98, 0.19), abs=0.01)
    assert next(iter(open_source(data_folder / "recordings/edge-cases/phone_rotated_90.mp4"))).color.shape[0] == 320


def test_decoding_beside_qt_does_not_abort_python():
    code = """
import actspot, av
from PySide6.QtCore import QObject
for _ in range(100_000):
    av.VideoFrame(2, 2, "gray")
    from os import path  # which passes through PySide's hook
"""
    subprocess.run([sys.executable, "-c", code], check=True)
