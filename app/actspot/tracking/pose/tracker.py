"""Tracks people's poses in colour: one ROI and one estimator for each."""

from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import count
from math import dist
from typing import NamedTuple, Protocol

import cv2
import numpy as np

from actspot.core.arrays import Floats
from actspot.core.records import Color, Landmarks
from actspot.core.skeleton import HIPS, KNEES, OTHER_SIDE, SHOULDERS
from actspot.tracking.pose.backend import PoseBackend, PoseEstimator
from actspot.tracking.pose.camera_motion import CameraMotion
from actspot.tracking.pose.clothing import ClothingDescriber, CutDetector
from actspot.tracking.pose.descent import Descent, has_risen
from actspot.tracking.pose.geometry import distance, is_lying, is_upright, outline, pixels_per_metre, turns_to_upright
from actspot.tracking.pose.liveness import Liveness, PictureFilter
from actspot.tracking.pose.roi import Roi, find_pose
from actspot.tracking.pose.search import SearchScheduler
from actspot.tracking.pose.sides import SideFilter

_TENTATIVE_TICKS = 4  # within which a new track must be confirmed as a person
_CHECKS_AFTER_FAILURE, _CHECKS_AT_REST = 2, 3  # mirror checks that must pass in a row; otherwise one
_MOTION_LEVELS, _MOTION_SHARE = 14, 0.01  # a body moves if this share of its box changes by so much
_MIRROR_ERROR, _LYING_MIRROR_ERROR = 0.085, 0.14  # metres
_RETRY_TICKS = 6  # for which a lost person is looked for where they were
_LOST_TICKS = 25  # for which they get their number back if they turn up nearby
_FLOOR_TICKS = 45  # for which someone who was lost on their way down is looked for on the floor
_OCCLUDED_TICKS = 45  # for which someone who was lost beside another is looked for around them
_BESIDE, _AT_EDGE, _HALF_OUT = 0.6, 0.4, 0.2  # metres
_MAX_PICTURES = 4  # that are tracked besides the people, so that they are not found again and again
_SENSITIVE_TICKS = 4  # of those, after which a sensitive estimator takes over
_STEP, _SCALE_STEP = 0.4, 1.5  # in metres, and as a factor: a pose that changes by more may be of something else
_PASSING_STEP, _OUTWARD_STEP = 0.12, 0.03  # metres
_NEARBY = 1.5  # metres
_ROI_METRES = 2.9  # takes in raised hands, with room to move
_DEAD_ZONE = 0.08  # of an ROI's side
_SETTLE_TICKS = 4  # that the landmarks need to come to rest after the image has
_STILL_ROI = 0.005  # of its side, by which a still ROI may have moved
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
    thumbnail: tuple[Roi, Color] | None = None
    leaving: bool = False
    quarter_turns: int = 0  # of the window in which they were last found
    occluder: "_PoseTrack | None" = None  # behind whom they were lost
    last_image: Color | None = None  # in which `last` was found, if they are going down
    floor_estimator: PoseEstimator | None = None  # a sensitive one, which stands in while they are down
    descent: Descent = field(default_factory=Descent)
    liveness: Liveness = field(default_factory=Liveness)
    cuts: CutDetector = field(default_factory=CutDetector)
    sides: SideFilter = field(default_factory=SideFilter)


@dataclass(frozen=True)
class TrackedPose(Landmarks):
    """A pose, with what else the image says of its owner."""

    clothing: Floats | None = None  # None where the pose cannot be trusted to lie on the body
    cut: bool = False  # since their last pose, the image has jumped here or they were lost at its edge
    leaving: bool = False  # at the edge, and on their way out


class _Found(NamedTuple):
    pose: Landmarks
    quarter_turns: int


