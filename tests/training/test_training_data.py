import numpy as np
import pytest

pytest.importorskip("scipy", reason="needs the train extra")

from actspot.core.actions import POSTURES
from actspot.core.skeleton import ANKLES, WRISTS
from actspot.training import datasets
from actspot.training.catalogue import BUILT_IN
from actspot.training.motion import RATE, Clip, Span, WeakLabel
from actspot.training.protocols import SUBJECTS, is_tested
from actspot.training.synthesis import library
from actspot.training.synthesis.streams import Splicer
from actspot.training.targets import IGNORE, NONE, postures, targets

RIGHT_WRIST = WRISTS[1]


@pytest.fixture(scope="module")
def authored():
    return library.authored_clips(np.random.default_rng(0), 6)


def turning(clip):
    """Positive where the right hand goes round clockwise as the performer sees it."""
    x, y = (clip.joints[:, RIGHT_WRIST, :2] - clip.joints[:, RIGHT_WRIST, :2].mean(0)).T
    return (x[:-1] * y[1:] - x[1:] * y[:-1]).sum()


def test_every_action_is_authored_on_a_body_above_the_floor(authored):
    clips = [*authored, *library.floor_clips(np.random.default_rng(0), 2)]
    assert {clip.action for clip in clips} == {*BUILT_IN.names, None}
    assert all(np.isfinite(clip.joints).all() and clip.joints[:, ANKLES, 1].min() > -0.05 for clip in clips)


def test_a_fall_is_quicker_than_lying_down_and_both_end_lying():
    clips = [clip for clip in library.floor_clips(np.random.default_rng(0), 6) if clip.action in ("fall", "lie_down")]
    seconds = {"fall": [], "lie_down": []}
    for clip in clips:
        span = clip.spans[0]
        seconds[span.action].append(span.end - span.start)
        assert POSTURES[postures(clip.joints[[round((span.end + 0.6) * RATE)]], (), BUILT_IN)[0]] == "lying"
    assert np.percentile(seconds["fall"], 80) < np.percentile(seconds["lie_down"], 20)


def test_a_clip_without_times_allows_its_action_anywhere_and_asks_for_it_somewhere():
    wanted = targets([], 90, BUILT_IN, weak_labels=[WeakLabel(1, 4, ("throw",), ("bend",))])
    assert set(np.flatnonzero(wanted.event[30])) == {NONE, BUILT_IN.label("throw"), BUILT_IN.label("bend")}
    assert np.flatnonzero(wanted.event[80]).tolist() == [NONE]
    (bag,) = wanted.bags
    assert (bag.first, bag.last, np.flatnonzero(bag.classes).tolist()) == (15, 60, [BUILT_IN.label("throw")])


def test_what_the_camera_does_not_show_is_never_demanded():
    spans, labels = [Span("squat", 1, 3, 2.8)], [WeakLabel(3, 5, ("jump",))]
    wanted = targets(spans, 90, BUILT_IN, weak_labels=labels, is_evident=lambda *_: False)
    assert wanted.event[:, NONE].all()
    assert not wanted.bags


def test_mirroring_swaps_directions_and_hands(authored):
    clip = next(clip for clip in authored if clip.action == "swipe_left")
    mirrored = clip.mirrored(BUILT_IN)
    assert mirrored.action == "swipe_right"
    assert np.ptp(mirrored.joints[:, WRISTS[0], 0]) == pytest.approx(np.ptp(clip.joints[:, RIGHT_WRIST, 0]))


def test_authored_circles_turn_the_way_recorded_ones_do(authored, data_folder):
    for clips in (authored, [clip for clip in datasets.utd_clips(data_folder) if clip.subject == 1]):
        for action, sign in (("circle_clockwise", 1), ("circle_counterclockwise", -1)):
            assert sign * np.median([turning(clip) for clip in clips if clip.action == action]) > 0


def test_streams_are_seeded_and_nobody_sits_down_twice(authored):
    first, second = (Splicer(authored, BUILT_IN, np.random.default_rng(1), everyday=True).stream(600) for _ in "ab")
    assert np.array_equal(first.joints, second.joints)
    changes = [span.action for span in first.spans if span.action in ("sit_down", "stand_up")]
    assert len(changes) > 4
    assert len(set(changes[::2])) == len(set(changes[1::2])) == 1


def test_the_answer_falls_to_none_between_repetitions():
    labels = targets([Span("squat", 1, 3, 2.8), Span("squat", 3, 5, 4.8)], 90, BUILT_IN).event.argmax(1)
    squat = 1 + BUILT_IN.names.index("squat")
    assert [labels[round(time * 15)] for time in (2, 3, 4, 5, 5.9)] == [NONE, squat, NONE, squat, NONE]


def test_the_coming_action_is_asked_for_before_the_answer_rises():
    wanted, squat = targets([Span("squat", 1, 3, 2.8)], 90, BUILT_IN), BUILT_IN.label("squat")
    ticks = [round(time * 15) for time in (1.5, 2.3, 4)]
    assert wanted.coming[ticks].tolist() == [IGNORE, squat - 1, IGNORE]
    assert wanted.ongoing[ticks].argmax(1).tolist() == [NONE, squat, NONE]
    assert wanted.event[ticks].sum(1).tolist() == [1] * 3
    assert wanted.event[ticks, NONE].all()


@pytest.mark.parametrize("protocol", ["odd", "development"])
def test_no_tested_subject_trains(protocol):
    tested = {subject for subject in range(1, 13) if is_tested(protocol, subject)}
    assert tested == ({7} if protocol == "development" else {2, 4, 6, 8, 10, 12})
    assert not any(SUBJECTS[stage](subject) for subject in tested for stage in (protocol, "development"))


def test_long_gaps_are_cut_into_pieces_and_actions_are_left_whole():
    joints = np.arange(10 * RATE, dtype=np.float32)[:, None, None] * np.ones((13, 3), np.float32)
    gap, action = Clip(joints, ()), Clip(joints, (Span("wave", 0, 10, 1),))
    *pieces, last = library.with_short_gaps([gap, action])
    assert last is action
    assert max(piece.duration for piece in pieces) < 3.1
    assert {frame for piece in pieces for frame in piece.joints[:, 0, 0]} == set(range(10 * RATE))
