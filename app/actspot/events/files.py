"""Events to and from files, in the format that the file's name asks for."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from pathlib import Path

from actspot.core.errors import ActspotError
from actspot.core.records import Event
from actspot.core.safe_files import write_output
from actspot.core.text import one_line
from actspot.events import elan, json_lines, review_format, spreadsheet, subtitles
from actspot.events.annotations import Annotations
from actspot.events.fields import UNNUMBERED
from actspot.events.media import find_media, matching_sources, video_timing

FORMATS = ("jsonl", "csv", "eaf", "srt")
SINGLE_SOURCE_FORMATS = ("eaf", "srt")  # these have one time line
MAX_FILE_BYTES = 64 << 20
READABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".eaf", ".jsonl", ".json")

log = logging.getLogger("actspot")


def format_of(path: Path) -> str:
    if (suffix := path.suffix.lower().removeprefix(".")) not in FORMATS:
        raise ActspotError(f"Cannot tell the format of {path}. End its name in .jsonl, .csv, .eaf or .srt.")
    return suffix


def encode_events(events: Iterable[Event], format: str, folder: Path = Path(), source: str | None = None) -> bytes:
    """The content of a file in `folder`. `source` links an ELAN file to its recording even if nothing happened."""
    events = list(events)
    if format in SINGLE_SOURCE_FORMATS and len({event.source for event in events} - {""}) > 1:
        raise ActspotError(f"An .{format} file holds one recording's events. Use .csv or .jsonl for several.")
    source = source or next((event.source for event in events if event.source), "")
    match format:
        case "jsonl":
            return b"".join(map(json_lines.event_line, events))
        case "csv":
            return spreadsheet.encode(events)
        case "eaf":
            return elan.encode(events, source, folder, video_timing(Path(source)).picture_start)
        case "srt":
            return subtitles.encode(events, video_timing(Path(source)).picture_start)
    raise ActspotError(f"There is no format named {format}. Use one of {', '.join(FORMATS)}.")


def write_events(
    path: str | os.PathLike[str], events: Iterable[Event], format: str | None = None, *, source: str | None = None
) -> None:
    """Save events. All of the file is written or none, and one that is there already is kept as NAME.earlier.csv.

    Args:
        path: The file. Its suffix gives the format: .csv, .jsonl, .eaf or .srt.
        events: What to save.
        format: "csv", "jsonl", "eaf" or "srt", whatever the suffix.
        source: The recording that an .eaf file links to, if not the events' own.

    Example:
        >>> actspot.write_events("clip.csv", actspot.detect("clip.mp4"))
    """
    path = Path(path)
    write_output(path, encode_events(events, format or format_of(path), path.parent, source))


def read_events(
    path: str | os.PathLike[str],
    *,
    recording: str | os.PathLike[str] | None = None,
    tiers: Iterable[str] | None = None,
) -> list[Event]:
    """Events or labels, from a file of ours, a spreadsheet, ELAN, BORIS, Audacity, Create ML or Label Studio.

    Args:
        path: The file. Only action, start and end are required of an event; its `source` may be empty.
        recording: Of a file that covers several recordings, give only this one's events, at this one's times.
        tiers: Give only the events on these tiers.

    Example:
        >>> read_events("session.eaf", recording="side.mp4", tiers=["gestures"])  # doctest: +SKIP
    """
    events = with_person_numbers(load_events(Path(path), os.fspath(recording or "")))
    return events if tiers is None else on_tiers(events, [tiers] if isinstance(tiers, str) else tiers, Path(path))


def load_events(path: Path, recording: str = "") -> list[Event]:
    """As `read_events`, but people to whom the file gives no number are left `UNNUMBERED`."""
    annotations = decode_file(path, recording)
    for note in dict.fromkeys(annotations.notes):
        log.warning("%s", one_line(f"{path}: {note}."))
    events = _of_recording(annotations.events, path, recording) if recording else annotations.events
    if annotations.player_clock:
        sources = {event.source for event in events}
        media = {source: find_media(recording or source, path.parent, path) for source in sources}
        starts = {source: video_timing(file).picture_start for source, file in media.items()}
        events = [_earlier(event, starts[event.source]) for event in events]
    return _with_unique_ids(events)


def decode_file(path: Path, recording: str = "") -> Annotations:
    """What the file holds, as it is written."""
    if (suffix := path.suffix.lower()) not in READABLE_SUFFIXES:
        raise ActspotError(f"Cannot read events from {path}. Save them as .csv, .eaf or .jsonl.")
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ActspotError(f"{path} is over {MAX_FILE_BYTES >> 20} MB, the limit for an events file. Split it.")
        content = path.read_bytes()
        if suffix == ".eaf":
            return elan.decode(content, recording, path)
        if path.name.endswith(review_format.SUFFIX):
            return review_format.decode(content, path)
        if suffix in (".json", ".jsonl"):
            return json_lines.decode(content, recording, path.parent)
        return spreadsheet.decode(content)
    except OSError as error:
        raise ActspotError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise ActspotError(one_line(f"{path}: {error}")) from error


def tier_of(event: Event) -> str:
    """The name by which it is chosen. An event with no tier of its own is on its person's."""
    return event.tier or f"person {max(event.person, 1)}"


