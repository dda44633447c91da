"""The logic that needs no window."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from actspot.core.records import Frame, FrameResult, Pose
from actspot.desktop.presenters.advice import Advice, AdviceFilter, advice_for
from actspot.desktop.presenters.person_store import PersonStore
from actspot.desktop.presenters.playhead import Playhead
from actspot.desktop.presenters.preview import PreviewDecoder
from actspot.desktop.presenters.wording import format_time
from actspot.sources.base import Source, SourceInfo, StreamInfo
from support.images import color_image
from support.stand_ins import person

INFO = SourceInfo("takes/a.mkv", "video", False, 100.0, None, StreamInfo(32, 24, 30))


class Timed(Source):
    info = INFO

    def __init__(self, times):
        self.times = times

    def frames(self, start=0.0):
        return (Frame(time) for time in self.times if time >= start)

    def close(self):
        pass


@given(st.sets(st.integers(1, 3000)), st.lists(st.one_of(st.floats(0, 100), st.sampled_from(["back", "forward"]))))
def test_the_playhead_finds_the_right_frame_whatever_is_missing(numbers, moves):
    times = [0, *(number / 30 for number in sorted(numbers))]
    playhead, index = Playhead(Timed(times)), 0
    playhead.seek(0)
    for move in moves:
        if isinstance(move, str):
            getattr(playhead, move)()
            index = min(index + 1, len(times) - 1) if move == "forward" else max(index - 1, 0)
        else:
            playhead.seek(move)
            index = sum(time <= move for time in times) - 1
        assert playhead.frame.time == times[index]


def test_measurements_come_back_whole_and_skeletons_move_between_them():
    measurements, first = PersonStore(), person(edmm=np.arange(6912, dtype=np.uint8).reshape(3, 48, 48))
    second = replace(first, pose=Pose(first.pose.points + np.float32(0.1), first.pose.visible))
    for time, people, fresh in (
        (0.0, (first,), True),
        (0.05, (first,), False),
        (0.1, (second,), True),
        (0.2, (), True),
    ):
        measurements.add(FrameResult(Frame(time), people, (), fresh))
    (held,), fresh = measurements.at(0.05)
    assert (fresh, np.array_equal(held.edmm, first.edmm)) == (False, True)
    assert measurements.smooth_at(0.05)[0].pose.points == pytest.approx(first.pose.points + 0.05)
    assert (measurements.at(0.2), measurements.at(0.3)) == (((), True), ((), False))


def test_a_missing_picture_is_covered_briefly_by_the_one_before():
    preview_decoder = PreviewDecoder(("color",))
    image = preview_decoder.decode(Frame(1.0, load_color=lambda: color_image(1))).color
    assert preview_decoder.decode(Frame(1.1)).color is image
    assert preview_decoder.decode(Frame(9.0)).color is None


@pytest.mark.parametrize(
    ("people", "legs_matter", "advice"),
    [
        ([], True, Advice.NOBODY),
        ([person(distance=0.5)], True, Advice.TOO_CLOSE),
        ([person(pose=Pose(person().pose.points - np.float32(0.25), np.ones(13, bool)))], True, Advice.TOO_CLOSE),
        ([person(legs=False)], True, Advice.NO_LEGS),
        ([person(legs=False)], False, None),
        ([person(attended=False)], True, Advice.OUTSIDE),
        ([person(legs=False), person(2)], True, None),
    ],
)
def test_advice(people, legs_matter, advice):
    assert advice_for(people, legs_matter) == advice


def test_a_passing_trouble_is_not_told():
    advice_filter, nobody = AdviceFilter(), Advice.NOBODY
    told = [
        advice_filter.update(*step) for step in ((nobody, 0), (nobody, 0.5), (None, 0.6), (nobody, 0.9), (nobody, 2))
    ]
    assert told == [None, None, None, None, nobody]


def test_times_read_as_on_a_player():
    assert [format_time(59.99, 1), format_time(65), format_time(7265.3, 1), format_time(-1)] == [
        "0:59.9",
        "1:05",
        "2:01:05.3",
        "0:00",
    ]
