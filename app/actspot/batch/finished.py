"""Remembers the events of finished files, so that a batch that is run again does only what is left."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from importlib import resources
from pathlib import Path

from platformdirs import user_cache_path

from actspot.batch.jobs import DetectionJob, JobResult
from actspot.core.errors import ActspotError
from actspot.core.safe_files import write_whole
from actspot.events.fields import event_fields, event_from


class Finished:
    """One job's entry in the user's cache. It holds events, and no images."""

    def __init__(self, job: DetectionJob, events_file: Path | None) -> None:
        self._job = job
        place = _digest([job.source, events_file and events_file.resolve()])
        self._entry = user_cache_path("actspot") / "finished" / f"{place}.json"
        # Taken before the work, so that a recording that was still growing is done again.
        inputs = [_stamp(path) for path in (Path(job.source), job.options.model, job.options.pose_model) if path]
        self._fingerprint = _digest([asdict(job), inputs, _installation()])

    def recall(self) -> JobResult | None:
        """The earlier outcome, unless the recording, the settings, the model or actspot itself has changed since."""
        if not all(path.exists() for path in (self._job.render, self._job.frames) if path):
            return None
        with suppress(OSError, ValueError, KeyError, TypeError):
            entry = json.loads(self._entry.read_bytes())
            if entry["fingerprint"] == self._fingerprint:
                return JobResult(
                    self._job.name, list(map(event_from, entry["events"])), entry["seconds"], complete=True
                )
        return None

    def remember(self, outcome: JobResult) -> None:
        events = list(map(event_fields, outcome.events))
        entry = {"fingerprint": self._fingerprint, "seconds": outcome.seconds, "events": events}
        with suppress(OSError, ActspotError):  # without a cache, the file is merely done again
            self._entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_whole(self._entry, json.dumps(entry).encode())


@cache
def _installation() -> str:
    folders = (Path(str(resources.files(package))) for package in ("actspot", "actspot.models"))
    files = (path for folder in folders for pattern in ("*.py", "*.actspot") for path in folder.rglob(pattern))
    return _digest([_stamp(path) for path in sorted(files)])


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if path.is_file() else None


def _digest(value: object) -> str:
    text = json.dumps(value, default=lambda odd: sorted(odd) if isinstance(odd, frozenset) else str(odd))
    return hashlib.sha256(text.encode()).hexdigest()
