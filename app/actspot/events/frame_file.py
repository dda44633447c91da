"""What the outputs that take every frame have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from actspot.core.records import FrameResult
from actspot.core.safe_files import Draft, explained


class FrameFile(ABC):
    """A context manager. The file appears when the block ends, unless it fails: see `Draft` for the arguments."""

    def __init__(self, path: Path, complete: Callable[[], bool] = lambda: True, durable: bool = False) -> None:
        self._path = path
        self._complete = complete
        self._durable = durable
        self._last: FrameResult | None = None

    def write(self, result: FrameResult) -> None:
        if self._last is None or result.frame is not self._last.frame:  # a run's closing messages repeat a frame
            with explained(self._path):
                self._write(result)
        self._last = result

    def __enter__(self) -> Self:
        with ExitStack() as stack, explained(self._path):
            self._draft = stack.enter_context(Draft(self._path, self._durable))
            self._open(self._draft.path)
            stack.pop_all()
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with self._draft, suppress(Exception) if failure else explained(self._path):  # report the first failure
            try:
                self._close()
            finally:
                if failure and self._durable:
                    self._draft.publish(complete=False)
            if not failure:
                self._draft.publish(self._complete())

    @abstractmethod
    def _open(self, draft: Path) -> None: ...

    @abstractmethod
    def _write(self, result: FrameResult) -> None: ...

    @abstractmethod
    def _close(self) -> None: ...
