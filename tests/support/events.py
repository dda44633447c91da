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


def check_promises(messages):
    """Whatever began has ended, once, while its person was there, and no event's id was used twice."""
    events, present, ongoing = set(), set(), {}
    for message in messages:
        if message.kind == "entered":
            assert message.person not in present
            present.add(message.person)
        elif message.kind == "detected":
            assert message.event.id not in events and message.event.person == message.person in present
            events.add(message.event.id)
            ongoing[message.event.id] = message.person, message.event.action
        elif message.kind == "ended":
            assert ongoing.pop(message.event.id) == (message.person, message.event.action)
        else:
            assert message.person not in [person for person, _ in ongoing.values()]
            present.remove(message.person)
    assert not present and not ongoing
