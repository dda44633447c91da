"""ELAN annotation files (EAF 3.0). What ELAN has no place for goes into the header's properties, which it keeps."""

import json
import mimetypes
import os
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count, pairwise
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from actspot.core.records import Event, EventStatus
from actspot.core.text import one_line
from actspot.events.annotations import Annotations, errors_located_at
from actspot.events.fields import event_fields, event_from
from actspot.events.media import is_file, matching_sources

_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}
_SLOT_REFERENCES = ("TIME_SLOT_REF1", "TIME_SLOT_REF2")
_PROPERTY = "actspot"
_EVIDENCE = ("id", "detected_at", "confidence", "box", "streams", "status")
_COMMENT_TYPE = "actspot comment"  # of the tiers whose annotations are comments on their parents
_OUR_TIER = re.compile(r"person \d+( \(\d+\))?")
PERSON_TIER = re.compile(r"person[\W_]*(\d{1,9})", re.IGNORECASE)

Span = tuple[float, float]  # milliseconds


def encode(events: list[Event], source: str, folder: Path, picture_start: float) -> bytes:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    document = Element("ANNOTATION_DOCUMENT", _SCHEMA, AUTHOR="actspot", DATE=now, FORMAT="3.0", VERSION="3.0")
    header = SubElement(document, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    if is_file(source):
        _link_media(header, Path(source).absolute(), folder)
    commented = sum(bool(event.comment) for event in events)
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(len(events) + commented)

    events = sorted(events, key=lambda event: event.start)
    spans = [_milliseconds(event, picture_start) for event in events]
    order = SubElement(document, "TIME_ORDER")
    slots: dict[int, dict[str, str]] = {index: {} for index in range(len(events))}
    moments = sorted((time, index, side) for index, span in enumerate(spans) for side, time in enumerate(span))
    for number, (time, index, side) in enumerate(moments, 1):
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=f"ts{number}", TIME_VALUE=str(time))
        slots[index][_SLOT_REFERENCES[side]] = f"ts{number}"

    extras: dict[str, Any] = {"picture_start": picture_start, "tiers": {}, "events": {}}
    tiers, comment_ids = _tiers(events, spans), count(len(events) + 1)
    for name, members in tiers.items():
        tier = SubElement(document, "TIER", TIER_ID=name, LINGUISTIC_TYPE_REF="action")
        for index in members:
            event, annotation_id = events[index], f"a{index + 1}"
            holder = SubElement(tier, "ANNOTATION")
            annotation = SubElement(holder, "ALIGNABLE_ANNOTATION", slots[index], ANNOTATION_ID=annotation_id)
            SubElement(annotation, "ANNOTATION_VALUE").text = one_line(event.action)
            if event.person_name:
                tier.set("PARTICIPANT", one_line(event.person_name))
            extras["tiers"][name] = {"person": int(event.person), "tier": event.tier}
            extras["events"][annotation_id] = event_fields(replace(event, source=""))
        if comments := {index: events[index].comment for index in members if events[index].comment}:
            own_name = next(each for more in count() if (each := f"{name} comments{'_' * more}") not in tiers)
            tier = SubElement(document, "TIER", TIER_ID=own_name, LINGUISTIC_TYPE_REF=_COMMENT_TYPE, PARENT_REF=name)
            for index, comment in comments.items():
                ids = {"ANNOTATION_ID": f"a{next(comment_ids)}", "ANNOTATION_REF": f"a{index + 1}"}
                annotation = SubElement(SubElement(tier, "ANNOTATION"), "REF_ANNOTATION", ids)
                SubElement(annotation, "ANNOTATION_VALUE").text = one_line(comment)
    SubElement(header, "PROPERTY", NAME=_PROPERTY).text = json.dumps(extras)
    SubElement(
        document, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="action", TIME_ALIGNABLE="true", GRAPHIC_REFERENCES="false"
    )
    if commented:
        kind = {"LINGUISTIC_TYPE_ID": _COMMENT_TYPE, "CONSTRAINTS": "Symbolic_Association"}
        SubElement(document, "LINGUISTIC_TYPE", kind, TIME_ALIGNABLE="false", GRAPHIC_REFERENCES="false")
        SubElement(document, "CONSTRAINT", STEREOTYPE=kind["CONSTRAINTS"], DESCRIPTION="One comment for an annotation")
    ElementTree.indent(document)
    return bytes(ElementTree.tostring(document, encoding="UTF-8", xml_declaration=True)) + b"\n"


