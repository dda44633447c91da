"""The app with nothing scripted."""

import json
import os
import signal
import sys
from dataclasses import replace

import numba
import pytest

import actspot
from actspot.core import compiling
from actspot.core.compiling import COMPILING
from actspot.desktop.presenters.session import SourceRequest
from actspot.events.fields import event_fields
from actspot.events.files import read_events
from support.commands import finish, run, started

SHOW_AND_TELL = """
import signal, sys
signal.alarm(180)  # only keeps a failing test from hanging
from actspot.cli.main import main
from actspot.desktop.presenters.meter import FrameRateMeter
FrameRateMeter.painted = lambda meter, scene, now: scene.images and print(scene.info.kind, flush=True)
sys.exit(main(sys.argv[1:]))
"""
SEARCH_AGAIN_AND_AGAIN = """
import threading, time
from actspot.desktop.presenters.source_opener import SourceAccess
for _ in range(6):  # with enough other threads that the stacks of those that end are unmapped
    idlers = [threading.Thread(target=time.sleep, args=(0.3,)) for _ in range(12)]
    threads = [threading.Thread(target=SourceAccess().cameras), *idlers]
    [thread.start() for thread in threads], [thread.join() for thread in threads]
"""


def test_with_no_camera_the_demo_plays_and_gives_the_events_of_detect(start_app, tmp_path):
    user = start_app()
    user.workspace.open(SourceRequest(""))
    user.until(lambda: user.scene.people)
    assert user.scene.simulated
    user.type("Space")
    user.export("Events", tmp_path / "demo.jsonl")
    expected = sorted(actspot.detect("demo"), key=lambda event: event.start)
    assert [event_fields(event) for event in read_events(tmp_path / "demo.jsonl")] == list(map(event_fields, expected))
    user.seek(round(expected[0].end, 1))
    (person,) = user.scene.people
    assert (person.action, person.silhouette.any(), user.page.now.maps.person.edmm.any()) == (expected[0].action, 1, 1)
    with_person = user.page.video_view.grab().toImage()
    user.page.video_view.present(replace(user.scene, people=()))
    assert user.page.video_view.grab().toImage() != with_person


def test_compiling_a_kernel_shows_a_message(user, clip, monkeypatch):
    user.open(clip)
    with monkeypatch.context() as patch:
        patch.setattr(compiling, "_ended", -float("inf"))
        patch.setattr(compiling, "_BETWEEN_KERNELS", 3600)
        numba.njit(lambda: 1)()
        user.window.refresh()
        assert user.scene.busy == COMPILING
    user.until(lambda: not user.scene.busy)


def test_colour_depth_or_both_can_be_shown(start_app, data_folder):
    user = start_app()
    user.open(data_folder / "recordings/real/utd_basketball_rgbd.oni")
    user.seek(user.workspace.file.analysis.people.until)
    assert any(person.pose and person.silhouette is not None for person in user.scene.people)
    for view, streams in (("Depth", ["depth"]), ("Colour", ["color"]), ("Both", ["color", "depth"])):
        user.click(view)
        user.until(lambda streams=streams: all(getattr(user.scene.images, name) is not None for name in streams))
        assert list(user.page.video_view.viewports()) == streams
        user.page.video_view.grab()


@pytest.mark.skipif(sys.platform != "linux", reason="uses signals and XDG_CONFIG_HOME")
def test_the_command_opens_the_window_and_ends_in_good_order(tmp_path):
    environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path)}
    with started([sys.executable, "-c", SHOW_AND_TELL, "demo", "--sensitivity", "0.6"], env=environment) as process:
        assert process.stdout.readline() == "demo\n"
        process.send_signal(signal.SIGTERM)
        assert finish(process).returncode == 0
    assert json.loads((tmp_path / "actspot" / "app.json").read_text()).keys() == {"format", "window"}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_the_command_says_so():
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and "QPA" not in name}
    done = run([sys.executable, "-m", "actspot"], env=bare)
    assert (done.returncode, done.stderr.count("\n"), "no display" in done.stderr) == (1, 1, True)


def test_looking_for_cameras_from_threads_that_end_does_not_crash_openni():
    assert run([sys.executable, "-c", SEARCH_AGAIN_AND_AGAIN]).returncode == 0
