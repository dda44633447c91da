"""Tab-delimited text from ELAN, with or without a header, and Audacity's label tracks."""

import re

from actspot.events.annotations import Annotations, UnknownFormat, errors_located_at
from actspot.events.cell_numbers import NumberReader
from actspot.events.columns import Table
from actspot.events.elan import tier_fields
from actspot.events.fields import event_from

# ELAN's time formats by their names in a header, and what a cell in each looks like.
_FORMATS = {
    "hh:mm:ss.ms": re.compile(r"\d+:\d\d:\d\d[.,]\d+"),
    "ss.msec": re.compile(r"\d+[.,]\d+"),
    "msec": re.compile(r"\d+"),
}
_TIME_COLUMN = re.compile(r"(begin time|end time|duration) - (.+)", re.IGNORECASE)
_SECONDS = re.compile(r"\d+([.,]\d+)?")
_SIDE_LINE = re.compile(r'\\\t|"?#\s*\w+:/')  # Audacity's frequencies of a label, and ELAN's media files
_EMPTY = "labels without a text are left out"
_NO_HEADER = "no row names the columns action, start and end. Add such a header, with times in seconds."


def is_elan_header(cells: list[str]) -> bool:
    return any(cell.lower().startswith("begin time - ") for cell in cells) and len(cells) > 2


def read_elan(table: Table) -> Annotations:
    """Exported with a separate column for each tier."""
    names = [cell.lower() if _TIME_COLUMN.fullmatch(cell) else cell for cell in table.header]
    unit = next((unit for unit in _FORMATS if {f"begin time - {unit}", f"end time - {unit}"} <= set(names)), None)
    if not unit:
        raise ValueError("this export from ELAN lacks begin and end times in hh:mm:ss.ms, ss.msec or msec. Add them.")
    times = f"begin time - {unit}", f"end time - {unit}"
    records = table.records(names, times)
    numbers = table.numbers(records, times)
    tiers = [name for name in names if name and not _TIME_COLUMN.fullmatch(name) and not _is_file_column(name)]
    result = Annotations(player_clock=True)
    for line, cells in records:
        with errors_located_at(f"line {line}"):
            start, end = (_seconds(cells.get(name, ""), unit, numbers) for name in times)
            source = next((cell for name, cell in cells.items() if _is_file_column(name)), "")
            fields = {"source": source, "start": start, "end": end}
            filled = [tier for tier in tiers if cells.get(tier)]
            result.events += [event_from(fields | tier_fields(tier) | {"action": cells[tier]}) for tier in filled]
            if not filled:
                result.notes.append(_EMPTY)
    return result


def read_without_header(text: str) -> Annotations:
    """Each line is a row: neither program quotes its cells, though a spreadsheet may have since."""
    lines = enumerate(re.split(r"\r\n|\r|\n", text), 1)
    rows = [
        (number, [re.sub(r'^"(.*)"$', r"\1", cell.strip()) for cell in line.split("\t")])
        for number, line in lines
        if line.strip() and not _SIDE_LINE.match(line)
    ]
    numbers = NumberReader([cell for _, cells in rows for cell in cells if _SECONDS.fullmatch(cell)], "\t")
    result = Annotations(player_clock=True)
    if not rows:
        raise UnknownFormat(_NO_HEADER)
    for line, cells in rows:
        with errors_located_at(f"line {line}"):
            fields = _audacity_row(cells, numbers) or _elan_row(cells, numbers)
            if not fields and line != rows[0][0]:
                raise ValueError("its start and end times are missing. Correct or remove it.")
            if fields and fields["action"]:
                result.events.append(event_from(fields))
            elif fields:
                result.notes.append(_EMPTY)
        if not fields:
            raise UnknownFormat(_NO_HEADER)
    return result


def _audacity_row(cells: list[str], numbers: NumberReader) -> dict[str, object] | None:
    if len(cells) < 2 or any(cells[3:]) or not all(map(_SECONDS.fullmatch, cells[:2])):
        return None
    return {
        "start": numbers.read(cells[0], "start"),
        "end": numbers.read(cells[1], "end"),
        "action": "".join(cells[2:]),
    }


def _elan_row(cells: list[str], numbers: NumberReader) -> dict[str, object] | None:
    """[tier [participant]] begin end [duration] text [file], with each time in every format that was chosen."""
    for unit, pattern in _FORMATS.items():
        columns = [column for column, cell in enumerate(cells) if pattern.fullmatch(cell)]
        if unit == "msec" and columns[:1] == [1] and len(columns) > 3:
            del columns[0]  # a participant who is known by a number
        if len(columns) < 2 or columns[0] > 2:
            continue
        first, step = columns[0], columns[1] - columns[0]
        start, end = (_seconds(cells[column], unit, numbers) for column in columns[:2])
        rest = cells[first + 2 * step :]
        if len(rest) > step and pattern.fullmatch(rest[0]):
            rest = rest[step:]
        elif unit == "msec":  # without a duration, nothing shows that whole numbers are ELAN's milliseconds
            return None
        if not rest or end < start:
            return None
        source = rest[-1] if len(rest) > 1 and rest[-1].lower().endswith(".eaf") else ""
        return tier_fields(*cells[:first] or [""]) | {"source": source, "start": start, "end": end, "action": rest[0]}
    return None


def _seconds(cell: str, unit: str, numbers: NumberReader) -> float:
    return numbers.read(cell, "time") / (1000 if unit == "msec" else 1)


def _is_file_column(name: str) -> bool:
    return name.lower() in ("file", "file name", "file path")
