"""`joint-dynamics`: Muralikrishna et al. 2020, with no test data in the training of its fusion network.

On a Kinect set it is fitted twice: as in the paper, on the set's own 20 joints and coordinates; and, for the model
that is saved, on the 13 centred joints that the app has from any camera.

`joint-dynamics-centred` is our variant: those 13 centred joints alone, with each step weighted by its length, angles
on a linear scale, and no standardisation, which would make a resting joint's jitter as large as any movement.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from actspot.core.arrays import Floats
from actspot.core.errors import ActspotError
from actspot.core.skeleton import JOINTS
from actspot.features.joint_dynamics import dynamics, pair_angles, structure
from actspot.recognition.papers.classifier import BINS, BITS, centred_points
from actspot.training.classifier_model import classifier_model
from actspot.training.papers.svm_fusion import SvmFusion, TrainingLabels
from actspot.training.samples import ClipSet, Sample, TrainingResult, TrainingRun

ITERATIONS = 200
_SWEPT_BITS, _SWEPT_BINS = (1, 2, 4, 8, 16, 32), (4, 5, 8, 12, 20, 36)
_DOMINANT = 3


def _as_distributed(sample: Sample) -> Floats | None:
    """Less the frames in which the skeleton was lost."""
    if sample.points is None:
        return None
    points = sample.points[sample.points.any((1, 2))]
    return points if len(points) > 1 else None


def _as_the_app_sees(sample: Sample) -> Floats | None:
    return centred_points(track) if (track := sample.track) else None


@dataclass(frozen=True)
class PointSelection:
    """Which points of a sample are taken, and how they are binned."""

    points: Callable[[Sample], Floats | None]
    joint_names: tuple[str, ...]
    gain: float = 1.0  # on the angles
    ours: bool = False  # the variant

    def features(self, clips: Sequence[Floats]) -> list[Floats]:
        return [self.structures(clips, BITS), self.dynamics(clips, BINS)]

    def dynamics(self, clips: Sequence[Floats], bins: int) -> Floats:
        return np.array([dynamics(points, bins, self.ours) for points in clips])

    def structures(self, clips: Sequence[Floats], bits: int) -> Floats:
        return np.array([structure(points, bits, self.gain, self.ours) for points in clips])

    def seen(self, samples: Sequence[Sample]) -> dict[int, Floats]:
        """The points of those that have a skeleton, by their index."""
        return {row: points for row, sample in enumerate(samples) if (points := self.points(sample)) is not None}


_APP = PointSelection(_as_the_app_sees, JOINTS)


def papers_view(clips: ClipSet) -> PointSelection:
    if not clips.joint_names:
        return _APP
    return PointSelection(_as_distributed, clips.joint_names, 7 if clips.name == "UTKinect" else 1)


class _Fitted:
    def __init__(self, view: PointSelection, training: ClipSet, run: TrainingRun) -> None:
        self._view, self._names, seen = view, training.catalogue.names, view.seen(training.samples)
        samples, self._clips = [training.samples[row] for row in seen], list(seen.values())
        if missing := sorted(set(self._names) - {sample.action for sample in samples}):
            lacking = f"none of {missing[0]}" if samples else "none"
            raise ActspotError(f"joint-dynamics learns from skeletons, and {training.name} has {lacking} to train on.")
        labels = np.array([self._names.index(sample.action) for sample in samples])
        subjects = np.array([sample.subject for sample in samples])
        self._teaching = TrainingLabels(labels, subjects, len(self._names), standardise=not view.ours)
        self.fusion = SvmFusion(view.features(self._clips), self._teaching, run.seed, run.steps(ITERATIONS))

    def scores(self, samples: Sequence[Sample]) -> Floats:
        """The network's, the structure's and the dynamics'."""
        scores = np.full((3, len(samples), len(self._names)), np.nan)
        if seen := self._view.seen(samples):
            scores[:, list(seen)] = self.fusion.scores(self._view.features(list(seen.values())))
        return scores

    def findings(self) -> dict[str, object]:
        """Accuracies are out-of-fold. The sweeps choose nothing: b and k stay the paper's."""
        view, clips, teaching = self._view, self._clips, self._teaching

        def accuracy(features: Floats) -> float:
            return teaching.accuracy(teaching.out_of_fold(features))

        with np.errstate(invalid="ignore"):
            correlation = np.asarray(np.corrcoef([scores.ravel() for scores in self.fusion.out_of_fold]))[0, 1]
        return {
            "b": BITS,
            "k": BINS,
            "correlation_of_the_branches": round(float(correlation), 4) if np.isfinite(correlation) else None,
            "structure_accuracy_by_b": {str(b): accuracy(view.structures(clips, b)) for b in _SWEPT_BITS},
            "dynamics_accuracy_by_k": {str(k): accuracy(view.dynamics(clips, k)) for k in _SWEPT_BINS},
            "dominant_joints": self._dominant_joints(),
        }

    def _dominant_joints(self) -> dict[str, list[str]]:
        """Those whose angles to the others vary most within a clip."""
        swings = np.array([pair_angles(points).std(0).mean(1) for points in self._clips])
        ranked = ((-swings[self._teaching.labels == label].mean(0)).argsort() for label in range(len(self._names)))
        return {
            name: [self._view.joint_names[joint] for joint in joints[:_DOMINANT]]
            for name, joints in zip(self._names, ranked, strict=True)
        }


def train_joint_dynamics(training: ClipSet, run: TrainingRun) -> TrainingResult:
    return _train("joint-dynamics", papers_view(training), _APP, training, run)


def train_centred(training: ClipSet, run: TrainingRun) -> TrainingResult:
    view = replace(_APP, ours=True)
    return _train("joint-dynamics-centred", view, view, training, run)


def _train(
    method: str, view: PointSelection, saved_view: PointSelection, training: ClipSet, run: TrainingRun
) -> TrainingResult:
    paper = _Fitted(view, training, run)
    saved = paper if view is saved_view else _Fitted(saved_view, training, run)

    def score(samples: Sequence[Sample]) -> dict[str, Floats]:
        fused, structures, movements = paper.scores(samples)
        scores = {"fused": fused, "averaged": (structures + movements) / 2}
        scores |= {"structure": structures, "dynamics": movements}
        return scores if saved is paper else scores | {"saved model": saved.scores(samples)[0]}

    return TrainingResult(classifier_model(method, saved.fusion.graph(), training), score, paper.findings())
