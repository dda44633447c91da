"""A person's build, from their silhouette: their height, and their width at three heights."""

import numpy as np

from actspot.core.arrays import Floats
from actspot.core.jit import kernel
from actspot.tracking.depth.scene import DepthScene
from actspot.tracking.depth.tracker import Silhouette

_ROW = 0.01  # metres
_ROWS = 240
_CROWN_AREA = 0.008  # square metres at the top of the head that are left out, as hair and noise
# The head, the shoulders and the thighs.
_BANDS = np.array([(0.0, 0.12), (0.22, 0.32), (0.95, 1.15)])  # metres below that, for a height of 1.7 m
_SPREADS = np.array([0.025, 0.04, 0.08, 0.035], np.float32)  # metres by which one person's measures may differ
_WEIGHTS = np.array([0.65, 0.05, 0.05, 0.25], np.float32)  # arms come and go beside the head and shoulders
_MAX_LEAN = 0.2  # metres between the head and the knees, seen from above
_MAX_LEG_DEPTH = 0.08  # metres of spread towards the camera. With more, they sit, squat or stride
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
    return np.asarray(np.minimum(np.abs(others - one) / _SPREADS, (np.inf, 2, 2, 2)) @ _WEIGHTS, np.float32)


@kernel
def _measure(points: Floats, centre: Floats, floor: float) -> tuple[Floats, float]:
    """The build, and how far they lean."""
    rows = np.zeros((_ROWS, 4))  # area, and its moments about the axis
    for index in range(len(points)):
        row, area = int((points[index, 1] + floor) / _ROW), points[index, 3]
        if 0 <= row < _ROWS:
            rows[row, 0] += area
            rows[row, 1] += area * (points[index, 0] - centre[0])
            rows[row, 2] += area * (points[index, 2] - centre[2])
            rows[row, 3] += area * (points[index, 2] - centre[2]) ** 2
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
    knees = rows[int(0.2 * top) : int(0.45 * top)].sum(0)
    if not area * knees[0] > 0 or knees[3] / knees[0] - (knees[2] / knees[0]) ** 2 > _MAX_LEG_DEPTH**2:
        return build, np.inf
    return build, float(np.hypot(across / area - knees[1] / knees[0], along / area - knees[2] / knees[0]))
