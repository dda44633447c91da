"""One motion is one event, even where a taught action looks like a trained one."""

from collections import deque
from collections.abc import Iterator, Mapping
from math import inf

import numpy as np

from actspot.model.kinds import TaughtModel
from actspot.recognition.detector import Detection, Ended, EventDetector, Observation, Started, Transition
from actspot.recognition.taught.detector import TemplateDetector

_MEMORY = 9  # taught detections


class OverlapSuppressor(EventDetector):
    """Runs a trained and a taught detector together, and drops the trained detection where both name one motion.

    A taught action is known later. So the trained actions that its takes resemble are held back, each for at most its
    `max_delays` seconds from its start. All others are as prompt as ever, unless a taught action has replaced them.
    """

    def __init__(
        self, model: TaughtModel, trained: EventDetector, taught: TemplateDetector, max_delays: Mapping[str, float]
    ) -> None:
        assert model.base
        self._trained, self._taught, self._max_delays = trained, taught, max_delays
        self._replaced = {taught.action.name for taught in model.taught_actions}
        self._kept = np.flatnonzero([action.name not in self._replaced for action in model.base.actions])
        self._held_back: dict[tuple[str, float], Transition] = {}  # the latest news of each
        self._released: set[tuple[str, float]] = set()
        self._recent_taught: deque[Detection] = deque(maxlen=_MEMORY)
        self.scores = np.zeros(len(model.actions), np.float32)

    def push(self, observation: Observation, sensitivity: float) -> Iterator[list[Transition]]:
        trained_ticks, taught_ticks = (d.push(observation, sensitivity) for d in (self._trained, self._taught))
        for time, trained, taught in zip(observation.times, trained_ticks, taught_ticks, strict=True):
            self.scores = np.concatenate([self._trained.scores[self._kept], self._taught.scores])
            self.posture = self._trained.posture
            yield self._merge(trained, taught, time if self._taught.undecided else inf)

    def finish(self) -> list[Transition]:
        return self._merge(self._trained.finish(), self._taught.finish(), inf)

    def _merge(self, trained: list[Transition], taught: list[Transition], time: float) -> list[Transition]:
        self._recent_taught.extend(transition.detection for transition in taught if isinstance(transition, Ended))
        passed = list(taught)
        for transition in trained:
            key = transition.detection.key
            if key in self._released:
                self._released.remove(key)
                passed.append(transition)
            elif key in self._held_back or (isinstance(transition, Started) and key[0] not in self._replaced):
                self._held_back[key] = transition
        for name, start in list(self._held_back):
            if time >= start + self._max_delays.get(name, 0):
                passed += self._release(self._held_back.pop((name, start)))
        return passed

    def _release(self, latest: Transition) -> list[Transition]:
        detection = latest.detection if isinstance(latest, Ended) else self._trained.active or latest.detection
        if any(taught and _is_same_motion(detection, taught) for taught in (*self._recent_taught, self._taught.active)):
            return []
        if isinstance(latest, Ended):
            return [Started(detection), latest]
        self._released.add(detection.key)
        return [Started(detection)]


def _is_same_motion(one: Detection, other: Detection) -> bool:
    shared = min(one.end, other.end) - max(one.start, other.start)
    return shared > 0.4 * min(one.end - one.start, other.end - other.start)
