"""A file's messages for live triggers, sent as playback reaches them."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from math import inf, nextafter
from operator import attrgetter

from actspot.core.records import Event, Message


class MessagePlayback:
    """However playback jumps, each "detected" gets its "ended" and each "entered" its "left". For one thread."""

    def __init__(self, send: Callable[[Message], None]) -> None:
        self._send = send
        self._time = -inf
        self._present: set[int] = set()
        self._going: dict[int, Event] = {}

    def play_to(self, time: float, messages: Sequence[Message], enabled: frozenset[str] | None) -> None:
        first = bisect_left(messages, self._time, key=attrgetter("time"))
        for message in messages[first : bisect_right(messages, time, key=attrgetter("time"))]:
            event = message.event
            if message.kind == "entered":
                self._enter(message)
            elif message.kind == "left":
                if message.person in self._present:
                    self._present.remove(message.person)
                    self._send(message)
            elif event and message.kind == "ended":
                if self._going.pop(event.id, None):
                    self._send(message)
            elif event and (enabled is None or event.action in enabled):
                self._enter(message)
                self._going[event.id] = event
                self._send(message)
        self._time = nextafter(time, inf)

    def jump_to(self, time: float) -> None:
        """What was skipped is not sent."""
        left_at = max(self._time, 0)
        for event in self._going.values():
            self._send(Message("ended", left_at, event.person, event))
        for person in sorted(self._present):
            self._send(Message("left", left_at, person))
        self._time, self._present, self._going = time, set(), {}

    def _enter(self, message: Message) -> None:
        if message.person not in self._present:
            self._present.add(message.person)
            self._send(Message("entered", message.time, message.person))
