"""The input of Rao et al.'s network: one image of a whole clip's motion, as a first Kinect would have seen it."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from actspot.core.arrays import Floats
from actspot.core.intrinsics import KINECT_V1_FOCAL
from actspot.core.jit import kernel
from actspot.features.edmm import Images, dmm, edmm

SIDE = 112
# The image's reach, in heights of the person at the clip's start. It ends above the feet, where depth flickers.
_HEADROOM, _IMAGE_HEIGHT, _IMAGE_WIDTH = 0.3, 1.2, 1.1
# Grey is the logarithm of motion, in units of the person's distance: that is what an outline adds as it passes a pixel.
_FAINT, _LOG_RANGE = 1 / 30, 6
# The camera of MSR Action3D and UTD-MHAD, and where their performers stand.
_HEIGHT, _WIDTH = 240, 320
_DISTANCE = 2.85  # metres
_MIDDLE_ROW = 135
_DEPTH_STEP = 25  # millimetres: its resolution at that distance, which also hides a finer camera's noise


def motion_image(frames: Images, enhanced: bool, version: int = 2) -> NDArray[np.uint8]:
    """The EDMM or DMM of (T, H, W) depth without its background, as a (SIDE, SIDE) image.

    Version 1, which stored models expect, is stretched to the box of all motion, and scaled to its peak.
    """
    left, top, width, height = cv2.boundingRect(np.asarray(frames.any(0), np.uint8))
    if not width:
        return np.zeros((SIDE, SIDE), np.uint8)
    frames = frames[:, top : top + height, left : left + width]
    motion = (edmm if enhanced else dmm)(frames).astype(np.float32)
    if version > 1:
        motion = _around_the_person(motion, next(frame for frame in frames if frame.any()))
    image = cv2.resize(motion, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    white = _LOG_RANGE if version > 1 else max(float(image.max()), 1)
    return np.asarray(np.minimum(np.rint(image * (255 / white)), 255), np.uint8)


def _around_the_person(motion: Floats, first: Images) -> Floats:
    """On a logarithmic scale, at twice the image's size, with each part of any body in about the same place."""
    rows, columns = np.nonzero(first)
    height, side = max(int(np.ptp(rows)), 1), 2 * SIDE
    across, down = side / (_IMAGE_WIDTH * height), side / (_IMAGE_HEIGHT * height)
    matrix = [[across, 0, SIDE - np.median(columns) * across], [0, down, (_HEADROOM * height - rows[0]) * down]]
    levels = np.log1p(motion / np.float32(_FAINT * np.median(first[rows, columns])))
    return np.asarray(cv2.warpAffine(levels, np.array(matrix), (side, side)), np.float32)


def refilmed(silhouettes: Sequence[Floats]) -> Images:
    """A person's (N, 4) points at each tick as frames like the data sets': mirrored, level, and from their distance."""
    centre = np.array([points[:, :3].mean(0) for points in silhouettes], np.float32).mean(0)
    frames = np.zeros((len(silhouettes), _HEIGHT, _WIDTH), np.uint16)
    for frame, points in zip(frames, silhouettes, strict=True):
        _draw(frame, points, centre)
    return frames


@kernel
def _draw(frame: Images, points: Floats, centre: Floats) -> None:
    for index in range(len(points)):
        distance = _DISTANCE - (points[index, 2] - centre[2])
        if distance < 0.5:
            continue
        scale = KINECT_V1_FOCAL / distance
        x = _WIDTH / 2 - (points[index, 0] - centre[0]) * scale
        y = _MIDDLE_ROW - (points[index, 1] - centre[1]) * scale
        reach = 0.6 * np.sqrt(points[index, 3]) * scale + 0.2  # neighbours overlap, so that no gap opens between them
        depth = np.uint16(round(distance * 1000 / _DEPTH_STEP) * _DEPTH_STEP)
        for row in range(max(round(y - reach), 0), min(round(y + reach), _HEIGHT)):
            for column in range(max(round(x - reach), 0), min(round(x + reach), _WIDTH)):
                if frame[row, column] == 0 or depth < frame[row, column]:
                    frame[row, column] = depth
