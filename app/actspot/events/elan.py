"""ELAN annotation files (EAF 3.0): a tier for each person, and an annotation for each event."""

import mimetypes
import os
import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote, urlparse
from urllib.request import url2pathname
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from actspot.core.records import Event
from actspot.core.text import one_line
from actspot.events.fields import event_from

_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}
_SLOT_REFERENCES = ("TIME_SLOT_REF1", "TIME_SLOT_REF2")


def encode(events: list[Event], source: str, folder: Path) -> bytes:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    document = Element("ANNOTATION_DOCUMENT", _SCHEMA, AUTHOR="actspot", DATE=now, FORMAT="3.0", VERSION="3.0")
    header = SubElement(document, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    if Path(source).is_file():
        _link_media(header, Path(source).absolute(), folder)
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(len(events))

    events = sorted(events, key=lambda event: event.start)
    spans = [_milliseconds(event) for event in events]
    order = SubElement(document, "TIME_ORDER")
    slots: dict[int, dict[str, str]] = {index: {} for index in range(len(events))}
    moments = sorted((time, index, side) for index, span in enumerate(spans) for side, time in enumerate(span))
    for number, (time, index, side) in enumerate(moments, 1):
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=f"ts{number}", TIME_VALUE=str(time))
        slots[index][_SLOT_REFERENCES[side]] = f"ts{number}"

    for name, members in _tiers(events, spans).items():
        tier = SubElement(document, "TIER", TIER_ID=name, LINGUISTIC_TYPE_REF="action")
        for index in members:
            holder = SubElement(tier, "ANNOTATION")
            annotation = SubElement(holder, "ALIGNABLE_ANNOTATION", slots[index], ANNOTATION_ID=f"a{index + 1}")
            SubElement(annotation, "ANNOTATION_VALUE").text = one_line(events[index].action)
    SubElement(
        document, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="action", TIME_ALIGNABLE="true", GRAPHIC_REFERENCES="false"
    )
    ElementTree.indent(document)
    return bytes(ElementTree.tostring(document, encoding="UTF-8", xml_declaration=True)) + b"\n"


def decode(content: bytes) -> list[Event]:
    """Every annotation that has a text and times of its own, in order of time."""
    try:
        document = ElementTree.fromstring(content)
    except (ElementTree.ParseError, LookupError) as error:
        raise ValueError(f"this is not a whole ELAN file ({error}). Save it again from ELAN.") from error
    if document.tag != "ANNOTATION_DOCUMENT":
        raise ValueError("this is not an ELAN file. Save it from ELAN as .eaf.")
    times = {slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE") for slot in document.iter("TIME_SLOT")}
    media = document.find("HEADER/MEDIA_DESCRIPTOR")
    source = "" if media is None else url2pathname(urlparse(media.get("MEDIA_URL", "")).path)
    # ELAN's times count from where the user synchronised the recording to begin.
    origin = 0 if media is None else int(media.get("TIME_ORIGIN", 0))
    events = []
    for tier in document.iter("TIER"):
        person = re.match(r"person\W*(\d+)", tier.get("TIER_ID", ""), re.IGNORECASE)
        for annotation in tier.iter("ALIGNABLE_ANNOTATION"):
            action = annotation.findtext("ANNOTATION_VALUE", "").strip()
            start, end = (times.get(annotation.get(side)) for side in _SLOT_REFERENCES)
            if not (action and start and end):
                continue
            fields = {"source": source, "person": person and person[1], "action": action}
            try:
                span = {"start": (origin + int(start)) / 1000, "end": (origin + int(end)) / 1000}
                events.append(event_from(fields | span))
            except ValueError as error:
                raise ValueError(f"annotation {annotation.get('ANNOTATION_ID')}: {error}") from error
    return sorted(events, key=lambda event: event.start)


def _link_media(header: Element, recording: Path, folder: Path) -> None:
    kind = mimetypes.guess_type(recording.name)[0] or "video/*"
    media = SubElement(header, "MEDIA_DESCRIPTOR", MEDIA_URL=recording.as_uri(), MIME_TYPE=kind)
    with suppress(ValueError):  # on Windows, no relative path leads to another drive
        relative = Path(os.path.relpath(recording, folder)).as_posix()
        media.set("RELATIVE_MEDIA_URL", "./" + quote(os.fsencode(relative)))


def _milliseconds(event: Event) -> tuple[int, int]:
    start = round(event.start * 1000)
    return start, max(round(event.end * 1000), start + 1)  # ELAN has no annotations without length


def _tiers(events: list[Event], spans: list[tuple[int, int]]) -> dict[str, list[int]]:
    """Annotations on one tier may not overlap, so a person whose events do gets further tiers."""
    lanes: dict[int, list[list[int]]] = {} if events else {1: [[]]}
    for index, event in enumerate(events):
        own = lanes.setdefault(event.person, [])
        if free := next((lane for lane in own if spans[lane[-1]][1] <= spans[index][0]), None):
            free.append(index)
        else:
            own.append([index])
    return {
        f"person {person}" + (f" ({number})" if number > 1 else ""): lane
        for person in sorted(lanes)
        for number, lane in enumerate(lanes[person], 1)
    }
