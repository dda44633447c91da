"""The frame rate and the latency of what reaches the screen."""

from collections import deque
from statistics import median

from actspot.desktop.presenters.scene import Scene

SPAN = 2.0  # seconds


class FrameRateMeter:
    """Measures the frame rate and the latency of what is painted.

    Times are `time.monotonic()`. Redrawing the same image or the same measurement does not count.
    """

    def __init__(self, span: float = SPAN) -> None:
        self.frames: deque[float] = deque()
        self.delays: deque[tuple[float, float]] = deque()  # when a measurement was shown, and how long after capture
        self._span = span
        self._shown = Scene()

    def painted(self, scene: Scene, now: float) -> None:
        if scene.images and scene.images is not self._shown.images:
            self.frames.append(now)
        if scene.captured_at is not None and scene.captured_at != self._shown.captured_at:
            self.delays.append((now, now - scene.captured_at))
        self._shown = scene
        self._forget(now)

    def rate(self, now: float) -> float | None:
        self._forget(now)
        return (len(self.frames) - 1) / (self.frames[-1] - self.frames[0]) if len(self.frames) > 2 else None

    def latency(self, now: float) -> float | None:
        self._forget(now)
        return median(delay for _, delay in self.delays) if self.delays else None

    def _forget(self, now: float) -> None:
        while self.frames and self.frames[0] < now - self._span:
            self.frames.popleft()
        while self.delays and self.delays[0][0] < now - self._span:
            self.delays.popleft()
