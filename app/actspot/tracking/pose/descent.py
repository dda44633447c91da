"""Follows one person's way to the floor, where estimators lose people and find others in rugs and bedding."""

import cv2
import numpy as np

from actspot.core.records import Color, Landmarks
from actspot.core.skeleton import HIPS, SHOULDERS
from actspot.tracking.pose.geometry import along_bones, distance, is_lying, is_upright, outline, pixels_per_metre

_DESCENT = 0.2  # metres that the shoulders have sunk below their recent height, in someone who is on their way down
_STEADY_TICKS = 8  # for which they must be up again
_FALL_REACH = 2.0  # metres
_SCALES = (0.3, 2.0)  # of their size when they were up: they may lie end on, or have fallen towards the camera
_CHANGE_LEVELS, _FOREGROUND_SHARE = 14, 0.5


class Descent:
    """Whether someone is down or going down, and which poses could then be theirs."""

    def __init__(self) -> None:
        self._up_ticks = _STEADY_TICKS  # since they were last down
        # In the image: it follows the shoulders up at once, and down slowly if they are upright.
        self._shoulder_row = np.inf
        self._before: tuple[Landmarks, Color] | None = None  # when they were last up

    @property
    def is_down(self) -> bool:
        """It lasts until they have been up for a while: on the floor, a wrong pose may stand for a tick or two."""
        return self._up_ticks < _STEADY_TICKS

    def update(self, pose: Landmarks, image: Color) -> None:
        row = _shoulder_row(pose)
        self._shoulder_row = min(row, self._shoulder_row)
        if is_upright(pose):
            self._shoulder_row += (row - self._shoulder_row) * 0.05
        sunk = (row - self._shoulder_row) / pixels_per_metre(pose)
        low = (sunk > _DESCENT or is_lying(pose)) and (self.is_down or pose.visible[HIPS].any())
        self._up_ticks = 0 if low else self._up_ticks + 1
        if sunk < _DESCENT / 2 and not self.is_down:
            self._before = pose, image

    def could_be(self, found: Landmarks, last: Landmarks, image: Color) -> bool:
        """It must be near, of their size, and where they stood or the image has changed since."""
        if distance(found, last) > _FALL_REACH:
            return False
        if self._before is None or self._before[1].shape != image.shape:
            return True
        standing, earlier = self._before
        if not _SCALES[0] < pixels_per_metre(found) / pixels_per_metre(standing) < _SCALES[1]:
            return False
        points, body = along_bones(found), outline(standing)
        x, y = np.clip(points.astype(np.intp), 0, (image.shape[1] - 1, image.shape[0] - 1)).T
        changed = cv2.absdiff(earlier[y, x], image[y, x]).max(1) > _CHANGE_LEVELS
        covered = [cv2.pointPolygonTest(body, point, False) > 0 for point in points.tolist()]
        return bool((changed | covered).mean() > _FOREGROUND_SHARE)

    def could_be_part(self, found: Landmarks, last: Landmarks) -> bool:
        """Whether a second pose is of the same fallen body, whose own pose often covers only some of it."""
        fell = self._before is not None and self.is_down
        return fell and not _stands_above(found, last) and distance(found, last) < _FALL_REACH


def _stands_above(found: Landmarks, last: Landmarks) -> bool:
    return is_upright(found) and has_risen(found, last)


def has_risen(found: Landmarks, last: Landmarks) -> bool:
    return _shoulder_row(last) - _shoulder_row(found) > _DESCENT * pixels_per_metre(last)


def _shoulder_row(pose: Landmarks) -> float:
    return float(pose.pixels[SHOULDERS, 1].mean())
