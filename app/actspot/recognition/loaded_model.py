"""A model made ready to run. This is the one place that chooses a detector by the kind of model."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from actspot.model.file import shipped_model
from actspot.model.kinds import ClassifierModel, Model, TaughtModel, TrainedModel, trained_part
from actspot.recognition.detector import EventDetector, KeypointSequence
from actspot.recognition.neural.detector import ThresholdDetector
from actspot.recognition.neural.networks import Networks
from actspot.recognition.neural.scorer import Scorer
from actspot.recognition.papers.classifier import ClipClassifier
from actspot.recognition.papers.detector import WindowDetector
from actspot.recognition.taught.detector import TemplateDetector
from actspot.recognition.taught.grids import read_again, reader_of
from actspot.recognition.taught.matchers import fit_matchers
from actspot.recognition.taught.overlap import OverlapSuppressor

_MIN_RESEMBLANCE = 0.15  # the score that a trained action gets during a take, if the take could pass for it


@dataclass(frozen=True)
class LoadedModel:
    """A model's open networks, and the maker of each person's detector. People, sources and threads may share it."""

    networks: Networks
    new_detector: Callable[[], EventDetector]


def networks_of(model: Model) -> TrainedModel:
    """Whose EDMM network finds people and their joints in depth. A model without one of its own borrows ours."""
    return trained_part(model) or shipped_model()


@lru_cache(maxsize=2)  # so that a batch of short files loads it once
def prepare_model(model: Model, streams: tuple[str, ...]) -> LoadedModel:
    """`streams` are those of the model's that the source has."""
    networks = Networks(networks_of(model))
    match model:
        case TrainedModel():
            return LoadedModel(networks, lambda: ThresholdDetector(model, Scorer(networks)))
        case ClassifierModel():
            classifier = ClipClassifier(model)
            return LoadedModel(networks, lambda: WindowDetector(classifier))
        case TaughtModel():
            return LoadedModel(networks, _taught_detectors(model, networks, streams))


def _taught_detectors(model: TaughtModel, networks: Networks, streams: tuple[str, ...]) -> Callable[[], EventDetector]:
    taught_actions, counterexamples = model.taught_actions, model.counterexamples
    if "depth" in streams:
        reader = reader_of(networks_of(model))
        taught_actions = tuple(
            replace(taught, takes=tuple(read_again(take, networks, reader) for take in taught.takes))
            for taught in taught_actions
        )
        counterexamples = tuple(read_again(take, networks, reader) for take in counterexamples)
    matchers = fit_matchers(taught_actions, counterexamples, streams)
    if not (base := model.base):
        return lambda: TemplateDetector(taught_actions, matchers)
    delays = _max_delays(model, base, networks)
    return lambda: OverlapSuppressor(
        model, ThresholdDetector(base, Scorer(networks)), TemplateDetector(taught_actions, matchers), delays
    )


def _max_delays(model: TaughtModel, base: TrainedModel, networks: Networks) -> dict[str, float]:
    """The trained actions that takes could pass for, and how long such a take may last, in seconds."""
    delays: dict[str, float] = {}
    for take in (take for taught in model.taught_actions for take in taught.takes):
        depth, pose = (KeypointSequence(*track) if track else None for track in (take.depth, take.pose))
        scores = Scorer(networks).push(depth, pose, len(take.track.joints)).probabilities[:, 1:].max(0)
        for index in np.flatnonzero(scores > _MIN_RESEMBLANCE):
            name = base.actions[index].name
            delays[name] = max(delays.get(name, 0), take.seconds + 1)
    return delays
