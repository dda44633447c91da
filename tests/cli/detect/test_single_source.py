"""What `actspot detect` does around recognition, which a script stands in for."""

import os
import signal
import sys
from pathlib import Path

import pytest

from actspot.cli.main import main
from actspot.events.files import read_events
from support.commands import SCRIPTED, actions, finish, json_lines, press_ctrl_c, run, started
from support.loopback import OscListener, eventually

DETECT = [*SCRIPTED, "detect"]
on_posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals, terminals, links and limits")


@pytest.fixture(autouse=True)
def clip(folder):
    Path("a.mkv").write_text("wave clap")


def saved(name):
    return [event.action for event in read_events(name)]


def files():
    return sorted(path.name for path in Path().iterdir() if path.name != ".opened")


def test_a_pipe_gets_json_lines_and_nothing_else():
    done = run([*DETECT, "a.mkv"])
    assert (done.returncode, actions(done.stdout), done.stderr) == (0, ["wave", "clap"], "")
    assert json_lines(done.stdout)[1].items() >= {"source": "a.mkv", "start": 0.1, "end": 0.2, "id": 2}.items()


@on_posix
def test_a_terminal_gets_a_table_and_a_progress_bar():
    import termios

    Path("a.mkv").write_text("wave \x1b[2Jclap")
    screens = [os.openpty() for _ in range(2)]
    termios.tcsetwinsize(screens[1][1], (24, 80))
    assert run([*DETECT, "a.mkv"], stdout=screens[0][1], stderr=screens[1][1]).returncode == 0
    table, bar = (os.read(screen, 65536).decode() for screen, _ in screens)
    for end in (end for screen in screens for end in screen):
        os.close(end)
    assert [line.split() for line in table.splitlines()] == [
        ["start", "end", "person", "action", "confidence"],
        ["0.00", "0.10", "1", "wave", "90%"],
        ["0.10", "0.20", "1", "[2Jclap", "90%"],
    ]
    assert "a.mkv   0%|" in bar


@pytest.mark.parametrize("format", ["csv", "eaf"])
def test_other_formats_can_be_printed(format):
    with Path(f"e.{format}").open("wb") as redirected:
        run([*DETECT, "a.mkv", "--format", format], stdout=redirected)
    assert saved(f"e.{format}") == ["wave", "clap"]


@on_posix
def test_ctrl_c_keeps_the_events_so_far_and_the_earlier_files():
    run([*DETECT, "a.mkv", "-o", "e.csv", "--render", "r.mp4"])
    earlier = Path("r.mp4").read_bytes()
    Path("a.mkv").write_text("bow stall jog")
    with started([*DETECT, "a.mkv", "-o", "e.csv", "--render", "r.mp4"]) as process:
        eventually(Path("a.mkv.stalled").exists)
        press_ctrl_c(process)
        done = finish(process)
    assert (done.returncode, saved("e.csv"), saved("e.partial.csv")) == (130, ["wave", "clap"], ["bow"])
    assert Path("r.mp4").read_bytes() == earlier
    assert "e.partial.csv" in done.stderr
    assert files() == ["a.mkv", "a.mkv.stalled", "e.csv", "e.partial.csv", "r.mp4", "r.partial.mp4"]


@pytest.mark.parametrize(
    ("ending", "status", "name"), [("SIGINT", 0, "e.csv"), ("SIGTERM", 0, "e.csv"), ("SIGKILL", -9, "e.so-far.jsonl")]
)
@on_posix
def test_a_camera_runs_until_it_is_stopped_and_loses_nothing(ending, status, name):
    Path("webcam.script").write_text("wave stall")
    with started([*DETECT, "webcam", "-o", "e.csv"]) as process:
        eventually(Path("webcam.stalled").exists)
        process.send_signal(getattr(signal, ending))
        assert finish(process).returncode == status
    assert saved(name) == ["wave"]
    assert [file for file in files() if file.startswith("e.")] == [name]


def test_a_file_that_fails_half_way_keeps_its_events():
    Path("a.mkv").write_text("wave fail")
    done = run([*DETECT, "a.mkv", "-o", "e.csv"])
    assert (done.returncode, done.stderr, saved("e.csv")) == (1, "actspot: a.mkv: the rest is unreadable.\n", ["wave"])


def test_a_closed_pipe_ends_the_run_with_one_line():
    Path("webcam.script").write_text("wave")
    with started([*DETECT, "webcam"]) as process:
        assert actions(process.stdout.readline()) == ["wave"]
        process.stdout.close()
        assert process.wait(60) == 141
        assert process.stderr.read().splitlines()[1:] == [
            "actspot: Stopped, because the program that was reading the output closed it."
        ]


