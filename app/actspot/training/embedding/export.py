"""Writes the embedding's graph, which also holds the embeddings of everyday motion."""

from collections.abc import Mapping, Sequence

import numpy as np
import onnx
import torch

from actspot.core.arrays import Floats
from actspot.recognition.taught.embedding import held_windows
from actspot.recognition.taught.postures import NECK, mirrored
from actspot.recognition.taught.windows import STEPS, resample
from actspot.training.embedding.network import Ensemble
from actspot.training.embedding.pairs import TICKS, Movement
from actspot.training.export import onnx_graph

_SAMPLES = 1500  # of everyday movements, and as many of postures
_FLAT_SHARE = 0.75  # of them are in the image plane


def everyday_windows(movements: Sequence[Movement], rng: np.random.Generator) -> dict[str, Floats]:
    """Samples of the unlabelled movements and of their postures, on either side, by the name of their output."""
    unlabelled = np.array([movement.poses for movement in movements if not movement.label])
    poses = np.concatenate([unlabelled, mirrored(unlabelled)])
    poses[rng.random(len(poses)) < _FLAT_SHARE, ..., 2] = 0
    moving = [resample(each, np.array([(1, TICKS - 1)])) for each in rng.permutation(poses)[:_SAMPLES]]
    held = rng.permutation(np.concatenate(poses[:, [0, TICKS // 2, -1]]))[:_SAMPLES]
    return {"everyday_movements": np.concatenate(moving), "everyday_postures": held_windows(held)}


def embedding_graph(network: Ensemble, everyday: Mapping[str, Floats]) -> bytes:
    """Numbers are stored as float16, which halves the file. ONNX Runtime widens them once, on loading."""
    model = onnx.load_from_string(onnx_graph(network, {"windows": (torch.zeros(2, STEPS, NECK + 1, 3), 0)}))
    graph, single = model.graph, onnx.TensorProto.FLOAT
    graph.node.append(onnx.helper.make_node("Identity", [graph.output[0].name], ["embeddings"]))
    for name, windows in everyday.items():
        embeddings = network(torch.from_numpy(windows)).detach().numpy()
        graph.initializer.append(onnx.numpy_helper.from_array(embeddings, name))
    del graph.output[:]
    graph.output.extend(onnx.helper.make_tensor_value_info(n, single, [None, None]) for n in ("embeddings", *everyday))
    for stored in graph.initializer:
        if stored.data_type == single and len(stored.dims) > 1:
            name, values = stored.name, onnx.numpy_helper.to_array(stored).astype(np.float16)
            stored.CopyFrom(onnx.numpy_helper.from_array(values, f"{name}.half"))
            graph.node.insert(0, onnx.helper.make_node("Cast", [stored.name], [name], to=single))
    return bytes(model.SerializeToString())
