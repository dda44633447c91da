"""Turns trained networks into ONNX graphs."""

import logging
import warnings

import numpy as np
import onnx
import torch
from scipy.spatial.distance import cdist
from torch import Tensor, nn

from actspot.core.skeleton import OTHER_SIDE
from actspot.features.body_grid import CELLS, CHANNELS
from actspot.features.joints import FEATURES, JointFeatures
from actspot.training.catalogue import Catalogue
from actspot.training.motion import FLIP
from actspot.training.networks import EdmmNetwork, FusionHead, JointNetwork

_TICKS = torch.export.Dim("ticks")


class _Running(nn.Module):
    """The outputs that recognition reads."""

    def __init__(self, network: EdmmNetwork, readout: nn.Module | None) -> None:
        super().__init__()
        self.network, self.readout = network, readout

    def forward(self, maps: Tensor) -> tuple[Tensor, ...]:
        joints, visible, person, logits, _ = self.network(maps)
        return joints, visible, person, logits if self.readout is None else self.readout(maps)


class _Streaming(nn.Module):
    """The joint network with a plain tuple of outputs."""

    def __init__(self, network: JointNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, features: Tensor, state: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.network(features, state))


class _MirrorAveraged(nn.Module):
    """The mean of the joint network's answers for a person and for their mirror image."""

    def __init__(self, network: JointNetwork, catalogue: Catalogue) -> None:
        super().__init__()
        self.network, self._mirror = network, _feature_mirror()
        self._classes = torch.tensor([0, *(catalogue.label(catalogue.mirrored(name)) for name in catalogue.names)])

    def forward(self, features: Tensor, state: Tensor) -> tuple[Tensor, ...]:
        both = self.network(torch.cat([features, features @ self._mirror]), state)
        event, ongoing = ((each[:1] + each[1:, :, self._classes]) / 2 for each in (both.event, both.ongoing))
        return event, both.timing.mean(0, keepdim=True), both.state, ongoing, both.posture.mean(0, keepdim=True)


def edmm_graph(network: EdmmNetwork, readout: nn.Module | None = None) -> bytes:
    """A `readout` gives the action logits in place of the network."""
    maps = torch.zeros(1, CHANNELS, CELLS, CELLS, dtype=torch.uint8)
    return onnx_graph(_Running(network, readout), {"maps": (maps, None)})


def without_actions(edmm: bytes, actions: int) -> bytes:
    """An EDMM graph that still finds people and their joints, and favours none of another model's actions."""
    model = onnx.load_from_string(edmm)
    logits = model.graph.output[-1]
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.zeros(actions + 1, np.int64), "all_the_first"))
    model.graph.node.append(onnx.helper.make_node("Gather", [logits.name, "all_the_first"], ["even"], axis=1))
    logits.CopyFrom(onnx.helper.make_tensor_value_info("even", onnx.TensorProto.FLOAT, [1, actions + 1]))
    return bytes(model.SerializeToString())


def joints_graph(network: JointNetwork, symmetric: Catalogue | None = None) -> bytes:
    """Actions that are `symmetric`, and may be done with either hand, are judged in the mirror image too."""
    module = _MirrorAveraged(network, symmetric) if symmetric else _Streaming(network)
    state = network.initial_state(2 if symmetric else 1)
    return onnx_graph(module, {"features": (torch.zeros(1, 50, FEATURES), 1), "past": (state, None)})


def _feature_mirror() -> Tensor:
    """The matrix from features to those of the mirror image. It only reorders them and changes signs."""
    rng = np.random.default_rng(0)
    joints = rng.normal(0, 0.3, (13, 3)) + rng.normal(0, 0.05, (4000, 13, 3)) + rng.normal(0, 0.05, (4000, 1, 3))
    visible = rng.random((4000, 13)) < 0.9
    own = JointFeatures(spatial=True).push(joints, visible)
    mirrored = JointFeatures(spatial=True).push(joints[:, OTHER_SIDE] * FLIP, visible[:, OTHER_SIDE])
    gaps = np.concatenate([cdist(own.T, mirrored.T), cdist(-own.T, mirrored.T)])
    return torch.cat([torch.eye(FEATURES), -torch.eye(FEATURES)])[gaps.argmin(0)].T


def fusion_graph(head: FusionHead, actions: int) -> bytes:
    return onnx_graph(head, {"logits": (torch.zeros(5, 3, actions + 1), 0), "streams": (torch.ones(5, 2), 0)})


def onnx_graph(network: nn.Module, inputs: dict[str, tuple[Tensor, int | None]]) -> bytes:
    """`inputs` holds an example of each, and which of its axes counts ticks."""
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network.eval(),
            tuple(example for example, _ in inputs.values()),
            input_names=list(inputs),
            dynamic_shapes=tuple(None if axis is None else {axis: _TICKS} for _, axis in inputs.values()),
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    proto = program.model_proto
    for part in (proto.graph, *proto.graph.node, *proto.graph.value_info, *proto.graph.input, *proto.graph.output):
        del part.metadata_props[:]  # stack traces, with the paths of the machine that trained it
    return bytes(proto.SerializeToString())
