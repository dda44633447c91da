"""Scores a model on recordings that have a label file beside them. This needs no training library."""

from collections.abc import Iterable

from tqdm import tqdm

from actspot.core.records import Event
from actspot.evaluation.metrics import EventMetrics
from actspot.model.kinds import Model
from actspot.pipeline.loop import Pipeline
from actspot.sources.base import Source


def score(pipeline: Pipeline, source: Source, labels: Iterable[Event], metrics_by_case: Iterable[EventMetrics]) -> None:
    """People are pooled: an event counts whoever it is given to. Labels of disabled actions are left out."""
    found, seconds = [], 0.0
    for result in tqdm(pipeline.run(source), source.info.name, unit=" frames", leave=False, disable=None):
        found += [message.event for message in result.messages if message.kind == "ended" and message.event]
        seconds = result.frame.time
    enabled = pipeline.options.actions
    truth = [label for label in labels if enabled is None or label.action in enabled]
    for metrics in metrics_by_case:
        metrics.add(truth, found, seconds)


def new_metrics(model: Model, least_overlap: float) -> EventMetrics:
    return EventMetrics({action.name for action in model.actions if action.cyclic}, least_overlap)
