"""`actspot teach`, on simulated depth recordings."""

import json
import shutil
import sys

import pytest

import actspot
from actspot.cli.main import main
from actspot.core.records import Event
from actspot.events.files import write_events
from actspot.model.file import load_model
from support.commands import run
from support.performers import model
from support.pupils import doing, write_recording

WITHOUT_TRAINING_LIBRARIES = """
import sys
sys.modules.update(dict.fromkeys(["torch", "scipy", "sklearn", "onnx"]))
from actspot.cli.main import main
sys.exit(main(["teach", sys.argv[1], "-o", sys.argv[2]]) or main(["detect", sys.argv[3], "--model", sys.argv[2]]))
"""
ODD_NAME = "=zig, zag é"


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teaching") / "clips"
    for name, gesture in ((ODD_NAME, "zigzag"), ("t_pose", "t_pose")):
        for seed in range(2):
            write_recording(folder / name / f"{seed}.mkv", doing(gesture, seed=seed))
    write_recording(folder / "None" / "idle.mkv", doing("scratch"))
    (folder / "t_pose" / "notes.txt").write_text("no recording")
    write_recording(folder.parent / "show.mkv", doing("t_pose", "scratch", "zigzag", "wings", seed=9))
    return folder


@pytest.fixture
def teach(tmp_path, capsys):
    def teach(*words, status=0):
        assert main(["teach", *map(str, words), "-o", str(tmp_path / "mine.actspot")]) == status
        out, err = capsys.readouterr()
        assert out == ""
        return err

    teach.output = tmp_path / "mine.actspot"
    return teach


def names(path):
    return [action.name for action in load_model(path).actions]


def test_teaching_and_detecting_need_no_training_library(clips, tmp_path, capsys):
    done = run(
        [sys.executable, "-c", WITHOUT_TRAINING_LIBRARIES, clips, tmp_path / "a.actspot", clips.parent / "show.mkv"]
    )
    assert [json.loads(line)["action"] for line in done.stdout.splitlines()] == ["t_pose", ODD_NAME], done.stderr
    assert "t_pose: a held pose, from 2 takes" in done.stderr and "Warning" not in done.stderr
    assert main(["info", str(tmp_path / "a.actspot"), "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["actions"], facts["counterexamples"], facts["extends"]) == ([ODD_NAME, "t_pose"], 1, None)
    found = actspot.detect(clips.parent / "show.mkv", model=tmp_path / "a.actspot")
    assert [event.action for event in found] == ["t_pose", ODD_NAME]


def test_a_model_can_be_extended_renamed_and_pruned_in_place(clips, teach):
    teach(clips, "--extend", "default")
    built_in = [action.name for action in model().actions]
    assert names(teach.output) == [*built_in, ODD_NAME, "t_pose"]
    assert "from 2 takes" in teach(clips / ".." / "clips", "--extend", teach.output)  # the same clips add nothing
    teach("--extend", teach.output, "--rename", ODD_NAME, "zigzag", "--remove", "t_pose", "--held", "t_pose", status=1)
    teach("--extend", teach.output, "--rename", ODD_NAME, "zigzag", "--remove", "t_pose")
    assert names(teach.output) == [*built_in, "zigzag"]
    assert "The taught ones are: zigzag" in teach("--extend", teach.output, "--remove", "wave", status=1)
    assert "zigzag: a held pose" in teach("--extend", teach.output, "--held", "zigzag")


@pytest.mark.parametrize("labels", ["show events.csv", "show.eaf"])
def test_an_events_file_labels_a_long_recording(clips, tmp_path, teach, labels):
    (folder := tmp_path / "long").mkdir()
    shutil.copy(clips.parent / "show.mkv", folder)
    spans = [("t_pose", 1, 4), ("none", 4.6, 7.5), ("zigzag", 8, 11), ("Zigzag ", 60, 62)]
    write_events(folder / labels, [Event(n, "show.mkv", 1, *span, span[2], 1) for n, span in enumerate(spans, 1)])
    assert "at 60.0 s. The recording ends at" in teach(folder)
    assert [event.action for event in actspot.detect(folder / "show.mkv", model=teach.output)] == ["t_pose", "zigzag"]


def test_an_odd_take_is_named_and_an_empty_one_left_out(clips, tmp_path, teach):
    shutil.copytree(clips / ODD_NAME, folder := tmp_path / "clips" / "zigzag")
    write_recording(folder / "oops.mkv", doing("wings"))
    write_recording(folder / "still.mkv", doing("nothing"))
    told = teach(folder.parent)
    assert f"is unlike the others. Delete it if it went wrong. It is {folder / 'oops.mkv'}" in told
    assert f"Left out {folder / 'still.mkv'}" in told


def test_bad_input_is_explained_and_the_earlier_model_stays(clips, tmp_path, teach):
    teach.output.write_bytes(b"earlier")
    folder = tmp_path / "bad"
    assert "no folder" in teach(folder, status=1)
    (folder / "salute").mkdir(parents=True)
    assert "no recordings" in teach(folder, status=1)
    (clip := folder / "salute" / "a.mkv").write_bytes(b"no video")
    assert "a.mkv" in teach(folder, status=1)
    clip.unlink()
    write_recording(clip, doing("nothing"))
    assert "No example of salute is usable" in teach(folder, status=1)
    shutil.copy(clips.parent / "show.mkv", clip)
    assert "lasts over 15 s" in teach(folder, status=1)
    clip.rename(folder / "a.mkv")
    assert "Nothing says what" in teach(folder, status=1)
    assert "damaged" in teach(clips, "--extend", teach.output, status=1)
    assert teach.output.read_bytes() == b"earlier"
