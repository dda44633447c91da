import json
from dataclasses import replace
from itertools import islice

import pytest

import actspot
from actspot.cli.main import main
from actspot.core.records import Event
from actspot.evaluation.metrics import EventMetrics
from actspot.sources.mkv.recorder import Recorder


def event(action, start, end, detected_at=0.0):
    return Event(0, "", 1, action, start, end, detected_at, 0.9)


def test_a_hit_needs_the_right_action_enough_overlap_and_an_unmatched_truth():
    tally = EventMetrics(cyclic={"wave"})
    truth = [event("throw", 0, 2), event("wave", 4, 8), event("clap", 10, 12), event("push", 14, 16)]
    found = [event("throw", 0, 1, 2.2), event("throw", 1, 2), event("wave", 4, 7, 5.1), event("knock", 10, 12)]
    tally.add(truth, [*found, event("push", 15.1, 16)], 30)
    figures = tally.figures()
    assert (figures["f1"], figures["recall"], figures["false_per_minute"]) == (round(4 / 9, 4), 0.5, 6)
    assert (figures["delay_median"], figures["onset_delay_median"]) == (0.2, 1.1)
    assert figures["mistakes"] == {"throw as throw": 1, "clap as knock": 1, "push as push": 1}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The demo's first two actions: a wave and a swipe to the left."""
    folder = tmp_path_factory.mktemp("labelled")
    with actspot.open("demo") as demo, Recorder(folder / "clip.mkv", replace(demo.info, live=False)) as recorder:
        for frame in islice(demo, 0, 250, 2):
            recorder.write(frame)
    return folder


def test_recordings_are_scored_against_their_labels(folder, capsys):
    (folder / "clip.csv").write_text("action,start,end\nwave,1.7,3.8\nswipe_right,5.6,7\n")
    assert main(["evaluate", str(folder), "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert (figures["f1"], figures["mistakes"]) == (0.5, {"swipe_right as swipe_left": 1})
    assert main(["evaluate", str(folder / "clip.mkv"), "--actions", "wave"]) == 0
    assert capsys.readouterr().out.splitlines()[1].split()[:4] == ["all", "1", "1", "0"]


def test_a_folder_without_labels_says_what_is_missing(tmp_path, capsys):
    (tmp_path / "clip.mp4").touch()
    assert main(["evaluate", str(tmp_path)]) == 1
    assert "labels beside it" in capsys.readouterr().err


def test_a_model_is_not_tested_on_subjects_it_knows(tmp_path, capsys):
    pytest.importorskip("scipy", reason="needs the train extra")
    from importlib.resources import files

    shipped = str(files("actspot.models") / "default.actspot")
    assert main(["evaluate", str(tmp_path), "--recipe", "default", "--model", shipped]) == 1
    assert "may know the test subjects" in capsys.readouterr().err
