"""CSV that opens rightly in a spreadsheet, and reads back however the spreadsheet saved it."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from actspot.core.records import Box, Event
from actspot.core.text import decode_text
from actspot.events import boris, tab_text
from actspot.events.annotations import Annotations, errors_located_at
from actspot.events.cell_numbers import NumberReader
from actspot.events.columns import Record, Table, field_names, is_create_ml
from actspot.events.fields import OPTIONAL_FIELDS, event_fields, event_from

_TEXT_COLUMNS = ("source", "person", "action", "id", *OPTIONAL_FIELDS)
_EVIDENCE_COLUMNS = ("detected_at", "confidence", *Box._fields)
COLUMNS = ("source", "person", "action", "start", "end", "detected_at", "confidence", "id", *Box._fields, "streams")

# What a spreadsheet would run as a formula, or turn into a number or a date, gets a leading apostrophe. So does such
# text behind apostrophes of its own, so that reading takes off exactly what writing put on.
_FORMULA = r"[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_VALUE = rf"(?:{_MONTH}[ ./-]?|\.)?\d[\d .,:/%e+-]*(?:{_MONTH})?|true|false"
_NOT_TAKEN_AS_TEXT = re.compile(rf"'*(?:{_FORMULA}|(?:{_VALUE})\Z)", re.IGNORECASE)
_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)
_MAX_TITLE_ROWS = 1000
_SEPARATORS = ",;\t|"


def header(columns: Iterable[str] = COLUMNS) -> bytes:
    return codecs.BOM_UTF8 + row(columns)  # without the mark, Excel takes the file for the local code page


def row(cells: Iterable[object]) -> bytes:
    """One line of CSV. None is an empty cell."""
    line = io.StringIO()
    # A spreadsheet may split at more than commas: quote cells that hold its other separators too.
    csv.writer(line, lineterminator=";\t\r\n").writerow(_as_text(cell) for cell in cells)
    return line.getvalue().removesuffix(";\t\r\n").encode(errors="replace") + b"\r\n"


def event_row(event: Event, columns: Iterable[str] = COLUMNS) -> bytes:
    fields = event_fields(event)
    fields |= dict(zip(Box._fields, fields["box"] or (), strict=False), streams=" ".join(event.streams))
    return row((fields | {"status": event.status}).get(column) for column in columns)


def encode(events: list[Event]) -> bytes:
    used = {name for event in events for name in event_fields(event)}
    columns = (*COLUMNS, *(name for name in OPTIONAL_FIELDS if name in used))
    return header(columns) + b"".join(event_row(event, columns) for event in events)


def decode(content: bytes) -> Annotations:
    """Any table of labels: ours, a user's own, or another program's export."""
    text = _text_of(content)
    for separator in _SEPARATORS:
        title: list[list[str]] = []
        for line, cells in islice(_rows(text, separator), _MAX_TITLE_ROWS):
            if read := _reader_for(cells):
                below = [row for row in _rows(text, separator) if row[0] > line and row[1] != cells]
                return read(Table(title, line, cells, below, separator))
            title.append(cells)
    return tab_text.read_without_header(text)


def decode_records(content: bytes, required: Iterable[str]) -> list[Record]:
    """The rows of any table whose first row has the `required` fields, or names for them. Raises ValueError."""
    text, required = _text_of(content), set(required)
    for separator in _SEPARATORS:
        line, cells = next(_rows(text, separator), (1, []))
        if required <= set(names := field_names(cells)):
            records = Table([], line, cells, list(_rows(text, separator))[1:], separator).records(names, ())
            return [(line, {name: _from_text(cell) for name, cell in cells.items()}) for line, cells in records]
    raise ValueError("its first row does not name the columns that it needs.")


def _text_of(content: bytes) -> str:
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ValueError("this is a workbook, not CSV. Save it as CSV.")
    return decode_text(content)


def _reader_for(header: list[str]) -> Callable[[Table], Annotations] | None:
    if boris.is_header(header):
        return boris.read
    if tab_text.is_elan_header(header):
        return tab_text.read_elan
    if {"annotation_id", "lead_time"} <= set(header):
        raise ValueError("this is Label Studio's CSV export. Export the project as JSON.")
    names = set(field_names(header))
    return _read if {"action", "start"} <= names and names & {"end", "duration"} else None


def _read(table: Table) -> Annotations:
    names = field_names(table.header)
    if twice := [name for name in COLUMNS if names.count(name) > 1]:
        raise ValueError(f"line {table.line} has two columns named {twice[0]}. Rename one.")
    times = ("start", "end" if "end" in names else "duration")
    records = table.records(names, times)
    numbers = table.numbers(records, (*times, *_EVIDENCE_COLUMNS))
    result = Annotations(player_clock=is_create_ml(table.header))
    for line, cells in records:
        with errors_located_at(f"line {line}"):
            fields: dict[str, Any] = {name: _from_text(cells.get(name, "")) for name in _TEXT_COLUMNS}
            if line == records[-1][0] and _is_total(cells, times, records[:-1], numbers):
                result.notes.append(f"line {line} is taken for a row of totals, and left out")
                break
            fields |= {name: numbers.read(cells[name], name) for name in times if cells.get(name)}
            if {"start", "duration"} <= fields.keys():
                fields["end"] = round(fields["start"] + fields["duration"], 6)
            for name in _EVIDENCE_COLUMNS:
                if any(map(str.isdigit, cells.get(name, ""))):  # a user's own "left" or "confidence" may hold words
                    fields[name] = numbers.read(cells[name], name)
            box = [fields[edge] for edge in Box._fields if edge in fields]
            fields |= {"box": box if len(box) == 4 else None, "streams": cells.get("streams", "").split()}
            result.events.append(event_from(fields))
    return result


def _is_total(cells: dict[str, str], times: tuple[str, str], above: list[Record], numbers: NumberReader) -> bool:
    """A row that says so, and either lacks a time or has the sums of those above."""
    if not any(map(_TOTAL.fullmatch, [cells["action"]] if cells.get("action") else cells.values())):
        return False
    if not all(any(map(str.isdigit, cells.get(name, ""))) for name in times):
        return True
    sums = {name: sum(numbers.read(other[name], name) for _, other in above) for name in times}
    return bool(above) and all(abs(numbers.read(cells[name], name) - sums[name]) < 0.01 for name in times)


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _NOT_TAKEN_AS_TEXT.match(cell) else cell


def _from_text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _NOT_TAKEN_AS_TEXT.match(cell, 1) else cell


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Those that hold anything, each with the number of its first line."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {line} is not CSV ({error}). Look for a quote that is not closed.") from error
