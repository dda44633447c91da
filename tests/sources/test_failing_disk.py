"""A read error is not the end of a recording: the rest of it may be saved from a copy, or on another try."""

import errno
import os
import sys
from pathlib import Path

import cv2
import psutil
import pytest

from actspot.cli.main import main
from actspot.sources.mkv.recorder import Recorder
from support.images import color_image, write_video
from support.mkv_files import steady_captures, write_kinect_file

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="makes reads fail as Linux lets it")


def fail_reads_of(path):
    """Reading a terminal whose other end is closed gives EIO, as a bad sector does."""
    terminal, other_end = os.openpty()
    os.close(other_end)
    for file in psutil.Process().open_files():
        if path.samefile(file.path):
            os.dup2(terminal, file.fd)
    os.close(terminal)


@pytest.mark.parametrize("earlier", [False, True])
@pytest.mark.parametrize("name", ["kinect.mkv", "video.mkv", "video.nut", "video.avi"])
def test_a_conversion_that_meets_a_read_error_fails_and_takes_no_files_place(
    tmp_path, name, earlier, monkeypatch, capsys
):
    source, output, write = tmp_path / name, tmp_path / "out.mkv", Recorder.write
    if name == "kinect.mkv":
        write_kinect_file(source, steady_captures(300))
    else:
        write_video(source, 600, (128, 96), codec="ffv1")
    if earlier:
        output.write_bytes(b"an earlier conversion")

    def write_then_fail(recorder, frame):
        write(recorder, frame)
        if frame.time == 0:
            fail_reads_of(source)

    monkeypatch.setattr(Recorder, "write", write_then_fail)
    assert main(["record", str(source), "-o", str(output), "--overwrite"]) == 1
    said = capsys.readouterr().err
    assert f"Cannot read {source}" in said
    assert "cut short" not in said
    assert (tmp_path / "out.partial.mkv").stat().st_size
    assert output.read_bytes() == b"an earlier conversion" if earlier else not output.exists()


def test_a_picture_that_cannot_be_read_is_not_skipped_as_damaged(tmp_path, monkeypatch, capsys):
    (folder := tmp_path / "frames").mkdir()
    for number in range(20):
        cv2.imwrite(str(folder / f"{number}.png"), color_image(number))
    read_bytes = Path.read_bytes

    def read_or_fail(path):
        if path.name == "16.png":
            raise OSError(errno.EIO, os.strerror(errno.EIO))
        return read_bytes(path)

    monkeypatch.setattr(Path, "read_bytes", read_or_fail)
    assert main(["record", str(folder), "-o", str(tmp_path / "out.mkv")]) == 1
    assert f"Cannot read {folder / '16.png'}" in capsys.readouterr().err
    assert [path.name for path in tmp_path.glob("*.mkv")] == ["out.partial.mkv"]
