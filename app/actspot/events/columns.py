"""A table of labels, and the names that people and programs give its columns."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from actspot.events.cell_numbers import NumberReader

Record = tuple[int, dict[str, str]]  # a row's line number, and its cells by name

_UNIT = re.compile(r"([ _]?time)?([ _]*[(\[](s|sec|secs|seconds)[)\]]|[ _](s|sec|secs|seconds))?$")
# In order of preference, where a table has several.
_SYNONYMS = {
    "action": ("label", "behavior", "behaviour", "annotation", "activity", "gesture"),
    "start": ("begin", "onset"),
    "end": ("stop", "offset"),
    "source": (
        *("video", "video_path", "videopath", "video_file", "video_name", "recording", "media_file", "media"),
        *("file", "filename", "file_name", "clip"),
    ),
    "person_name": ("subject", "participant", "performer", "actor"),
}
_TIME = re.compile(r"\d[\d:.,]*")


@dataclass(frozen=True)
class Table:
    """The cells of a delimited text file, around its header."""

    title: list[list[str]]  # the rows above the header
    line: int  # of the header
    header: list[str]
    rows: list[tuple[int, list[str]]]  # each with its line number
    separator: str

    def records(self, names: Sequence[str], times: Iterable[str]) -> list[Record]:
        """The rows, with `names` for the header's cells. `times` are those that every row fills. Raises ValueError."""
        columns = [names.index(name) for name in times]
        for line, cells in self.rows:
            if columns and self._hides_rows(cells, columns):
                raise ValueError(f'line {line} opens a quote (") that takes in the rows below. Close or remove it.')
            if any(cells[len(names) :]):
                raise ValueError(
                    f"line {line} has more cells than the header. Put quotes around a cell that holds a comma."
                )
        return [(line, dict(zip(names, cells, strict=False))) for line, cells in self.rows]

    def numbers(self, records: Iterable[Record], names: Sequence[str]) -> NumberReader:
        return NumberReader([cells.get(name, "") for _, cells in records for name in names], self.separator)

    def _hides_rows(self, cells: list[str], time_columns: list[int]) -> bool:
        """A cell may have several lines, but not ones with times where the table has its times."""
        for line in self.separator.join(cells).splitlines()[1:]:
            parts = [part.strip(' "') for part in line.split(self.separator)]
            if len(parts) > max(time_columns) and all(_TIME.fullmatch(parts[column]) for column in time_columns):
                return any(self.separator in rest for cell in cells for rest in cell.splitlines()[1:])
        return False


def field_names(header: Sequence[str]) -> list[str]:
    """The header, with an event's field in place of each cell that stands for one."""
    return list(_field_names(tuple(header)))


@lru_cache(maxsize=16)  # JSON repeats its names in every event
def _field_names(header: tuple[str, ...]) -> list[str]:
    names = [re.sub(r"[\s-]+", "_", _UNIT.sub("", cell.lower())) for cell in header]
    for name, synonyms in _SYNONYMS.items():
        if name not in names and (synonym := next((each for each in synonyms if each in names), None)):
            names[names.index(synonym)] = name
    return names


def is_create_ml(header: Sequence[str]) -> bool:
    return "label" in header and ("video" in header or "videoPath" in header)
