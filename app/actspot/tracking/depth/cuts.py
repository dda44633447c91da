"""Notices when a silhouette's track may have passed to someone else without a gap."""

from collections import deque

import cv2
import numpy as np

from actspot.core.actions import TICK_RATE
from actspot.tracking.depth.scene import Mask

_STILL_SHARE, _STILL_TICKS = 0.17, 3  # of a silhouette, that changes in so many ticks from noise and swaying
_MIN_CUT_SHARE, _SPIKE = 0.12, 1.5  # that changes at a cut; and times the change in the tick before
_MOVEMENT_TICKS = 2 * TICK_RATE
_AT_EDGE = 0.6  # pixels along the image's side, against the root of the silhouette's area: more than an arm has


class SilhouetteCutDetector:
    """A cut changes a still outline for one tick. If the change goes on, it was the start of a jump or a squat."""

    def __init__(self) -> None:
        self._masks: deque[Mask] = deque(maxlen=_STILL_TICKS + 1)  # since the last cut
        self._change = np.inf
        self._after_cut, self._movement_ticks = False, 0

    @property
    def was_movement(self) -> bool:
        """Whether what looked like a cut was not, so that a change of build must not be held against them."""
        return self._movement_ticks > 0

    def update(self, mask: Mask) -> bool:
        """Also true for someone half out of the image: whoever is there next may be coming in."""
        masks, earlier_change = self._masks, self._change
        self._change = _changed_share(mask, masks[-1]) if masks else np.inf
        self._after_cut &= len(masks) <= _STILL_TICKS
        went_on = self._after_cut and _changed_share(mask, masks[0]) > _STILL_SHARE
        self._movement_ticks = _MOVEMENT_TICKS if went_on else self._movement_ticks - 1
        spike = self._change > max(_SPIKE * earlier_change, _MIN_CUT_SHARE) and len(masks) > _STILL_TICKS
        if cut := spike and not self.was_movement and _changed_share(masks[-1], masks[0]) < _STILL_SHARE:
            self._after_cut = True
            masks.clear()
        masks.append(mask)
        return bool(cut or np.count_nonzero(mask[:, 1] | mask[:, -2]) > _AT_EDGE * np.sqrt(np.count_nonzero(mask)))


def _changed_share(mask: Mask, last: Mask) -> float:
    """In the upper or the lower half of the body, whichever is less: a gesture or a kick changes only one."""
    if mask.shape != last.shape:
        return np.inf
    _, top, _, height = cv2.boundingRect(mask.view(np.uint8))
    halves = slice(top + height // 2), slice(top + height // 2, None)
    areas = ((np.count_nonzero(mask[rows] != last[rows]), np.count_nonzero(mask[rows])) for rows in halves)
    return min(int(changed) / max(int(whole), 1) for changed, whole in areas)
