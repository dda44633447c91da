"""The Record button's work."""

import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from actspot.core.records import Frame
from actspot.core.safe_files import explained, unused_name
from actspot.desktop.presenters.background_tasks import explain
from actspot.desktop.presenters.session import Services
from actspot.desktop.presenters.wording import counted, format_time
from actspot.sources.base import SourceInfo

if TYPE_CHECKING:
    from actspot.sources.mkv.recorder import Recorder

_DISK_CHECK = 2.0  # seconds between looks at the free space


@dataclass(frozen=True)
class RecordingStatus:
    """How long a camera has been recorded, and how long the disk will last."""

    seconds: float
    seconds_left: float | None  # on the disk


class CameraRecording:
    """One take, into a new file named by the date and time."""

    def __init__(self, folder: Path, info: SourceInfo, services: Services) -> None:
        self.active = True
        self._services = services
        self._recorder: Recorder | None = None
        self._left: float | None = None
        self._checked = time.monotonic()
        services.tasks.enqueue(partial(self._open, folder, info), failed=self._fail)

    def status(self) -> RecordingStatus:
        recorder = self._recorder
        if recorder and time.monotonic() - self._checked > _DISK_CHECK:
            self._checked = time.monotonic()
            self._services.tasks.enqueue(recorder.seconds_left, partial(setattr, self, "_left"))
        return RecordingStatus(recorder.seconds if recorder else 0.0, self._left)

    def write(self, frame: Frame) -> None:
        """On the capture thread, which a full disk must not end."""
        try:
            if self.active and self._recorder:
                self._recorder.write(frame)
        except Exception as error:
            self._services.tasks.post(partial(self._fail, explain(error)))

    def stop(self) -> None:
        if self.active:
            self.active = False
            self._services.tasks.enqueue(self._close, self._report)

    def _open(self, folder: Path, info: SourceInfo) -> None:
        from actspot.sources.mkv.recorder import Recorder

        with explained(folder):
            folder.mkdir(parents=True, exist_ok=True)
        self._recorder = Recorder(unused_name(folder / time.strftime("%Y-%m-%d %H.%M.%S.mkv")), info)
        self._left = self._recorder.seconds_left()

    def _close(self) -> None:
        if self._recorder:
            self._recorder.close()

    def _report(self, _: None) -> None:
        if (recorder := self._recorder) and recorder.frames:
            missing = f" It lacks {counted(recorder.dropped, 'frame')}." if recorder.dropped else ""
            self._services.notices.info(
                f"Recorded {format_time(recorder.seconds)} to {recorder.path}.{missing}", recorder.path
            )

    def _fail(self, reason: str) -> None:
        self._services.notices.error(reason)
        self.stop()
