"""Scores embeddings against a few examples of each action."""

import numpy as np
from numpy.typing import NDArray

from actspot.core.arrays import Floats

# These numbers were chosen on MSRC-12's odd subjects.
_KERNEL_WIDTH = 0.4
_EXAMPLE_RIDGE, _NEGATIVE_RIDGE = 0.1, 0.7
_MAX_NEGATIVES = 320  # those most like the examples
_SAME = 0.85  # a negative so like an example is a fair performance of it
_OTHER_SIDE = 0.3  # by which an example's mirror image must be more like the others, if it was done with the other hand
_MAX_COUNTEREXAMPLES = 1500
_HOPELESS = 0.35  # a similarity to the nearest prototype at which no sensitivity accepts anything


class FewShotClassifier:
    """The mean of two scores: the similarity to an action's prototype, and a kernel ridge regression.

    The prototype carries over to other people. The regression tells the actions from each other and from `negatives`.
    `mirrored` are the examples' mirror images. Labels are below `count`.
    """

    def __init__(
        self, examples: Floats, mirrored: Floats, labels: NDArray[np.intp], count: int, negatives: Floats
    ) -> None:
        self.examples, self.labels = examples, labels
        self._prototypes = np.zeros((2, count, examples.shape[1]), np.float32)
        for label in np.unique(labels):
            self._prototypes[:, label] = _prototypes(examples[labels == label], mirrored[labels == label])
        nearest = (negatives @ examples.T).max(1)
        order = np.argsort(-nearest)
        negatives = negatives[order[nearest[order] < _SAME][:_MAX_NEGATIVES]]
        self._support = np.concatenate([examples, negatives])
        ridge = np.repeat([_EXAMPLE_RIDGE, _NEGATIVE_RIDGE], [len(examples), len(negatives)])
        targets = np.zeros((len(self._support), count))
        targets[np.arange(len(labels)), labels] = 1
        self._weights = np.linalg.solve(self._kernel(self._support) + np.diag(ridge), targets).astype(np.float32)
        self._excluded: list[tuple[Floats, float]] = []

    def exclude(self, counterexamples: Floats, tie_cost: float = 0.05) -> None:
        """From now on, what is more like one of these than like any example scores low. A tie loses `tie_cost`."""
        nearest = (counterexamples @ self.examples.T).max(1)
        order = np.argsort(-nearest)[:_MAX_COUNTEREXAMPLES]
        if len(kept := order[nearest[order] > _HOPELESS]):
            self._excluded.append((counterexamples[kept], tie_cost))

    def scores(self, embeddings: Floats) -> Floats:
        """(embeddings, count): about 0.9 for the teacher's action, 0.7 for a stranger's, and 0.3 for other motion."""
        scores: Floats = (embeddings @ self._prototypes.transpose(0, 2, 1)).max(0)
        rows = np.flatnonzero(scores.max(1) > _HOPELESS)
        likely = embeddings[rows]
        regression = np.minimum(self._kernel(likely) @ self._weights, 1.1)
        scores[rows] = (scores[rows] + 0.4 + 0.6 * regression) / 2
        for counterexamples, tie_cost in self._excluded:
            near, far = (1.005 - (likely @ shown.T).max(1) for shown in (counterexamples, self.examples))
            scores[rows] -= np.clip(1.5 * (far - near) / (far + near) + tie_cost, 0, 0.5)[:, None]
        return scores

    def _kernel(self, embeddings: Floats) -> Floats:
        return np.asarray(np.exp((embeddings @ self._support.T - 1) / np.float32(_KERNEL_WIDTH)))


def _prototypes(examples: Floats, mirrored: Floats) -> Floats:
    """One for each side if the action was shown on both, else the same twice. Every example counts for both."""
    typical = examples[(examples @ examples.T).sum(1).argmax()]
    flipped = (mirrored @ typical > examples @ typical + _OTHER_SIDE)[:, None]
    sides = np.stack([np.where(flipped, mirrored, examples), np.where(flipped == flipped.any(), examples, mirrored)])
    sums = sides.sum(1)
    return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True))
