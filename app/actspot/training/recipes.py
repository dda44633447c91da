"""From the folder of all four data sets to the model of the built-in actions."""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from actspot.model.kinds import TrainedModel
from actspot.recognition.neural.networks import Networks, edmm_runner
from actspot.training import datasets, export
from actspot.training.catalogue import BUILT_IN
from actspot.training.fit_edmm import SamplingMix, fit_edmm
from actspot.training.fit_fusion import fit_fusion
from actspot.training.fit_joints import fit_joints
from actspot.training.joint_dataset import ViewOptions, spliced
from actspot.training.motion import Clip
from actspot.training.networks import EdmmNetwork, FusionHead, JointNetwork
from actspot.training.optimise import seeded
from actspot.training.prototypes import describe_actions
from actspot.training.samples import TrainingRun
from actspot.training.subjects import SUBJECTS
from actspot.training.synthesis import library, virtual_sensor
from actspot.training.synthesis.streams import Splicer

# Steps and learning rate for each of the two stages.
_EDMM_STAGES = ((10_000, 4e-3), (9_000, 2.5e-3))
_JOINT_STAGES = ((6_000, 3e-3), (5_500, 2e-3))
_QUIETING_STAGE = (1_400, 8e-4)
_AUTHORED_EACH = 500
_THRESHOLD = 0.7


@dataclass(frozen=True)
class TrainingStage:
    data: Path
    subjects: str
    run: TrainingRun

    def has(self, clip: Clip) -> bool:
        return SUBJECTS[self.subjects](clip.subject)


def train_built_in(data: Path, subjects: str, run: TrainingRun) -> TrainedModel:
    """The built-in actions, from depth and poses. The two networks train side by side, on a core each.

    The first stage uses the development subjects alone. In the second, the joint network also learns from what the
    first EDMM network makes of the recordings: for subjects new to it, those are the errors that strangers will cause.
    """
    library.recorded_clips(data)  # a missing data set is reported before any work
    edmm, joints = None, None
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        for stage in (TrainingStage(data, "development", run), TrainingStage(data, subjects, run)):
            pending = pool.submit(train_joints, stage, joints, export.edmm_graph(edmm) if edmm else None)
            edmm, joints = train_edmm(stage, edmm), pending.result()
    assert edmm and joints
    return assemble(stage, edmm, finetune_on_negatives(stage, joints, export.edmm_graph(edmm)))


def train_edmm(stage: TrainingStage, earlier: EdmmNetwork | None) -> EdmmNetwork:
    number = int(earlier is not None)
    rng, (steps, rate) = seeded(stage.run, number), _EDMM_STAGES[number]
    splicer = Splicer(_clips(stage, rng), BUILT_IN, rng, everyday=True)
    recordings = _recordings(stage, lambda clip: not _kept_for_fusion(clip))
    network, checkpoint = earlier or EdmmNetwork(len(BUILT_IN.names)), stage.run.workspace / f"edmm-{number}.pt"
    return fit_edmm(network, recordings, splicer, SamplingMix(), stage.run.steps(steps), rate, checkpoint)


def train_joints(stage: TrainingStage, earlier: JointNetwork | None, edmm_graph: bytes | None) -> JointNetwork:
    number = int(earlier is not None)
    rng, (steps, rate) = seeded(stage.run, 2 + number), _JOINT_STAGES[number]
    network = earlier or JointNetwork(len(BUILT_IN.names))
    splicer = Splicer(_joint_clips(stage, rng, edmm_graph), BUILT_IN, rng, everyday=True)
    checkpoint = stage.run.workspace / f"joints-{number}.pt"
    return fit_joints(
        network, spliced(splicer, ViewOptions()), rng, stage.run.steps(steps), rate, checkpoint, foresight=0
    )


def finetune_on_negatives(stage: TrainingStage, network: JointNetwork, edmm_graph: bytes) -> JointNetwork:
    """A short last stage with twice the idling, much of it nearly an action."""
    rng, (steps, rate) = seeded(stage.run, 6), _QUIETING_STAGE
    clips = _joint_clips(stage, rng, edmm_graph)
    clips += library.near_misses(rng, sum(clip.action is None for clip in clips) // 6)
    splicer = Splicer(clips, BUILT_IN, rng, everyday=True, idling=0.8)
    checkpoint = stage.run.workspace / "quiet.pt"
    return fit_joints(
        network, spliced(splicer, ViewOptions()), rng, stage.run.steps(steps), rate, checkpoint, foresight=0
    )


def _joint_clips(stage: TrainingStage, rng: np.random.Generator, edmm_graph: bytes | None) -> list[Clip]:
    clips = _clips(stage, rng)
    clips += list(library.blends([clip for clip in clips if clip.source], rng, 2))
    if edmm_graph:
        read = edmm_runner(edmm_graph)
        recordings = _recordings(stage, lambda clip: not _kept_for_fusion(clip))
        clips += [virtual_sensor.as_seen(read, recording, rng, BUILT_IN) for recording in 2 * recordings]
    return clips


def assemble(stage: TrainingStage, edmm: EdmmNetwork, joints: JointNetwork) -> TrainedModel:
    """Fit the fusion head to the two networks, and export all three."""
    rng = seeded(stage.run, 4)
    clips = _clips(stage, rng)
    model = _draft(stage, clips, joints, export.edmm_graph(edmm))
    authored = Splicer([clip for clip in clips if not clip.source], BUILT_IN, rng, everyday=True)
    head = fit_fusion(Networks(model), _recordings(stage, _kept_for_fusion), authored)
    return replace(model, graphs={**model.graphs, "fusion": export.fusion_graph(head, len(BUILT_IN.names))})


def _draft(stage: TrainingStage, clips: list[Clip], joints: JointNetwork, edmm: bytes) -> TrainedModel:
    graphs = {"joints": export.joints_graph(joints), "fusion": export.fusion_graph(FusionHead(), len(BUILT_IN.names))}
    # UTD-MHAD is the cleanest source of prototypes, then what is authored.
    actions = describe_actions(sorted(clips, key=lambda c: (c.source != "UTD-MHAD", bool(c.source))), BUILT_IN)
    record = {"recipe": "default", "subjects": stage.subjects, "seed": stage.run.seed, "effort": stage.run.effort}
    return TrainedModel("default", actions, graphs | {"edmm": edmm}, _THRESHOLD, record)


def _kept_for_fusion(clip: Clip) -> bool:
    """One UTD-MHAD take in eight, spread over all actions and subjects."""
    if clip.source != "UTD-MHAD" or clip.action is None:
        return False
    return clip.name.endswith("t4") and (BUILT_IN.names.index(clip.action) + (clip.subject - 1) // 2) % 2 == 0


def _clips(stage: TrainingStage, rng: np.random.Generator) -> list[Clip]:
    recorded = [clip for clip in library.recorded_clips(stage.data) if stage.has(clip) and not _kept_for_fusion(clip)]
    return recorded + library.authored_clips(rng, min(stage.run.steps(_AUTHORED_EACH * 4), _AUTHORED_EACH))


def _recordings(stage: TrainingStage, wanted: Callable[[Clip], bool]) -> list[datasets.DepthClip]:
    return [
        datasets.utd_depth(stage.data, clip)
        for clip in datasets.utd_clips(stage.data)
        if stage.has(clip) and wanted(clip)
    ]
