"""Runs a model's graphs in ONNX Runtime."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from actspot.core.actions import POSTURES
from actspot.core.arrays import Floats
from actspot.core.errors import ActspotError
from actspot.features.body_grid import BodyGrid
from actspot.features.joints import FEATURE_COUNTS
from actspot.model.kinds import TrainedModel
from actspot.recognition.onnx_session import open_session


class EdmmOutput(NamedTuple):
    """What the EDMM network makes of one tick of one body."""

    joints: Floats  # (13, 3), metres from the grid's centre
    visible: NDArray[np.bool_]
    person_score: float  # to a person, 0 to 1
    logits: Floats


class JointOutput(NamedTuple):
    """The joint network's answers, a row for each tick. Networks of feature version 1 lack the last two."""

    logits: Floats  # of the action that has just been done, "none" first
    timing: Floats  # seconds since its start and until its end
    state: Floats  # for the next call
    ongoing: Floats | None = None  # logits of the action that is going on
    posture: Floats | None = None  # logits of `POSTURES`


EdmmRunner = Callable[[NDArray[np.uint8]], EdmmOutput]


def edmm_runner(edmm_graph: bytes) -> EdmmRunner:
    network = open_session(edmm_graph)

    def read(maps: NDArray[np.uint8]) -> EdmmOutput:
        joints, visible, person, logits = (output[0] for output in network.run(None, {"maps": maps[None]}))
        return EdmmOutput(joints, visible > 0, float(0.5 + 0.5 * np.tanh(person / 2)), logits)

    return read


class Networks:
    """A trained model's graphs, open in ONNX Runtime and checked."""

    def __init__(self, model: TrainedModel) -> None:
        self.classes, self.feature_version = len(model.actions) + 1, model.feature_version
        self.class_of = {action.name: 1 + index for index, action in enumerate(model.actions)}
        self.speed_limits = [  # a class, the speed beyond which it is another, and that other
            (self.class_of[action.name], action.when_faster[0], self.class_of[action.when_faster[1]])
            for action in model.actions
            if action.when_faster and action.when_faster[1] in self.class_of
        ]
        try:
            self._joints, self._fusion = open_session(model.graphs["joints"]), open_session(model.graphs["fusion"])
            self._state_shape = self._joints.get_inputs()[1].shape
            features = np.zeros((1, FEATURE_COUNTS[self.feature_version]), np.float32)
            logits, timing, _, ongoing, posture = self.run_joints(features, self.initial_state())
            trial = [timing, self.fuse(np.stack([logits] * 3, 1), np.ones((1, 2), np.float32)).reshape(self.classes)]
            if ongoing is not None and posture is not None:
                trial += [ongoing.reshape(self.classes), posture.reshape(len(POSTURES))]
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

    def run_joints(self, features: Floats, state: Floats) -> JointOutput:
        logits, timing, state, *others = self._joints.run(None, {"features": features[None], "past": state})
        return JointOutput(logits[0], timing[0], state, *(output[0] for output in others))

    def person_score(self, points: Floats) -> float:
        """How much these (N, 4) points look like a person."""
        return self.run_edmm(BodyGrid().push(points)).person_score

    def fuse(self, logits: Floats, streams: Floats) -> Floats:
        """Probabilities, "none" first, from the three branches' logits and the flags: has depth, has a pose."""
        return np.asarray(np.exp(self._fusion.run(None, {"logits": logits, "streams": streams})[0]))
