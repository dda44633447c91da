"""Wraps a classifier of clips as a model that the app can run."""

import numpy as np

from actspot.core.actions import Action
from actspot.model.file import shipped_model
from actspot.model.kinds import ClassifierModel
from actspot.model.takes import MAX_TAKE_SECONDS
from actspot.training.prototypes import describe_actions
from actspot.training.samples import ClipSet
from actspot.training.synthesis.library import standardised

_USUAL_SECONDS = 4.0  # where no skeleton says how long the clips last


def classifier_model(method: str, graph: bytes, training: ClipSet) -> ClassifierModel:
    seconds = [sample.clip.duration for sample in training.samples if sample.clip]
    seconds += [sample.take.seconds for sample in training.samples if sample.take]
    longest = round(min(float(np.percentile(seconds or [_USUAL_SECONDS], 98)), MAX_TAKE_SECONDS), 1)
    return ClassifierModel(method, _actions(training), method, graph, longest)


def _actions(training: ClipSet) -> tuple[Action, ...]:
    """An action that has no skeletons is shown as a figure that stands still."""
    catalogue = training.catalogue
    clips = [standardised(sample.clip) for sample in training.samples if sample.clip]
    with_clips = catalogue.only({clip.action for clip in clips if clip.action})
    known = {action.name: action for action in (*training.actions, *describe_actions(clips, with_clips))}
    still = shipped_model().actions[0].prototype[[0, 0]]
    return tuple(
        known.get(name) or Action(name, catalogue[name].cyclic, catalogue[name].needs_legs, (), still)
        for name in catalogue.names
    )
