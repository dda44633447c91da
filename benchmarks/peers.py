"""What a competent user of NumPy, OpenCV and MediaPipe would write in place of actspot."""

from collections import deque
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import stopwatch

from actspot.features import body_grid as grid
from actspot.features.body_grid import CELL_SIZE, CELLS, VIEWS, WINDOWS
from actspot.features.edmm import DENSE_SHARE, PAPER_RADIUS
from actspot.tracking.pose.mediapipe_weights import ensure_pose_model


def bare_loop(video, *paced_seconds, people=1):
    script = Path(__file__).with_name("bare_mediapipe.py")
    return stopwatch.python(script, ensure_pose_model(), video, people, *paced_seconds)


def _opencv_motion(previous, frame, noise, span):
    change = cv2.absdiff(frame, previous)
    moved = (change > noise).view(np.uint8)
    counts = cv2.boxFilter(moved, -1, (span, span), normalize=False, borderType=cv2.BORDER_CONSTANT)
    return change * (moved & (counts > int(DENSE_SHARE * span**2)))


def opencv_edmm(clip):
    total = np.zeros(clip.shape[1:], np.int32)
    for previous, frame in pairwise(clip):
        total += _opencv_motion(previous, frame, 0, 2 * PAPER_RADIUS + 1)
    return total


class OpenCvEdmm:
    def __init__(self, shape, lengths, noise, radius=PAPER_RADIUS):
        self._lengths, self._noise, self._span = lengths, noise, 2 * radius + 1
        self._previous, self._maps = None, deque(maxlen=max(lengths))
        self._sums = np.zeros((len(lengths), *shape), np.int32)

    def push(self, frame):
        motion = _opencv_motion(frame if self._previous is None else self._previous, frame, self._noise, self._span)
        for total, length in zip(self._sums, self._lengths, strict=True):
            total += motion
            if len(self._maps) >= length:
                total -= self._maps[-length]
        self._previous = frame
        self._maps.append(motion)
        return self._sums


class NumPyBodyGrid:
    """Sums in another order, so now and then a value is rounded to the next level."""

    def __init__(self):
        self._centre = None
        self._edmms = [OpenCvEdmm((CELLS, CELLS), WINDOWS, grid.NOISE, radius=1) for _ in range(VIEWS)]

    def push(self, points):
        columns = points.T.copy()
        middle = columns[:3].mean(1) + np.float32([0, grid.HEADROOM, 0])
        self._centre = np.clip(
            middle if self._centre is None else self._centre, middle - grid.SLACK, middle + grid.SLACK
        )
        half = (CELLS - 1) / 2
        cells = half + (columns[:3] - self._centre[:, None]) * np.float32([[1], [-1], [1]]) / CELL_SIZE
        inside = ((cells >= 0) & (cells <= CELLS - 1)).all(0)
        (right, down, near), share = cells[:, inside], columns[3, inside] / CELL_SIZE**2
        front = np.zeros((CELLS, CELLS), np.uint16)
        nearest = (down + 0.5).astype(np.intp) * CELLS + (right + 0.5).astype(np.intp)
        np.maximum.at(front.ravel(), nearest, (128 + (near - half) * CELL_SIZE * 100).astype(np.uint16))
        side, top = (_levels(np.sqrt(_spread(y, x, share)) * 50, np.uint16) for y, x in ((down, near), (near, right)))

        seen = front > 0
        total, count = (
            cv2.boxFilter(
                each, cv2.CV_32F, (2 * grid.RELIEF_RADIUS + 1,) * 2, None, (-1, -1), False, cv2.BORDER_CONSTANT
            )
            for each in (front, seen.view(np.uint8))
        )
        maps = [
            _levels(_spread(down, right, share) * 160),
            _levels(60 + (front - total / np.maximum(count, 1)) * 12) * seen,
        ]
        images = np.maximum(_levels(90 + (front - 128.0) * 2.4), 1) * seen, side, top
        for view, image, edmm in zip((front, side, top), images, self._edmms, strict=True):
            sums = edmm.push(view).astype(np.float32)
            sums[1:] -= sums[:-1].copy()
            maps += [image, *_levels(np.sqrt(sums) * 7)]
        return np.array(maps, np.uint8)


def _spread(y, x, share):
    row, column = y.astype(np.intp), x.astype(np.intp)
    lower, beside = share * (y - np.floor(y)), x - np.floor(x)
    cells, side = row * (CELLS + 1) + column, CELLS + 1
    corners = {
        0: (share - lower) * (1 - beside),
        1: (share - lower) * beside,
        side: lower * (1 - beside),
        side + 1: lower * beside,
    }
    areas = sum(np.bincount(cells + offset, weights, side**2) for offset, weights in corners.items())
    return areas.reshape(side, side)[:CELLS, :CELLS]


def _levels(values, dtype=np.uint8):
    return np.clip(values, 0, 255).astype(dtype)
