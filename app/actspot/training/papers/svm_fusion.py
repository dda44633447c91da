"""Muralikrishna et al.'s classifier: an RBF SVM for each feature, and a network that fuses their scores."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import onnx
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from actspot.core.arrays import Floats

Labels = NDArray[np.intp]
_MAX_FOLDS = 5
_HIDDEN_UNITS = 10  # as in the authors' code
_WEIGHT_DECAY = 0.3  # chosen among the odd subjects
_FULL_DECAY_CLIPS = 100  # fewer could not outweigh it, and every answer would be the same


class Svm:
    """One against all, with an RBF kernel."""

    def __init__(self, features: Floats, labels: Labels, actions: int, standardise: bool = True) -> None:
        self.scaler = StandardScaler(with_std=standardise).fit(features)
        self.examples = self.scaler.transform(features).astype(np.float64)
        self.gamma = 1 / max(float(self.examples.var(0).sum()), 1e-6)
        kernel = rbf_kernel(self.examples, gamma=self.gamma)
        # An action with no example, or no rival, needs no machine.
        self.weights, self.offsets = np.zeros((len(features), actions)), np.full(actions, -1.0)
        for action in np.unique(labels) if labels.min() < labels.max() else ():
            machine = SVC(kernel="precomputed").fit(kernel, labels == action)
            self.weights[machine.support_, action], self.offsets[action] = machine.dual_coef_[0], machine.intercept_[0]

    def scores(self, features: Floats) -> Floats:
        """Signed distances to each action's boundary."""
        kernel = rbf_kernel(self.scaler.transform(features).astype(np.float64), self.examples, gamma=self.gamma)
        return np.asarray(kernel @ self.weights + self.offsets)


@dataclass(frozen=True)
class TrainingLabels:
    """What each training clip shows, and who did it."""

    labels: Labels
    subjects: Labels
    actions: int
    standardise: bool = True  # each feature, for the SVMs

    def svm(self, features: Floats, rows: NDArray[np.bool_] | slice) -> Svm:
        return Svm(features[rows], self.labels[rows], self.actions, self.standardise)

    def out_of_fold(self, features: Floats) -> Floats:
        """Each clip's scores from an SVM that saw nothing of its subject."""
        scores = np.zeros((len(features), self.actions))
        for held in self._folds():
            scores[held] = self.svm(features, ~held).scores(features[held])
        return scores

    def accuracy(self, scores: Floats) -> float:
        return round(float((scores.argmax(1) == self.labels).mean()), 4)

    def _folds(self) -> Iterator[NDArray[np.bool_]]:
        groups = np.unique(self.subjects, return_inverse=True)[1]
        if not groups.any():  # one subject: each action's clips are dealt out in turn
            groups = self.labels.argsort(kind="stable").argsort()
        groups %= _MAX_FOLDS
        return (groups == group for group in np.unique(groups))


class SvmFusion:
    """The network learns from out-of-fold scores: an SVM's scores of its own training clips are too good."""

    def __init__(self, features: Sequence[Floats], teaching: TrainingLabels, seed: int, iterations: int) -> None:
        self.svms = [teaching.svm(each, slice(None)) for each in features]
        self.out_of_fold = [teaching.out_of_fold(each) for each in features]
        self.network = fusion_network(np.hstack(self.out_of_fold), teaching.labels, seed, iterations)

    def scores(self, features: Sequence[Floats]) -> list[Floats]:
        """The network's probabilities, and then each SVM's scores."""
        scores = [svm.scores(each) for svm, each in zip(self.svms, features, strict=True)]
        return [self.network.predict_proba(np.hstack(scores)), *scores]

    def graph(self) -> bytes:
        """All of it, from both features in one row to logits."""
        (hidden, out), (hidden_bias, out_bias) = self.network.coefs_, self.network.intercepts_
        if out.shape[1] == 1:  # for two actions, scikit-learn keeps only the second's logit
            out, out_bias = np.pad(out, ((0, 0), (1, 0))), np.pad(out_bias, (1, 0))
        values = {"hidden": hidden, "hidden_bias": hidden_bias, "out": out, "out_bias": out_bias}
        widths = [svm.examples.shape[1] for svm in self.svms]
        body = f"widths = Constant <value_ints = {widths}> () x0, x1 = Split <axis = 1> (features, widths)"
        for i, svm in enumerate(self.svms):
            values |= {
                f"mean{i}": svm.scaler.mean_,
                f"scale{i}": svm.scaler.scale_ if svm.scaler.with_std else np.ones(1),
                f"examples{i}": svm.examples[None],
                f"decay{i}": np.array(-svm.gamma),
                f"weights{i}": svm.weights,
                f"offsets{i}": svm.offsets,
            }
            body += f"""
                centred{i} = Sub (x{i}, mean{i})
                standard{i} = Div (centred{i}, scale{i})
                gaps{i} = Sub (examples{i}, standard{i})
                squares{i} = ReduceSumSquare <axes = [2], keepdims = 0> (gaps{i})
                exponents{i} = Mul (squares{i}, decay{i})
                kernel{i} = Exp (exponents{i})
                scores{i} = Gemm (kernel{i}, weights{i}, offsets{i})"""
        model = onnx.parser.parse_model(f"""
            <ir_version: 8, opset_import: ["" : 17]>
            joint_dynamics (float[1, {sum(widths)}] features) => (float[1, {len(out_bias)}] logits) {{
                {body}
                scores = Concat <axis = 1> (scores0, scores1)
                sums = Gemm (scores, hidden, hidden_bias)
                units = Sigmoid (sums)
                logits = Gemm (units, out, out_bias)
            }}""")
        model.graph.initializer.extend(onnx.numpy_helper.from_array(v.astype("f4"), k) for k, v in values.items())
        return bytes(model.SerializeToString())


def fusion_network(scores: Floats, labels: Labels, seed: int, iterations: int) -> MLPClassifier:
    decay = _WEIGHT_DECAY * min(len(labels) / _FULL_DECAY_CLIPS, 1)
    network = MLPClassifier(
        (_HIDDEN_UNITS,), "logistic", solver="lbfgs", alpha=decay, max_iter=iterations, random_state=seed
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        warnings.filterwarnings("ignore", "The number of unique classes")  # a small set has few clips of each
        return network.fit(scores, labels)
