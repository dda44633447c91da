"""Open Sound Control over UDP, as TouchDesigner, Max, Pure Data and Unity take it."""

import socket

from pythonosc.osc_message_builder import OscMessageBuilder

from actspot.core.errors import ActspotError
from actspot.core.records import Message


class OscSender:
    """A receiver that sends to one UDP port."""

    name = "OSC"

    def __init__(self, host: str, port: int) -> None:
        try:
            # Most OSC programs listen on IPv4 alone, so a name that has both kinds of address gets that one.
            found = min(socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM))
            self._socket, self._target = socket.socket(found[0], socket.SOCK_DGRAM), found[4]
        except (OSError, UnicodeError) as error:
            raise ActspotError(f"Cannot send OSC to {host}: {error}. Check the host's name.") from error

    def deliver(self, message: Message) -> None:
        values: list[str | int | float] = [int(message.person)]
        if event := message.event:
            values = [event.action, int(event.person), float(event.confidence), int(event.id)]
        packet = OscMessageBuilder(f"/actspot/{message.kind}")
        for value in values:
            packet.add_arg(value)
        self._socket.sendto(packet.build().dgram, self._target)

    def close(self) -> None:
        self._socket.close()
