"""Where a followed person is in the images, for overlays, events and the interaction zone."""

from collections.abc import Iterable
from dataclasses import replace

import cv2
import numpy as np

from actspot.core.arrays import Floats
from actspot.core.options import PipelineOptions
from actspot.core.records import Box, Person, Pose
from actspot.core.skeleton import SHOULDERS
from actspot.recognition.person import PersonRecogniser
from actspot.sources.base import StreamInfo
from actspot.tracking.depth.scene import DepthScene

_KINECT_COLOR_WIDTH = 1280  # pixels, at least; its view is 90 degrees wide, and smaller images match the depth's


def color_focal(color: StreamInfo, scene: DepthScene | None) -> float:
    """A guess in pixels: recordings do not say how their colour lines up with their depth."""
    longer = max(color.width, color.height)
    if scene is None or longer >= _KINECT_COLOR_WIDTH:
        return longer / 2
    return longer * scene.intrinsics.fx / max(scene.intrinsics.width, scene.intrinsics.height)


def describe_person(
    id: int, recogniser: PersonRecogniser, time: float, scene: DepthScene | None, color: StreamInfo | None
) -> Person | None:
    """None while no stream sees them."""
    person = None
    if scene and (silhouette := recogniser.silhouette) and recogniser.grid and recogniser.in_depth.is_fresh(time):
        left, top, width, height = cv2.boundingRect(silhouette.mask.view(np.uint8))
        corners: Floats = np.array([(left, top), (left + width, top + height)], np.float32)
        if color:
            bearings = (corners - (scene.intrinsics.cx, scene.intrinsics.cy)) / scene.intrinsics.fx
            corners = 0.5 + bearings * color_focal(color, scene) / (color.width, color.height)
        else:
            corners /= silhouette.mask.shape[::-1]
        person = Person(
            id,
            _box(corners),
            recogniser.detector.scores,
            depth_pose=Pose(scene.locate(recogniser.in_depth.joints), recogniser.in_depth.visible),
            silhouette=silhouette.mask,
            edmm=recogniser.grid.motion(),
            distance=float(np.hypot(*silhouette.centre[::2])),
        )
    if color and recogniser.in_color.is_fresh(time):
        pixels, visible = recogniser.in_color.joints[:, :2] * (1, -1), recogniser.in_color.visible
        size = np.array([color.width, color.height], np.float32)
        flesh = 0.1 * max(np.ptp(pixels[visible], axis=0).max(), 2 * np.ptp(pixels[SHOULDERS, 0]))
        box = _box(np.array([pixels[visible].min(0) - flesh, pixels[visible].max(0) + flesh]) / size)
        pose = Pose((pixels / size).astype(np.float32), visible)
        person = replace(person or Person(id, box, recogniser.detector.scores), box=box, pose=pose)
    return person and replace(person, body=recogniser.body(time))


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
        within = [min(within, key=lambda person: _remoteness(person, 0.9 if person.id in previous else 1))]
    return {person.id for person in within}


def _remoteness(person: Person, favour: float) -> tuple[float, float]:
    """Metres where known; else the smaller the trunk in the image, the further."""
    trunk = np.ptp(person.pose.points[[0, 1, 2, 7, 8]], axis=0).sum() if person.pose else 0
    return (person.distance or np.inf) * favour, -float(trunk) / favour


def _box(corners: Floats) -> Box:
    return Box(*map(float, np.clip(corners, 0, 1).ravel()))
