"""Rows of named values, as CSV or JSON Lines."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from actspot.core.errors import ActspotError
from actspot.events import json_lines, spreadsheet


def table_format_of(path: Path) -> str:
    if (suffix := path.suffix.lower().removeprefix(".")) not in ("csv", "jsonl"):
        raise ActspotError(f"Cannot tell the format of {path}. End its name in .csv or .jsonl.")
    return suffix


class TableFormat:
    """The bytes of a table with these columns, in the format that the file's name asks for."""

    def __init__(self, path: Path, columns: Sequence[str]) -> None:
        self._csv = table_format_of(path) == "csv"
        self._columns = columns

    def header(self) -> bytes:
        return spreadsheet.header(self._columns) if self._csv else b""

    def row(self, values: Mapping[str, object]) -> bytes:
        """A column without a value is empty, or null."""
        whole = {column: values.get(column) for column in self._columns}
        return spreadsheet.row(whole.values()) if self._csv else json_lines.line(whole)