def decode(content: bytes, recording: str, path: Path) -> Annotations:
    """Every annotation that has a text, in order of time, on the clock of the linked file that is `recording`."""
    try:
        document = ElementTree.fromstring(content)
    except (ElementTree.ParseError, LookupError) as error:
        raise ValueError(f"this is not a whole ELAN file ({error}). Save it again from ELAN.") from error
    if document.tag != "ANNOTATION_DOCUMENT":
        raise ValueError("this is not an ELAN file. Save it from ELAN as .eaf.")
    if (units := next(document.iter("HEADER"), document).get("TIME_UNITS", "milliseconds")) != "milliseconds":
        raise ValueError(f"its times are in {units}, not milliseconds. Save it again from ELAN.")
    extras = _extras(document)
    source, origin = _media(document, recording, path)
    # Release 0.1.0 counted from the first frame. Later ones state where that is on the player's clock.
    result = Annotations(player_clock=document.get("AUTHOR") != "actspot" and not extras["events"])
    result.linked = [_media_path(media, path.parent) for media in document.iter("MEDIA_DESCRIPTOR")]
    origin -= 1000 * _number(extras["picture_start"], "the picture's start")
    spans = _spans(document)
    parents = {each.get("ANNOTATION_REF") for each in document.iter("REF_ANNOTATION")}
    tiers = {tier.get("TIER_ID", ""): tier for tier in document.iter("TIER")}
    comments = {
        each.get("ANNOTATION_REF"): each.findtext("ANNOTATION_VALUE", "")
        for each in document.iterfind(f"TIER[@LINGUISTIC_TYPE_REF='{_COMMENT_TYPE}']/ANNOTATION/REF_ANNOTATION")
    }
    for name, tier in tiers.items():
        if tier.get("LINGUISTIC_TYPE_REF") == _COMMENT_TYPE:
            continue
        inherited = _tier_fields(name, tiers, extras["tiers"])
        for annotation in tier.findall("ANNOTATION/*"):
            key, action = annotation.get("ANNOTATION_ID", ""), annotation.findtext("ANNOTATION_VALUE", "").strip()
            if not action:
                if key not in parents:
                    result.notes.append(f"annotations without a text on tier {name!r} are left out")
                continue
            with errors_located_at(f"annotation {key} on tier {name!r}"):
                if key not in spans:
                    raise ValueError("it has no times. Align it in ELAN.")
                start, end = (round(origin + time, 3) / 1000 for time in spans[key])
                if end < 0:
                    result.notes.append("annotations from before this recording's first picture are left out")
                    continue
                fields = inherited | {"source": source, "action": action, "start": max(start, 0), "end": end}
                fields["comment"] = comments.get(key)
                result.events.append(_with_evidence(fields, extras["events"].get(key)))
    result.events.sort(key=lambda event: event.start)
    return result


def tier_fields(name: str, participant: str = "") -> dict[str, object]:
    """What a tier's name and participant say about its events."""
    person = PERSON_TIER.match(name) or PERSON_TIER.fullmatch(participant)
    return {
        "tier": "" if _OUR_TIER.fullmatch(name) else name,
        "person": person and person[1],
        "person_name": participant,
    }


def _tier_fields(name: str, tiers: dict[str, Element], written: dict[str, Any]) -> dict[str, object]:
    """A dependent tier is about its parent's person."""
    fields: dict[str, object] = {}
    seen = []
    while name in tiers and name not in seen:
        seen.append(name)
        own = tier_fields(name, tiers[name].get("PARTICIPANT", "").strip()) | written.get(name, {})
        fields = own | {key: value for key, value in fields.items() if value or key == "tier"}
        name = tiers[name].get("PARENT_REF", "")
    return fields


def _extras(document: Element) -> dict[str, Any]:
    with suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError):
        extras: dict[str, Any] = json.loads(document.findtext(f"HEADER/PROPERTY[@NAME='{_PROPERTY}']", ""))
        entries = (*extras["tiers"].values(), *extras["events"].values())
        if "picture_start" in extras and all(isinstance(entry, dict) for entry in entries):
            return extras
    return {"picture_start": 0, "tiers": {}, "events": {}}


def _with_evidence(fields: dict[str, object], written: dict[str, Any] | None) -> Event:
    """An annotation that we wrote gets back its id and the rest. One that was changed since is the user's."""
    event = event_from(fields)
    if not written:
        return event
    before = event_from(written)
    moved = max(abs(before.start - event.start), abs(before.end - event.end)) > 0.0015
    if not moved and (one_line(before.action).strip(), before.person) == (event.action, event.person):
        return replace(event, **{name: getattr(before, name) for name in (*_EVIDENCE, "start", "end")})
    status: EventStatus = "added" if before.status == "added" else "corrected"
    return replace(event, id=before.id, status=status)


