"""A body as a smooth surface, built from its joints or from its depth."""

from dataclasses import dataclass

import cv2
import numpy as np

from actspot.core.arrays import Floats
from actspot.core.records import Depth
from actspot.core.skeleton import ANKLES, ELBOWS, HEAD, HIPS, KNEES, SHOULDERS, WRISTS
from actspot.kiosk.screen.raster import Pixels, add_limb, draw_body, shade

_CELLS_A_METRE = 140
_MARGIN = 0.26  # metres from a joint, within which all of its flesh lies
_FILLET, _LINE_SPACING = 0.035, 0.03  # metres
_ROUNDNESS = 0.085  # metres from a silhouette's edge, over which it curves away
_OFF_SCREEN = 200  # pixels beyond the frame, past which nothing is worked out


@dataclass(frozen=True)
class HeightField:
    """A body on a grid of square cells, whose corner is at `left` and `top` in the frame."""

    left: int
    top: int
    cell: int  # pixels
    distance: Floats  # in cells, to the outline: negative inside
    height: Floats  # in cells, towards the viewer

    def draw(
        self, frame: Pixels, colors: Floats, metre: float, opacity: float, seconds: float, bottom: float = np.inf
    ) -> None:
        """`colors` are the upper, the lower and the rim's. It fades out at `bottom`, where the camera's view ends."""
        rows = self.top + self.cell * np.arange(len(self.distance))
        opacities = (opacity * np.clip((bottom - rows) / (0.12 * metre), 0, 1)).astype(np.float32)
        shaded = shade(self.distance, self.height, colors[0], colors[1], colors[2])
        spacing = max(_LINE_SPACING * metre, 7) / self.cell
        phase = seconds * 0.8 + self.top / self.cell / spacing
        draw_body(frame, self.left, self.top, self.cell, self.distance, self.height, shaded, opacities, spacing, phase)


def surface_of_joints(joints: Floats, metre: float, size: tuple[int, int]) -> HeightField:
    """`joints` are (13, 3) pixels, with z towards the viewer, and `metre` is pixels too. `size` is the frame's."""
    (left, top), cell, shape = _grid(joints[:, :2].min(0), joints[:, :2].max(0), metre, size)
    distance, height = np.full(shape, 99, np.float32), np.full(shape, -999, np.float32)
    for limb in _limbs((joints - (left, top, 0)) / metre):
        ends = np.array([(*point, radius) for point, radius in limb], np.float32) * np.float32(metre / cell)
        add_limb(distance, height, np.stack([ends[:-1], ends[1:]], 1), _FILLET * metre / cell)
    return HeightField(left, top, cell, distance, height)


