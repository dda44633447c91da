"""Opens sources and looks for cameras, in the background: both can take seconds."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from actspot.desktop.presenters.background_tasks import BackgroundTasks, Failed
from actspot.desktop.presenters.review_saver import SavedWork, load_saved_work
from actspot.desktop.presenters.session import SourceRequest
from actspot.sources.base import Source
from actspot.sources.cameras.device import CameraInfo
from actspot.sources.registry import is_camera

Opened = Callable[[SourceRequest, Source, SavedWork], None]


class SourceAccess:
    """How the app reaches sources. These run on workers, and import there what is slow to import."""

    def open(self, request: SourceRequest) -> Source:
        from actspot.sources.opening import open_source

        return open_source(request.spec, request.options)

    def cameras(self) -> list[CameraInfo]:
        from actspot.sources.cameras.discovery import find_cameras

        return find_cameras()


class SourceOpener:
    """Opens sources and searches for cameras in the background.

    The latest request wins: a source that opens for an earlier one is closed again.
    """

    def __init__(self, tasks: BackgroundTasks, source_access: SourceAccess) -> None:
        self.source_access = source_access
        self.request: SourceRequest | None = None  # that is being opened
        self.cameras: list[CameraInfo] | None = None  # None until the first search ends
        self._tasks = tasks
        self._searching = False
        self._camera_threads: list[threading.Thread] = []

    def open(self, request: SourceRequest, opened: Opened, failed: Failed) -> None:
        self.request = request
        self._camera_threads = [thread for thread in self._camera_threads if thread.is_alive()]
        work = partial(self._open, request, tuple(self._camera_threads))
        done, fail = partial(self._on_opened, request, opened), partial(self._fail, request, failed)
        self.wait_for(self._tasks.start("open", work, done, fail))

    def cancel(self) -> None:
        self.request = None

    def wait_for(self, thread: threading.Thread) -> None:
        """No camera is opened until this thread, which may hold the same one, has ended."""
        self._camera_threads.append(thread)

    def find_cameras(self) -> None:
        def found(cameras: list[CameraInfo]) -> None:
            self.cameras, self._searching = cameras, False

        if not self._searching:
            self._searching = True
            self._tasks.start("search", self.source_access.cameras, found, lambda _: found([]))

    def _open(
        self, request: SourceRequest, camera_threads: tuple[threading.Thread, ...]
    ) -> tuple[Source, SavedWork] | None:
        for thread in camera_threads if is_camera(request.spec) else ():
            thread.join()
        self._tasks.wait_for_writes()  # this recording's review may be among them
        if request is not self.request:
            return None
        saved = load_saved_work(request)
        source = self.source_access.open(replace(request, options=saved.review.source_options))
        if request is not self.request:
            source.close()
            return None
        return source, saved

    def _on_opened(self, request: SourceRequest, opened: Opened, result: tuple[Source, SavedWork] | None) -> None:
        if result and request is self.request:
            self.request = None
            opened(replace(request, options=result[1].review.source_options), *result)
        elif result:
            self.wait_for(self._tasks.start("close", result[0].close))

    def _fail(self, request: SourceRequest, failed: Failed, reason: str) -> None:
        if request is self.request:
            self.request = None
            failed(reason)
