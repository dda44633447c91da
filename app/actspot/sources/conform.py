"""Keeps a source's promise that every image has the size in its `info`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from actspot.core.intrinsics import Intrinsics
from actspot.core.records import Depth, Frame
from actspot.sources.base import SourceInfo, StreamInfo
from actspot.sources.notices import DAMAGED, SourceNotices
from actspot.sources.orientation import Pixel

_BLANK = "the depth pictures are blank: the sensor is covered, or nothing is within its range"
_BLANK_AT_START = 15  # images that a sensor may take to settle


def conform(frame: Frame, info: SourceInfo, notices: SourceNotices) -> Frame:
    """The frame, with a notice for a damaged image, and with an image of another size scaled to fit."""
    depth, color = frame.load_depth, frame.load_color
    return replace(
        frame,
        load_depth=partial(_load_depth, depth, info.depth, notices) if depth and info.depth else None,
        load_color=partial(_load, color, info.color, notices) if color and info.color else None,
        intrinsics=_fit_intrinsics(frame.intrinsics, info.depth) if frame.intrinsics and info.depth else None,
    )


def _placement(width: int, height: int, stream: StreamInfo) -> tuple[int, int, int, int]:
    """Left, top, width and height of the largest undistorted copy that fits, centred."""
    scale = min(stream.width / width, stream.height / height)
    width, height = max(round(width * scale), 1), max(round(height * scale), 1)
    return (stream.width - width) // 2, (stream.height - height) // 2, width, height


def _load_depth(load: Callable[[], Depth | None], stream: StreamInfo, notices: SourceNotices) -> Depth | None:
    if (depth := _load(load, stream, notices)) is not None:
        notices.warn_if_persistent(_BLANK, not (depth[len(depth) // 2].any() or depth.any()), _BLANK_AT_START)
    return depth


def _load(
    load: Callable[[], NDArray[Pixel] | None], stream: StreamInfo, notices: SourceNotices
) -> NDArray[Pixel] | None:
    image = load()
    if image is None:
        notices.warn(DAMAGED)
        return None
    if image.shape[:2] == (stream.height, stream.width):
        return image
    notices.warn(f"the picture size changes midway; pictures are scaled to {stream.width}x{stream.height}")
    return _fit_image(image, stream)


def _fit_image(image: NDArray[Pixel], stream: StreamInfo) -> NDArray[Pixel]:
    left, top, width, height = _placement(image.shape[1], image.shape[0], stream)
    rows, columns = _nearest(image.shape[0], height), _nearest(image.shape[1], width)
    fitted = np.zeros((stream.height, stream.width, *image.shape[2:]), image.dtype)
    fitted[top : top + height, left : left + width] = image.take(rows, 0).take(columns, 1)
    return fitted


def _nearest(old: int, new: int) -> NDArray[np.intp]:
    """Nearest neighbours, because a blend of two depths lies on neither surface."""
    return ((np.arange(new) + 0.5) * old / new).astype(np.intp)


def _fit_intrinsics(intrinsics: Intrinsics, stream: StreamInfo) -> Intrinsics:
    if (intrinsics.width, intrinsics.height) == (stream.width, stream.height):
        return intrinsics
    left, top, width, height = _placement(intrinsics.width, intrinsics.height, stream)
    sx, sy = width / intrinsics.width, height / intrinsics.height
    cx, cy = left + (intrinsics.cx + 0.5) * sx - 0.5, top + (intrinsics.cy + 0.5) * sy - 0.5
    return Intrinsics(
        stream.width, stream.height, intrinsics.fx * sx, intrinsics.fy * sy, cx, cy, intrinsics.distortion
    )
