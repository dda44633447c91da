"""Trains the EDMM network on real performers, simulated figures and furniture."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from actspot.core.skeleton import JOINT_COUNT
from actspot.features.body_grid import CELL_SIZE, CELLS, CHANNELS
from actspot.training.datasets import DepthClip
from actspot.training.networks import EdmmNetwork
from actspot.training.optimise import fast_arithmetic, fit, label_loss, tensor
from actspot.training.synthesis import virtual_sensor
from actspot.training.synthesis.streams import Splicer, Stream
from actspot.training.targets import IGNORE, under_way

_BATCH = 96
_POOL = 50_000  # examples kept, so that a batch is not neighbouring ticks of one performance
_FRESH = 18  # examples filmed for each batch
_JOINT_WEIGHTS = torch.tensor([0.7, 0.7, 0.7, 1.2, 1.2, 2.5, 2.5, 0.5, 0.5, 0.7, 0.7, 0.7, 0.7])
_VISIBLE, _PERSON, _LABEL = slice(3 * JOINT_COUNT, 4 * JOINT_COUNT), -2, -1  # an answer's columns, after the joints

EdmmSample = tuple[NDArray[np.uint8], NDArray[np.float32]]


@dataclass(frozen=True)
class SamplingMix:
    """How often each kind of scene is filmed. What is left over goes to simulated figures."""

    furniture: float = 0.25
    recordings: float = 0.45
    as_measured: float = 0.0  # of the recordings: with no simulated camera


def _examples(recordings: Sequence[DepthClip], splicer: Splicer, mix: SamplingMix) -> Iterator[EdmmSample]:
    rng, catalogue = splicer.rng, splicer.catalogue
    bystander = np.empty((0, 4), np.float32)
    while True:
        kind = rng.random()
        if kind < mix.furniture:
            nobody = np.r_[np.zeros(4 * JOINT_COUNT + 1), IGNORE]
            yield from ((maps, nobody) for maps in virtual_sensor.things(rng, bystander))
            continue
        if recorded := kind < mix.furniture + mix.recordings:
            recording = recordings[int(rng.integers(len(recordings)))]
            performance = virtual_sensor.recorded_performance(recording, rng, 0.1, catalogue)
            labels = under_way(performance.spans, len(performance.joints), catalogue)
        else:
            stream = splicer.stream(10)
            first = int(rng.integers(len(stream.joints) - 50))
            performance = virtual_sensor.figure_performance(Stream(stream.joints[first : first + 50], ()), rng)
            labels = under_way(stream.spans, 50, catalogue, first)
            bystander = next(iter(performance.spheres))
        direct = recorded and rng.random() < mix.as_measured
        shots = virtual_sensor.as_measured(performance) if direct else virtual_sensor.film(performance, rng)
        for shot, label in zip(shots, labels, strict=True):
            if shot.visible.sum() >= 4 and rng.random() < (0.85 if label > 0 else 0.35):
                yield shot.maps, np.r_[shot.joints.ravel(), shot.visible, 1, label]


def fit_edmm(
    network: EdmmNetwork,
    recordings: Sequence[DepthClip],
    splicer: Splicer,
    mix: SamplingMix,
    steps: int,
    rate: float,
    checkpoint: Path,
) -> EdmmNetwork:
    rng = splicer.rng
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    examples = _examples(recordings, splicer, mix)
    pool = np.empty((_POOL, CELLS, CELLS, CHANNELS), np.uint8)
    answers = np.empty((_POOL, 4 * JOINT_COUNT + 2), np.float32)
    filmed = 0

    def loss() -> Tensor:
        nonlocal filmed
        for _ in range(_FRESH if filmed else min(steps + _BATCH, 5000)):
            maps, answers[filmed % _POOL] = next(examples)
            pool[filmed % _POOL] = maps.transpose(1, 2, 0)
            filmed += 1
        chosen = rng.integers(min(filmed, _POOL), size=_BATCH)
        with fast_arithmetic():
            outputs = network(tensor(pool[chosen]).permute(0, 3, 1, 2))
        return _loss(outputs, tensor(answers[chosen]), network.cell_places)

    return fit(network, loss, steps, rate, "EDMM network", checkpoint, rng=rng)


def _loss(outputs: tuple[Tensor, ...], answers: Tensor, cell_places: Tensor) -> Tensor:
    joints, visible, person, logits, cells = outputs
    true_joints, is_person = answers[:, : 3 * JOINT_COUNT].reshape(joints.shape), answers[:, _PERSON]
    weights = (0.1 + 0.9 * answers[:, _VISIBLE]) * is_person[:, None] * _JOINT_WEIGHTS.to(answers.device)
    misses = ((joints - true_joints).square().sum(-1) + 1e-4).sqrt()
    from_cells = (true_joints[..., :2, None] - cell_places[:2]).square().sum(-2)
    true_cells = (-from_cells / (2 * (2 * CELL_SIZE) ** 2)).softmax(-1)
    placing = 10 * misses - 0.15 * (true_cells * cells).sum(-1)
    seeing = functional.binary_cross_entropy_with_logits(visible, answers[:, _VISIBLE], is_person[:, None])
    telling = functional.binary_cross_entropy_with_logits(person, is_person)
    return (placing * weights).mean() + 0.5 * seeing + telling + 0.5 * label_loss(logits, answers[:, _LABEL])
