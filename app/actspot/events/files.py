"""Events to and from files, in the format that the file's name asks for."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from actspot.core.errors import ActspotError
from actspot.core.records import Event
from actspot.core.safe_files import write_output
from actspot.events import elan, json_lines, spreadsheet, subtitles

FORMATS = ("jsonl", "csv", "eaf", "srt")
SINGLE_SOURCE_FORMATS = ("eaf", "srt")  # these have one time line
MAX_FILE_BYTES = 64 << 20
_READERS = {
    ".jsonl": json_lines.decode,
    ".json": json_lines.decode,
    ".eaf": elan.decode,
    ".csv": spreadsheet.decode,
    ".tsv": spreadsheet.decode,
    ".txt": spreadsheet.decode,
}


def format_of(path: Path) -> str:
    if (suffix := path.suffix.lower().removeprefix(".")) not in FORMATS:
        raise ActspotError(f"Cannot tell the format of {path}. End its name in .jsonl, .csv, .eaf or .srt.")
    return suffix


def encode_events(events: Iterable[Event], format: str, folder: Path = Path(), source: str | None = None) -> bytes:
    """The content of a file in `folder`. `source` links an ELAN file to its recording even if nothing happened."""
    events = list(events)
    if format in SINGLE_SOURCE_FORMATS and len({event.source for event in events} - {""}) > 1:
        raise ActspotError(f"An .{format} file holds one recording's events. Use .csv or .jsonl for several.")
    match format:
        case "jsonl":
            return b"".join(map(json_lines.event_line, events))
        case "csv":
            return spreadsheet.encode(events)
        case "eaf":
            return elan.encode(events, source or next((event.source for event in events if event.source), ""), folder)
        case "srt":
            return subtitles.encode(events)
    raise ActspotError(f"There is no format named {format}. Use one of {', '.join(FORMATS)}.")


def write_events(
    path: str | os.PathLike[str], events: Iterable[Event], format: str | None = None, *, source: str | None = None
) -> None:
    """Write all of the file or none of it. A file that is there already is kept as NAME.earlier.csv."""
    path = Path(path)
    write_output(path, encode_events(events, format or format_of(path), path.parent, source))


def read_events(path: str | os.PathLike[str]) -> list[Event]:
    """Events or labels, in the file's order. Only action, start and end are required; `source` may be empty."""
    path = Path(path)
    if not (decode := _READERS.get(path.suffix.lower())):
        raise ActspotError(f"Cannot read events from {path}. Save them as .csv, .eaf or .jsonl.")
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ActspotError(f"{path} is over {MAX_FILE_BYTES >> 20} MB, the limit for an events file. Split it.")
        events = decode(path.read_bytes())
    except OSError as error:
        raise ActspotError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise ActspotError(f"{path}: {error}") from error
    return _with_unique_ids(events)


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
