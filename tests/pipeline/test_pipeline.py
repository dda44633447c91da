"""The shipped model on simulated performers. These check the rules, and are no measure of accuracy."""

from itertools import islice

import numpy as np
import pytest

import actspot
from actspot.core.errors import ActspotError
from actspot.core.options import PipelineOptions
from actspot.core.records import Box
from actspot.core.skeleton import OTHER_SIDE
from actspot.sources.demo import DEMO_ACTIONS
from support.performers import KnownPoses, actions, events, messages, performing, results, standing

ROUTINE = ("swipe_left", "squat", "circle_clockwise", "wave")


@pytest.mark.parametrize("streams", [("depth",), ("pose",), ("depth", "pose")])
def test_any_subset_of_streams_works(streams):
    found = events(performing(*ROUTINE), depth="depth" in streams, poses=KnownPoses() if "pose" in streams else None)
    assert [(event.action, event.person, event.streams) for event in found] == [(a, 1, streams) for a in ROUTINE]
    assert all(event.start < min(event.end, event.detected_at) and 0.5 < event.confidence <= 1 for event in found)


@pytest.mark.parametrize("fps", [10, 24, 30, 60])
@pytest.mark.parametrize("depth", [True, False])
def test_the_frame_rate_does_not_matter(fps, depth):
    assert actions(performing(*ROUTINE), fps=fps, depth=depth, poses=None if depth else KnownPoses()) == list(ROUTINE)


def test_slow_motion_gives_the_same_events_at_the_times_of_its_frames():
    normal, slow = (events(performing(*ROUTINE), depth=False, poses=KnownPoses(), speed=speed) for speed in (1, 0.25))
    assert [(each.action, each.start, each.end) for each in slow] == [
        (e.action, 4 * e.start, 4 * e.end) for e in normal
    ]
    assert len(slow) == len(ROUTINE)


def test_people_are_measured_fifteen_times_a_second():
    assert sum(result.fresh for result in results(standing(2), fps=60)) in (30, 31)


def test_a_mirror_image_swaps_directions():
    mirrored = performing(*ROUTINE)[:, OTHER_SIDE] * np.array([-1, 1, 1], np.float32)
    assert actions(mirrored) == ["swipe_right", "squat", "circle_counterclockwise", "wave"]


def test_with_only_the_upper_body_in_view_leg_actions_are_silent():
    found = actions(performing(*ROUTINE), depth=False, poses=KnownPoses(joints_seen=7))
    assert found == ["swipe_left", "circle_clockwise", "wave"]


@pytest.mark.parametrize("poses", [None, KnownPoses(shift=60)], ids=["depth", "depth and unregistered colour"])
def test_two_side_by_side_each_get_their_own_events(poses):
    found = events(performing("wave", "squat", at=-0.6), performing("squat", "swipe_left", at=0.6), poses=poses)
    by_place = sorted((event.box.left > 0.45, event.start, event.action, event.person) for event in found)
    assert [row[2] for row in by_place] == ["wave", "squat", "squat", "swipe_left"]
    assert by_place[0][3] == by_place[1][3] != by_place[2][3] == by_place[3][3]


@pytest.mark.parametrize(("most", "seen"), [(4, 4), (2, 2)])
def test_four_people_are_tracked_unless_fewer_are_asked_for(most, seen):
    crowd = [standing(2, at=x) for x in (-1.2, -0.4, 0.4, 1.2)]
    assert len(list(results(*crowd, options=PipelineOptions(people=most)))[-1].people) == seen


def test_a_disabled_action_is_silent_and_does_not_become_its_neighbour():
    options = PipelineOptions(actions=frozenset({"sit_down", "stand_up", "swipe_right", "wave"}))
    assert actions(performing(*ROUTINE), options=options) == ["wave"]


@pytest.mark.parametrize(
    "options",
    [PipelineOptions(zone=Box(0.5, 0, 1, 1)), PipelineOptions(nearest_only=True), PipelineOptions(max_distance=3)],
)
def test_only_the_attended_person_gives_events(options):
    behind = performing("squat", at=-0.7) - np.array([0, 0, 0.7], np.float32)
    assert actions(behind, performing("wave", at=0.5), options=options) == ["wave"]


def test_a_cooldown_silences_what_follows_too_soon():
    assert actions(performing(*ROUTINE[:3]), options=PipelineOptions(cooldown=6)) == ["swipe_left", "circle_clockwise"]


def test_live_messages_come_in_pairs_with_one_id():
    news = messages(performing("wave"))
    assert [message.kind for message in news] == ["entered", "detected", "ended"]
    assert news[1].event.id == news[2].event.id
    assert news[1].time == news[2].event.detected_at < news[2].event.end


@pytest.mark.parametrize(("speed", "gait"), [(1.0, "walk"), (3.2, "jog")])
def test_nobody_walks_at_a_running_pace(speed, gait):
    steps = performing("walk", rest=0.1)[:40]
    moving = steps + (np.arange(len(steps))[:, None, None] - 20) * np.array([speed / 15, 0, 0], np.float32)
    labels = {p.action for result in results(moving, depth=False, poses=KnownPoses()) for p in result.people}
    assert labels - {None} == {gait}


def test_a_person_at_rest_is_silent():
    assert [message.kind for message in messages(standing(60), noise=0.012)] == ["entered"]


def test_settings_that_cannot_work_are_refused():
    with pytest.raises(ActspotError, match="no action named moonwalk"):
        actions(standing(1), options=PipelineOptions(actions=frozenset({"moonwalk"})))
    with pytest.raises(ActspotError, match="needs depth"):
        actions(standing(1), depth=False, poses=KnownPoses(), options=PipelineOptions(max_distance=2))


def test_the_demo_is_recognised_as_its_programme():
    assert [event.action for event in actspot.detect("demo")] == list(DEMO_ACTIONS)


def test_the_demo_seeks_to_the_same_pictures():
    with actspot.open("demo") as demo:
        played, sought = next(islice(demo, 90, None)), next(demo.frames(3))
    assert played.time == sought.time
    assert np.array_equal(played.depth, sought.depth)
