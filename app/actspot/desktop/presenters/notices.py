"""What the app has to tell the user."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from actspot.core.text import one_line

MAX_NOTICES = 3
SHOWN_SECONDS = 10.0  # seconds for which all but errors are shown


@dataclass(frozen=True)
class Notice:
    """One message to the user."""

    text: str
    error: bool = False
    recording: Path | None = None  # offered for opening
    since: float = field(default_factory=time.monotonic, compare=False)


class NoticeList:
    """The messages that are on screen."""

    def __init__(self) -> None:
        self._notices: list[Notice] = []

    @property
    def current(self) -> list[Notice]:
        return [notice for notice in self._notices if notice.error or time.monotonic() - notice.since < SHOWN_SECONDS]

    def info(self, text: str, recording: Path | None = None) -> None:
        self._add(Notice(one_line(text), recording=recording))

    def error(self, text: str) -> None:
        self._add(Notice(one_line(text), error=True))

    def dismiss(self, notice: Notice) -> None:
        self._notices = [other for other in self.current if other != notice]

    def clear(self) -> None:
        self._notices = []

    def _add(self, notice: Notice) -> None:
        self.dismiss(notice)
        self._notices.append(notice)
        if len(self._notices) > MAX_NOTICES:
            self._notices.remove(min(self._notices, key=lambda each: each.error))


class NoticeLogHandler(logging.Handler):
    """Passes on what sources and triggers log, on the thread that logs it. Errors arrive as exceptions."""

    def __init__(self, show: Callable[[str], None]) -> None:
        super().__init__()
        self._show = show

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno == logging.WARNING:
            self._show(record.getMessage())
