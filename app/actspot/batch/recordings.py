"""The recordings that a command line names, and a name for each one's results."""

import glob
import logging
import os
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from actspot.batch.result_records import recorded_source
from actspot.core.errors import ActspotError
from actspot.core.safe_files import POSES_FOLDER, RECORDS_FOLDER, is_set_aside, name_key
from actspot.core.text import one_line
from actspot.render.mark import is_rendered
from actspot.sources.opening import open_file
from actspot.sources.registry import FORMAT_HELP, is_camera, is_recording

# Labels, results and models belong beside recordings, and nobody expects them to play.
_COMPANION_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".eaf", ".pfsx", ".srt", ".actspot")
_STILL_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".heic")  # there may be too many to open
_STILL = "a still picture"
_MAX_NAMED = 20  # for one reason, unless they are named as recordings

log = logging.getLogger("actspot")


def find_recordings(
    sources: Sequence[str], is_owner: Callable[[str, Path], bool | None] = lambda source, name: None
) -> dict[str, Path]:
    """Each source, with folders searched to any depth, and its results' path in an output folder, less the suffix.

    What is left out of a folder is logged. `is_owner` says whether earlier results of that name are this source's,
    and gives None if there are none.
    """
    found: dict[str, Path] = {}
    first_names: dict[str, str] = {}
    for source in sources:
        path = Path(source)
        in_folder = bool(source) and path.is_dir() and not is_recording(path)
        names = list(map(str, _search(path))) if in_folder else [source]
        if not names:
            raise ActspotError(f"{source} holds no recordings. Name a folder of {FORMAT_HELP} files.")
        for name in names:
            if (first := first_names.setdefault(os.path.realpath(name), name)) == name:
                found.setdefault(name, Path(name).relative_to(path) if in_folder else Path(path.name or "events"))
            else:
                log.warning("Left out %s: the same file as %s.", one_line(name), one_line(first))
    return _result_names(found, is_owner)


def expand_wildcards(sources: Sequence[str]) -> list[str]:
    """Windows' shells leave `*.mp4` to the program."""
    expanded = []
    for source in sources:
        pattern = source.removeprefix("\\\\?\\")  # which begins a long path on Windows
        if not {"*", "?"} & set(pattern) or is_camera(source) or os.path.lexists(source):
            expanded.append(source)
            continue
        matches = sorted(glob.glob(pattern.replace("[", "[[]"), recursive=True))  # noqa: PTH207 - it may be absolute
        if not (names := _recordings_among(map(Path, matches), keep_folders=True)):
            raise ActspotError(f"No recording matches {source}.")
        expanded += map(str, names)
    return expanded


def _result_names(found: dict[str, Path], is_owner: Callable[[str, Path], bool | None]) -> dict[str, Path]:
    """a.mkv gives "a", unless a.oni would too. Files of one name from several folders keep their whole paths."""
    choices = {
        source: (path.with_suffix(""), path, Path(*Path(os.path.realpath(source)).parts[1:]))
        for source, path in found.items()
    }
    owned = {source: {name: is_owner(source, name) for name in names} for source, names in choices.items()}
    claims = Counter(key for names in choices.values() for key in set(map(name_key, names)))
    chosen: dict[str, Path] = {}
    taken = set()
    for source, names in choices.items():
        own = [name for name in names if owned[source][name]]
        free = [name for name in names if owned[source][name] is None and claims[name_key(name)] == 1]
        name = whole = next((name for name in own + free if name_key(name) not in taken), names[-1])
        number = 1
        while name_key(name) in taken:  # A.mkv and a.mkv, side by side
            name = whole.with_name(f"{whole.name} ({(number := number + 1)})")
        if not own and owned[source][names[0]] is False:
            log.warning("The results named %s are another recording's, so %s gets the name %s.", names[0], source, name)
        chosen[source] = name
        taken.add(name_key(name))
    return chosen


def _search(folder: Path) -> list[Path]:
    """In order of name, a folder's own files first."""
    paths = sorted(_recordings_among(_entries(folder)), key=lambda path: (path.parent.parts, path.name))
    real_paths = set(map(os.path.realpath, paths))
    if results := {path for path in paths if recorded_source(path) in real_paths}:  # such as keypoint files
        log.warning("Left out %s: made from recordings in this folder.", one_line(", ".join(map(str, sorted(results)))))
    return [path for path in paths if path not in results]


def _entries(top: Path) -> Iterator[Path]:
    """All but the folders that are entered. Links come last, so that a folder is found by its own name."""
    real_top = Path(os.path.realpath(top))
    seen = {*real_top.parents}
    folders = deque([top])
    while folders:
        folder = folders.popleft()
        if (real := Path(os.path.realpath(folder))) in seen:
            log.warning("Left out %s: a link to a folder that is searched already, or above it.", one_line(str(folder)))
            continue
        seen.add(real)
        try:
            entries = [(path, os.path.isdir(path)) for path in sorted(folder.iterdir())]  # noqa: PTH112 - never raises
        except OSError as error:
            log.warning("Left out %s: %s.", one_line(str(folder)), error.strerror)
            continue
        for path, is_folder in entries:
            if not is_folder or path.name.startswith(".") or is_recording(path):
                yield path
            elif path.is_symlink():
                folders.append(path)
            else:
                folders.appendleft(path)


def _recordings_among(paths: Iterator[Path], keep_folders: bool = False) -> list[Path]:
    recordings = []
    left_out = defaultdict(list)
    for path in paths:
        if _is_companion(path):
            continue
        if reason := None if keep_folders and path.is_dir() else _reason_to_leave_out(path):
            left_out[reason].append(path)
        else:
            recordings.append(path)
    for reason, files in left_out.items():
        named = [path for index, path in enumerate(files) if index < _MAX_NAMED or is_recording(path)]
        rest = f" and {len(files) - len(named)} more" * (len(files) > len(named))
        log.warning("Left out %s%s: %s.", one_line(", ".join(map(str, named))), rest, reason)
    return recordings


def _is_companion(path: Path) -> bool:
    """Labels, results, and what systems and programs keep for themselves."""
    if path.name.startswith("."):
        is_ours = path.name in (RECORDS_FOLDER, POSES_FOLDER)
        return is_ours or path.name.startswith("._") or not (is_recording(path) or path.is_dir())
    return path.suffix.lower() in _COMPANION_SUFFIXES or path.name.lower() in ("thumbs.db", "desktop.ini")


def _reason_to_leave_out(path: Path) -> str | None:
    """A file that is named as a recording stays in even if it is damaged, so that its job fails."""
    if path.name.startswith("."):
        return "hidden"
    if is_set_aside(path):
        return "set aside, or unfinished"
    if os.path.exists(path) and not path.is_file() and not path.is_dir():  # noqa: PTH110 - never raises
        return "a pipe or a device"
    if is_recording(path):
        return "annotated by actspot" if path.suffix.lower() == ".mp4" and is_rendered(path) else None
    if path.suffix.lower() in _STILL_SUFFIXES:
        return _STILL
    try:
        with _notices_dropped(), open_file(str(path)) as source:  # they come again when it is played
            return None if len(list(islice(source.frames(), 2))) == 2 else _STILL
    except Exception:  # whatever a strange file does to a reader
        return "not a recording" if os.access(path, os.R_OK) else "cannot be read"


@contextmanager
def _notices_dropped() -> Iterator[None]:
    log.addFilter(drop := lambda record: False)
    try:
        yield
    finally:
        log.removeFilter(drop)
