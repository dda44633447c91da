"""Tracks people's poses in colour: one ROI and one estimator for each."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from typing import Protocol

import cv2
import numpy as np

from actspot.core.arrays import Floats
from actspot.core.records import Color, Landmarks
from actspot.core.skeleton import HEAD, HIPS, OTHER_SIDE, SHOULDER_WIDTH, SHOULDERS, TORSO
from actspot.tracking.pose.backend import PoseBackend, PoseEstimator
from actspot.tracking.pose.roi import Roi, find_pose
from actspot.tracking.pose.search import SearchScheduler

_TENTATIVE_TICKS = 4  # within which a new track must be confirmed as a person
_CHECKS_AFTER_FAILURE, _CHECKS_AT_REST = 2, 3  # mirror checks that must pass in a row; otherwise one
_MOTION_LEVELS, _MOTION_SHARE = 14, 0.01  # a body moves if this share of its box changes by so much
_MIRROR_ERROR = 0.085  # metres
_RETRY_TICKS = 6  # for which a lost person is looked for where they were
_LOST_TICKS = 25  # for which they get their number back if they turn up nearby
_FLOOR_TICKS = 45  # for which someone who was lost on their way down is looked for on the floor
_DESCENT = 0.2  # metres that the shoulders have sunk below their recent height, in someone who is on their way down
_FALL_REACH = 2.0  # metres
_NEARBY = 1.5  # metres
_ROI_METRES = 2.9  # takes in raised hands, with room to move
_DEAD_ZONE = 0.08  # of an ROI's side
_SETTLE_TICKS = 4  # that the landmarks need to come to rest after the image has
_STILL_LEVELS = 7  # the most that any cell of a still ROI changes


@dataclass(eq=False)
class _PoseTrack:
    estimator: PoseEstimator
    roi: Roi
    last: Landmarks
    number: int = 0  # given when it is first confirmed
    confirmed: bool = False  # since it was last lost
    failed_check: bool = False  # since it was last seen
    passed_checks: int = 0  # in a row
    unseen_ticks: int = 1
    still_ticks: int = 0
    thumbnail: Color | None = None
    shoulder_row: float = np.inf  # in the image: it follows the shoulders up at once, and down slowly
    going_down: bool = False
    quarter_turns: int = 0  # of the window in which they were last found


class PoseProvider(Protocol):
    """What the pipeline asks of a pose tracker."""

    @property
    def tracks(self) -> set[int]: ...

    def update(self, image: Color, max_people: int) -> dict[int, Landmarks]: ...

    def close(self) -> None: ...


class PoseTracker:
    """Follows people in colour, each with an estimator of their own. Call `update` once a tick. It owns `backend`."""

    def __init__(self, backend: PoseBackend) -> None:
        self._backend = backend
        self._detector = self._backend.new_estimator(tracking=False)
        self._spare = [self._backend.new_estimator(tracking=True)]
        self._search = SearchScheduler()
        self._tracks: list[_PoseTrack] = []
        self._numbers = count(1)
        self._search_future: Future[Landmarks | None] | None = None  # a search that is under way
        self._previous_image: Color | None = None
        self._threads = ThreadPoolExecutor(thread_name_prefix="actspot-pose")

    @property
    def tracks(self) -> set[int]:
        """Those in view and those being waited for."""
        return {track.number for track in self._tracks if track.number}

    def update(self, image: Color, max_people: int) -> dict[int, Landmarks]:
        moving = [track for track in self._in_view() if not _holds_still(track, image)]
        each = self._threads.map if len(moving) > 1 else map
        followed = dict(zip(moving, each(lambda t: _follow(t, image), moving), strict=True))
        found = self._search_result()
        for track in self._tracks:
            if track in followed:
                self._update_track(track, followed[track] if self._is_own(followed[track], track) else None, image)
            elif track.unseen_ticks:
                self._update_track(track, self._reacquire(track, image), image)
        for index, track in reversed(list(enumerate(self._tracks))):
            patience = _FLOOR_TICKS if track.going_down else _LOST_TICKS if track.number else _TENTATIVE_TICKS
            if index >= max_people or track.unseen_ticks > patience:
                self._spare.append(self._tracks.pop(index).estimator)
        self._start_track(found, image, max_people)
        if len(self._in_view()) < max_people:
            self._start_search(image)
        if not self._in_view():  # otherwise the search goes on beside the next tick's poses
            self._start_track(self._search_result(), image, max_people)
        self._previous_image = image
        return {track.number: track.last for track in self._in_view()}

    def close(self) -> None:
        self._threads.shutdown()
        for estimator in (self._detector, *self._spare, *(track.estimator for track in self._tracks)):
            estimator.close()
        self._backend.close()

    def _in_view(self) -> list[_PoseTrack]:
        return [track for track in self._tracks if not track.unseen_ticks]

    def _update_track(self, track: _PoseTrack, found: Landmarks | None, image: Color) -> None:
        if found is None:
            track.unseen_ticks += 1
            track.confirmed &= track.unseen_ticks < 3
            if track.unseen_ticks == _RETRY_TICKS:
                self._search.search_first(Roi.covering(image))
            return
        if not track.number:
            track.number = next(self._numbers)
            self._search.search_first(Roi.covering(image))
        track.roi = _smoothed(track.roi, _roi_for(found, image))
        row = float(found.pixels[SHOULDERS, 1].mean())
        track.shoulder_row = min(row, track.shoulder_row)
        track.shoulder_row += (row - track.shoulder_row) * 0.05
        sunk = (row - track.shoulder_row) / _pixels_per_metre(found)
        track.going_down = bool(found.visible[HIPS].any()) and sunk > _DESCENT
        track.last, track.unseen_ticks = found, 0
        track.confirmed, track.failed_check, track.passed_checks = True, False, 0

    def _is_own(self, found: Landmarks | None, track: _PoseTrack) -> bool:
        """Whether this is a body, and nobody else's."""
        others = (other for other in self._in_view() if other is not track)
        return found is not None and _is_body(found) and not any(_has_drifted_onto(found, track, o) for o in others)

    def _reacquire(self, track: _PoseTrack, image: Color) -> Landmarks | None:
        """Look for someone who is lost, or not yet confirmed."""
        if track.going_down:
            return self._reacquire_on_floor(track, image)
        if track.unseen_ticks >= _RETRY_TICKS:
            return None
        track.quarter_turns = 0
        # Until it has locked on, the estimator would take whoever is plainest in the ROI.
        hidden = [_polygon(other.last) for other in self._in_view()]
        found = find_pose(track.estimator, image, track.roi, hidden)
        if found is None or not self._is_own(found, track):
            return None
        if track.confirmed:
            return found
        agrees = _matches_mirror_image(found, find_pose(self._detector, image, track.roi, hidden, mirror=True))
        track.passed_checks, track.failed_check = (track.passed_checks + 1, track.failed_check) if agrees else (0, True)
        # Furniture now and then passes once. It never moves, and someone who does not move loses nothing by waiting.
        at_rest = (
            not track.number and self._previous_image is not None and not _is_moving(found, self._previous_image, image)
        )
        if track.passed_checks >= (_CHECKS_AT_REST if at_rest else _CHECKS_AFTER_FAILURE if track.failed_check else 1):
            return found
        track.roi = _smoothed(track.roi, _roi_for(found, image))
        return None

    def _reacquire_on_floor(self, track: _PoseTrack, image: Color) -> Landmarks | None:
        """Someone who has fallen is lower than they were, and may lie either way."""
        track.quarter_turns = (0, 1, -1)[(track.unseen_ticks - 1) % 3]
        if track.unseen_ticks == 2:
            feet = min(float(track.last.pixels[:, 1].max()), image.shape[0])
            track.roi = track.roi._replace(y=max(track.roi.y, feet - track.roi.side / 4))
        hidden = [_polygon(other.last) for other in self._in_view()]
        found = find_pose(track.estimator, image, track.roi, hidden, quarter_turns=track.quarter_turns)
        if found is None or not self._is_own(found, track):
            return None
        sunk = (found.pixels - track.last.pixels)[SHOULDERS, 1].mean() / _pixels_per_metre(track.last)
        return found if sunk > -_DESCENT and _distance(found, track.last) < _FALL_REACH else None

    def _present(self) -> list[_PoseTrack]:
        """Those in view, and the candidates."""
        return [track for track in self._tracks if not track.unseen_ticks or not track.number]

    def _start_search(self, image: Color) -> None:
        polygons = [_polygon(track.last) for track in self._present()]
        if roi := self._search.next_roi(image, polygons):
            self._search_future = self._threads.submit(find_pose, self._detector, image, roi, polygons)

    def _search_result(self) -> Landmarks | None:
        search_future, self._search_future = self._search_future, None
        return search_future.result() if search_future else None

    def _start_track(self, found: Landmarks | None, image: Color, max_people: int) -> None:
        """What the search found is someone who was lost, or else a candidate."""
        present = self._present()
        if not found or not _is_body(found) or any(_distance(found, track.last) < 0.3 for track in present):
            return
        track = min((t for t in self._tracks if t not in present), key=lambda t: _distance(found, t.last), default=None)
        if track and _distance(found, track.last) < _NEARBY:
            track.roi, track.unseen_ticks = _roi_for(found, image), min(track.unseen_ticks, _RETRY_TICKS - 2)
        elif len(self._tracks) < max_people:
            estimator = self._spare.pop() if self._spare else self._backend.new_estimator(tracking=True)
            self._tracks.append(track := _PoseTrack(estimator, _roi_for(found, image), found))
        else:
            return
        self._update_track(track, self._reacquire(track, image), image)


