"""Trains and tests every fold with every seed. Each outcome is saved, so that none is made twice."""

import json
import logging
import os
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from actspot.core.safe_files import write_whole
from actspot.evaluation.labelled_recordings import new_metrics, score
from actspot.evaluation.metrics import LEAST_OVERLAP
from actspot.model.kinds import Model, TrainedModel
from actspot.pipeline.loop import Pipeline
from actspot.training.datasets.recordings import ReadOptions
from actspot.training.plan import TrainingPlan
from actspot.training.protocols import Fold, folds_of
from actspot.training.samples import LabelledRecording

log = logging.getLogger("actspot")


@dataclass(frozen=True)
class FoldResult:
    """What one training answered for its fold's test clips."""

    fold: str
    seed: int
    clips: list[str]  # the names of those that were tested
    subjects: list[str]  # of each of them
    truth: list[str]
    answers: dict[str, list[str | None]]  # by branch, the whole model first
    findings: dict[str, Any]
    cases: dict[str, dict[str, Any]]  # event figures, on continuous streams
    seconds: float  # of training
    cpu_seconds: float
    resumed: bool  # if so, the times are only those since


def fold_results(
    plan: TrainingPlan, seeds: int, workspace: Path, sensitivity: float, keep: Callable[[Model], None] | None = None
) -> Iterator[FoldResult]:
    """`keep` is given the first seed's model."""
    assert plan.data.clips
    folds = folds_of(plan.protocol, plan.data.clips)
    runs = list(product(range(plan.seed, plan.seed + seeds), folds))
    for number, (seed, fold) in enumerate(runs, 1):
        folder = workspace / f"{fold.name}, seed {seed}"
        saved = workspace / "results" / f"{folder.name}.json"
        wanted = keep if number == 1 else None
        if wanted or not saved.exists():
            if len(runs) > 1:
                log.info("Training %d of %d: %s.", number, len(runs), folder.name)
            outcome, model = _outcome(plan, fold, seed, folder, sensitivity if len(folds) == 1 else None)
            if wanted:
                wanted(model)
            if not saved.exists():
                saved.parent.mkdir(exist_ok=True)
                write_whole(saved, json.dumps(asdict(outcome)).encode())
            if not wanted:  # a resumed command makes that model again, from its last checkpoint
                shutil.rmtree(folder)
        yield FoldResult(**json.loads(saved.read_bytes()))


def _outcome(
    plan: TrainingPlan, fold: Fold, seed: int, folder: Path, sensitivity: float | None
) -> tuple[FoldResult, Model]:
    """With a sensitivity, the model is also tried on the test subjects' streams or untrimmed recordings."""
    clips = plan.data.clips
    assert clips
    resumed, started, cpu_started = any(folder.glob("*")), time.monotonic(), _cpu_time()
    trained = plan.train(fold, seed, folder)
    seconds, cpu_seconds = round(time.monotonic() - started, 1), round(_cpu_time() - cpu_started, 1)
    tested, names = fold.tested(clips), fold.training(clips).catalogue.names
    answers = {
        branch: [None if np.isnan(row).any() else names[row.argmax()] for row in scores]
        for branch, scores in trained.score(tested).items()
    }
    cases = {}
    if clips.streams and isinstance(trained.model, TrainedModel) and sensitivity is not None:
        from actspot.evaluation.simulated_trials import SimulatedTrials

        trials = SimulatedTrials(trained.model, fold.tests.__contains__, sensitivity)
        cases = {name: metrics.figures() for name, metrics in trials.run(plan.data.folder)}
    elif sensitivity is not None and (recordings := [each for each in clips.untrimmed if each.subject in fold.tests]):
        cases = {"untrimmed recordings": _event_figures(trained.model, recordings, plan.data.reading, sensitivity)}
    result = FoldResult(
        fold=fold.name,
        seed=seed,
        clips=[sample.name for sample in tested],
        subjects=[clips.subject_name(sample.subject) for sample in tested],
        truth=[sample.action for sample in tested],
        answers=answers,
        findings=dict(trained.findings),
        cases=cases,
        seconds=seconds,
        cpu_seconds=cpu_seconds,
        resumed=resumed,
    )
    return result, trained.model


def _event_figures(
    model: Model, recordings: Sequence[LabelledRecording], reading: ReadOptions, sensitivity: float
) -> dict[str, object]:
    metrics, options = new_metrics(model, LEAST_OVERLAP), replace(reading.pipeline, sensitivity=sensitivity)
    for recording in recordings:
        with reading.open(recording.path) as source, Pipeline(source.info, model, options) as pipeline:
            score(pipeline, source, recording.labels, [metrics])
    return metrics.figures()


def _cpu_time() -> float:
    """Of this process and its finished children."""
    return sum(os.times()[:4])
