"""The recordings that a command line names, and a name for each one's results."""

import logging
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from actspot.core.errors import ActspotError
from actspot.render.video import is_rendered
from actspot.sources.registry import FORMAT_HELP, is_recording

log = logging.getLogger("actspot")


def find_recordings(sources: Sequence[str]) -> dict[str, Path]:
    """Each source, with folders searched to any depth, and its results' path in an output folder, less the suffix."""
    places: dict[str, Path] = {}
    seen = set()
    for source in sources:
        folder = Path(source)
        if source and folder.is_dir():
            found = {str(path): path.relative_to(folder) for path in _recordings_in(folder)}
            if not found:
                raise ActspotError(f"{source} holds no recordings. Name a folder of {FORMAT_HELP} files.")
        else:
            found = {source: Path(folder.name or "events")}
        for name, place in found.items():
            if (real := os.path.realpath(name)) not in seen:
                seen.add(real)
                places[name] = place
    return _told_apart(places)


def _told_apart(places: dict[str, Path]) -> dict[str, Path]:
    """a.mkv gives "a", unless a.oni would too. Files of one name from several folders keep their whole paths."""
    choices = {
        name: (place.with_suffix(""), place, Path(*Path(name).resolve().parts[1:])) for name, place in places.items()
    }
    claims = Counter(key for options in choices.values() for key in {str(option).casefold() for option in options})
    return {
        name: next((option for option in options if claims[str(option).casefold()] == 1), options[-1])
        for name, options in choices.items()
    }


def _recordings_in(folder: Path) -> Iterator[Path]:
    """In order of name. Hidden files and our own annotated videos are no recordings."""
    for parent, folders, files in os.walk(folder, onerror=_report_unreadable):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in sorted(Path(parent, name) for name in files if not name.startswith(".")):
            if is_recording(path) and not (path.suffix == ".mp4" and is_rendered(path)):
                yield path


def _report_unreadable(error: OSError) -> None:
    log.warning("Cannot look in %s: %s.", error.filename, error.strerror)