def _follow(track: _PoseTrack, image: Color) -> Landmarks | None:
    return find_pose(track.estimator, image, track.roi, quarter_turns=track.quarter_turns)


def _matches_mirror_image(found: Landmarks, in_mirror: Landmarks | None) -> bool:
    """MediaPipe sees people in chairs and coats, but seldom the same skeleton in their mirror image."""
    if in_mirror is None:
        return False
    gaps = [
        np.linalg.norm(pixels - found.pixels, axis=1) for pixels in (in_mirror.pixels, in_mirror.pixels[OTHER_SIDE])
    ]
    return bool(min(gap[found.visible].mean() for gap in gaps) < _MIRROR_ERROR * _pixels_per_metre(found))


def _holds_still(track: _PoseTrack, image: Color) -> bool:
    """An image that has not changed needs no new pose, and a new one would only jitter."""
    now = track.roi.thumbnail(image)
    if track.thumbnail is None or cv2.absdiff(now, track.thumbnail).max() > _STILL_LEVELS:
        track.thumbnail, track.still_ticks = now, 0
    track.still_ticks += 1
    return track.still_ticks > _SETTLE_TICKS


def _is_moving(body: Landmarks, previous_image: Color, now: Color) -> bool:
    low, high = body.pixels[body.visible].min(0), body.pixels[body.visible].max(0)
    x, y = map(float, (low + high) / 2)
    box = Roi(x, y, max(float((high - low).max()), 8))
    return bool(
        (cv2.absdiff(box.thumbnail(previous_image), box.thumbnail(now)) > _MOTION_LEVELS).mean() > _MOTION_SHARE
    )


