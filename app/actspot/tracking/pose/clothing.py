"""What someone wears: the colours of six parts of the body. The head is not among them."""

import numpy as np

from actspot.core.arrays import Floats
from actspot.core.records import Color, Landmarks
from actspot.core.skeleton import ANKLES, ELBOWS, HIPS, JOINT_COUNT, KNEES, SHOULDERS, WRISTS

_SAMPLES = 32  # pixels from each part
_QUANTILES = [6, 16, 25]  # of those, so that a print or a stripe counts
_LOG = np.log(np.arange(256, dtype=np.float32) + 2)  # a change of light adds the same to all logarithms
_BLACK = 16  # levels that are added to clothing, so that noise in dark cloth is not taken for colour
# Brightness, red against green, and blue against yellow. Brightness counts least, as it changes about a room.
_OPPONENTS = np.array([(0.15, 0.25, 0.1), (1.5, -1.5, 0), (-0.75, -0.75, 1.5)], np.float32).T
_WEIGHTS = np.array([3, 3, 1.5, 0.7, 2, 1], np.float32)
_SAME_PERSON = 0.14  # the distance at which two people are as likely as one
_CUT = 0.8  # of that
_LIGHT_STEP, _SAME_SCENE = 0.04, 0.06  # in logarithms: the median change of the image, and the spread about it


def _part(top: list[int], bottom: list[int], along: tuple[float, float], across: Floats) -> Floats:
    """(_SAMPLES, joints) weights of a grid of points between two pairs of joints."""
    down, side = (grid.ravel() for grid in np.meshgrid(np.linspace(*along, _SAMPLES // len(across)), across))
    weights = np.zeros((_SAMPLES, JOINT_COUNT), np.float32)
    weights[:, top + bottom] = np.c_[(1 - down) * side, (1 - down) * (1 - side), down * side, down * (1 - side)]
    return weights


_TRUNK, _LIMBS = np.linspace(0.1, 0.9, 8, dtype=np.float32), np.array([0, 1], np.float32)
_PARTS = np.array(
    [
        _part(SHOULDERS, HIPS, (0.1, 0.4), _TRUNK),
        _part(SHOULDERS, HIPS, (0.5, 0.8), _TRUNK),
        _part(SHOULDERS, ELBOWS, (0.05, 0.6), _LIMBS),
        _part(ELBOWS, WRISTS, (0.1, 0.6), _LIMBS),
        _part(HIPS, KNEES, (0.2, 0.8), _LIMBS),
        _part(KNEES, ANKLES, (0.1, 0.7), _LIMBS),
    ]
)
_NEEDS = np.array([np.isin(range(JOINT_COUNT), pair) for pair in ([], [], ELBOWS, WRISTS, KNEES, ANKLES)])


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
        points = (_PARTS @ pose.pixels).astype(np.intp)
        inside = np.clip(points, 0, (image.shape[1] - 1, image.shape[0] - 1))
        colors = np.log(image[inside[..., 1], inside[..., 0]] * np.exp(-self._gain) + _BLACK) @ _OPPONENTS
        parts: Floats = np.sort(colors, axis=1)[:, _QUANTILES].reshape(len(_PARTS), -1)
        parts[(_NEEDS & ~pose.visible).any(1) | ((points != inside).any(2).mean(1) > 0.2)] = np.nan
        return parts


def relit(clothing: Floats, gain: Floats) -> Floats:
    """Nearly as a describer would have given it whose own gain was higher by so much."""
    return np.asarray(clothing - np.tile(gain @ _OPPONENTS, len(_QUANTILES)), np.float32)


def clothing_distances(one: Floats, others: Floats) -> Floats:
    """To each of several descriptions, over the parts that both show. Below 1, it is probably the same person."""
    gaps = np.abs(others - one).mean(-1)
    weights = ~np.isnan(gaps) * _WEIGHTS
    total = weights.sum(-1)
    mean = np.where(weights > 0, gaps * weights, 0).sum(-1) / np.maximum(total, 1e-6)
    return np.asarray(np.where(total > 0, mean / _SAME_PERSON, 1), np.float32)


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
            change = float(clothing_distances(now, before[None])[0])
            self.cut |= change > max(_CUT, 2.5 * self._change)
            self._last, self._change = (pose, now), change

    def remember(self, pose: Landmarks, clothing: Floats) -> None:
        self._last, self.cut = (pose, clothing), False
