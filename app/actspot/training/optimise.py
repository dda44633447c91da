"""The training loop that every network shares."""

import io
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from torch.optim import Optimizer
from tqdm import trange

from actspot.core.safe_files import write_whole
from actspot.training.samples import TrainingRun
from actspot.training.targets import IGNORE

Network = TypeVar("Network", bound=nn.Module)
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
_DECAY = 0.05
_OUTER_LAYERS = ("verdicts", "locate.1", "exit.3", "weights", "silence", "dense")  # they answer, and use AdamW
_SECONDS_A_CHECKPOINT = 30


class _Muon(Optimizer):
    """Momentum whose steps are orthogonalised (Jordan et al. 2024). torch's own takes no convolutions."""

    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weights in group["params"]:
                momentum = self.state[weights].setdefault("momentum", torch.zeros_like(weights))
                momentum.lerp_(weights.grad, 0.05)
                update = weights.grad.lerp(momentum, 0.95).reshape(len(weights), -1)
                tall = update.shape[0] > update.shape[1]
                update = (update.T if tall else update) / (update.norm() + 1e-9)
                with fast_arithmetic():
                    for _ in range(5):  # Newton-Schulz iteration
                        gram = update @ update.T
                        update = torch.addmm(
                            update, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), update, beta=3.4445
                        )
                size = 0.2 * max(update.shape) ** 0.5  # as large as AdamW's steps
                weights.data.mul_(1 - group["lr"] * _DECAY)
                weights.data.add_((update.T if tall else update).reshape(weights.shape), alpha=-group["lr"] * size)


def _muon_and_adam(network: nn.Module, rate: float) -> list[Optimizer]:
    hidden = {id(p): p for name, p in network.named_parameters() if p.ndim > 1 and not name.startswith(_OUTER_LAYERS)}
    others = [parameter for parameter in network.parameters() if id(parameter) not in hidden]
    adam = torch.optim.AdamW(others, rate, (0.9, 0.98), weight_decay=0.01)
    return [adam, _Muon(hidden.values(), {"lr": rate})] if hidden else [adam]


def fit(
    network: Network,
    loss: Callable[[float], Tensor],
    steps: int,
    rate: float,
    title: str,
    checkpoint: Path | None = None,
    rng: np.random.Generator | None = None,
) -> Network:
    """Minimise `loss`, which is told the share of the steps that are done, and draws its own batch with `rng`.

    The last step's weights are the result: none is picked.
    It goes on from `checkpoint`, if that exists. The network trains on DEVICE, and comes back on the CPU.
    """
    network.to(DEVICE).train()
    parts: list[nn.Module | Optimizer] = [network, *_muon_and_adam(network, rate)]
    done = _restore(checkpoint, parts, rng) if checkpoint and checkpoint.exists() else 0
    smoothed, saved = 0.0, time.monotonic()
    progress = trange(done, steps, initial=done, total=steps, desc=title, mininterval=5)
    for step in progress:
        value = loss(step / steps)
        network.zero_grad()
        value.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        for part in parts:
            if isinstance(part, Optimizer):
                part.param_groups[0]["lr"] = rate * min((step + 1) / (0.02 * steps + 1), 1, (1 - step / steps) / 0.8)
                part.step()
        smoothed += (value.item() - smoothed) * max(0.01, 1 / (step - done + 1))
        progress.set_postfix(loss=f"{smoothed:.3f}", refresh=False)
        if checkpoint and (step + 1 == steps or time.monotonic() - saved > _SECONDS_A_CHECKPOINT):
            _save(checkpoint, step + 1, parts, rng)
            saved = time.monotonic()
    return network.cpu().eval()


def _save(path: Path, done: int, parts: Sequence[nn.Module | Optimizer], rng: np.random.Generator | None) -> None:
    content = io.BytesIO()
    torch.save((done, [p.state_dict() for p in parts], rng and rng.bit_generator.state, torch.get_rng_state()), content)
    write_whole(path, content.getvalue())


def _restore(path: Path, parts: Sequence[nn.Module | Optimizer], rng: np.random.Generator | None) -> int:
    done, states, rng_state, torch_state = torch.load(path, "cpu", weights_only=True)
    for part, state in zip(parts, states, strict=True):
        part.load_state_dict(state)
    if rng:
        rng.bit_generator.state = rng_state
    torch.set_rng_state(torch_state)
    return int(done)


def seeded(run: TrainingRun, stage: int) -> np.random.Generator:
    """One thread, because these networks are too small to gain from more, and then results depend on the seed alone."""
    torch.set_num_threads(1)
    torch.manual_seed(run.seed * 10 + stage)
    return np.random.default_rng([run.seed, stage])


def tensor(array: NDArray[np.generic]) -> Tensor:
    return torch.from_numpy(array).to(DEVICE)


def fast_arithmetic() -> torch.autocast:
    """bfloat16, where the processor has it."""
    has_it = torch.cuda.is_bf16_supported() if DEVICE.type == "cuda" else torch.ops.mkldnn._is_mkldnn_bf16_supported()
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=has_it)


def label_loss(logits: Tensor, labels: Tensor, smoothing: float = 0.01) -> Tensor:
    total = functional.cross_entropy(
        logits.flatten(0, -2), labels.flatten().long(), ignore_index=IGNORE, label_smoothing=smoothing, reduction="sum"
    )
    return total / labels.numel()


def log_sum(log_probabilities: Tensor, classes: Tensor) -> Tensor:
    """The log-probability of any of these classes."""
    return ((log_probabilities.exp() * classes).sum(-1) + 1e-12).log()


def set_loss(log_probabilities: Tensor, acceptable: Tensor, smoothing: float = 0.01) -> Tensor:
    """Each row's cross-entropy, where any of its `acceptable` classes is right."""
    return -(1 - smoothing) * log_sum(log_probabilities, acceptable) - smoothing * log_probabilities.mean(-1)
