"""The actspot command, with recognition replaced by a script, to test what happens around it.

A "recording" is a text file with a word for each frame: an action that is done in it, or a mishap. `fail` raises,
`crash` kills the process, and `stall` makes a file named as the recording plus ".stalled" and waits to be cancelled.
The webcam repeats the words in the file `webcam.script` for ever.
"""

import itertools
import logging
import os
import sys
import threading
import time
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from actspot.core.errors import ActspotError
from actspot.core.records import Box, Event, Frame, FrameResult, Message, Person
from actspot.sources import opening
from actspot.sources.base import SourceInfo, StreamInfo

STEP = 0.1


def open_script(name, *_):
    live = name == "webcam"
    path = Path("webcam.script" if live else name)
    if not path.exists():
        raise ActspotError(f"{name} does not exist.")
    words = path.read_text().split()
    with path.with_name(".opened").open("a") as opened:
        print(path.name, file=opened)
    info = SourceInfo(name, "video", live, None if live else len(words) * STEP, None, StreamInfo(64, 48, 1 / STEP))
    source = SimpleNamespace(info=info, words=itertools.cycle(words) if live else words)
    pipeline = ScriptedPipeline(info, SimpleNamespace(actions=()))
    source.frames_until = lambda stop: (result.frame for result in pipeline.run(source, stop))  # for `record`
    return nullcontext(source)


class ScriptedPipeline(nullcontext):
    def __init__(self, info, model, *_):
        super().__init__(self)
        self.name = info.name
        self.person = Person(1, Box(0.2, 0.2, 0.8, 0.8), np.zeros(len(model.actions), np.float32))

    def run(self, source, cancel=None, images=False):
        cancel = cancel or threading.Event()
        for index, word in enumerate(source.words):
            time.sleep(STEP if source.info.live else 0)
            if word == "fail":
                raise ActspotError("the rest is unreadable.")
            if word == "crash":
                os._exit(1)
            if word == "stall":
                Path(f"{self.name}.stalled").touch()
                while not cancel.is_set():
                    time.sleep(0.01)
                    yield self.result(index, ())
            if cancel.is_set():
                return
            if word == "notice":
                logging.getLogger("actspot").warning("%s is cut short.", self.name)
                continue
            event = Event(index + 1, self.name, 1, word, index * STEP, (index + 1) * STEP, index * STEP, 0.9)
            yield self.result(index, [Message(kind, index * STEP, 1, event) for kind in ("detected", "ended")])

    def result(self, index, messages):
        frame = Frame(index * STEP, load_color=lambda: np.zeros((48, 64, 3), np.uint8))
        return FrameResult(frame, (self.person,), tuple(messages), True)


if __name__ in ("__main__", "__mp_main__"):  # the second in a batch's workers
    opening.open_source = open_script
    sys.modules["actspot.pipeline.loop"] = SimpleNamespace(Pipeline=ScriptedPipeline)

if __name__ == "__main__":
    from actspot.cli.main import main

    sys.exit(main())
