"""Where a run's events go: standard output, or one file."""

import errno
import logging
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from actspot.core.errors import ActspotError
from actspot.core.records import Event
from actspot.core.safe_files import NotReplacedError, explained, is_device, tagged_names, write_output
from actspot.core.text import one_line
from actspot.events import json_lines, spreadsheet
from actspot.events.files import SINGLE_SOURCE_FORMATS, encode_events

log = logging.getLogger("actspot")


class Destination:
    """Takes the events of all sources in order. This base drops them, for a run that writes a file for each source."""

    def add(self, event: Event) -> None:
        pass

    def close(self, complete: bool, all_tried: bool) -> None:
        """`all_tried` is true if the run was not interrupted, and some source was analysed to its end."""


class StandardOutput(Destination):
    """Prints each event at once where the format allows. The format "table" is for people."""

    def __init__(self, format: str, sources: Sequence[str]) -> None:
        self._format = format
        self._source = sources[0] if len(sources) == 1 else None
        self._held: list[Event] = []
        self._started = False

    def add(self, event: Event) -> None:
        match self._format:
            case "jsonl":
                _print(json_lines.event_line(event))
            case "csv":
                _print((b"" if self._started else spreadsheet.header()) + spreadsheet.event_row(event))
            case "table":
                if not self._started:
                    self._print_row("start", "end", "person", "action", "confidence", "source")
                times = f"{event.start:.2f}", f"{event.end:.2f}"
                self._print_row(*times, str(event.person), event.action, f"{event.confidence:.0%}", event.source)
            case _:
                self._held.append(event)
        self._started = True

    def close(self, complete: bool, all_tried: bool) -> None:
        if self._format == "table":
            if all_tried and not self._started:
                log.info("No actions were found.")
        elif self._held or (all_tried and not self._started):
            _print(encode_events(self._held, self._format, source=self._source))

    def _print_row(self, start: str, end: str, person: str, action: str, confidence: str, source: str) -> None:
        row = f"{start:>8} {end:>8}  {person:>6}  {action:<20} {confidence:>10}  {'' if self._source else source}"
        _print(one_line(row).rstrip().encode(errors="replace") + b"\n")


class CombinedFile(Destination):
    """Written at the end, whole. Until then events also go to a side file, which a crash or a power cut leaves."""

    def __init__(self, path: Path, format: str, sources: Sequence[str]) -> None:
        self._path, self._format = path, format
        self._source = sources[0] if format in SINGLE_SOURCE_FORMATS else None
        self._events: list[Event] = []
        unused = (name for name in tagged_names(path.with_suffix(".jsonl"), "so-far") if not os.path.lexists(name))
        self._side_file = None if is_device(path) else next(unused)

    def add(self, event: Event) -> None:
        self._events.append(event)
        if self._side_file:
            # If the disk is full, `close` will say so, and there may be room again by then.
            with suppress(OSError), self._side_file.open("ab") as file:
                file.write(json_lines.event_line(event))

    def close(self, complete: bool, all_tried: bool) -> None:
        if all_tried or self._events:
            content = encode_events(self._events, self._format, self._path.parent, self._source)
            with events_printed_on_failure(self._events, then=self._remove_side_file):
                write_combined(self._path, content, complete, all_tried)
            self._remove_side_file()

    def _remove_side_file(self) -> None:
        if self._side_file:
            with suppress(OSError):
                self._side_file.unlink()


def write_combined(path: Path, content: bytes, complete: bool, all_tried: bool) -> None:
    """Write a table of all sources. One that lacks failed files takes the earlier one's place if it loses no row.

    Otherwise one bad file in a growing folder would freeze the table for good.
    """
    if all_tried and not complete:
        with explained(path):
            earlier = path.read_bytes() if path.is_file() else b""
        complete = set(earlier.splitlines()) <= set(content.splitlines())
    write_output(path, content, complete)


@contextmanager
def events_printed_on_failure(events: Sequence[Event], then: Callable[[], None] = lambda: None) -> Iterator[None]:
    """If the block cannot save these events, they are printed. `then` is called once they are safe after a failure."""
    try:
        yield
    except ActspotError as error:
        if isinstance(error, NotReplacedError) or not events:
            then()
            raise
        _print(encode_events(events, "jsonl"))
        then()
        raise ActspotError(f"{error} The events were printed instead.") from error


def _print(content: bytes) -> None:
    with explained("to standard output"):
        try:
            sys.stdout.buffer.write(content)
            sys.stdout.buffer.flush()
        except OSError as error:
            if error.errno == errno.EINVAL and sys.platform == "win32":  # how it reports a closed pipe
                raise BrokenPipeError from error
            raise
