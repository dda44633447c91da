"""One motion is one event, even where a taught action looks like a trained one."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from actspot.recognition.neural.detector import Detection

_MEMORY = 8  # taught spots


class OverlapSuppressor:
    """The taught action wins. It is known later, so its `rivals` wait, each for at most so many seconds from its start.

    Trained actions that taught ones have `replaced` are silent. All others are as prompt as ever.
    """

    def __init__(self, rivals: Mapping[str, float], replaced: frozenset[str]) -> None:
        self._rivals, self._replaced = rivals, replaced
        self._waiting: list[Detection] = []
        self._taught: list[Detection] = []

    def settle(self, trained: Iterable[Detection], taught: Iterable[Detection], time: float) -> Iterator[Detection]:
        """Pass on the news of both spotters, less what must wait."""
        for detection in taught:
            if not detection.over:
                self._taught = [*self._taught[-_MEMORY:], detection]
            yield detection
        for detection in trained:
            if detection.over:
                yield detection  # the end of what was never announced is ignored
            elif detection.action.name not in self._replaced:
                self._waiting.append(detection)
        yield from self.release(time)

    def release(self, time: float = float("inf")) -> Iterator[Detection]:
        """Those that have waited long enough by `time`."""
        for detection in [
            detection
            for detection in self._waiting
            if time >= detection.start + self._rivals.get(detection.action.name, 0)
        ]:
            self._waiting.remove(detection)
            if any(_same_motion(detection, taught) for taught in self._taught):
                continue
            if detection.over:
                detection = replace(detection, over=False)
                yield detection
                detection.over = True
            yield detection


def _same_motion(one: Detection, other: Detection) -> bool:
    shared = min(one.end, other.end) - max(one.start, other.start)
    return shared > 0.4 * min(one.end - one.start, other.end - other.start)
