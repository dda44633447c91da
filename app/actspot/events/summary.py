"""How often, and for how long, each action was done in each recording."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from actspot.core.records import Event
from actspot.core.safe_files import write_output
from actspot.events.fields import rounded
from actspot.events.tables import TableFormat

COLUMNS = ("source", "source_seconds", "action", "count", "people", "total_seconds", "mean_seconds")


def write_summary(path: Path, recordings: Mapping[str, tuple[float, Sequence[Event]]]) -> None:
    write_output(path, encode_summary(path, recordings))


def encode_summary(path: Path, recordings: Mapping[str, tuple[float, Sequence[Event]]]) -> bytes:
    """`recordings` gives each source's length in seconds, and its events. `path` gives the format."""
    table = TableFormat(path, COLUMNS)
    rows = (
        table.row({"source": source, "source_seconds": rounded(seconds)} | totals)
        for source, (seconds, events) in recordings.items()
        for totals in _totals(events)
    )
    return table.header() + b"".join(rows)


def _totals(events: Sequence[Event]) -> Iterator[dict[str, object]]:
    if not events:  # a recording in which nothing happened is a result too
        yield {"count": 0, "people": 0, "total_seconds": 0.0}
    for action in sorted({event.action for event in events}):
        done = [event for event in events if event.action == action]
        seconds = sum(rounded(event.end) - rounded(event.start) for event in done)  # as in the events file
        yield {
            "action": action,
            "count": len(done),
            "people": len({event.person for event in done}),
            "total_seconds": rounded(seconds),
            "mean_seconds": rounded(seconds / len(done)),
        }
