"""Says how well a taught model will work, and what would improve it, while the user can still put it right."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from actspot.core.arrays import Floats
from actspot.core.text import one_line
from actspot.model.takes import Take, TaughtAction
from actspot.recognition.taught.matchers import fit_matchers
from actspot.teaching.search import detect_in
from actspot.teaching.taught_actions import performances, take_embeddings

USUAL_TAKES = 3
_MAX_LEFT_OUT = 5  # of each action's takes, the newest: each turn needs a fit
_MAX_CHECKS = 100  # takes in all, beyond which there are fewer turns
_MAX_ACTION_SIMILARITY, _MIN_TAKE_SIMILARITY = 0.87, 0.55  # between two actions, and two takes of one


class TeachingWarning(NamedTuple):
    """Something that will make an action unreliable."""

    text: str
    action: str
    take: int | None = None  # its index, if the warning is about one take


@dataclass(frozen=True)
class ActionReport:
    """How one action fared when its takes were left out in turn."""

    takes: int
    repetitions: int  # in all its takes
    answers: dict[int, str | None]  # for each take that was left out, by index: the action that it was taken for
    name: str

    @property
    def recognised(self) -> int:
        return sum(answer == self.name for answer in self.answers.values())

    @property
    def is_good(self) -> bool:
        return self.takes >= USUAL_TAKES and self.recognised == len(self.answers)

    @property
    def summary(self) -> str:
        if not self.answers:
            return "Too few takes to check"
        return f"{self.recognised} of {len(self.answers)} takes recognised when left out"


@dataclass(frozen=True)
class Review:
    """Each action's report, the warnings, and what to record next."""

    reports: dict[str, ActionReport]
    warnings: list[TeachingWarning]
    advice: str


def review(taught_actions: Sequence[TaughtAction], counterexamples: Sequence[Take] = ()) -> Review:
    answers = _leave_one_out(taught_actions, counterexamples)
    reports = {}
    for taught in taught_actions:
        name, repeats = taught.action.name, taught.kind == "repetitive"
        repetitions = sum(len(performances(take, taught.kind)) if repeats else 1 for take in taught.takes)
        reports[name] = ActionReport(len(taught.takes), repetitions, answers[name], name)
    warnings = list(_warnings(taught_actions))
    return Review(reports, warnings, _advice(list(reports.values()), warnings))


def _leave_one_out(
    taught_actions: Sequence[TaughtAction], counterexamples: Sequence[Take]
) -> dict[str, dict[int, str | None]]:
    """Each turn leaves out one take of every action, fits the rest, and runs the real detector on those left out."""
    answers: dict[str, dict[int, str | None]] = {taught.action.name: {} for taught in taught_actions}
    for turn in range(min(_MAX_LEFT_OUT, _MAX_CHECKS // max(len(taught_actions), 1))):
        left_out = {t: len(t.takes) - 1 - turn for t in taught_actions if len(t.takes) > max(turn, 1)}
        rest = [
            replace(
                taught, takes=tuple(take for index, take in enumerate(taught.takes) if index != left_out.get(taught))
            )
            for taught in taught_actions
        ]
        streams = {"pose" if taught.takes[index].pose else "depth" for taught, index in left_out.items()}
        matchers = fit_matchers(rest, counterexamples, sorted(streams))
        for taught, index in left_out.items():
            take = taught.takes[index]
            found = detect_in(Take(take.pose) if take.pose else take, rest, matchers)
            best = max(found, key=lambda detection: detection.confidence, default=None)
            answers[taught.action.name][index] = best.action.name if best else None
    return answers


def _advice(reports: Sequence[ActionReport], warnings: Sequence[TeachingWarning]) -> str:
    if not reports:
        return ""
    fewest = min(reports, key=lambda report: report.takes)
    if fewest.takes < USUAL_TAKES and (fewest.repetitions < USUAL_TAKES or fewest.takes == 1):
        return f"Next: add another take of {_quoted(fewest.name)}."
    worst = min(reports, key=lambda report: report.recognised / max(len(report.answers), 1) if report.answers else 1)
    mistakes = Counter(answer for answer in worst.answers.values() if answer != worst.name)
    if other := next((answer for answer, _ in mistakes.most_common() if answer), None):
        mistake = f"{_quoted(worst.name)} was taken for {_quoted(other)}"
        return f"Next: {mistake}. Add a take of each, showing the difference."
    if mistakes:
        return f"Next: the takes of {_quoted(worst.name)} vary. Add two more, done as people will do it."
    if warnings:
        return f"Next: see to the warning about {_quoted(warnings[0].action)}."
    return "Ready. If others will use it, add a take of each action by someone else."


def _warnings(taught_actions: Sequence[TaughtAction]) -> Iterator[TeachingWarning]:
    embeddings = {taught: take_embeddings(taught.takes, taught.kind) for taught in taught_actions}
    for taught, own in embeddings.items():
        yield from _odd_takes(taught.action.name, (own @ own.T - 2 * np.eye(len(own), dtype=np.float32)).max(1))
    for one, other in combinations(taught_actions, 2):
        across = embeddings[one] @ embeddings[other].T
        if (
            across.max() > _MAX_ACTION_SIMILARITY
            and np.median(np.r_[across.max(0), across.max(1)]) > _MAX_ACTION_SIMILARITY
        ):
            names = f"{_quoted(one.action.name)} and {_quoted(other.action.name)}"
            yield TeachingWarning(f"{names} are too alike, and may be mixed up. Change one.", other.action.name)


def _odd_takes(name: str, nearest: Floats) -> Iterator[TeachingWarning]:
    """`nearest` is each take's similarity to the most like it of the others."""
    if len(nearest) > 1 and nearest.max() < _MIN_TAKE_SIMILARITY:
        yield TeachingWarning(f"No two takes of {_quoted(name)} are alike. Do it the same way each time.", name)
    elif len(nearest) > 2:
        for index in np.flatnonzero(nearest < min(_MIN_TAKE_SIMILARITY, nearest.max() - 0.2)).tolist():
            text = f"Take {index + 1} of {_quoted(name)} is unlike the others. Delete it if it went wrong."
            yield TeachingWarning(text, name, index)


def _quoted(name: str) -> str:
    return f"“{one_line(name)}”"
