"""Batches, with a script in place of recognition."""

import os
import shutil
import signal
from pathlib import Path

import pytest

from actspot.events.files import read_events
from support.commands import SCRIPTED, actions, finish, json_lines, run, started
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


def listed(folder):
    return sorted(path.name for path in Path(folder).glob("*.*") if not path.name.startswith("."))


def test_corrections_in_an_output_folder_keep_their_place_until_again():
    lay_out(a="wave", b="clap")
    command = [*DETECT, "-o", "out/", "--format", "csv", "--jobs", "1", "--render", "in/", "--frames", "out/"]
    assert run(command).returncode == 0
    assert Path("in/a.annotated.mp4").exists()
    opened()
    Path("out/a.csv").write_text("action,start,end\ncorrected,0,1\n")
    Path("out/b.csv").unlink()
    assert run(command).returncode == 0
    assert (opened(), saved("out/a.csv"), saved("out/b.csv")) == ([], ["corrected"], ["clap"])

    other_settings = run([*command, "--sensitivity", "0.9"])
    assert (other_settings.returncode, saved("out/a.csv")) == (0, ["corrected"])
    assert (saved("out/set-aside/a.newer.csv"), "a.newer.csv" in other_settings.stderr) == (["wave"], True)
    run([*command, "--again"])
    assert (saved("out/a.csv"), saved("out/set-aside/a.earlier.csv")) == (["wave"], ["corrected"])
    assert listed("out") == ["a.csv", "a.frames.csv", "b.csv", "b.frames.csv"]


def test_an_output_folder_needs_neither_the_cache_nor_its_place(monkeypatch):
    lay_out(a="wave", b="clap")
    options = ["--format", "csv", "--summary", "s.csv", "--jobs", "1"]
    run([*DETECT, "-o", "out/", *options])
    Path("out/a.csv").write_text("action,start,end\ncorrected,0,1\n")
    opened()
    shutil.rmtree(os.environ["XDG_CACHE_HOME"])
    for name in ("in", "out"):
        shutil.copytree(name, f"copy/{name}")
    command = [*SCRIPTED, "detect", "copy/in", "-o", "copy/out/", *options]
    assert "Skipping 2 of 2" in run(command).stderr
    assert run([*command, "--frames", "copy/out/"]).returncode == 0
    assert (saved("copy/out/a.csv"), len(Path("s.csv").read_text().splitlines())) == (["corrected"], 3)
    assert listed("copy/out") == ["a.csv", "a.frames.csv", "b.csv", "b.frames.csv"]

    shutil.rmtree("out/.actspot-records")  # as the first release left it
    assert run([*DETECT, "-o", "out/", *options]).returncode == 0
    assert (saved("out/a.csv"), listed("out/set-aside")) == (["corrected"], ["a.newer.csv"])


def test_a_recording_of_the_same_size_and_time_is_not_taken_for_the_earlier_one():
    padding = " " * 100_000  # so that the change lies between the sampled blocks
    lay_out(a=f"{padding}wave{padding}", b="jog")
    run([*DETECT, "-o", "out/", "--jobs", "1"])
    before = Path("in/a.mkv").stat()
    lay_out(a=f"{padding}clap{padding}")
    os.utime("in/a.mkv", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run([*DETECT, "-o", "out/", "--jobs", "1"]).returncode == 0
    assert (saved("out/a.jsonl"), saved("out/set-aside/a.earlier.jsonl")) == (["clap"], ["wave"])


def test_recordings_of_one_name_share_an_output_folder_over_several_runs():
    for day, script in (("d1", "wave"), ("d2", "clap jog")):
        Path(day).mkdir()
        Path(day, "take.mkv").write_text(script)
    for sources in ("d1", "d2/take.mkv", "d1 d2"):
        done = run([*SCRIPTED, "detect", *sources.split(), "-o", "out/", "--frames", "out/"])
    assert "Skipping 2 of 2" in done.stderr
    assert (saved("out/take.jsonl"), saved("out/take.mkv.jsonl")) == (["wave"], ["clap", "jog"])
    assert [len(Path("out", name).read_text().splitlines()) for name in listed("out") if "frames" in name] == [2, 3]


def test_a_table_that_lacks_a_failed_file_takes_the_earlier_ones_place_only_if_it_loses_no_row():
    lay_out(a="wave", bad="fail")
    command = [*DETECT, "-o", "all.csv", "--jobs", "1"]
    run(command)
    lay_out(c="clap")
    assert (run(command).returncode, saved("all.csv")) == (1, ["wave", "clap"])
    lay_out(a="fail")
    assert (run(command).returncode, saved("all.csv"), saved("all.partial.csv")) == (1, ["wave", "clap"], ["clap"])


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_jobs_run_at_once_and_a_signal_to_the_group_keeps_what_they_found(name):
    lay_out(a="bow stall", b="wave", c="clap stall", d="jog")
    with started([*DETECT, "-o", "out", "--jobs", "2"]) as process:
        eventually(lambda: Path("in/a.mkv.stalled").exists() and Path("in/c.mkv.stalled").exists())
        os.killpg(process.pid, getattr(signal, name))
        done = finish(process)
    assert (done.returncode, "crashed" in done.stderr) == (130, False)
    assert {path.name: saved(path) for path in Path("out").glob("*.jsonl")} == {
        "a.partial.jsonl": ["bow"],
        "b.jsonl": ["wave"],
        "c.partial.jsonl": ["clap"],
    }
    if name == "SIGINT":
        lay_out(a="bow", c="clap")
        run([*DETECT, "-o", "out", "--jobs", "1"])
        assert listed("out") == ["a.jsonl", "b.jsonl", "c.jsonl", "d.jsonl"]
