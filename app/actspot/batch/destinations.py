"""Where a run's events go: standard output, one file, or a file for each recording."""

import logging
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from actspot.core.errors import ActspotError
from actspot.core.records import Event
from actspot.core.safe_files import explained, is_device, labelled_names, write_output
from actspot.core.text import one_line
from actspot.events import json_lines, spreadsheet
from actspot.events.files import SINGLE_SOURCE_FORMATS, encode_events, write_events

log = logging.getLogger("actspot")


class Destination:
    """Told of each event, then of its source's end, and at last of the run's."""

    def add(self, event: Event) -> None:
        pass

    def end_source(self, source: str, events: Sequence[Event], complete: bool) -> None:
        pass

    def close(self, complete: bool) -> None:
        pass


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

    def close(self, complete: bool) -> None:
        if self._format == "table":
            if complete and not self._started:
                log.info("No actions were found.")
        elif self._held or (complete and not self._started):
            _print(encode_events(self._held, self._format, source=self._source))

    def _print_row(self, start: str, end: str, person: str, action: str, confidence: str, source: str) -> None:
        row = f"{start:>8} {end:>8}  {person:>6}  {action:<20} {confidence:>10}  {'' if self._source else source}"
        _print(one_line(row).rstrip().encode(sys.stdout.encoding, errors="replace") + b"\n")


class OneFile(Destination):
    """Written at the end, whole. Until then events also go to a side file, which a crash or a power cut leaves."""

    def __init__(self, path: Path, format: str, sources: Sequence[str]) -> None:
        self._path, self._format = path, format
        self._source = sources[0] if format in SINGLE_SOURCE_FORMATS else None
        self._events: list[Event] = []
        self._side_file = None if is_device(path) else _unused(labelled_names(path.with_suffix(".jsonl"), "so-far"))

    def add(self, event: Event) -> None:
        self._events.append(event)
        if self._side_file:
            # If the disk is full, `close` will say so, and there may be room again by then.
            with suppress(OSError), self._side_file.open("ab") as file:
                file.write(json_lines.event_line(event))

    def close(self, complete: bool) -> None:
        if complete or self._events:
            content = encode_events(self._events, self._format, self._path.parent, self._source)
            try:
                write_output(self._path, content, complete)
            except ActspotError as error:
                rescued = _rescue(self._events, error)
                self._remove_side_file()
                raise rescued from error
            self._remove_side_file()

    def _remove_side_file(self) -> None:
        if self._side_file and self._side_file.exists():
            self._side_file.unlink()


class FilePerSource(Destination):
    """An existing file is replaced only on request, because a user may have corrected it."""

    def __init__(self, paths: Mapping[str, Path], format: str, replace: bool) -> None:
        self._paths, self._format, self._replace = paths, format, replace

    def end_source(self, source: str, events: Sequence[Event], complete: bool) -> None:
        path = self._paths[source]
        try:
            if complete and (self._replace or not path.exists()):
                write_events(path, events, self._format, source=source)
            elif not complete and events:
                write_events(path := _unused(labelled_names(path, "partial")), events, self._format, source=source)
                log.warning("The events of %s so far are in %s.", source, path)
        except ActspotError as error:
            raise _rescue(events, error) from error


def _unused(names: Iterable[Path]) -> Path:
    return next(name for name in names if not name.exists())


def _rescue(events: Sequence[Event], error: ActspotError) -> ActspotError:
    """Events that cannot be saved are printed, not lost."""
    if not events:
        return error
    _print(encode_events(events, "jsonl"))
    return ActspotError(f"{error} The events were printed instead.")


def _print(content: bytes) -> None:
    with explained("to standard output"):
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
