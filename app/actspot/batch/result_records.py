"""The record that each file in an output folder has of what it was made from."""

import hashlib
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from actspot.core.errors import ActspotError
from actspot.core.safe_files import RECORDS_FOLDER, name_key, write_whole
from actspot.sources.checksums import sampled_checksum


@dataclass(frozen=True)
class ResultRecord:
    """What one result was made from, and the events that were found. It holds no images."""

    source: str  # the recording's path, from the result's folder
    stamp: str  # of the recording, like the next two
    sample: str
    checksum: str
    analysis: str  # a checksum of the options, the models and actspot itself
    output: str  # a checksum of the result as it was written; empty if it is the user's own
    seconds: float
    events: list[dict[str, Any]]

    @classmethod
    def read(cls, path: Path) -> Self | None:
        with suppress(OSError, ValueError, TypeError):
            return cls(**json.loads(path.read_bytes()))
        return None

    def source_path(self, result: Path) -> str:
        return os.path.normpath(Path(os.path.realpath(result.parent), self.source))

    def write(self, path: Path) -> None:
        with suppress(OSError, ActspotError):  # without a record, the recording is only analysed again
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, json.dumps(asdict(self)).encode())


def recorded_source(result: Path) -> str | None:
    """The real path of the recording that a file in an output folder was made from."""
    record = ResultRecord.read(record_path(result))
    return record.source_path(result) if record else None


def is_owner(source: str, results: Iterable[Path]) -> bool | None:
    """Whether these files in output folders were made from `source`. None if none of them was ever made."""
    verdicts = []
    for result in results:
        if record := ResultRecord.read(record_path(result)):
            recorded = record.source_path(result)
            if os.path.exists(recorded) and os.path.exists(source):  # noqa: PTH110 - never raises
                own = Path(recorded).samefile(source)
            else:  # the recording or the results have moved
                own = recorded == os.path.realpath(source) or record.sample == sampled_checksum(Path(source))
            if own or result.exists():
                verdicts.append(own)
    return all(verdicts) if verdicts else None


def record_path(result: Path) -> Path:
    return result.parent / RECORDS_FOLDER / digest(name_key(Path(result.name)))[:24]


def digest(value: object) -> str:
    text = json.dumps(value, default=lambda odd: sorted(odd) if isinstance(odd, frozenset) else str(odd))
    return hashlib.sha256(text.encode()).hexdigest()
