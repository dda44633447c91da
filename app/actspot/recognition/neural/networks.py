"""Runs a model's graphs in ONNX Runtime."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from actspot.core.arrays import Floats
from actspot.core.errors import ActspotError
from actspot.features.body_grid import BodyGrid
from actspot.features.joints import FEATURES
from actspot.model.kinds import TrainedModel
from actspot.recognition.onnx_session import open_session


class EdmmOutput(NamedTuple):
    """What the EDMM network makes of one tick of one body."""

    joints: Floats  # (13, 3), metres from the grid's centre
    visible: NDArray[np.bool_]
    person_score: float  # to a person, 0 to 1
    logits: Floats


EdmmRunner = Callable[[NDArray[np.uint8]], EdmmOutput]


def edmm_runner(edmm_graph: bytes) -> EdmmRunner:
    network = open_session(edmm_graph)

    def read(maps: NDArray[np.uint8]) -> EdmmOutput:
        joints, visible, person, logits = (output[0] for output in network.run(None, {"maps": maps[None]}))
        return EdmmOutput(joints, visible > 0, float(0.5 + 0.5 * np.tanh(person / 2)), logits)

    return read


class Networks:
    def __init__(self, model: TrainedModel) -> None:
        self.classes = len(model.actions) + 1
        self.class_of = {action.name: 1 + index for index, action in enumerate(model.actions)}
        self.speed_limits = [  # a class, the speed beyond which it is another, and that other
            (self.class_of[action.name], action.when_faster[0], self.class_of[action.when_faster[1]])
            for action in model.actions
            if action.when_faster and action.when_faster[1] in self.class_of
        ]
        try:
            self._joints, self._fusion = open_session(model.graphs["joints"]), open_session(model.graphs["fusion"])
            self._state_shape = self._joints.get_inputs()[1].shape
            logits, timing, _ = self.run_joints(np.zeros((1, FEATURES), np.float32), self.initial_state())
            trial = [timing, self.fuse(np.stack([logits] * 3, 1), np.ones((1, 2), np.float32)).reshape(self.classes)]
            if "edmm" in model.graphs:
                self.run_edmm = edmm_runner(model.graphs["edmm"])
                reading = self.run_edmm(BodyGrid().push(np.empty((0, 4), np.float32)))
                trial += [reading.joints, reading.logits.reshape(self.classes)]
            if not all(np.isfinite(outputs).all() for outputs in trial):
                raise ValueError("bad weights")
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise ActspotError(f"The networks in the model {model.name} are damaged. Copy or make it again.") from error

    def initial_state(self) -> Floats:
        return np.zeros(self._state_shape, np.float32)

    def run_joints(self, features: Floats, state: Floats) -> tuple[Floats, Floats, Floats]:
        """For each tick, logits and the seconds since the start and until the end; and the past for the next call."""
        logits, timing, state = self._joints.run(None, {"features": features[None], "past": state})
        return logits[0], timing[0], state

    def person_score(self, points: Floats) -> float:
        """How much these (N, 4) points look like a person."""
        return self.run_edmm(BodyGrid().push(points)).person_score

    def fuse(self, logits: Floats, streams: Floats) -> Floats:
        """Probabilities, "none" first, from the three branches' logits and the flags: has depth, has a pose."""
        return np.asarray(np.exp(self._fusion.run(None, {"logits": logits, "streams": streams})[0]))
