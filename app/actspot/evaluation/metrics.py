"""Scores detected events against true ones."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

LEAST_OVERLAP = 0.5


class Timed(Protocol):
    """An action with a start and an end, true or detected."""

    @property
    def action(self) -> str: ...
    @property
    def start(self) -> float: ...
    @property
    def end(self) -> float: ...


class Detected(Timed, Protocol):
    """An event as a model reported it."""

    @property
    def detected_at(self) -> float: ...
    @property
    def confidence(self) -> float: ...


def overlap(one: Timed, other: Timed) -> float:
    """Temporal intersection over union."""
    shared = min(one.end, other.end) - max(one.start, other.start)
    return max(shared, 0) / max(max(one.end, other.end) - min(one.start, other.start), 1e-9)


@dataclass
class EventMetrics:
    """A hit has the right action and enough overlap with a true event not yet matched. All else is false."""

    cyclic: Container[str]
    least_overlap: float = LEAST_OVERLAP
    seconds: float = 0.0
    true: int = 0
    verdicts: list[tuple[float, bool]] = field(default_factory=list)  # each detection's confidence, and if it hit
    delays: list[float] = field(default_factory=list)  # after the end of the motion
    onset_delays: list[float] = field(default_factory=list)  # of cyclic actions, after their start
    mistakes: Counter[str] = field(default_factory=Counter)

    def add(self, truth: Sequence[Timed], found: Sequence[Detected], seconds: float) -> None:
        self.seconds += seconds
        self.true += len(truth)
        unmatched, false = list(truth), []
        for event in found:
            alike = [true for true in unmatched if true.action == event.action]
            match = max(alike, key=lambda true: overlap(true, event), default=None)
            hit = match is not None and overlap(match, event) >= self.least_overlap
            self.verdicts.append((event.confidence, bool(hit)))
            if match is None or not hit:
                false.append(event)
                continue
            unmatched.remove(match)
            if event.action in self.cyclic:
                self.onset_delays.append(event.detected_at - match.start)
            else:
                self.delays.append(event.detected_at - match.end)
        for event in false:
            during = max(
                (true for true in truth if overlap(true, event)), key=lambda t: overlap(t, event), default=None
            )
            self.mistakes[f"{during.action if during else 'nothing'} as {event.action}"] += 1
        self.mistakes.update(f"{true.action} missed" for true in unmatched if not any(overlap(true, e) for e in false))

    def figures(self) -> dict[str, object]:
        hits, found = sum(hit for _, hit in self.verdicts), len(self.verdicts)

        def percentile(values: list[float], rank: float) -> float | None:
            return round(float(np.percentile(values, rank)), 2) if values else None

        return {
            "events": self.true,
            "recall": round(hits / self.true, 4) if self.true else None,
            "f1": round(2 * hits / (self.true + found), 4) if self.true else None,
            "false_events": found - hits,
            "false_per_minute": round((found - hits) * 60 / self.seconds, 3) if self.seconds else None,
            "minutes": round(self.seconds / 60, 1),
            "delay_median": percentile(self.delays, 50),
            "delay_95": percentile(self.delays, 95),
            "onset_delay_median": percentile(self.onset_delays, 50),
            "onset_delay_95": percentile(self.onset_delays, 95),
            "mean_confidence": round(float(np.mean([score for score, _ in self.verdicts])), 3) if found else None,
            "precision": round(hits / found, 4) if found else None,
            "mistakes": dict(self.mistakes.most_common(10)),
        }
