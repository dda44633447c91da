"""Square regions of interest in a colour image, and the pose that an estimator finds in one."""

from collections.abc import Iterable
from math import ceil
from typing import NamedTuple

import cv2
import numpy as np

from actspot.core.arrays import Floats
from actspot.core.records import Color, Landmarks
from actspot.core.skeleton import MIN_VISIBILITY
from actspot.tracking.pose.backend import PoseEstimator

_CROP = 384  # pixels: MediaPipe's networks take 224 and 256, of a part of this
# Two eyes, the nostrils and a mouth: each one's centre from the nose, and its radii, in widths of the face.
_FACE_MARKS = np.array(
    [(-0.22, -0.22, 0.11, 0.06), (0.22, -0.22, 0.11, 0.06), (0, 0.06, 0.08, 0.03), (0, 0.26, 0.16, 0.04)]
)
_MARGIN = 0.01  # of the image


class Roi(NamedTuple):
    """A square in pixels, which may reach outside the image."""

    x: float
    y: float
    side: float

    @classmethod
    def covering(cls, image: Color) -> "Roi":
        height, width = image.shape[:2]
        return cls(width / 2, height / 2, max(width, height))

    @property
    def corner(self) -> Floats:
        return np.array([self.x, self.y], np.float32) - self.side / 2

    def crop(self, image: Color, size: int) -> Color:
        transform = np.c_[np.eye(2), -self.corner] * (size / self.side)
        return np.asarray(cv2.warpAffine(image, transform, (size, size)), np.uint8)

    def quick_crop(self, image: Color, size: int) -> tuple[Color, Floats]:
        """Twice as fast as `crop`, but up to half a pixel off. So it comes with its true top left corner."""
        zoom, crop = size / self.side, np.zeros((size, size, 3), np.uint8)
        left, top = (round(edge - self.side / 2) for edge in self[:2])
        column, row = round(max(-left, 0) * zoom), round(max(-top, 0) * zoom)  # where the image begins in the crop
        right, bottom = (max(ceil(edge + self.side) + 1, 0) for edge in (left, top))
        left, top = max(left, 0), max(top, 0)
        part = image[top:bottom, left:right]
        if min(part.shape[:2]) * zoom >= 1 and max(row, column) < size:
            part = np.asarray(cv2.resize(part, None, fx=zoom, fy=zoom), np.uint8)[: size - row, : size - column]
            crop[row : row + part.shape[0], column : column + part.shape[1]] = part
        return crop, np.array([left - column / zoom, top - row / zoom], np.float32)

    def thumbnail(self, image: Color) -> Color:
        """Small enough to average out a camera's noise, and large enough to show a hand."""
        return np.asarray(cv2.resize(self.quick_crop(image, 192)[0], (64, 64), interpolation=cv2.INTER_AREA), np.uint8)


def find_pose(
    estimator: PoseEstimator,
    image: Color,
    roi: Roi,
    hidden: Iterable[Floats] = (),
    *,
    mirror: bool = False,
    quarter_turns: int = 0,
    face: Roi | None = None,
) -> Landmarks | None:
    """The person in the region, once the `hidden` polygons are painted over, or in its mirror image.

    Detectors expect people upright: `quarter_turns` rotates the region, for someone who is lying. They tell front
    from back by the face: a plain one is drawn in `face`, for someone whose own is blurred or covered.
    """
    (crop, corner), zoom = roi.quick_crop(image, _CROP), _CROP / roi.side
    for polygon in hidden:
        cv2.fillConvexPoly(crop, np.rint((polygon - corner) * zoom).astype(np.int32), (110, 110, 110))
    if face:
        for x, y, across, down in _FACE_MARKS * face.side * zoom:
            centre = np.rint(((face[:2] - corner) * zoom + (x, y)) * 4).astype(int).tolist()
            cv2.ellipse(crop, centre, (round(across * 4), round(down * 4)), 0, 0, 360, (60, 35, 30), -1, cv2.LINE_AA, 2)
    crop = np.ascontiguousarray(np.rot90(crop, quarter_turns))
    marks = estimator.estimate(np.asarray(cv2.flip(crop, 1), np.uint8) if mirror else crop)
    if marks is None:
        return None
    if mirror:
        marks[:, 0] = 1 - marks[:, 0]
    for _ in range(quarter_turns % 4):
        marks[:, :2] = np.c_[1 - marks[:, 1], marks[:, 0]]
    pixels = (corner + marks[:, :2] * roi.side).astype(np.float32)
    inside = (np.abs(pixels / image.shape[1::-1] - 0.5) < 0.5 + _MARGIN).all(1)
    return Landmarks(pixels, inside & (marks[:, 2] > MIN_VISIBILITY))
