"""A study's figures, from its outcomes. They are what --json prints, and what the tables and the report show."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.stats import t as student

from actspot.evaluation.folds import FoldResult
from actspot.training.plan import TrainingPlan

Figures = dict[str, Any]
_DIGITS = 6  # so that rounding again, to show a percentage, does not shift it


def figures_of(plan: TrainingPlan, outcomes: Sequence[FoldResult]) -> Figures:
    clips = plan.data.clips
    assert clips
    seeds = sorted({outcome.seed for outcome in outcomes})
    # A fold may lack a branch, if none of its training clips has that stream.
    names = [name for name in outcomes[0].answers if all(name in outcome.answers for outcome in outcomes)]
    branches = {name: branch_figures(outcomes, name, clips.catalogue.names) for name in names}
    whole = branches[names[0]]
    notes = [*clips.notes]
    if unanswered := ", ".join(f"{b['unanswered']} for {name}" for name, b in branches.items() if b["unanswered"]):
        notes.append(f"Clips that lack a branch's input count as its errors: {unanswered}.")
    if any(outcome.resumed for outcome in outcomes):
        notes.append("A training was resumed, and its time before that is not counted.")
    return {
        "accuracy": whole["accuracy"],
        "spread": whole["spread"],
        "interval": whole["interval"],
        "data": clips.name,
        "recipe": plan.recipe,
        "protocol": plan.protocol,
        "seeds": seeds,
        "effort": plan.effort,
        "clips": sum(len(outcome.truth) for outcome in outcomes) // len(seeds),
        "trainings": len(outcomes),
        "training_seconds": averaged([outcome.seconds for outcome in outcomes]),
        "training_cpu_seconds": averaged([outcome.cpu_seconds for outcome in outcomes]),
        "notes": notes,
        "actions": list(clips.catalogue.names),
        "branches": branches,
        "findings": averaged([outcome.findings for outcome in outcomes]),
        "cases": averaged([outcome.cases for outcome in outcomes]),
        "predictions": list(_predictions(outcomes, names)),
    }


def _predictions(outcomes: Sequence[FoldResult], branches: Sequence[str]) -> Iterator[dict[str, object]]:
    for outcome in outcomes:
        for row, (clip, subject, action) in enumerate(zip(outcome.clips, outcome.subjects, outcome.truth, strict=True)):
            predicted = outcome.answers[branches[0]][row]
            facts = {"clip": clip, "subject": subject, "fold": outcome.fold, "seed": outcome.seed, "action": action}
            others = {f"predicted_{name.replace(' ', '_')}": outcome.answers[name][row] for name in branches[1:]}
            yield facts | {"predicted": predicted, "correct": int(predicted == action)} | others


def branch_figures(outcomes: Sequence[FoldResult], branch: str, actions: Sequence[str]) -> Figures:
    """Accuracy is the mean over folds and seeds. The figures of each action pool them all."""
    confusion = np.zeros((len(actions), len(actions) + 1), int)  # the last column is "no answer"
    columns: list[str | None] = [*actions, None]
    by_seed: dict[int, list[float]] = {}
    by_fold: dict[str, list[float]] = {}
    by_subject: dict[str, list[bool]] = {}
    for outcome in outcomes:
        pairs = list(zip(outcome.truth, outcome.answers[branch], strict=True))
        for subject, (truth, answer) in zip(outcome.subjects, pairs, strict=True):
            by_subject.setdefault(subject, []).append(truth == answer)
            confusion[actions.index(truth), columns.index(answer)] += 1
        accuracy = sum(truth == answer for truth, answer in pairs) / len(pairs)
        by_seed.setdefault(outcome.seed, []).append(accuracy)
        by_fold.setdefault(outcome.fold, []).append(accuracy)
    seeds, folds = ([float(np.mean(each)) for each in group.values()] for group in (by_seed, by_fold))
    counts = zip(actions, confusion.diagonal(), confusion.sum(1), confusion.sum(0), strict=False)
    clips = len({clip for outcome in outcomes for clip in outcome.clips})
    return {
        "accuracy": averaged(seeds),
        "interval": interval(averaged(seeds), list(by_subject.values()), clips),
        "spread": _deviation(seeds),
        "fold_spread": _deviation(folds),
        "by_seed": [round(accuracy, _DIGITS) for accuracy in seeds],
        "by_fold": {name: round(accuracy, _DIGITS) for name, accuracy in zip(by_fold, folds, strict=True)},
        "by_subject": {name: round(float(np.mean(verdicts)), _DIGITS) for name, verdicts in by_subject.items()},
        "unanswered": int(confusion[:, -1].sum()) // len(seeds),
        "actions": {name: _rates(int(hits), int(true), int(said)) for name, hits, true, said in counts},
        "confusion": confusion.tolist(),
    }


def interval(accuracy: float, verdicts: Sequence[Sequence[bool]], clips: int) -> list[float] | None:
    """The 95 % confidence interval of the accuracy on new people, from each tested subject's right and wrong answers.

    One person's clips tend to fail together. So this is Wilson's interval for as many independent clips as would vary
    as much as these subjects do, at most all of them, and with Student's t for the number of subjects.
    """
    if (subjects := len(verdicts)) < 2:
        return None
    hits, counts = np.array([sum(each) for each in verdicts]), np.array([len(each) for each in verdicts])
    pooled = hits.sum() / counts.sum()
    variance = subjects / (subjects - 1) * np.square(hits - pooled * counts).sum() / counts.sum() ** 2
    independent = min(pooled * (1 - pooled) / variance, clips) if variance else clips
    pull = student.ppf(0.975, subjects - 1) ** 2 / independent
    reach = np.sqrt(pull * accuracy * (1 - accuracy) + pull**2 / 4)
    return [round(abs(float((accuracy + pull / 2 + side) / (1 + pull))), _DIGITS) for side in (-reach, reach)]


def averaged(values: Sequence[Any]) -> Any:
    """Of numbers the mean, of mappings each key's, and of lists the items that are most often in them."""
    values = [value for value in values if value is not None]
    if not values:
        return None
    if isinstance(values[0], dict):
        keys = dict.fromkeys(key for value in values for key in value)
        return {key: averaged([value.get(key) for value in values]) for key in keys}
    if all(value == values[0] for value in values) and not isinstance(values[0], float):
        return values[0]
    if isinstance(values[0], int | float):
        return round(float(np.mean(values)), _DIGITS)
    if isinstance(values[0], list) and all(isinstance(item, str) for value in values for item in value):
        return [item for item, _ in Counter(item for value in values for item in value).most_common(len(values[0]))]
    return values


def _rates(hits: int, true: int, said: int) -> dict[str, float | None]:
    """Equations 6 to 10 of Rao et al. None where there is nothing to divide by."""
    shares = {
        "tpr": (hits, true),
        "ppv": (hits, said),
        "f1": (2 * hits, true + said),
        "fnr": (true - hits, true),
        "fdr": (said - hits, said),
    }
    return {name: round(part / whole, _DIGITS) if whole else None for name, (part, whole) in shares.items()}


def _deviation(values: Sequence[float]) -> float | None:
    return round(float(np.std(values, ddof=1)), _DIGITS) if len(values) > 1 else None
