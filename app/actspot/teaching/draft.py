"""A taught model while it is being changed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from actspot.core.errors import ActspotError
from actspot.core.safe_files import write_output
from actspot.core.text import one_line
from actspot.model.file import encode_model
from actspot.model.kinds import ClassifierModel, Model, TaughtModel, TrainedModel
from actspot.model.takes import ActionKind, Take, TaughtAction
from actspot.teaching.taught_actions import make_taught_action

SUFFIX = ".actspot"


@dataclass(frozen=True, eq=False)
class ModelDraft:
    """The takes and actions of a model that is being taught. Each change gives a new draft."""

    taught_actions: tuple[TaughtAction, ...] = ()
    counterexamples: tuple[Take, ...] = ()
    base: TrainedModel | None = None

    @classmethod
    def extending(cls, model: Model) -> Self:
        match model:
            case TrainedModel():
                return cls(base=model)
            case TaughtModel():
                return cls(model.taught_actions, model.counterexamples, model.base)
            case ClassifierModel():
                raise ActspotError(
                    f"{model.name} is a classifier of whole clips, which cannot be taught more actions. "
                    "Extend the default model, or train this one again with the new clips."
                )

    def find(self, name: str) -> TaughtAction | None:
        return next((taught_action for taught_action in self.taught_actions if taught_action.action.name == name), None)

    def with_takes(self, name: str, takes: Sequence[Take], kind: ActionKind | None = None) -> Self:
        """These and no others. With none, the action goes."""
        return self._replaced(name, make_taught_action(name, takes, kind) if takes else None)

    def with_more_takes(self, name: str, takes: Sequence[Take], kind: ActionKind | None = None) -> Self:
        if known := self.find(name):
            takes, kind = _joined(known.takes, takes), kind or known.kind
        return self.with_takes(name, takes, kind)

    def with_more_counterexamples(self, takes: Sequence[Take]) -> Self:
        return replace(self, counterexamples=_joined(self.counterexamples, takes))

    def renamed(self, name: str, new_name: str) -> Self:
        taught_action = self._taught_action(name)
        if not new_name.strip() or (new_name != name and self.find(new_name)):
            raise ActspotError(f"Cannot rename {one_line(name)}: give a name that no other taught action has.")
        return self._replaced(name, replace(taught_action, action=replace(taught_action.action, name=new_name)))

    def without(self, name: str) -> Self:
        return self._replaced(self._taught_action(name).action.name, None)

    def model(self, name: str) -> TaughtModel:
        return TaughtModel(name, self.taught_actions, self.counterexamples, self.base)

    def save(self, path: Path) -> TaughtModel:
        """All of it or nothing."""
        model = self.model(path.stem)
        write_output(path, encode_model(model))
        return model

    def _taught_action(self, name: str) -> TaughtAction:
        if not (taught_action := self.find(name)):
            known = ", ".join(one_line(taught_action.action.name) for taught_action in self.taught_actions) or "none"
            raise ActspotError(f"No taught action is named {one_line(name)}. The taught ones are: {known}.")
        return taught_action

    def _replaced(self, name: str, taught_action: TaughtAction | None) -> Self:
        by_name = {known.action.name: known for known in self.taught_actions} | {name: taught_action}
        return replace(self, taught_actions=tuple(filter(None, by_name.values())))


def _joined(kept: Sequence[Take], more: Sequence[Take]) -> tuple[Take, ...]:
    """Teaching from the same clips again adds nothing."""

    def same(one: Take, other: Take) -> bool:
        joints, others = one.track.joints, other.track.joints
        return joints.shape == others.shape and np.allclose(joints, others, atol=0.002)

    return (*kept, *(take for take in more if not any(same(take, known) for known in kept)))
