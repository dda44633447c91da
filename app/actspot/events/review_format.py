"""The review file that the app keeps beside a recording, as far as a reader of labels needs it."""

import json
from pathlib import Path
from typing import Any

from actspot.core.records import Event
from actspot.core.text import decode_text
from actspot.events.annotations import Annotations, errors_located_at
from actspot.events.fields import event_from

FORMAT = 1
SUFFIX = ".review.json"


def review_path(recording: Path) -> Path:
    return recording.with_name(recording.name + SUFFIX)


def parse(content: bytes) -> dict[str, Any]:
    """Raises ValueError."""
    try:
        document = json.loads(decode_text(content))
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"it is damaged at line {getattr(error, 'lineno', 1)}. Repair it, or move it away.") from error
    if not (isinstance(document, dict) and isinstance(document.get("format"), int)):
        raise ValueError("it is not one of actspot's files. Move it away.")
    if document["format"] > FORMAT:
        raise ValueError("a later release of actspot wrote it. Upgrade actspot.")
    return document


def events_in(document: dict[str, Any], key: str, source: str) -> list[Event]:
    with errors_located_at(key):
        items = document.get(key, [])
        if not (isinstance(items, list) and all(isinstance(item, dict) for item in items)):
            raise ValueError("expected a list of {...} objects.")
        return [event_from(item | {"source": source}) for item in items]


def has_corrections(document: dict[str, Any]) -> bool:
    """False for what only an analysis has written, which must never pass for labels."""
    by_user = any(event.status != "detected" for event in events_in(document, "events", ""))
    return by_user or any(document.get(key) for key in ("reviewed", "imported", "removed"))


def decode(content: bytes, path: Path) -> Annotations:
    return Annotations(events_in(parse(content), "events", path.name.removesuffix(SUFFIX)))
