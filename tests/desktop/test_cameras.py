"""A live camera: finding it, the mirror, coaching, recording, unplugging and triggers."""

import errno
import socket

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from actspot.desktop.installation.kiosk_file import settings_of
from actspot.desktop.presenters.advice import Advice
from actspot.desktop.presenters.scene import UNPLUGGED
from actspot.desktop.presenters.session import SourceRequest
from actspot.sources.mkv.writer import MkvWriter
from support.desktop import keys, pick
from support.images import color_image, color_number, jpeg_of, red_corner
from support.loopback import OscListener, free_port
from support.stand_ins import FOUND
from support.stream_servers import PASSWORD, rtsp_camera


def image_on_screen(user):
    image = user.page.video_view.grab(user.page.video_view.viewports()["color"].rect.toRect()).toImage()
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., 2::-1]


def switch_on_osc(user, port):
    with user.answering(keys(str(port), Qt.Key.Key_Return)):
        user.menu("Recognition", "Live triggers")
    opened = []
    user.workspace.tasks.enqueue(lambda: None, opened.append)
    user.until(lambda: opened)


def test_with_no_source_a_camera_opens(start_app, recogniser, rig):
    rig.device.present = True
    user = start_app()
    user.workspace.open(SourceRequest(""))
    user.until(lambda: user.scene.people)
    assert user.window.windowTitle().startswith("Desk camera")
    user.until(lambda: "fps" in user.window.status.speed.text() and "ms latency" in user.window.status.speed.text())


def test_a_camera_that_is_plugged_in_appears_in_the_start_view(user, rig):
    rig.device.present = True
    user.click("Desk camera")
    user.until(lambda: user.scene.images)
    user.type("Ctrl+W")
    user.until(lambda: not rig.device.open)


def test_a_camera_is_shown_as_a_mirror_and_its_events_are_not(user, camera):
    assert red_corner(image_on_screen(user)) == "top right"
    video_view = user.page.video_view
    assert video_view.viewports()["color"].area(user.scene.people[0].box).left() > video_view.width() / 2
    camera.pace = 10
    user.until(lambda: user.actions == FOUND)
    user.type("M")
    assert red_corner(image_on_screen(user)) == "top left"


def test_coaching_says_why_recognition_cannot_work(user, camera, recogniser):
    recogniser.legs = False
    user.until(lambda: user.scene.advice == Advice.NO_LEGS)
    recogniser.in_view = ()
    user.until(lambda: user.scene.advice == Advice.NOBODY)
    recogniser.in_view, recogniser.legs = (1,), True
    user.until(lambda: user.scene.advice is None)


def test_the_picture_goes_on_while_recognition_is_stuck(user, camera, recogniser):
    recogniser.hold_at = 0
    stuck_at = user.scene.images.time
    user.until(lambda: user.scene.images.time > stuck_at + 0.3)


def test_nothing_is_recorded_unless_asked_and_a_recording_shows_and_plays(user, camera, tmp_path):
    (folder := tmp_path / "takes").mkdir()
    with user.answering(pick(folder)):
        user.menu("File", "Folder for recordings")
    assert (list(folder.iterdir()), user.scene.recording) == ([], None)
    for _ in range(2):
        user.workspace.notices.clear()
        user.click("Record")
        user.until(lambda: user.scene.recording.seconds > 0.2 and user.scene.recording.seconds_left)
        user.click("Stop recording")
        user.until(lambda: "Recorded" in user.notices)
    assert (len(list(folder.iterdir())), user.scene.recording) == (2, None)
    user.click("Open")
    user.until(lambda: user.workspace.file and user.scene.images)
    image = user.scene.images.color
    assert (red_corner(image), color_number(image)) == ("top left", 5)


def test_quitting_finishes_the_recording(user, camera, tmp_path, start_app):
    user.workspace.change(recordings_folder=str(tmp_path / "takes"))
    user.type("Ctrl+R")
    user.until(lambda: user.scene.recording.seconds > 0.2)
    user = start_app()
    assert user.open(next((tmp_path / "takes").iterdir())).info.duration > 0.2
    assert not user.notices


