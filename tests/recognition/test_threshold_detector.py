from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from actspot.core.actions import Action
from actspot.model.kinds import TrainedModel
from actspot.recognition.detector import Observation, threshold_for
from actspot.recognition.neural.detector import ThresholdDetector
from actspot.recognition.neural.scorer import Scores

NO_MOTION = np.zeros((1, 13, 3), np.float32)
ACTIONS = [Action(name, name == "wave", name == "squat", (), NO_MOTION) for name in ("wave", "throw", "catch", "squat")]


def detections(*stretches, legs=True, threshold=0.6, calibration=(1, 0), ongoing=None, since=1):
    """Each stretch is (action or None, ticks, probability); every action claims to have begun `since` s before it."""
    rows, timing = [], []
    for name, ticks, probability in stretches:
        rows += [[1 - probability, *(probability * (action.name == name) for action in ACTIONS)]] * ticks
        timing += [(since + tick / 15, 0.2 - tick / 15) for tick in range(ticks)]
    count = len(rows)
    scores = Scores(
        np.float32(rows), np.array(timing), np.ones((count, 2)), np.full(count, legs), np.empty(0), None, None
    )
    if ongoing:
        going_on = np.tile([float(action.name == ongoing) for action in ACTIONS], (count, 1))
        scores = replace(scores, ongoing=going_on, postures=np.zeros((count, 3), np.float32))
    detector = ThresholdDetector(
        TrainedModel("", ACTIONS, {}, threshold, {}, calibration=calibration), SimpleNamespace(push=lambda *_: scores)
    )
    return detector.detect(Observation(np.arange(count) / 15), sensitivity=0.5)


def names(*stretches, **options):
    return [detection.action.name for detection in detections(*stretches, **options)]


REST = (None, 30, 0)


def test_an_event_spans_the_motion_and_not_the_scores():
    (detection,) = detections(REST, ("throw", 8, 0.95), REST)
    assert (detection.start, detection.end) == pytest.approx((1, 2.2), abs=0.05)
    assert 2 <= detection.detected_at < 2.3


def test_confidence_is_the_calibrated_peak_score():
    (detection,) = detections(REST, ("throw", 8, 0.9), REST, calibration=(0.5, -np.log(3)))
    assert detection.confidence == pytest.approx(0.5)


def test_a_blip_or_a_weak_score_is_silent():
    assert names(REST, ("throw", 1, 1), REST, ("catch", 20, 0.5), REST) == []


def test_each_repetition_is_an_event():
    assert names(REST, *[("squat", 7, 0.9), (None, 12, 0)] * 3) == ["squat"] * 3


def test_a_bout_that_falters_is_one_event():
    assert names(REST, ("wave", 30, 0.9), (None, 6, 0), ("wave", 30, 0.9), REST, ("wave", 20, 0.9)) == ["wave"] * 2


def test_a_slow_bout_is_one_event_while_it_is_said_to_go_on():
    slow = (REST, *[("wave", 15, 0.9), (None, 30, 0)] * 3)
    assert (names(*slow), names(*slow, ongoing="wave")) == (["wave"] * 3, ["wave"])


def test_a_bout_that_was_slow_to_show_may_pause_for_longer():
    slow = (REST, REST, *[("wave", 15, 0.9), (None, 32, 0)] * 3)
    assert (names(*slow), names(*slow, since=2)) == (["wave"] * 3, ["wave"])


def test_one_motion_gets_one_name():
    assert names(REST, ("throw", 5, 0.9), ("catch", 5, 0.9), REST) == ["throw"]


def test_actions_of_the_legs_are_silent_without_them():
    assert names(REST, ("squat", 8, 0.9), REST, ("throw", 8, 0.9), legs=False) == ["throw"]


def test_sensitivity_moves_the_threshold_both_ways():
    assert threshold_for(0.6, 0.5) == pytest.approx(0.6)
    assert 1 > threshold_for(0.6, 0) > 0.9
    assert 0 < threshold_for(0.6, 1) < 0.3


def test_a_bout_that_the_end_of_the_recording_cuts_short_is_named():
    (detection,) = detections((None, 12, 0), ongoing="wave")
    assert (detection.action.name, detection.start, detection.end) == ("wave", 0, pytest.approx(11 / 15))
    assert names((None, 12, 0), ongoing="throw") == names((None, 3, 0), ongoing="wave") == []