def on_tiers(events: list[Event], tiers: Iterable[str], path: Path) -> list[Event]:
    wanted, present = set(tiers), dict.fromkeys(map(tier_of, events))
    if events and not wanted & present.keys():
        missing, names = " or ".join(map(repr, sorted(wanted))), ", ".join(map(repr, present))
        raise ActspotError(f"{path} has no labels on a tier named {missing}. Its tiers are {names}.")
    return [event for event in events if tier_of(event) in wanted]


def with_person_numbers(events: list[Event]) -> list[Event]:
    """Within each recording, a name without a number gets the lowest free one, and so does no name among names."""
    numbers: dict[str, dict[str, int]] = defaultdict(dict)
    taken: dict[str, set[int]] = defaultdict(set)
    for event in events:
        if event.person != UNNUMBERED and event.person_name:
            numbers[event.source].setdefault(event.person_name, event.person)
        taken[event.source].add(event.person)

    def numbered(event: Event) -> Event:
        own, used = numbers[event.source], taken[event.source]
        if not event.person_name and event.source not in with_names:
            return replace(event, person=1)
        if event.person_name not in own:
            own[event.person_name] = next(number for number in count(1) if number not in used)
            used.add(own[event.person_name])
        return replace(event, person=own[event.person_name])

    with_names = {event.source for event in events if event.person_name}
    return [numbered(event) if event.person == UNNUMBERED else event for event in events]


def _of_recording(events: list[Event], path: Path, recording: str) -> list[Event]:
    """A file of several recordings' events says which are whose. One of a single recording may since be renamed."""
    sources = {event.source for event in events}
    if len(sources - {""}) < 2:
        return events
    if "" in sources:
        raise ActspotError(f"{path} covers many recordings, and some rows name none. Give each row its source.")
    if len(matching := matching_sources(sources, recording, path.parent)) != 1:
        amount, name = "several" if matching else "none", Path(recording).name
        raise ActspotError(f"{path} covers many recordings, {amount} of them named {name}. Keep only its rows.")
    return [event for event in events if event.source in matching]


def _earlier(event: Event, seconds: float) -> Event:
    start, end, detected_at = (max(0.0, round(t - seconds, 6)) for t in (event.start, event.end, event.detected_at))
    return replace(event, start=start, end=end, detected_at=detected_at)


def _with_unique_ids(events: list[Event]) -> list[Event]:
    """Rows that a user added or copied have no id, or another row's."""
    spare = max((event.id for event in events), default=0)
    taken: set[tuple[str, int]] = set()
    unique = []
    for event in events:
        if not event.id or (event.source, event.id) in taken:
            spare += 1
            event = replace(event, id=spare)
        taken.add((event.source, event.id))
        unique.append(event)
    return unique
