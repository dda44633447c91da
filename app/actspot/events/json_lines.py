"""JSON Lines: one event a line."""

import io
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from actspot.core.records import Event
from actspot.core.text import decode_text
from actspot.events import label_studio
from actspot.events.annotations import Annotations, UnknownFormat, errors_located_at
from actspot.events.cell_numbers import NumberReader
from actspot.events.columns import field_names, is_create_ml
from actspot.events.fields import event_fields, event_from

_NUMBERS = NumberReader([], ",")


def line(fields: Mapping[str, object]) -> bytes:
    """Plain ASCII, which survives any terminal or pipe."""
    return json.dumps(fields).encode() + b"\n"


def event_line(event: Event) -> bytes:
    return line(event_fields(event))


def decode(content: bytes, recording: str, folder: Path) -> Annotations:
    """Also a JSON list of events, as scripts and Create ML have them, and Label Studio's export."""
    result = Annotations()
    for location, item in _items(decode_text(content)):
        with errors_located_at(location):
            if not isinstance(item, dict):
                raise ValueError("expected a {...} object.")
            if label_studio.is_task(item):
                label_studio.read_task(item, recording, folder, result)
                continue
            fields = dict(zip(field_names(list(item)), item.values(), strict=True))
            if not (result.events or fields.keys() & {"action", "start", "end"}):
                raise UnknownFormat("this JSON holds no labels. Give a list of objects with action, start and end.")
            for name in ("start", "end"):
                if isinstance(time := fields.get(name), str) and time:
                    fields[name] = _NUMBERS.read(time, name)
            result.player_clock = is_create_ml(list(item))
            result.events.append(event_from(fields))
    return result


def _items(text: str) -> Iterator[tuple[str, object]]:
    if text.lstrip().startswith("["):
        yield from ((f"item {number}", item) for number, item in enumerate(_parse(text, 1), 1))
    elif re.match(r"\s*{\s*?[\r\n]", text):  # one object over several lines
        yield "line 1", _parse(text, 1)
    else:
        lines = enumerate(io.StringIO(text, newline=None), 1)
        yield from ((f"line {number}", _parse(each.rstrip(), number)) for number, each in lines if each.strip())


def _parse(text: str, first_line: int) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        number = first_line + getattr(error, "lineno", 1) - 1
        raise ValueError(f"line {number} is not JSON, or is cut short. Correct or remove it.") from error
