"""Plays a file on its own thread."""

import threading
import time
from collections.abc import Callable

from actspot.core.records import Frame
from actspot.desktop.presenters.playhead import Playhead
from actspot.sources.base import Source
from actspot.sources.timing import LONGEST_WAIT

SPEEDS = (0.25, 0.5, 1.0, 1.5, 2.0, 4.0)
_LATE = 0.04  # seconds after which a frame is skipped
_LONGEST_SKIP = 0.15  # seconds without an image, after which playback slows down instead
_ROUNDING = 1e-7  # so that 9.9 less 5 finds the frame at 4.9
_POLL = 0.02


class FilePlayer:
    """Plays a recording at its own pace, and seeks in it.

    Commands return at once, and a seek replaces one that has not begun. The callbacks run on `run`'s thread.

    `show` is told whether the frame was reached by playing. `may_play` can hold playback before a frame's time.
    """

    def __init__(self, source: Source, show: Callable[[Frame, bool], None], may_play: Callable[[float], bool]) -> None:
        self.position = 0.0  # where the user sees the playhead: the target of a seek, until its frame is there
        self.playing = True
        self.speed = 1.0
        self.loop = False
        self.settled = threading.Event()  # clear during a seek, when other work should leave it the processor
        self._source, self._show, self._may_play = source, show, may_play
        self._changed = threading.Condition()
        self._seek_target: float | None = 0.0
        self._steps = 0
        self._forward = self._redraw = self._at_end = self._closed = False
        self._anchor: tuple[float, float] | None = None  # a time on the clock, and the file's time then

    def play(self, playing: bool = True) -> None:
        with self._changed:
            if playing and self._at_end and self._seek_target is None and not self._steps:
                self.seek(0)
            self.playing = playing
            self._interrupt()

    def seek(self, seconds: float, forward: bool = False) -> None:
        """To the frame that is on screen at that time or, with `forward`, to the first one from then on."""
        with self._changed:
            self.position = self._seek_target = max(0.0, min(seconds, self._source.info.duration or 0))
            self._steps, self._forward = 0, forward
            self._interrupt()

    def step(self, frames: int) -> None:
        with self._changed:
            self._steps += frames
            self.play(False)

    def set_speed(self, speed: float) -> None:
        with self._changed:
            self.speed = speed
            self._interrupt()

    def redraw(self) -> None:
        with self._changed:
            self._redraw = True
            self._interrupt()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._interrupt()

    def run(self) -> None:
        """Until `close`, and then closes the source."""
        with self._source:
            playhead, shown = Playhead(self._source), 0.0
            while True:
                with self._changed:
                    self._changed.wait_for(lambda: self.playing or self._commanded())
                    if self._closed:
                        return
                    target, steps, redraw, forward = self._seek_target, self._steps, self._redraw, self._forward
                    self._seek_target, self._steps, self._redraw = None, 0, False
                if jumped := target is not None or steps != 0:
                    self._jump(playhead, target, steps, forward)
                if (jumped or redraw or self._advance(playhead, shown)) and playhead.frame:
                    with self._changed:
                        if self._seek_target is None and (target is None or steps or forward):
                            self.position = playhead.frame.time
                    self._show(playhead.frame, not jumped)
                    shown = time.monotonic()
                    self._at_end = playhead.upcoming is None

    def _jump(self, playhead: Playhead, target: float | None, steps: int, forward: bool) -> None:
        self.settled.clear()
        try:
            if target is not None:
                playhead.seek(target + _ROUNDING)
                if forward and playhead.frame and playhead.frame.time < target - _ROUNDING:
                    playhead.forward()
            for _ in range(abs(steps)):
                (playhead.forward if steps > 0 else playhead.back)()
        finally:
            self.settled.set()

    def _advance(self, playhead: Playhead, shown: float) -> bool:
        """Move to the next frame when it is due. True if it is to be shown."""
        upcoming = playhead.upcoming
        with self._changed:
            if self._commanded() or not self.playing:
                return False
            if upcoming is None:
                self._at_end, self.playing = True, self.loop and self.position > 0
                if self.playing:
                    self.seek(0)
                return False
            if not self._may_play(upcoming.time):
                self._anchor = None
                self._changed.wait(_POLL)
                return False
            now = time.monotonic()
            if upcoming.time - self.position > LONGEST_WAIT:
                self._anchor = now, upcoming.time - LONGEST_WAIT
            anchor = self._anchor = self._anchor or (now, self.position)
            early = anchor[0] + (upcoming.time - anchor[1]) / self.speed - now
            if early > 0 and self._changed.wait(early):
                return False
            starved = now - shown > _LONGEST_SKIP
            if early < -_LATE and starved:
                self._anchor = now, upcoming.time
        playhead.forward()
        return early >= -_LATE or starved or playhead.upcoming is None

    def _commanded(self) -> bool:
        return self._closed or self._redraw or self._seek_target is not None or self._steps != 0

    def _interrupt(self) -> None:
        self._anchor = None
        self._changed.notify_all()
