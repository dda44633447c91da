"""A model made ready to run, and shared by all the people of one source."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from actspot.model.file import Model
from actspot.recognition.neural.networks import Networks
from actspot.recognition.neural.scorer import KeypointSequence, Scorer
from actspot.recognition.papers.classifier import ClipClassifier
from actspot.recognition.taught.grids import networks_of, read_again, reader_of
from actspot.recognition.taught.matchers import fit_matchers

_RIVAL_SCORE = 0.15  # that a trained action gets during a take


class LoadedModel:
    """`streams` are those of the model's that the source has."""

    def __init__(self, model: Model, streams: Sequence[str]) -> None:
        self.clip_classifier = ClipClassifier(model) if model.classifier else None
        self.model, provider = model, networks_of(model)
        self.networks = Networks(provider)
        self.trained = model.trained.actions if model.trained else ()
        self.taught = tuple(taught_action.action for taught_action in model.taught_actions)
        self.replaced = frozenset(action.name for action in self.taught)
        self.kept = np.flatnonzero([action.name not in self.replaced for action in self.trained])
        taught_actions, others = model.taught_actions, model.counterexamples
        if taught_actions and "depth" in streams:
            reader = reader_of(provider)
            taught_actions = tuple(
                replace(each, takes=tuple(read_again(take, self.networks, reader) for take in each.takes))
                for each in taught_actions
            )
            others = tuple(read_again(take, self.networks, reader) for take in others)
        self.matchers = fit_matchers(taught_actions, others, streams) if taught_actions else {}
        self.rivals = self._find_rivals() if self.trained else {}

    def _find_rivals(self) -> dict[str, float]:
        """The trained actions that takes could pass for, and how long such a take may last, in seconds."""
        rivals: dict[str, float] = {}
        for take in (take for taught_action in self.model.taught_actions for take in taught_action.takes):
            depth, pose = (KeypointSequence(*track) if track else None for track in (take.depth, take.pose))
            scores = Scorer(self.networks).push(depth, pose, len(take.track.joints)).probabilities[:, 1:].max(0)
            for index in np.flatnonzero(scores > _RIVAL_SCORE):
                name = self.trained[index].name
                rivals[name] = max(rivals.get(name, 0), take.seconds + 1)
        return rivals
