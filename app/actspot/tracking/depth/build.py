"""A person's build, from their silhouette: their height, and their width at four heights."""

import numpy as np

from actspot.core.arrays import Floats
from actspot.core.jit import kernel
from actspot.tracking.depth.scene import DepthScene
from actspot.tracking.depth.tracker import Silhouette

_ROW = 0.01  # metres
_ROWS = 240
_CROWN_AREA = 0.008  # square metres at the top of the head that are left out, as hair and noise
_BANDS = np.array([(0.0, 0.12), (0.22, 0.32), (0.35, 0.5), (0.95, 1.15)])  # metres below that, for a height of 1.7 m
_SPREADS = np.array([0.018, 0.03, 0.04, 0.05, 0.04], np.float32)  # metres by which one person's measures vary
_MAX_LEAN = 0.2  # metres between the head and the body's axis, seen from above
_HEAD_WIDTHS = (0.08, 0.24)


def describe_build(silhouette: Silhouette, scene: DepthScene) -> Floats | None:
    """In metres. None unless they stand, with their head in view and their hands down."""
    mask, floor = silhouette.mask, scene.floor_plane.height
    if floor is None or mask[:2].any() or mask[:, :2].any() or mask[:, -2:].any():
        return None
    build, lean = _measure(silhouette.points, silhouette.centre, floor)
    stands = build[0] > 0.9 and lean < _MAX_LEAN and _HEAD_WIDTHS[0] < build[1] < _HEAD_WIDTHS[1]
    return build if stands and build[2] > 1.4 * build[1] else None


def build_distances(one: Floats, others: Floats) -> Floats:
    """To each of several builds. Below 1, it is probably the same person."""
    gaps = np.abs(others - one) / _SPREADS
    return np.asarray(0.55 * gaps[:, 0] + 0.45 * np.minimum(gaps[:, 1:], 2).mean(1), np.float32)


@kernel
def _measure(points: Floats, centre: Floats, floor: float) -> tuple[Floats, float]:
    rows = np.zeros((_ROWS, 3))  # area, and its moments about the axis
    for index in range(len(points)):
        row, area = int((points[index, 1] + floor) / _ROW), points[index, 3]
        if 0 <= row < _ROWS:
            rows[row, 0] += area
            rows[row, 1] += area * (points[index, 0] - centre[0])
            rows[row, 2] += area * (points[index, 2] - centre[2])
    top, area, across, along = _ROWS, 0.0, 0.0, 0.0
    while top > 0 and area < _CROWN_AREA:
        top -= 1
        area, across, along = area + rows[top, 0], across + rows[top, 1], along + rows[top, 2]
    build = np.zeros(1 + len(_BANDS), np.float32)
    build[0] = top * _ROW + (area - _CROWN_AREA) / _HEAD_WIDTHS[1]
    for band in range(len(_BANDS)):
        high, low = int(top * (1 - _BANDS[band, 0] / 1.7)), int(top * (1 - _BANDS[band, 1] / 1.7))
        for row in range(low, high):
            build[band + 1] += rows[row, 0] / ((high - low) * _ROW)
    return build, float(np.hypot(across, along) / max(area, 1e-6))
