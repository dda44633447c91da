"""Live messages to other programs. Every receiver has a thread of its own, so that none can stall recognition."""

import logging
import queue
import re
import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Protocol, Self

from actspot.core.errors import ActspotError
from actspot.core.records import Frame, FrameResult, Message, Person
from actspot.triggers.keys import KeyPresser, parse_chord
from actspot.triggers.packets import GameState, Heartbeat, Packet
from actspot.triggers.sequencer import MessageSequencer
from actspot.triggers.stream import BodyStream

BACKLOG = 256  # messages that may wait for a stuck receiver; later ones are dropped
STREAM_BACKLOG = 8
CLOSE_SECONDS = 2.0
HEARTBEAT_SECONDS = 1.0
_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://[^/?#\s]*|null")

log = logging.getLogger("actspot")


@dataclass(frozen=True)
class TriggerSettings:
    """Where live messages go. By default they go nowhere."""

    osc: str | None = None  # "[HOST:]PORT" to send to, or several with commas between
    websocket: str | None = None  # the same, to listen on
    origins: tuple[str, ...] = ()  # sites whose pages may read the feed, besides this machine's
    keys: Mapping[str, str] = field(default_factory=dict)  # action to key, such as {"swipe_left": "ctrl+right"}
    stream: bool = False  # OSC and the WebSocket feed also carry each person at every measurement

    @property
    def enabled(self) -> bool:
        return bool(self.osc or self.websocket or self.keys)

    def check(self) -> None:
        """Refuse what is misspelt, without opening anything."""
        for address, use in ((self.osc, "OSC"), (self.websocket, "WebSocket")):
            parse_addresses(address, use)
        for origin in self.origins:
            parse_origin(origin)
        for key in self.keys.values():
            parse_chord(key)
        if self.stream and not (self.osc or self.websocket):
            raise ActspotError("The stream has nowhere to go. Give an OSC or a WebSocket address too.")

    def check_actions(self, known: Collection[str]) -> None:
        """A key for a misspelt or disabled action would never be pressed."""
        if unknown := [action for action in self.keys if action not in known]:
            raise ActspotError(f"A key is set for {unknown[0]}, which is not one of: {', '.join(sorted(known))}.")


class TriggerError(ActspotError):
    """A receiver that cannot be opened. `setting` is the field of `TriggerSettings` that asked for it."""

    setting = ""


class Receiver(Protocol):
    """One way out for messages. It is used on one thread at a time."""

    name: str

    def deliver(self, packet: Packet) -> None: ...

    def close(self) -> None: ...


class Triggers:
    """Sends results to all the receivers that the settings ask for. No method but `close` waits; any thread may call.

    Give successive ones the same `sequencer`, so that ids go on. `on_message` is told of each message that is sent.
    """

    def __init__(
        self,
        settings: TriggerSettings,
        sequencer: MessageSequencer | None = None,
        on_message: Callable[[Message], object] = lambda _: None,
    ) -> None:
        self._on_message = on_message
        self._in_view: tuple[Person, ...] = ()
        self._stream = BodyStream() if settings.stream else None
        self._time, self._live = 0.0, False
        self._game: GameState | None = None
        self._closing = threading.Event()
        self._sequencer = sequencer or MessageSequencer()
        self._senders: list[SenderThread] = []
        self._lock = threading.Lock()
        with ExitStack() as self._open:
            if settings.osc:
                from actspot.triggers.osc import OscSender

                with _opening("osc"):
                    for host, port in parse_addresses(settings.osc, "OSC"):
                        self._add(OscSender(host, port))
            if settings.websocket:
                from actspot.triggers.websocket_feed import WebSocketFeed

                with _opening("websocket"):
                    origins = set(map(parse_origin, settings.origins))
                    for host, port in parse_addresses(settings.websocket, "WebSocket"):
                        self._add(WebSocketFeed(host, port, origins, sample_page=settings.stream))
            if settings.keys:
                with _opening("keys"):
                    self._add(KeyPresser(settings.keys))
            if settings.stream:
                heartbeat = threading.Thread(target=self._send_heartbeats, name="actspot heartbeat", daemon=True)
                heartbeat.start()
                self._open.callback(heartbeat.join)
            self._open = self._open.pop_all()

    def publish(self, result: FrameResult, actions: Sequence[str] = (), run: object = None) -> None:
        """`actions` are the names of people's scores. `run` stands for whatever numbered the result's people."""
        with self._lock:
            if self._senders:
                self._live, self._in_view = True, result.people
                self._send_result(self._sequencer.push(result, run), actions)

    def inject(self, messages: Sequence[Message], actions: Sequence[str] = ()) -> None:
        """Send made-up messages now, as part of the present run, which must not use their ids."""
        with self._lock:
            if self._senders:
                now = self._time
                events = (m.event and replace(m.event, start=now, end=now, detected_at=now) for m in messages)
                timed = tuple(replace(m, time=now, event=event) for m, event in zip(messages, events, strict=True))
                result = FrameResult(Frame(now), self._in_view, timed, False)
                self._send_result(self._sequencer.push(result, self._sequencer.run), actions)

    def publish_game(self, game: GameState) -> None:
        """It is sent if it has changed. Its players are numbered as in the last result."""
        with self._lock:
            players = tuple(map(self._sequencer.person_id, game.players))
            game = replace(game, time=self._time, players=players)
            if not self._game or game != replace(self._game, time=game.time):
                self._game = game
                self._send(game)

    def interrupt(self, run: object = None) -> None:
        """End all that `run` began."""
        with self._lock:
            if self._senders and run is self._sequencer.run:
                self._send_result(self._sequencer.finish())

    def close(self) -> None:
        """Ends all that is open, and delivers what is still waiting, for a few seconds at most."""
        with self._lock:
            if self._senders:
                self._send_result(self._sequencer.finish())
            self._senders = []
        self._closing.set()
        self._open.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _add(self, receiver: Receiver) -> None:
        sender = SenderThread(receiver)
        self._senders.append(sender)
        self._open.callback(sender.close)

    def _send_result(self, result: FrameResult, actions: Sequence[str] = ()) -> None:
        self._time = result.frame.time
        for message in result.messages:
            self._send(message)
            self._on_message(message)
        if self._stream and (measurement := self._stream.measure(result, actions)):
            self._send(measurement)

    def _send_heartbeats(self) -> None:
        beats = count(1)
        while not self._closing.wait(HEARTBEAT_SECONDS):
            with self._lock:
                self._send(Heartbeat(self._time, next(beats), self._live))
                self._live = False

    def _send(self, packet: Packet) -> None:
        for sender in self._senders:
            sender.send(packet)


