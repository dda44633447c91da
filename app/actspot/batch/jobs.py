"""One source's analysis: the same here, in a worker process and on a cluster."""

import logging
import threading
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from logging.handlers import BufferingHandler
from pathlib import Path

from actspot.core.errors import ActspotError
from actspot.core.options import PipelineOptions, SourceOptions
from actspot.core.records import Event, FrameResult
from actspot.events.frame_file import FrameFile
from actspot.events.frame_table import FrameTable
from actspot.model.file import load_model
from actspot.render.video import VideoRenderer
from actspot.sources.base import SourceInfo
from actspot.sources.opening import open_source

_WHY_NOBODY = "Open it in the app to see why; a picture on its side needs --rotate."

log = logging.getLogger("actspot")


@dataclass(frozen=True)
class DetectionJob:
    name: str  # as the user gave it, and as events carry it
    source: str  # what to open; for a worker, paths are absolute
    source_options: SourceOptions = SourceOptions()
    options: PipelineOptions = PipelineOptions()
    render: Path | None = None
    frames: Path | None = None


@dataclass
class JobResult:
    name: str
    events: list[Event] = field(default_factory=list)
    seconds: float = 0.0  # how much of the source was analysed
    complete: bool = False
    error: str | None = None
    notices: list[str] = field(default_factory=list)


class JobRunner:
    """`results` does the job. However that ends, `outcome` holds the events so far, and the error if there was one."""

    def __init__(self, job: DetectionJob, cancel: threading.Event) -> None:
        self.outcome = JobResult(job.name)
        self.info: SourceInfo | None = None
        self.actions: list[str] = []
        self._job, self._cancel = job, cancel

    @property
    def progress(self) -> float:
        return min(1.0, self.outcome.seconds / self.info.duration) if self.info and self.info.duration else 0.0

    def results(self) -> Generator[FrameResult, None, None]:
        try:
            yield from self._analyse()
            return
        except ActspotError as error:
            reason = str(error)
        except Exception as error:  # one strange file must not end a night's batch
            log.debug("%s failed", self._job.name, exc_info=True)
            reason = f"unexpected failure ({error!r}). Please report it."
        self.outcome.complete = False
        self.outcome.error = reason if Path(self._job.name).name in reason else f"{self._job.name}: {reason}"

    def _analyse(self) -> Generator[FrameResult, None, None]:
        from actspot.pipeline.loop import Pipeline  # slow to import, and a batch's own process never needs it

        job, outcome = self._job, self.outcome
        with ExitStack() as stack:
            model = load_model(job.options.model)
            self.actions = [action.name for action in model.actions]
            source = stack.enter_context(open_source(job.source, job.source_options))
            info = self.info = replace(source.info, name=job.name)
            pipeline = stack.enter_context(Pipeline(info, model, job.options))
            files = [stack.enter_context(file) for file in self._files(info, self.actions)]
            anybody = False
            for result in stack.enter_context(closing(pipeline.run(source, self._cancel))):
                outcome.seconds = result.frame.time
                anybody |= bool(result.people or result.messages)
                outcome.events += ended_events(result)
                yield result
                for file in files:
                    file.write(result)
            outcome.complete = info.live or not self._cancel.is_set()  # stopping is how a camera's run ends
            if outcome.complete and info.duration:
                outcome.seconds = info.duration
                if not anybody:
                    log.warning("%s: nobody was seen in its %.1f s. %s", job.name, outcome.seconds, _WHY_NOBODY)

    def _files(self, info: SourceInfo, actions: list[str]) -> Generator[FrameFile, None, None]:
        if self._job.render:
            yield VideoRenderer(self._job.render, info, lambda: self.outcome.complete)
        if self._job.frames:
            yield FrameTable(self._job.frames, info, actions, lambda: self.outcome.complete)


def ended_events(result: FrameResult) -> list[Event]:
    return [message.event for message in result.messages if message.kind == "ended" and message.event]


def run_job(job: DetectionJob, cancelled: Callable[[float], bool] = lambda progress: False) -> JobResult:
    """Do a job away from the user's terminal: its notices travel back with its outcome."""
    cancel, notices = threading.Event(), BufferingHandler(capacity=1000)
    notices.setLevel(logging.WARNING)
    run = JobRunner(job, cancel)
    log.addHandler(notices)
    try:
        for _ in run.results():
            if cancelled(run.progress):
                cancel.set()
    finally:
        log.removeHandler(notices)
    run.outcome.notices = [record.getMessage() for record in notices.buffer]
    return run.outcome
