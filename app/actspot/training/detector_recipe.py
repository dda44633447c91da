"""`detector`: the built-in model's architecture, trained on the actions of one data set."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle

import numpy as np

from actspot.core.actions import Action
from actspot.core.errors import ActspotError
from actspot.model.file import shipped_model
from actspot.model.kinds import TrainedModel
from actspot.recognition.neural.networks import edmm_runner
from actspot.training import export, joint_dataset
from actspot.training.clip_scores import ClipScorer
from actspot.training.datasets import DepthClip
from actspot.training.fit_edmm import SamplingMix, fit_edmm
from actspot.training.fit_joints import JointLoss, fit_joints
from actspot.training.hog_ridge import WEIGHT, fit_hog_ridge, fit_hog_ridge_to_takes, with_readout
from actspot.training.joint_dataset import JointSample, ViewOptions
from actspot.training.motion import Clip, heading
from actspot.training.networks import EdmmNetwork, FusionHead, JointNetwork
from actspot.training.optimise import seeded
from actspot.training.prototypes import describe_actions
from actspot.training.samples import ClipSet, TrainingResult, TrainingRun
from actspot.training.synthesis import library, virtual_sensor
from actspot.training.synthesis.streams import Splicer

_EDMM_STAGE, _JOINT_STAGE = (4_000, 4e-3), (1_600, 3e-3)  # steps and learning rate
_MIX = SamplingMix(furniture=0.08, recordings=0.65, as_measured=0.6)
_VIEWS = ViewOptions(ticks=96, frontal=0.85)
_LOSS, _BATCH_TICKS = JointLoss(coming=1), 24 * _VIEWS.ticks
_AUTHORED_EACH = 60
_IDLING = 0.1  # a stream has this many stretches of idling for each action
_THRESHOLD = 0.5

# What the joint network learns from, the EDMM graph if there is depth, and the actions.
_TrainingInputs = tuple[Iterator[JointSample], bytes | None, tuple[Action, ...]]


def train_detector(training: ClipSet, run: TrainingRun) -> TrainingResult:
    """The fusion head keeps its first weights: these sets are too small to hold clips back for it."""
    clips = [sample.clip for sample in training.samples if sample.clip]
    if not clips and not any(sample.take for sample in training.samples):
        raise ActspotError(
            f"The detector recipe learns from skeletons too, and {training.name} has none. "
            "Add them, or use --recipe clip-classifier."
        )
    rng, (steps, rate), count = seeded(run, 0), _JOINT_STAGE, len(training.catalogue.names)
    plan = _of_streams if training.streams else _of_clips if clips else _of_takes
    examples, edmm, actions = plan(training, run, rng)
    joints = fit_joints(
        JointNetwork(count), examples, rng, run.steps(steps), rate, run.workspace / "joints.pt", _LOSS, _BATCH_TICKS
    )
    graphs = {"joints": export.joints_graph(joints), "fusion": export.fusion_graph(FusionHead(WEIGHT), count)}
    model = TrainedModel(training.name, actions, graphs | ({"edmm": edmm} if edmm else {}), _THRESHOLD, {})
    return TrainingResult(model, ClipScorer(model, training.level).score)


def _of_clips(training: ClipSet, run: TrainingRun, rng: np.random.Generator) -> _TrainingInputs:
    """Trimmed clips, with our authored motion for idling and for whichever of their actions are built in."""
    catalogue = training.catalogue
    recorded = [library.standardised(sample.clip) for sample in training.samples if sample.clip]
    clips = recorded + _authored((None, *catalogue.names), run, rng)
    recordings = [DepthClip(s.clip, s.surfaces()) for s in training.samples if s.clip and s.surfaces]

    def splicer(clips: Sequence[Clip]) -> Splicer:
        return Splicer(clips, catalogue, rng, everyday=False, idling=_IDLING)

    edmm = None
    if recordings:
        network, (steps, rate) = EdmmNetwork(len(catalogue.names)), _EDMM_STAGE
        fit_edmm(network, recordings, splicer(clips), _MIX, run.steps(steps), rate, run.workspace / "edmm.pt")
        edmm = export.edmm_graph(network, fit_hog_ridge(recordings, catalogue, rng.spawn(1)[0]))
        read = edmm_runner(edmm)
        for camera in (False, False, True):
            clips += [virtual_sensor.as_seen(read, each, rng, catalogue, camera=camera) for each in recordings]
    return joint_dataset.spliced(splicer(clips), _VIEWS), edmm, describe_actions(recorded, catalogue)


def _of_streams(training: ClipSet, run: TrainingRun, rng: np.random.Generator) -> _TrainingInputs:
    """Continuous skeleton streams, cut up so that their order cannot be learnt. They bring their own idling."""
    streams = list(map(library.standardised, training.streams))
    recorded = list(library.segments(streams))
    clips = [*library.with_short_gaps(recorded), *_authored(training.catalogue.names, run, rng)]
    tight = [replace(s, spans=(span,)).cut(span.start, span.end) for s in streams for span in s.spans]
    views = replace(_VIEWS, turn=max(_VIEWS.turn, float(np.median([abs(heading(clip.joints[0])) for clip in clips]))))
    hurried = joint_dataset.spliced(Splicer(clips, training.catalogue, rng, everyday=False, hurried=True), views)
    apart = joint_dataset.spliced(Splicer(tight, training.catalogue, rng, everyday=False), views)
    return _mixed(hurried, apart, 3), None, describe_actions(recorded, training.catalogue)


def _of_takes(training: ClipSet, run: TrainingRun, rng: np.random.Generator) -> _TrainingInputs:
    """Recordings have no skeletons to teach an EDMM network with, so the shipped one finds their joints in depth."""
    catalogue = training.catalogue
    takes = joint_dataset.from_takes(training.samples, catalogue, rng, _VIEWS.ticks)
    if training.background:
        takes = _mixed(takes, joint_dataset.from_takes(training.background, catalogue, rng, _VIEWS.ticks), 3)
    idling = joint_dataset.spliced(
        Splicer(list(library.idling(rng, 20)), catalogue, rng, everyday=False), ViewOptions(_VIEWS.ticks)
    )
    in_depth = [(each.action, each.take.grids) for each in training.samples if each.take and each.take.grids]
    edmm, shipped = None, shipped_model().graphs["edmm"]
    if {action for action, _ in in_depth} == set(catalogue.names):
        edmm = with_readout(shipped, fit_hog_ridge_to_takes(in_depth, catalogue))
    elif any(sample.take and sample.take.depth for sample in training.samples):
        edmm = export.without_actions(shipped, len(catalogue.names))  # a read-out would vote against the others
    return _mixed(takes, idling, 5), edmm, training.actions


def _authored(actions: Sequence[str | None], run: TrainingRun, rng: np.random.Generator) -> list[Clip]:
    """Our own motion for those of these actions that are built in. None is idling."""
    clips = library.authored_clips(rng, min(run.steps(_AUTHORED_EACH * 10), _AUTHORED_EACH))
    return [clip for clip in clips if clip.action in actions]


def _mixed(main: Iterator[JointSample], other: Iterator[JointSample], ratio: int) -> Iterator[JointSample]:
    for source in cycle([main] * ratio + [other]):
        yield next(source)
