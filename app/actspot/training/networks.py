"""The three networks of the built-in and detector recipes."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from actspot.core.actions import POSTURES
from actspot.core.skeleton import JOINT_COUNT
from actspot.features.body_grid import CELL_SIZE, CELLS, CHANNELS, FRONT_CHANNELS
from actspot.features.joints import FEATURES

DILATIONS = (1, 2, 5, 12, 24, 1)  # with three taps each, the joint network looks 90 ticks back


class JointOutputs(NamedTuple):
    """The joint network's answers for each tick. Among the actions' logits, "no action" comes first."""

    event: Tensor  # logits of the action that has just been done
    timing: Tensor  # seconds since its start and until its end
    state: Tensor  # for the next call
    ongoing: Tensor  # logits of the action that is going on
    posture: Tensor  # logits


class JointNetwork(nn.Module):
    """A causal temporal convolution over joint features. It runs tick by tick, handing its recent past to itself."""

    def __init__(self, actions: int, width: int = 160, dropout: float = 0.1) -> None:
        super().__init__()
        self.width, self._sizes = width, [actions + 1, 2, actions + 1, len(POSTURES)]
        self.entry = nn.Sequential(nn.Linear(FEATURES, 256), nn.ReLU(), nn.Linear(256, width))
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.Linear(3 * width, width), nn.ReLU(), nn.Linear(width, width)) for _ in DILATIONS
        )
        self.drop = nn.Dropout(dropout)  # of whole channels: a mask for every tick would cost as much as the layers
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in DILATIONS)
        self.exit = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 256), nn.ReLU(), nn.Linear(256, sum(self._sizes))
        )

    def initial_state(self, batch: int) -> Tensor:
        return torch.zeros(batch, 2 * sum(DILATIONS), self.width, device=next(self.parameters()).device)

    def forward(self, features: Tensor, state: Tensor, ages: Tensor | None = None) -> JointOutputs:
        """From (batch, ticks, FEATURES). In training one sequence holds many samples, and `ages` counts their ticks."""
        hidden = self.entry(features)
        next_state = []
        states = torch.split(state.to(hidden.dtype), [2 * dilation for dilation in DILATIONS], 1)
        for dilation, norm, block, earlier in zip(DILATIONS, self.norms, self.blocks, states, strict=True):
            now = norm(hidden).to(hidden.dtype)
            line = torch.cat([earlier, now], 1)
            taps = [line[:, : -2 * dilation], line[:, dilation:-dilation]]
            if ages is None:
                hidden = hidden + block(torch.cat([*taps, now], 2))
            else:
                taps = [
                    tap * (ages >= back * dilation)[:, None].to(tap) for tap, back in zip(taps, (2, 1), strict=True)
                ]
                samples = (ages == 0).cumsum(0) - 1
                kept = self.drop(now.new_ones(int(samples[-1]) + 1, self.width)).index_select(0, samples)
                hidden = hidden + block(torch.cat([*taps, now], 2)) * kept
            next_state.append(line[:, -2 * dilation :])
        event, timing, ongoing, posture = self.exit(hidden).float().split(self._sizes, -1)
        return JointOutputs(event, timing, torch.cat(next_state, 1), ongoing, posture)


def _convolution(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, size, stride, (size - stride + 1) // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class EdmmNetwork(nn.Module):
    """A compact CNN on a person's three views and their EDMMs.

    Besides scoring the actions it finds the joints. That is far denser teaching than one label a clip, and it lets
    depth share the joint network, which learns from many more hours of motion than there is depth for.
    """

    def __init__(self, actions: int) -> None:
        super().__init__()
        self.fine = nn.Sequential(_convolution(FRONT_CHANNELS, 32, 4, 2), _convolution(32, 48, 3, 2))
        self.detail = _convolution(48, 48)
        self.coarse = nn.Sequential(_convolution(48, 96, 3, 2), _convolution(96, 96))
        self.edge_on = nn.Sequential(_convolution(CHANNELS - FRONT_CHANNELS, 32, 4, 4), _convolution(32, 32, 3, 2))
        self.gather = _convolution(96 + 32, 48, 3, 2)
        self.whole = nn.Sequential(nn.Flatten(), nn.Linear(48 * 16, 256), nn.ReLU())
        self.advice = nn.Linear(256, 96)
        self.up = _convolution(96, 48, 1)
        self.locate = nn.Sequential(_convolution(48, 64), nn.Conv2d(64, 4 * JOINT_COUNT, 1))
        self.verdicts = nn.Linear(256, 1 + JOINT_COUNT + 1 + actions)
        steps = (torch.arange(CELLS // 4) * 4 + 1.5 - (CELLS - 1) / 2) * CELL_SIZE
        up, right = torch.meshgrid(-steps, steps, indexing="ij")
        self.cell_places: Tensor
        self.register_buffer("cell_places", torch.stack([right, up, 0 * up]).flatten(1))

    def forward(self, maps: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor]:
        """From uint8 maps: joints in metres from the grid's centre; logits of their visibility, of this being a
        person, and of the action under way; and each joint's log-probability of being in each cell."""
        kind = torch.bfloat16 if torch.is_autocast_enabled(maps.device.type) else torch.float32
        front, edge_on = (part.to(kind) / 64 for part in (maps[:, :FRONT_CHANNELS], maps[:, FRONT_CHANNELS:]))
        fine = self.fine(front)
        fine = fine + self.detail(fine)
        coarse = self.coarse(fine)
        whole = self.whole(self.gather(torch.cat([coarse, self.edge_on(edge_on)], 1)))
        advised = self.up(functional.relu(coarse + self.advice(whole)[..., None, None]))
        located = self.locate(fine + functional.interpolate(advised, scale_factor=2.0))
        located = located.float().reshape(-1, JOINT_COUNT, 4, (CELLS // 4) ** 2)
        cells = located[:, :, 0].log_softmax(-1)
        joints = (cells.exp()[:, :, None] * (self.cell_places + 0.2 * located[:, :, 1:])).sum(-1)
        verdicts = self.verdicts(whole).float()
        return joints, verdicts[:, 1 : 1 + JOINT_COUNT], verdicts[:, 0], verdicts[:, 1 + JOINT_COUNT :], cells


class FusionHead(nn.Module):
    """Weighs the branches' opinions, differently for each set of streams, into calibrated probabilities.

    The joint network says whether an action has just been done. The EDMM network has a say in which.
    """

    def __init__(self, evidence: float = 0.5) -> None:
        super().__init__()
        # Rows: depth alone, pose alone, both. Columns: the EDMM network, joints from depth, joints from colour.
        self.weights = nn.Parameter(torch.tensor([[evidence, 1.0, 0.0], [0.0, 0.0, 1.0], [evidence, 0.5, 0.5]]))
        self.silence = nn.Parameter(torch.zeros(3, 1))

    def forward(self, logits: Tensor, streams: Tensor) -> Tensor:
        """Log-probabilities from (ticks, 3, classes) logits and (ticks, 2) flags: has depth, has a pose."""
        depth, pose = streams[:, 0], streams[:, 1]
        case = torch.stack([depth * (1 - pose), pose * (1 - depth), depth * pose], 1)
        weights = (case @ self.weights) * torch.stack([depth, depth, pose], 1)
        # No branch can veto on its own: one that is blinded may be confidently wrong.
        floor = -6 - 6 * case[:, 1, None, None]  # poses alone are one branch
        which = (weights[..., None] * logits[..., 1:].log_softmax(-1).maximum(floor)).sum(1).log_softmax(-1)
        odds = (logits[:, 1:, 1:].logsumexp(-1) - logits[:, 1:, 0]).clamp(-6, 6)
        nobody = 20 * (1 - case.sum(1, keepdim=True))
        whether = (weights[:, 1:] * odds).sum(1, keepdim=True) - case @ self.silence - nobody
        return torch.cat([-functional.softplus(whether), which - functional.softplus(-whether)], 1)
