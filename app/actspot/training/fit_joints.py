"""Trains the joint network on examples that are made afresh for every batch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from actspot.features.joints import JointFeatures
from actspot.training.joint_dataset import JointSample, ReplayBuffer
from actspot.training.motion import Clip
from actspot.training.networks import JointNetwork
from actspot.training.optimise import fast_arithmetic, fit, label_loss, log_sum, set_loss, tensor
from actspot.training.synthesis.streams import held
from actspot.training.synthesis.virtual_webcam import in_image
from actspot.training.targets import NONE, Bag

_HARDEST = 0.1  # the share of negatives that mining keeps
_ONGOING_TICKS = 4  # by which a bag's action goes on for longer than it is an event


@dataclass(frozen=True)
class JointLoss:
    """The weights of the joint network's loss, beside 1 for each tick's event score."""

    coming: float = 0.0  # it helps to name a clip, but not to spot events
    bag: float = 22.0  # in ticks
    ongoing: float = 0.25
    timing: float = 0.5
    posture: float = 0.1
    bags_after: float = 0.0  # the share of the steps that go without: an untrained network would pick any moment


def fit_joints(
    network: JointNetwork,
    samples: Iterator[JointSample],
    rng: np.random.Generator,
    steps: int,
    rate: float,
    checkpoint: Path,
    weights: JointLoss,
    ticks: int = 2048,
) -> JointNetwork:
    """A batch is one sequence of `ticks`, packed from samples of any length."""

    def loss(progress: float) -> Tensor:
        batch, ages, bags = _packed(samples, ticks)

        def column(name: str) -> Tensor:
            return tensor(np.concatenate([getattr(sample.targets, name) for sample in batch])[:ticks])

        features = tensor(np.concatenate([sample.features for sample in batch])[:ticks])
        with fast_arithmetic():
            outputs = network(features[None], network.initial_state(1), tensor(ages))
        event, ongoing = outputs.event[0].log_softmax(-1), outputs.ongoing[0].log_softmax(-1)
        emphasis = tensor(np.concatenate([np.full(len(each.features), each.weight, np.float32) for each in batch]))
        timing = column("timing")
        errors = functional.smooth_l1_loss(outputs.timing[0], timing[:, :2], beta=0.2, reduction="none")
        wrong = set_loss(event, column("event")) * emphasis[:ticks]
        total = wrong.mean()
        total += weights.ongoing * set_loss(ongoing, column("ongoing")).mean()
        total += weights.timing * (errors.sum(-1) * timing[:, 2]).mean()
        total += weights.posture * label_loss(outputs.posture, column("posture"))
        if weights.coming:
            total += weights.coming * label_loss(outputs.event[..., NONE + 1 :], column("coming"), smoothing=0.1)
        if bags and progress >= weights.bags_after:
            missed = _bag_losses(event, bags) + weights.ongoing * _bag_losses(ongoing, bags, _ONGOING_TICKS)
            total += weights.bag * missed.sum() / ticks
            wrong = wrong.index_add(0, tensor(np.array([bag.first for bag in bags])), weights.bag * missed)
        if isinstance(samples, ReplayBuffer):
            starts = np.flatnonzero(ages == 0)
            sums = np.add.reduceat(wrong.detach().cpu().numpy(), starts)
            samples.keep_hardest(batch, sums / np.diff(starts, append=ticks))
        return total

    return fit(network, loss, steps, rate, "joint network", checkpoint, rng=rng)


@torch.no_grad()
def mine_hard_negatives(network: JointNetwork, clips: Sequence[Clip], rng: np.random.Generator) -> list[Clip]:
    """Of clips that are no action, those to which the network gives the highest event score."""
    scores = []
    for clip in clips:
        features = JointFeatures(spatial=False).push(*in_image(held(clip, 0.3, 0.7).joints, rng))
        with fast_arithmetic():
            event = network(torch.from_numpy(features)[None], network.initial_state(1)).event
        scores.append(float(event.softmax(-1)[..., NONE].min()))
    return [clips[index] for index in np.argsort(scores)[: ceil(_HARDEST * len(clips))]]


def _packed(samples: Iterator[JointSample], ticks: int) -> tuple[list[JointSample], NDArray[np.int64], list[Bag]]:
    """Enough samples to fill so many ticks, each tick's age in its sample, and the bags that fit in whole."""
    batch, bags, filled = [], [], 0
    while filled < ticks:
        batch.append(sample := next(samples))
        bags += [Bag(filled + bag.first, filled + bag.last, *bag[2:]) for bag in sample.targets.bags]
        filled += len(sample.features)
    ages = np.concatenate([np.arange(len(sample.features)) for sample in batch])[:ticks]
    return batch, ages, [bag for bag in bags if bag.last < ticks]


def _bag_losses(log_probabilities: Tensor, bags: list[Bag], longer: int = 0) -> Tensor:
    """Each bag's mean loss over its best run of ticks."""
    first, last, classes, run = (tensor(np.array(column)) for column in zip(*bags, strict=True))
    run = torch.minimum(run + longer, last - first + 1)[:, None]
    offsets = torch.arange(int((last - first).max()) + 1, device=first.device)
    right = log_sum(log_probabilities[torch.minimum(first[:, None] + offsets, last[:, None])], classes[:, None])
    sums = functional.pad(right.cumsum(1), (1, 0))
    starts = torch.minimum(offsets, (last - first + 1)[:, None] - run)
    return -((sums.gather(1, starts + run) - sums.gather(1, starts)) / run).max(1).values
