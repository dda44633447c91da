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
from actspot.training.synthesis.streams import ClipSampler, Splicer, Stream
from actspot.training.targets import IGNORE, under_way

_BATCH = 96
_POOL = 50_000  # examples kept, so that a batch is not neighbouring ticks of one performance
_FRESH = 18  # examples filmed for each batch
_SCENE_TICKS = 45
_JOINT_WEIGHTS = torch.tensor([0.7, 0.7, 0.7, 1.2, 1.2, 2.5, 2.5, 0.5, 0.5, 0.7, 0.7, 0.7, 0.7])
_VISIBLE, _PERSON, _LABEL = slice(3 * JOINT_COUNT, 4 * JOINT_COUNT), -2, -1  # a target's columns, after the joints

EdmmSample = tuple[NDArray[np.uint8], NDArray[np.float32]]


@dataclass(frozen=True)
class SamplingMix:
    """How often each kind of scene is filmed. What is left over goes to simulated figures."""

    furniture: float = 0.24
    recordings: float = 0.37
    as_measured: float = 0.0  # of the recordings: with no simulated camera


def _examples(
    recordings: Sequence[DepthClip], splicer: Splicer, samplers: Sequence[ClipSampler], mix: SamplingMix
) -> Iterator[EdmmSample]:
    rng, catalogue = splicer.rng, splicer.catalogue
    bystander = np.empty((0, 4), np.float32)
    while True:
        kind = rng.random()
        if kind < mix.furniture:
            nobody = np.r_[np.zeros(4 * JOINT_COUNT + 1), IGNORE]
            yield from ((maps, nobody) for maps in virtual_sensor.clutter_maps(rng, bystander))
            continue
        if recorded := kind < mix.furniture + mix.recordings:
            recording = recordings[int(rng.integers(len(recordings)))]
            performance = virtual_sensor.recorded_performance(recording, rng, 0.1, catalogue)
            labels = under_way(performance.spans, len(performance.joints), catalogue)
        else:
            choice = int(rng.integers(len(samplers) + 1))
            stream = samplers[choice].stream() if choice < len(samplers) else splicer.stream(6)
            first = int(rng.integers(max(len(stream.joints) - _SCENE_TICKS, 1)))
            scene = Stream(stream.joints[first : first + _SCENE_TICKS], ())
            performance = virtual_sensor.figure_performance(scene, rng)
            labels = under_way(stream.spans, len(scene.joints), catalogue, first, stream.weak_labels)
            bystander = next(iter(performance.spheres))
        direct = recorded and rng.random() < mix.as_measured
        samples = virtual_sensor.as_measured(performance) if direct else virtual_sensor.film(performance, rng)
        for sample, label in zip(samples, labels, strict=True):
            if sample.visible.sum() >= 4 and rng.random() < (0.85 if label > 0 else 0.5):
                yield sample.maps, np.r_[sample.joints.ravel(), sample.visible, 1, label]


def fit_edmm(
    network: EdmmNetwork,
    recordings: Sequence[DepthClip],
    splicer: Splicer,
    mix: SamplingMix,
    steps: int,
    rate: float,
    checkpoint: Path,
    samplers: Sequence[ClipSampler] = (),
) -> EdmmNetwork:
    """Simulated figures take their motion from the `splicer` and from each of the `samplers` equally often."""
    rng = splicer.rng
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    examples = _examples(recordings, splicer, samplers, mix)
    pool = np.empty((_POOL, CELLS, CELLS, CHANNELS), np.uint8)
    targets = np.empty((_POOL, 4 * JOINT_COUNT + 2), np.float32)
    filmed = 0

    def loss(_progress: float) -> Tensor:
        nonlocal filmed
        for _ in range(_FRESH if filmed else min(steps + _BATCH, 5000)):
            maps, targets[filmed % _POOL] = next(examples)
            pool[filmed % _POOL] = maps.transpose(1, 2, 0)
            filmed += 1
        chosen = rng.integers(min(filmed, _POOL), size=_BATCH)
        with fast_arithmetic():
            outputs = network(tensor(pool[chosen]).permute(0, 3, 1, 2))
        return _loss(outputs, tensor(targets[chosen]), network.cell_places)

    return fit(network, loss, steps, rate, "EDMM network", checkpoint, rng=rng)


def _loss(outputs: tuple[Tensor, ...], targets: Tensor, cell_places: Tensor) -> Tensor:
    joints, visible, person, logits, cells = outputs
    true_joints, is_person = targets[:, : 3 * JOINT_COUNT].reshape(joints.shape), targets[:, _PERSON]
    weights = (0.1 + 0.9 * targets[:, _VISIBLE]) * is_person[:, None] * _JOINT_WEIGHTS.to(targets.device)
    distances = ((joints - true_joints).square().sum(-1) + 1e-4).sqrt()
    from_cells = (true_joints[..., :2, None] - cell_places[:2]).square().sum(-2)
    true_cells = (-from_cells / (2 * (2 * CELL_SIZE) ** 2)).softmax(-1)
    position_loss = 10 * distances - 0.15 * (true_cells * cells).sum(-1)
    visibility_loss = functional.binary_cross_entropy_with_logits(visible, targets[:, _VISIBLE], is_person[:, None])
    person_loss = functional.binary_cross_entropy_with_logits(person, is_person)
    return (
        (position_loss * weights).mean()
        + 0.5 * visibility_loss
        + person_loss
        + 0.5 * label_loss(logits, targets[:, _LABEL])
    )
