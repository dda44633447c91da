"""Events and messages as plain values: the names and the precision that every format shares."""

import math
from collections.abc import Mapping
from typing import Any

from actspot.core.records import Box, Event, Message


def rounded(value: float) -> float:
    """A millisecond, a millimetre, or a thousandth of the image."""
    return round(float(value), 3)


def event_fields(event: Event) -> dict[str, Any]:
    return {
        "source": event.source,
        "person": int(event.person),
        "action": event.action,
        "start": rounded(event.start),
        "end": rounded(event.end),
        "detected_at": rounded(event.detected_at),
        "confidence": rounded(event.confidence),
        "id": int(event.id),
        "box": [rounded(edge) for edge in event.box] if event.box else None,
        "streams": list(event.streams),
    }


def message_fields(message: Message) -> dict[str, Any]:
    news = {"kind": message.kind, "time": rounded(message.time), "person": int(message.person)}
    return news | event_fields(message.event) if message.event else news


def event_from(fields: Mapping[str, Any]) -> Event:
    """The reverse of `event_fields`, for values that a user may have edited. Raises ValueError."""
    given = {name: value for name, value in fields.items() if value not in (None, "")}
    for name in ("action", "start", "end"):
        if name not in given:
            raise ValueError(f"{name} is missing. Every event needs an action, a start and an end.")
    start, end = _number(given["start"], "start"), _number(given["end"], "end")
    if not 0 <= start <= end:
        raise ValueError(f"start is {start:g} and end is {end:g}. Give seconds from 0, with the start first.")
    box, streams = given.get("box"), given.get("streams", [])
    if not isinstance(streams, list) or (box is not None and not (isinstance(box, list) and len(box) == 4)):
        raise ValueError("box must be a list of four numbers, and streams a list of names.")
    return Event(
        id=_count(given.get("id", 0), "id"),
        source=str(given.get("source", "")),
        person=_count(given.get("person", 1), "person"),
        action=str(given["action"]),
        start=start,
        end=end,
        detected_at=_number(given.get("detected_at", end), "detected_at"),
        confidence=_number(given.get("confidence", 1.0), "confidence"),
        box=Box(*(_number(edge, "box") for edge in box)) if box else None,
        streams=tuple(map(str, streams)),
    )


def _number(value: Any, name: str) -> float:
    try:
        if math.isfinite(number := float(value)):
            return number
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"{name} is {value!r}. Give a number.")


def _count(value: Any, name: str) -> int:
    if not (number := _number(value, name)).is_integer() or number < 0:
        raise ValueError(f"{name} is {value!r}. Give a whole number.")
    return int(number)