class PoseProvider(Protocol):
    """What the pipeline asks of a pose tracker."""

    @property
    def tracks(self) -> set[int]: ...

    def update(self, image: Color, max_people: int) -> Mapping[int, TrackedPose]: ...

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
        self._search_future: Future[_Found | None] | None = None  # a search that is under way
        self._previous_image: Color | None = None
        self._camera, self._clothing, self._pictures = CameraMotion(), ClothingDescriber(), PictureFilter()
        self._threads = ThreadPoolExecutor(thread_name_prefix="actspot-pose")

    @property
    def tracks(self) -> set[int]:
        """Those in view and those being waited for."""
        return {track.number for track in self._tracks if track.liveness.is_person}

    @property
    def is_settled(self) -> bool:
        """Whether everyone is in view and has moved, so that nothing that it says rests on a guess or on waiting."""
        return all(t.liveness.alive and not t.unseen_ticks for t in self._tracks if t.liveness.is_person)

    @property
    def light(self) -> Floats:
        """How the light has changed since its first image."""
        return self._clothing.gain

    def update(self, image: Color, max_people: int) -> dict[int, TrackedPose]:
        moving = [track for track in self._in_view() if not _holds_still(track, image)]
        each = self._threads.map if len(moving) > 1 else map
        followed = dict(zip(moving, each(lambda t: _follow(t, image), moving), strict=True))
        found = self._search_result()
        for track in self._tracks:
            if track in followed:
                self._update_track(track, self._checked(followed[track], track, image), image)
            elif track.unseen_ticks:
                self._update_track(track, self._reacquire(track, image), image)
        self._drop_tracks(max_people)
        self._start_track(found, image, max_people)
        if sum(not track.liveness.is_picture for track in self._in_view()) < max_people:
            self._start_search(image)
        if not self._in_view():  # otherwise the search goes on beside the next tick's poses
            self._start_track(self._search_result(), image, max_people)
        poses = self._describe(image)
        self._previous_image = image
        return poses

    def close(self) -> None:
        self._threads.shutdown()
        for track in self._tracks:
            _close_floor_estimator(track)
        for estimator in (self._detector, *self._spare, *(track.estimator for track in self._tracks)):
            estimator.close()
        self._backend.close()

    def _in_view(self) -> list[_PoseTrack]:
        return [track for track in self._tracks if not track.unseen_ticks]

    def _people(self) -> list[_PoseTrack]:
        """All but the pictures."""
        return [track for track in self._tracks if not track.liveness.is_picture]

    def _drop_tracks(self, max_people: int) -> None:
        surplus = self._people()[max_people:] + self._tracks[max_people + _MAX_PICTURES :]
        for track in list(self._tracks):
            if track in surplus or track.unseen_ticks > _patience(track):
                self._tracks.remove(track)
                self._spare.append(track.estimator)
                _close_floor_estimator(track)
        if not self._tracks:  # its errors would add up over the weeks
            self._camera, self._pictures = CameraMotion(), PictureFilter()

    def _describe(self, image: Color) -> dict[int, TrackedPose]:
        """The poses of the people in view, less the pictures."""
        self._clothing.update(image)
        if not self._tracks:
            return {}
        for track in self._tracks:
            track.cuts.update(image, self._clothing)
        in_view, poses = self._in_view(), {}
        outlines = {track: outline(track.last) for track in in_view}
        self._camera.update(image, list(outlines.values()))
        for track in in_view:
            others = [outlines[other] for other in in_view if other is not track and other.liveness.alive]
            self._pictures.update(track.liveness, track.last, image, self._previous_image, others, self._camera)
        anyone_alive = any(track.liveness.alive for track in self._tracks)
        for track in in_view:
            track.liveness.presume(anyone_alive)
            if track.liveness.is_person:
                pose = track.sides.update(track.last)
                clothing = self._clothing.describe(image, pose)
                # The estimator often misplaces the limbs of someone who is down, or going down.
                trusted = is_upright(pose) and not track.descent.is_down
                shift, cut = pose.pixels - self._camera.to_scene(pose.pixels), track.cuts.cut
                poses[track.number] = TrackedPose(
                    pose.pixels, pose.visible, shift, clothing if trusted else None, cut, track.leaving
                )
                track.cuts.remember(pose, clothing)
        return poses

    def _update_track(self, track: _PoseTrack, found: Landmarks | None, image: Color) -> None:
        if found is None:
            track.unseen_ticks += 1
            track.cuts.cut |= _from_edge(track.last, image) < _AT_EDGE  # whoever is found there next may be coming in
            track.confirmed &= track.unseen_ticks < 3
            if track.unseen_ticks == 1 and not track.descent.is_down:
                beside = (other for other in self._in_view() if distance(track.last, other.last) < _BESIDE)
                track.occluder = next(beside, None)
            if track.unseen_ticks == _RETRY_TICKS:
                self._search.search_first(Roi.covering(image))
            return
        if not track.number:
            track.number = next(self._numbers)
            self._search.search_first(Roi.covering(image))
        # A body on the floor looks smaller than it is, because it is foreshortened or only part of it is found.
        on_floor = track.descent.is_down and (track.floor_estimator or not is_upright(found))
        track.roi = _smoothed(track.roi, _roi_for(found, image, track.roi.side if on_floor else 0))
        track.descent.update(found, image)
        if not track.descent.is_down:
            _close_floor_estimator(track)
        if found is not track.last:
            track.last_image = image if track.descent.is_down else None
        track.leaving = _from_edge(found, image) < min(_AT_EDGE, _from_edge(track.last, image) - _OUTWARD_STEP)
        track.last, track.unseen_ticks, track.occluder = found, 0, None
        track.confirmed, track.failed_check, track.passed_checks = True, False, 0

    def _checked(self, found: Landmarks | None, track: _PoseTrack, image: Color) -> Landmarks | None:
        """The pose if it is this track's. Estimators lose those who lie still, but an unchanged image keeps them."""
        if found and self._is_own(found, track):
            if not track.descent.is_down or _follows_on(found, track.last) or self._is_fallen(found, track, image):
                return found
            _release(track.floor_estimator or track.estimator)
        if not track.descent.is_down or is_upright(track.last) or track.last_image is None:
            return None
        return None if _is_moving(track.last, track.last_image, image) else track.last

    def _is_own(self, found: Landmarks | None, track: _PoseTrack) -> bool:
        """Whether this is a body, and nobody else's."""
        others = (other for other in self._in_view() if other is not track)
        return found is not None and _is_body(found) and not any(_has_drifted_onto(found, track, o) for o in others)

    def _reacquire(self, track: _PoseTrack, image: Color) -> Landmarks | None:
        """Look for someone who is lost, or not yet confirmed."""
        if track.descent.is_down:
            return self._reacquire_on_floor(track, image)
        if track.occluder and track.unseen_ticks > 2 and not (track.passed_checks or track.occluder.unseen_ticks):
            track.roi = track.roi._replace(x=track.occluder.roi.x)  # they may come out on either side
        if track.unseen_ticks >= _RETRY_TICKS and not track.occluder:
            return None
        turns = track.quarter_turns = 0 if is_upright(track.last) else track.quarter_turns
        # Until it has locked on, the estimator would take whoever is plainest in the ROI.
        hidden = [outline(other.last) for other in self._in_view()]
        found = find_pose(track.estimator, image, track.roi, hidden, quarter_turns=turns)
        if found is None or not self._is_own(found, track):
            return None
        may_be_passing = not (track.number or self._camera.is_moving)  # in a pan, furniture passes too
        if track.confirmed or (may_be_passing and _is_passing(found, track.last, self._previous_image, image)):
            return found
        agrees = self._passes_mirror_check(found, track, image)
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
        if track.unseen_ticks == 2:
            feet = min(float(track.last.pixels[:, 1].max()), image.shape[0])
            track.roi = track.roi._replace(y=max(track.roi.y, feet - track.roi.side / 4))
        hidden = [outline(other.last) for other in self._in_view()]
        # Not at the edge, where they may be leaving the image, and what is left of them gives wrong poses.
        if track.unseen_ticks >= _SENSITIVE_TICKS and _from_edge(track.last, image) > _HALF_OUT:
            track.floor_estimator = track.floor_estimator or self._backend.new_estimator(tracking=True, sensitive=True)
        estimator = track.floor_estimator or track.estimator
        if track.unseen_ticks > 1:
            track.quarter_turns = (track.quarter_turns + 2) % 3 - 1
        found = find_pose(estimator, image, track.roi, hidden, quarter_turns=track.quarter_turns)
        if found and not (self._is_own(found, track) and self._is_fallen(found, track, image)):
            _release(estimator)
            return None
        return found

    def _is_fallen(self, found: Landmarks, track: _PoseTrack, image: Color) -> bool:
        """Whether this is the person who went down, although it does not follow on from their last pose."""
        if not track.descent.could_be(found, track.last, image):
            return False
        return not has_risen(found, track.last) or self._passes_mirror_check(found, track, image)

    def _passes_mirror_check(self, found: Landmarks, track: _PoseTrack, image: Color) -> bool:
        hidden = [outline(other.last) for other in self._in_view() if other is not track]
        in_mirror = find_pose(self._detector, image, track.roi, hidden, mirror=True, quarter_turns=track.quarter_turns)
        return _matches_mirror_image(found, in_mirror)

    def _present(self) -> list[_PoseTrack]:
        """Those in view, and the candidates."""
        return [track for track in self._tracks if not track.unseen_ticks or not track.number]

    def _start_search(self, image: Color) -> None:
        polygons = [outline(track.last) for track in self._present()]
        if window := self._search.next_window(image, polygons):
            self._search_future = self._threads.submit(self._search_in, image, *window, polygons)

    def _search_in(self, image: Color, roi: Roi, turns: int, hidden: list[Floats]) -> _Found | None:
        pose = find_pose(self._detector, image, roi, hidden, quarter_turns=turns)
        # A turned window is for those who lie that way. Whatever else it shows is seen better in another.
        return _Found(pose, turns) if pose and _is_body(pose) and turns in (0, turns_to_upright(pose)) else None

    def _search_result(self) -> _Found | None:
        search_future, self._search_future = self._search_future, None
        return search_future.result() if search_future else None

    def _start_track(self, result: _Found | None, image: Color, max_people: int) -> None:
        """What the search found is someone who was lost, or else a candidate."""
        present = self._present()
        if not result or any(distance(result.pose, track.last) < 0.3 for track in present):
            return
        found = result.pose
        track = min((t for t in self._tracks if t not in present), key=lambda t: distance(found, t.last), default=None)
        fell = track and track.descent.is_down and not has_risen(found, track.last)
        if track and fell and track.descent.could_be(found, track.last, image):
            track.roi, track.quarter_turns = _roi_for(found, image, track.roi.side), result.quarter_turns
            self._update_track(track, self._reacquire(track, image) or found, image)
            return
        if track and distance(found, track.last) < _NEARBY:
            track.roi, track.unseen_ticks = _roi_for(found, image), min(track.unseen_ticks, _RETRY_TICKS - 2)
            track.occluder = None
        elif any(other.descent.could_be_part(found, other.last) for other in self._tracks):
            return
        elif len(self._people()) < max_people:
            estimator = self._spare.pop() if self._spare else self._backend.new_estimator(tracking=True)
            self._tracks.append(track := _PoseTrack(estimator, _roi_for(found, image), found))
        else:
            return
        track.quarter_turns = result.quarter_turns
        self._update_track(track, self._reacquire(track, image), image)


