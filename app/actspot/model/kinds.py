"""The three kinds of model: a trained detector, a classifier of whole clips, and one that is taught from takes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from actspot.core.actions import Action
from actspot.core.errors import ActspotError
from actspot.model.takes import MAX_TAKES, MAX_TOTAL_COUNTEREXAMPLE_SECONDS, Take, TaughtAction

CLASSIFIER_METHODS = ("edmm-cnn", "dmm-cnn", "joint-dynamics", "joint-dynamics-centred", "clip-classifier")


class _HasActions:
    if TYPE_CHECKING:

        @property
        def actions(self) -> tuple[Action, ...]: ...

    @property
    def action_names(self) -> list[str]:
        return [action.name for action in self.actions]


@dataclass(frozen=True, eq=False)
class TrainedModel(_HasActions):
    """The joint network, the fusion head and, unless it works on poses alone, the EDMM network, as ONNX graphs."""

    # A graph works only on the features that it was trained on. To change one, add a version and keep the others.
    FEATURE_VERSIONS: ClassVar[tuple[int, ...]] = (1, 2)

    name: str
    actions: tuple[Action, ...]
    graphs: Mapping[str, bytes] = field(repr=False)
    threshold: float  # the score at which an action is reported, at the middle sensitivity
    training: Mapping[str, Any]  # how it was made
    feature_version: int = FEATURE_VERSIONS[-1]
    calibration: tuple[float, float] = (1.0, 0.0)  # the slope and offset from a score's log-odds to its confidence's

    @property
    def streams(self) -> tuple[str, ...]:
        return ("depth", "pose") if "edmm" in self.graphs else ("pose",)

    def describe(self) -> dict[str, object]:
        return _network_facts(self) | {"calibration": list(self.calibration)}


@dataclass(frozen=True, eq=False)
class ClassifierModel(_HasActions):
    """A classifier of clips, a paper's or ours. It names a whole movement, and has no answer for "no action"."""

    FEATURE_VERSIONS: ClassVar[tuple[int, ...]] = (1, 2)  # they differ in `motion_image` alone

    name: str
    actions: tuple[Action, ...]
    method: str  # one of CLASSIFIER_METHODS
    graph: bytes = field(repr=False)  # from the method's features to logits
    longest: float  # seconds: few of its training clips were longer
    threshold: float = 0.5  # more likely than all the other actions together
    training: Mapping[str, Any] = field(default_factory=dict)
    feature_version: int = FEATURE_VERSIONS[-1]
    preferred: tuple[str, ...] = ()  # the streams that it can use, best first, if not its method's usual ones

    @property
    def streams(self) -> tuple[str, ...]:
        return tuple(sorted(self.stream_order))

    @property
    def stream_order(self) -> tuple[str, ...]:
        return self.preferred or (("depth",) if self.is_cnn else ("pose", "depth"))

    @property
    def is_cnn(self) -> bool:
        return self.method in ("edmm-cnn", "dmm-cnn")

    def describe(self) -> dict[str, object]:
        facts = {"method": self.method, "longest": self.longest, "stream_order": list(self.stream_order)}
        return _network_facts(self) | {"classifier": facts}


@dataclass(frozen=True, eq=False)
class TaughtModel(_HasActions):
    """A user's takes, perhaps beside a trained model's actions. A taught action replaces one of the same name."""

    name: str
    taught_actions: tuple[TaughtAction, ...] = field(repr=False)
    counterexamples: tuple[Take, ...] = field(default=(), repr=False)
    base: TrainedModel | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not 0 < len({taught.action.name for taught in self.taught_actions}) == len(self.taught_actions):
            raise ActspotError("A taught model needs at least one action, and each action a name of its own.")
        if sum(len(taught.takes) for taught in self.taught_actions) + len(self.counterexamples) > MAX_TAKES:
            raise ActspotError(f"A model holds at most {MAX_TAKES} takes. Three to five of each action are enough.")
        if sum(take.seconds for take in self.counterexamples) > MAX_TOTAL_COUNTEREXAMPLE_SECONDS:
            raise ActspotError(
                f"A model holds at most {MAX_TOTAL_COUNTEREXAMPLE_SECONDS // 60} minutes of counter-examples. "
                "Keep the parts that set off false events."
            )

    @cached_property
    def actions(self) -> tuple[Action, ...]:
        """The taught ones come last."""
        own = {taught.action.name: taught.action for taught in self.taught_actions}
        inherited = self.base.actions if self.base else ()
        return (*(action for action in inherited if action.name not in own), *own.values())

    @property
    def streams(self) -> tuple[str, ...]:
        return self.base.streams if self.base else ("depth", "pose")

    def describe(self) -> dict[str, object]:
        return _common_facts(self) | {
            "extends": self.base and self.base.name,
            "taught": {
                t.action.name: {"held": t.held, "kind": t.kind, "takes": len(t.takes)} for t in self.taught_actions
            },
            "counterexamples": len(self.counterexamples),
        }


Model = TrainedModel | ClassifierModel | TaughtModel


def trained_part(model: Model) -> TrainedModel | None:
    """The model itself, the one that it extends, or none."""
    return model if isinstance(model, TrainedModel) else model.base if isinstance(model, TaughtModel) else None


def _common_facts(model: Model) -> dict[str, object]:
    return {"name": model.name, "streams": list(model.streams), "actions": model.action_names}


def _network_facts(model: TrainedModel | ClassifierModel) -> dict[str, object]:
    facts = {"features": model.feature_version, "threshold": model.threshold, "training": dict(model.training)}
    return _common_facts(model) | facts
