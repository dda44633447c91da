"""Few-shot classifiers of embeddings: one for movements, and one for held poses."""

import numpy as np
from numpy.typing import NDArray

from actspot.core.arrays import Floats

# These numbers were chosen on the odd subjects of MSRC-12 and of the webcam videos.
_KERNEL_WIDTH = 0.4
_EXAMPLE_RIDGE, _NEGATIVE_RIDGE = 0.1, 0.7
_MAX_NEGATIVES, _MAX_COUNTEREXAMPLES = 320, 1500  # those most like the examples are kept
_MAX_NEGATIVE_SIMILARITY = 0.85  # a negative so like an example is a fair performance of it
_MIRROR_MARGIN = 0.3  # by which an example's mirror image must be more like the rest, if the other hand did it
_MIN_SCORE = 0.42  # below this, as a score or a similarity to the examples, no sensitivity accepts anything
_TIE_COST = 0.05  # of score, for being as like a counter-example as like an example
_MAX_RADIUS = 0.8  # the distance between embeddings at which a pose scores 0, however unusual it is
_NEGATIVE_SCALE = 0.85  # of the distance to a negative posture, so that it wins a tie


class MovementClassifier:
    """The mean of two scores: the similarity to an action's prototype, and a kernel ridge regression.

    The prototype carries over to other people. The regression tells the actions from each other and from `negatives`.
    What is more like one of the `counterexamples` than like any example scores low.
    `mirrored` are the examples' mirror images. Labels are below `count`.
    """

    def __init__(
        self,
        examples: Floats,
        mirrored: Floats,
        labels: NDArray[np.intp],
        count: int,
        negatives: Floats,
        counterexamples: Floats,
    ) -> None:
        self._examples = examples
        self._prototypes = np.zeros((2, count, examples.shape[1]), np.float32)
        for label in np.unique(labels):
            self._prototypes[:, label] = _prototypes(examples[labels == label], mirrored[labels == label])
        negatives = _hardest(negatives, examples, _MAX_NEGATIVES, _MAX_NEGATIVE_SIMILARITY)
        self._support = np.concatenate([examples, negatives])
        ridge = np.repeat([_EXAMPLE_RIDGE, _NEGATIVE_RIDGE], [len(examples), len(negatives)])
        targets = np.zeros((len(self._support), count))
        targets[np.arange(len(labels)), labels] = 1
        self._weights = np.linalg.solve(self._kernel(self._support) + np.diag(ridge), targets).astype(np.float32)
        self._counterexamples = _hardest(counterexamples, examples, _MAX_COUNTEREXAMPLES)

    def scores(self, embeddings: Floats) -> Floats:
        """(embeddings, count): about 0.9 for the teacher's action, 0.7 for a stranger's, and 0.3 for other motion."""
        scores: Floats = (embeddings @ self._prototypes.transpose(0, 2, 1)).max(0)
        rows = np.flatnonzero(scores.max(1) > _MIN_SCORE)
        if not len(rows):
            return scores
        regression = np.minimum(self._kernel(embeddings[rows]) @ self._weights, 1.1)
        scores[rows] = (scores[rows] + 0.4 + 0.6 * regression) / 2
        if len(self._counterexamples) and len(rows := rows[scores[rows].max(1) > _MIN_SCORE]):
            likely = embeddings[rows]
            near, far = (1.005 - (likely @ shown.T).max(1) for shown in (self._counterexamples, self._examples))
            scores[rows] -= np.clip(1.5 * (far - near) / (far + near) + _TIE_COST, 0, 0.5)[:, None]
        return scores

    def _kernel(self, embeddings: Floats) -> Floats:
        return np.asarray(np.exp((embeddings @ self._support.T - 1) / np.float32(_KERNEL_WIDTH)))


class PoseClassifier:
    """A nearest-neighbour ratio test: a posture must be about as near to a taught pose as to anything else.

    So a pose that nobody takes by chance may be done loosely, and one like an `everyday` posture must be done closely.
    `negatives` are postures that are known to be no taught pose. Labels are below `count`.
    """

    def __init__(
        self, examples: Floats, labels: NDArray[np.intp], count: int, everyday: Floats, negatives: Floats
    ) -> None:
        self._count, self._labels = count, np.unique(labels)
        owned = [examples[labels == label] for label in self._labels]
        self._templates = np.concatenate([np.vstack([own, _unit(own.sum(0))]) for own in owned])
        self._firsts = np.cumsum([0, *(len(own) + 1 for own in owned[:-1])])
        self._everyday = _hardest(everyday, examples, _MAX_NEGATIVES)
        self._negatives = _hardest(negatives, examples, _MAX_COUNTEREXAMPLES)

    def scores(self, embeddings: Floats) -> Floats:
        """(embeddings, count): 1 for an example, 0 where something else is as near, and -1 for what is no pose."""
        scores = np.full((len(embeddings), self._count), -1, np.float32)
        similarities = np.maximum.reduceat(embeddings @ self._templates.T, self._firsts, 1)
        rows = np.flatnonzero(similarities.max(1) > _MIN_SCORE)
        if not len(rows):
            return scores
        likely, distances = embeddings[rows], _distance(similarities[rows])
        everyday = _distance(np.partition(likely @ self._everyday.T, -2)[:, -2])  # the nearest may be chance
        negative = _NEGATIVE_SCALE * _distance((likely @ self._negatives.T).max(1))
        radii = np.minimum(np.minimum(everyday, negative), _MAX_RADIUS)[:, None]
        scores[rows[:, None], self._labels] = (radii - distances) / (radii + distances)
        return scores


def _hardest(negatives: Floats, examples: Floats, count: int, max_similarity: float = np.inf) -> Floats:
    """The negatives that are most like an example."""
    similarities = (negatives @ examples.T).max(1)
    order = np.argsort(-similarities)
    return np.asarray(negatives[order[similarities[order] < max_similarity][:count]])


def _distance(similarities: Floats) -> Floats:
    """Between unit vectors. It is never quite zero, so that ratios are defined."""
    return np.asarray(np.sqrt(np.maximum(2 - 2 * similarities, 1e-4)))


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def _prototypes(examples: Floats, mirrored: Floats) -> Floats:
    """One for each side if the action was shown on both, else the same twice. Every example counts for both."""
    typical = examples[(examples @ examples.T).sum(1).argmax()]
    flipped = (mirrored @ typical > examples @ typical + _MIRROR_MARGIN)[:, None]
    sides = np.stack([np.where(flipped, mirrored, examples), np.where(flipped == flipped.any(), examples, mirrored)])
    return _unit(sides.sum(1))
