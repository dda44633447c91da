"""JSON Lines: one event a line."""

import io
import json
from collections.abc import Iterator, Mapping
from typing import Any

from actspot.core.records import Event
from actspot.core.text import decode_text
from actspot.events.fields import event_fields, event_from


def line(fields: Mapping[str, object]) -> bytes:
    """Plain ASCII, which survives any terminal or pipe."""
    return json.dumps(fields).encode() + b"\n"


def event_line(event: Event) -> bytes:
    return line(event_fields(event))


def decode(content: bytes) -> list[Event]:
    """Also a JSON list of events, as scripts write them."""
    events = []
    for place, fields in _items(decode_text(content)):
        try:
            if not isinstance(fields, dict):
                raise ValueError("expected a {...} object.")
            events.append(event_from(fields))
        except ValueError as error:
            raise ValueError(f"{place}: {error}") from error
    return events


def _items(text: str) -> Iterator[tuple[str, object]]:
    if text.lstrip().startswith("["):
        yield from ((f"item {number}", item) for number, item in enumerate(_parse(text, 1), 1))
    else:
        lines = enumerate(io.StringIO(text, newline=None), 1)
        yield from ((f"line {number}", _parse(each.rstrip(), number)) for number, each in lines if each.strip())


def _parse(text: str, first_line: int) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        number = first_line + getattr(error, "lineno", 1) - 1
        raise ValueError(f"line {number} is not JSON, or is cut short. Mend or remove it.") from error
