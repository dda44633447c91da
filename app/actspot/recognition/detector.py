"""What every way of recognising actions offers: observations of one person in, starts and ends of detections out."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import exp

import numpy as np
from numpy.typing import NDArray

from actspot.core.actions import Action
from actspot.core.arrays import Floats


@dataclass(frozen=True)
class KeypointSequence:
    """A person's joints in one stream, over one or more ticks."""

    joints: Floats  # (ticks, 13, 3)
    visible: NDArray[np.bool_]  # (ticks, 13)
    edmm_logits: Floats | None = None  # (ticks, classes), where the joints come from the EDMM network


@dataclass(frozen=True)
class Observation:
    """One person over consecutive ticks. A stream that has never seen them is None."""

    times: Sequence[float]
    depth: KeypointSequence | None = None
    pose: KeypointSequence | None = None
    silhouettes: Sequence[Floats | None] = ()  # each tick's latest (N, 4) points, where there is depth


@dataclass(frozen=True)
class Detection:
    """One action by one person. It becomes an `Event` if the user's options let it through."""

    action: Action
    start: float
    end: float  # the latest estimate, until it has ended
    detected_at: float
    confidence: float
    streams: tuple[str, ...]

    @property
    def key(self) -> tuple[str, float]:
        """The same from its start to its end, and for no other detection of this person."""
        return self.action.name, self.start


@dataclass(frozen=True)
class Started:
    """An action has been recognised. One `Ended` follows, perhaps in the same tick."""

    detection: Detection


@dataclass(frozen=True)
class Ended:
    """A detection is over, and has its final times and confidence."""

    detection: Detection


Transition = Started | Ended


class EventDetector(ABC):
    """Finds one person's actions. Each person has one, and one thread uses it."""

    scores: Floats  # of each of the model's actions, from 0 to 1, at the tick that was yielded last
    posture: str | None = None  # one of `POSTURES` at that tick, if it can be told
    active: Detection | None = None  # has started and not ended, at that tick

    @abstractmethod
    def push(self, observation: Observation, sensitivity: float) -> Iterator[list[Transition]]:
        """Yields once for each tick. Many ticks at once give the same as one at a time, only faster."""

    def finish(self) -> list[Transition]:
        """The person has left: whatever is still to be decided, and the end of everything."""
        return self._end_active()

    def detect(self, observation: Observation, sensitivity: float) -> list[Detection]:
        """All the detections in a whole stream."""
        ticks = [*self.push(observation, sensitivity), self.finish()]
        return [transition.detection for tick in ticks for transition in tick if isinstance(transition, Ended)]

    def _end_active(self) -> list[Transition]:
        active, self.active = self.active, None
        return [Ended(active)] if active else []


def threshold_for(usual: float, sensitivity: float) -> float:
    """The model's own threshold at sensitivity 0.5, moved evenly in log-odds on either side."""
    return 1 / (1 + (1 - usual) / usual * exp(4 * (sensitivity - 0.5)))
