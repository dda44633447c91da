import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import actspot
from actspot.cli.main import main
from actspot.model.file import load_model
from actspot.training.datasets import recordings
from actspot.training.datasets.loading import load_data
from actspot.training.datasets.recordings import ReadOptions
from actspot.training.papers import joint_dynamics
from actspot.training.papers.motion_images import motion_images
from actspot.training.plan import TrainingPlan
from support.made_up_sets import write_msr
from support.pupils import doing, write_recording

QUICK = ["--recipe", "joint-dynamics"]
HOSTILE = "<img src=x onerror=alert(1)> & é"


@pytest.fixture(scope="module")
def msr(tmp_path_factory):
    return write_msr(tmp_path_factory.mktemp("sets") / "msr")


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """Depth recordings of two gestures by two people."""
    folder = tmp_path_factory.mktemp("own") / "mine"
    for action, gesture in (("zigzag", "zigzag"), (HOSTILE, "left_lasso")):
        for number in range(4):
            path = folder / action / f"Person {1 + number // 2} take{number}.mkv"
            write_recording(path, doing(gesture, seed=number, speed=1.3, rest=0.3))
    return folder


@pytest.fixture
def trainings(monkeypatch):
    """The subjects and the seed of each. Its `before`, if set, is called ahead of each."""

    class Calls(list):
        before = None

    def counted(training, run, train=joint_dynamics.train_joint_dynamics):
        if calls.before:
            calls.before(run)
        calls.append((sorted({sample.subject for sample in training.samples}), run.seed))
        return train(training, run)

    calls = Calls()
    monkeypatch.setattr(joint_dynamics, "train_joint_dynamics", counted)
    return calls