def depth_fields(depth: Depth, metre: float) -> Floats:
    """The signed distance and the height of one person's depth, as two channels in pixels of that image.

    A sensor's outline is ragged and has holes, and its depth is noisy, so both are smoothed. `metre` is in pixels.
    """
    inside = (depth > 0).astype(np.uint8)
    fields = np.full((*depth.shape, 2), (0.1 * metre, -0.1 * metre), np.float32)
    left, top, width, height = cv2.boundingRect(inside)
    if not width:
        return fields
    margin = round(0.1 * metre) + 2
    window = np.s_[max(top - margin, 0) : top + height + margin, max(left - margin, 0) : left + width + margin]
    depth, measured = depth[window], inside[window].astype(np.float32)
    solid = cv2.morphologyEx(inside[window], cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    contours, _ = cv2.findContours(solid, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    for contour in contours:
        if abs(area := cv2.contourArea(contour, oriented=True)) < (0.09 * metre) ** 2:  # a hole, or a speck
            cv2.drawContours(solid, [contour], 0, (int(area > 0),), cv2.FILLED)
    outside, within = (cv2.distanceTransform(mask, cv2.DIST_L2, 5) for mask in (1 - solid, solid))
    blur = max(0.018 * metre, 1.25)
    distance = cv2.GaussianBlur(np.minimum(outside, margin) - np.minimum(within, 9 * margin), (0, 0), blur) + 0.2 * blur
    nearness = np.tanh((np.float32(np.median(depth[depth > 0])) - depth) / 220) * measured * np.float32(0.2 * metre)
    weights = cv2.GaussianBlur(measured, (0, 0), 1.15 * blur)
    nearness = cv2.GaussianBlur(nearness, (0, 0), 1.15 * blur) / (weights + 1e-3)
    radius = _ROUNDNESS * metre
    rounding = radius * np.sqrt(1 - np.clip(1 + distance / radius, 0, 1) ** 2) - 2.5 * np.maximum(distance, 0)
    fields[window] = np.dstack([distance, 0.7 * cv2.GaussianBlur(rounding, (0, 0), 0.7 * blur) + 0.9 * nearness])
    return fields


def surface_of_depth(fields: Floats, corner: Floats, zoom: float, metre: float, size: tuple[int, int]) -> HeightField:
    """`depth_fields`, mirrored and enlarged by `zoom`, with the image's top left on the screen at `corner`."""
    mirrored = cv2.flip(fields, 1)
    x, y, width, height = cv2.boundingRect((mirrored[..., 0] < 0).view(np.uint8))
    low = corner + np.multiply((x, y), zoom) + 0.8 * _MARGIN * metre
    (left, top), cell, shape = _grid(
        low, corner + np.multiply((x + width, y + height), zoom) - 0.8 * _MARGIN * metre, metre, size
    )
    offset = (corner - (left, top) + zoom / 2) / cell
    placing = np.array([(zoom / cell, 0, offset[0]), (0, zoom / cell, offset[1])])
    border = (0.1 * metre / zoom, -0.1 * metre / zoom)
    cells = cv2.GaussianBlur(
        cv2.warpAffine(mirrored, placing, shape[::-1], borderValue=border), (5, 5), 0.45 * zoom / cell
    )
    distance, heights = (np.ascontiguousarray(cells[..., channel] * np.float32(zoom / cell)) for channel in range(2))
    return HeightField(left, top, cell, distance, heights)


def _grid(low: Floats, high: Floats, metre: float, size: tuple[int, int]) -> tuple[list[int], int, tuple[int, int]]:
    """The corner, the cell's side and the shape of a grid round these points. Cells stay put as the points move."""
    cell = next((side for side in (2, 3, 4, 5, 6) if metre <= side * _CELLS_A_METRE), 8)
    low = np.clip(low - _MARGIN * metre, -_OFF_SCREEN, size) // cell
    high = np.clip(high + _MARGIN * metre, 0, np.add(size, _OFF_SCREEN)) // cell
    columns, rows = np.maximum(high - low + 2, 3).astype(int).tolist()
    return (low * cell).astype(int).tolist(), cell, (rows, columns)


def _limbs(joints: Floats) -> list[list[tuple[Floats, float]]]:
    """An adult's flesh round these joints: for each part a chain of points, each with a radius. All is in metres."""
    chest, pelvis = joints[SHOULDERS].mean(0), joints[HIPS].mean(0)
    up = _unit(chest - pelvis)
    head = joints[HEAD] + 0.25 * (chest + up * ((joints[HEAD] - chest) @ up) - joints[HEAD])  # the joint is the nose
    nod = _unit(head - chest + 0.2 * up)
    parts = [
        [
            (chest - 0.07 * up, 0.105),
            (_mix(chest, pelvis, 0.3), 0.12),
            (_mix(chest, pelvis, 0.62), 0.1),
            (pelvis, 0.11),
        ],
        [(chest, 0.05), (head - 0.04 * nod, 0.04)],
        [(head - 0.04 * nod, 0.066), (head + 0.035 * nod, 0.088)],
    ]
    sides = list(zip(*(joints[pair] for pair in (SHOULDERS, ELBOWS, WRISTS, HIPS, KNEES, ANKLES)), strict=True))
    for shoulder, _, _, hip, knee, ankle in sides:
        flank = _mix(_mix(chest, pelvis, 0.6), _mix(shoulder, hip, 0.6), 0.4)
        parts.append([(chest + 0.015 * up, 0.04), (_mix(chest, shoulder, 0.8), 0.045)])
        parts.append([(_mix(chest, shoulder, 0.5) - 0.08 * up, 0.078), (flank, 0.074), (_mix(pelvis, hip, 0.5), 0.08)])
        toe = ankle + 0.06 * _unit(ankle - knee) + 0.3 * (hip - pelvis) + (0, 0, 0.05)
        calf = _mix(knee, ankle, 0.3)
        parts.append(
            [
                (_mix(pelvis, hip, 0.62), 0.082),
                (_mix(hip, knee, 0.35), 0.075),
                (knee, 0.05),
                (calf, 0.054),
                (ankle, 0.029),
                (toe, 0.036),
            ]
        )
    for shoulder, elbow, hand, *_ in sides:
        reach = _unit(hand - elbow)
        arm = [(_mix(chest, shoulder, 0.92), 0.054), (elbow, 0.037), (_mix(elbow, hand, 0.22), 0.04)]
        parts.append([*arm, (_mix(elbow, hand, 0.8), 0.023), (hand, 0.037), (hand + 0.07 * reach, 0.02)])
    return parts


def _mix(one: Floats, other: Floats, share: float) -> Floats:
    return one + np.float32(share) * (other - one)


def _unit(vector: Floats) -> Floats:
    return vector / np.float32(np.sqrt(vector @ vector) + 1e-6)
