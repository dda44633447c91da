"""A recording as a looping camera."""

import threading
from itertools import islice

import numpy as np
import pytest

import actspot
from actspot.core.errors import ActspotError
from support.images import color_number, red_corner, write_video


def test_a_recording_repeats_with_time_running_on_and_is_turned_once(tmp_path):
    spec = f"loop:{write_video(tmp_path / 'a.mp4', 4, fps=25)}"
    with actspot.open(spec, rotate=90) as source:
        frames = list(islice(source.frames_until(threading.Event()), 12))
    assert (source.info.name, source.info.live, source.info.duration) == (spec, True, None)
    assert {color_number(frame.color) for frame in frames} == {0, 1, 2, 3}
    assert red_corner(frames[0].color) == "top right"
    assert np.all(np.diff([frame.time for frame in frames]) > 0.03)
    assert frames[-1].captured_at - frames[0].captured_at > 0.2


@pytest.mark.parametrize(
    ("spec", "message"),
    [("loop:", "name a recording"), ("loop:webcam", "name a recording"), ("loop:gone.mkv", "exist")],
)
def test_only_a_recording_can_loop(spec, message):
    with pytest.raises(ActspotError, match=message):
        actspot.open(spec)
