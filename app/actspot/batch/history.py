"""What earlier runs made of a recording, so that a batch that is run again does only what is left.

Each file in an output folder has a record in that folder, which moves with it. The user's cache has one more for each
recording, which only saves time where there is no output folder.
"""

import logging
import os
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path

from platformdirs import user_cache_path

from actspot.batch.jobs import DetectionJob, JobResult
from actspot.batch.result_records import ResultRecord, digest, record_path
from actspot.core.safe_files import Draft, explained, write_output
from actspot.events.fields import event_fields, event_from
from actspot.events.files import encode_events, format_of
from actspot.sources.checksums import (
    change_stamp,
    checksum,
    installation_checksum,
    remembered_checksum,
    sampled_checksum,
)

log = logging.getLogger("actspot")


class JobHistory:
    """One job's records, and its events file in an output folder if it has one. With `again`, no record counts."""

    def __init__(self, job: DetectionJob, events_file: Path | None, again: bool) -> None:
        self._job, self._events_file, self._again = job, events_file, again
        self._source = Path(job.source)
        # Taken before the work, so that a recording that was still growing is done again.
        self._stamp, self._sample = change_stamp(self._source), sampled_checksum(self._source)
        models = [path and remembered_checksum(path) for path in (job.options.model, job.options.pose_model)]
        options = asdict(job.source_options), asdict(replace(job.options, model=None, pose_model=None))
        self._analysis = digest([options, models, installation_checksum()])
        self._cache_entry = user_cache_path("actspot") / "finished" / f"{digest(os.path.realpath(job.source))}.json"

    def remaining_job(self) -> DetectionJob:
        """Without the frame outputs that are current."""
        outputs = {name: path for name, path in self._job.outputs.items() if not self._is_intact(path)}
        return replace(self._job, outputs=outputs)

    def earlier_result(self) -> JobResult | None:
        """The earlier result, if nothing is left to do."""
        if self.remaining_job().outputs:
            return None
        for path in (*map(record_path, self._results()), self._cache_entry):
            with suppress(ValueError, TypeError, AttributeError):
                if record := self._current(path):
                    events = [replace(event_from(fields), source=self._job.name) for fields in record.events]
                    return JobResult(self._job.name, events, record.seconds, complete=True, checksum=record.checksum)
        return None

    def save(self, result: JobResult) -> None:
        """Write the events file unless it is current, and record what is finished."""
        if not result.complete:
            if self._events_file and result.events:
                write_output(self._events_file, self._encode(result, self._events_file), complete=False)
            return
        self._record(self._cache_entry, result, "")
        for name, path in self._job.outputs.items():
            if name not in result.failed_outputs and record_path(path).parent.is_dir():
                self._record(record_path(path), result, sampled_checksum(path))
        if events_file := self._events_file:
            self._record(record_path(events_file), result, self._save_events(events_file, result))

    def _save_events(self, path: Path, result: JobResult) -> str:
        """Returns the record's `output`. A file that may have been corrected keeps its place."""
        record = ResultRecord.read(record_path(path))
        if record and path.exists() and self._current(record_path(path)):
            return record.output
        corrected = not record or (record.sample == self._sample and record.output != checksum(path))
        with explained(path), Draft(path) as draft:
            draft.path.write_bytes(self._encode(result, path))
            if self._again or not path.exists() or not corrected:
                draft.publish()
            elif (beside := draft.publish_beside()) != path:
                log.warning("%s may hold corrections, so it stays. The new events are in %s.", path, beside)
                return ""
        return checksum(path)

    def _encode(self, result: JobResult, path: Path) -> bytes:
        return encode_events(result.events, format_of(path), path.parent, self._job.name)

    def _record(self, path: Path, result: JobResult, output: str) -> None:
        source = os.path.realpath(self._source)
        with suppress(ValueError):  # on another drive
            source = Path(os.path.relpath(source, os.path.realpath(path.parent.parent))).as_posix()
        events = [event_fields(replace(event, source="")) for event in result.events]
        identity = self._stamp, self._sample, result.checksum
        record = ResultRecord(source, *identity, self._analysis, output, result.seconds, events)
        if self._sample and record != ResultRecord.read(path):  # only files have records
            if path == self._cache_entry:
                with suppress(OSError):
                    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            record.write(path)

    def _results(self) -> list[Path]:
        return [*filter(None, [self._events_file]), *self._job.outputs.values()]

    def _is_intact(self, output: Path) -> bool:
        record = self._current(record_path(output))
        return bool(record and record.output == sampled_checksum(output))

    def _current(self, path: Path) -> ResultRecord | None:
        record = None if self._again else ResultRecord.read(path)
        # Without a checksum, the recording changed or could not be read while it was analysed.
        if not record or not record.checksum or (record.analysis, record.sample) != (self._analysis, self._sample):
            return None
        return record if record.stamp == self._stamp or record.checksum == self._checksum else None

    @cached_property
    def _checksum(self) -> str:
        return checksum(self._source)
