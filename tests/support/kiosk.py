"""Scripted people in front of the kiosk's state machine, and the real kiosk as a process."""

import os
import random
import wave
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import psutil

from actspot.core.records import Event, Message, Pose
from actspot.kiosk.engine.config_checks import load_config, parse_config
from actspot.kiosk.engine.counts import DailyCounts
from actspot.kiosk.engine.state_machine import KioskStateMachine
from actspot.kiosk.engine.view import ControlState, KioskBody
from support.commands import REAL, started
from support.images import write_video
from support.loopback import eventually

_HEIGHTS = (0.25, *(height for height in (0.33, 0.43, 0.53, 0.53, 0.68, 0.83) for _ in range(2)))
_SIDES = (0, *(0.04, -0.04) * 6)
defaults = cache(load_config)


def config_of(text, folder=Path()):
    return parse_config(text, folder)


def config_with(**game):
    return replace(defaults(), game=replace(defaults().game, **game))


def body(id=1, position=0.5, joints_seen=13, turn=0, **fields):
    points = np.column_stack([np.multiply(_SIDES, np.cos(np.radians(turn))) + position, _HEIGHTS]).astype(np.float32)
    return KioskBody(id, Pose(points, np.arange(13) < joints_seen), **fields)


def told(kind, person, action=None, id=1, time=0.0):
    return Message(kind, time, person, action and Event(id, "test", person, action, time, time, time, 1.0))


class Room:
    def __init__(self, config=None):
        self.counts, self.time, self.bodies, self.history = DailyCounts(None), 0.0, [], []
        self.control = ControlState()
        self._state_machine = KioskStateMachine(config or defaults(), self.counts, 4 / 3, random.Random(0))

    def tick(self, *messages):
        self.time += 0.1
        self.view = self._state_machine.update(self.time, self.bodies, messages, self.control)
        self.history.append(self.view)
        return self.view

    def wait(self, seconds):
        return [self.tick() for _ in range(round(seconds * 10))][-1]

    def until(self, phase):
        for _ in range(3000):
            if self.tick().phase == phase:
                return self.view
        raise AssertionError(f"it stayed at {self.view.phase}")

    def do(self, person, action):
        return self.tick(told("detected", person, action))

    def start_game(self, *bodies):
        self.bodies = list(bodies)
        self.until("mirror")
        self.do(bodies[0].id, "wave")
        return self.until("round")


class RunningKiosk:
    def __init__(self, process, folder):
        self.process, self.folder = process, folder

    @property
    def log(self):
        path = self.folder / "kiosk.log"
        return path.read_text("utf-8") if path.exists() else ""

    def worker(self, run):
        """Waits for images to flow for the `run`th time."""
        eventually(lambda: self.log.count("Running on") >= run or self.process.poll() is not None, 240)
        assert self.process.poll() is None, self.log
        return psutil.Process(int(self.log.rpartition("(worker ")[2].partition(")")[0]))


@contextmanager
def running_kiosk(tmp_path, *arguments, command=REAL, **environment):
    environment = os.environ | {"XDG_STATE_HOME": str(tmp_path / "state")} | environment
    environment = {name: value for name, value in environment.items() if value is not None}
    with started([*command, "kiosk", *arguments], env=environment, cwd=tmp_path) as process:
        yield RunningKiosk(process, tmp_path / "state/actspot/kiosk")


def write_media(folder):
    """A green picture, one that is cut short, a sound and a clip."""
    cv2.imwrite(str(folder / "dot.png"), np.full((40, 40, 3), (0, 255, 0), np.uint8))
    (folder / "cut.png").write_bytes((folder / "dot.png").read_bytes()[:60])
    with wave.open(str(folder / "tone.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(np.full(800, 2**14, "<i2").tobytes())
    write_video(folder / "clip.mp4", count=3, size=(64, 48))
