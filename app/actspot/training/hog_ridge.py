"""Action evidence for a small set of clips: a ridge regression on the gradient histograms of the EDMM network's input.

With a few performers, that network's own action scores learn them by heart. These hold up on strangers.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from math import cos, tau

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from actspot.core.actions import TICK_RATE
from actspot.training.catalogue import Catalogue
from actspot.training.datasets import DepthClip
from actspot.training.motion import RATE, levelling
from actspot.training.synthesis.virtual_sensor import DepthSample, as_measured, film, recorded_performance, unaltered

WEIGHT = 4.0  # in the fusion. The scores are kept small, so that averaging their probabilities averages them.
_DIRECTIONS = 8
_BLOCK = 16  # cells, overlapping by half
_FAINT = 2.0  # a block's gradients are normalised only where they are well above this
_PENALTY = 0.5  # of an example's mean squared distance from the others


class HogRidge(nn.Module):
    """Scores the actions by a ridge regression on gradient histograms of the EDMMs."""

    def __init__(self, weights: Tensor, offsets: Tensor) -> None:
        super().__init__()
        self.weights, self.offsets = nn.Parameter(weights), nn.Parameter(offsets)

    def forward(self, maps: Tensor) -> Tensor:
        """Logits, "none" first."""
        return gradient_histograms(maps) @ self.weights + self.offsets


def gradient_histograms(maps: Tensor) -> Tensor:
    """(N, features) of uint8 maps. A gradient is shared between the two directions on either side of it."""
    padded = functional.pad(maps.float().flatten(0, 1)[:, None], (1, 1, 1, 1))
    across, down = padded[..., 1:-1, 2:] - padded[..., 1:-1, :-2], padded[..., 2:, 1:-1] - padded[..., :-2, 1:-1]
    size = (across * across + down * down).sqrt()
    angles = torch.arange(_DIRECTIONS) * (tau / _DIRECTIONS)
    mixing = torch.stack([angles.cos(), angles.sin(), torch.full_like(angles, -cos(tau / _DIRECTIONS))], 1)
    shares = functional.conv2d(torch.cat([across, down, size], 1), mixing[..., None, None]).relu()
    blocks = functional.avg_pool2d(functional.avg_pool2d(shares, _BLOCK // 2), 2, 1)
    return (blocks / (blocks.square().sum(1, keepdim=True) + _FAINT**2).sqrt()).reshape(len(maps), -1)


def fit_hog_ridge(recordings: Sequence[DepthClip], catalogue: Catalogue, rng: np.random.Generator) -> HogRidge:
    """Each example is a performance's mean. As the regression is linear, that is the mean of its ticks' scores."""
    means, labels = [], []
    for recording in tqdm(recordings, "gradient read-out", leave=False, mininterval=5):
        for action, shots in _performances(recording, catalogue, rng):
            ticks = [gradient_histograms(torch.from_numpy(shot.maps[None])) for shot in islice(shots, 0, None, 2)]
            means.append(torch.cat(ticks).mean(0))
            labels.append(1 + catalogue.names.index(action))
    features, wanted = torch.stack(means), functional.one_hot(torch.tensor(labels), 1 + len(catalogue.names)).float()
    centred = features - features.mean(0)
    products = centred @ centred.T
    products.diagonal().add_(_PENALTY * products.diagonal().mean())
    weights = centred.T @ torch.linalg.solve(products, wanted - wanted.mean(0))
    return HogRidge(weights, -features.mean(0) @ weights)


def _performances(
    recording: DepthClip, catalogue: Catalogue, rng: np.random.Generator
) -> Iterator[tuple[str, Iterable[DepthSample]]]:
    """As it was recorded; twice on another body; and through a random camera."""
    clip = recording.clip
    frames = np.arange(0, len(clip.joints), RATE // TICK_RATE)
    yield clip.spans[0].action, as_measured(unaltered(recording, frames, levelling(clip.joints)))
    for camera in (False, False, True):
        varied = recorded_performance(recording, rng, 0.1, catalogue)
        yield varied.spans[0].action, film(varied, rng, whole_body=True) if camera else as_measured(varied)
