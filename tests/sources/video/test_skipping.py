"""A pass that wants only some images gets every frame's time, and those images exactly."""

import av
import numpy as np
import pytest

import actspot
from actspot.sources.files import FrameSelection
from support.images import color_image, warnings_in


def write(path, keyframe_interval=24, count=120):
    options = {"g": str(keyframe_interval), "bf": "3", "x264-params": "b-adapt=0:scenecut=0:open-gop=1"}
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", 30, options, width=64, height=48)
        for number in range(count):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(color_image(number % 25, 64, 48), "rgb24")))
        file.mux(stream.encode(None))
    return path


def slot_of(time):
    return int(time * 15 + 0.25)


@pytest.mark.parametrize("threads", [False, True])
@pytest.mark.parametrize("start", [0, 2])
@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_only_unwanted_images_are_left_out(tmp_path, caplog, suffix, start, threads):
    with actspot.open(write(tmp_path / f"clip.{suffix}")) as source:
        every = [frame for frame in source if frame.time >= start]
        selected = list(source.recording.frames(start, FrameSelection(slot_of, threads)))
    assert [frame.time for frame in selected] == [frame.time for frame in every]
    assert np.array_equal([frame.color for frame in selected[::2]], [frame.color for frame in every[::2]])
    assert sum(frame.load_color is None for frame in selected) > len(every) / 4
    assert not warnings_in(caplog)


def test_a_start_that_is_far_from_any_key_frame_is_given_up(tmp_path):
    with actspot.open(write(tmp_path / "clip.mp4", 1000, 700)) as source:
        assert not list(source.recording.frames(22, FrameSelection(slot_of, False)))
        assert list(source.frames(22))
