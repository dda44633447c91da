"""The embedding's networks, and their contrastive training."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from actspot.recognition.taught.postures import NECK, STANDING
from actspot.recognition.taught.windows import STEPS
from actspot.training.embedding.pairs import Pairs
from actspot.training.optimise import fast_arithmetic, fit, tensor

_WIDTH, _DIMENSIONS = 96, 64
_BATCH_GROUPS = 48
_TEMPERATURE = 0.05
_SAME_TRAJECTORY = 0.035  # metres, as a root mean square
_JITTER = 0.015  # metres: motion smaller than this is not scaled up


class Encoder(nn.Module):
    """From `input_features` to unit vectors, by strided convolutions over time."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Linear(2 * 2 * 3 * (NECK + 1), _WIDTH)
        self.conv1, self.conv2 = nn.Linear(2 * _WIDTH, _WIDTH), nn.Linear(3 * _WIDTH, _WIDTH)
        self.hidden = nn.Linear(6 * _WIDTH, 128)
        self.weights = nn.Linear(128, _DIMENSIONS)  # `fit` knows an output layer by this name

    def forward(self, features: Tensor) -> Tensor:
        steps = functional.relu(self.stem(features))
        fine = functional.relu(self.conv1(torch.cat([steps[:, :-1], steps[:, 1:]], 2)))
        coarse = functional.relu(self.conv2(torch.cat([fine[:, 0:7:2], fine[:, 1:8:2], fine[:, 2:9:2]], 2)))
        pooled = torch.cat([coarse.flatten(1), fine.mean(1), steps.mean(1)], 1)
        return functional.normalize(self.weights(functional.relu(self.hidden(pooled))).float())


class Ensemble(nn.Module):
    """From resampled windows to unit vectors whose similarity is the mean of the encoders' similarities.

    Encoders that differ only by their seed confuse different movements, so their mean gives fewer false events.
    """

    def __init__(self, encoders: Iterable[Encoder]) -> None:
        super().__init__()
        self.encoders = nn.ModuleList(encoders)

    def forward(self, windows: Tensor) -> Tensor:
        features = input_features(windows)
        return torch.cat([encoder(features) for encoder in self.encoders], 1) * float(len(self.encoders) ** -0.5)


def input_features(windows: Tensor) -> Tensor:
    """For each two steps: the postures, and the motion about their mean at a standard size."""
    poses = windows.flatten(2)
    centred = poses - poses.mean(1, keepdim=True)
    motion = centred * (centred.square().mean((1, 2), keepdim=True) + _JITTER**2).rsqrt()
    features = torch.cat([5 * (poses - poses.new_tensor(STANDING.ravel().tolist())), motion], 2)
    return features.reshape(-1, STEPS // 2, 2 * features.shape[2])


def fit_encoder(pairs: Pairs, steps: int, rng: np.random.Generator) -> Encoder:
    """By InfoNCE: each window must pick out its partner from the whole batch."""
    encoder = Encoder()

    def loss(_: float) -> Tensor:
        groups = rng.integers(len(pairs.classes), size=_BATCH_GROUPS)
        windows, classes, trajectories = (tensor(part[groups]).flatten(0, 1) for part in pairs)
        with fast_arithmetic():
            first, second = encoder(input_features(windows.flatten(0, 1).float())).unflatten(0, (-1, 2)).unbind(1)
        distances = torch.cdist(trajectories.float(), trajectories.float()) / trajectories.shape[1] ** 0.5
        alike = ((classes[:, None] == classes) | (distances < _SAME_TRAJECTORY)).fill_diagonal_(False)
        logits = (first @ second.T / _TEMPERATURE).masked_fill(alike, -1e4)
        partners = torch.arange(len(logits), device=logits.device)
        return (functional.cross_entropy(logits, partners) + functional.cross_entropy(logits.T, partners)) / 2

    return fit(encoder, loss, steps, 4e-3, "motion embedding")
