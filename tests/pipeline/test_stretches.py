"""A long recording is tracked in stretches, and nothing shows where they join."""

import sys
import threading
import time
from contextlib import closing
from itertools import islice

import numpy as np
import pytest

import actspot
from actspot.pipeline import stretches
from actspot.pipeline.stretches import stretch_starts, track_poses
from actspot.tracking.pose.backend import pose_backend
from actspot.tracking.pose.clothing import clothing_cost
from actspot.tracking.pose.tracker import PoseTracker
from support.bars import GREEN, RED, BarBackend, film, scene
from support.commands import run


def pacing(tick):
    return 100 + 4 * abs(tick % 40 - 20)


@pytest.fixture
def track(monkeypatch):
    """Each frame's report, and how many frames each tracker measured."""

    def tracked(path, starts, cores):
        monkeypatch.setattr(stretches, "stretch_starts", lambda duration: starts)
        monkeypatch.setattr(stretches, "available_cores", lambda: cores)
        trackers = []

        class Counting(PoseTracker):
            updates = 0

            def update(self, image, max_people):
                self.updates += 1
                return super().update(image, max_people)

        def new_tracker():
            trackers.append(tracker := Counting(BarBackend()))
            return tracker

        with actspot.open(path) as source:
            frames = list(track_poses(source.recording, new_tracker, 4))
            assert [frame.time for frame in frames] == [frame.time for frame in source]
        assert all(tracker._backend.closed for tracker in trackers)
        return [frame.report for frame in frames], [tracker.updates for tracker in trackers]

    return tracked


def joints(reports, kind="pixels"):
    return [{number: getattr(pose, kind).tolist() for number, pose in report.poses.items()} for report in reports]


def assert_alike(reports, expected, kind="pixels"):
    for ours, theirs in zip(joints(reports, kind), joints(expected, kind), strict=True):
        assert ours.keys() == theirs.keys()
        assert all(np.allclose(ours[number], theirs[number], atol=4) for number in ours)


@pytest.mark.parametrize(("seconds", "count"), [(0, 1), (20, 1), (60, 2), (121, 4), (3600, 60)])
def test_the_length_alone_decides_the_stretches(seconds, count):
    assert np.allclose(stretch_starts(seconds), np.linspace(0, seconds, count, endpoint=False))


def test_people_keep_their_numbers_across_joints_on_any_number_of_cores(tmp_path, track):
    scenes = ({GREEN: 600 - pacing(tick)} | ({RED: pacing(tick)} if tick > 15 else {}) for tick in range(120))
    path = film(tmp_path / "two.mp4", map(scene, scenes))
    (whole, _), (one, updates), (three, _) = (
        track(path, [0], 1),
        track(path, [0, 3, 5.5], 1),
        track(path, [0, 3, 5.5], 3),
    )
    assert max(updates) < 75, "each tracker took over"
    assert joints(one) == joints(three)
    assert_alike(one, whole)


def test_someone_who_keeps_still_across_a_joint_is_not_lost(tmp_path, track):
    path = film(tmp_path / "still.mp4", (scene({RED: pacing(min(tick, 15))}) for tick in range(110)))
    reports, updates = track(path, [0, 2], 2)
    assert all(list(report.poses) == [1] for report in reports[10:])
    assert 110 in updates


def test_a_picture_is_not_taken_for_a_person_again_after_a_joint(tmp_path, track):
    reports, updates = track(film(tmp_path / "poster.mp4", [scene({RED: 300})] * 150), [0, 4], 2)
    assert not any(report.tracks for report in reports[55:])
    assert 150 not in updates


def test_the_cameras_movement_and_the_light_are_carried_across_a_joint(tmp_path, track):
    wall = np.random.default_rng(0).integers(40, 190, (18, 45, 1), np.uint8).repeat(20, 0).repeat(20, 1)

    def image(tick):
        pan, light = 6 * min(max(tick - 10, 0), 20), 1 if tick < 36 else 0.82
        bar = scene({RED: 200 + pacing(tick) - pan})
        return np.uint8(np.where(bar.any(2, keepdims=True), bar | 120, wall[:, pan : pan + 640]) * light)

    path = film(tmp_path / "pan.mp4", map(image, range(80)))
    (whole, _), (joined, updates) = track(path, [0], 1), track(path, [0, 3], 1)
    assert max(updates) < 70
    assert np.abs(whole[-1].poses[1].camera_shift).max() > 50
    assert_alike(joined, whole, "in_scene")
    assert np.abs(whole[-1].light).max() > 0.1
    assert clothing_cost(joined[-1].poses[1].clothing, whole[-1].poses[1].clothing[None]) < 0.1


def test_tracking_ahead_pauses_while_no_result_is_asked_for_and_ends_with_the_run(tmp_path, monkeypatch):
    monkeypatch.setattr(stretches, "_PAUSE_AFTER", 0)
    backend = BarBackend()
    path = film(tmp_path / "one.mp4", (scene({RED: pacing(tick)}) for tick in range(150)))
    with (
        actspot.open(path) as source,
        closing(track_poses(source.recording, lambda: PoseTracker(backend), 4)) as frames,
    ):
        list(islice(frames, 3))
        time.sleep(1)
        assert backend.calls < 100
    assert backend.closed
    assert "actspot-stretch" not in [thread.name for thread in threading.enumerate()]


@pytest.mark.skipif(not pose_backend().installed, reason="MediaPipe has no build for this machine")
def test_a_program_may_end_in_the_middle_of_a_run(data_folder):
    program = "import sys, actspot; messages = actspot.watch(sys.argv[1]); next(messages)"
    assert run([sys.executable, "-c", program, data_folder / "video/people/three_exercising.avi"]).returncode == 0


@pytest.mark.skipif(not pose_backend().installed, reason="MediaPipe has no build for this machine")
def test_no_real_action_is_lost_or_doubled_at_a_joint(data_folder, monkeypatch):
    def events(starts, cores):
        monkeypatch.setattr(stretches, "stretch_starts", lambda duration: starts)
        monkeypatch.setattr(stretches, "available_cores", lambda: cores)
        return list(actspot.detect(data_folder / "video/exercise/jumping_jacks.mp4"))

    whole, joined = events([0], 1), events([0, 2.3, 5.1], 3)
    assert joined == events([0, 2.3, 5.1], 1) != whole
    assert [(event.person, event.action) for event in joined] == [(event.person, event.action) for event in whole]
    assert [event.end for event in joined] == pytest.approx([event.end for event in whole], abs=0.15)
