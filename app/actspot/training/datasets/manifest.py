"""manifest.csv: the recordings of a user's own data set, with who is in each, and perhaps its action and split."""

import logging
import re
from dataclasses import dataclass
from pathlib import Path

from actspot.batch.recordings import find_recordings
from actspot.core.errors import ActspotError
from actspot.core.text import one_line
from actspot.events.media import composed
from actspot.events.spreadsheet import decode_records

MANIFEST = "manifest.csv"
_FILE, _SUBJECT = "source", "person_name"  # as label files' columns are known, under any of their usual names
_SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}

log = logging.getLogger("actspot")


@dataclass(frozen=True)
class Manifest:
    """What a manifest says. Subjects are numbered, as the protocols need them."""

    subjects: dict[Path, int]  # of every recording
    actions: dict[Path, str]  # of those that show one action as a whole
    subject_names: dict[int, str]
    splits: dict[int, str]  # by subject; empty without that column


def read_manifest(folder: Path) -> Manifest | None:
    """Rows with a start and an end are labels too, and are read as any label file is."""
    if not (path := folder / MANIFEST).is_file():
        return None
    try:
        records = decode_records(path.read_bytes(), (_FILE, _SUBJECT))
    except (OSError, ValueError) as error:
        raise ActspotError(f"Cannot read {path}: {error} A manifest has the columns file and subject.") from error
    recordings = {
        _key(Path(name).relative_to(folder).as_posix()): Path(name) for name in find_recordings([str(folder)])
    }
    who: dict[Path, str] = {}
    names: dict[str, str] = {}
    actions: dict[Path, str] = {}
    splits: dict[str, str] = {}
    has_splits = any("split" in cells for _, cells in records)
    for line, cells in records:
        try:
            file, name = cells.get(_FILE, ""), cells.get(_SUBJECT, "")
            if not (recording := recordings.get(_key(file))):
                raise ValueError(f"{file!r} is no recording in {folder}. Give its path from that folder.")
            if not name:
                raise ValueError("the subject is missing. Fill it in.")
            names.setdefault(subject := _person(name), name)
            if who.setdefault(recording, subject) != subject:
                raise ValueError(f"{file} has another subject above. Give each recording one.")
            action = "" if cells.get("start") else composed(cells.get("action", ""))
            if action and actions.setdefault(recording, action) != action:
                raise ValueError(f"{file} has another action above. Give each row a start and an end.")
            if has_splits:
                if not (split := _SPLITS.get(cells.get("split", "").casefold())):
                    raise ValueError(f"the split is {cells.get('split', '')!r}. Write train, validation or test.")
                if splits.setdefault(subject, split) != split:
                    raise ValueError(f"{name} is in both {splits[subject]} and {split}. Give each subject one split.")
        except ValueError as error:
            raise ActspotError(one_line(f"{path}, line {line}: {error}")) from error
    if unlisted := [str(each) for each in recordings.values() if each not in who]:
        log.warning(
            "Left out %d recordings that %s does not list, such as %s.", len(unlisted), path, one_line(unlisted[0])
        )
    numbers = _numbers(list(names))
    return Manifest(
        {recording: numbers[subject] for recording, subject in who.items()},
        actions,
        {numbers[subject]: name for subject, name in names.items()},
        {numbers[subject]: split for subject, split in splits.items()},
    )


def _key(file: str) -> str:
    return composed(file).replace("\\", "/").removeprefix("./")


def _person(name: str) -> str:
    """P07 and p7 are one person: taken for two, they could be on both sides of a split."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", composed(name).casefold())


def _numbers(subjects: list[str]) -> dict[str, int]:
    """Their own, if each has a different one, as in P07. Otherwise from 1, in the order of the names."""
    own = {subject: int(found[1]) for subject in subjects if (found := re.fullmatch(r"\D*(\d{1,9})", subject))}
    if len(set(own.values())) == len(subjects):
        return own
    return {subject: number for number, subject in enumerate(sorted(subjects), 1)}
