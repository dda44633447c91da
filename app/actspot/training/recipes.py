"""From the folder of all the data sets to the model of the built-in actions."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path

from actspot.model.kinds import TrainedModel
from actspot.recognition.neural.networks import Networks, edmm_runner
from actspot.training import BUILT_IN_RECIPE, export
from actspot.training.calibration import platt_scaling
from actspot.training.catalogue import BUILT_IN
from actspot.training.corpus import Corpus
from actspot.training.datasets.motion_sets import available_files
from actspot.training.fit_edmm import SamplingMix, fit_edmm
from actspot.training.fit_fusion import fit_fusion
from actspot.training.fit_joints import JointLoss, fit_joints, mine_hard_negatives
from actspot.training.motion_trials import motion_trials, recogniser_of
from actspot.training.networks import EdmmNetwork, FusionHead, JointNetwork
from actspot.training.optimise import seeded
from actspot.training.protocols import is_validation
from actspot.training.prototypes import describe_actions
from actspot.training.samples import TrainingRun
from actspot.training.synthesis import library, virtual_sensor
from actspot.training.synthesis.streams import Splicer

# Steps and learning rate. Each stage goes on from the one before, with more subjects.
_EDMM_FIRST, _EDMM_ALL = (14_000, 4e-3), (2_500, 1.2e-3)
_JOINT_STAGES = {
    "development": (9_000, 3e-3),
    "odd": (19_000, 2.5e-3),
    "all": (22_000, 2.5e-3),
    "refinement": (3_000, 6e-4),
}
_DROPOUT = 0.02  # with so much augmentation, more only slows learning
_MINED_FROM = 800  # versions of each kind of idling
_THRESHOLD = 0.6


@dataclass(frozen=True)
class BuiltInRecipe:
    """The stages that make the built-in model. Each resumes from its checkpoint."""

    data: Path
    run: TrainingRun

    def edmm_stage(self, subjects: str, earlier: EdmmNetwork | None = None) -> EdmmNetwork:
        corpus, (steps, rate) = self._corpus(subjects, int(bool(earlier))), _EDMM_ALL if earlier else _EDMM_FIRST
        network, checkpoint = earlier or EdmmNetwork(len(BUILT_IN.names)), self.run.workspace / f"edmm-{subjects}.pt"
        splicer = Splicer(corpus.timed + corpus.authored, BUILT_IN, corpus.rng, everyday=True)
        samplers = [corpus.motion_sampler(), corpus.floor_sampler()]
        return fit_edmm(
            network, corpus.depth(), splicer, SamplingMix(), self.run.steps(steps), rate, checkpoint, samplers
        )

    def joint_stage(
        self, stage: str, subjects: str, earlier: JointNetwork | None = None, edmm: bytes = b""
    ) -> JointNetwork:
        """A later stage also learns from the authored idling that the `earlier` network takes for an action, and from
        the joints that the `edmm` graph finds in the recorded depth."""
        corpus, (steps, rate) = self._corpus(subjects, 2 + list(_JOINT_STAGES).index(stage)), _JOINT_STAGES[stage]
        rng, checkpoint = corpus.rng, self.run.workspace / f"joints-{stage}.pt"
        if earlier:
            read, recordings = edmm_runner(edmm), (2 * corpus.depth())[: self.run.steps(steps)]
            as_seen = [virtual_sensor.as_seen(read, recording, rng, BUILT_IN) for recording in recordings]
            idling = list(library.idling(rng, self.run.steps(_MINED_FROM)))
            samples, loss = corpus.joint_samples(as_seen, mine_hard_negatives(earlier, idling, rng)), JointLoss()
        else:
            samples, loss = corpus.joint_samples(), JointLoss(bags_after=0.15)
        network = earlier or JointNetwork(len(BUILT_IN.names), dropout=_DROPOUT)
        return fit_joints(network, samples, rng, self.run.steps(steps), rate, checkpoint, loss)

    def refined(self, subjects: str, network: JointNetwork, edmm: bytes) -> JointNetwork:
        """The mean of the weights before and after a short last stage. Either alone has more quirks of its own."""
        before = deepcopy(network.state_dict())
        after = self.joint_stage("refinement", subjects, network, edmm).state_dict()
        network.load_state_dict({name: (weights + after[name]) / 2 for name, weights in before.items()})
        return network

    def calibration(self, development: JointNetwork) -> tuple[float, float]:
        """From the subjects whom the first stage left out."""
        model = self._draft(self._corpus("development", 6), development)
        files = [file for file in available_files(self.data) if is_validation(file.subject)]
        return platt_scaling(motion_trials(files, recogniser_of(model)).verdicts)

    def assemble(
        self, subjects: str, edmm: bytes, joints: JointNetwork, calibration: tuple[float, float]
    ) -> TrainedModel:
        """Fit the fusion head to the two networks, and export all three."""
        corpus = self._corpus(subjects, 7)
        model = self._draft(corpus, joints)
        model = replace(model, graphs={**model.graphs, "edmm": edmm}, calibration=calibration)
        authored = Splicer(corpus.authored, BUILT_IN, corpus.rng, everyday=True)
        head = fit_fusion(Networks(model), corpus.depth(for_fusion=True), authored)
        return replace(model, graphs={**model.graphs, "fusion": export.fusion_graph(head, len(BUILT_IN.names))})

    def _corpus(self, subjects: str, stage: int) -> Corpus:
        return Corpus(self.data, subjects, self.run, seeded(self.run, stage))

    def _draft(self, corpus: Corpus, joints: JointNetwork) -> TrainedModel:
        """For poses alone."""
        graphs = {
            "joints": export.joints_graph(joints, BUILT_IN),
            "fusion": export.fusion_graph(FusionHead(), len(BUILT_IN.names)),
        }
        # UTD-MHAD is the cleanest source of prototypes, then what is authored.
        clips = sorted(
            corpus.timed + corpus.authored + corpus.floor, key=lambda c: (c.source != "UTD-MHAD", bool(c.source))
        )
        run = self.run
        record = {"recipe": BUILT_IN_RECIPE, "subjects": corpus.subjects, "seed": run.seed, "effort": run.effort}
        return TrainedModel("default", describe_actions(clips, BUILT_IN), graphs, _THRESHOLD, record)


def train_built_in(data: Path, subjects: str, run: TrainingRun) -> TrainedModel:
    """The built-in actions, from depth and poses. The two networks train side by side, on a core each."""
    recipe = BuiltInRecipe(data, run)
    Corpus(data, subjects, run, seeded(run, 0)).check()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pending = pool.submit(recipe.edmm_stage, "odd" if subjects == "all" else subjects)
        joints = recipe.joint_stage("development", "development")
        calibration, edmm = recipe.calibration(joints), pending.result()
        first_edmm = export.edmm_graph(edmm)
        if subjects == "all":
            pending = pool.submit(recipe.edmm_stage, subjects, edmm)
        for stage in list(_JOINT_STAGES)[1 : list(_JOINT_STAGES).index(subjects) + 1]:
            joints = recipe.joint_stage(stage, stage, joints, first_edmm)
        joints = recipe.refined(subjects, joints, first_edmm)
        return recipe.assemble(subjects, export.edmm_graph(pending.result()), joints, calibration)
