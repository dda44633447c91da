"""One source's analysis: the same here, in a worker process and on a cluster."""

import logging
import threading
from collections.abc import Callable, Generator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from logging.handlers import BufferingHandler
from pathlib import Path

from actspot.batch.frame_outputs import FRAME_OUTPUTS
from actspot.core.errors import ActspotError
from actspot.core.options import PipelineOptions, SourceOptions
from actspot.core.records import Event, FrameResult
from actspot.model.file import load_model
from actspot.model.kinds import Model
from actspot.sources.base import SourceInfo
from actspot.sources.checksums import change_stamp, remembered_checksum
from actspot.sources.opening import open_source

_WHY_NOBODY = "Open it in the app to see why; a picture on its side needs --rotate."

log = logging.getLogger("actspot")


@dataclass(frozen=True)
class DetectionJob:
    """One source to analyse, and the files to write frame by frame."""

    name: str  # as the user gave it, and as events carry it
    source: str  # what to open; for a worker, paths are absolute
    source_options: SourceOptions = SourceOptions()
    options: PipelineOptions = PipelineOptions()
    outputs: Mapping[str, Path] = field(default_factory=dict)  # by their keys in FRAME_OUTPUTS
    keeps_history: bool = False  # its result will be recorded for later runs, which takes the recording's checksum


@dataclass
class JobResult:
    """What a job found, whether or not it reached the end of its source."""

    name: str
    events: list[Event] = field(default_factory=list)
    seconds: float = 0.0  # how much of the source was analysed
    complete: bool = False
    error: str | None = None
    notices: list[str] = field(default_factory=list)
    failed_outputs: set[str] = field(default_factory=set)
    checksum: str = ""  # of the recording


class JobRunner:
    """`frame_results` does the job. However that ends, `result` holds the events so far, and any error."""

    def __init__(self, job: DetectionJob, cancel: threading.Event) -> None:
        self.result = JobResult(job.name)
        self.info: SourceInfo | None = None
        self.actions: list[str] = []
        self._job, self._cancel = job, cancel

    @property
    def progress(self) -> float:
        return min(1.0, self.result.seconds / self.info.duration) if self.info and self.info.duration else 0.0

    def frame_results(self) -> Generator[FrameResult, None, None]:
        try:
            yield from self._analyse()
            return
        except ActspotError as error:
            reason = str(error)
        except Exception as error:  # one strange file must not end a night's batch
            log.debug("%s failed", self._job.name, exc_info=True)
            reason = f"unexpected failure ({error!r}). Please report it."
        self.result.complete = False
        self.result.error = reason if Path(self._job.name).name in reason else f"{self._job.name}: {reason}"

    def _analyse(self) -> Generator[FrameResult, None, None]:
        from actspot.pipeline.loop import Pipeline  # slow to import, and a batch's own process never needs it

        job, result = self._job, self.result
        with ExitStack() as stack:
            stamp = change_stamp(Path(job.source))
            model = load_model(job.options.model)
            self.actions = model.action_names
            source = stack.enter_context(open_source(job.source, job.source_options))
            info = self.info = replace(source.info, name=job.name)
            pipeline = stack.enter_context(Pipeline(info, model, job.options))
            writers = [stack.enter_context(closing(self._writer(name, info, model))) for name in job.outputs]
            for writer in writers:
                next(writer)
            anybody, images = False, any(FRAME_OUTPUTS[name].needs_images for name in job.outputs)
            for frame_result in stack.enter_context(closing(pipeline.run(source, self._cancel, images=images))):
                result.seconds = frame_result.frame.time
                anybody |= bool(frame_result.people or frame_result.messages)
                result.events += ended_events(frame_result)
                yield frame_result
                for writer in writers:
                    writer.send(frame_result)
            result.complete = info.live or not self._cancel.is_set()  # stopping is how a camera's run ends
            for writer in writers:
                writer.send(None)
        if result.complete and info.duration:
            result.seconds = info.duration
            if not anybody:
                log.warning("%s: nobody was seen in its %.1f s. %s", job.name, result.seconds, _WHY_NOBODY)
        if result.complete and job.keeps_history:
            digest = remembered_checksum(Path(job.source))
            result.checksum = digest if change_stamp(Path(job.source)) == stamp else ""

    def _writer(self, name: str, info: SourceInfo, model: Model) -> Generator[None, FrameResult | None, None]:
        """Writes what it is sent, until None. If its file fails, as on a full disk, the analysis goes on without it."""
        try:
            with FRAME_OUTPUTS[name].open(self._job.outputs[name], info, model, lambda: self.result.complete) as file:
                while frame_result := (yield):
                    file.write(frame_result)
        except ActspotError as error:
            log.error("%s", error)
            self.result.failed_outputs.add(name)
        while True:
            yield


def ended_events(result: FrameResult) -> list[Event]:
    return [message.event for message in result.messages if message.kind == "ended" and message.event]


def run_job(job: DetectionJob, cancelled: Callable[[float], bool] = lambda progress: False) -> JobResult:
    """Do a job away from the user's terminal: its notices travel back with its result."""
    cancel, notices = threading.Event(), BufferingHandler(capacity=1000)
    notices.setLevel(logging.WARNING)
    runner = JobRunner(job, cancel)
    log.addHandler(notices)
    try:
        for _ in runner.frame_results():
            if cancelled(runner.progress):
                cancel.set()
    finally:
        log.removeHandler(notices)
    runner.result.notices = [record.getMessage() for record in notices.buffer]
    return runner.result
