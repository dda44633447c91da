"""The pose tracker, on a backend that finds coloured bars."""

from contextlib import closing

import numpy as np
import pytest

from actspot.core.skeleton import HEAD
from actspot.tracking.pose.tracker import PoseTracker
from support.bars import BLUE, GREEN, RED, WIDTH, BarBackend, scene


@pytest.fixture
def backend():
    return BarBackend()


@pytest.fixture
def heads(backend):
    """Runs the tracker on scenes. Gives the x of each track's head at each tick."""
    with closing(PoseTracker(backend)) as tracker:
        yield lambda scenes, max_people=4: [
            {track: round(float(pose.pixels[HEAD, 0])) for track, pose in tracker.update(scene(s), max_people).items()}
            for s in scenes
        ]
    assert (backend.open_estimators, backend.closed) == (0, True)


def test_someone_who_walks_across_is_followed_under_one_number(heads):
    found = heads({RED: left} for left in range(40, 520, 12))
    assert found[4:] == [{1: pytest.approx(left + WIDTH / 2, abs=3)} for left in range(88, 520, 12)]


def test_two_people_get_a_number_each(heads):
    *_, last = heads({RED: 100 + tick, GREEN: 480 - tick} for tick in range(30))
    assert sorted(last.values()) == pytest.approx([154, 476], abs=3)


def test_no_more_people_are_tracked_than_asked_for(heads):
    assert max(map(len, heads(({RED: 100 + tick, GREEN: 480 - tick} for tick in range(30)), max_people=1))) == 1


def test_someone_hidden_for_a_moment_keeps_their_number(heads):
    found = heads([{RED: 192 + n} for n in range(8)] + [{}] * 3 + [{RED: 210}] * 8)
    assert (list(found[7]), found[10], list(found[-1])) == ([1], {}, [1])


def test_someone_who_sinks_and_is_hard_to_see_keeps_their_number(backend):
    def sunk(rows, level=255):
        return np.roll(scene({RED: 300}) // 255 * np.uint8(level), rows, 0)

    with closing(PoseTracker(backend)) as tracker:
        images = [sunk(rows) for rows in range(0, 72, 6)] + [sunk(75, 180)] * 12
        assert [list(tracker.update(image, 4)) for image in images][-1] == [1]
    assert backend.open_estimators == 0


def test_furniture_is_nobody(heads):
    assert not any(heads([{BLUE: 300}] * 40))


def test_a_picture_is_nobody_once_it_has_had_time_to_move(heads):
    assert not any(heads([{RED: 300}] * 60)[45:])


def test_a_picture_never_takes_the_place_of_a_person(heads):
    found = heads([{RED: 100}] * 50 + [{RED: 100, GREEN: 560 - 4 * tick} for tick in range(40)], max_people=1)
    assert list(found[-1].values()) == [pytest.approx(429, abs=3)]


def test_someone_taken_for_a_picture_is_somebody_when_they_sway(heads):
    assert heads([{RED: 300}] * 60 + [{RED: 302}] * 3)[-1]


def test_a_still_person_stays_in_view_and_costs_no_estimates(heads, backend):
    heads([{RED: 298}] * 3 + [{RED: 300}] * 60)
    before = backend.calls
    assert all(heads([{RED: 300}] * 30))
    assert backend.calls == before