def _pixels_per_metre(landmarks: Landmarks) -> float:
    shoulders, hips = landmarks.pixels[SHOULDERS], landmarks.pixels[HIPS]
    across, down = np.linalg.norm(shoulders[0] - shoulders[1]), np.linalg.norm((shoulders - hips).mean(0))
    return float(max(across / SHOULDER_WIDTH, down / TORSO, 1))


def _is_body(landmarks: Landmarks) -> bool:
    return bool(landmarks.visible[SHOULDERS].any())


def _distance(one: Landmarks, other: Landmarks) -> float:
    """Roughly in metres."""
    upper_body = [HEAD, *SHOULDERS]
    gap = np.linalg.norm((one.pixels[upper_body] - other.pixels[upper_body]).mean(0))
    return float(gap) / max(_pixels_per_metre(one), _pixels_per_metre(other))


def _has_drifted_onto(found: Landmarks, track: _PoseTrack, other: _PoseTrack) -> bool:
    """Whether this track has slid onto the other's person."""
    newcomer = bool(track.unseen_ticks) or track.number > other.number
    return _distance(found, other.last) < 0.15 and (newcomer or _distance(found, track.last) > 0.15)


def _polygon(landmarks: Landmarks) -> Floats:
    """The convex hull of the body with its flesh."""
    corners = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)], np.float32) * 0.13 * _pixels_per_metre(landmarks)
    return np.asarray(cv2.convexHull((landmarks.pixels[:, None] + corners).reshape(-1, 2))[:, 0], np.float32)


def _roi_for(landmarks: Landmarks, image: Color) -> Roi:
    side = min(_ROI_METRES * _pixels_per_metre(landmarks), max(image.shape))
    spare = np.maximum(np.array(image.shape[1::-1]) - side, 0) / 2
    middle = np.array(image.shape[1::-1]) / 2
    x, y = np.clip(landmarks.pixels[HIPS + HIPS + SHOULDERS].mean(0), middle - spare, middle + spare)
    return Roi(float(x), float(y), side)


def _smoothed(roi: Roi, wanted: Roi) -> Roi:
    """The estimator follows a person within its ROI, so the ROI must not jump, and is best left still."""
    gap, dead_zone = np.subtract(wanted, roi), _DEAD_ZONE * roi.side * np.array([1, 1, 2])
    return Roi(*map(float, roi + (gap - np.clip(gap, -dead_zone, dead_zone)) * (0.6, 0.4, 0.15)))
