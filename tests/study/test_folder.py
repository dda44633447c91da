"""A study through the command line and Python, on keypoint files and with the real pipeline."""

import csv
import json
import shutil

import pytest

import actspot
from actspot.cli.main import main
from actspot.core.errors import ActspotError
from actspot.events.labels import LabelFinder
from actspot.study.behaviours import STUDY_FILE, Behaviour, read_behaviours, write_behaviours
from actspot.study.event_store import EventStore
from actspot.study.review import ReviewFile
from support.events import event
from support.motion import write_squats


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def review_by_hand(recording, reviewed=True):
    """Anna does one set of three squats, whatever the model has found."""
    file = ReviewFile(recording)
    store = EventStore(review := file.read())
    store.delete(store.events)
    store.change(None, event(action="squat", start=0, end=6))
    store.change(None, event(action="comment", start=1, end=1, comment="wobbles"))
    store.rename(1, "=Anna")
    store.set_reviewed(reviewed)
    file.write(store.snapshot(review))
    return file


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "trial" / "day2").mkdir(parents=True)
    write_squats(tmp_path / "trial" / "a.npz", left=100, right=80)
    write_squats(tmp_path / "trial" / "day2" / "b.npz")
    assert main(["study", str(tmp_path / "trial"), "--analyse"]) == 0
    return tmp_path / "trial"


def test_one_export_covers_the_study_with_its_corrections(folder, tmp_path, capsys):
    review_by_hand(folder / "a.npz")
    write_squats(folder / "c.npz")
    folder = folder.rename(tmp_path / "moved")
    assert main(["study", str(folder), "-o", str(tmp_path / "out.csv")]) == 0
    assert "reviewed    1 squat, 1 comment" in capsys.readouterr().out
    summary = rows(tmp_path / "out.csv")
    states = {row["source"]: row["state"] for row in summary}
    assert states == {"a.npz": "reviewed", "c.npz": "new", "day2/b.npz": "analysed"}
    (own,) = (row for row in summary if (row["source"], row["action"]) == ("a.npz", "squat"))
    assert (own["person_name"], own["count"], own["repetitions"]) == ("'=Anna", "1", "3")
    assert [row["count"] for row in summary if row["state"] == "new"] == [""]
    repetitions = [row for row in rows(tmp_path / "out repetitions.csv") if row["source"] == "a.npz"]
    assert [float(row["symmetry"]) for row in repetitions] == pytest.approx([80] * 3, abs=2)
    assert [each.comment for each in actspot.read_events(tmp_path / "out events.csv", recording="a.npz")] == [
        "",
        "wobbles",
    ]


def test_measure_uses_the_corrections_in_python_and_on_the_command_line(folder, tmp_path, capsys):
    review_by_hand(recording := folder / "a.npz")
    for options in ({}, {"sensitivity": 0.9}):
        found = actspot.measure(recording, **options)
        assert [(each.joint, round(each.left, -1), each.geometry) for each in found] == [("knee", 100, "picture")] * 3
    assert actspot.angles(recording)[1].at("right_knee", 1.0) == pytest.approx(80, abs=2)
    assert main(["measure", str(recording), "--angles", str(tmp_path / "angles.csv")]) == 0
    assert capsys.readouterr().out.count("=Anna") == 3
    assert max(float(row["left_knee"]) for row in rows(tmp_path / "angles.csv")) == pytest.approx(100, abs=2)
    with pytest.raises(ActspotError, match="no joint named toe"):
        actspot.measure(recording, joint="toe")


def test_teach_and_evaluate_read_a_review_but_never_a_bare_analysis(folder, caplog):
    review_by_hand(folder / "a.npz", reviewed=False)
    actspot.open_study(folder).export(folder / "results.csv")
    finder = LabelFinder(folder)
    assert [(each.action, each.end) for each in finder.labels_of(folder / "a.npz")] == [("squat", 6)]
    assert "not marked as reviewed" in caplog.text
    assert finder.labels_of(folder / "day2" / "b.npz") is None


def test_the_saved_poses_are_a_keypoint_file(folder):
    with actspot.open(folder / ".actspot-poses" / "a.npz.npz") as source:
        assert list(next(iter(source)).keypoints) == [1]


def test_analysing_again_keeps_corrections_and_makes_lost_poses_anew(folder):
    before = review_by_hand(folder / "a.npz").path.read_bytes()
    shutil.rmtree(folder / ".actspot-poses")
    study = actspot.open_study(folder)
    assert study.analyse(again=True) == []
    assert len([each for each in study.repetitions() if each.event.source == "a.npz"]) == 3
    assert json.loads(study.file("a.npz").path.read_bytes())["events"] == json.loads(before)["events"]


@pytest.mark.parametrize(
    ("content", "reason"),
    [(b'{"format": 1, "eve', "damaged at line 1"), (b'{"format": 2}', "later release"), (b'{"format": 1}', "missing")],
)
def test_a_review_that_cannot_be_read_is_named_and_left_alone(folder, content, reason):
    (path := folder / "a.npz.review.json").write_bytes(content)
    study = actspot.open_study(folder)
    assert study.analyse() == ["a.npz"]
    assert (reason in study.recordings["a.npz"].problem, path.read_bytes()) == (True, content)


def test_another_windows_corrections_are_set_aside_and_not_lost(folder):
    mine = ReviewFile(folder / "a.npz")
    review = mine.read()
    theirs = review_by_hand(folder / "a.npz").path.read_bytes()
    mine.write(review)
    assert (folder / "a.npz.review.earlier.json").read_bytes() == theirs


def test_a_recording_that_was_replaced_is_new_again(folder):
    review_by_hand(folder / "a.npz")
    write_squats(folder / "a.npz", count=2)
    assert actspot.open_study(folder).recordings["a.npz"].state == "new"


def test_behaviours_are_kept_and_checked(tmp_path):
    write_behaviours(
        tmp_path, behaviours := (Behaviour("trip", "T", moment=True), Behaviour("talk", "1", tier="speech"))
    )
    assert read_behaviours(tmp_path) == behaviours
    with pytest.raises(ActspotError, match="both have the key T"):
        write_behaviours(tmp_path, [*behaviours, Behaviour("turn", "t")])
    (tmp_path / STUDY_FILE).write_text("{")
    write_behaviours(tmp_path, behaviours)
    assert (tmp_path / "actspot-study.earlier.json").read_text() == "{"
