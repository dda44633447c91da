"""Taught actions in the pipeline, on a simulated performer. These check the rules, and are no measure of accuracy."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from actspot.core.options import PipelineOptions
from actspot.core.skeleton import OTHER_SIDE
from actspot.model.takes import KeypointTrack, Take
from actspot.recognition.detector import KeypointSequence, Observation
from actspot.recognition.loaded_model import prepare_model
from actspot.recognition.neural.networks import Networks
from actspot.recognition.taught.grids import read_again, reader_of
from actspot.recognition.taught.matchers import fit_matchers
from actspot.teaching.draft import ModelDraft
from actspot.teaching.review import review
from actspot.teaching.search import detect_in
from actspot.teaching.takes import UnusableTake, make_take
from actspot.teaching.taught_actions import check_usable, make_taught_action
from support import pupils
from support.performers import model, performing
from support.pupils import actions, doing, draft_of, events, take_of

NAMES = ("zigzag", "wings", "hands_up", "t_pose")
DEPTH, POSE, BOTH = ("depth",), ("pose",), ("depth", "pose")


@cache
def taught(streams=POSE, joints_seen=13):
    return draft_of(*NAMES, streams=streams, joints_seen=joints_seen).model("mine")


@pytest.mark.parametrize(("shown", "seen"), [(POSE, POSE), (DEPTH, DEPTH), (BOTH, BOTH), (POSE, DEPTH), (DEPTH, POSE)])
def test_what_any_stream_taught_is_found_in_any(shown, seen):
    assert [taught_action.held for taught_action in taught(shown).taught_actions] == [False, False, True, True]
    found = events(taught(shown), doing("wings", "hands_up", "zigzag", "t_pose", seed=9), streams=seen)
    assert [(event.action, event.streams) for event in found] == [
        (name, seen) for name in ("wings", "hands_up", "zigzag", "t_pose")
    ]
    assert all(event.start < min(event.end, event.detected_at) and 0.5 <= event.confidence <= 1 for event in found)


@pytest.mark.parametrize(("shown", "seen"), [(7, 7), (13, 7), (7, 13)])
def test_an_upper_body_is_enough(shown, seen):
    assert actions(taught(POSE, shown), doing(*NAMES, seed=9), joints_seen=seen) == list(NAMES)


@pytest.mark.parametrize("speed", [0.55, 1.8])
def test_the_speed_may_differ(speed):
    assert actions(taught(), doing("zigzag", "wings", seed=9, speed=speed)) == ["zigzag", "wings"]


@pytest.mark.parametrize("rest", [0, 0.3, 2])
@pytest.mark.parametrize("name", ["zigzag", "wings"])
def test_each_repetition_is_one_event(name, rest):
    found = events(taught(), doing(*[name] * 4, seed=9, rest=rest))
    assert [event.action for event in found] == [name] * 4
    assert all(1.7 < event.end - event.start < 2.8 and event.detected_at < event.end + 0.6 for event in found)


def test_a_hold_is_one_event_however_long_and_is_told_early():
    long, short = events(taught(), doing("long_t_pose", "t_pose", seed=9))
    assert (long.action, short.action) == ("t_pose", "t_pose")
    assert long.end - long.start == pytest.approx(7, abs=0.6)
    assert long.detected_at - long.start < 0.7


@pytest.mark.parametrize("streams", [POSE, DEPTH])
def test_other_motion_is_silent(streams):
    mirrored = doing("zigzag")[:, OTHER_SIDE] * np.array([-1, 1, 1], np.float32)
    others = [doing("scratch", "nothing", "left_lasso", "stretch"), mirrored, doing("zigzag")[::-1]]
    assert actions(taught(streams), np.concatenate(others), streams=streams) == []
    assert actions(taught(streams), performing("squat", "clap", "jog", "push", "bend"), streams=streams) == []


def test_a_clip_that_ends_with_its_movement_gives_the_event():
    assert actions(taught(), doing("zigzag", seed=9, rest=0)[7:]) == ["zigzag"]


def test_one_take_is_enough_to_try():
    assert actions(draft_of("zigzag", takes=1).model("mine"), doing("scratch", "zigzag", seed=9)) == ["zigzag"]


def test_two_people_get_their_own_events_and_a_disabled_action_is_silent():
    people = (
        doing("zigzag", "wings", seed=7) + np.float32([-0.7, 0, 0]),
        doing("wings", "zigzag") + np.float32([0.7, 0, 0]),
    )
    found = events(taught(), *people, options=PipelineOptions(actions=frozenset({"zigzag"})))
    assert [(event.action, event.person) for event in found] == [("zigzag", 1), ("zigzag", 2)]


@pytest.mark.parametrize(("name", "key", "hand"), [("zigzag", 2, (-0.2, 0, 0.35)), ("t_pose", 0, (0.54, -0.17, 0))])
def test_a_counterexample_silences_a_lookalike(monkeypatch, name, key, hand):
    steps = list(pupils.GESTURES[name])
    steps[key] = (steps[key][0], hand)
    monkeypatch.setitem(pupils.GESTURES, "alike", steps)
    draft = draft_of(name)
    assert actions(draft.model("mine"), doing("alike", name, seed=9)) == [name, name]
    draft = draft.with_more_counterexamples([take_of(doing("alike", "scratch", "alike", seed=4))])
    assert actions(draft.model("mine"), doing("alike", name, seed=9)) == [name]


@pytest.mark.parametrize("streams", [POSE, DEPTH])
def test_extending_keeps_built_in_actions_and_one_motion_is_one_event(streams):
    takes = [take_of(performing("circle_clockwise", rest=rest), streams=streams) for rest in (1, 1.2)]
    extended = ModelDraft(base=model()).with_takes("stir", takes).model("mine")
    routine = performing("squat", "circle_clockwise", "clap")
    assert actions(extended, routine, streams=streams) == ["squat", "stir", "clap"]
    results, _ = pupils.watch(extended, routine, streams=streams)
    peaks = np.max([each.people[0].scores for each in results if each.people], 0)
    assert len(peaks) == len(extended.actions) == len(model().actions) + 1 and peaks[-1] > 0.5


def test_a_taught_action_replaces_the_built_in_one_of_its_name():
    extended = draft_of("wings", base=model()).renamed("wings", "squat").model("mine")
    assert len(extended.actions) == len(model().actions)
    (event,) = events(extended, np.concatenate([performing("squat"), doing("wings", seed=9)]))
    assert (event.action, event.start > len(performing("squat")) / 15) == ("squat", True)


def test_another_depth_network_finds_the_joints_again_from_the_grids():
    take = taught(DEPTH).taught_actions[0].takes[0]
    stale = replace(
        take, depth=take.depth._replace(joints=take.depth.joints * 0), grids=replace(take.grids, reader="old")
    )
    fresh = read_again(stale, Networks(model()), reader_of(model()))
    assert np.abs(fresh.depth.joints - take.depth.joints).max() < 0.002


def test_sitting_down_is_a_movement_though_it_ends_in_stillness():
    for name in ("sit_down", "stand_up", "squat", "swipe_left"):
        assert not make_taught_action(name, [take_of(performing(name))]).held


def test_a_pose_may_fill_its_clip_or_be_kept_to_its_end():
    for part in (slice(28, 45), slice(45), slice(28, None)):
        assert make_taught_action("pose", [take_of(doing("t_pose")[part])]).held


def test_the_performer_is_taught_and_not_a_bystander():
    still = np.repeat(doing("nothing")[:1], 99, 0) + np.float32([0.8, 0, 0.3])
    taught_action = make_taught_action("zigzag", [take_of(still, doing("zigzag"))])
    assert 6 in taught_action.action.joints and np.ptp(taught_action.action.prototype[:, 6, 1]) > 0.6


def test_takes_with_nobody_or_nothing_in_them_are_refused():
    with pytest.raises(UnusableTake, match="Nobody"):
        make_take([(0.0, ())], "")
    with pytest.raises(UnusableTake, match="no movement"):
        check_usable(take_of(doing("nothing")))


def test_review_warns_of_alike_actions_and_odd_takes_and_of_nothing_else():
    draft = ModelDraft.extending(taught())
    assert review(draft.taught_actions).warnings == []
    for name in ("zigzag", "t_pose"):
        (warning,) = review(draft.with_takes("twin", [take_of(doing(name, seed=8))]).taught_actions).warnings
        assert f"“{name}” and “twin” are too alike" in warning.text
    for name, stray in (("zigzag", "scratch"), ("t_pose", "hands_up")):
        (warning,) = review(draft_of(name).with_more_takes(name, [take_of(doing(stray))]).taught_actions).warnings
        assert (warning.action, warning.take) == (name, 3)


def test_takes_are_left_out_in_turn_and_the_advice_follows():
    draft = ModelDraft.extending(taught())
    checked = review(draft.taught_actions)
    assert [report.summary for report in checked.reports.values()] == ["3 of 3 takes recognised when left out"] * 4
    assert checked.advice.startswith("Ready")
    wings = draft.find("wings").takes
    assert "another take of “wings”" in review(draft.with_takes("wings", wings[:1]).taught_actions).advice
    mixed = review(draft.with_more_takes("zigzag", [take_of(doing("wings", seed=7))]).taught_actions)
    assert mixed.reports["zigzag"].answers[3] == "wings" and "“zigzag” was taken for “wings”" in mixed.advice


@pytest.mark.parametrize("rest", [0, 0.4])
def test_one_take_of_several_repetitions_teaches_to_count_them(rest):
    draft = ModelDraft().with_takes("wings", [take_of(doing(*["wings"] * 4, rest=rest))])
    assert draft.find("wings").kind == "repetitive"
    assert review(draft.taught_actions).reports["wings"].repetitions == 4
    assert actions(draft.model("mine"), doing(*["wings"] * 6, "zigzag", seed=9, rest=0, speed=1.2)) == ["wings"] * 6


def test_the_swings_of_a_wave_are_no_repetitions():
    assert make_taught_action("hello", [take_of(performing("wave"))]).kind == "movement"


def test_one_take_with_the_other_hand_adds_that_side():
    def left(seed):
        return doing("zigzag", seed=seed)[:, OTHER_SIDE] * np.array([-1, 1, 1], np.float32)

    both = ModelDraft.extending(taught()).with_more_takes("zigzag", [take_of(left(5))]).model("mine")
    assert actions(both, np.concatenate([left(8), doing("zigzag", seed=9)])) == ["zigzag", "zigzag"]


def test_a_movement_that_begins_a_longer_one_waits_for_it(monkeypatch):
    monkeypatch.setitem(
        pupils.GESTURES, "longer", [*pupils.GESTURES["wings"], (pupils.DOWN,) * 2, 0.6, *pupils.GESTURES["zigzag"]]
    )
    assert actions(draft_of("wings", "longer").model("mine"), doing("longer", "wings", seed=9)) == ["longer", "wings"]


def test_many_ticks_at_once_give_the_same_as_one_at_a_time():
    joints = doing("wings", "t_pose", "zigzag", "zigzag", seed=9, rest=0.3) * np.float32([1, 1, 0])
    visible = np.ones(joints.shape[:2], bool)
    visible[:9] = visible[120:124] = False

    def transitions(step):
        detector, found = prepare_model(taught(), POSE).new_detector(), []
        for first in range(0, len(joints), step):
            rows = np.arange(first, min(first + step, len(joints)))
            found += detector.push(Observation(rows / 15, pose=KeypointSequence(joints[rows], visible[rows])), 0.5)
        return [[(type(t), t.detection.key, t.detection.end) for t in tick] for tick in [*found, detector.finish()]]

    assert transitions(1) == transitions(7) == transitions(1000) and sum(map(len, transitions(1))) == 8


def test_an_arm_gesture_is_the_same_on_a_chair():
    standing = doing("zigzag", seed=9)
    seated = standing.copy()
    seated[:, 9:] += np.float32([0, 0.36, 0.4])
    ((upright,), (sitting,)) = (events(taught(), joints) for joints in (standing, seated))
    assert (sitting.action, sitting.confidence) == ("zigzag", pytest.approx(upright.confidence, abs=0.01))


def taught_from_joints(**performances):
    draft = ModelDraft()
    for name, takes in performances.items():
        draft = draft.with_takes(name, [flat_take(joints) for joints in takes])
    matchers = fit_matchers(draft.taught_actions, (), POSE)
    return lambda joints: [found.action.name for found in detect_in(flat_take(joints), draft.taught_actions, matchers)]


def flat_take(joints):
    return Take(KeypointTrack(joints * np.float32([1, 1, 0]), np.ones(joints.shape[:2], bool)))


def test_taking_up_a_pose_is_no_movement_though_its_takes_show_only_the_hold(monkeypatch):
    monkeypatch.setitem(pupils.GESTURES, "flap", [(pupils.HIGH_OUT,) * 2])
    monkeypatch.setitem(pupils.GESTURES, "slow_t_pose", [(pupils.OUT,) * 2, 0.9])
    spot = taught_from_joints(
        flap=[doing("flap", seed=seed) for seed in range(3)],
        t_pose=[doing("t_pose", seed=seed)[28:45] for seed in range(3)],
    )
    assert spot(doing("slow_t_pose", "flap", seed=9)) == ["t_pose", "flap"]


def test_a_movement_may_begin_and_end_in_a_taught_pose(monkeypatch):
    out, flap = (pupils.OUT,) * 2, [(pupils.UP,) * 2, (pupils.LOW_OUT,) * 2, (pupils.OUT,) * 2]
    monkeypatch.setitem(pupils.GESTURES, "flap", [out, 1.5, *flap, 1.5])
    spot = taught_from_joints(
        flap=[doing("flap", seed=seed)[40:75] for seed in range(3)],
        t_pose=[doing("t_pose", seed=seed) for seed in range(3)],
    )
    assert spot(doing("flap", seed=9)) == ["t_pose", "flap", "t_pose"]


def test_fidgeting_in_the_shape_of_an_action_is_silent():
    def around_its_mean(scale, seed):
        joints = doing("wings", seed=seed)[25:47]
        joints = joints.mean(0) + (joints - joints.mean(0)) * scale
        return np.pad(joints, ((15, 15), (0, 0), (0, 0)), "edge")

    spot = taught_from_joints(wings=[around_its_mean(1, seed) for seed in range(3)])
    assert (spot(around_its_mean(0.7, 9)), spot(around_its_mean(0.2, 9))) == (["wings"], [])
