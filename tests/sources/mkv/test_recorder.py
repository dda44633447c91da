import errno
import json
import signal
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path
from shutil import which

import av
import numpy as np
import pytest

from actspot.cli.main import main
from actspot.core.errors import ActspotError
from actspot.core.intrinsics import Intrinsics
from actspot.core.options import SourceOptions
from actspot.core.records import Frame
from actspot.sources.base import SourceInfo, StreamInfo
from actspot.sources.mkv import layout
from actspot.sources.mkv.recorder import BACKLOG, Recorder
from actspot.sources.mkv.writer import MkvWriter
from actspot.sources.opening import open_source
from support.images import color_image, color_number, depth_image, depth_number, warnings_in, write_video
from support.loopback import eventually
from support.mkv_files import calibration_json, capture, imu_sample, steady_captures, write_kinect_file
from support.sdks import ROOT

INFO = SourceInfo("camera", "openni", False, None, StreamInfo(32, 24, 30), StreamInfo(32, 24, 30))
INTRINSICS = Intrinsics(32, 24, 30.0, 31.0, 15.5, 12.25, (0.1, 0, 0.001, 0.002, 0, 0, 0, 0))
on_posix = pytest.mark.skipif(sys.platform == "win32", reason="uses signals and resource limits")


def frame_of(number):
    return Frame(number / 30, lambda: depth_image(number), lambda: color_image(number % 25), INTRINSICS, (0, -0.8, 0.6))


def record(path, frames, info=INFO, **options):
    with Recorder(path, info, **options) as recorder:
        for frame in frames:
            recorder.write(frame)
    return path


@pytest.fixture
def kinect_file(tmp_path):
    stamps = [0, 33341, 66702, 200017, 233359, 5_000_001]
    moments = [(stamp, {**imu_sample(n / 4, 0, -9.8), **capture(n)}) for n, stamp in enumerate(stamps)]
    del moments[2][1]["COLOR"], moments[3][1]["DEPTH"]
    return write_kinect_file(tmp_path / "kinect.mkv", moments)


@pytest.mark.parametrize("options", [{}, {"rotate": 90, "mirrored": True}])
def test_depth_lens_up_and_times_come_back_exactly(tmp_path, kinect_file, options, caplog):
    source = open_source(kinect_file, SourceOptions(**options))
    copy = open_source(record(tmp_path / "a.mkv", source, source.info))
    assert replace(copy.info, name=source.info.name) == source.info
    assert copy.info.calibration == (None if options else calibration_json())
    for before, after in zip(source, copy, strict=True):
        assert (after.time, after.intrinsics, after.up) == (before.time, before.intrinsics, before.up)
        np.testing.assert_array_equal(after.depth, before.depth)
        assert before.color is None or color_number(after.color) == color_number(before.color)
        assert options or after.jpeg == before.jpeg
    assert not warnings_in(caplog)


@pytest.mark.parametrize("size", [(33, 21), (1, 1), (640, 576)])
def test_any_depth_is_lossless(tmp_path, size):
    noise = np.random.default_rng(0).integers(0, 65536, size[::-1], np.uint16)
    depths = [noise, np.zeros_like(noise), noise[::-1, ::-1]]
    frames = [
        Frame(n, lambda depth=depth: depth, intrinsics=Intrinsics.from_fov(*size, 1, 1))
        for n, depth in enumerate(depths)
    ]
    path = record(tmp_path / "a.mkv", frames, replace(INFO, depth=StreamInfo(*size, 30), color=None))
    np.testing.assert_array_equal([frame.depth for frame in open_source(path)], depths)


def test_a_recording_counts_from_its_own_first_frame_and_waits_for_the_lens(tmp_path):
    frames = [replace(frame_of(3000), load_depth=None, intrinsics=None), frame_of(3003)]
    first, second = open_source(record(tmp_path / "a.mkv", frames))
    assert (first.time, first.depth, second.time, second.intrinsics) == (0, None, 0.1, INTRINSICS)