def _patience(track: _PoseTrack) -> int:
    """For how many ticks it may go unseen."""
    if not track.number:
        return _TENTATIVE_TICKS
    return _FLOOR_TICKS if track.descent.is_down else _OCCLUDED_TICKS if track.occluder else _LOST_TICKS


def _follow(track: _PoseTrack, image: Color) -> Landmarks | None:
    estimator = track.floor_estimator or track.estimator
    return find_pose(estimator, image, track.roi, quarter_turns=track.quarter_turns, face=track.sides.face)


def _close_floor_estimator(track: _PoseTrack) -> None:
    if track.floor_estimator:
        track.floor_estimator.close()
        track.floor_estimator, track.quarter_turns = None, 0


def _follows_on(found: Landmarks, last: Landmarks) -> bool:
    growth = pixels_per_metre(found) / pixels_per_metre(last)
    return distance(found, last) < _STEP and 1 / _SCALE_STEP < growth < _SCALE_STEP


def _is_passing(found: Landmarks, first: Landmarks, previous_image: Color | None, image: Color) -> bool:
    """Whether a candidate has moved on, whole and upright. Furniture does not, and a runner is soon gone."""
    whole = all(is_upright(pose) and pose.visible[KNEES].all() for pose in (found, first))
    if previous_image is None or not whole or not _follows_on(found, first) or distance(found, first) < _PASSING_STEP:
        return False
    return _is_moving(found, previous_image, image)


