"""Batches, with a script in place of recognition."""

import os
from pathlib import Path

import pytest

from actspot.batch.recordings import find_recordings
from actspot.events.files import read_events
from support.commands import SCRIPTED, actions, finish, json_lines, press_ctrl_c, run, started
from support.loopback import eventually

DETECT = [*SCRIPTED, "detect", "in"]


def lay_out(**scripts):
    Path("in").mkdir(exist_ok=True)
    for name, script in scripts.items():
        Path(f"in/{name}.mkv").write_text(script)


def opened():
    """The recordings that were opened since the last call."""
    log = Path("in/.opened")
    names = log.read_text().split()
    log.write_text("")
    return sorted(Path(name).stem for name in names)


def saved(name):
    return [event.action for event in read_events(name)]


def test_bad_files_are_reported_and_only_they_are_tried_again():
    lay_out(a="wave notice", b="bow fail", c="crash", d="clap jog")
    first = run([*DETECT, "--jobs", "2"])
    assert (first.returncode, actions(first.stdout)) == (1, ["wave", "bow", "clap", "jog"])
    assert json_lines(first.stdout)[0]["source"] == str(Path("in/a.mkv"))
    for told in ("a.mkv is cut short", "b.mkv: the rest is unreadable", "c.mkv: its process crashed", "2 of 4"):
        assert first.stderr.count(told) == 1
    assert opened() == ["a", "b", "c", "d"]

    lay_out(b="bow", c="")
    second = run([*DETECT, "--jobs", "1"])
    assert (second.returncode, second.stdout, opened()) == (0, first.stdout, ["b", "c"])
    assert "Skipping 2 of 4" in second.stderr


def test_a_file_is_done_again_when_anything_has_changed():
    lay_out(a="wave", b="clap")
    command = [*DETECT, "-o", "all.csv", "--jobs", "1", "--actions", "wave,clap,jog"]
    run(command)
    opened()
    lay_out(b="jog jog")
    run(command)
    assert (opened(), saved("all.csv")) == (["b"], ["wave", "jog", "jog"])
    run([*command, "--mirrored"])
    assert opened() == ["a", "b"]


def test_corrections_in_an_output_folder_are_replaced_only_on_request():
    lay_out(a="wave", b="clap")
    command = [*DETECT, "-o", "out/", "--format", "csv", "--jobs", "1", "--render", "in/", "--frames", "out/"]
    assert run(command).returncode == 0
    assert sorted(path.name for path in Path("out").iterdir()) == ["a.csv", "a.frames.csv", "b.csv", "b.frames.csv"]
    assert Path("in/a.annotated.mp4").exists()
    opened()
    Path("out/a.csv").write_text("action,start,end\ncorrected,0,1\n")
    Path("out/b.csv").unlink()
    assert run(command).returncode == 0
    assert (opened(), saved("out/a.csv"), saved("out/b.csv")) == ([], ["corrected"], ["clap"])

    other_settings = run([*command, "--sensitivity", "0.9"])
    assert (other_settings.returncode, saved("out/a.csv")) == (1, ["corrected"])
    assert "--again replaces it" in other_settings.stderr
    run([*command, "--again"])
    assert saved("out/a.csv") == ["wave"]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_jobs_run_at_once_and_ctrl_c_keeps_what_they_found():
    lay_out(a="bow stall", b="wave", c="clap stall", d="jog")
    with started([*DETECT, "-o", "out", "--jobs", "2"]) as process:
        eventually(lambda: Path("in/a.mkv.stalled").exists() and Path("in/c.mkv.stalled").exists())
        press_ctrl_c(process)
        assert finish(process).returncode == 130
    assert {path.name: saved(path) for path in Path("out").iterdir()} == {
        "a.partial.jsonl": ["bow"],
        "b.jsonl": ["wave"],
        "c.partial.jsonl": ["clap"],
    }


def test_folders_are_searched_and_results_never_share_a_name(folder):
    for name in (
        "x/a.mkv",
        "x/a.oni",
        "x/day 1/b.v2.MP4",
        "x/c.avi",
        "x/._c.avi",
        "x/.old/d.mkv",
        "x/e.txt",
        "y/c.avi",
    ):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).touch()
    whole = Path(*folder.resolve().parts[1:])
    assert {Path(name).as_posix(): place for name, place in find_recordings(["x", "y", "./x/a.mkv"]).items()} == {
        "x/a.mkv": Path("a.mkv"),
        "x/a.oni": Path("a.oni"),
        "x/c.avi": whole / "x/c.avi",
        "x/day 1/b.v2.MP4": Path("day 1/b.v2"),
        "y/c.avi": whole / "y/c.avi",
    }
