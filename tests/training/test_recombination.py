from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("scipy", reason="needs the train extra")

from actspot.core.skeleton import ANKLES, SHOULDERS, WRISTS
from actspot.training.motion import WeakLabel
from actspot.training.synthesis.authored.gestures import circle
from actspot.training.synthesis.authored.near_misses import to_the_mouth
from actspot.training.synthesis.authored.rig import SkeletonRig
from actspot.training.synthesis.authored.whole_body import jumping_jack
from actspot.training.synthesis.recombination import recombined, with_both_arms, without_legs


def performed(perform, *action):
    rig = SkeletonRig(np.random.default_rng(1))
    rig.hold(0.5, 0.5)
    perform(rig, *action)
    return rig.clip(arms_only=False)


def hands(clip):
    return clip.joints[:, WRISTS] - clip.joints[:, SHOULDERS]


@pytest.fixture
def donor():
    """Someone who drinks, with their feet wide apart."""
    clip = performed(to_the_mouth)
    clip.joints[:, ANKLES, 0] = (0.4, -0.4)
    return replace(clip, weak_labels=(WeakLabel(0, clip.duration),))


def test_an_action_keeps_its_arm_and_its_label_on_another_body(donor):
    drawn = performed(circle, "circle_clockwise")
    (clip,) = recombined([drawn], [donor], np.random.default_rng(0), 1)
    assert clip.spans == drawn.spans
    assert np.allclose(hands(clip)[:, 1], hands(drawn)[:, 1], atol=1e-5)
    assert np.allclose(clip.joints[:, ANKLES, 0], (0.4, -0.4))


def test_a_circle_with_both_arms_is_no_circle():
    (clip,) = with_both_arms([performed(circle, "circle_clockwise")], np.random.default_rng(0))
    left, right = np.ptp(hands(clip), axis=0)
    assert np.allclose(left, right, atol=0.01)
    assert (clip.spans, clip.weak_labels) == ((), (WeakLabel(0, clip.duration, (), ("clap",)),))


def test_a_jumping_jacks_arms_alone_may_only_be_a_wave(donor):
    (clip,) = without_legs([performed(jumping_jack, "jumping_jack")], [donor], np.random.default_rng(0))
    assert np.ptp(clip.joints[:, ANKLES], axis=0).max() < 0.01
    assert (clip.spans, clip.weak_labels[0][2:]) == ((), ((), ("two_hand_wave",)))
