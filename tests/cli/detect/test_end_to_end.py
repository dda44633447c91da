"""The real pipeline on a recording of the demo, through each interface, and the manual's examples."""

import shutil
import sys
import threading
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pytest

import actspot
from actspot.cli.main import main
from actspot.events.fields import event_fields
from actspot.sources.mkv.recorder import Recorder
from support.commands import REAL, json_lines, run
from support.events import WAVE
from support.loopback import free_port
from support.manual import blocks, commands


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """The demo, until just after its first event."""
    path = tmp_path_factory.mktemp("demo") / "clip.mkv"
    end = next(actspot.detect("demo")).end + 1
    with actspot.open("demo") as demo, Recorder(path, demo.info) as recorder:
        for frame in demo:
            if frame.time > end:
                break
            recorder.write(frame)
    return path


@pytest.fixture(scope="module")
def events(recording):
    found = list(actspot.detect(recording))
    assert found
    return found


@pytest.fixture(autouse=True)
def laid_out(folder, recording):
    Path("recordings").mkdir()
    for name in ("clip.mkv", "recordings/a.mkv", "recordings/é.mkv"):
        shutil.copy(recording, name)


def as_printed(events, *sources):
    return [event_fields(replace(event, source=str(Path(source)))) for source in sources for event in events]


def test_the_command_prints_what_python_finds(events):
    done = run([*REAL, "detect", "clip.mkv"])
    assert (done.returncode, json_lines(done.stdout)) == (0, as_printed(events, "clip.mkv"))


def test_watch_tells_of_each_person_and_event_twice(events):
    messages = list(actspot.watch("clip.mkv"))
    kinds = [message.kind for message in messages]
    assert (kinds[0], kinds[-1], kinds.count("entered")) == ("entered", "left", kinds.count("left"))
    told = {message.event.id: message.time for message in messages if message.kind == "detected"}
    assert told == {event.id: event.detected_at for event in events}


def test_options_reach_recognition(events):
    action = events[0].action
    assert {event.action for event in actspot.detect("clip.mkv", actions=action)} == {action}
    assert list(actspot.detect("clip.mkv", zone=(0, 0, 0.01, 0.01))) == []
    for mistake in {"zone": (0.3, 0.7)}, {"people": 1.5}, {"people": 9}, {"rotate": 45}, {"model": "recordings"}:
        with pytest.raises(actspot.ActspotError):
            next(actspot.detect("clip.mkv", **mistake))
    with pytest.raises(TypeError, match="no option named action"):
        next(actspot.detect("clip.mkv", action="wave"))
    with actspot.open("clip.mkv") as plain, actspot.open("clip.mkv", mirrored=True) as mirrored:
        assert np.array_equal(next(iter(plain)).depth[:, ::-1], next(iter(mirrored)).depth)


def test_leaving_the_loop_leaves_no_thread():
    before = set(threading.enumerate())
    for _ in actspot.watch("clip.mkv"):
        assert set(threading.enumerate()) - before
        break
    assert set(threading.enumerate()) <= before


def test_the_examples_of_files(events, capsys):
    for words in commands("events.md"):
        if words[1] == "clip.mkv":
            assert main(words) == 0
    assert f"Person 1: {events[0].action}" in capsys.readouterr().out
    assert list(map(event_fields, actspot.read_events("events.csv"))) == as_printed(events, "clip.mkv")
    assert [label.action for label in actspot.read_events("clip.eaf")] == [event.action for event in events]
    assert events[0].action in Path("summary.csv").read_text("utf-8")
    assert f"score_{events[0].action}" in Path("frames.csv").read_text("utf-8")
    with av.open("annotated.mp4") as video, actspot.open("clip.mkv") as clip:
        assert video.streams.video[0].frames == len(list(clip))


def test_the_examples_of_folders(events):
    for words in commands("events.md", "Folders"):
        if "--cluster" not in words:
            assert main(words) == 0
    both = as_printed(events, "recordings/a.mkv", "recordings/é.mkv")
    assert list(map(event_fields, actspot.read_events("all.csv"))) == both
    assert len(actspot.read_events("results/é.eaf")) == len(events)


def test_the_example_of_a_cluster(events, capsys):
    distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
    Path("recordings/bad.mkv").write_text("no recording")
    words = commands("events.md", "Folders")[-1]
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        assert main([*words[:-1], cluster.scheduler_address]) == 1
    assert "bad.mkv" in capsys.readouterr().err
    both = as_printed(events, "recordings/a.mkv", "recordings/é.mkv")
    assert list(map(event_fields, actspot.read_events("all.csv"))) == both


def test_a_cluster_that_cannot_be_used_is_explained(monkeypatch, capsys):
    pytest.importorskip("distributed", reason="needs the cluster extra")
    words = ["detect", "recordings", "--cluster", f"127.0.0.1:{free_port()}"]
    monkeypatch.setattr("actspot.batch.cluster.CONNECT_SECONDS", 0.2)
    assert main(words) == 1
    assert "No Dask scheduler answers" in capsys.readouterr().err
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert main(words) == 1
    assert "[cluster]" in capsys.readouterr().err


def test_the_examples_of_formats():
    Path("event.jsonl").write_text(blocks("events.md", "json")[0].replace("\n", ""))
    assert actspot.read_events("event.jsonl") == [WAVE]
    Path("labels.csv").write_text(blocks("labels.md", "csv")[0])
    assert [(label.start, label.end) for label in actspot.read_events("labels.csv")] == [(1.2, 3.1), (62.5, 64.0)]


def test_the_python_examples(events, capsys):
    printed = []
    for example in (*blocks("python.md", "python"), *blocks("../README.md", "python")):
        exec(example.replace('"webcam"', '"clip.mkv"'), {})
        printed.append(capsys.readouterr().out)
    with actspot.open("clip.mkv") as clip:
        shape = (clip.info.depth.height, clip.info.depth.width)
    assert f"person 1 did {events[0].action}" in printed[0]
    assert printed[1].split() == [event.action for event in events]
    assert " 1 0." in printed.pop(2)  # the stream: a slot, and a height in the picture
    assert printed[2:4] == [f"{len(events)} events\n", f"{shape} {shape}\n"]
    assert "missing.mkv" in printed[4]
    assert printed[5].startswith(f"1 {events[0].action} ")
