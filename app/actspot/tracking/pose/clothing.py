"""What someone wears: the colours of eleven parts of the body. The head is not among them."""

import numpy as np
from numpy.typing import NDArray

from actspot.core.arrays import Floats
from actspot.core.jit import kernel
from actspot.core.records import Color, Landmarks
from actspot.core.skeleton import ANKLES, ELBOWS, HIPS, JOINT_COUNT, KNEES, SHOULDERS, WRISTS

_SAMPLES = 32  # pixels from each part
_QUANTILES = (6, 16, 25)  # of those, so that a print or a stripe counts
_LOG = np.log(np.arange(256, dtype=np.float32) + 2)  # a change of light adds the same to all logarithms
_BLACK = 16  # levels that are added to clothing, so that noise in dark cloth is not taken for colour
# Brightness, red against green, and blue against yellow. Brightness counts least, as it changes about a room.
_OPPONENTS = np.array([(0.15, 0.25, 0.1), (1.5, -1.5, 0), (-0.75, -0.75, 1.5)], np.float32).T
# The distances at which two people are as likely as one: over the whole body, and in the two parts that differ most.
_SAME_OVERALL, _SAME_IN_DETAIL = 0.14, 0.36
_CUT = 0.8  # of the first
_LIGHT_STEP, _SAME_SCENE = 0.04, 0.06  # in logarithms: the median change of the image, and the spread about it


