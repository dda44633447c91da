"""Where to look next for newcomers in colour. MediaPipe's detector misses small people, and costs as much as a pose."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from actspot.core.arrays import Floats
from actspot.core.records import Color
from actspot.tracking.pose.roi import Roi

_THUMBNAIL = 96  # pixels along the longer side
_CHANGE = 14  # grey levels
_MIN_CHANGED_PIXELS = 6  # thumbnail pixels
_CUT_SHARE = 0.5
_ALONE_TICKS, _BUSY_TICKS = 2, 7  # between searches of motion, with nobody tracked and with somebody
_EAGER_ATTEMPTS = 24  # when an empty scene begins to move, so many searches follow each other at once
_ZOOMS = (1.5, 2.6, np.inf)  # ROI sizes to try in turn, against the moving region's


class SearchWindow(NamedTuple):
    """A region to search, and how it is turned first: detectors miss many of those who are lying."""

    roi: Roi
    quarter_turns: int = 0


class SearchScheduler:
    """The whole image and its tiles are searched at the start and after a cut. After that, only what moves is."""

    def __init__(self) -> None:
        self._planned: deque[SearchWindow] = deque()
        self._previous_image: NDArray[np.uint8] | None = None
        self._idle_ticks = self._attempts = 0
        self._eager, self._looked_at_motion = True, True

    def search_first(self, roi: Roi) -> None:
        """Look here first: someone was just found or lost."""
        if (window := SearchWindow(roi)) not in self._planned:
            self._planned.appendleft(window)

    def next_window(self, image: Color, tracked: Sequence[Floats]) -> SearchWindow | None:
        """Call once a tick, with the polygons of those who are already tracked."""
        height, width = image.shape[:2]
        whole = Roi.covering(image)
        self._idle_ticks += 1
        eager, self._eager = self._eager and not tracked, False
        if self._idle_ticks < (1 if self._planned or eager else _BUSY_TICKS if tracked else _ALONE_TICKS):
            return None
        self._idle_ticks = 0
        zoom = _THUMBNAIL / whole.side
        changed = self._changes(image, zoom)
        if changed is None or (changed.mean() > _CUT_SHARE and not self._planned and not tracked):
            self._planned = deque(_sweep(whole, width, height))
        # With nobody tracked, every other look is at what moves: a passer-by would be gone by the end of a sweep.
        self._looked_at_motion = bool(self._planned) and not (tracked or self._looked_at_motion)
        if changed is None or (self._planned and not self._looked_at_motion):
            return self._planned.popleft()
        for polygon in tracked:
            left, top, across, down = cv2.boundingRect(np.rint(polygon * zoom).astype(np.int32))
            cv2.rectangle(changed, (left - 4, top - 4), (left + across + 4, top + down + 4), (0,), -1)
        regions = cv2.connectedComponentsWithStats(cv2.dilate(changed, np.ones((7, 5), np.uint8)))[2][1:]
        moving = [
            box
            for box in regions[:, :4]
            if changed[box[1] :, box[0] :][: box[3], : box[2]].sum() >= _MIN_CHANGED_PIXELS
        ]
        if not moving:
            self._attempts *= eager  # one tick may be too short to show a slow movement
            return self._planned.popleft() if self._planned else None
        moving.sort(key=lambda box: -box[2] * box[3])
        turn, size = divmod(self._attempts, len(_ZOOMS))
        self._attempts += 1
        self._eager = self._attempts < _EAGER_ATTEMPTS
        left, top, across, down = moving[turn % min(len(moving), 4)] / zoom
        side = max(across, down, 0.25 * min(width, height)) * _ZOOMS[size]
        roi = whole if side >= whole.side else Roi(left + across / 2, top + down / 2, side)
        return SearchWindow(roi, (0, 1, 0, -1)[turn % 4] if across > 0.8 * down else 0)

    def _changes(self, image: Color, zoom: float) -> NDArray[np.uint8] | None:
        """Which thumbnail pixels differ from the last look, if there was one."""
        size = (max(round(image.shape[1] * zoom), 1), max(round(image.shape[0] * zoom), 1))
        sampled = cv2.resize(image, (size[0] * 3, size[1] * 3), interpolation=cv2.INTER_NEAREST)
        now = np.asarray(
            cv2.cvtColor(cv2.resize(sampled, size, interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2GRAY), np.uint8
        )
        previous_image, self._previous_image = self._previous_image, now
        if previous_image is None or previous_image.shape != now.shape:
            return None
        return (cv2.absdiff(now, previous_image) > _CHANGE).astype(np.uint8)


def _sweep(whole: Roi, width: int, height: int) -> list[SearchWindow]:
    """The whole image and its large tiles; then the small ones; and the lower large ones turned each way."""
    large, small = (_tiles(width, height, share * min(width, height)) for share in (1, 0.6))
    turned = [SearchWindow(roi, turns) for roi in large if roi.y >= height / 2 for turns in (1, -1)]
    return [*map(SearchWindow, [whole, *large, *small]), *turned]


def _tiles(width: int, height: int, side: float) -> list[Roi]:
    xs, ys = (np.linspace(side / 2, n - side / 2, int(np.ceil((n - side) / side / 0.6)) + 1) for n in (width, height))
    return [Roi(x, y, side) for y in ys for x in xs]
