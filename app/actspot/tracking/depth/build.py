"""A person's build, from their silhouette: their height, and their width at several heights."""

import numpy as np

from actspot.core.arrays import Floats
from actspot.core.jit import kernel
from actspot.tracking.appearance import median_appearance
from actspot.tracking.depth.scene import DepthScene
from actspot.tracking.depth.tracker import Silhouette

_ROW, _ROWS = 0.01, 240  # metres, and how many
_CROWN_AREAS = (0.002, 0.014)  # square metres from the top of the head, whose mean height is taken. Above it is noise
_CROWN = 0.03  # metres from there to the top
_HEAD_REACH, _CHEST_REACH = 0.14, 0.17  # metres beside the body's axis and in front of it, beyond which there are arms
# The head, the chest, the upper and lower thighs and the calves, as shares of the height. Arms hang beside the rest.
_BANDS = np.array([(0.89, 1.0), (0.77, 0.82), (0.36, 0.43), (0.28, 0.36), (0.1, 0.2)])
_HEIGHT, _HEAD, _CHEST, _THIGHS = range(4)
_MIN_HEIGHT, _HEAD_WIDTHS = 0.9, (0.1, 0.24)  # metres
_RAISED_AREA = 0.004  # square metres of arm, out from the body
_MAX_LEAN = 0.2  # metres between the head and the knees, seen from above
_MAX_LEG_DEPTH = 0.08  # metres of spread towards the camera. With more, they sit, squat or stride
_MAX_TURN = 0.4  # radians by which the legs face away from the line of sight
_SIDE_ON = 0.135  # of the height: thighs that are narrower hide each other

_SPREADS = np.array([0.014, 0.017, 0.03, 0.017, 0.02, 0.022], np.float32)  # metres, between sights of one person
_EVIDENCE = np.array([2.0, 0.5, 0.6, 0.7, 0.5, 0.7], np.float32)  # log likelihood ratios, where a measure agrees
_MAX_PENALTY = np.array([12, 1.5, 1.2, 3, 2.5, 3], np.float32)  # where it does not. Arms come and go beside the chest
_EVIDENCE_NEEDED, _EVIDENCE_PER_COST = 1.0, 3.0


def describe_build(silhouette: Silhouette, scene: DepthScene) -> Floats | None:
    """The height, and then the widths, in metres. None unless they stand with their head in view.

    The widths are NaN unless they face the camera or away from it.
    """
    mask, floor = silhouette.mask, scene.floor_plane
    if floor.height is None or mask[:2].any() or mask[:, :2].any() or mask[:, -2:].any():
        return None
    build = _measure(silhouette.points, silhouette.centre, floor.height, floor.axes)
    return build if build[_HEIGHT] > _MIN_HEIGHT else None


def build_cost(build: Floats, exemplars: Floats) -> float:
    """Against what one person has looked like. Below 1, it is probably that person."""
    evidence = _EVIDENCE - np.minimum(((build - median_appearance(exemplars)) / _SPREADS) ** 2 / 2, _MAX_PENALTY)
    return 1 - (float(np.nansum(evidence)) - _EVIDENCE_NEEDED) / _EVIDENCE_PER_COST


@kernel
def _measure(points: Floats, centre: Floats, floor: float, axes: Floats) -> Floats:
    """The build, with a height of 0 unless they stand."""
    build = np.zeros(1 + len(_BANDS), np.float32)
    height, head_x, head_z = _crown(points, centre, floor)
    raised, legs = 0.0, np.zeros(6)  # the arms' area; and that of the legs, with its moments
    for index in range(len(points)):
        x, y, z = points[index, 0] - centre[0], points[index, 1] + floor, points[index, 2] - centre[2]
        area = points[index, 3]
        # To a camera that looks down, an upright body is foreshortened.
        along_view = axes[0, 2] * points[index, 0] + axes[1, 2] * points[index, 1] + axes[2, 2] * points[index, 2]
        wide = np.sqrt(area)
        tall = wide * along_view / max(-points[index, 2], 0.2)
        for band in range(len(_BANDS)):
            low, high = _BANDS[band, 0] * height, _BANDS[band, 1] * height
            overlap = min(y + tall / 2, high) - max(y - tall / 2, low)
            if overlap > 0 and (band + 1 != _HEAD or abs(x - head_x) < _HEAD_REACH):
                build[band + 1] += wide * overlap / (high - low)
        if y > 0.6 * height and (z > _CHEST_REACH or abs(x) > 0.2 * height):
            raised += area
        if 0.2 * height < y < 0.43 * height:
            for moment, value in enumerate((np.float32(1), x, z, x * x, x * z, z * z)):
                legs[moment] += area * value
    _, x, z, xx, xz, zz = legs / legs[0]
    stands = zz - z * z < _MAX_LEG_DEPTH**2 and np.hypot(head_x - x, head_z - z) < _MAX_LEAN
    if stands and _HEAD_WIDTHS[0] < build[_HEAD] < _HEAD_WIDTHS[1]:
        build[_HEIGHT] = height
    if raised > _RAISED_AREA:
        build[_CHEST] = np.nan
    turn = np.arctan2(xz - x * z, xx - x * x) - np.arctan2(centre[0], -centre[2])
    if build[_THIGHS] < _SIDE_ON * height or abs(turn) > _MAX_TURN:
        build[_HEAD:] = np.nan
    return build


@kernel
def _crown(points: Floats, centre: Floats, floor: float) -> tuple[float, float, float]:
    """The height of the top of the head, and its x and z from the body's axis."""
    rows = np.zeros((_ROWS, 3))  # area, and its moments
    for index in range(len(points)):
        x, z = points[index, 0] - centre[0], points[index, 2] - centre[2]
        row, area = int((points[index, 1] + floor) / _ROW), points[index, 3]
        if 0 <= row < _ROWS and abs(x) < _HEAD_REACH:
            rows[row, 0] += area
            rows[row, 1] += area * x
            rows[row, 2] += area * z
    above = height = x = z = 0.0
    for row in range(_ROWS - 1, -1, -1):
        area = min(above + rows[row, 0], _CROWN_AREAS[1]) - max(above, _CROWN_AREAS[0])
        above += rows[row, 0]
        if area > 0:
            share = area / (_CROWN_AREAS[1] - _CROWN_AREAS[0])
            height += share * (row + 0.5) * _ROW
            x, z = x + share * rows[row, 1] / rows[row, 0], z + share * rows[row, 2] / rows[row, 0]
    return height + _CROWN, x, z
