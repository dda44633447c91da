"""A WebSocket server that sends each message to all its clients as JSON."""

import asyncio
import ipaddress
import json
import logging
import os
import re
import socket
import threading
from contextlib import suppress
from http import HTTPStatus

from websockets.asyncio.server import Server, ServerConnection, broadcast, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from actspot.core.errors import ActspotError
from actspot.core.records import Message
from actspot.events.fields import message_fields

CLOSE_SECONDS = 1.0
_THIS_MACHINE = re.compile(r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?")

log = logging.getLogger("actspot")
_silent = logging.Logger("websockets", logging.CRITICAL)  # it would print a traceback for every stray connection


class WebSocketFeed:
    """A receiver that serves JSON. A client that stops reading fails its pings and is dropped, and delays nobody."""

    name = "The WebSocket feed"

    def __init__(self, host: str, port: int, origins: set[str]) -> None:
        self._origins = origins
        machine = socket.gethostname().lower()
        self._own_names = {host.lower(), machine, machine.removesuffix(".local") + ".local"}
        self._last_refused = ""
        self._clients: set[ServerConnection] = set()
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._loop = self._runner.get_loop()
        self._thread = threading.Thread(target=self._run, name="actspot WebSocket server", daemon=True)
        self._thread.start()
        try:
            self._server = asyncio.run_coroutine_threadsafe(self._listen(host, port), self._loop).result()
        except (OSError, UnicodeError) as error:
            self._stop()
            number = getattr(error, "errno", None) or 0
            reason = os.strerror(number) if number > 0 else error
            raise ActspotError(f"Cannot serve the feed on {host}:{port}: {reason}. Choose another port.") from error

    def deliver(self, message: Message) -> None:
        self._loop.call_soon_threadsafe(broadcast, self._clients, json.dumps(message_fields(message)))

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._disconnect(), self._loop).result()
        self._stop()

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
            process_request=self._check_origin,
            compression=None,
            max_size=4096,
            logger=_silent,
        )

    def _check_origin(self, client: ServerConnection, request: Request) -> Response | None:
        """Any page in the user's browser can reach this port. Browsers name the page's origin; most programs none."""
        for origin in request.headers.get_all("Origin"):
            if not (
                _THIS_MACHINE.fullmatch(origin) or origin.lower() in self._origins or self._is_own(origin, request)
            ):
                if origin != self._last_refused:
                    log.warning("Refused the feed to a page from %r. If it is yours, allow that origin.", origin[:200])
                self._last_refused = origin
                return client.respond(HTTPStatus.FORBIDDEN, "This origin is not allowed. See --allow-origin.\n")
        return None

    def _is_own(self, origin: str, request: Request) -> bool:
        """Some programs give the feed's own address as their origin. No page is served from there.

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
        try:
            with suppress(ConnectionClosed):
                async for _ in client:  # the feed goes one way
                    pass
        finally:
            self._clients.discard(client)

    async def _disconnect(self) -> None:
        self._server.close()
        try:
            await asyncio.wait_for(self._server.wait_closed(), CLOSE_SECONDS)
        except TimeoutError:
            for client in list(self._clients):
                client.transport.abort()
