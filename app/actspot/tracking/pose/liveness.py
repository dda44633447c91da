"""Tells people from pictures of people. Someone who stands still sways by millimetres, and a picture does not."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from actspot.core.arrays import Floats
from actspot.core.records import Color, Landmarks
from actspot.tracking.pose.camera_motion import CameraMotion
from actspot.tracking.pose.flow import Grey, find_corners, follow, polygon_mask, values_at
from actspot.tracking.pose.geometry import distance, is_lying, outline
from actspot.tracking.pose.roi import Roi

_MAX_SIZE = 224  # pixels of the crop that is compared: about a centimetre each, for a whole body
_MOVED, _MOVED_SHARE = 0.35, 0.3  # so many of those pixels, for this share of the corners: a sway, and not noise
_MIN_POINTS = 3
_UNCHANGED_SHARE = 0.9
_MOVED_FAR = 0.2  # metres, which is further than corners can be followed
_PRESUMED_TICKS = range(4, 45)  # without movement, in which it is taken for a person if nobody else is there
_PICTURE_TICKS = 15  # without movement, after which it takes no person's place, and is looked at less often
_KNOWN_TICKS = 45  # after which it is remembered, in case a passer-by makes it seem to move
_RELAPSE_TICKS = 8


class BodySnapshot:
    """A body's corners at one moment, to tell later whether it has moved against what is around it."""

    def __init__(self, image: Color, pose: Landmarks, camera: CameraMotion) -> None:
        polygon = outline(pose)
        low, high = np.clip([polygon.min(0), polygon.max(0)], 0, image.shape[1::-1])
        x, y = np.rint((low + high) / 2).tolist()
        self._roi = Roi(x, y, max(2 * round(0.55 * float((high - low).max())), 16))
        self._camera, self._roi_in_scene = camera, camera.roi_to_scene(self._roi)
        self._pose_in_scene = Landmarks(camera.to_scene(pose.pixels), pose.visible)
        self._size = min(int(self._roi.side), _MAX_SIZE)
        self._detail = self._detail_in(image, self._roi)
        body = self._mask([polygon], self._roi)
        self._points = np.r_[find_corners(self._detail, 40, body), find_corners(self._detail, 20, 1 - body)]
        self._on_body = values_at(body, self._points) > 0

    def distance_to(self, pose: Landmarks) -> float:
        return distance(self._pose_in_scene, Landmarks(self._camera.to_scene(pose.pixels), pose.visible))

    def has_moved(self, image: Color, others: Sequence[Floats]) -> bool:
        """`others` are the outlines of people who may be passing in front."""
        moves = self._moves(image, others)
        swayed = (moves > _MOVED).sum() >= max(_MIN_POINTS, _MOVED_SHARE * len(moves))
        return bool(swayed or (moves > 4 * _MOVED).sum() >= _MIN_POINTS)

    def is_unchanged(self, image: Color) -> bool:
        moves = self._moves(image, ())
        return len(moves) >= _MIN_POINTS and bool((moves < _MOVED / 2).mean() > _UNCHANGED_SHARE)

    def _moves(self, image: Color, others: Sequence[Floats]) -> Floats:
        """How far each of the body's corners is from its place. NaN for those that are hidden or not found."""
        roi = self._camera.roi_to_image(self._roi_in_scene)
        now, found = follow(self._detail, self._detail_in(image, roi), self._points)
        if others:
            hidden = cv2.dilate(self._mask(others, roi), np.ones((21, 21), np.uint8))
            found &= values_at(np.asarray(hidden, np.uint8), self._points) == 0
        moves = np.linalg.norm(now - self._points, axis=1)
        around = moves[found & ~self._on_body]
        shaken = len(around) >= 2 * _MIN_POINTS and np.median(around) > _MOVED / 2
        if (shaken or not np.allclose(roi, self._roi, atol=0.01)) and found.sum() >= 4:
            # However the camera moves, one homography takes a flat picture and its wall to their new place.
            homography, _ = cv2.findHomography(self._points[found], now[found], cv2.RANSAC, 2 * _MOVED)
            if homography is not None:
                expected = cv2.perspectiveTransform(self._points[None], homography)[0]
                moves = np.linalg.norm(now - expected, axis=1) / 2  # resampling adds errors of its own
        return np.asarray(np.where(found, moves, np.nan)[self._on_body], np.float32)

    def _detail_in(self, image: Color, roi: Roi) -> Grey:
        """The crop less its blur, so that a change of light is not taken for movement."""
        grey = cv2.cvtColor(roi.crop(image, self._size), cv2.COLOR_RGB2GRAY)
        fine, coarse = cv2.GaussianBlur(grey, (5, 5), 0), cv2.blur(grey, (15, 15))
        return np.asarray(cv2.addWeighted(fine, 1, coarse, -1, 128), np.uint8)

    def _mask(self, polygons: Sequence[Floats], roi: Roi) -> Grey:
        zoom = self._size / roi.side
        return polygon_mask((self._size, self._size), [(polygon - roi.corner) * zoom for polygon in polygons])


@dataclass
class Liveness:
    """Whether one track has shown itself to be a person. Once it has, it may stay still for ever."""

    alive: bool = False
    presumed: bool = False  # a person can keep stiller than a camera can tell, for a few seconds
    ticks: int = 0  # until it is alive, without movement; afterwards, on a known picture
    snapshot: BodySnapshot | None = None

    @property
    def is_person(self) -> bool:
        return self.alive or self.presumed

    def presume(self, anyone_alive: bool) -> None:
        if self.ticks == _PRESUMED_TICKS.start:
            self.presumed = not anyone_alive
        self.presumed &= not self.alive and self.ticks in _PRESUMED_TICKS and not (anyone_alive and self.is_picture)

    @property
    def is_picture(self) -> bool:
        return not self.alive and self.ticks >= _PICTURE_TICKS


class PictureFilter:
    """Decides which tracks are alive, and remembers where the pictures hang."""

    def __init__(self) -> None:
        self._known: deque[BodySnapshot] = deque(maxlen=8)

    def update(
        self,
        state: Liveness,
        pose: Landmarks,
        image: Color,
        previous_image: Color | None,
        others: Sequence[Floats],
        camera: CameraMotion,
    ) -> None:
        """Call it once a tick for each track in view."""
        if state.alive:
            nearby = (known for known in self._known if known.distance_to(pose) < _MOVED_FAR / 2)
            picture = next((known for known in nearby if known.is_unchanged(image)), None)
            state.ticks = state.ticks + 1 if picture else 0
            if state.ticks == _RELAPSE_TICKS:
                state.alive, state.snapshot = False, picture
            return
        if is_lying(pose):  # someone on the floor may be quite still, and must not be missed
            state.alive = True
        elif state.snapshot is None:
            state.snapshot = BodySnapshot(image, pose, camera)
            state.alive = previous_image is not None and state.snapshot.has_moved(previous_image, others)
        elif not state.is_picture or state.ticks % 2:
            state.alive = state.snapshot.distance_to(pose) > _MOVED_FAR or state.snapshot.has_moved(image, others)
        state.ticks += 1
        if state.alive:
            state.ticks, state.snapshot = 0, None
        elif state.ticks == _KNOWN_TICKS and state.snapshot and state.snapshot not in self._known:
            self._known.append(state.snapshot)
