from dataclasses import replace

import numpy as np
import pytest

from actspot.core.errors import ActspotError
from actspot.evaluation.folds import FoldResult
from actspot.evaluation.results import averaged, branch_figures, interval
from actspot.training.catalogue import MSR
from actspot.training.protocols import PROTOCOLS, folds_of
from actspot.training.samples import ClipSet, Sample


def names_only(name="MSR-Action3D", subjects=range(1, 11)):
    return ClipSet(name, MSR, tuple(Sample("", action, subject) for action in MSR.names for subject in subjects))


@pytest.mark.parametrize("protocol", sorted(PROTOCOLS.keys() - {"all", "manifest"}))
def test_no_subject_is_on_both_sides(protocol):
    clips = names_only("KTH", range(1, 26)) if protocol == "kth" else names_only()
    for fold in folds_of(protocol, clips):
        training, tested = ({s.subject for s in side} for side in (fold.training(clips).samples, fold.tested(clips)))
        assert training and tested and not training & tested


def test_who_trains_and_who_is_tested():
    def sides(protocol, clips=None):
        return [(sorted(fold.trains), sorted(fold.tests)) for fold in folds_of(protocol, clips or names_only())]

    assert sides("odd") == [([1, 3, 5, 7, 9], [2, 4, 6, 8, 10])]
    assert sides("first-half") == [([1, 2, 3, 4, 5], [6, 7, 8, 9, 10])]
    assert sides("development") == [([1, 3, 5, 9], [7])]
    assert sides("all") == [(list(range(1, 11)), [])]
    assert [tests for _, tests in sides("leave-one-out")] == [[subject] for subject in range(1, 11)]
    assert sides("kth", names_only("KTH", range(1, 26)))[0][1] == [2, 3, 5, 6, 7, 8, 9, 10, 22]
    for count in (8, 10):
        halves = {tuple(trains) for trains, _ in sides("five-splits", names_only("any", range(1, count + 1)))}
        assert list(map(len, halves)) == [count // 2] * 5


def test_a_manifests_test_subjects_take_no_part_in_development():
    clips = replace(names_only(subjects=(1, 2, 3)), splits={1: "test", 2: "train", 3: "validation"})
    clips = replace(clips, background=tuple(Sample("", "", subject) for subject in (1, 2, 3)))
    (final,), (development,) = folds_of("manifest", clips), folds_of("development", clips)
    assert (final.trains, final.tests, development.trains, development.tests) == ({2, 3}, {1}, {2}, {3})
    assert [sample.subject for sample in development.training(clips).background] == [2]


def test_someone_who_only_idles_trains_too():
    clips = replace(names_only(subjects=(1, 2)), background=(Sample("", "", 3), Sample("", "", 4)))
    assert [sample.subject for sample in folds_of("odd", clips)[0].training(clips).background] == [3]


def test_an_action_set_has_only_its_own_eight_actions():
    clips = names_only()
    _, _, third = folds = folds_of("action-sets", clips)
    assert [len(fold.training(clips).catalogue.names) for fold in folds] == [8, 8, 8]
    assert {sample.action for sample in third.tested(clips)} == {"throw", *MSR.names[13:]}


@pytest.mark.parametrize(
    ("protocol", "clips", "message"),
    [
        ("action-sets", names_only("UTD-MHAD"), "is for MSR-Action3D, not UTD-MHAD"),
        ("manifest", names_only(), "needs a manifest.csv with a column split"),
        ("odd", names_only(subjects=(1, 7)), "nobody to test in MSR-Action3D, whose subjects are 1, 7"),
        ("odd", names_only(subjects=(2, 4)), "fewer than two actions to learn"),
    ],
)
def test_a_protocol_that_does_not_fit_is_refused(protocol, clips, message):
    with pytest.raises(ActspotError, match=message):
        folds_of(protocol, clips)


OUTCOME = FoldResult(
    "odd", 0, list("1234567"), list("2224444"), list("aaaabbc"), {"fused": [*"aaabb", None, "b"]}, {}, {}, 1, 1, False
)


def test_each_actions_rates_and_a_missing_answer():
    figures = branch_figures([OUTCOME], "fused", "abc")
    assert figures["confusion"] == [[3, 1, 0, 0], [0, 1, 0, 1], [0, 1, 0, 0]]
    assert (figures["accuracy"], figures["spread"], figures["unanswered"]) == (round(4 / 7, 6), None, 1)
    assert figures["actions"]["b"] == {"tpr": 0.5, "ppv": 0.333333, "f1": 0.4, "fnr": 0.5, "fdr": 0.666667}
    assert figures["actions"]["c"] == {"tpr": 0, "ppv": None, "f1": 0, "fnr": 1, "fdr": None}


def test_seeds_give_a_mean_and_a_spread():
    perfect = replace(OUTCOME, seed=1, answers={"fused": OUTCOME.truth})
    figures = branch_figures([OUTCOME, perfect], "fused", "abc")
    assert figures["by_seed"] == [0.571429, 1]
    assert (figures["accuracy"], figures["spread"]) == pytest.approx((11 / 14, 3 / 7 / 2**0.5), abs=1e-4)


def test_the_interval_covers_the_truth_although_people_differ():
    rng, covered, widths = np.random.default_rng(0), 0, []
    for _ in range(300):
        verdicts = rng.random((5, 55)) < rng.beta(18, 2, (5, 1))  # 0.9 on average
        low, high = interval(verdicts.mean(), verdicts.tolist(), verdicts.size)
        covered, widths = covered + (low <= 0.9 <= high), [*widths, high - low]
    assert covered / 300 > 0.92
    assert np.mean(widths) < 0.22
    assert interval(1, [[True] * 50] * 5, 250) == pytest.approx([0.97, 1], abs=1e-3)
    assert interval(0.5, [[True, False]], 2) is None


def test_findings_are_averaged_over_folds():
    findings = [
        {"b": 8, "r": r, "joints": {"a": list(joints)}} for r, joints in ((0.1, "xy"), (0.3, "zx"), (None, "zx"))
    ]
    assert averaged(findings) == {"b": 8, "r": 0.2, "joints": {"a": ["x", "z"]}}
