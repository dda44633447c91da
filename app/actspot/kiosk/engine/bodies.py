"""Brings what is known of people into the one image that the kiosk shows."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from actspot.core.arrays import Floats
from actspot.core.intrinsics import Intrinsics
from actspot.core.records import Box, Color, Frame, FrameResult, Person, Pose
from actspot.core.skeleton import ANKLES, HIPS, SHOULDERS, WRISTS
from actspot.features.body_grid import CELL_SIZE, CELLS
from actspot.kiosk.engine.view import KioskBody
from actspot.render.depth_colors import colorize_depth
from actspot.sources.base import SourceInfo

_TRAIL_TICKS = 14
_LEAST_TRAIL = 0.25  # trunk lengths
_GRID_LIFT = 0.15  # metres from a body's middle up to the middle of its EDMM
_LONGEST_SIDE = 1280  # pixels of an image that is sent to the screen
_DEPTH_SIDE = 320  # depth is only a dim backdrop


class BodyProjector:
    """Shows colour where there is some. With `privacy` it gives out no image, and prefers silhouettes."""

    def __init__(self, info: SourceInfo, privacy: bool, uses_depth: bool) -> None:
        self.in_depth = bool(info.depth and uses_depth and (privacy or not info.color))
        stream = info.depth if self.in_depth else info.color
        assert stream
        self.aspect = stream.width / stream.height
        self._privacy = privacy
        self._paths: dict[int, deque[Pose]] = {}
        self._bodies: tuple[KioskBody, ...] = ()
        self._intrinsics: Intrinsics | None = None
        self._image: Color | None = None

    def bodies(self, result: FrameResult) -> tuple[KioskBody, ...]:
        if result.fresh:
            self._intrinsics = result.frame.intrinsics or self._intrinsics
            seen = [(p, pose) for p in result.people if (pose := p.depth_pose if self.in_depth else p.pose)]
            self._paths = {p.id: self._paths.get(p.id) or deque(maxlen=_TRAIL_TICKS) for p, _ in seen}
            self._bodies = tuple(self._body(person, pose) for person, pose in seen)
        return self._bodies

    def image(self, frame: Frame) -> Color | None:
        """The last good one, if this frame has none."""
        if self._privacy:
            return None
        if self.in_depth and frame.depth is not None:
            stride = max(max(frame.depth.shape) // _DEPTH_SIDE, 1)
            self._image = colorize_depth(np.asarray(cv2.medianBlur(frame.depth[::stride, ::stride], 3), np.uint16))
        elif not self.in_depth and frame.color is not None:
            zoom = _LONGEST_SIDE / max(frame.color.shape)
            small = cv2.resize(frame.color, None, fx=zoom, fy=zoom) if zoom < 1 else frame.color
            self._image = np.asarray(small, np.uint8)
        return self._image

    def _body(self, person: Person, pose: Pose) -> KioskBody:
        path = self._paths[person.id]
        path.append(pose)
        trails = _trails(path)
        body = KioskBody(person.id, person.box, pose, person.attended, person.distance, person.action, trails=trails)
        if person.silhouette is None or person.edmm is None or not (self._intrinsics and person.depth_pose):
            return body
        mask = person.silhouette
        cells, size = np.argwhere(mask)[:, ::-1], np.array(mask.shape[::-1])
        metre = np.array(
            [self._intrinsics.fx / self._intrinsics.width, self._intrinsics.fy / self._intrinsics.height]
        ) / (person.distance or 1)
        middle = cells.mean(0) / size - (0, _GRID_LIFT * metre[1])
        corners = middle + np.outer((-0.5, 0.5), metre * CELLS * CELL_SIZE)
        if self.in_depth:
            body = replace(body, silhouette=mask, box=_box(np.array([cells.min(0), cells.max(0) + 1]) / size))
        else:  # no source says how its colour lines up with its depth, but the trunk is known in both
            (start, height), (target, wanted) = _trunk(person.depth_pose), _trunk(pose)
            stretch = (self._intrinsics.width / self._intrinsics.height / self.aspect, 1)
            corners = target + (corners - start) * stretch * np.clip(wanted / height, 0.4, 2.5)
        return replace(body, glow=(person.edmm[0], _box(corners)))


def _trails(path: Sequence[Pose]) -> tuple[Floats, ...]:
    """Of the limbs that moved. They travel with the body, so that walking leaves none."""
    points, visible = np.array([pose.points for pose in path]), np.array([pose.visible for pose in path])
    sway = points[:, SHOULDERS, 0].mean(1, keepdims=True)
    points[..., 0] += sway[-1] - sway
    least = _LEAST_TRAIL * _trunk(path[-1])[1]
    trails = (points[visible[:, joint], joint] for joint in WRISTS + ANKLES if visible[-1, joint])
    return tuple(_rounded(trail) for trail in trails if np.ptp(trail, axis=0).max() > least)


def _rounded(path: Floats) -> Floats:
    """Chaikin's corner cutting."""
    cuts = np.stack([0.75 * path[:-1] + 0.25 * path[1:], 0.25 * path[:-1] + 0.75 * path[1:]], 1)
    return np.concatenate([cuts.reshape(-1, 2), path[-1:]])


def _trunk(pose: Pose) -> tuple[Floats, float]:
    shoulders, hips = pose.points[SHOULDERS].mean(0), pose.points[HIPS].mean(0)
    return (shoulders + hips) / 2, max(float(abs(hips[1] - shoulders[1])), 0.01)


def _box(corners: Floats) -> Box:
    return Box(*map(float, corners.ravel()))
