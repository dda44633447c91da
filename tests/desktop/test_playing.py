"""Opening a file and moving about in it."""

import gc
import threading
import weakref

import pytest
from PySide6.QtTest import QTest

from actspot.core.records import Frame
from actspot.desktop.presenters.pipeline_thread import FETCHING
from actspot.desktop.presenters.session import SourceRequest
from actspot.tracking.pose import mediapipe_weights
from support.desktop import LEFT, pause, pick
from support.images import color_number, red_corner, write_video
from support.mkv_files import steady_captures, write_kinect_file
from support.stand_ins import FOUND


def test_a_chosen_file_plays_to_its_end_and_then_again_from_the_start(user, clip):
    with user.answering(pick(clip)):
        user.click("Open a recording…")
    file = user.until(lambda: user.workspace.file)
    user.menu("Play", "Speed", "4\u00d7")
    user.until(lambda: not file.player.playing)
    user.sees(9.9)
    assert (user.actions, user.window.windowTitle()) == (FOUND, "clip.mp4 \u2013 actspot")
    assert dict(user.page.now.counts.counts) == {"wave": 2, "swipe_left": 1}
    user.type("Space")
    user.until(lambda: file.player.playing and user.scene.images.time < 9)


def test_stepping_and_skipping_show_the_very_frames(user, clip):
    user.open(clip)
    for keys, frame in (
        (".", 1),
        ("Right", 51),
        (",", 50),
        (",", 49),
        ("End", 99),
        (".", 99),
        ("Left", 49),
        ("Home", 0),
    ):
        user.type(keys)
        user.sees(frame / 10)
        user.until(lambda keys=keys: keys == "End" or user.workspace.file.position < 10)
        assert color_number(user.scene.images.color) == frame % 25


def test_scrubbing_follows_the_mouse_and_a_click_on_an_event_jumps_to_it(user, clip):
    file = user.open(clip)
    QTest.mousePress(*user.on_timeline(7.25))
    user.sees(7.2)
    viewport, *_, place = user.on_timeline(2.55)
    QTest.mouseMove(viewport, place)
    user.sees(2.5)
    QTest.mouseRelease(*user.on_timeline(2.55))
    user.pick_event(3.6, person=2)
    user.sees(3.0)
    assert file.event_store.selected.action == "swipe_left"
    assert [person.action for person in user.scene.people] == [None, "swipe_left"]
    user.type("Ctrl+Right")
    user.sees(5.0)
    user.type("Ctrl+Left", "Ctrl+Left")
    user.sees(1.0)


def test_the_list_of_events_jumps_too_and_the_scores_follow(user, clip):
    user.open(clip)
    user.tab("Events")
    view = user.page.events.list
    pause(0)
    QTest.mouseClick(view.viewport(), LEFT, pos=view.visualRect(view.model().index(2, 1)).center())
    user.sees(5.0)
    user.tab("Now")
    user.seek(5.7)
    assert (user.page.now.doing.text(), user.page.now.scores.scores[0]) == ("Wave", ("wave", 0.9))


def test_a_zoomed_timeline_keeps_the_playhead_in_sight(user, clip):
    user.open(clip)
    user.type("Ctrl+=", "Ctrl+=")
    user.seek(8)
    window = user.until(lambda: user.page.timeline.timeline_layout.window)
    assert (window.span, window.start <= 8 <= window.end) == (2.5, True)


def test_looping_starts_again_by_itself(user, clip):
    file = user.open(clip)
    user.seek(9.7)
    user.type("Ctrl+L", "Space")
    user.until(lambda: 0.1 < user.scene.images.time < 9)
    assert file.player.playing


def test_playback_does_not_wait_out_a_gap(user, tmp_path):
    file = user.open(write_kinect_file(tmp_path / "a.mkv", steady_captures(2) + steady_captures(2, start=3600 * 10**6)))
    user.type("Space")
    user.until(lambda: file.position > 3600)


def test_playback_waits_for_the_analysis_but_a_seek_does_not(user, clip, recogniser):
    recogniser.hold_at = 0.5
    file = user.open(clip, analysed=False)
    user.type("Space")
    user.until(lambda: user.scene.images.time > 0)  # a busy machine may skip any frame after this one
    pause(0.4)
    assert (file.player.playing, user.scene.images.time < 0.5, user.window.status.work.text()) == (
        True,
        True,
        "Analysing",
    )
    file.player.seek(7)
    user.until(lambda: user.scene.images.time > 7.1)
    assert (user.scene.people, user.scene.busy) == ((), "Analysis has reached 0:00…")
    recogniser.hold_at = 99
    user.until(lambda: user.scene.people and not user.scene.busy)


def test_the_picture_and_a_message_are_there_while_weights_are_fetched(user, clip, monkeypatch):
    arrived = threading.Event()
    pytest.importorskip("mediapipe")
    monkeypatch.setattr(mediapipe_weights, "cached_pose_model", lambda: None)
    monkeypatch.setattr(mediapipe_weights, "ensure_pose_model", lambda: arrived.wait(180))
    user.open(clip, analysed=False)
    user.until(lambda: user.scene.busy == FETCHING)
    user.seek(4)
    arrived.set()
    user.until(lambda: user.scene.people and not user.scene.busy)


def test_a_bad_file_is_explained_and_costs_nothing_of_the_open_one(user, clip, tmp_path):
    file = user.open(clip)
    (bad := tmp_path / "notes.mkv").write_text("not a recording")
    user.drop(bad)
    user.until(lambda: "notes.mkv" in user.notices)
    assert (user.workspace.file, user.actions) == (file, FOUND)
    user.click("Dismiss")
    user.type(".")
    user.sees(0.1)
    assert not user.notices


def test_a_failed_analysis_keeps_its_events_and_the_file_still_plays(user, clip, recogniser):
    recogniser.fail_at = 4.5
    user.open(clip)
    assert (user.notices, user.actions) == ("Recognition has stopped. The networks gave up.", FOUND[:2])
    user.seek(4.3)
    user.type("Space")
    user.until(lambda: user.scene.images.time > 4.7)


def test_a_sideways_or_mirrored_source_can_be_put_right(user, clip):
    user.open(clip)
    user.menu("Recognition", "Turn the source clockwise")
    user.until(lambda: user.scene.images and user.scene.images.color.shape == (160, 120, 3))
    assert red_corner(user.scene.images.color) == "top right"
    user.menu("Recognition", "The source is a mirror image")
    user.until(lambda: user.scene.images and red_corner(user.scene.images.color) == "top left")


def test_the_analysis_of_a_long_file_keeps_no_frames(user, tmp_path):
    def frames_alive():
        gc.collect()
        return sum(type(each) is Frame for each in gc.get_objects())

    before = frames_alive()
    user.open(write_video(tmp_path / "long.mp4", count=1500))
    assert frames_alive() < before + 20
    user.seek(149)
    assert len(user.scene.people) == 2


def test_a_hundred_switches_leave_nothing_behind(user, clip, rig):
    rig.device.present = True
    workspace, sessions = user.workspace, weakref.WeakSet()
    for index, spec in enumerate([clip, "webcam:0", "webcam:0", clip] * 25):
        workspace.open(SourceRequest(str(spec)))
        if index % 5:  # the others are replaced before they have opened
            sessions.add(user.until(lambda: workspace.session))
        if index % 5 > 2:
            user.until(lambda: user.scene.people)
    user.type("Ctrl+W")
    user.until(lambda: gc.collect() is not None and not sessions and not rig.device.open)
    assert not user.notices