def _part(top: list[int], bottom: list[int], along: tuple[float, float], across: Floats) -> Floats:
    """(_SAMPLES, joints) weights of a grid of points between two pairs of joints."""
    down, side = (grid.ravel() for grid in np.meshgrid(np.linspace(*along, _SAMPLES // len(across)), across))
    weights = np.zeros((_SAMPLES, JOINT_COUNT), np.float32)
    weights[:, top + bottom] = np.c_[(1 - down) * side, (1 - down) * (1 - side), down * side, down * (1 - side)]
    return weights


_TRUNK, _LIMBS = np.linspace(0.1, 0.9, 8, dtype=np.float32), np.array([0, 1], np.float32)
_NECK = np.linspace(0.25, 0.75, 8, dtype=np.float32)
# Each part's points, the joints that must be visible, and its weight. Sleeves and hems end between two of them.
_LAYOUT: list[tuple[Floats, list[int], float]] = [
    (_part(SHOULDERS, HIPS, (-0.06, 0.08), _NECK), [], 1.5),  # the collar, or long hair
    (_part(SHOULDERS, HIPS, (0.1, 0.4), _TRUNK), [], 2.5),
    (_part(SHOULDERS, HIPS, (0.5, 0.8), _TRUNK), [], 2.5),
    (_part(SHOULDERS, HIPS, (0.9, 1.1), _TRUNK), [], 1),
    (_part(SHOULDERS, ELBOWS, (0.05, 0.45), _LIMBS), ELBOWS, 1.5),
    (_part(SHOULDERS, ELBOWS, (0.7, 1), _LIMBS), ELBOWS, 0.7),
    (_part(ELBOWS, WRISTS, (0.05, 0.5), _LIMBS), WRISTS, 0.7),
    (_part(HIPS, KNEES, (0.2, 0.6), _LIMBS), KNEES, 1.5),
    (_part(HIPS, KNEES, (0.7, 1.05), _LIMBS), KNEES, 1),
    (_part(KNEES, ANKLES, (0.2, 0.7), _LIMBS), ANKLES, 1),
    (_part(KNEES, ANKLES, (0.95, 1.15), _LIMBS), ANKLES, 0.5),  # the shoes
]
_PARTS = np.array([points for points, _, _ in _LAYOUT])
_NEEDS = np.array([np.isin(range(JOINT_COUNT), joints) for _, joints, _ in _LAYOUT])
_WEIGHTS = np.array([weight for _, _, weight in _LAYOUT], np.float32)


class ClothingDescriber:
    """Describes clothing in one camera's images, allowing for changes of exposure and light."""

    def __init__(self) -> None:
        self._gain = np.zeros(3, np.float32)
        self._reference: Floats | None = None

    @property
    def gain(self) -> Floats:
        """The logarithm of the change in each channel since the first image."""
        return self._gain.copy()

    def update(self, image: Color) -> None:
        """Call it once a tick. When the whole scene changes by one factor, the light has."""
        now = _LOG[image[:: image.shape[0] // 16 + 1, :: image.shape[1] // 16 + 1]].reshape(-1, 3)
        if self._reference is not None and self._reference.shape == now.shape:
            ranked = np.sort(now - self._reference, axis=0)
            low, change, high = (ranked[len(ranked) * share // 8] for share in (3, 4, 5))
            if (high - low).max() < _SAME_SCENE + 0.2 * np.abs(change).max():
                if np.abs(change).max() < _LIGHT_STEP:
                    return
                self._gain += change
        self._reference = now

    def describe(self, image: Color, pose: Landmarks) -> Floats:
        """(parts, 9): three quantiles of three channels. NaN for the parts that are out of view."""
        hidden = np.asarray((_NEEDS & ~pose.visible).any(1))
        return _sample_parts(image, np.asarray(_PARTS @ pose.pixels), hidden, self._gain)


@kernel
def _sample_parts(image: Color, points: Floats, hidden: NDArray[np.bool_], gain: Floats) -> Floats:
    parts = np.full((len(points), len(_QUANTILES) * 3), np.nan, np.float32)
    ranked, factors = np.empty((3, _SAMPLES), np.float32), np.exp(-gain)
    for part in range(len(points)):
        outside = 0
        for sample in range(_SAMPLES):
            x, y = int(points[part, sample, 0]), int(points[part, sample, 1])
            column, row = min(max(x, 0), image.shape[1] - 1), min(max(y, 0), image.shape[0] - 1)
            outside += column != x or row != y
            red = np.log(image[row, column, 0] * factors[0] + _BLACK)
            green = np.log(image[row, column, 1] * factors[1] + _BLACK)
            blue = np.log(image[row, column, 2] * factors[2] + _BLACK)
            for channel in range(3):
                value = red * _OPPONENTS[0, channel] + green * _OPPONENTS[1, channel] + blue * _OPPONENTS[2, channel]
                place = sample  # an insertion sort, which compiles far sooner than NumPy's
                while place and ranked[channel, place - 1] > value:
                    ranked[channel, place] = ranked[channel, place - 1]
                    place -= 1
                ranked[channel, place] = value
        if not hidden[part] and outside <= 0.2 * _SAMPLES:
            for index in range(parts.shape[1]):
                parts[part, index] = ranked[index % 3, _QUANTILES[index // 3]]
    return parts


def clothing_cost(clothing: Floats, exemplars: Floats) -> float:
    """Against what one person has looked like. Below 1, it is probably that person.

    People who dress alike still differ in a detail or two, such as their sleeves, which a mean would drown.
    """
    gaps = np.fmin.reduce(np.abs(exemplars - clothing).mean(-1))  # a part need only have looked so once
    return max(_overall(gaps), float(np.sort(np.nan_to_num(gaps))[-2:].mean()) / _SAME_IN_DETAIL)


def _overall(gaps: Floats) -> float:
    """The weighted mean of the parts' distances, scaled as a cost."""
    known = gaps == gaps
    return float(gaps[known] @ _WEIGHTS[known] / _WEIGHTS[known].sum()) / _SAME_OVERALL if known.any() else 1


def relit(clothing: Floats, gain: Floats) -> Floats:
    """Nearly as a describer would have given it whose own gain was higher by so much."""
    return np.asarray(clothing - np.tile(gain @ _OPPONENTS, len(_QUANTILES)), np.float32)


class CutDetector:
    """Notices when the colours at one body's place change all at once. Movement builds up over several ticks.

    It compares the same pixels of two images, so that a misplaced pose is not taken for a cut.
    """

    def __init__(self) -> None:
        self.cut = False  # since the last `remember`
        self._last: tuple[Landmarks, Floats] | None = None
        self._change = 0.0

    def update(self, image: Color, describer: ClothingDescriber) -> None:
        """Call it once a tick."""
        if self._last:
            pose, before = self._last
            now = describer.describe(image, pose)
            change = _overall(np.abs(now - before).mean(-1))
            self.cut |= change > max(_CUT, 2.5 * self._change)
            self._last, self._change = (pose, now), change

    def remember(self, pose: Landmarks, clothing: Floats) -> None:
        self._last, self.cut = (pose, clothing), False
