"""Brings what is known of people into the one image that the kiosk shows."""

import cv2
import numpy as np

from actspot.core.records import Color, Depth, Frame, FrameResult, Person
from actspot.kiosk.engine.config import KioskConfig
from actspot.kiosk.engine.view import KioskBody
from actspot.sources.base import SourceInfo

_IMAGE_SIDE, _DEPTH_SIDE = 1280, 320  # the most pixels that are sent to the screen
_BODY_DEPTH = 120  # millimetres by which a pixel at a silhouette's edge may differ from its neighbours inside


class BodyProjector:
    """Gives people as depth sees them if there is depth, and as colour does where its picture is shown."""

    def __init__(self, info: SourceInfo, config: KioskConfig, uses_depth: bool) -> None:
        self._shows_image = bool(info.color) and config.screen.people == "picture" and not config.privacy
        self._in_depth = bool(info.depth and uses_depth and not self._shows_image)
        stream = info.depth if self._in_depth else info.color
        assert stream
        self.aspect = stream.width / stream.height
        self._bodies: tuple[KioskBody, ...] = ()
        self._image: Color | None = None
        self._depth: Depth | None = None

    def bodies(self, result: FrameResult) -> tuple[KioskBody, ...]:
        if result.fresh:
            if self._in_depth and result.people and (depth := result.frame.depth) is not None:
                stride = max(round(max(depth.shape) / _DEPTH_SIDE), 1)
                self._depth = np.ascontiguousarray(depth[::stride, ::stride])
            self._bodies = tuple(
                KioskBody(person.id, pose, person.attended, person.distance, person.action, self._own_depth(person))
                for person in result.people
                if (pose := person.depth_pose if self._in_depth else person.pose)
            )
        return self._bodies

    def image(self, frame: Frame) -> Color | None:
        """The last good one, if this frame has none."""
        if self._shows_image and frame.color is not None:
            zoom = _IMAGE_SIDE / max(frame.color.shape)
            small = cv2.resize(frame.color, None, fx=zoom, fy=zoom) if zoom < 1 else frame.color
            self._image = np.asarray(small, np.uint8)
        return self._image

    def _own_depth(self, person: Person) -> Depth | None:
        """The tracker's silhouette is coarse, so its edge is decided again at the depth image's resolution."""
        if self._depth is None or person.silhouette is None:
            return None
        depth, kernel = self._depth, np.ones((5, 5), np.uint8)
        coverage = cv2.resize(person.silhouette.astype(np.uint8) * np.uint8(255), depth.shape[::-1])
        inside = (coverage > 200) & (depth > 0)
        nearest = cv2.erode(np.where(inside, depth, np.uint16(2**16 - 1)), kernel)
        farthest = cv2.dilate(depth * inside, kernel)
        own = (coverage > 0) & (depth + _BODY_DEPTH > nearest) & (depth < farthest + _BODY_DEPTH)
        return np.asarray(depth * own, np.uint16)
