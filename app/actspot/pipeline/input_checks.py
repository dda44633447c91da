"""Tells the user when the input is such that recognition cannot work."""

import logging
from collections.abc import Iterable

from actspot.core.records import Landmarks
from actspot.sources.base import SourceInfo
from actspot.tracking.pose.geometry import is_upright, turns_to_upright

_MIN_FPS = 4
_SLOW_FRAMES, _SLOW_LIVE_FRAMES = 3, 12  # in a row. A camera's are dropped whenever the computer is busy for a moment
_INVERTED_TICKS = 12  # by which inverted poses must outnumber upright ones, or the reverse
_SLOW_FILE_REMEDY = "If it is in slow motion, give its --speed"

log = logging.getLogger("actspot")


class InputChecker:
    """Watches one source's frame rate and which way up its people are. Each notice is given once."""

    def __init__(self, info: SourceInfo) -> None:
        self._info = info
        self._time: float | None = None
        self._slow_frames = self._inverted_ticks = 0
        self._told_slow = self._orientation_known = False

    @property
    def too_slow(self) -> bool:
        """Whether frames are now so far apart that one action would be taken for another."""
        return self._slow_frames >= (_SLOW_LIVE_FRAMES if self._info.live else _SLOW_FRAMES)

    def check_rate(self, time: float) -> None:
        """Call it for each frame, with its time at the speed of life."""
        interval, self._time = 0 if self._time is None else time - self._time, time
        self._slow_frames = self._slow_frames + 1 if interval > 1.05 / _MIN_FPS else 0
        if self.too_slow and not self._told_slow:
            self._told_slow = True
            remedy = "Give it more light, or close other programs" if self._info.live else _SLOW_FILE_REMEDY
            text = "%s: %.2g frames a second are too few, so no actions are reported. They need %d, and better 15. %s."
            log.warning(text, self._info.name, 1 / interval, _MIN_FPS, remedy)

    def check_orientation(self, poses: Iterable[Landmarks]) -> None:
        """A handstand is told from an inverted image by anyone's having been upright before."""
        for pose in () if self._orientation_known else poses:
            inverted = turns_to_upright(pose) == 2 and is_upright(Landmarks(-pose.pixels, pose.visible))
            self._inverted_ticks += inverted
            if is_upright(pose):
                self._inverted_ticks -= 1
            if abs(self._inverted_ticks) >= _INVERTED_TICKS:
                self._orientation_known = True
                if inverted:
                    log.warning("%s: the picture seems to be upside down. If so, use --rotate 180.", self._info.name)
                return
