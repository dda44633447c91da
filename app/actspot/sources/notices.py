"""Warnings about a source that is usable all the same."""

import logging
from collections import Counter

UNFINISHED = "the recording is cut short or was never finished; every whole frame is played"
DAMAGED = "damaged pictures are skipped"
MENDED = "its timestamps jump or run backwards; there, time carries on from the frame before"


class SourceNotices:
    """Logs each distinct notice once, however many frames share the fault."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._told: set[str] = set()
        self._runs: Counter[str] = Counter()

    def tell(self, notice: str) -> None:
        if notice not in self._told:
            self._told.add(notice)
            logging.getLogger("actspot").warning("%s: %s.", self._name, notice)

    def tell_if_lasting(self, notice: str, holds: bool, times: int) -> None:
        """For a fault that is harmless unless it holds so many times in a row."""
        self._runs[notice] = self._runs[notice] + 1 if holds else 0
        if self._runs[notice] >= times:
            self.tell(notice)
