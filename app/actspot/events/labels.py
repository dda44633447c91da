"""The labels of one recording, from a file that people may have written or corrected."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from actspot.core.errors import ActspotError
from actspot.core.records import Event
from actspot.events.files import read_events

SUFFIXES = (".csv", ".tsv", ".eaf", ".jsonl", ".json")


def labels_beside(recording: Path, known: Iterable[str] = ()) -> list[Event] | None:
    """From clip.mkv.csv, clip.csv or "clip events.csv", and likewise for the other formats. None if there is none."""
    stems = recording.name, recording.stem, f"{recording.stem} events"
    names = (stem + spelling for stem in stems for suffix in SUFFIXES for spelling in (suffix, suffix.upper()))
    path = next((path for path in map(recording.with_name, names) if path.is_file()), None)
    return read_labels(path, str(recording), known) if path else None


def read_labels(path: Path, recording: str, known: Iterable[str] = ()) -> list[Event]:
    """In order of time. "Swipe left" is taken for swipe_left if that is among the `known` actions, or came earlier."""
    exact = set(known)
    spellings = {_folded(name): name for name in sorted(exact)}

    def spelt(name: str) -> str:
        return name if name in exact else spellings.setdefault(_folded(name), composed(name))

    labels = _of_recording(read_events(path), path, recording)
    named = (replace(label, source=recording, action=spelt(label.action)) for label in labels)
    return sorted(named, key=lambda label: label.start)


def check_times(labels: Sequence[Event], recording: str, duration: float | None) -> None:
    """Labels in milliseconds or frames, or of another recording, mostly lie past the end."""
    if duration and labels and (latest := max(label.start for label in labels)) > duration:
        raise ActspotError(
            f"A label starts at {latest:g} s, but {recording} ends at {duration:.1f} s. "
            "Check that the labels are this recording's, and in seconds."
        )


def composed(name: str) -> str:
    """As a keyboard types it. macOS keeps an accent apart from its letter, which looks the same and is not equal."""
    return unicodedata.normalize("NFC", name)


def _folded(name: str) -> str:
    return " ".join(composed(name).casefold().replace("_", " ").replace("-", " ").split())


def _of_recording(events: list[Event], path: Path, recording: str) -> list[Event]:
    """A file of several recordings' events says which are whose. One of a single recording may since be renamed."""
    sources = {event.source for event in events}
    if len(sources - {""}) < 2:
        return events
    if "" in sources:
        raise ActspotError(f"{path} covers many recordings, and some rows name none. Give each row its source.")
    name = _file_name(recording)
    matching = {recording} & sources or {source for source in sources if _file_name(source) == name}
    if len(matching) != 1:
        count = "several" if matching else "none"
        raise ActspotError(f"{path} covers many recordings, {count} of them named {name}. Keep only its rows.")
    return [event for event in events if event.source in matching]


def _file_name(source: str) -> str:
    return composed(PureWindowsPath(source).name)  # which takes either kind of slash
