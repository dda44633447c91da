"""Events and messages as plain values: the names and the precision that every format shares."""

import math
import re
from collections.abc import Mapping
from typing import Any, get_args

from actspot.core.records import Box, Event, EventStatus, Message

OPTIONAL_FIELDS = ("status", "person_name", "tier", "comment")  # written only where they say something
UNNUMBERED = -1  # `Event.person` while reading, where the file gives no number
_NUMBERED_PERSON = re.compile(r"(?:person|p)[\W_]*(\d{1,9})", re.IGNORECASE)


def rounded(value: float) -> float:
    """A millisecond, a millimetre, or a thousandth of the image."""
    return round(float(value), 3)


def event_fields(event: Event) -> dict[str, Any]:
    optional = {name: value for name in OPTIONAL_FIELDS if (value := getattr(event, name))}
    if event.status == _implied_status(rounded(event.confidence), event.box, event.streams) == "detected":
        del optional["status"]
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
    } | optional


def message_fields(message: Message) -> dict[str, Any]:
    fields = {"kind": message.kind, "time": rounded(message.time), "person": int(message.person)}
    return fields | event_fields(message.event) if message.event else fields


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
    person, person_name = _person(given.get("person"))
    confidence = _number(given.get("confidence", 1.0), "confidence")
    status: Any = given.get("status")
    return Event(
        id=_whole_number(given.get("id")) or 0,  # a user's own ID column, such as S01, is no event id
        source=str(given.get("source", "")),
        person=person,
        action=str(given["action"]),
        start=start,
        end=end,
        detected_at=_number(given.get("detected_at", end), "detected_at"),
        confidence=confidence,
        box=Box(*(_number(edge, "box") for edge in box)) if box else None,
        streams=tuple(map(str, streams)),
        status=status if status in get_args(EventStatus) else _implied_status(confidence, box, streams),
        person_name=str(given.get("person_name", person_name)),
        tier=str(given.get("tier", "")),
        comment=str(given.get("comment", "")),
    )


def _implied_status(confidence: float, box: object, streams: object) -> EventStatus:
    """Of an event in a file that states none: only a detector leaves evidence."""
    return "detected" if confidence != 1 or box or streams else "added"


def _person(value: object) -> tuple[int, str]:
    """The number and the name in 2, "P2" or "Anna"."""
    if (number := _whole_number(value)) is not None:
        return number, ""
    name = "" if value is None else str(value)
    return int(match[1]) if (match := _NUMBERED_PERSON.fullmatch(name)) else UNNUMBERED, name


def _number(value: Any, name: str) -> float:
    try:
        if math.isfinite(number := float(value)):
            return number
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"{name} is {value!r}. Give a number.")


def _whole_number(value: Any) -> int | None:
    try:
        number = _number(value, "")
    except ValueError:
        return None
    return int(number) if number.is_integer() and number >= 0 else None