def _release(estimator: PoseEstimator) -> None:
    """Make it let go of what it has locked on to."""
    estimator.estimate(np.zeros((64, 64, 3), np.uint8))


def _matches_mirror_image(found: Landmarks, in_mirror: Landmarks | None) -> bool:
    """MediaPipe sees people in chairs and coats, but seldom the same skeleton in their mirror image."""
    if in_mirror is None:
        return False
    gaps = [
        np.linalg.norm(pixels - found.pixels, axis=1) for pixels in (in_mirror.pixels, in_mirror.pixels[OTHER_SIDE])
    ]
    allowed = _LYING_MIRROR_ERROR if is_lying(found) and found.visible[KNEES].any() else _MIRROR_ERROR
    return bool(min(gap[found.visible].mean() for gap in gaps) < allowed * pixels_per_metre(found))


def _holds_still(track: _PoseTrack, image: Color) -> bool:
    """An image that has not changed needs no new pose, and a new one would only jitter."""
    now = track.roi.thumbnail(image)
    roi, before = track.thumbnail or (None, now)
    # Before a plain wall, an ROI that keeps up with someone shows the same image too.
    if not roi or dist(roi, track.roi) > _STILL_ROI * roi.side or cv2.absdiff(now, before).max() > _STILL_LEVELS:
        track.thumbnail, track.still_ticks = (track.roi, now), 0
    track.still_ticks += 1
    return track.still_ticks > _SETTLE_TICKS


