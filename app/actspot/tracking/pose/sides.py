"""Keeps left and right steady. With no face to go by, an estimator often takes front for back."""

import numpy as np

from actspot.core.records import Landmarks
from actspot.core.skeleton import HEAD, OTHER_SIDE
from actspot.tracking.pose.geometry import is_upright, pixels_per_metre, shoulder_line
from actspot.tracking.pose.roi import Roi

_SIDE_ON = 0.18  # metres between the shoulders in the image, below which either way of facing is believed
_TURN_TICKS, _UNSTEADY_TURN_TICKS = 2, 5  # that a real turn spends side on
_FLIP = 0.25  # metres by which that changes in a tick: more than in any turn but a spin
_UNSTEADY_TICKS = 45  # for which the estimator is distrusted after it has flipped
_HELD_TICKS = 2  # for which the last pose stands in for one that is half flipped
_FACE_WIDTH = 0.16  # metres
_VOTE_RATE = 0.1
_TO_AWAY, _TO_FRONT = -0.7, -0.4  # of the mean vote. Most people face the camera, so doubt counts for that


class SideFilter:
    """Undoes one person's swaps of left and right. People turn by way of their side, and never between two images."""

    def __init__(self) -> None:
        self._facing = 0  # 1 towards the camera, -1 away, 0 not known
        self._vote = 0.0
        self._width = np.nan
        self._side_on_ticks = self._unsteady_ticks = self._face_ticks = 0
        self._last: Landmarks | None = None

    @property
    def face(self) -> Roi | None:
        """Where the estimator needs to be shown a face, while it keeps taking this person's front for their back."""
        if not (self._last and self._face_ticks and self._facing > 0):
            return None
        x, y = self._last.pixels[HEAD].tolist()
        return Roi(x, y, _FACE_WIDTH * pixels_per_metre(self._last))

    def update(self, pose: Landmarks) -> Landmarks:
        width = shoulder_line(pose).real / pixels_per_metre(pose)
        step, self._width = width - self._width, width
        flipped = abs(step) > _FLIP and is_upright(pose)
        # Only a flip there and back calls for a face: one drawn on someone who has turned away would turn them back.
        flipped_back = flipped and step > 0 and self._unsteady_ticks
        self._face_ticks = _UNSTEADY_TICKS if flipped_back else max(self._face_ticks - 1, 0)
        self._unsteady_ticks = _UNSTEADY_TICKS if flipped else max(self._unsteady_ticks - 1, 0)
        if abs(width) < _SIDE_ON or not is_upright(pose):
            self._side_on_ticks += 1
            if not (self._unsteady_ticks and self._side_on_ticks <= _HELD_TICKS and is_upright(pose)):
                self._last = None
            return self._last or pose
        seen = 1 if width > 0 else -1
        if self._side_on_ticks >= (_UNSTEADY_TURN_TICKS if self._unsteady_ticks else _TURN_TICKS):
            self._facing, self._vote = seen, seen
        elif not self._facing:
            self._facing, self._vote = seen, seen * 0.45  # one image is little to go by
        self._side_on_ticks = 0
        self._vote += (seen - self._vote) * _VOTE_RATE
        self._facing = 1 if self._vote > (_TO_AWAY if self._facing > 0 else _TO_FRONT) else -1
        if seen != self._facing:
            pose = Landmarks(np.ascontiguousarray(pose.pixels[OTHER_SIDE]), pose.visible[OTHER_SIDE])
        self._last = pose
        return pose
