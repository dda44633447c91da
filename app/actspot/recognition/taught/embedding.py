"""The shipped network that maps a window of motion to a unit vector, near those of others doing the same."""

from functools import cache
from importlib.resources import files

import numpy as np

from actspot.core.arrays import Floats
from actspot.recognition.onnx_session import open_session
from actspot.recognition.taught.postures import NECK
from actspot.recognition.taught.windows import STEPS, Spans, resample

FILE = "embedding.onnx"
_BATCH = 256  # windows: more would not fit the processor's cache


class MotionEmbedding:
    """The open network. Threads may share it. The dot product of two embeddings is their similarity, at most 1."""

    def __init__(self, graph: bytes) -> None:
        self._session = open_session(graph)
        nothing = {"windows": np.zeros((1, STEPS, NECK + 1, 3), np.float32)}
        # The embeddings of samples of daily life, which are no action.
        self.everyday_movements: Floats = self._session.run(["everyday_movements"], nothing)[0]
        self.everyday_postures: Floats = self._session.run(["everyday_postures"], nothing)[0]

    def of_windows(self, windows: Floats) -> Floats:
        embeddings = np.empty((len(windows), self.everyday_movements.shape[1]), np.float32)
        for first in range(0, len(windows), _BATCH):
            rows = slice(first, first + _BATCH)
            embeddings[rows] = self._session.run(["embeddings"], {"windows": windows[rows]})[0]
        return embeddings

    def of_spans(self, poses: Floats, spans: Spans) -> Floats:
        return self.of_windows(resample(poses, spans))

    def of_postures(self, poses: Floats) -> Floats:
        """Each as if it were held."""
        return self.of_windows(held_windows(poses))


def held_windows(poses: Floats) -> Floats:
    windows = np.repeat(poses[:, None], STEPS, 1)
    windows[:, :, NECK] = 0
    return windows


@cache
def shipped_embedding() -> MotionEmbedding:
    return MotionEmbedding((files("actspot.models") / FILE).read_bytes())