def test_a_full_disk_ends_the_recording_and_not_the_picture(user, camera, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    user.workspace.change(recordings_folder=str(tmp_path))
    user.type("Ctrl+R")
    user.until(lambda: user.scene.recording.seconds > 0.1)
    monkeypatch.setattr(MkvWriter, "write", full)
    user.until(lambda: "the disk is full" in user.notices and not user.scene.recording)
    then = user.scene.images.time
    user.until(lambda: user.scene.images.time > then)


def test_an_unplugged_camera_is_waited_for(user, camera):
    for _ in range(10):
        camera.present = False
        user.until(lambda: user.scene.busy == UNPLUGGED and not user.scene.people)
        camera.present = True
        user.until(lambda: user.scene.people and not user.scene.busy)
    camera.present = False
    user.until(lambda: user.scene.busy)
    user.type("Ctrl+W")  # with no thread left waiting


def test_a_setting_reaches_a_running_camera(user, camera, recogniser):
    user.tab("Settings")
    user.page.settings.people.setValue(1)
    user.until(lambda: recogniser.pipeline.options.people == 1)
    user.page.settings.max_distance.setValue(3)
    user.until(lambda: "no depth to go by" in user.notices)
    assert (recogniser.runs, recogniser.pipeline.options.max_distance) == (1, None)


def test_a_camera_triggers_once_for_each_event(user, rig):
    rig.device.present, rig.device.pace = True, 10
    with OscListener() as listener:
        switch_on_osc(user, listener.port)
        assert user.window.status.triggers.text() == "Triggers on: OSC"
        user.window.dialog_actions.open("webcam:0")
        user.until(lambda: user.scene.images and user.scene.images.time > 7 and user.actions == FOUND)
        user.quit()
        assert detected(listener) == FOUND


def test_a_file_triggers_as_it_plays_and_the_next_start_is_silent(user, clip, start_app):
    with OscListener() as listener:
        switch_on_osc(user, listener.port)
        file = user.open(clip)
        user.seek(2.5)
        user.menu("Play", "Speed", "4\u00d7")
        user.type("Space")
        user.until(lambda: not file.player.playing)
        user = start_app()
        assert detected(listener) == FOUND[1:]
        assert (user.workspace.triggers.summary, user.workspace.preferences.osc) == ("", str(listener.port))


def test_triggers_that_cannot_start_say_so_and_stay_off(user):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        with user.answering(keys(Qt.Key.Key_Tab, str(taken.getsockname()[1]), Qt.Key.Key_Return)):
            user.menu("Recognition", "Live triggers")
        user.until(lambda: user.notices.startswith("Triggers are off. Cannot serve the feed"))
    assert user.window.status.triggers.text() == ""


def detected(listener):
    """The actions that were sent. Everyone who entered must have left."""
    actions, present = [], set()
    listener.settimeout(0.2)
    try:
        while True:
            address, *values = listener.next()
            if address.endswith("detected"):
                actions.append(next(value for value in values if isinstance(value, str)))
            elif address.endswith(("entered", "left")):
                present ^= {values[0]}
    except TimeoutError:
        assert not present
        return actions


def test_a_network_cameras_password_is_sent_but_never_shown_or_remembered(user, tmp_path):
    tab = Qt.Key.Key_Tab
    with rtsp_camera(tmp_path, port := free_port()):
        with user.answering(keys(f"127.0.0.1:{port}/cam", tab, "viewer", tab, PASSWORD, Qt.Key.Key_Return)):
            user.menu("File", "Open a network camera")
        user.until(lambda: user.scene.images)
    assert user.window.windowTitle().startswith(f"rtsp://127.0.0.1:{port}/cam")
    shown = [label.text() for label in user.window.findChildren(QLabel)]
    assert "s3cret" not in f"{shown}{user.workspace.preferences}"


def test_a_folder_of_pictures_opens_and_can_loop_as_a_camera(user, tmp_path):
    (folder := tmp_path / "take").mkdir()
    for number in range(5):
        (folder / f"{number}.jpg").write_bytes(jpeg_of(color_image(number)))
    with user.answering(pick(folder)):
        user.menu("File", "Open a folder of pictures")
    user.until(lambda: user.workspace.file)
    user.menu("File", "Loop this recording as a camera")
    user.until(lambda: user.workspace.camera and user.scene.images)
    assert user.workspace.preferences.recent == (str(folder),)
    assert settings_of(user.workspace)["source"] == folder  # as a recording, which never replaces an exhibit's camera
