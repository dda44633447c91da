"""A study's own list of behaviours, each with the key that codes it."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from actspot.core.errors import ActspotError
from actspot.core.safe_files import write_output, write_whole
from actspot.core.text import one_line
from actspot.events import review_format

STUDY_FILE = "actspot-study.json"


@dataclass(frozen=True)
class Behaviour:
    """Something that the user codes by keyboard."""

    name: str
    key: str  # one letter or digit
    moment: bool = False  # one press marks it. Otherwise one press starts it, and the next stops it
    tier: str = ""


def check_behaviours(behaviours: Sequence[Behaviour]) -> None:
    by_key: dict[str, str] = {}
    for each in behaviours:
        if not each.name.strip():
            raise ActspotError("Every behaviour needs a name.")
        if not (len(each.key) == 1 and each.key.isalnum()):
            raise ActspotError(one_line(f"The key of {each.name} must be one letter or digit."))
        if (key := each.key.upper()) in by_key:
            raise ActspotError(one_line(f"{by_key[key]} and {each.name} both have the key {key}. Change one."))
        by_key[key] = each.name


def read_behaviours(folder: Path) -> tuple[Behaviour, ...]:
    path = folder / STUDY_FILE
    try:
        behaviours = tuple(
            Behaviour(str(each["name"]), str(each["key"]), bool(each.get("moment")), str(each.get("tier", "")))
            for each in review_format.parse(path.read_bytes())["behaviours"]
        )
        check_behaviours(behaviours)
    except FileNotFoundError:
        return ()
    except (KeyError, TypeError) as error:
        raise ActspotError(f"{path} must list behaviours, each with a name and a key.") from error
    except (OSError, ValueError, ActspotError) as error:
        raise ActspotError(f"{path}: {error}") from error
    return behaviours


def write_behaviours(folder: Path, behaviours: Sequence[Behaviour]) -> None:
    check_behaviours(behaviours)
    write = write_whole
    try:
        read_behaviours(folder)
    except ActspotError:
        write = write_output  # type: ignore[assignment]  # which keeps the file that could not be read
    document = {"format": review_format.FORMAT, "behaviours": [asdict(each) for each in behaviours]}
    write(folder / STUDY_FILE, json.dumps(document, indent=2).encode() + b"\n")
