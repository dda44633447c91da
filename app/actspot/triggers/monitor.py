"""Messages as text, for someone who is wiring up a receiver."""

import json
from collections.abc import Iterator

from actspot.core.records import Message
from actspot.events.fields import message_fields
from actspot.triggers.dispatch import TriggerSettings, parse_addresses
from actspot.triggers.osc import OscEncoder


def describe(settings: TriggerSettings, message: Message) -> Iterator[str]:
    """A line for each receiver that gets this message, with what it gets."""
    for host, port in parse_addresses(settings.osc, "OSC"):
        for address, values in OscEncoder().lines(message):
            arguments = (f"{value:.2f}" if isinstance(value, float) else str(value) for value in values)
            yield f"/actspot/{address} {' '.join(arguments)}  (OSC to {host}:{port})"
    if settings.websocket:
        yield f"{json.dumps(message_fields(message), ensure_ascii=False)}  (WebSocket)"
    if message.kind == "detected" and message.event and (key := settings.keys.get(message.event.action)):
        yield f"{key}  (key)"
