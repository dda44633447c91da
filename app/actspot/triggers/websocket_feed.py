"""A WebSocket server that sends each message to all its clients as JSON."""

import asyncio
import json
import logging
import os
import re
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
    """A client that stops reading fails the server's pings and is dropped; until then it delays nobody."""

    name = "The WebSocket feed"

    def __init__(self, host: str, port: int, origins: set[str]) -> None:
        self._origins = origins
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
        asyncio.run_coroutine_threadsafe(self._hang_up(), self._loop).result()
        self._stop()

    def _run(self) -> None:
        with self._runner:
            self._loop.run_forever()

    def _stop(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()

    async def _listen(self, host: str, port: int) -> Server:
        return await serve(
            self._attend, host, port, process_request=self._admit, compression=None, max_size=4096, logger=_silent
        )

    def _admit(self, client: ServerConnection, request: Request) -> Response | None:
        """Any page in the user's browser can reach this port. Browsers name the page's origin; programs name none."""
        for origin in request.headers.get_all("Origin"):
            if not (_THIS_MACHINE.fullmatch(origin) or origin.lower() in self._origins):
                if origin != self._last_refused:
                    log.warning("Refused the feed to a page from %r. If it is yours, allow that origin.", origin[:200])
                self._last_refused = origin
                return client.respond(HTTPStatus.FORBIDDEN, "This origin is not allowed. See --allow-origin.\n")
        return None

    async def _attend(self, client: ServerConnection) -> None:
        self._clients.add(client)
        try:
            with suppress(ConnectionClosed):
                async for _ in client:  # the feed goes one way
                    pass
        finally:
            self._clients.discard(client)

    async def _hang_up(self) -> None:
        self._server.close()
        try:
            await asyncio.wait_for(self._server.wait_closed(), CLOSE_SECONDS)
        except TimeoutError:
            for client in list(self._clients):
                client.transport.abort()
