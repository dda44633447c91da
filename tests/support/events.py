"""Events and messages to test with."""

from dataclasses import replace

from actspot.core.records import Box, Event, Message

WAVE = Event(1, "a.mkv", 1, "wave", 1.2, 3.1, 2.0, 0.97, Box(0.25, 0.1, 0.5, 0.9), ("depth", "pose"))


def event(**changes):
    return replace(WAVE, **changes)


def visit(action="wave"):
    """All the messages about someone who comes, does one action, and goes."""
    done = event(action=action)
    return [
        Message("entered", 0.5, 1),
        Message("detected", 2.0, 1, done),
        Message("ended", 3.2, 1, done),
        Message("left", 4.0, 1),
    ]
