"""What the outputs that take every frame have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from types import TracebackType
from typing import Self

from actspot.core.records import FrameResult
from actspot.core.safe_files import explained, replacing


class FrameFile(ABC):
    """A context manager. The file appears when the block ends, unless it fails: see `replacing` for `complete`."""

    def __init__(self, path: Path, complete: Callable[[], bool] = lambda: True) -> None:
        self._path = path
        self._complete = complete
        self._last: FrameResult | None = None

    def write(self, result: FrameResult) -> None:
        if self._last is None or result.frame is not self._last.frame:  # a run's closing messages repeat a frame
            with explained(self._path):
                self._write(result)
        self._last = result

    def __enter__(self) -> Self:
        with ExitStack() as stack, explained(self._path):
            self._open(stack.enter_context(replacing(self._path, self._complete)))
            stack.push(self._finish)
            self._stack = stack.pop_all()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._stack.__exit__(kind, error, trace)

    def _finish(self, failure: type[BaseException] | None, *_: object) -> None:
        with suppress(Exception) if failure else explained(self._path):  # the first failure is the one to report
            self._close()

    @abstractmethod
    def _open(self, draft: Path) -> None: ...

    @abstractmethod
    def _write(self, result: FrameResult) -> None: ...

    @abstractmethod
    def _close(self) -> None: ...
