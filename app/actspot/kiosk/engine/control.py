"""Reset and pause, from other programs."""

import json
import logging
import socket
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace

from pythonosc.osc_packet import OscPacket

from actspot.core.errors import ActspotError
from actspot.kiosk.engine.config import ControlSettings
from actspot.kiosk.engine.toml_file import error_prefix
from actspot.kiosk.engine.view import ControlState
from actspot.triggers.dispatch import parse_addresses, parse_origin
from actspot.triggers.osc import udp_socket
from actspot.triggers.websocket_feed import WebSocketFeed

_POLL = 0.2  # seconds

log = logging.getLogger("actspot")


class RemoteControl:
    """Listens where the settings say. `changed` is called on a listener's thread when `state` has changed."""

    def __init__(self, settings: ControlSettings, origins: tuple[str, ...], changed: Callable[[], object]) -> None:
        self.state = ControlState()
        self._changed = changed
        self._closing, self._lock = threading.Event(), threading.Lock()
        with ExitStack() as self._open:
            with error_prefix("control.osc"):
                for host, port in parse_addresses(settings.osc, "OSC"):
                    listener = self._open.enter_context(_bound(host, port))
                    thread = threading.Thread(target=self._listen, args=[listener], name="actspot-control", daemon=True)
                    thread.start()
                    self._open.callback(thread.join)
                    self._open.callback(self._closing.set)
            with error_prefix("control.websocket"):
                for host, port in parse_addresses(settings.websocket, "WebSocket"):
                    server = WebSocketFeed(host, port, set(map(parse_origin, origins)), on_text=self._on_text)
                    self._open.callback(server.close)
            self._open = self._open.pop_all()

    def close(self) -> None:
        self._open.close()

    def _listen(self, listener: socket.socket) -> None:
        while not self._closing.is_set():
            with suppress(Exception):  # a time-out, or a datagram that is not OSC: the parser raises many kinds
                for timed in OscPacket(listener.recv(4096)).messages:
                    # A button sends 1 as it goes down and 0 as it comes up, and a toggle its state.
                    on = timed.message.params[:1] != [0]
                    self._apply(timed.message.address.removeprefix("/actspot/"), on)

    def _on_text(self, text: str) -> None:
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            self._apply(json.loads(text)["command"], True)

    def _apply(self, command: str, on: bool) -> None:
        with self._lock:
            before = self.state
            if command == "reset" and on:
                self.state = replace(before, resets=before.resets + 1)
            elif command == "pause" or (command == "resume" and on):
                self.state = replace(before, paused=command == "pause" and on)
            if self.state != before:
                log.info("Command received: %s%s.", command, "" if on else " 0")
                self._changed()


def _bound(host: str, port: int) -> socket.socket:
    try:
        with ExitStack() as on_failure:
            listener, address = udp_socket(host, port)
            on_failure.enter_context(listener).bind(address)
            on_failure.pop_all()
    except (OSError, UnicodeError) as error:
        raise ActspotError(f"Cannot listen on {host}:{port}: {error}. Choose another port.") from error
    listener.settimeout(_POLL)
    return listener
