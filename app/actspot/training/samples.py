"""Data sets of trimmed clips, and what a recipe makes of one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from actspot.core.actions import TICK_RATE, Action
from actspot.core.arrays import Floats
from actspot.core.records import Event
from actspot.features.edmm import Images
from actspot.model.kinds import ClassifierModel, TrainedModel
from actspot.model.takes import KeypointTrack, Take
from actspot.training.catalogue import Catalogue
from actspot.training.motion import RATE, Clip, levelling


@dataclass(frozen=True, eq=False)
class Sample:
    """One performance of one action, in each of the forms that its data set has."""

    name: str
    action: str
    subject: int
    # As the authors distribute them, for the papers' recipes.
    frames: Callable[[], Images] | None = None  # (T, H, W) depth without its background, mirrored
    points: Floats | None = None  # (T, joints, 2), the two coordinates that the joint-dynamics paper takes
    # For our recipes: a measured skeleton and surfaces, or what the pipeline saw in a recording.
    clip: Clip | None = None
    surfaces: Callable[[], list[Floats]] | None = None  # for each of the clip's frames, (N, 3) points in its axes
    stream: Clip | None = None  # the continuous recording that the clip was cut from
    take: Take | None = None
    silhouettes: Callable[[], list[Floats]] | None = None  # for each tick, (N, 4) points as the tracker gives them

    @property
    def track(self) -> KeypointTrack | None:
        """Its most exact joints, a row a tick."""
        if not self.clip:
            return self.take.track if self.take else None
        joints = self.clip.joints[:: RATE // TICK_RATE]
        return KeypointTrack(joints, np.ones(joints.shape[:2], np.bool_))


class LabelledRecording(NamedTuple):
    """An untrimmed recording of one subject, and its true events."""

    path: Path
    subject: int
    labels: tuple[Event, ...]


@dataclass(frozen=True)
class ClipSet:
    """A data set of trimmed clips, with its actions."""

    name: str
    catalogue: Catalogue
    samples: tuple[Sample, ...]
    joint_names: tuple[str, ...] = ()  # of the samples' `points`
    actions: tuple[Action, ...] = ()  # of a set of takes: each action as `teach` would show it
    notes: tuple[str, ...] = ()  # whatever must be said beside a figure from this set
    # Of a user's own set.
    background: tuple[Sample, ...] = ()  # stretches that show no action
    untrimmed: tuple[LabelledRecording, ...] = ()
    subject_names: Mapping[int, str] = field(default_factory=dict)
    splits: Mapping[int, str] = field(default_factory=dict)  # by subject: train, validation or test

    def subject_name(self, subject: int) -> str:
        return self.subject_names.get(subject, str(subject))

    @property
    def level(self) -> Floats:
        """The matrix that undoes the tilt of a Kinect set's camera. The pipeline has levelled recordings already."""
        clips = self.streams or [sample.clip for sample in self.samples if sample.clip]
        return np.asarray(np.mean([levelling(clip.joints) for clip in clips], 0) if clips else np.eye(3), np.float32)

    @property
    def streams(self) -> list[Clip]:
        return list({id(sample.stream): sample.stream for sample in self.samples if sample.stream}.values())


@dataclass(frozen=True)
class TrainingRun:
    """The settings of one training."""

    workspace: Path  # its own folder for checkpoints, which outlives an interruption
    seed: int = 0
    effort: float = 1.0  # a factor on the number of training steps
    cache: Path | None = None  # a folder for features, shared by all trainings on a set until its files change

    def steps(self, full: int) -> int:
        return max(round(full * self.effort), 2)


@dataclass(frozen=True)
class TrainingResult:
    """A trained model, and the means to test it on clips."""

    model: TrainedModel | ClassifierModel
    # For each branch, the whole model first, (samples, actions) scores in the catalogue's order. The highest wins.
    # A row of NaN is no answer, which counts as an error.
    score: Callable[[Sequence[Sample]], Mapping[str, Floats]]
    findings: Mapping[str, object] = field(default_factory=dict)  # whatever else the recipe reports, fit for JSON


class Recipe(Protocol):
    """A way to train a model on a set of clips."""

    def __call__(self, training: ClipSet, run: TrainingRun) -> TrainingResult:
        """`training` holds the training subjects alone."""
