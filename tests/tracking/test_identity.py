import numpy as np
import pytest

from actspot.tracking.cues import TrackCue
from actspot.tracking.identity import LIVE_MEMORY, Reidentifier

RED, BLUE, GREY = (np.full((11, 9), level, np.float32) for level in (0, 0.5, 1))


def seen(x, clothing, cut=False):
    return {"pose": TrackCue(np.float32([x, 0]), 1, clothing, cut)}


def ids(ticks, live=False, step=1):
    """Each tick's id of each track."""
    reidentifier = Reidentifier(live)
    found = [reidentifier.update(tick * step, cues) for tick, cues in enumerate(ticks)]
    return [{track: id for id, track in people.items() if track} for people in found]


def test_someone_who_returns_has_their_id_and_a_stranger_another():
    visits = [[{track: seen(0, clothing)}] * 20 + [{}] * 60 for track, clothing in enumerate((RED, BLUE, RED), 1)]
    assert ids(np.concatenate(visits))[19::80] == [{1: 1}, {2: 2}, {3: 1}]


def test_a_stranger_who_is_first_seen_in_part_does_not_keep_a_known_id_or_spoil_it():
    trunk, stranger = RED.copy(), RED.copy()
    trunk[7:], stranger[7:] = np.nan, 1
    gone, known = [{}] * 60, [{1: seen(0, RED)}] * 20
    found = ids(known + gone + [{2: seen(0, trunk)}] * 7 + [{2: seen(0, stranger)}] * 30 + gone + known)
    assert (found[116], found[-1]) == ({2: 2}, {1: 1})


def test_a_cut_passes_on_no_id_even_for_a_tick():
    found = ids({1: seen(0, clothing, n == 0)} for clothing in (RED, BLUE, RED) for n in range(40))
    assert [{each.get(1) for each in part} - {None} for part in (found[:40], found[40:80], found[80:])] == [
        {1},
        {2},
        {1},
    ]


@pytest.mark.parametrize("clothes", [(RED, BLUE), (GREY, GREY)], ids=["by clothing", "in uniform, by motion"])
def test_tracks_that_swap_in_a_crossing_are_put_right(clothes):
    def tick(x):
        one, other = seen(x, clothes[0]), seen(-x, clothes[1])
        return {1: one, 2: other} if x < 0 else {1: other, 2: one}

    assert ids(map(tick, np.linspace(-1.5, 1.5, 60)))[-1] == {2: 1, 1: 2}


@pytest.mark.parametrize(("leaving", "waited_for"), [(False, {1: 1}), (True, {})])
def test_no_last_pose_stands_in_for_someone_who_has_walked_out(leaving, waited_for):
    last = {"pose": seen(0, RED)["pose"]._replace(leaving=leaving)}
    assert ids([{1: last}] * 10 + [{1: {}}])[-2:] == [{1: 1}, waited_for]


def test_two_in_the_same_clothes_are_two():
    assert ids([{1: seen(-1, RED)}] * 10 + [{1: seen(-1, RED), 2: seen(1, RED)}] * 10)[-1] == {1: 1, 2: 2}


def test_an_unbroken_track_keeps_its_id_however_it_looks():
    ticks = [{1: seen(0, RED + level)} for level in [0] * 20 + [1] * 20 + [0] * 20 + list(np.linspace(0, 1, 40))]
    assert {id for each in ids(ticks) for id in each.values()} == {1}


@pytest.mark.parametrize(("live", "id"), [(True, 2), (False, 1)])
def test_only_a_live_camera_forgets(live, id):
    ticks = [{1: seen(0, RED)}] * 10 + [{}] * (LIVE_MEMORY + 1) + [{2: seen(0, RED)}] * 10
    assert ids(ticks, live, step=15)[-1] == {2: id}


def test_someone_half_hidden_in_depth_does_not_become_a_shorter_stranger():
    def standing(x, z, height):
        return {"depth": TrackCue(np.float32([x, 0, z]), 1, np.float32([height, 0.18, 0.4, 0.33, 0.3, 0.26]))}

    front = {1: standing(0, -2.5, 1.8)}
    behind = [standing(0.6, -3.5, 1.7)] * 20 + [{}] * 5 + [standing(-0.2, -3.5, 1.3)] * 6 + [standing(-0.8, -3.5, 1.7)]
    assert {each.get(2) for each in ids(front | {2: cues} for cues in behind)[5:]} == {2}