def _media(document: Element, recording: str, path: Path) -> tuple[str, float]:
    """The linked file that is meant, and the millisecond in it at which ELAN's time line starts."""
    origins = {
        _media_path(media, path.parent): _number(media.get("TIME_ORIGIN", 0), "TIME_ORIGIN")
        for media in document.iterfind("HEADER/MEDIA_DESCRIPTOR")
    }
    matching = matching_sources(origins, recording or str(path), path.parent)
    candidates = {source: origin for source, origin in origins.items() if source in matching} or origins
    if recording and len(set(candidates.values())) > 1:
        names = ", ".join(PureWindowsPath(source).name for source in origins)
        raise ValueError(
            f"it links recordings that start at different times ({names}), and {Path(recording).name} is not clearly "
            "one of them. Link it in ELAN, or give it its earlier name."
        )
    return next(iter(candidates.items()), ("", 0.0))


def _media_path(media: Element, folder: Path) -> str:
    """ELAN does not percent-encode its URLs. Some other programs do, as did release 0.1.0."""
    url = media.get("MEDIA_URL") or media.get("RELATIVE_MEDIA_URL", "")
    path = re.sub(r"^file:(///(?=[A-Za-z]:)|//(?=/))?", "", url)
    if is_file(path):
        return str(Path(path))  # with this system's slashes
    return path if is_file(folder / PureWindowsPath(path).name) else unquote(path)


def _spans(document: Element) -> dict[str, Span]:
    """By annotation id. As ELAN shows them, parts without times of their own share their parent's evenly."""
    times = {
        slot.get("TIME_SLOT_ID", ""): _number(value, f"time slot {slot.get('TIME_SLOT_ID')}")
        for slot in document.iter("TIME_SLOT")
        if (value := slot.get("TIME_VALUE"))
    }
    spans: dict[str, Span] = {}
    children: dict[str, list[list[str]]] = defaultdict(list)
    for tier in document.iter("TIER"):
        slots = {
            each.get("ANNOTATION_ID", ""): (each.get("TIME_SLOT_REF1", ""), each.get("TIME_SLOT_REF2", ""))
            for each in tier.iter("ALIGNABLE_ANNOTATION")
        }
        following = dict(slots.values())
        for first in [slot for slot in following if slot in times]:
            chain = [first, following[first]]
            while chain[-1] not in times and chain[-1] in following:
                chain.append(following.pop(chain[-1]))
            if chain[-1] in times:
                times |= zip(chain, _divided((times[first], times[chain[-1]]), len(chain) - 1), strict=True)
        spans |= {key: (times[a], times[b]) for key, (a, b) in slots.items() if a in times and b in times}
        siblings = defaultdict(list)
        for each in tier.iter("REF_ANNOTATION"):
            siblings[each.get("ANNOTATION_REF", "")].append(each.get("ANNOTATION_ID", ""))
        for parent, keys in siblings.items():
            children[parent].append(keys)
    waiting = list(spans)
    while waiting:
        for keys in children.pop(parent := waiting.pop(), ()):
            spans |= zip(keys, pairwise(_divided(spans[parent], len(keys))), strict=True)
            waiting += keys
    return spans


def _divided(span: Span, parts: int) -> list[float]:
    return [span[0] + (span[1] - span[0]) * part / parts for part in range(parts + 1)]


def _number(value: Any, name: str) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise ValueError(f"{name} is {value!r}, not a number. Save the file again from ELAN.") from None


def _link_media(header: Element, recording: Path, folder: Path) -> None:
    kind = mimetypes.guess_type(recording.name)[0] or "video/*"
    path = one_line(recording.as_posix())
    url = f"file:{path}" if path.startswith("//") else f"file:///{path.removeprefix('/')}"
    media = SubElement(header, "MEDIA_DESCRIPTOR", MEDIA_URL=url, MIME_TYPE=kind)
    with suppress(ValueError):  # on Windows, no relative path leads to another drive
        relative = one_line(Path(os.path.relpath(recording, folder)).as_posix())
        media.set("RELATIVE_MEDIA_URL", relative if relative.startswith("../") else f"./{relative}")


def _milliseconds(event: Event, picture_start: float) -> tuple[int, int]:
    start, end = (round((picture_start + time) * 1000) for time in (event.start, event.end))
    return start, max(end, start + 1)  # ELAN has no annotations without length


def _tiers(events: list[Event], spans: list[tuple[int, int]]) -> dict[str, list[int]]:
    """The events' indices by tier. A tier is one person's and may not overlap itself, so there may be further ones."""
    lanes: dict[tuple[int, str], list[list[int]]] = {} if events else {(1, ""): [[]]}
    for index, event in enumerate(events):
        own = lanes.setdefault((event.person, event.tier), [])
        if free := next((lane for lane in own if spans[lane[-1]][1] <= spans[index][0]), None):
            free.append(index)
        else:
            own.append([index])
    tiers: dict[str, list[int]] = {}
    for (person, tier), own in sorted(lanes.items()):
        base = one_line(tier) or f"person {person}"
        names = (base + f" ({number})" * (number > 1) for number in count(1))
        for lane in own:
            tiers[next(name for name in names if name not in tiers)] = lane
    return tiers
