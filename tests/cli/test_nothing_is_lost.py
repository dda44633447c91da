"""Every command that writes, under every kind of failure, in a seeded order, with a user who edits in between."""

import itertools
import os
import random
import signal
from pathlib import Path

import pytest

from actspot.core.records import Event
from actspot.core.safe_files import RECORDS_FOLDER, is_set_aside
from actspot.study.corrections import Corrections
from actspot.study.review import RecordingReview, ReviewFile
from support.commands import SCRIPTED, finish, run, started
from support.loopback import eventually

resource = pytest.importorskip("resource", reason="needs POSIX signals and limits")

COMMANDS = {
    "one file": "detect in/a.mkv -o e.eaf --summary s.csv --frames f.csv --render r.mp4",
    "one table": "detect in -o all.csv --summary s.csv --jobs 1",
    "output folder": "detect in -o out/ --format csv --frames out/ --jobs 1",
    "conversion": "record in/a.mkv -o small.mkv --overwrite",
    "study": "study in --again -o results.csv",
    "measurements": "measure in -o repetitions.csv --angles angles.csv",
}
FAILURES = ("bad file", "full disk", "SIGINT", "SIGTERM", "SIGHUP", "SIGKILL")
CORRECTION = Event(1000, "in/a.mkv", 1, "added by the user", 0.0, 0.1, 0.1, 1.0, status="added")


def results():
    paths = (path for path in Path().rglob("*") if path.is_file() and not {"in", RECORDS_FOLDER} & set(path.parts))
    return {path: path.read_bytes() for path in paths if path.suffix != ".part"}


def attempt(command, failure):
    if not failure.startswith("SIG"):
        limit = 60 if failure == "full disk" else resource.RLIM_INFINITY
        return run(command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    with started(command) as process:
        eventually(Path("in/a.mkv.stalled").exists)
        os.killpg(process.pid, getattr(signal, failure))
        done = finish(process)
    Path("in/a.mkv.stalled").unlink()
    return done


def check_nothing_is_lost(before, done):
    after = results()
    for path, content in before.items():
        if content and after.get(path) != content:
            kept = [other for other in after if after[other] == content]
            assert any(other.name in done.stderr for other in kept), (path, done.stderr)
    assert ReviewFile(Path("in/a.mkv")).read().corrections.own == (CORRECTION,)


@pytest.mark.parametrize("name", COMMANDS)
def test_nothing_is_lost(name, tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng, command, lengths = random.Random(name), [*SCRIPTED, *COMMANDS[name].split()], itertools.count(2)
    Path("in").mkdir()
    Path("in/b.mkv").write_text("clap")
    ReviewFile(Path("in/a.mkv")).write(RecordingReview(corrections=Corrections(own=(CORRECTION,))))

    def change_recording(ending=""):
        Path("in/a.mkv").write_text(" ".join([*rng.choices(["wave", "bow", "jog"], k=next(lengths)), ending]))
        Path("in/.opened").write_text("")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))

    def succeed():
        before = results()
        done = run(command)
        assert done.returncode == 0, done.stderr
        check_nothing_is_lost(before, done)
        assert not list(Path().rglob("*.part"))

    change_recording()
    succeed()
    for failure in rng.sample(FAILURES, len(FAILURES)):
        finished = sorted(path for path in results() if not is_set_aside(path))
        if (edited := rng.choice(finished)).suffix != ".mp4":
            edited.write_text(f"typed by the user {rng.random()}")
        change_recording("stall" if failure.startswith("SIG") else "fail" if failure == "bad file" else "")
        before = results()
        done = attempt(command, failure)
        assert done.returncode != 0, failure
        check_nothing_is_lost(before, done)
        of_a = [path for path in finished if not path.name.startswith("b.")]  # b.mkv's job may finish
        assert [path for path in of_a if path.read_bytes() != before[path]] == [], failure
        if failure == "SIGKILL" or rng.random() < 0.3:
            change_recording()
            succeed()
    change_recording()
    succeed()
    before = results()
    succeed()
    assert results() == before, "an identical run changes nothing"
