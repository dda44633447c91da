"""A scripted recogniser and scripted cameras, so that the app's tests do not depend on a model's accuracy."""

import threading
import time
from contextlib import closing, nullcontext

import numpy as np

from actspot.core.errors import ActspotError
from actspot.core.records import Box, Event, Frame, FrameResult, Message, Person, Pose
from actspot.desktop.presenters.source_opener import SourceAccess
from actspot.sources.cameras.device import CameraInfo
from actspot.sources.cameras.live import LiveSource
from actspot.sources.capture import capture
from support.fake_cameras import QUICK, ScriptedDevice
from support.images import color_image

# Person, action, start, end, and the least sensitivity that finds it. Each is detected halfway.
SCRIPT = (
    (1, "wave", 1.0, 2.0, 0),
    (2, "swipe_left", 3.0, 4.0, 0),
    (1, "wave", 5.0, 6.0, 0),
    (1, "clap", 8.0, 9.0, 0.7),
)
FOUND = ["wave", "swipe_left", "wave"]
_STANDING = [
    (0, 0.2),
    *((side * x, y) for x, y in ((5, 0.3), (7, 0.4), (8, 0.5), (3, 0.55), (3, 0.7), (3, 0.9)) for side in (1, -1)),
]


def person(number=1, action_count=1, legs=True, **changes):
    centre = 0.25 + 0.5 * (number - 1)
    points = np.array([(centre + x / 100, y) for x, y in _STANDING], np.float32)
    pose = Pose(points, np.arange(13) < (13 if legs else 9))
    box = Box(centre - 0.1, 0.15, centre + 0.1, 0.95)
    return Person(number, box, np.zeros(action_count, np.float32), **{"pose": pose} | changes)


class Recogniser:
    """Call it in place of `Pipeline`. A test can hold it at a time, make it fail, and say who is in view."""

    def __init__(self):
        self.runs = 0
        self.hold_at = self.fail_at = float("inf")
        self.in_view, self.legs = (1, 2), True
        self.pipeline = None

    def __call__(self, info, model, options):
        self.runs += 1
        self.pipeline = _Pipeline(self, info, model, options)
        return nullcontext(self.pipeline)


class _Pipeline:
    def __init__(self, script, info, model, options):
        self.script, self.info, self.options = script, info, options
        self.names = [action.name for action in model.actions]
        self.going, self.done, self.present = {}, set(), set()

    def run(self, source, cancel):
        frame = None
        with closing(capture(source, cancel)) as frames:
            for frame in frames:
                while frame.time >= self.script.hold_at and not cancel.wait(0.005):
                    pass
                if frame.time >= self.script.fail_at:
                    raise ActspotError("The networks gave up.")
                messages = self.messages(frame.time, self.script.in_view)
                yield FrameResult(frame, tuple(map(self.person, sorted(self.present))), messages, True)
        if frame:
            yield FrameResult(frame, (), self.messages(frame.time, ()), False)

    def person(self, number):
        event = next((event for event in self.going.values() if event.person == number), None)
        found = person(number, len(self.names), self.script.legs, action=event and event.action)
        if event:
            found.scores[self.names.index(event.action)] = 0.9
        return found

    def messages(self, now, in_view):
        messages = [Message("entered", now, number) for number in in_view if number not in self.present]
        for index, (number, action, start, end, least) in enumerate(SCRIPT):
            wanted = self.options.sensitivity >= least and action in (self.options.actions or self.names)
            if wanted and number in in_view and index not in self.done and now >= (start + end) / 2:
                self.done.add(index)
                self.going[index] = Event(len(self.done), self.info.name, number, action, start, end, now, 0.9)
                messages.append(Message("detected", now, number, self.going[index]))
            if index in self.going and (now >= end or number not in in_view):
                messages.append(Message("ended", now, number, self.going.pop(index)))
        messages += [Message("left", now, number) for number in self.present if number not in in_view]
        self.present = set(in_view)
        return tuple(messages)


class SteadyDevice(ScriptedDevice):
    """Sends images for as long as it is present. Its clock runs `pace` times as fast as the real one."""

    def __init__(self):
        super().__init__()
        self.stamp, self.pace = 0.0, 1
        self._in_use = threading.Lock()

    def connect(self):
        info = super().connect()
        assert self._in_use.acquire(blocking=False), "the camera was opened twice"
        return info

    def read(self):
        time.sleep(0.02)
        if not self.present:
            raise ActspotError("It is unplugged.")
        self.stamp += 0.02 * self.pace
        return Frame(self.stamp, load_color=lambda: color_image(5))

    def disconnect(self):
        if self.open:
            self._in_use.release()
        super().disconnect()


class Rig(SourceAccess):
    """Real files, and one webcam that a test can plug in."""

    def __init__(self):
        self.device, self.name = SteadyDevice(), "Desk camera"
        self.device.present = False

    def open(self, request):
        return LiveSource(self.device, QUICK) if request.spec == "webcam:0" else super().open(request)

    def cameras(self):
        return [CameraInfo("webcam:0", self.name)] if self.device.present else []
