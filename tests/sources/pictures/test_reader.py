"""Folders of numbered pictures, and 16-bit depth with no calibration."""

import av
import cv2
import numpy as np
import pytest

import actspot
from actspot.batch.recordings import find_recordings
from actspot.core.errors import ActspotError
from actspot.sources.checksums import change_stamp, checksum
from support.images import color_image, color_number, depth_image, depth_number, red_corner, warnings_in, write_video


def write(folder, pattern, numbers, image=lambda index: color_image(index)[..., ::-1]):
    folder.mkdir(parents=True, exist_ok=True)
    for index, number in enumerate(numbers):
        (folder / pattern.format(number)).write_bytes(cv2.imencode(f".{pattern.rsplit('.', 1)[1]}", image(index))[1])
    return folder


@pytest.mark.parametrize("suffix", ["png", "JPG", "bmp", "tiff", "webp", "ppm"])
def test_pictures_play_in_the_order_of_their_numbers(tmp_path, suffix, caplog):
    folder = write(tmp_path / "take é", "cam2_%d_{}." + suffix, range(1, 13))
    (folder / "notes.txt").write_text("Not a picture.")
    with actspot.open(folder, fps=10) as source:
        assert [(frame.time, color_number(frame.color)) for frame in source] == [(n / 10, n) for n in range(12)]
        assert [red_corner(frame.color) for frame in source.frames(1.0)] == ["top left"] * 2
    assert (source.info.duration, warnings_in(caplog)) == (pytest.approx(1.2), [])


@pytest.mark.parametrize(
    ("numbers", "fps", "times"),
    [
        ([7, 8, 9, 12, 13], 10, [0, 0.1, 0.2, 0.5, 0.6]),
        ([0, 5, 10, 15, 20], 10, [0, 0.1, 0.2, 0.3, 0.4]),
        ([f"1305031102.{part}" for part in (10, 15, 20, 30, 35)], None, [0, 0.05, 0.1, 0.2, 0.25]),
    ],
    ids=["gap", "every fifth", "named by time"],
)
def test_numbers_give_the_times(tmp_path, numbers, fps, times, caplog):
    frames = list(actspot.open(write(tmp_path, "{}.png", numbers), fps=fps))
    assert ([frame.time for frame in frames], warnings_in(caplog)) == (pytest.approx(times, abs=1e-4), [])


def depth_as_pictures(folder, scale):
    return write(folder, "{:04}.png", range(6), lambda index: depth_image(index) * scale)


def depth_as_ffv1(folder, scale):
    with av.open(str(folder / "a.mkv"), "w") as file:
        stream = file.add_stream("ffv1", 30, width=32, height=24, pix_fmt="gray16le")
        for index in range(6):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(depth_image(index) * scale, "gray16le")))
        file.mux(stream.encode(None))
    return folder / "a.mkv"


@pytest.mark.parametrize("stored", [depth_as_pictures, depth_as_ffv1])
def test_sixteen_bits_are_depth_with_a_stated_or_a_noted_scale_and_lens(tmp_path, stored, caplog):
    with actspot.open(stored(tmp_path, 1)) as source:
        assert [depth_number(frame.depth) for frame in source] == list(range(6))
    assert (source.info.color, source.count_frames()) == (None, {"depth": 6})
    assert all(option in caplog.text for option in ("--depth-scale", "--fov"))
    caplog.clear()
    frame = list(actspot.open(stored(tmp_path, 5), depth_scale=5000, fov=90))[3]
    np.testing.assert_array_equal(frame.depth, depth_image(3))
    assert (frame.intrinsics.fx, "--depth-scale" in caplog.text) == (pytest.approx(16), False)


def test_a_scale_in_metres_is_refused_with_the_right_form(tmp_path):
    with pytest.raises(ActspotError, match="such as 1000"):
        actspot.open(depth_as_pictures(tmp_path, 1), depth_scale=0.001)


@pytest.mark.parametrize(("depth", "color"), [("depth", "rgb"), (".", ".")])
def test_a_series_of_depth_and_one_of_colour_are_paired(tmp_path, depth, color):
    write(tmp_path / depth, "{}.depth.png", range(6), depth_image)
    write(tmp_path / color, "{}.color.jpg", range(6))
    assert [(depth_number(f.depth), color_number(f.color)) for f in actspot.open(tmp_path)] == [
        (n, n) for n in range(6)
    ]


def test_two_series_of_colour_are_refused(tmp_path):
    for camera in "left", "right":
        write(tmp_path, camera + "{}.png", range(5))
    with pytest.raises(ActspotError, match=r"left0\.png and right0\.png"):
        actspot.open(tmp_path)


def test_a_damaged_picture_is_skipped_and_another_size_is_fitted(tmp_path, caplog):
    write(tmp_path, "{}.png", range(6), lambda index: color_image(index, 32 + 32 * (index == 4), 24))
    (tmp_path / "2.png").write_bytes(b"\x89PNG")
    shapes = [np.shape(frame.color) for frame in actspot.open(tmp_path, fps=5)]
    assert (shapes, len(warnings_in(caplog))) == ([(24, 32, 3)] * 2 + [()] + [(24, 32, 3)] * 3, 2)


def test_a_search_takes_a_folder_of_pictures_as_one_recording_unless_it_holds_others(tmp_path):
    take, mixed = (write(tmp_path / name, "{}.png", range(5)) for name in ("take", "mixed"))
    write(tmp_path / "stills", "{}.png", range(2))
    video = write_video(mixed / "a.mp4", 2)
    assert set(find_recordings([str(tmp_path)])) == {str(take), str(video)}


def test_a_changed_picture_changes_the_folders_checksum(tmp_path):
    before = checksum(write(tmp_path, "{}.bmp", range(5))), change_stamp(tmp_path)
    (tmp_path / "events.csv").write_text("start")
    assert (checksum(tmp_path), change_stamp(tmp_path)) == before
    write(tmp_path, "{}.bmp", [3])
    assert checksum(tmp_path) != before[0]
