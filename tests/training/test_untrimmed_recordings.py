"""From a researcher's labelled depth recordings to figures, predictions and a model."""

import csv
import json
import os
import shutil

import numpy as np
import pytest

pytest.importorskip("torch", reason="needs the train extra")

from actspot.cli.main import main
from actspot.core.errors import ActspotError
from actspot.model.file import load_model
from actspot.teaching.folder import LabelledClip
from actspot.training.datasets.loading import load_data
from actspot.training.datasets.recordings import ReadOptions, measured
from support import pupils

ORDERS = {"Anna": ("wings", "zigzag", "left_lasso"), "=Ben": ("left_lasso", "zigzag", "wings")}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Each person does two labelled actions and one gesture that has no label."""
    folder = tmp_path_factory.mktemp("study")
    for seed, (name, order) in enumerate(ORDERS.items()):
        parts = [pupils.doing(gesture, seed=seed, speed=1.3, rest=0.6) for gesture in order]
        pupils.write_recording(folder / f"{name}.mkv", np.concatenate(parts))
        ends = np.cumsum([0, *map(len, parts)]) / 15
        rows = [f"{g},{ends[i] + 0.5},{ends[i + 1] - 0.5}" for i, g in enumerate(order) if g != "left_lasso"]
        (folder / f"{name}.csv").write_text("\n".join(["action,start,end", *rows]))
    (folder / "manifest.csv").write_text("file,subject,split\nAnna.mkv,Anna,train\n=Ben.mkv,=Ben,test\n")
    return folder


@pytest.fixture(autouse=True)
def own_cache(study, monkeypatch):
    """One for all these tests, so that the recordings are measured once."""
    monkeypatch.setattr("actspot.training.cache._root", lambda: study.parent / "study-cache")


def evaluate(capsys, *words):
    assert main(["evaluate", *map(str, words), "--json", "--no-report"]) == 0
    return json.loads(capsys.readouterr().out)


def test_labels_cut_the_clips_and_the_rest_is_no_action(study):
    clips = load_data(study, ReadOptions()).clips
    assert [sample.action for sample in clips.samples] == ["wings", "zigzag", "zigzag", "wings"]
    assert all(abs(len(each.frames()) / 15 - each.take.seconds) < 0.2 for each in clips.samples)
    assert all(1 < each.take.seconds < 3 for each in clips.samples)
    assert {clips.subject_name(each.subject) for each in clips.background if each.take.seconds > 2} == set(ORDERS)


def test_each_clips_prediction(study, tmp_path, capsys):
    figures = evaluate(capsys, study, "--recipe", "clip-classifier", "--predictions", tmp_path / "answers.csv")
    assert (figures["protocol"], figures["clips"], figures["branches"]["depth"]["accuracy"]) == ("manifest", 2, 1)
    assert figures["cases"]["untrimmed recordings"]["recall"] == 1
    rows = list(csv.DictReader((tmp_path / "answers.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["subject"], row["action"], row["predicted"], row["predicted_depth"]) for row in rows] == [
        ("'=Ben", action, action, action) for action in ("zigzag", "wings")
    ]
    assert [each["clip"][:8] for each in figures["predictions"]] == ["=Ben.mkv"] * 2


def test_the_detector_learns_to_pass_over_what_has_no_label(study, tmp_path, capsys):
    figures = evaluate(capsys, study, "--recipe", "default", "--effort", 0.08, "--save-model", tmp_path / "m.actspot")
    assert figures["recipe"] == load_model(tmp_path / "m.actspot").training["recipe"] == "detector"
    assert figures["cases"]["untrimmed recordings"]["f1"] == 1


def test_train_leaves_out_a_manifests_test_subjects(study, tmp_path):
    assert main(["train", str(study), "--recipe", "joint-dynamics", "-o", str(tmp_path / "m.actspot")]) == 0
    assert load_model(tmp_path / "m.actspot").training["subjects"] == "manifest"


def test_a_manifest_may_hold_the_labels_itself(study, tmp_path):
    os.link(study / "Anna.mkv", tmp_path / "a.mkv")
    (tmp_path / "manifest.csv").write_text("file,subject,action,start,end\na.mkv,3,up,0.5,1.5\na.mkv,3,down,1.5,2\n")
    assert [(s.action, s.subject) for s in load_data(tmp_path, ReadOptions()).clips.samples] == [("up", 3), ("down", 3)]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("action,start,end\nwings,500,2500", "ends at"),
        ("action,start,end,confidence\nwings,1,2,0.8", "uncorrected results"),
    ],
)
def test_doubtful_labels_are_refused(study, tmp_path, labels, message):
    folder = shutil.copytree(study, tmp_path / "study")
    (folder / "Anna.csv").write_text(labels)
    with pytest.raises(ActspotError, match=message):
        load_data(folder, ReadOptions())


def test_the_silhouettes_are_those_of_the_labelled_person(tmp_path, monkeypatch):
    people = [
        np.add(pupils.doing(name, speed=1.5, rest=0.1)[:24], np.float32([x, 0, 0]))
        for name, x in (("wings", -0.9), ("zigzag", 0.9))
    ]
    monkeypatch.setattr(pupils, "frames", lambda _, frames=pupils.frames: frames(*people))
    path = pupils.write_recording(tmp_path / "two.mkv", people[0])
    samples = measured({LabelledClip(path, "a", 0, 2, person=n): 1 for n in (1, 2)}, tmp_path, ReadOptions())
    assert sorted(np.sign(sample.silhouettes()[-1][:, 0].mean()) for sample in samples) == [-1, 1]
