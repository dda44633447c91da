"""A depth image as metric points in the room, with what has been learnt of the background."""

import cv2
import numpy as np
from numpy.typing import NDArray

from actspot.core.arrays import Floats
from actspot.core.intrinsics import Intrinsics
from actspot.core.jit import kernel
from actspot.core.records import Depth
from actspot.tracking.depth.floor import FloorPlane, find_floor_plane

Mask = NDArray[np.bool_]

WORKING_FOCAL = 160  # pixels: every sensor is thinned to about this, which is 2 cm a pixel at 3 m
_FLOOR_CHECK_TICKS = 30
_SETTLE_TICKS = 12  # for which a pixel must hold still to become background
_RECEDE_TICKS = 2  # the same, for a pixel behind the background
_FAR = 7.0  # metres
_WIDEST_BODY = np.ones((31, 101), np.uint8)  # pixels: no body fills such a patch, even from a metre away
_CAMERA_MOVED_SHARE = 0.2  # of the background giving way at once


class DepthScene:
    """Holds one camera's state from tick to tick. The room's origin is at the camera."""

    def __init__(self, intrinsics: Intrinsics) -> None:
        self.source_intrinsics = intrinsics
        self._stride = max(1, round(intrinsics.fx / WORKING_FOCAL))
        self.intrinsics = intrinsics.subsampled(self._stride)
        shape = (self.intrinsics.height, self.intrinsics.width)
        self.floor_plane = FloorPlane.from_up(np.array([0, -1, 0], np.float32), None)
        self.metres = np.zeros(shape, np.float32)
        self.points = np.zeros((*shape, 4), np.float32)  # x, y, z and the area that the pixel covers
        self.solid = np.zeros(shape, np.bool_)  # measured, and neither floor nor ceiling
        self.foreground = np.zeros(shape, np.bool_)  # solid, and in front of the background
        self._background = np.zeros(shape, np.float32)
        self._candidate_depth = np.zeros(shape, np.float32)
        self._still_ticks = np.zeros(shape, np.uint8)
        self._estimated_background: Floats | None = None
        self._ticks = 0

    def update(self, depth: Depth, gravity_up: tuple[float, float, float] | None) -> None:
        _thin(np.ascontiguousarray(depth, np.uint16), self._stride, self.metres)
        camera_moved = _share_receded(self.metres, self._background) > _CAMERA_MOVED_SHARE
        if camera_moved or self._ticks % _FLOOR_CHECK_TICKS == 0:
            floor_plane = find_floor_plane(self.metres, self.intrinsics.rays(), gravity_up)
            # A floor that is merely hidden for a while has not moved.
            hidden = floor_plane.height is None and self.floor_plane.height is not None and not camera_moved
            if not hidden and not floor_plane.agrees_with(self.floor_plane):
                self.floor_plane = floor_plane
        self._estimated_background = None
        if camera_moved or self._ticks == 0:
            self._background[:] = self.estimate_background()
        self._ticks += 1
        unproject(self.metres, self.intrinsics, self.floor_plane, self.points, self.solid)
        _find_foreground(self.metres, self._background, self.solid, self.foreground)

    def estimate_background(self) -> Floats:
        """The empty room: a morphological closing of the image, which removes whatever is as narrow as a person."""
        if self._estimated_background is None:
            despeckled = cv2.medianBlur(np.where(self.metres > 0, self.metres, _FAR), 5)
            margin = _WIDEST_BODY.shape[1]  # a side wall goes on beyond the image's edge
            widened = cv2.copyMakeBorder(despeckled, 0, 0, margin, margin, cv2.BORDER_REPLICATE)
            closed = cv2.morphologyEx(widened, cv2.MORPH_CLOSE, _WIDEST_BODY)
            self._estimated_background = np.ascontiguousarray(closed[:, margin:-margin], np.float32)
        return self._estimated_background

    def standing_out(self) -> Mask:
        """Solid pixels in front of the estimated background, whether or not they ever moved."""
        pixels = np.empty_like(self.solid)
        _find_foreground(self.metres, self.estimate_background(), self.solid, pixels)
        return pixels

    def update_background(self, protected: Mask) -> None:
        """Let whatever holds still become background, except the `protected` pixels."""
        _update_background(self.metres, protected, self._background, self._candidate_depth, self._still_ticks)

    def remove_from_background(self, pixels: Mask) -> None:
        """These pixels turned out to be a person."""
        self._background[pixels] = np.maximum(self._background, self.estimate_background())[pixels]
        self.foreground |= pixels

    def locate(self, points: Floats) -> Floats:
        """Positions in the depth image of (..., 3) room points."""
        pixels = self.intrinsics.project(points @ self.floor_plane.axes)
        return np.asarray(pixels / (self.intrinsics.width, self.intrinsics.height), np.float32)


