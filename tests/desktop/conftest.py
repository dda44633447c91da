import sys
import threading

import pytest
from PySide6.QtWidgets import QApplication

from actspot.core.errors import ActspotError
from actspot.desktop.presenters import notices
from actspot.drawing.application import application
from actspot.pipeline import loop
from actspot.study.review import ReviewFile
from actspot.tracking.pose import mediapipe_weights
from support.desktop import User
from support.images import write_video
from support.stand_ins import Recogniser, Rig


@pytest.fixture(autouse=True)
def no_thread_is_left():
    before = set(threading.enumerate())
    yield
    assert [thread.name for thread in set(threading.enumerate()) - before] == []


@pytest.fixture
def rig():
    return Rig()


@pytest.fixture
def recogniser(monkeypatch, tmp_path):
    monkeypatch.setattr(loop, "Pipeline", scripted := Recogniser())
    monkeypatch.setattr(mediapipe_weights, "cached_pose_model", lambda: tmp_path / "unused.task")
    return scripted


@pytest.fixture
def start_app(qtbot, tmp_path, rig, no_thread_is_left, monkeypatch):
    """Each call starts the app again, with the same settings file. `qtbot` fails a test on an exception in a slot."""
    users, interval = [], sys.getswitchinterval()
    application()
    monkeypatch.setattr(notices, "SHOWN_SECONDS", float("inf"))  # or a busy machine could miss one

    def start(launch=None):
        for user in users:
            user.quit()
        users.append(User(tmp_path / "settings" / "app.json", rig, launch))
        return users[-1]

    yield start
    for user in users:
        user.quit()
    sys.setswitchinterval(interval)
    assert QApplication.topLevelWidgets() == []


@pytest.fixture
def user(start_app, recogniser):
    return start_app()


@pytest.fixture
def clip(tmp_path):
    """Ten seconds at ten frames a second."""
    return write_video(tmp_path / "clip.mp4", count=100, size=(160, 120))


@pytest.fixture
def camera(user, rig):
    rig.device.present = True
    user.window.dialog_actions.open("webcam:0")
    user.until(lambda: user.scene.people)
    return rig.device


@pytest.fixture
def read_only(monkeypatch):
    """No review can be saved. Permissions would not do, since they do not bind an administrator."""

    def refuse(file, *_):
        raise ActspotError(f"Cannot write {file.path}: Read-only file system. Choose a place that is writable.")

    monkeypatch.setattr(ReviewFile, "write", refuse)
