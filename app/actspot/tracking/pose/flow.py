"""Sparse optical flow between two grey images."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from actspot.core.arrays import Floats

Grey = NDArray[np.uint8]

_ROUND_TRIP = 0.4  # pixels by which a point that is followed there and back may miss its start


def find_corners(image: Grey, max_count: int, mask: Grey | None = None) -> Floats:
    """(N, 2) points that can be followed."""
    corners = cv2.goodFeaturesToTrack(image, max_count, 0.02, 5, mask=mask, blockSize=5)
    return np.zeros((0, 2), np.float32) if corners is None else np.asarray(corners[:, 0], np.float32)


def follow(before: Grey, after: Grey, points: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """Where the points went, by Lucas-Kanade, and which of them were found."""
    if not len(points):
        return points, np.zeros(0, np.bool_)
    there, found, _ = cv2.calcOpticalFlowPyrLK(before, after, points, np.empty_like(points), winSize=(11, 11))
    back, _, _ = cv2.calcOpticalFlowPyrLK(after, before, there, np.empty_like(points), winSize=(11, 11))
    return np.asarray(there, np.float32), (found[:, 0] > 0) & (np.linalg.norm(back - points, axis=1) < _ROUND_TRIP)


def polygon_mask(shape: tuple[int, ...], polygons: Iterable[Floats]) -> Grey:
    mask = np.zeros(shape, np.uint8)
    for polygon in polygons:
        cv2.fillConvexPoly(mask, np.rint(polygon).astype(np.int32), (1,))
    return mask


def values_at(image: Grey, points: Floats) -> Grey:
    return np.asarray(image[points[:, 1].astype(int), points[:, 0].astype(int)], np.uint8)
