"""Open Sound Control over UDP, as TouchDesigner, Max, Pure Data and Unity take it."""

import re
import socket
import struct
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import count

from pythonosc.parsing.osc_types import IMMEDIATELY, write_date, write_string

from actspot.core.actions import POSTURES
from actspot.core.errors import ActspotError
from actspot.core.records import Message
from actspot.triggers.packets import GameState, Heartbeat, Packet
from actspot.triggers.stream import Measurement, TrackedBody

MAX_DATAGRAM = 1400  # bytes: a larger one is split on the network, and small receivers drop it
_BUNDLE = write_string("#bundle") + write_date(IMMEDIATELY)

OscValues = tuple[str | int | float, ...]
OscLine = tuple[str, OscValues]  # an address below /actspot/, and its arguments


class OscSender:
    """A receiver that sends to one UDP port."""

    def __init__(self, host: str, port: int) -> None:
        self.name = f"OSC to {host}:{port}"
        self._encoder = OscEncoder()
        try:
            self._socket, self._target = udp_socket(host, port)
        except (OSError, UnicodeError) as error:
            raise ActspotError(f"Cannot send OSC to {host}: {error}. Check the host's name.") from error

    def deliver(self, packet: Packet) -> None:
        datagrams = (_encode(*line) for line in self._encoder.lines(packet))
        for datagram in _bundles(datagrams) if isinstance(packet, Measurement | Heartbeat) else datagrams:
            self._socket.sendto(datagram, self._target)

    def close(self) -> None:
        self._socket.close()


class OscEncoder:
    """Gives the addresses and arguments of packets. It remembers which pulses are high, and which slots were used."""

    def __init__(self) -> None:
        self._high: set[str] = set()
        self._actions: tuple[str, ...] = ()
        self._slots = 1

    def lines(self, packet: Packet) -> Iterator[OscLine]:
        if isinstance(packet, Message):
            event = packet.event
            details = event and (event.action, int(event.person), float(event.confidence), int(event.id))
            yield packet.kind, details or (int(packet.person),)
        elif isinstance(packet, GameState):
            yield "game/round", (packet.round, packet.rounds)
            yield "game/action", (packet.action,)
            yield "game/players", (*packet.players, 0, 0)[:2]
            yield "game/scores", (*packet.scores, 0, 0)[:2]
            yield "game/best", (packet.best,)
            yield "game/state", (packet.state,)  # last, so that a patch that acts on it has the rest
        elif isinstance(packet, Heartbeat):
            yield "heartbeat", (packet.count, int(packet.live))
            # Receivers learn of each pulse before its first use, and a lost 0 is made good.
            pulses = (f"action/{name}" for name in safe_names(self._actions).values())
            yield from ((address, (0,)) for address in pulses if address not in self._high)
        else:
            yield from self._measurement(packet)

    def _measurement(self, measurement: Measurement) -> Iterator[OscLine]:
        self._actions = measurement.actions or self._actions
        names, slots = safe_names(self._actions), {body.person: body.slot for body in measurement.people}
        self._slots = max([self._slots, *slots.values()])
        yield "time", (float(measurement.time),)
        yield "count", (len(slots),)
        was_high, self._high = self._high, set()
        for message in measurement.messages:
            if message.kind == "detected" and message.event and (name := names.get(message.event.action)):
                self._high.add(f"action/{name}")
                if message.person in slots:
                    self._high.add(f"body/{slots[message.person]}/action/{name}")
        yield from ((address, (int(address in self._high),)) for address in sorted(was_high | self._high))
        yield from ((f"body/{slot}/present", (int(slot in slots.values()),)) for slot in range(1, self._slots + 1))
        for body in measurement.people:
            yield from ((f"body/{body.slot}/{address}", values) for address, values in _body(body, names))


def udp_socket(host: str, port: int) -> tuple[socket.socket, tuple[object, ...]]:
    """Most OSC programs know IPv4 alone, so a name that has both kinds of address gets that one."""
    family, _, _, _, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM))
    return socket.socket(family, socket.SOCK_DGRAM), address


@lru_cache(maxsize=4)
def safe_names(actions: tuple[str, ...]) -> dict[str, str]:
    """For each action a different part of an address, of a-z, 0-9 and _. A name that is safe already stays."""
    names: dict[str, str] = {}
    for action in sorted(actions, key=lambda action: _ascii(action) != action):
        stem = _ascii(action)
        choices = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        names[action] = next(name for name in choices if name not in names.values())
    return names


def _ascii(name: str) -> str:
    """Accents are dropped, and the letters of other scripts become their code points."""
    letters = (letter for letter in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(letter))
    spelt = "".join(f"u{ord(letter):x}" if letter.isalnum() and not letter.isascii() else letter for letter in letters)
    return re.sub("[^a-z0-9_]+", "_", spelt).strip("_") or "action"


def _body(body: TrackedBody, names: dict[str, str]) -> Iterator[OscLine]:
    yield "person", (body.person,)
    yield "attended", (int(body.attended),)
    yield "posture", (POSTURES.index(body.posture) + 1 if body.posture else 0,)
    yield "box", tuple(map(float, body.box))
    yield from ((name, (x, y, int(visible))) for name, (x, y, visible) in body.joints.items())
    yield from ((f"metres/{name}", point) for name, point in (body.metres or {}).items())
    if body.floor:
        yield "floor", body.floor
    if body.distance:
        yield "distance", (float(body.distance),)
    yield from ((f"score/{names[action]}", (score,)) for action, score in body.scores.items())


def _encode(address: str, values: OscValues) -> bytes:
    """python-osc's builder parses each message that it makes, which is too slow for thousands a second."""
    tags = "".join("s" if isinstance(value, str) else "i" if isinstance(value, int) else "f" for value in values)
    parts = (
        write_string(value) if isinstance(value, str) else struct.pack(f">{tag}", value)
        for tag, value in zip(tags, values, strict=True)
    )
    return _header(address, tags) + b"".join(parts)


@lru_cache(maxsize=4096)
def _header(address: str, tags: str) -> bytes:
    return write_string(f"/actspot/{address}") + write_string(f",{tags}")


def _bundles(messages: Iterable[bytes]) -> Iterator[bytes]:
    bundle = _BUNDLE
    for message in messages:
        if bundle != _BUNDLE and len(bundle) + 4 + len(message) > MAX_DATAGRAM:
            yield bundle
            bundle = _BUNDLE
        bundle += struct.pack(">i", len(message)) + message
    yield bundle
