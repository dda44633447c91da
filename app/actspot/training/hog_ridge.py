"""Action evidence for a small set of clips: a ridge regression on the gradient histograms of the EDMM network's input.

With a few performers, that network's own action scores learn them by heart. These hold up on strangers.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from math import cos, tau

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from actspot.core.actions import TICK_RATE
from actspot.features.body_grid import CELLS, CHANNELS
from actspot.model.takes import Grids
from actspot.recognition.taught.grids import maps_of
from actspot.training.catalogue import Catalogue
from actspot.training.datasets import DepthClip
from actspot.training.export import onnx_graph
from actspot.training.motion import RATE, levelling
from actspot.training.ridge import fit_ridge
from actspot.training.synthesis.virtual_sensor import DepthSample, as_measured, film, recorded_performance, unaltered

WEIGHT = 4.0  # in the fusion. The scores are kept small, so that averaging their probabilities averages them.
_DIRECTIONS = 8
_BLOCK = 16  # cells, overlapping by half
_FAINT = 2.0  # a block's gradients are normalised only where they are well above this
_PENALTY = 0.5  # of an example's mean squared distance from the others
_COPIES, _AFFINE_SPREAD = 3, ((0.08, 0.03, 0.03), (0.03, 0.06, 0.03))  # of a take, and how much they differ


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
            labels.append(catalogue.label(action))
    return _fitted(means, labels, catalogue)


def fit_hog_ridge_to_takes(takes: Sequence[tuple[str, Grids]], catalogue: Catalogue) -> HogRidge:
    """From a user's recordings, each with its action. Their maps are stretched to stand for other bodies."""
    means, labels = [], []
    for action, grids in tqdm(takes, "gradient read-out", leave=False, mininterval=5):
        maps = torch.tensor(maps_of(grids)[::2]).float()
        for copy in range(1 + _COPIES):
            affine = torch.eye(2, 3) + torch.randn(2, 3) * torch.tensor(_AFFINE_SPREAD) * (copy > 0)
            grid = functional.affine_grid(affine[None], [1, 1, CELLS, CELLS], align_corners=False)
            varied = functional.grid_sample(maps, grid.expand(len(maps), -1, -1, -1), align_corners=False)
            means.append(gradient_histograms(varied).mean(0))
            labels.append(catalogue.label(action))
    return _fitted(means, labels, catalogue)


def with_readout(edmm: bytes, readout: HogRidge) -> bytes:
    """An EDMM graph that finds people and their joints as before, and takes its action logits from the `readout`."""
    model, maps = onnx.load_from_string(edmm), torch.zeros(1, CHANNELS, CELLS, CELLS, dtype=torch.uint8)
    added = onnx.load_from_string(onnx_graph(readout, {"maps": (maps, None)}))
    added = onnx.compose.add_prefix(added, "readout_", rename_inputs=False).graph
    model.graph.node.extend(added.node)
    model.graph.initializer.extend(added.initializer)
    model.graph.output[-1].CopyFrom(added.output[0])
    return bytes(model.SerializeToString())


def _fitted(means: Sequence[Tensor], labels: Sequence[int], catalogue: Catalogue) -> HogRidge:
    wanted = np.eye(1 + len(catalogue.names), dtype=np.float32)[list(labels)]
    ridge = fit_ridge(torch.stack(list(means)).numpy(), wanted, _PENALTY)
    # The joint network already knows how common each action is.
    return HogRidge(torch.from_numpy(ridge.weights), torch.from_numpy(ridge.offsets - wanted.mean(0)))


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
