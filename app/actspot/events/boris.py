"""BORIS's exports: aggregated, with a row for each event, and tabular, with a row for each start and each stop."""

from collections import defaultdict
from dataclasses import replace

from actspot.core.records import Event
from actspot.events.annotations import Annotations, errors_located_at
from actspot.events.cell_numbers import NumberReader
from actspot.events.columns import Table
from actspot.events.fields import event_from

_MEDIA_COLUMNS = ("media file name", "media file path", "media file")  # by version
_OFFSET = "time offset (s)"
_NOTHING = ("", "NA", "Not found", "No focal subject")


def is_header(cells: list[str]) -> bool:
    names = {cell.lower() for cell in cells}
    aggregated = {"observation id", "start (s)", "stop (s)"} <= names
    return "behavior" in names and (aggregated or ("time" in names and bool(names & {"status", "behavior type"})))


def read(table: Table) -> Annotations:
    names = [cell.lower() for cell in table.header]
    times = ("start (s)", "stop (s)") if "start (s)" in names else ("time",)
    records = table.records(names, times)
    # Its times always have three decimals, so 1.400 is never 1400, whatever a spreadsheet has made of the separators.
    commas = any("," in cells.get(name, "") for _, cells in records for name in times)
    numbers = replace(table, separator=";" if commas else ",").numbers(records, times)
    title = {row[0].lower(): row[1] for row in table.title if len(row) > 1}  # before version 8
    found: list[tuple[str, Event]] = []
    started: dict[tuple[str, ...], tuple[int, dict[str, str]]] = {}
    for line, cells in records:
        with errors_located_at(f"line {line}"):
            cells = title | cells
            first, observation = cells, cells.get("observation id", "")
            if times == ("time",):
                modifiers = (cell for name, cell in cells.items() if name.startswith("modifier"))
                key = (observation, cells.get("subject", ""), cells.get("behavior", ""), *modifiers)
                status = cells.get("status" if "status" in names else "behavior type", "").upper()
                if status not in ("START", "STOP", "POINT"):
                    raise ValueError(f"its status is {status!r}, not START, STOP or POINT. Correct or remove it.")
                if status == "START" and key not in started:
                    numbers.read(cells.get("time", ""), "time")  # so that a fault is reported at its own line
                    started[key] = line, cells
                    continue
                if status == "STOP" and key in started:
                    first = started.pop(key)[1]
                elif status != "POINT":
                    raise ValueError(f"{key[2]} has an unpaired {status}. In BORIS, check the state events.")
            source, shift = _media(first, numbers)
            start = numbers.read(first.get(times[0], ""), "start")
            end = start if cells.get(times[-1]) in _NOTHING and _is_point(cells) else None
            end = numbers.read(cells.get(times[-1], ""), "end") if end is None else end
            subject = "" if cells.get("subject", "") in _NOTHING else cells["subject"]
            span = {"start": round(start - shift, 6), "end": round(end - shift, 6)}
            who = {"person": subject} if subject.lower().startswith("person") else {"person_name": subject}
            found.append((observation, event_from({"source": source, "action": cells.get("behavior")} | who | span)))
    for line, cells in started.values():
        raise ValueError(f"line {line}: {cells['behavior']} starts and never stops. In BORIS, check the state events.")
    _check_playlists(found, names)
    return Annotations(_with_tiers(found), player_clock=True)


def _is_point(cells: dict[str, str]) -> bool:
    return cells.get("behavior type", "").upper() == "POINT"


def _media(cells: dict[str, str], numbers: NumberReader) -> tuple[str, float]:
    """The row's recording, and when it starts on the observation's clock, which runs on through a playlist."""
    source = next((cells[name] for name in _MEDIA_COLUMNS if cells.get(name, "") not in _NOTHING), "")
    shift = numbers.read(cells[_OFFSET], "the time offset") if cells.get(_OFFSET, "") not in _NOTHING else 0.0
    playlist = cells.get("source", "").split("|")[0].partition(":")[2].split(";")
    if source in playlist[1:]:
        lengths = cells.get("media duration (s)", "").split("|")[0].split(";")
        if len(lengths) != len(playlist):
            raise ValueError("the observation plays several files in turn, and their durations are missing.")
        shift += sum(numbers.read(length, "duration") for length in lengths[: playlist.index(source)])
    return source, shift


def _check_playlists(found: list[tuple[str, Event]], names: list[str]) -> None:
    sources = defaultdict(set)
    for observation, event in found:
        sources[observation].add(event.source)
    for observation, played in sources.items():
        if len(played - {""}) > 1 and "media duration (s)" not in names:
            raise ValueError(
                f"observation {observation} plays several files in turn, and this export does not say how long each "
                "is. Export it again from BORIS 8 or later."
            )


def _with_tiers(found: list[tuple[str, Event]]) -> list[Event]:
    """Several observations of one recording, as by two coders, are its tiers."""
    observations = defaultdict(set)
    for observation, event in found:
        observations[event.source].add(observation)
    return [replace(event, tier=name) if len(observations[event.source]) > 1 else event for name, event in found]
