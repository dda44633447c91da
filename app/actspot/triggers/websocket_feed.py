"""A WebSocket server that sends each message to all its clients as JSON."""

import asyncio
import ipaddress
import json
import logging
import re
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from http import HTTPStatus
from importlib.resources import files
from typing import Any

from websockets.asyncio.server import Server, ServerConnection, broadcast, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from actspot.core.errors import ActspotError
from actspot.core.records import Message
from actspot.events.fields import message_fields, rounded
from actspot.triggers.packets import GameState, Heartbeat, Packet
from actspot.triggers.stream import Measurement, TrackedBody

CLOSE_SECONDS = 1.0
_THIS_MACHINE = re.compile(r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?")

log = logging.getLogger("actspot")
_silent = logging.Logger("websockets", logging.CRITICAL)  # it would print a traceback for every stray connection


class WebSocketFeed:
    """A receiver that serves JSON. A client that stops reading fails its pings and is dropped, and delays nobody."""

    name = "The WebSocket feed"

    def __init__(
        self,
        host: str,
        port: int,
        origins: set[str],
        sample_page: bool = False,
        on_text: Callable[[str], object] | None = None,
    ) -> None:
        """With `sample_page`, a browser that opens the address gets hand.html. `on_text` gets what clients send."""
        self._origins, self._sample_page, self._on_text = origins, sample_page, on_text
        self._game: str | None = None  # for clients that connect later
        machine = socket.gethostname().lower()
        self._own_names = {host.lower(), machine, machine.removesuffix(".local") + ".local"}
        self._last_refused = ""
        self._clients: set[ServerConnection] = set()
        # Windows' default loop counts every write as waiting at first, which would make each client seem behind.
        self._runner = asyncio.Runner(loop_factory=asyncio.SelectorEventLoop)
        self._loop = self._runner.get_loop()
        self._thread = threading.Thread(target=self._run, name="actspot WebSocket server", daemon=True)
        self._thread.start()
        try:
            self._server = asyncio.run_coroutine_threadsafe(self._listen(host, port), self._loop).result()
        except (OSError, UnicodeError) as error:
            self._stop()
            reason = re.split(r"\] |: ", str(error))[-1]  # the system's own words, without asyncio's
            raise ActspotError(f"Cannot serve the feed on {host}:{port}: {reason}. Choose another port.") from error

    def deliver(self, packet: Packet) -> None:
        self._loop.call_soon_threadsafe(self._broadcast, packet, json.dumps(packet_fields(packet)))

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._disconnect(), self._loop).result()
        self._stop()

    def _broadcast(self, packet: Packet, text: str) -> None:
        self._game = text if isinstance(packet, GameState) else self._game
        # A client that is behind skips measurements, so that its lag cannot grow.
        skippable = isinstance(packet, Measurement)
        broadcast((c for c in self._clients if not (skippable and c.transport.get_write_buffer_size())), text)

    def _run(self) -> None:
        with self._runner:
            self._loop.run_forever()

    def _stop(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()

    async def _listen(self, host: str, port: int) -> Server:
        return await serve(
            self._serve_client,
            host,
            port,
            process_request=self._check_request,
            compression=None,
            max_size=4096,
            logger=_silent,
        )

    def _check_request(self, client: ServerConnection, request: Request) -> Response | None:
        """Any page in the user's browser can reach this port. Browsers name the page's origin; most programs none."""
        for origin in request.headers.get_all("Origin"):
            if not (
                _THIS_MACHINE.fullmatch(origin) or origin.lower() in self._origins or self._is_own(origin, request)
            ):
                if origin != self._last_refused:
                    log.warning("Refused the feed to a page from %r. If it is yours, allow that origin.", origin[:200])
                self._last_refused = origin
                return client.respond(HTTPStatus.FORBIDDEN, "This origin is not allowed. See --allow-origin.\n")
        if self._sample_page and request.path == "/" and "Upgrade" not in request.headers:
            page = (files(__package__) / "hand.html").read_text("utf-8").replace("127.0.0.1:8765", "${location.host}")
            response = client.respond(HTTPStatus.OK, page)
            del response.headers["Content-Type"]
            response.headers["Content-Type"] = "text/html; charset=utf-8"
            return response
        return None

    def _is_own(self, origin: str, request: Request) -> bool:
        """Some programs give the feed's own address as their origin. No stranger's page comes from there.

        A stranger's domain name does not count, since they can point it at this machine after their page has loaded.
        """
        hosts = request.headers.get_all("Host")
        if len(hosts) != 1 or origin != f"http://{hosts[0]}":
            return False
        name = re.sub(r":\d+$", "", hosts[0]).strip("[]").lower()
        with suppress(ValueError):
            return bool(ipaddress.ip_address(name))
        return name in self._own_names

    async def _serve_client(self, client: ServerConnection) -> None:
        self._clients.add(client)
        if self._game:
            broadcast([client], self._game)
        try:
            with suppress(ConnectionClosed):
                async for text in client:
                    if self._on_text and isinstance(text, str):
                        self._on_text(text)
        finally:
            self._clients.discard(client)

    async def _disconnect(self) -> None:
        self._server.close()
        try:
            await asyncio.wait_for(self._server.wait_closed(), CLOSE_SECONDS)
        except TimeoutError:
            for client in list(self._clients):
                client.transport.abort()


def packet_fields(packet: Packet) -> dict[str, Any]:
    """Every object has a kind, a time and a person, which is 0 where it is about nobody in particular."""
    if isinstance(packet, Message):
        return message_fields(packet)
    if isinstance(packet, Measurement):
        kind, fields = "bodies", {"count": len(packet.people), "people": list(map(_body_fields, packet.people))}
    else:
        kind, fields = "heartbeat" if isinstance(packet, Heartbeat) else "game", asdict(packet)
    return {"kind": kind} | fields | {"time": rounded(packet.time), "person": 0}


def _body_fields(body: TrackedBody) -> dict[str, Any]:
    return vars(body) | {
        "box": list(map(rounded, body.box)),
        "joints": {name: {"x": rounded(x), "y": rounded(y), "visible": v} for name, (x, y, v) in body.joints.items()},
        "metres": {name: list(map(rounded, point)) for name, point in body.metres.items()} if body.metres else None,
        "floor": body.floor and list(map(rounded, body.floor)),
        "distance": body.distance and rounded(body.distance),
        "scores": {action: rounded(score) for action, score in body.scores.items()},
    }
