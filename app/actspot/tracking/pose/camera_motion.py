"""Measures a colour camera's pans and zooms by the background, so that they can be taken out of a body's movement."""

from collections.abc import Sequence

import cv2
import numpy as np

from actspot.core.arrays import Floats
from actspot.core.records import Color
from actspot.tracking.pose.flow import Grey, find_corners, follow, polygon_mask, values_at
from actspot.tracking.pose.roi import Roi

_SIZE = 256  # pixels along the longer side of the image that is measured. All lengths here are in those pixels
_EDGE_LEVELS, _CHANGE_LEVELS = 24, 10
_CHANGED_SHARE = 0.2  # of the background's edges. With less, the camera is still and no flow is computed
_MIN_POINTS, _MAX_PROBES = 6, 400
_BLANK_TICKS = 8  # between looks at a background that has no edges
_INLIER, _MIN_STEP = 0.7, 0.15
_WIDESPREAD = (0.5, 0.25)  # of the image's width and height, which no passer-by spans


class CameraMotion:
    """Maps the image to scene coordinates, in which the background stays put. For a still camera they are the same."""

    def __init__(self) -> None:
        self._scale, self._offset = 1.0, np.zeros(2)
        self._moving = False
        self._reference: Grey = np.zeros((0, 0), np.uint8)
        self._shape: tuple[int, ...] = ()  # of the image that the reference was made from
        self._people, self._ticks = self._reference, 0
        self._probes, self._levels = np.zeros(0, np.intp), np.zeros(0, np.int16)

    @property
    def is_moving(self) -> bool:
        return self._moving

    def to_scene(self, pixels: Floats) -> Floats:
        return np.asarray(pixels * self._scale + self._offset, np.float32)

    def roi_to_scene(self, roi: Roi) -> Roi:
        x, y = np.multiply(roi[:2], self._scale) + self._offset
        return Roi(float(x), float(y), roi.side * self._scale)

    def roi_to_image(self, roi: Roi) -> Roi:
        x, y = (roi[:2] - self._offset) / self._scale
        return Roi(float(x), float(y), roi.side / self._scale)

    def update(self, image: Color, people: Sequence[Floats]) -> None:
        """Call it once a tick with the outlines of those in view, and not while there is nobody."""
        zoom = _SIZE / max(image.shape)
        self._ticks += 1
        if not self._moving and image.shape == self._shape and self._looks_still(image):
            return
        size = (max(round(image.shape[1] * zoom), 1), max(round(image.shape[0] * zoom), 1))
        sampled = cv2.resize(image, (size[0] * 2, size[1] * 2), interpolation=cv2.INTER_NEAREST)
        grey = cv2.cvtColor(sampled, cv2.COLOR_RGB2GRAY)
        now = np.asarray(cv2.resize(grey, size, interpolation=cv2.INTER_AREA), np.uint8)
        can_tell = image.shape == self._shape and (self._moving or len(self._probes) >= _MIN_POINTS)
        step = self._step_back(now) if can_tell else None
        self._moving = step is not None
        if step is not None:
            # Roll is left in, so that people stay upright. The step is then exact only where they are.
            anchor = np.concatenate(people).mean(0) if people else np.array(size) / 2 / zoom
            in_scene = (step[:, :2] @ anchor + step[:, 2] / zoom) * self._scale + self._offset
            self._scale *= float(np.hypot(*step[0, :2]))
            self._offset = in_scene - anchor * self._scale
        self._reference, self._shape, self._ticks = now, image.shape, 0
        mask = polygon_mask(now.shape, [polygon * zoom for polygon in people])
        self._people = np.asarray(cv2.dilate(mask, np.ones((9, 9), np.uint8)), np.uint8)
        edges = cv2.morphologyEx(now, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > _EDGE_LEVELS
        found = np.flatnonzero(edges & (self._people == 0))
        rows, columns = np.divmod(found[:: len(found) // _MAX_PROBES + 1], size[0])
        rows, columns = (rows / zoom).astype(np.intp), (columns / zoom).astype(np.intp)
        self._probes = (rows * image.shape[1] + columns) * 3 + 1  # green
        self._levels = image.take(self._probes).astype(np.int16)

    def _looks_still(self, image: Color) -> bool:
        """By a few pixels on the background's edges, which costs next to nothing."""
        if len(self._probes) < _MIN_POINTS:
            return self._ticks < _BLANK_TICKS
        return bool((np.abs(image.take(self._probes) - self._levels) > _CHANGE_LEVELS).mean() < _CHANGED_SHARE)

    def _step_back(self, now: Grey) -> Floats | None:
        """The 2x3 similarity from this image to the reference, if the camera has moved."""
        before = find_corners(self._reference, 80)
        after, found = follow(self._reference, now, before)
        if found.mean() < 0.3 if len(found) else True:  # a cut
            return None
        before, after = before[found], after[found]
        on_people = values_at(self._people, before) > 0
        # In front of a blank wall, a pan that has begun is followed by people who move as one rigid piece.
        blank = (~on_people).sum() < _MIN_POINTS
        fitted = np.ones_like(on_people) if blank and self._moving else ~on_people
        if fitted.sum() < _MIN_POINTS:
            return None
        step, _ = cv2.estimateAffinePartial2D(after[fitted], before[fitted], ransacReprojThreshold=_INLIER)
        if step is None:
            return None
        agrees = np.linalg.norm(after @ step[:, :2].T + step[:, 2] - before, axis=1) < _INLIER
        moves = (before - after)[agrees & fitted]
        if agrees[fitted].mean() < (0.9 if blank else 0.5) or np.median(np.linalg.norm(moves, axis=1)) < _MIN_STEP:
            return None
        if not blank and (np.ptp(before[agrees & fitted], axis=0) > np.multiply(now.shape[::-1], _WIDESPREAD)).all():
            return np.asarray(step, np.float32)
        # One patch may be a caption or a passer-by, unless the people move with it.
        if on_people.any() and agrees[on_people].mean() > 0.6:
            return np.asarray(np.c_[np.eye(2), np.median(moves, axis=0)], np.float32)
        return None
