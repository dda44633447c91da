"""The worker, on a thread of this process, with scripted cameras."""

import threading
from contextlib import contextmanager
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from actspot.core.errors import ActspotError
from actspot.core.intrinsics import Intrinsics
from actspot.core.records import Frame
from actspot.kiosk.engine import worker
from actspot.kiosk.engine.view import KioskView, WorkerInstruction
from actspot.sources.base import SourceInfo, StreamInfo
from actspot.sources.cameras.device import CameraInfo
from actspot.sources.cameras.live import LiveSource
from support.fake_cameras import QUICK, ScriptedDevice
from support.kiosk import defaults
from support.loopback import eventually


class DepthCamera(ScriptedDevice):
    listed = time = 0

    def connect(self):
        super().connect()
        return SourceInfo("kinect:0", "kinect", True, None, StreamInfo(64, 48, 30), None)

    def read(self):
        threading.Event().wait(0.02)
        if not self.present:
            raise ActspotError("It was unplugged.")
        self.time += 0.1
        return Frame(
            self.time, lambda: np.full((48, 64), 3000, np.uint16), intrinsics=Intrinsics(64, 48, 50, 50, 32, 24)
        )


@pytest.fixture
def camera(monkeypatch):
    camera = DepthCamera()
    camera.present = False
    monkeypatch.setattr(worker, "open_source", lambda *_: LiveSource(camera, QUICK))
    monkeypatch.setattr(
        worker, "find_cameras", lambda: [CameraInfo("kinect:0", "K")] * (camera.present or camera.listed)
    )
    for name in ("_HEARTBEAT", "_RETRY", "_SEARCH"):
        monkeypatch.setattr(worker, name, 0.02)
    return camera


@contextmanager
def working(source, folder):
    sent = []
    parent = SimpleNamespace(
        instruction=WorkerInstruction(source),
        instructed=threading.Event(),
        stopping=threading.Event(),
        send=sent.append,
    )
    parent.instructed.set()
    job = worker.KioskWorker(parent, replace(defaults(), source=source), folder, worker.open_kiosk_source)
    thread = threading.Thread(target=job.run)
    thread.start()
    try:
        yield sent
    finally:
        parent.stopping.set()
        job._interrupt.set()
        thread.join()


def shows(sent, phase, stand_in=None):
    start = len(sent)
    views = lambda: (item for item in sent[start:] if isinstance(item, KioskView))  # noqa: E731
    return eventually(lambda: next((v for v in views() if (v.phase, v.stand_in) == (phase, stand_in)), None), 240)


def test_a_configured_camera_is_waited_for_and_never_replaced(camera, tmp_path):
    with working("kinect", tmp_path) as sent:
        assert shows(sent, "waiting").reason == "It is not connected."
        for _ in range(2):
            camera.present = True
            shows(sent, "attract")
            camera.present = False
            shows(sent, "waiting")
    assert not any(item.stand_in for item in sent if isinstance(item, KioskView))


def test_with_none_configured_the_demo_plays_until_a_camera_comes_and_never_again(camera, tmp_path):
    with working("", tmp_path) as sent:
        shows(sent, "attract", "demo")
        camera.present = True
        shows(sent, "attract")
        camera.present, start = False, len(sent)
        shows(sent, "waiting")
    assert "kinect:0" in sent
    assert not any(item.stand_in for item in sent[start:] if isinstance(item, KioskView))


def test_a_camera_that_is_back_but_dead_is_given_up_for_a_fresh_worker(camera, tmp_path, monkeypatch, caplog):
    camera.present = True
    with working("kinect", tmp_path) as sent:
        shows(sent, "attract")
        monkeypatch.setattr(worker, "_STUCK", 0.1)
        camera.present, camera.listed = False, True
        eventually(lambda: "gives no pictures" in caplog.text)
        eventually(lambda: "actspot-heartbeat" not in [thread.name for thread in threading.enumerate()])
