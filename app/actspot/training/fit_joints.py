"""Trains the joint network on examples that are made afresh for every batch."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from torch import Tensor
from torch.nn import functional

from actspot.training.joint_dataset import JointSample
from actspot.training.networks import JointNetwork
from actspot.training.optimise import fast_arithmetic, fit, label_loss, tensor
from actspot.training.targets import COMING, IGNORE, LABEL, SINCE, TIMED, UNTIL

_BATCH = 24


def fit_joints(
    network: JointNetwork,
    drills: Iterator[JointSample],
    rng: np.random.Generator,
    steps: int,
    rate: float,
    checkpoint: Path,
    foresight: float = 1.0,
) -> JointNetwork:
    """`foresight` is the weight on telling which action is coming. It helps to name a clip, but not to spot events."""

    def loss() -> Tensor:
        features, wanted = (tensor(np.stack(column)) for column in zip(*islice(drills, _BATCH), strict=True))
        with fast_arithmetic():
            logits, timing, _ = network(features, network.initial_state(_BATCH))
        errors = functional.smooth_l1_loss(timing, wanted[..., [SINCE, UNTIL]], beta=0.2, reduction="none")
        coming = label_loss(logits[..., 1:], (wanted[..., COMING] - 1).clamp(min=IGNORE), smoothing=0.1)
        timed = (errors.sum(-1) * wanted[..., TIMED]).mean()
        return label_loss(logits, wanted[..., LABEL]) + foresight * coming + 0.5 * timed

    return fit(network, loss, steps, rate, "joint network", checkpoint, rng=rng)
