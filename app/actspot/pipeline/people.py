"""Where a followed person is in the images, for overlays, events and the interaction zone."""

from collections.abc import Iterable
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from actspot.core.arrays import Floats
from actspot.core.intrinsics import ColorCamera, Intrinsics
from actspot.core.jit import kernel
from actspot.core.options import PipelineOptions
from actspot.core.records import Box, Person, Pose
from actspot.core.skeleton import SHOULDERS
from actspot.recognition.person import PersonRecogniser
from actspot.sources.base import StreamInfo
from actspot.tracking.depth.scene import DepthScene
from actspot.tracking.depth.tracker import Silhouette

_LEFT_SHOULDER, _RIGHT_SHOULDER = SHOULDERS
_KINECT_COLOR_WIDTH = 1280  # pixels, at least; its view is 90 degrees wide, and smaller images match the depth's


def color_camera(color: StreamInfo, scene: DepthScene | None) -> ColorCamera:
    """The source's calibration or, where it has none, a guess: a pinhole that looks where the depth camera does."""
    return color.camera or _guessed_camera(color, scene.intrinsics if scene else None)


@lru_cache(maxsize=8)
def _guessed_camera(color: StreamInfo, depth: Intrinsics | None) -> ColorCamera:
    longer = max(color.width, color.height)
    focal = longer / 2
    if depth and longer < _KINECT_COLOR_WIDTH:
        focal = longer * depth.fx / max(depth.width, depth.height)
    return ColorCamera(Intrinsics(color.width, color.height, focal, focal, color.width / 2, color.height / 2))


def describe_person(
    id: int, recogniser: PersonRecogniser, time: float, scene: DepthScene | None, color: StreamInfo | None
) -> Person | None:
    """None while no stream sees them."""
    in_depth, in_color, scores = recogniser.in_depth, recogniser.in_color, recogniser.detector.scores
    box = pose = None
    if color and recogniser.landmarks and in_color.is_fresh(time):
        pixels = np.ascontiguousarray(recogniser.landmarks.pixels, np.float32)
        points, *edges = _in_fractions(pixels, in_color.visible, color.width, color.height)
        box, pose = Box(*edges), Pose(points, in_color.visible)
    silhouette, grid = recogniser.silhouette, recogniser.grid
    if not (scene and silhouette and grid and in_depth.is_fresh(time)):
        return box and Person(id, box, scores, pose=pose, body=recogniser.body(time))
    return Person(
        id,
        box or _silhouette_box(silhouette, scene, color),
        scores,
        pose=pose,
        depth_pose=Pose(scene.locate(in_depth.joints + silhouette.camera_shift), in_depth.visible),
        silhouette=silhouette.mask,
        edmm=grid.motion(),
        distance=float(np.hypot(*silhouette.centre[::2])),
        body=recogniser.body(time),
    )


def attended(people: Iterable[Person], options: PipelineOptions, previous: set[int]) -> set[int]:
    """The ids of those whose actions count. Whoever was nearest stays so until another is clearly nearer."""
    zone, farthest = options.zone or Box(0, 0, 1, 1), options.max_distance or np.inf
    within = [
        person
        for person in people
        if zone.left <= (person.box.left + person.box.right) / 2 <= zone.right
        and zone.top <= (person.box.top + person.box.bottom) / 2 <= zone.bottom
        # With a limit set, someone whom only the colour camera sees is beyond the depth camera's range.
        and (person.distance or np.inf) <= farthest
    ]
    if options.nearest_only and within:
        within = [min(within, key=lambda person: _distance_rank(person, 0.9 if person.id in previous else 1))]
    return {person.id for person in within}


def _distance_rank(person: Person, factor: float) -> tuple[float, float]:
    """Metres where known; else the smaller the trunk in the image, the further."""
    trunk = np.ptp(person.pose.points[[0, 1, 2, 7, 8]], axis=0).sum() if person.pose else 0
    return (person.distance or np.inf) * factor, -float(trunk) / factor


def _silhouette_box(silhouette: Silhouette, scene: DepthScene, color: StreamInfo | None) -> Box:
    if color:
        points = scene.intrinsics.rays()[silhouette.mask] * np.linalg.norm(silhouette.centre[1:])
        projected = color_camera(color, scene).project(points)
        corners = np.array([projected.min(0), projected.max(0)]) / (color.width, color.height)
    else:
        left, top, width, height = cv2.boundingRect(silhouette.mask.view(np.uint8))
        corners = np.array([(left, top), (left + width, top + height)], np.float32)
        corners /= silhouette.mask.shape[::-1]
    return Box(*map(float, np.clip(corners, 0, 1).ravel()))


@kernel
def _in_fractions(
    joints: Floats, visible: NDArray[np.bool_], width: int, height: int
) -> tuple[Floats, float, float, float, float]:
    """A pose's points as fractions of the image, and the edges of its box, with a margin for the body's flesh."""
    points = np.empty((len(joints), 2), np.float32)
    left, top, right, bottom = np.inf, np.inf, -np.inf, -np.inf
    for joint in range(len(joints)):
        x, y = joints[joint, 0], joints[joint, 1]
        points[joint, 0], points[joint, 1] = x / width, y / height
        if visible[joint]:
            left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
    margin = 0.1 * max(right - left, bottom - top, 2 * abs(joints[_LEFT_SHOULDER, 0] - joints[_RIGHT_SHOULDER, 0]))
    left, right = min(max((left - margin) / width, 0), 1), min(max((right + margin) / width, 0), 1)
    top, bottom = min(max((top - margin) / height, 0), 1), min(max((bottom + margin) / height, 0), 1)
    return points, left, top, right, bottom
