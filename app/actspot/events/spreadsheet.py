"""CSV that opens rightly in a spreadsheet, and reads back however the spreadsheet saved it."""

import codecs
import csv
import io
import math
import re
from collections.abc import Iterable, Iterator

from actspot.core.records import Box, Event
from actspot.core.text import decode_text
from actspot.events.cell_numbers import NumberReader
from actspot.events.fields import event_fields, event_from

TEXT_COLUMNS = ("source", "action", "streams")
NUMBER_COLUMNS = ("person", "start", "end", "detected_at", "confidence", "id", *Box._fields)
COLUMNS = ("source", "person", "action", "start", "end", "detected_at", "confidence", "id", *Box._fields, "streams")

# What a spreadsheet would run as a formula, or turn into a number or a date, gets a leading apostrophe. So does such
# text behind apostrophes of its own, so that reading takes off exactly what writing put on.
_FORMULA = r"[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_VALUE = rf"(?:{_MONTH}[ ./-]?|\.)?\d[\d .,:/%e+-]*(?:{_MONTH})?|true|false"
_NOT_TAKEN_AS_TEXT = re.compile(rf"'*(?:{_FORMULA}|(?:{_VALUE})\Z)", re.IGNORECASE)
_UNIT = re.compile(r"([ _]?time)?([ _]*[(\[](s|sec|secs|seconds)[)\]]|[ _](s|sec|secs|seconds))?$")
_OTHER_NAMES = {"label": "action", "begin": "start", "onset": "start", "stop": "end", "offset": "end"}
_TOTALS = ("total", "totals", "sum")


def header(columns: Iterable[str] = COLUMNS) -> bytes:
    return codecs.BOM_UTF8 + row(columns)  # without the mark, Excel takes the file for the local code page


def row(cells: Iterable[object]) -> bytes:
    """One line of CSV. None is an empty cell."""
    line = io.StringIO()
    # A spreadsheet may split at more than commas: quote cells that hold its other separators too.
    csv.writer(line, lineterminator=";\t\r\n").writerow(_as_text(cell) for cell in cells)
    return line.getvalue().removesuffix(";\t\r\n").encode(errors="replace") + b"\r\n"


def event_row(event: Event) -> bytes:
    fields = event_fields(event)
    fields |= dict(zip(Box._fields, fields["box"] or (), strict=False), streams=" ".join(event.streams))
    return row(fields.get(column) for column in COLUMNS)


def encode(events: list[Event]) -> bytes:
    return header() + b"".join(map(event_row, events))


def decode(content: bytes) -> list[Event]:
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ValueError("this is a workbook, not CSV. Save it as CSV.")
    separator, records = _table(decode_text(content))
    numbers = NumberReader([cells.get(name, "") for _, cells in records for name in NUMBER_COLUMNS], separator)
    events: list[Event] = []
    for line, cells in records:
        try:
            fields: dict[str, object] = {name: _from_text(cells.get(name, "")) for name in TEXT_COLUMNS}
            fields |= {name: numbers.read(cells[name], name) for name in NUMBER_COLUMNS if cells.get(name)}
            box = [fields[edge] for edge in Box._fields if edge in fields]
            fields |= {"box": box if len(box) == 4 else None, "streams": cells.get("streams", "").split()}
            if not (line == records[-1][0] and _is_total(cells, fields.get("end"), events)):
                events.append(event_from(fields))
        except ValueError as error:
            raise ValueError(f"line {line}: {error}") from error
    return events


def _is_total(cells: dict[str, str], end: object, above: list[Event]) -> bool:
    """A row that says so, and has no end but the sum of those above."""
    summed = not isinstance(end, float) or math.isclose(end, sum(event.end for event in above), abs_tol=0.01)
    return summed and any(cell.casefold().rstrip(":") in _TOTALS for cell in cells.values())


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _NOT_TAKEN_AS_TEXT.match(cell) else cell


def _from_text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _NOT_TAKEN_AS_TEXT.match(cell, 1) else cell


def _table(text: str) -> tuple[str, list[tuple[int, dict[str, str]]]]:
    """The separator, and the rows under the header with their line numbers. Whatever is above the header is a title."""
    for separator in ",;\t|":
        rows = _rows(text, separator)
        for line, cells in rows:
            names = _names(cells)
            if {"action", "start", "end"} <= set(names):
                if twice := [name for name in COLUMNS if names.count(name) > 1]:
                    raise ValueError(f"line {line} has two columns named {twice[0]}. Rename one.")
                return separator, [_record(names, *found) for found in rows if _names(found[1]) != names]
    raise ValueError("no row names the columns action, start and end. Add such a header, with times in seconds.")


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield reader.line_num, cells
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num} is not CSV ({error}). Save the file again as CSV.") from error


def _names(cells: list[str]) -> list[str]:
    names = [re.sub(r"[\s-]+", "_", _UNIT.sub("", cell.lower())) for cell in cells]
    return [name if _OTHER_NAMES.get(name, name) in names else _OTHER_NAMES[name] for name in names]


def _record(names: list[str], line: int, cells: list[str]) -> tuple[int, dict[str, str]]:
    if any(cells[len(names) :]):
        raise ValueError(f"line {line} has more cells than the header. Put quotes around a cell that holds a comma.")
    return line, dict(zip(names, cells, strict=False))
