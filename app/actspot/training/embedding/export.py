"""Writes the embedding's graph, which also holds the embeddings of everyday motion."""

from collections.abc import Sequence

import numpy as np
import onnx
import torch

from actspot.core.arrays import Floats
from actspot.recognition.taught.embedding import held_windows
from actspot.recognition.taught.postures import mirrored
from actspot.recognition.taught.windows import resample
from actspot.training.embedding.network import EmbeddingNetwork
from actspot.training.embedding.pairs import TICKS, Movement
from actspot.training.export import onnx_graph

_MOVEMENTS, _POSTURES = 900, 200  # of everyday motion


def everyday_windows(movements: Sequence[Movement], rng: np.random.Generator) -> Floats:
    """A sample of the unlabelled movements and of their postures, on either side, most of them in the image plane."""
    unlabelled = np.array([movement.poses for movement in movements if not movement.label])
    poses = rng.permutation(np.concatenate([unlabelled, mirrored(unlabelled)]))[: _MOVEMENTS + _POSTURES]
    poses[rng.random(len(poses)) < 0.75, ..., 2] = 0
    moving = [resample(each, np.array([(1, TICKS - 1)])) for each in poses[_POSTURES:]]
    return np.concatenate([held_windows(poses[:_POSTURES, -1]), *moving])


def embedding_graph(network: EmbeddingNetwork, everyday: Floats) -> bytes:
    """Numbers are stored as float16, which halves the file. ONNX Runtime widens them once, on loading."""
    windows = torch.from_numpy(everyday)
    model = onnx.load_from_string(onnx_graph(network, {"windows": (windows, 0)}))
    graph, single = model.graph, onnx.TensorProto.FLOAT
    graph.node.append(onnx.helper.make_node("Identity", [graph.output[0].name], ["embeddings"]))
    graph.initializer.append(onnx.numpy_helper.from_array(network(windows).detach().numpy(), "everyday"))
    del graph.output[:]
    graph.output.extend(onnx.helper.make_tensor_value_info(n, single, [None, None]) for n in ("embeddings", "everyday"))
    for stored in graph.initializer:
        if stored.data_type == single and len(stored.dims) > 1:
            name, values = stored.name, onnx.numpy_helper.to_array(stored).astype(np.float16)
            stored.CopyFrom(onnx.numpy_helper.from_array(values, f"{name}.half"))
            graph.node.insert(0, onnx.helper.make_node("Cast", [stored.name], [name], to=single))
    return bytes(model.SerializeToString())
