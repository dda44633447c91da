"""Anonymous counts, in one small file a day."""

import json
import logging
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any, Literal

from actspot.core.errors import ActspotError
from actspot.core.safe_files import set_aside, write_whole

FORMAT = 1
_NUMBERS = ("visitors", "games_started", "games_finished", "best_score")

log = logging.getLogger("actspot")


class DailyCounts:
    """Today's counts. With no folder nothing is stored, and a disk that fails does not stop the kiosk."""

    def __init__(self, folder: Path | None, today: Callable[[], date] = date.today) -> None:
        self._folder, self._today = folder, today
        self._date: date | None = None
        self._counted: dict[str, Any] = {}
        self._file: Path | None = None
        self._failing = False

    @property
    def best(self) -> int:
        return int(self._day["best_score"])

    def add(self, name: Literal["visitors", "games_started", "games_finished"]) -> None:
        self._day[name] += 1
        self._save()

    def add_action(self, action: str) -> None:
        actions = self._day["actions"]
        actions[action] = actions.get(action, 0) + 1
        self._save()

    def finish_game(self, score: int) -> bool:
        """Returns whether this is the day's new best."""
        before = self.best
        self._day["best_score"] = max(before, score)
        self.add("games_finished")
        return score > before

    @property
    def _day(self) -> dict[str, Any]:
        if (today := self._today()) != self._date:
            self._date, self._file = today, self._folder and self._folder / f"{today}.json"
            blank = {"format": FORMAT, "date": str(today)} | dict.fromkeys(_NUMBERS, 0) | {"actions": {}}
            self._counted = self._load(blank)
        return self._counted

    def _load(self, blank: dict[str, Any]) -> dict[str, Any]:
        try:
            if self._file and self._file.exists():
                try:
                    day: dict[str, Any] = blank | json.loads(self._file.read_bytes())
                    if all(type(number) is int for number in (*map(day.get, _NUMBERS), *day["actions"].values())):
                        return day
                except (ValueError, TypeError, AttributeError):
                    pass
                kept = set_aside(self._file, "damaged")
                log.warning("Today's counts cannot be read, and start again. The old file is %s.", kept)
        except OSError as error:
            log.warning("Today's counts are not stored, because %s cannot be read: %s.", self._file, error.strerror)
            self._file = None
        return blank

    def _save(self) -> None:
        try:
            if self._file:
                self._file.parent.mkdir(parents=True, exist_ok=True)
                write_whole(self._file, json.dumps(self._counted, indent=2).encode() + b"\n")
            self._failing = False
        except (ActspotError, OSError) as error:
            if not self._failing:
                log.warning("Counts are not being stored. %s", error)
            self._failing = True