def unproject(metres: Floats, intrinsics: Intrinsics, floor_plane: FloorPlane, points: Floats, solid: Mask) -> None:
    """Fill in each pixel's position in the room, and whether it could belong to a person."""
    height = np.nan if floor_plane.height is None else floor_plane.height
    _unproject(metres, intrinsics.rays(), floor_plane.axes, height, 1 / (intrinsics.fx * intrinsics.fy), points, solid)


@kernel
def _thin(depth: Depth, stride: int, metres: Floats) -> None:
    for row in range(min(metres.shape[0], -(-depth.shape[0] // stride))):
        for column in range(min(metres.shape[1], -(-depth.shape[1] // stride))):
            metres[row, column] = np.float32(depth[row * stride, np.uintp(column * stride)]) * np.float32(0.001)


@kernel
def _unproject(
    metres: Floats, rays: Floats, axes: Floats, height: float, pixel: float, points: Floats, solid: Mask
) -> None:
    for row in range(metres.shape[0]):
        for column in range(metres.shape[1]):
            z = metres[row, column] * rays[row, column, 2]
            solid[row, column] = False
            if z < 0.2 or z > _FAR:
                continue
            x, y = rays[row, column, 0] * z, rays[row, column, 1] * z
            for axis in range(3):
                points[row, column, axis] = axes[axis, 0] * x + axes[axis, 1] * y + axes[axis, 2] * z
            points[row, column, 3] = z * z * pixel
            above_floor = points[row, column, 1] + height
            solid[row, column] = not (above_floor < 0.04 + 0.015 * z or above_floor > 2.7)


@kernel
def _tolerance(metres: float) -> float:
    return 0.04 + 0.008 * metres * metres


@kernel
def _share_receded(metres: Floats, background: Floats) -> float:
    """People only ever come in front of the background. When it recedes, the camera has moved."""
    known = receded = 0
    for row in range(0, metres.shape[0], 4):
        for column in range(0, metres.shape[1], 4):
            if background[row, column] > 0 and metres[row, column] > 0:
                known += 1
                receded += metres[row, column] > background[row, column] + _tolerance(background[row, column])
    return receded / max(known, 100)


@kernel
def _find_foreground(metres: Floats, background: Floats, solid: Mask, foreground: Mask) -> None:
    for row in range(metres.shape[0]):
        for column in range(metres.shape[1]):
            z = metres[row, column]
            foreground[row, column] = solid[row, column] & (z < background[row, column] - _tolerance(z))


@kernel
def _update_background(
    metres: Floats, protected: Mask, background: Floats, candidate_depth: Floats, still_ticks: NDArray[np.uint8]
) -> None:
    for row in range(metres.shape[0]):
        for column in range(metres.shape[1]):
            z = metres[row, column]
            if z == 0:
                continue
            if protected[row, column] or abs(z - candidate_depth[row, column]) > _tolerance(z):
                candidate_depth[row, column], still_ticks[row, column] = z, 0
                continue
            candidate_depth[row, column] += (z - candidate_depth[row, column]) * 0.2
            if still_ticks[row, column] < (_RECEDE_TICKS if z > background[row, column] else _SETTLE_TICKS):
                still_ticks[row, column] += 1
            else:
                background[row, column] = candidate_depth[row, column]