def test_other_programs_can_seek_and_decode_it(tmp_path):
    path = record(tmp_path / "a.mkv", map(frame_of, range(200)))
    with av.open(str(path)) as container:
        assert container.duration / 1e6 == pytest.approx(200 / 30, abs=0.001)
        container.seek(5_000_000)
        image = next(container.decode(video=1))
        assert 3 <= image.time <= 5
        np.testing.assert_array_equal(image.to_ndarray(), depth_image(round(image.time * 30)))
    if which("mkvmerge"):
        subprocess.run(["mkvmerge", "-q", "-o", tmp_path / "b.mkv", path], check=True)  # a warning fails this too
        assert [(frame.intrinsics, frame.up) for frame in open_source(tmp_path / "b.mkv")] == [
            (INTRINSICS, (0, -0.8, 0.6))
        ] * 200


def test_a_recording_of_the_first_release_still_opens():
    frames = list(open_source(Path(__file__).with_name("recording_version_1.mkv")))
    assert [(depth_number(f.depth), color_number(f.color), f.intrinsics, f.up) for f in frames] == [
        (number, number, INTRINSICS, (0, -0.8, 0.6)) for number in range(2)
    ]


def test_a_recording_of_a_later_release_asks_for_an_upgrade(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(layout, "VERSION", 99)
        record(tmp_path / "a.mkv", [frame_of(0)])
    with pytest.raises(ActspotError, match="newer actspot"):
        open_source(tmp_path / "a.mkv")


def test_an_existing_file_is_replaced_only_when_asked_and_only_by_frames(tmp_path):
    path = tmp_path / "a.mkv"
    path.write_text("earlier")
    with pytest.raises(ActspotError, match="exists already"):
        Recorder(path, INFO)
    assert record(path, [], overwrite=True).read_text() == "earlier"
    assert len(list(open_source(record(path, [frame_of(0)], overwrite=True)))) == 1
    with pytest.raises(ActspotError, match="it is the source"):
        Recorder(path, open_source(path).info, overwrite=True)
    assert not record(tmp_path / "b.mkv", []).exists()
    with pytest.raises(ActspotError, match="Cannot record"):
        Recorder(tmp_path / "missing" / "a.mkv", INFO)


def test_damaged_pictures_are_no_frames_and_replace_nothing(tmp_path, capsys):
    damaged = write_kinect_file(tmp_path / "in.mkv", [(n * 33333, {"DEPTH": b"short"}) for n in range(3)])
    (path := tmp_path / "a.mkv").write_text("earlier")
    assert main(["record", str(damaged), "-o", str(path), "--overwrite"]) == 1
    assert ("No whole picture" in capsys.readouterr().err, path.read_text()) == (True, "earlier")


@pytest.mark.parametrize("damage", [{"fx": 1e-30}, {"fy": 1e30}, {"cx": float("nan")}, {"distortion": (1e9,) * 8}])
def test_an_impossible_lens_gives_a_typical_one_and_a_notice(tmp_path, damage, caplog):
    (frame,) = open_source(record(tmp_path / "a.mkv", [replace(frame_of(0), intrinsics=replace(INTRINSICS, **damage))]))
    assert frame.intrinsics.fx == pytest.approx(21, abs=1)
    assert ["typical lens" in text for text in warnings_in(caplog)] == [True]


def test_a_stalled_disk_never_blocks_a_live_source(tmp_path, monkeypatch, caplog):
    disk, write = threading.Event(), MkvWriter.write
    monkeypatch.setattr(MkvWriter, "write", lambda *arguments: disk.wait() and write(*arguments))
    with Recorder(tmp_path / "a.mkv", replace(INFO, live=True)) as recorder:
        for number in range(100):
            recorder.write(frame_of(number))
        disk.set()
    assert recorder.frames + recorder.dropped == 100
    assert BACKLOG <= recorder.frames == len(list(open_source(tmp_path / "a.mkv"))) <= BACKLOG + 1
    assert ["cannot keep up" in text for text in warnings_in(caplog)] == [True]


def test_a_full_disk_is_reported_once(tmp_path, monkeypatch):
    def write_until_full(writer, time, frame, write=MkvWriter.write):
        if time > 2:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(writer, time, frame)

    monkeypatch.setattr(MkvWriter, "write", write_until_full)
    recorder = Recorder(tmp_path / "a.mkv", INFO)
    with pytest.raises(ActspotError, match=r"the disk is full\. The first 2 s are in"):
        for number in range(200):
            recorder.write(frame_of(number))
    recorder.write(frame_of(200))
    recorder.close()
    assert len(list(open_source(tmp_path / "a.mkv"))) == 61


def test_the_time_left_follows_the_measured_rate(tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: type("Usage", (), {"free": 10**9}))
    with Recorder(tmp_path / "a.mkv", INFO) as recorder:
        assert recorder.seconds_left() == pytest.approx(1e9 / (32 * 24 * 30 * 1.25))
        for number in range(61):
            recorder.write(frame_of(number))
    assert recorder.seconds_left() == pytest.approx(2e9 / (tmp_path / "a.mkv").stat().st_size)


RECORD_FOR_EVER = """
import sys
from actspot.cli.main import main
from actspot.sources import opening
from actspot.sources.paced import PacedSource
opening.open_source = lambda *_, **__: PacedSource(opening.open_file(sys.argv[1]), loop=True)
sys.exit(main(["record", "webcam", "-o", *sys.argv[2:]]))
"""


@on_posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_the_file_plays_however_the_command_is_ended(tmp_path, name, caplog):
    path = tmp_path / "a.mkv"
    command = [sys.executable, "-c", RECORD_FOR_EVER, write_kinect_file(tmp_path / "in.mkv", steady_captures(9)), path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=ROOT) as process:
        try:
            eventually(lambda: path.exists() and path.read_bytes().count(b"\xff\xd8\xff") >= 6)
        finally:
            process.send_signal(getattr(signal, name))
        errors = process.stderr.read()
    frames = [frame for frame in open_source(path) if frame.depth is not None]
    assert len(frames) >= 5
    killed = name == "SIGKILL"
    assert (process.returncode != 0, bool(warnings_in(caplog))) == (killed, killed)
    assert killed or f"Recorded {len(frames)} frames" in errors


@on_posix
def test_when_the_system_refuses_more_bytes_every_whole_frame_is_kept(tmp_path):
    source, path = write_kinect_file(tmp_path / "in.mkv", steady_captures(100)), tmp_path / "a.mkv"
    command = ["sh", "-c", 'ulimit -f 100; exec "$0" -m actspot record "$1" -o "$2"', sys.executable, source, path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith("actspot: Recording stopped: File too large")
    numbers = [depth_number(frame.depth) for frame in open_source(path) if frame.depth is not None]
    assert numbers == list(range(len(numbers)))
    assert path.read_bytes().count(b"\xff\xd8\xff") - len(numbers) <= 1 < len(numbers)


def test_record_and_info_as_a_user_runs_them(tmp_path, capsys):
    video, path = str(write_video(tmp_path / "a.mp4")), str(tmp_path / "a.mkv")
    assert main(["record", video, "-o", path, "--seconds", "1", "--rotate", "90"]) == 0
    assert main(["record", video, "-o", path]) == 1
    assert main(["record", video, "-o", str(tmp_path / "b.mp4")]) == 1
    assert capsys.readouterr().out == ""
    assert main(["info", path, "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["duration"], facts["streams"]) == (1, {"color": {"frames": 10, "width": 48, "height": 64, "fps": 10}})
    assert main(["info", path]) == 0
    assert "48x64, 10 fps, 10 frames" in capsys.readouterr().out