def evaluate(capsys, *words):
    assert main(["evaluate", *map(str, words), *QUICK, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_evaluate_gives_every_branch_and_finding(msr, capsys, trainings):
    figures = evaluate(capsys, msr, "--seeds", 2, "--seed", 5)
    assert trainings == [([1, 3], 5), ([1, 3], 6)]
    assert (figures["data"], figures["clips"], figures["seeds"]) == ("MSR-Action3D", 12, [5, 6])
    assert list(figures["branches"]) == ["fused", "averaged", "structure", "dynamics", "saved model"]
    assert figures["accuracy"] == figures["branches"]["fused"]["accuracy"] > 0.9
    assert list(figures["branches"]["fused"]["actions"]["wave"]) == ["tpr", "ppv", "f1", "fnr", "fdr"]
    findings = figures["findings"]
    assert findings["structure_accuracy_by_b"]["16"] > 0.9 and findings["dynamics_accuracy_by_k"]["5"] > 0.9
    assert 0.5 < findings["correlation_of_the_branches"] <= 1
    assert all(joint.startswith("left_") for joint in findings["dominant_joints"]["hammer"])  # here, the left lasso


def test_the_table_and_a_report_that_never_overwrites(msr, capsys):
    first = Path("MSR-Action3D-joint-dynamics-odd.html")
    first.write_text("mine")
    assert main(["evaluate", str(msr), *QUICK]) == 0
    out, err = capsys.readouterr()
    assert re.search(r"TPR +PPV +F1 +FNR +FDR\nwave +100.0 +100.0 +100.0 +0.0 +0.0\n", out)
    assert "100.0 % of 12 clips" in out
    assert first.read_text() == "mine"
    page = Path(re.search(r"Wrote the report (.*)\.\n", err)[1]).read_text("utf-8")
    assert page.count('class="matrix"') == 5
    assert page.count('alt="DMM"') == page.count('alt="EDMM"') == 3
    assert set(re.findall(r'(?:src|href)="(.{15})', page)) == {"data:image/png;"}


def test_a_clip_without_a_skeleton_counts_as_an_error(msr, tmp_path, capsys):
    folder = shutil.copytree(msr, tmp_path / "msr")
    np.savetxt(folder / "a01_s02_e01_skeleton3D.txt", np.zeros((200, 4)))
    figures = evaluate(capsys, folder, "--no-report")
    assert (figures["clips"], figures["accuracy"]) == (12, round(11 / 12, 6))
    assert "count as its errors: 1 for fused" in figures["notes"][0]
    assert not list(tmp_path.glob("*.html"))


def test_an_interrupted_study_resumes_and_then_leaves_nothing(msr, capsys, trainings, tmp_path):
    def interrupt_the_third(run):
        (run.workspace / "checkpoint").touch()
        if len(trainings) == 2:
            raise KeyboardInterrupt

    words = [str(msr), "--protocol", "leave-one-out", "--no-report"]
    trainings.before = interrupt_the_third
    assert main(["evaluate", *words, *QUICK]) == 130
    found = []
    trainings.before = lambda run: found.append((run.workspace / "checkpoint").exists())
    resumed = evaluate(capsys, *words)
    assert found == [True, False]
    assert [subjects for subjects, _ in trainings] == [[2, 3, 4], [1, 3, 4], [1, 2, 4], [1, 2, 3]]
    assert resumed["branches"] == evaluate(capsys, *words)["branches"]
    assert len(trainings) == 8
    assert not list(tmp_path.glob("cache/unfinished/*/"))


def test_other_settings_and_restart_begin_afresh_and_a_twin_is_refused(msr, capsys):
    plan = TrainingPlan(load_data(msr, ReadOptions()), "joint-dynamics", "all")
    with pytest.raises(KeyboardInterrupt), plan.workspace("train") as folder:
        (folder / "work").touch()
        assert main(["train", str(msr), *QUICK, "-o", "twin.actspot"]) == 1
        assert "already running" in capsys.readouterr().err
        raise KeyboardInterrupt
    with TrainingPlan(plan.data, "joint-dynamics", "all", effort=2).workspace("train") as other:
        assert not list(other.iterdir())
    assert (folder / "work").exists()
    with plan.workspace("train", restart=True) as again:
        assert again == folder
        assert not list(again.iterdir())


def test_features_are_cached_until_a_file_changes(msr, tmp_path):
    folder = shutil.copytree(msr, tmp_path / "msr")

    def first_image():
        data = load_data(folder, ReadOptions())
        return motion_images(data.clips.samples[:1], data.cache)[0], data.cache

    before, cache = first_image()
    (entry,) = cache.iterdir()
    made = entry.stat().st_mtime_ns
    (folder / "log.txt").write_text("not data")
    assert first_image()[1] == cache
    assert entry.stat().st_mtime_ns == made
    shutil.copy(folder / "a03_s01_e01_sdepth.mat", folder / "a01_s01_e01_sdepth.mat")
    assert not np.array_equal(first_image()[0], before)
    assert not cache.exists()


def test_own_clips_from_training_to_events(own, capsys, monkeypatch, tmp_path):
    figures = evaluate(capsys, own)
    assert (figures["clips"], figures["notes"], figures["actions"]) == (4, [], [HOSTILE, "zigzag"])
    assert figures["branches"]["averaged"]["accuracy"] == 1
    assert "<img" not in Path("mine-joint-dynamics-odd.html").read_text("utf-8")  # nor any image, unasked

    monkeypatch.setattr(recordings, "measure", None)  # from here on, the cache serves
    evaluate(capsys, own, "--report", "asked.html")
    page = Path("asked.html").read_text("utf-8")
    assert page.count("<img") == page.count('src="data:') == 4
    assert "&lt;img src=x onerror=alert(1)&gt; &amp; é" in page

    assert main(["train", str(own), *QUICK, "-o", "mine.actspot"]) == 0
    assert main(["info", "mine.actspot", "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["classifier"]["method"], facts["training"]["subjects"]) == ("joint-dynamics", "all")
    new = write_recording(tmp_path / "new.mkv", doing("left_lasso", "zigzag", seed=9, speed=1.3, rest=0.9))
    assert [event.action for event in actspot.detect(new, model="mine.actspot")] == [HOSTILE, "zigzag"]


def test_clips_that_name_no_subject(own, tmp_path, capsys):
    folder = shutil.copytree(own, tmp_path / "unnamed", copy_function=os.link)
    first, *others = sorted(folder.glob("*/*.mkv"))
    first.rename(first.with_name("clips0.mkv"))
    assert main(["evaluate", str(folder), *QUICK]) == 1
    assert "clips0.mkv does not. Put person1, person2" in capsys.readouterr().err
    for path in others:
        path.rename(path.with_name(path.name[-9:]))
    figures = evaluate(capsys, folder)
    assert figures["clips"] == 4
    assert "The same people may be on both sides" in figures["notes"][0]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("evaluate nowhere --recipe dmm-cnn", "There is no folder named nowhere"),
        ("evaluate . --recipe dmm-cnn", "and no recordings"),
        ("evaluate MSR --recipe dmm-cnn --protocol all", "none is left to test on"),
        ("evaluate MSR --recipe dmm-cnn --seeds 0", "--seeds must be from 1"),
        ("evaluate MSR --recipe dmm-cnn --report data.mat", "ends in .html"),
        ("evaluate MSR --recipe dmm-cnn --report no/such/folder.html", "Cannot write"),
        ("evaluate MSR --recipe dmm-cnn --protocol five-splits --save-model m.actspot", "trains 5 models"),
        ("evaluate MSR --seeds 3", "--seeds is for a --recipe"),
        ("evaluate MSR --recipe dmm-cnn --actions wave", "--actions is for labelled recordings"),
        ("evaluate MSR --recipe dmm-cnn --predictions answers.xlsx", "End its name in .csv or .jsonl"),
        ("evaluate MSR --predictions answers.csv", "--predictions is for a --recipe"),
        ("train MSR --recipe built-in -o m.actspot", "Use --recipe detector"),
        ("train MSR --mirrored -o m.actspot", "not for the Kinect data sets"),
        ("train MSR --protocol leave-one-out -o m.actspot", "trains 4 models"),
        ("train MSR -o clip.mkv", "ends in .actspot"),
    ],
)
def test_mistakes_are_refused_before_any_training(words, message, msr, capsys):
    assert main([str(msr) if word == "MSR" else word for word in words.split()]) == 1
    assert message in capsys.readouterr().err


def test_a_recipe_says_which_stream_it_lacks(msr, tmp_path, capsys):
    for recipe, kept, message in (("edmm-cnn", "txt", "has no depth"), ("joint-dynamics", "mat", "from skeletons")):
        folder = shutil.copytree(msr, tmp_path / recipe, ignore=lambda _, names: [n for n in names if kept not in n])  # noqa: B023
        assert main(["train", str(folder), "--recipe", recipe, "-o", "m.actspot"]) == 1
        assert message in capsys.readouterr().err


def test_joint_dynamics_on_utkinect(data_folder, capsys):
    figures = evaluate(capsys, data_folder / "UTKinect", "--protocol", "development", "--save-model", "m.actspot")
    assert figures["accuracy"] > 0.6
    assert figures["findings"]["b"] == 16
    assert load_model(Path("m.actspot")).training["subjects"] == "development"


def test_kth_is_read_with_its_frame_ranges(data_folder):
    pytest.importorskip("mediapipe")
    clips = load_data(data_folder / "KTH", ReadOptions()).clips
    assert [sample.action for sample in clips.samples[::4]] == ["boxing", "clap", "jog", "two_hand_wave", "run", "walk"]
    assert [sample.subject for sample in clips.samples] == [1] * 12 + [7] * 12
    boxing = [sample.take.seconds for sample in clips.samples[:4]]
    assert boxing == pytest.approx(np.array([95, 90, 60, 115]) / 25, abs=0.3)
    assert sum(sample.take is not None for sample in clips.samples) >= 20
    assert "Only 6 of KTH's 599 videos" in clips.notes[0]