def with_room_for(size):
    import resource

    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@on_posix
def test_a_full_disk_leaves_the_earlier_file_and_prints_the_events():
    Path("a.mkv").write_text("wave " * 100)
    Path("e.csv").write_text("earlier")
    done = run([*DETECT, "a.mkv", "-o", "e.csv"], preexec_fn=with_room_for(1000))
    assert (done.returncode, actions(done.stdout), Path("e.csv").read_text()) == (1, ["wave"] * 100, "earlier")
    assert done.stderr.startswith("actspot: Cannot write e.csv: File too large.")
    assert files() == ["a.mkv", "e.csv"]


@pytest.mark.parametrize(("option", "name"), [("--render", "r.mp4"), ("--frames", "f.csv")])
@on_posix
def test_a_disk_that_fills_with_frames_is_reported_and_keeps_the_events(option, name):
    Path("a.mkv").write_text("wave " * 100)
    done = run([*DETECT, "a.mkv", option, name], preexec_fn=with_room_for(1000))
    assert (done.returncode, len(done.stderr.splitlines()), files()) == (1, 1, ["a.mkv"])
    assert f"{name}: File too large" in done.stderr
    assert actions(done.stdout) == ["wave"] * 100


def test_a_camera_keeps_its_frames_when_it_is_killed():
    Path("webcam.script").write_text("wave clap stall")
    with started([*DETECT, "webcam", "--frames", "f.csv"]):
        eventually(Path("webcam.stalled").exists)
    run([*DETECT, "a.mkv", "--frames", "f.csv"])
    assert len(Path("f.partial.csv").read_text("utf-8").splitlines()) >= 3


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_standard_output_is_one_line():
    with Path("/dev/full").open("wb") as full:
        done = run([*DETECT, "a.mkv"], stdout=full)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "standard output: No space left" in done.stderr


@on_posix
def test_a_named_pipe_is_written_to_and_not_replaced():
    os.mkfifo("pipe")
    with started([*DETECT, "a.mkv", "-o", "pipe"]) as process:
        assert actions(Path("pipe").read_text()) == ["wave", "clap"]
        assert finish(process).returncode == 0
    assert Path("pipe").is_fifo()


def test_each_event_of_a_file_gives_one_trigger():
    with OscListener() as listener:
        run([*DETECT, "a.mkv", "--osc", listener.port])
        heard = [listener.next()[:2] for _ in range(4)]
    assert [action for address, action in heard if address == "/actspot/detected"] == ["wave", "clap"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("a.mkv -o a.mkv --format csv", "a.mkv"),
        pytest.param("a.mkv -o link.csv", "also an input", marks=on_posix),
        ("a.mkv --summary twin.csv", "also an input"),
        ("b.mp4 --render ./b.mp4", "also an input"),
        ("--render b.mp4 a.mkv", "did not render"),
        ("a.mkv -o b.mp4 --format csv", "use --render"),
        ("a.mkv -o e.csv --frames e.csv", "another output"),
        ("a.mkv -o nowhere/e.csv", "Cannot write nowhere/e.csv"),
        ("a.mkv -o b.mp4/e.csv", "Cannot write b.mp4/e.csv"),
        ("a.mkv -o e.xlsx", ".jsonl, .csv, .eaf or .srt"),
        ("a.mkv --frames f.txt", ".csv or .jsonl"),
        ("a.mkv --render r.avi", ".mp4"),
        ("a.mkv b.mp4 -o e.eaf", "-o FOLDER/"),
        ("a.mkv b.mp4 --render r.mp4", "a folder"),
        ("a.mkv b.mp4 --osc 9000", "single file or camera"),
        ("a.mkv webcam", "only source"),
        ("a.mkv --actions wave,wav", "no action named wav"),
        ("a.mkv --actions wave --key clap=space", "key is set for clap"),
        ("a.mkv --people 99", "from 1 to 8"),
        ("a.mkv --zone 1,0,0,1", "zone must be"),
        ("missing.mkv -o earlier.csv", "missing.mkv does not exist"),
        ("b.mp4 -o earlier.csv", "b.mp4"),
        ("empty", "holds no recordings"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(words, cause, capsys):
    def contents():
        return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}

    Path("b.mp4").write_text("a user's")
    Path("earlier.csv").write_text("earlier")
    if "link.csv" in words:
        Path("link.csv").symlink_to("a.mkv")
    Path("twin.csv").hardlink_to("a.mkv")
    Path("empty").mkdir()
    before = contents()
    assert main(["detect", *words.split()]) == 1
    out, err = capsys.readouterr()
    assert (out, len(err.splitlines()), contents()) == ("", 1, before)
    assert cause in err.replace(os.sep, "/")
