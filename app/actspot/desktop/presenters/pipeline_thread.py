"""One run of the pipeline, on its own thread."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace

from actspot.core.allocator import return_free_memory
from actspot.core.options import PipelineOptions
from actspot.core.records import FrameResult
from actspot.desktop.presenters.background_tasks import BackgroundTasks, Failed
from actspot.model.kinds import Model
from actspot.sources.base import Source, SourceInfo

STARTING = "Starting recognition…"
FETCHING = "Fetching the pose weights. This happens once…"
_DOWNLOAD = threading.Lock()


@dataclass(frozen=True)
class PipelineSetup:
    """A model and the options to run it with."""

    model: Model
    options: PipelineOptions

    def applicable_to(self, info: SourceInfo) -> "PipelineSetup":
        """Without a greatest distance, if there is no depth to go by."""
        if not self.options.max_distance or (info.depth and "depth" in self.model.streams):
            return self
        return replace(self, options=replace(self.options, max_distance=None))


class PipelineThread:
    """Runs the pipeline over one source.

    `source` and `on_result` are called on the run's thread, and `failed` on the owner's.
    """

    def __init__(
        self,
        tasks: BackgroundTasks,
        setup: PipelineSetup,
        source: Callable[[], Source],
        on_result: Callable[[FrameResult], None],
        failed: Failed,
        exclusive: bool = True,
    ) -> None:
        """A run that is not `exclusive` does not make later ones wait for it."""
        self.setup = setup  # assign one with other options to change them in mid-run
        self.activity: str | None = STARTING  # what is being waited for, until the first frame is analysed
        self.running = True
        self.complete = False
        self._tasks, self._source, self._on_result, self._failed = tasks, source, on_result, failed
        self._cancel = threading.Event()
        self._lock = tasks.analysis_lock if exclusive else threading.Lock()
        tasks.start("analysis", self._run, self._end, self._fail)

    def cancel(self) -> None:
        """Returns at once. The run's closing messages are still passed on."""
        self._cancel.set()

    def _run(self) -> None:
        try:
            self._analyse()
        finally:
            return_free_memory()

    def _analyse(self) -> None:
        from actspot.pipeline.loop import Pipeline

        with self._source() as source:
            if source.info.color and not source.info.has_keypoints and not self.setup.options.pose_model:
                self._fetch_weights()
            with self._lock:
                if self._cancel.is_set():
                    return
                setup = self.setup
                with Pipeline(source.info, setup.model, setup.options) as pipeline:
                    for result in pipeline.run(source, self._cancel):
                        self.activity = None
                        self._on_result(result)
                        if self.setup is not setup:
                            setup = self.setup
                            pipeline.options = setup.options

    def _fetch_weights(self) -> None:
        """Before taking the lock, so that a slow download does not hold up a depth source that is opened meanwhile."""
        from actspot.tracking.pose.backend import pose_backend

        if (backend := pose_backend()).needs_download:
            self.activity = FETCHING
            with _DOWNLOAD:
                if not self._cancel.is_set():
                    backend.download()
            self.activity = STARTING

    def _end(self, _: None) -> None:
        self.activity, self.running, self.complete = None, False, not self._cancel.is_set()

    def _fail(self, reason: str) -> None:
        self.activity, self.running = None, False
        if not self._cancel.is_set():
            self._failed(reason)
