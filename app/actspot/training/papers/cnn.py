"""`edmm-cnn` and `dmm-cnn`: Rao et al. 2024. The paper says nothing of training, so all of that is ours."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from actspot.core.arrays import Floats
from actspot.core.errors import ActspotError
from actspot.features.motion_image import SIDE
from actspot.training import export
from actspot.training.classifier_model import classifier_model
from actspot.training.optimise import DEVICE, fast_arithmetic, fit, seeded
from actspot.training.papers.motion_images import motion_images
from actspot.training.samples import ClipSet, Sample, TrainingResult, TrainingRun

PUBLISHED_WIDTHS = (64, 128, 256, 512, 1024)
_WIDTHS = (16, 16, 32, 64, 128)  # these train twenty times as fast, so that augmentation gets the epochs it needs
_EPOCHS, _BATCH, _RATE = 40, 16, 2e-3
_DROPOUT, _SMOOTHING = 0.3, 0.1
_AFFINE_SPREAD, _GAIN_SPREAD = ((0.1, 0.07, 0.08), (0.05, 0.07, 0.06)), 0.15  # standard deviations
_FEWEST_STEPS = 100  # for a small set, whose epoch is a step or two


class RaoNetwork(nn.Module):
    """Table 1's layers and strides. Its sizes would need stride 1 in the first layer, at four times the cost."""

    def __init__(self, actions: int, widths: Sequence[int] = _WIDTHS) -> None:
        super().__init__()

        def convolution(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Module:
            # The normalisation only speeds up training: the export folds it into the convolution.
            layer = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
            return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))

        self.convolutions = nn.Sequential(
            convolution(1, widths[0], 7, stride=2),
            nn.MaxPool2d(2),
            convolution(widths[0], widths[1], 5),
            convolution(widths[1], widths[2], 5),
            convolution(widths[2], widths[3], 5),
            nn.MaxPool2d(2),
            convolution(widths[3], widths[4], 3, stride=2),
            nn.MaxPool2d(2, ceil_mode=True),
        )
        self.dropout, self.dense = nn.Dropout(_DROPOUT), nn.Linear(widths[4] * 4 * 4, actions)
        nn.init.zeros_(self.dense.weight)

    def forward(self, features: Tensor) -> Tensor:
        """Logits of (N, SIDE, SIDE) images from 0 to 255."""
        images = (features[:, None] / 255).contiguous(memory_format=torch.channels_last)
        return torch.as_tensor(self.dense(self.dropout(self.convolutions(images).flatten(1))))


def train_edmm_cnn(training: ClipSet, run: TrainingRun) -> TrainingResult:
    return _train(training, run, "edmm-cnn")


def train_dmm_cnn(training: ClipSet, run: TrainingRun) -> TrainingResult:
    return _train(training, run, "dmm-cnn")


def network_graph(network: RaoNetwork) -> bytes:
    return export.onnx_graph(network.cpu(), {"features": (torch.zeros(1, SIDE, SIDE), None)})


def _augmented(images: Tensor) -> Tensor:
    """Each under a random affine map and gain, as for another build, stance and vigour."""
    count, device = len(images), images.device
    affine = torch.eye(2, 3) + torch.randn(count, 2, 3) * torch.tensor(_AFFINE_SPREAD)
    grid = functional.affine_grid(affine.to(device), [count, 1, SIDE, SIDE], align_corners=True)
    gains = (_GAIN_SPREAD * torch.randn(count, 1, 1)).exp().to(device)
    return functional.grid_sample(images[:, None], grid, align_corners=True)[:, 0] * gains


def _train(training: ClipSet, run: TrainingRun, method: str) -> TrainingResult:
    names = training.catalogue.names
    samples = [sample for sample in training.samples if sample.frames]
    if missing := sorted(set(names) - {sample.action for sample in samples}):
        lacking = "no depth" if not samples else f"no depth of {missing[0]}"
        raise ActspotError(f"{method} learns from depth, and {training.name} has {lacking}. Use another recipe.")

    def images_of(samples: Sequence[Sample]) -> Tensor:
        return torch.from_numpy(motion_images(samples, run.cache)[:, int(method == "edmm-cnn")]).float().to(DEVICE)

    images = images_of(samples)
    labels = torch.tensor([names.index(sample.action) for sample in samples], device=DEVICE)
    seeded(run, 0)
    network = RaoNetwork(len(names)).to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def loss(_progress: float) -> Tensor:
        batch = torch.randperm(len(samples))[:_BATCH]
        varied = _augmented(images[batch])
        with fast_arithmetic():
            return functional.cross_entropy(network(varied), labels[batch], label_smoothing=_SMOOTHING)

    steps = run.steps(max(_EPOCHS * len(samples) // _BATCH, _FEWEST_STEPS))
    fit(network, loss, steps, _RATE, method, run.workspace / "network.pt")
    graph = network_graph(network)

    @torch.no_grad()
    def logits_of(images: Tensor) -> Tensor:
        return torch.cat([network.to(DEVICE)(batch) for batch in torch.split(images, _BATCH)]).float()

    def score(tested: Sequence[Sample]) -> dict[str, Floats]:
        scores = np.full((len(tested), len(names)), np.nan, np.float32)
        if rows := [row for row, sample in enumerate(tested) if sample.frames]:
            scores[rows] = logits_of(images_of([tested[row] for row in rows])).softmax(1).cpu().numpy()
        return {"depth": scores}

    with fast_arithmetic():
        logits = logits_of(images)
    findings = {
        "epochs": round(steps * min(_BATCH, len(samples)) / len(samples), 1),
        "training_loss": round(functional.cross_entropy(logits, labels).item(), 4),
        "training_accuracy": round((logits.argmax(1) == labels).float().mean().item(), 4),
    }
    return TrainingResult(classifier_model(method, graph, training), score, findings)
