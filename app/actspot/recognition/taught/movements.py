"""Names an outline by kernel ridge regression on its elastic distances to the takes, and to what they are not."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from actspot.core.arrays import Floats
from actspot.recognition.taught.hard_negatives import hard_negatives
from actspot.recognition.taught.motion_descriptors import (
    MotionDescriptors,
    describe_motion,
    distances,
    least_distances,
    mutual_distances,
    resampled,
)
from actspot.recognition.taught.postures import main_movement, moving_ticks, speeds

NONE = -1  # the label of what is no action
FURTHEST = 1.15  # a distance beyond which no sensitivity accepts anything
_FURTHEST_SUMMARY = 0.7
_SLOWEST = 2.3  # times a take's length, and as much faster
_LARGEST = 2.5  # times a take's size, and as much smaller
_SHORTEST = 4  # ticks
_LENGTH_STEP = 1.16
_MAX_LOOKALIKES = 60
_NEAREST_DECOY = 0.55  # anything nearer to a take is a fair performance of it
_RIDGE = 0.1


class _Example(NamedTuple):
    motion: Floats  # resampled
    ticks: int
    label: int

    @classmethod
    def of(cls, poses: Floats, label: int, span: slice | None = None) -> "_Example":
        span = span or main_movement(poses) or slice(0, len(poses))
        return cls(resampled(poses, [span])[0], span.stop - span.start, label)


class _Check(NamedTuple):
    """Tells one action from the other examples and from its own near misses."""

    negatives: MotionDescriptors
    weights: Floats  # of the examples, and then of the decoys


class MovementMatcher:
    """`takes`, with their labels, and `others`, which are no action, are postures. Labels are below `count`."""

    def __init__(self, takes: Sequence[tuple[Floats, int]], others: Sequence[Floats], count: int) -> None:
        examples = [_Example.of(poses, label) for poses, label in takes]
        self._keep(examples)
        shortest, longest = max(self._ticks.min() / _SLOWEST, _SHORTEST), max(self._ticks.max() * _SLOWEST, _SHORTEST)
        self.lengths = [round(n) for n in np.exp(np.arange(*np.log([shortest, longest * _LENGTH_STEP, _LENGTH_STEP])))]
        alike = sorted((found for poses in others for found in self._lookalikes(poses)), key=lambda found: found[0])
        examples += [example for _, example in alike[:_MAX_LOOKALIKES]]
        self._keep(examples)
        self._apart = mutual_distances(self._descriptors)
        self._weights = _ridge(self._apart, np.eye(count + 1)[self._labels])
        self._checks = {label: self._check(label, examples) for label in set(self._labels.tolist()) - {NONE}}

    def spans_ending(self, speed: Floats, earliest: int = 0) -> list[slice]:
        """Stretches of movement that go on to the end of `speed`, of each length that a take could have."""
        starts = set()
        for first in {max(len(speed) - length, earliest, 0) for length in self.lengths}:
            if first <= len(speed) - _SHORTEST:
                moving = first + moving_ticks(speed[first:])
                if len(moving) >= _SHORTEST and moving[-1] == len(speed) - 1:
                    starts.add(int(moving[0]))
        return [slice(start, len(speed)) for start in sorted(starts)]

    def nearest(self, poses: Floats, spans: Sequence[slice]) -> Floats:
        """Each span's distance to the nearest example, or infinity if it is plainly like none."""
        descriptors = describe_motion(resampled(poses, spans))
        slower = np.log(np.array([[span.stop - span.start] for span in spans]) / self._ticks)
        larger = np.log((descriptors.sizes[:, None] + 1e-3) / (self._descriptors.sizes + 1e-3))
        wanted = (np.abs(slower) < np.log(_SLOWEST)) & (np.abs(larger) < np.log(_LARGEST))
        wanted &= least_distances(descriptors, self._descriptors) < _FURTHEST_SUMMARY
        return np.asarray(distances(descriptors, self._descriptors, wanted).min(1))

    def votes(self, one: MotionDescriptors) -> tuple[Floats, Floats]:
        """For each label, with NONE last, and the likenesses to pass on to `support`."""
        similarities = np.exp(-distances(one, self._descriptors)[0])
        return similarities @ self._weights, similarities

    def support(self, one: MotionDescriptors, similarities: Floats, label: int) -> float:
        """That it is this action and not something unknown: about 0.55 for the teacher's, and 0 for a near miss."""
        check = self._checks[label]
        return float(np.r_[similarities, np.exp(-distances(one, check.negatives)[0])] @ check.weights)

    def _keep(self, examples: Sequence[_Example]) -> None:
        motions, self._ticks, self._labels = map(np.array, zip(*examples, strict=True))
        self._descriptors = describe_motion(motions)

    def _check(self, label: int, examples: Sequence[_Example]) -> _Check:
        own = self._labels == label
        typical = examples[np.flatnonzero(own)[self._apart[own][:, own].sum(1).argmin()]]
        negatives = describe_motion(np.array(list(hard_negatives(typical.motion))))
        across = distances(negatives, self._descriptors)
        misses = across[:, own].min(1) > _NEAREST_DECOY
        negatives, across = negatives.pick(misses), across[misses]
        apart = np.block([[self._apart, across.T], [across, mutual_distances(negatives)]])
        return _Check(negatives, _ridge(apart, np.r_[own, np.zeros(len(across))]))

    def _lookalikes(self, poses: Floats) -> Iterator[tuple[float, _Example]]:
        """The stretches of other motion that could be taken for an action, each with its distance."""
        speed, found = speeds(poses), []
        for stop in range(len(poses), _SHORTEST, -2):
            if spans := self.spans_ending(speed[:stop]):
                apart = self.nearest(poses, spans)
                found.append((float(apart.min()), spans[apart.argmin()]))
        taken = np.zeros(len(poses), np.bool_)
        for distance, span in sorted(found, key=lambda pair: pair[0]):
            if distance < FURTHEST and taken[span].mean() < 0.5:
                taken[span] = True
                yield distance, _Example.of(poses, NONE, span)


def between_movements(takes: Sequence[Floats]) -> Floats:
    """The distances between the main movements of these postures."""
    return mutual_distances(describe_motion(np.array([_Example.of(poses, NONE).motion for poses in takes])))


def _ridge(apart: Floats, targets: NDArray[np.float64]) -> Floats:
    return np.linalg.solve(np.exp(-apart, dtype=float) + _RIDGE * np.eye(len(apart)), targets).astype(np.float32)