def _is_moving(body: Landmarks, previous_image: Color, now: Color) -> bool:
    low, high = body.pixels[body.visible].min(0), body.pixels[body.visible].max(0)
    x, y = map(float, (low + high) / 2)
    box = Roi(x, y, max(float((high - low).max()), 8))
    return bool(
        (cv2.absdiff(box.thumbnail(previous_image), box.thumbnail(now)) > _MOTION_LEVELS).mean() > _MOTION_SHARE
    )


def _from_edge(landmarks: Landmarks, image: Color) -> float:
    """Metres from the shoulders to the nearer side of the image."""
    x = float(landmarks.pixels[SHOULDERS, 0].mean())
    return min(x, image.shape[1] - x) / pixels_per_metre(landmarks)


def _is_body(landmarks: Landmarks) -> bool:
    return bool(landmarks.visible[SHOULDERS].any())


def _has_drifted_onto(found: Landmarks, track: _PoseTrack, other: _PoseTrack) -> bool:
    """Whether this track has slid onto the other's person."""
    newcomer = bool(track.unseen_ticks) or (other.liveness.alive, track.number) > (track.liveness.alive, other.number)
    return distance(found, other.last) < 0.15 and (newcomer or distance(found, track.last) > 0.15)


def _roi_for(landmarks: Landmarks, image: Color, min_side: float = 0) -> Roi:
    side = min(max(_ROI_METRES * pixels_per_metre(landmarks), min_side), max(image.shape))
    spare = np.maximum(np.array(image.shape[1::-1]) - side, 0) / 2
    middle = np.array(image.shape[1::-1]) / 2
    x, y = np.clip(landmarks.pixels[HIPS + HIPS + SHOULDERS].mean(0), middle - spare, middle + spare)
    return Roi(float(x), float(y), side)


def _smoothed(roi: Roi, wanted: Roi) -> Roi:
    """The estimator follows a person within its ROI, so the ROI must not jump, and is best left still."""
    gap, dead_zone = np.subtract(wanted, roi), _DEAD_ZONE * roi.side * np.array([1, 1, 2])
    return Roi(*map(float, roi + (gap - np.clip(gap, -dead_zone, dead_zone)) * (0.6, 0.4, 0.15)))
