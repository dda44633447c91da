"""Records a source on a thread of its own, so that a slow disk holds up neither the camera nor the analysis."""

import errno
import logging
import os
import shutil
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from itertools import chain
from pathlib import Path
from typing import Self

from actspot.core.errors import ActspotError
from actspot.core.records import Frame
from actspot.core.safe_files import Draft, set_aside
from actspot.sources.base import SourceInfo
from actspot.sources.mkv.writer import MkvWriter
from actspot.sources.notices import SourceNotices

BACKLOG = 25  # frames waiting for the disk: under a second, which is then the most that a kill can lose
FILE_BACKLOG = 3  # a file can wait, and its images may be huge
INTRINSICS_WAIT = 60  # frames of colour that may come before the first depth, which brings the lens for the header
_BYTES_PER_PIXEL = 1.0, 0.25  # of depth and of colour, roughly, until there is a measurement

log = logging.getLogger("actspot")


class Recorder:
    """Writes frames to a Matroska file. Any thread may call any method.

    A failure to write, such as a full disk, is raised once: by the next `write`, or else by `close`.
    """

    def __init__(self, path: Path | str, info: SourceInfo, overwrite: bool = False) -> None:
        if info.has_keypoints:
            raise ActspotError(f"{info.name} holds poses and no pictures to record. For a video, use detect --render.")
        self.path = Path(path)
        self.frames = 0  # written so far
        self.dropped = 0  # of a live source, because the disk or the processor did not keep up
        self.seconds = 0.0
        self._info = info
        self._created = _claim(self.path, info, overwrite)
        # A new file is written in place, so that it is there after a kill. An earlier one stays until this is finished.
        self._draft = None if self._created else Draft(self.path, durable=True)
        self.path = self._draft.path if self._draft else self.path
        self._finished = False
        self._notices = SourceNotices(str(path))
        self._queue: deque[Frame] = deque()
        self._changed = threading.Condition()
        self._closed = False
        self._failure: Exception | None = None
        self._thread = threading.Thread(target=self._run, name="actspot-recorder", daemon=True)
        self._thread.start()

    def write(self, frame: Frame) -> None:
        """Never waits for a live source's frame; waits for room for a file's, of which none may be lost."""
        with self._changed:
            self._changed.wait_for(lambda: self._info.live or len(self._queue) < FILE_BACKLOG or self._closed)
            self._raise_failure()
            if self._closed:
                return
            if len(self._queue) < BACKLOG:
                self._queue.append(frame)
                self._changed.notify_all()
                return
            self.dropped += 1
        self._notices.warn("the disk or the processor cannot keep up, so frames are missing from the recording")

    def seconds_left(self) -> float:
        """Until the disk is full."""
        try:
            if self.seconds >= 1:
                rate = self.path.stat().st_size / self.seconds
            else:
                streams = zip((self._info.depth, self._info.color), _BYTES_PER_PIXEL, strict=True)
                rate = sum(s.width * s.height * s.fps * size for s, size in streams if s)
            return shutil.disk_usage(self.path.resolve().parent).free / max(rate, 1)
        except OSError:  # the disk is gone
            return 0.0

    def close(self, complete: bool = True) -> None:
        """Write what is waiting, and finish the file. A recording of no frames leaves no file.

        One that is not `complete` takes no earlier file's place: `path` then says where it is.
        """
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._thread.join()
        with self._changed:
            draft, self._draft = self._draft, None
            created, self._created = self._created, False
        with draft or nullcontext():
            if draft and self.frames and self._finished:
                self.path = draft.publish(complete)
            elif draft and not self.frames:
                draft.path.write_bytes(b"")  # an empty draft is removed
            elif created and not self.frames:
                self.path.unlink(missing_ok=True)
            elif created and self._finished and not complete and not self._info.live:
                self.path = set_aside(self.path, "partial")  # or it would pass for the whole conversion
                log.warning("The unfinished result is in %s.", self.path)
        self._raise_failure()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self.close(complete=failure is None)

    def _raise_failure(self) -> None:
        with self._changed:
            failure, self._failure = self._failure, None
        if failure:
            raise failure

    def _run(self) -> None:
        try:
            self._record(self._waiting())
        except Exception as error:
            with self._changed:
                self._failure = self._explain(error) if isinstance(error, OSError) else error
                self._closed = True
                self._queue.clear()
                self._changed.notify_all()

    def _waiting(self) -> Iterator[Frame]:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._queue or self._closed)
                if not self._queue:
                    return
                frame = self._queue.popleft()
                self._changed.notify_all()
            if frame.jpeg or frame.depth is not None or frame.color is not None:  # else its images are damaged
                yield frame

    def _record(self, frames: Iterator[Frame]) -> None:
        head: deque[Frame] = deque()
        for frame in frames:
            head.append(frame)
            if frame.intrinsics or not self._info.depth or len(head) > INTRINSICS_WAIT:
                break
        if not head:
            return
        origin = head[0].time
        with self.path.open("wb") as file:
            writer = MkvWriter(file, self._info, head[-1].intrinsics)
            for frame in chain((head.popleft() for _ in range(len(head))), frames):
                writer.write(frame.time - origin, frame)
                self.frames, self.seconds = self.frames + 1, frame.time - origin
            writer.finish()
            file.flush()
            os.fsync(file.fileno())  # the user may delete the source next
        self._finished = True

    def _explain(self, error: OSError) -> ActspotError:
        cause = "the disk is full" if error.errno in (errno.ENOSPC, errno.EDQUOT) else error.strerror or str(error)
        kept = f"The first {self.seconds:.0f} s are in {self.path}" if self.frames else f"{self.path} is not written"
        return ActspotError(f"Recording stopped: {cause}. {kept}; free some space, or record to another disk.")


def _claim(path: Path, info: SourceInfo, overwrite: bool) -> bool:
    """Make sure of the file now, and say whether it is new."""
    try:
        with suppress(FileExistsError):
            path.touch(exist_ok=False)
            return True
        if not path.is_file():
            raise ActspotError(f"Cannot record to {path}: it is not an ordinary file. Choose another name.")
        if Path(info.name).is_file() and path.samefile(info.name):
            raise ActspotError(f"Will not record to {path}: it is the source. Choose another name.")
        if not overwrite:
            raise ActspotError(f"{path} exists already: choose another name, or pass --overwrite.")
        path.open("r+b").close()
    except OSError as error:
        raise ActspotError(f"Cannot record to {path}: {error.strerror}. Choose a place that is writable.") from error
    return False
