"""An open study: its list of recordings, and the analysis of the next ones in the background."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from actspot.core.errors import ActspotError
from actspot.core.options import SourceOptions
from actspot.core.records import FrameResult
from actspot.desktop.presenters.pipeline_thread import PipelineSetup, PipelineThread
from actspot.desktop.presenters.session import Services, SourceRequest
from actspot.desktop.presenters.source_opener import SourceAccess
from actspot.sources.base import Source
from actspot.study.analysis import AnalysisCollector, with_all_actions, with_source_options
from actspot.study.behaviours import Behaviour, read_behaviours, write_behaviours
from actspot.study.folder import Study
from actspot.study.review import ReviewFile, ReviewSummary


class StudySession:
    """A study in the app. New recordings are analysed one at a time, from the one after the open one."""

    def __init__(self, study: Study, options: SourceOptions, services: Services, source_access: SourceAccess) -> None:
        self.study = study
        self.names = list(study.recordings)
        self.current: str | None = None  # the one that is open, or was last
        self.revision = 0  # changes with the summaries
        self.writable = True
        self.exporting = False
        self.behaviours: tuple[Behaviour, ...] = ()
        self.job: BackgroundAnalysis | None = None
        self._options, self._services, self._source_access = options, services, source_access
        self._new = {name for name, summary in study.recordings.items() if summary.state == "new"}
        try:
            study.check_writable()
        except ActspotError as error:
            self.writable = False
            services.notices.error(str(error))
        try:
            self.behaviours = read_behaviours(study.folder)
        except ActspotError as error:
            services.notices.error(str(error))

    def name_of(self, recording: Path) -> str | None:
        path, folder = recording.absolute(), self.study.folder
        name = path.relative_to(folder).as_posix() if path.is_relative_to(folder) else None
        return name if name in self.study.recordings else None

    def request(self, name: str) -> SourceRequest:
        return SourceRequest(str(self.study.folder / name), self._options if name in self._new else SourceOptions())

    def neighbour(self, step: int) -> str | None:
        index = self.names.index(self.current) + step if self.current else 0
        return self.names[index] if 0 <= index < len(self.names) else None

    def next_to_review(self, besides: str | None = None) -> str | None:
        waiting = (name for name in self._onward() if self.study.recordings[name].state in ("new", "analysed"))
        return next((name for name in waiting if name != besides), None)

    def set_behaviours(self, behaviours: Sequence[Behaviour]) -> None:
        self.behaviours = tuple(behaviours)
        self._services.tasks.write(partial(write_behaviours, self.study.folder, self.behaviours))

    def export(self, path: Path, joint: str | None) -> None:
        def work() -> list[Path]:
            self._services.tasks.wait_for_writes()
            return self.study.export(path, joint)

        def done(paths: list[Path]) -> None:
            self.exporting = False
            self._services.notices.info(f"Exported {', '.join(each.name for each in paths)} to {path.parent}.")

        def failed(reason: str) -> None:
            self.exporting = False
            self._services.notices.error(reason)

        self.exporting = True
        self._services.tasks.start("export", work, done, failed)

    def note_saved(self, recording: Path, summary: ReviewSummary) -> None:
        if name := self.name_of(recording):
            self.study.recordings[name] = summary
            self.revision += 1
            if summary.state != "new":
                self._new.discard(name)

    def update(self, setup: PipelineSetup, open_recording: Path | None, paused: bool) -> None:
        """While `paused`, the processor is left to the recording that the user waits for."""
        in_use = self.name_of(open_recording) if open_recording else None
        self.current = in_use or self.current
        if (job := self.job) and (job.name == in_use or job.setup is not setup or job.finished):
            job.cancel()
            self.job = None
        if self.job:
            self.job.update(paused)
        elif self.writable and not paused and self._new - {in_use}:
            name = next(name for name in self._onward() if name in self._new and name != in_use)
            file, options = self.study.file(name), self._options.if_given()
            self.job = BackgroundAnalysis(name, file, options, setup, self._services, self._source_access, self)

    def close(self) -> None:
        if self.job:
            self.job.cancel()
        self.job = None

    def _onward(self) -> list[str]:
        """All names, from the current one round to the one before it."""
        index = self.names.index(self.current) if self.current else 0
        return self.names[index:] + self.names[:index]


class BackgroundAnalysis:
    """Analyses one recording that is not open, and saves the result."""

    def __init__(
        self,
        name: str,
        file: ReviewFile,
        options: SourceOptions | None,
        setup: PipelineSetup,
        services: Services,
        source_access: SourceAccess,
        session: StudySession,
    ) -> None:
        self.name, self.setup = name, setup
        self.progress = 0.0
        self.finished = self._saving = False
        self._file, self._options, self._source_access, self._session = file, options, source_access, session
        self._services = services
        self._collector: AnalysisCollector | None = None
        self._duration = 1.0
        self._may_run, self._assigned = threading.Event(), threading.Event()
        self._may_run.set()
        self._thread = PipelineThread(services.tasks, setup, self._open, self._add, self._fail, exclusive=False)
        self._assigned.set()

    def update(self, paused: bool) -> None:
        (self._may_run.clear if paused else self._may_run.set)()
        # Not while paused: the recording that is being opened may be this one, and must find its files settled.
        if self._thread.complete and self._collector and not (self._saving or paused):
            self._saving = True
            self._services.tasks.write(partial(self._save, self._collector), self._finish, self._fail)

    def cancel(self) -> None:
        self._thread.cancel()
        self._may_run.set()

    def _open(self) -> Source:
        self._assigned.wait()
        self._services.tasks.wait_for_writes()
        earlier = with_source_options(self._file.read(), self._options)
        source = self._source_access.open(SourceRequest(str(self._file.recording), earlier.source_options))
        setup = self.setup.applicable_to(source.info)
        self._thread.setup = replace(setup, options=with_all_actions(setup.options))
        self._collector = AnalysisCollector(source.info, setup.model, setup.options, earlier)
        self._duration = source.info.duration or 1.0
        return source

    def _add(self, result: FrameResult) -> None:
        assert self._collector
        self._collector.add(result)
        self.progress = result.frame.time / self._duration
        self._may_run.wait()

    def _save(self, collector: AnalysisCollector) -> ReviewSummary:
        collector.finish().save(self._file)
        return self._file.summary()

    def _fail(self, reason: str) -> None:
        self._finish(ReviewSummary("unreadable", problem=reason))

    def _finish(self, summary: ReviewSummary) -> None:
        if summary.state == "new":  # it would be analysed for ever
            summary = ReviewSummary("unreadable", problem="It changed while it was analysed. Open the study again.")
        self.finished = True
        self._session.note_saved(self._file.recording, summary)