@contextmanager
def _opening(setting: str) -> Iterator[None]:
    try:
        yield
    except ActspotError as cause:
        error = TriggerError(str(cause))
        error.setting = setting
        raise error from cause


class SenderThread:
    """Carries messages to one receiver, in order, and logs one warning for each run of failures."""

    def __init__(self, receiver: Receiver) -> None:
        self._receiver = receiver
        self._waiting: queue.Queue[Packet | None] = queue.Queue(BACKLOG)
        self._failing = False
        self._thread = threading.Thread(target=self._deliver, name=f"actspot {receiver.name}", daemon=True)
        self._thread.start()

    def send(self, packet: Packet) -> None:
        if not isinstance(packet, Message | GameState) and self._waiting.qsize() > STREAM_BACKLOG:
            return  # a late measurement is of no use, and must not crowd out a trigger
        try:
            self._waiting.put_nowait(packet)
        except queue.Full:
            self._report("it is not keeping up")

    def close(self) -> None:
        with suppress(queue.Full):
            self._waiting.put(None, timeout=CLOSE_SECONDS)
            self._thread.join(CLOSE_SECONDS)

    def _deliver(self) -> None:
        while (packet := self._waiting.get()) is not None:
            try:
                self._receiver.deliver(packet)
                self._failing = False
            except Exception as error:  # one failure must not stop later messages
                self._report(str(error))
        self._receiver.close()

    def _report(self, reason: str) -> None:
        if not self._failing:
            self._failing = True
            log.warning("%s is missing messages: %s. Recognition goes on.", self._receiver.name, reason)


def parse_addresses(text: str | None, use: str) -> list[tuple[str, int]]:
    """Each once, from such as "9000, 192.168.1.20:7000"."""
    return list(dict.fromkeys(parse_address(part.strip(), use) for part in (text or "").split(",") if part.strip()))


def parse_address(text: str, use: str) -> tuple[str, int]:
    host, _, port = map(str.strip, str(text).rpartition(":"))
    if "/" in host or not (port.isdecimal() and 0 < int(port) < 1 << 16):
        raise ActspotError(f"The {use} address is {text}. Give PORT or HOST:PORT, such as 9000 or 127.0.0.1:9000.")
    return host.strip("[]") or "127.0.0.1", int(port)


def parse_origin(text: str) -> str:
    """What a browser will send for a page at this address."""
    if not (origin := _ORIGIN.match(text.strip().lower())):
        raise ActspotError(f"The origin {text} lacks its scheme. Give it as a URL, such as https://example.org.")
    return origin[0].removesuffix(":443" if origin[0].startswith("https:") else ":80")
