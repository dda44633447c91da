"""Recognise human actions in real time, from a depth camera, a webcam or a recording."""

import importlib
import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from actspot.api import detect, open, stream, watch
    from actspot.core.errors import ActspotError
    from actspot.core.records import Box, Event, Frame, Message
    from actspot.events.files import read_events, write_events
    from actspot.features.edmm import dmm, edmm
    from actspot.kinematics.angles import JointAngles
    from actspot.kinematics.repetitions import Repetition
    from actspot.study.api import angles, measure, open_study
    from actspot.study.folder import Study
    from actspot.triggers.stream import Measurement, TrackedBody

# ONNX Runtime starts an uploader of usage data as it is imported, which its disable_telemetry_events() does not stop.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

if sys.version_info < (3, 12):  # from then on, None is immortal
    # PyAV 19 drops references to None with every frame, and makes up for it by adding 2**61 to the count. PySide 6.12
    # sees only the low 32 bits, and aborts Python when they reach zero, after minutes of video. These last for months.
    import ctypes

    ctypes.c_ssize_t.from_address(id(None)).value = 2**61 + 0xE000_0000

__all__ = [
    "ActspotError",
    "Box",
    "Event",
    "Frame",
    "JointAngles",
    "Measurement",
    "Message",
    "Repetition",
    "Study",
    "TrackedBody",
    "angles",
    "detect",
    "dmm",
    "edmm",
    "measure",
    "open",
    "open_study",
    "read_events",
    "stream",
    "watch",
    "write_events",
]

# Each name is imported on first use, so that the command starts at once.
_EXPORTS = {
    "api": ("detect", "open", "stream", "watch"),
    "triggers.stream": ("Measurement", "TrackedBody"),
    "study.api": ("angles", "measure", "open_study"),
    "study.folder": ("Study",),
    "kinematics.angles": ("JointAngles",),
    "kinematics.repetitions": ("Repetition",),
    "core.errors": ("ActspotError",),
    "features.edmm": ("dmm", "edmm"),
    "events.files": ("read_events", "write_events"),
    "core.records": ("Box", "Event", "Frame", "Message"),
}

if not TYPE_CHECKING:  # a type checker that saw this would accept any misspelt name

    def __getattr__(name: str) -> object:
        for module, names in _EXPORTS.items():
            if name in names:
                return getattr(importlib.import_module(f"actspot.{module}"), name)
        raise AttributeError(f"module 'actspot' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
