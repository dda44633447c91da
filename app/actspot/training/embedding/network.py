"""The embedding's network, and its contrastive training."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from actspot.recognition.taught.postures import NECK, STANDING
from actspot.recognition.taught.windows import STEPS
from actspot.training.embedding.pairs import Pairs
from actspot.training.optimise import fast_arithmetic, fit, tensor

DIMENSIONS = 64
_GROUPS = 48  # in a batch
_TEMPERATURE = 0.1
_SAME_OUTLINE = 0.035  # metres, as a root mean square


class EmbeddingNetwork(nn.Module):
    """From resampled windows to unit vectors, by strided convolutions over time."""

    def __init__(self, width: int = 96) -> None:
        super().__init__()
        self.standing = nn.Buffer(torch.from_numpy(STANDING.ravel().copy()))
        self.steps = nn.Linear(2 * 2 * 3 * (NECK + 1), width)
        self.near, self.far = nn.Linear(2 * width, width), nn.Linear(3 * width, width)
        self.whole, self.weights = nn.Linear(6 * width, 128), nn.Linear(128, DIMENSIONS)

    def forward(self, windows: Tensor) -> Tensor:
        poses = windows.flatten(2)
        centred = poses - poses.mean(1, keepdim=True)
        shape = centred * (centred.square().mean((1, 2), keepdim=True) + 0.015**2).rsqrt()  # whatever its size
        steps = functional.relu(
            self.steps(
                torch.cat([5 * (poses - self.standing), shape], 2).reshape(-1, STEPS // 2, self.steps.in_features)
            )
        )
        near = functional.relu(self.near(torch.cat([steps[:, :-1], steps[:, 1:]], 2)))
        far = functional.relu(self.far(torch.cat([near[:, 0:7:2], near[:, 1:8:2], near[:, 2:9:2]], 2)))
        pooled = torch.cat([far.flatten(1), near.mean(1), steps.mean(1)], 1)
        return functional.normalize(self.weights(functional.relu(self.whole(pooled))).float())


def fit_embedding(pairs: Pairs, steps: int, rng: np.random.Generator) -> EmbeddingNetwork:
    """By InfoNCE: each window must pick out its partner from the whole batch."""
    network = EmbeddingNetwork()

    def loss(_: float) -> Tensor:
        groups = rng.integers(len(pairs.kinds), size=_GROUPS)
        windows, kinds, outlines = (tensor(part[groups]).flatten(0, 1) for part in pairs)
        with fast_arithmetic():
            first, second = network(windows.flatten(0, 1).float()).unflatten(0, (-1, 2)).unbind(1)
        distances = torch.cdist(outlines.float(), outlines.float()) / outlines.shape[1] ** 0.5
        alike = ((kinds[:, None] == kinds) | (distances < _SAME_OUTLINE)).fill_diagonal_(False)
        logits = (first @ second.T / _TEMPERATURE).masked_fill(alike, -1e4)
        partners = torch.arange(len(logits), device=logits.device)
        return (functional.cross_entropy(logits, partners) + functional.cross_entropy(logits.T, partners)) / 2

    return fit(network, loss, steps, 4e-3, "motion embedding")
