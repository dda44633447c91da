"""What the shipped model makes of simulated people and of real video. None of it measures accuracy."""

import csv
from collections import Counter
from contextlib import closing
from itertools import takewhile

import numpy as np
import pytest

pytest.importorskip("scipy", reason="needs the train extra")

import actspot
from actspot.cli.main import main
from actspot.core.actions import TICK_RATE
from actspot.core.skeleton import OTHER_SIDE, SHOULDERS
from actspot.model.file import load_model
from actspot.simulation.demo_room import routine
from actspot.simulation.geometry import Y, rotation, sample
from actspot.tracking.pose.backend import pose_backend
from actspot.tracking.pose.tracker import PoseTracker
from actspot.training.motion_trials import recogniser_of
from support import pupils

STREAMS = pytest.mark.parametrize("streams", [("pose",), ("depth",)])


@pytest.fixture(scope="module")
def model():
    return load_model()


@pytest.fixture(scope="module")
def prototypes(model):
    return {action.name: action for action in model.actions}


def found(model, joints, visible=None):
    """The actions in (ticks, 13, 2) joints with y up."""
    visible = np.ones(joints.shape[:2], bool) if visible is None else visible
    events, _ = recogniser_of(model)(np.insert(joints, 2, 0, axis=2).astype(np.float32), visible)
    return [event.action.name for event in events]


def between_rests(joints):
    return joints[np.clip(np.arange(-20, len(joints) + 20), 0, len(joints) - 1)]


@pytest.mark.parametrize("name", ["jump", "raise_hand", "swipe_up", "swipe_down", "push_up", "lie_down", "fall"])
def test_each_newer_action_is_named_in_poses(model, prototypes, name):
    assert pupils.actions(model, between_rests(prototypes[name].prototype)) == [name]


@pytest.mark.parametrize("name", ["jump", "raise_hand", "lie_down", "fall"])
@pytest.mark.parametrize("size", [1, 0.7])
def test_adults_and_children_are_followed_to_the_floor_in_depth(model, prototypes, name, size):
    joints = between_rests(prototypes[name].prototype) * np.float32(size)
    assert pupils.actions(model, joints, streams=("depth",)) == [name]


@STREAMS
@pytest.mark.parametrize(("name", "posture"), [("sit_down", "sitting"), ("lie_down", "lying")])
def test_posture_follows_the_person(model, prototypes, name, posture, streams):
    results, _ = pupils.watch(model, between_rests(prototypes[name].prototype), streams=streams)
    assert [result.people[0].posture for result in (results[15], results[-1])] == ["standing", posture]


def test_posture_is_unknown_without_the_legs(model, prototypes):
    results, _ = pupils.watch(model, routine([prototypes["wave"]]), joints_seen=7)
    assert {person.posture for result in results for person in result.people} == {None}


def test_a_score_is_high_while_its_action_goes_on_and_while_it_is_named(model, prototypes):
    joints = between_rests(prototypes["squat"].prototype)
    people = [result.people[0] for result in pupils.watch(model, joints)[0]]
    scores = np.array([person.scores[list(prototypes).index("squat")] for person in people])
    named = np.array([person.action == "squat" for person in people])
    assert scores[:15].max() < 0.1
    assert scores[named.argmax() - 5] > 0.5
    assert scores[named].min() > 0.15


def test_the_kiosk_never_asks_for_a_fall(prototypes):
    assert prototypes["fall"].in_games == "never"


def test_sides_that_flicker_change_nothing(model, prototypes):
    joints = between_rests(prototypes["swipe_left"].prototype)[..., :2]
    joints[::3] = joints[::3, OTHER_SIDE]
    assert found(model, joints) == ["swipe_left"]


def test_a_camera_that_pans_over_someone_still_sees_no_walk(model, prototypes):
    still = (prototypes["wave"].prototype[0] @ rotation(Y, 30))[:, :2]
    assert found(model, still + np.arange(75)[:, None, None] * (0.05, 0)) == []


@pytest.fixture(scope="module")
def exercise(data_folder):
    """MediaPipe's poses, at 30 fps with y up."""
    pytest.importorskip("mediapipe")
    poses = {}
    for name in ("jumping_jacks", "squats"):
        with (
            actspot.open(data_folder / f"video/exercise/{name}.mp4") as source,
            closing(PoseTracker(pose_backend())) as tracker,
        ):
            frames = takewhile(lambda frame: frame.time < 6.5, source)
            seen = [(frame.time, pose.pixels) for frame in frames for pose in tracker.update(frame.color, 1).values()]
        times, pixels = map(np.array, zip(*seen, strict=True))
        poses[name] = sample(pixels, np.interp(np.arange(195) / 30, times, np.arange(len(times)))) * (1, -1)
    return poses


@pytest.mark.parametrize(("speed", "fps"), [(1, 30), (1.8, 30), (0.6, 30), (1, 5)])
def test_repetitions_count_alike_when_fast_slow_or_sparsely_filmed(model, exercise, speed, fps):
    frames = sample(exercise["jumping_jacks"], np.arange(0, 6.3 * 30, 30 * speed / fps))
    joints = sample(frames, np.arange(0, len(frames) + fps, fps / TICK_RATE))
    assert Counter(found(model, joints)) == {"jumping_jack": 7}


def test_a_squat_that_is_held_is_one_squat(model, exercise):
    joints = exercise["squats"][: round(4.6 * 30) : 2]
    lowest = joints[:, SHOULDERS, 1].sum(1).argmin()
    assert found(model, np.insert(joints, [lowest] * 3 * TICK_RATE, joints[lowest], axis=0)) == ["squat"]


def test_a_real_fall_is_named_and_its_frames_have_the_posture(data_folder, tmp_path):
    pytest.importorskip("mediapipe")
    clip = data_folder / "video/falls/fall_s1_14.mp4"
    assert [event.action for event in actspot.detect(clip)] == ["fall"]
    assert main(["detect", str(clip), "--frames", str(tmp_path / "frames.csv")]) == 0
    rows = list(csv.DictReader((tmp_path / "frames.csv").read_text("utf-8-sig").splitlines()))
    assert (rows[5]["posture"], rows[-1]["posture"]) == ("standing", "lying")
