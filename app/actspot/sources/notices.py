"""Warnings about a source that is usable all the same."""

import logging
from collections import Counter

UNFINISHED = "the recording is cut short or was never finished; every whole frame is played"
DAMAGED = "damaged pictures are skipped"
TIMES_REPAIRED = "its timestamps jump or run backwards; there, time carries on from the frame before"


class SourceNotices:
    """Logs each distinct notice once, however many frames share the fault."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.logged: list[str] = []
        self._runs: Counter[str] = Counter()

    def warn(self, notice: str) -> None:
        if notice not in self.logged:
            self.logged.append(notice)
            logging.getLogger("actspot").warning("%s: %s.", self._name, notice)

    def warn_if_persistent(self, notice: str, holds: bool, count: int) -> None:
        """For a fault that is harmless unless it holds so many times in a row."""
        self._runs[notice] = self._runs[notice] + 1 if holds else 0
        if self._runs[notice] >= count:
            self.warn(notice)
