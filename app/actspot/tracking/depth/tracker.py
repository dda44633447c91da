"""Tracks people's silhouettes in whole-room depth, with no image of the empty room."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from actspot.core.arrays import Floats
from actspot.core.intrinsics import Intrinsics
from actspot.core.records import Depth
from actspot.tracking.depth import regions
from actspot.tracking.depth.camera_motion import DepthCameraMotion
from actspot.tracking.depth.scene import DepthScene, Mask

_MOVING_SEARCH_TICKS = 3
_STILL_SEARCH_TICKS = 45  # the background is searched too, for someone who was never seen to move
_MAX_CANDIDATES = 12
_CANDIDATE_REACH = 0.75  # metres: less than an arm's, so that a wall or a neighbour does not swamp a newcomer
_MIN_AREA = 0.05  # square metres
_MIN_SEPARATION = 0.4  # metres between two bodies' axes
_LOST_TICKS = 20  # for which someone who is hidden, or no longer looks like a person, is waited for
_MIN_PERSON_SCORE = (
    0.995  # a false track stays for as long as the furniture does, whereas a person gets another try in 0.2 s
)
_LYING_HEIGHT, _LYING_LENGTHS = 0.45, (0.9, 2.3)  # metres: of a body's centre above the floor, and from end to end
_MIN_THICKNESS = 0.018  # metres of spread about the best plane: a door or a wardrobe has less


@dataclass(frozen=True)
class Silhouette:
    """One person's pixels in a depth image, and their points in the room."""

    track: int
    mask: Mask  # in the scene's thinned image
    points: Floats  # (N, 4): x, y, z in the room, and the area that each covers
    centre: Floats
    camera_shift: Floats  # (3,): how far the camera's own movement has displaced them since their track began

    @property
    def in_scene(self) -> Floats:
        """The points, where a camera that kept still would have seen them."""
        return self.points - np.append(self.camera_shift, np.float32(0)) if self.camera_shift.any() else self.points


@dataclass(eq=False)
class _SilhouetteTrack:
    number: int
    centre: Floats
    velocity: Floats
    camera_shift: Floats = field(default_factory=lambda: np.zeros(3, np.float32))
    unseen_ticks: int = 0
    low_score_ticks: int = 0
    lying: bool = False
    at_edge: bool = False  # of the image


def candidates(scene: DepthScene, pixels: Mask, *, lying: bool = False) -> Iterator[tuple[Mask, Floats]]:
    """The masks and points of the things among these pixels that are big enough to be a person."""
    for peak in regions.density_peaks(scene.points, pixels, _MAX_CANDIDATES):
        mask = regions.grow(scene.points, pixels, peak[None], _CANDIDATE_REACH) > 0
        points = regions.gather(scene.points, mask)
        if points[:, 3].sum() <= _MIN_AREA:
            continue
        if lying and _lying_axis(points, centre := regions.body_centre(points), scene) is not None:
            mask = regions.grow(scene.points, pixels, centre[None], regions.REACH) > 0
            yield mask, regions.gather(scene.points, mask)
        elif np.ptp(points[:, 1]) > 0.4 and regions.free_edge_share(scene.metres, mask) > 0.4:
            yield mask, points


class SilhouetteTracker:
    """Call `update` once a tick. `person_score` says, from 0 to 1, how much (N, 4) points look like a person."""

    def __init__(self, person_score: Callable[[Floats], float]) -> None:
        self.scene: DepthScene | None = None
        self._person_score = person_score
        self._tracks: list[_SilhouetteTrack] = []
        self._numbers = count(1)
        self._ticks = 0
        self._camera: DepthCameraMotion | None = None

    @property
    def tracks(self) -> set[int]:
        """Those in view and those being waited for."""
        return {track.number for track in self._tracks}

    def update(
        self, depth: Depth, intrinsics: Intrinsics, up: tuple[float, float, float] | None, max_people: int
    ) -> list[Silhouette]:
        if self.scene is None or self.scene.source_intrinsics != intrinsics:
            self.scene, self._ticks, self._camera = DepthScene(intrinsics), 0, None
        scene, axes = self.scene, self.scene.floor_plane.axes
        scene.update(depth, up)
        self._tracks = [t for t in self._tracks if max(t.unseen_ticks, t.low_score_ticks) < _LOST_TICKS][:max_people]
        for track in self._tracks:
            track.centre = scene.floor_plane.axes @ (track.centre @ axes) + track.velocity
        label_image = self._segment(scene)
        if len(self._tracks) < max_people and self._ticks % _MOVING_SEARCH_TICKS == 0:
            pixels = scene.standing_out() if self._ticks % _STILL_SEARCH_TICKS == 0 else scene.foreground
            if self._start_tracks(scene, pixels & (label_image == 0), max_people):
                label_image = self._segment(scene)
        self._ticks += 1
        self._allow_for_camera(scene, axes, label_image > 0)
        found = [self._update_track(track, scene, label_image == index + 1) for index, track in enumerate(self._tracks)]
        protected = regions.certain_body_pixels(scene.points, label_image, self._centres())
        for track, silhouette in zip(self._tracks, found, strict=True):
            if silhouette and track.lying:
                protected |= silhouette.mask
        scene.update_background(protected)
        return [silhouette for silhouette in found if silhouette]

    def note_person_score(self, number: int, person_score: float) -> None:
        """Say how much a track still looks like a person, so that one left behind on a chair is dropped."""
        for track in self._tracks:
            if track.number == number:
                low = person_score < 0.3 and not track.lying  # little of a body shows above the floor
                track.low_score_ticks = track.low_score_ticks + 1 if low else max(track.low_score_ticks - 2, 0)

    def _allow_for_camera(self, scene: DepthScene, former_axes: Floats, people: Mask) -> None:
        """Add the camera's latest step to each track's shift. Its turn is left in, so that bodies go on facing it."""
        self._camera = (self._camera or DepthCameraMotion(scene.intrinsics)) if self._tracks else None
        step = self._camera.update(scene.metres, people) if self._camera else None
        for track in self._tracks:
            if step is None and (scene.floor_plane.axes is former_axes or not track.camera_shift.any()):
                continue
            in_camera = track.centre @ scene.floor_plane.axes
            before = in_camera if step is None else (in_camera - step[:3, 3]) @ step[:3, :3]
            track.camera_shift = track.camera_shift + track.centre - former_axes @ before

    def _centres(self) -> Floats:
        return np.array([track.centre for track in self._tracks], np.float32).reshape(-1, 3)

    def _segment(self, scene: DepthScene) -> regions.LabelImage:
        return regions.grow(scene.points, scene.foreground, self._centres(), regions.REACH)

    def _start_tracks(self, scene: DepthScene, pixels: Mask, max_people: int) -> bool:
        started = False
        for mask, points in candidates(scene, pixels, lying=True):
            centre = regions.body_centre(points)
            in_view = [track for track in self._tracks if not track.unseen_ticks]
            if len(self._tracks) == max_people or any(_distance(centre, t.centre) < _MIN_SEPARATION for t in in_view):
                continue
            if _thickness(points) < _MIN_THICKNESS or not self._is_person(points, centre, scene):
                continue
            scene.remove_from_background(mask)
            started = True
            lost = [t for t in self._tracks if t.unseen_ticks and _distance(centre, t.centre) < 1.5]
            if lost:
                track = min(lost, key=lambda track: _distance(centre, track.centre))
                track.centre, track.unseen_ticks = centre, 0
            else:
                self._tracks.append(_SilhouetteTrack(next(self._numbers), centre, np.zeros(3, np.float32)))
        return started

    def _is_person(self, points: Floats, centre: Floats, scene: DepthScene) -> bool:
        axis = _lying_axis(points, centre, scene)
        views = [points] if axis is None else [points, *(_stood_up(points, centre, up) for up in (axis, -axis))]
        return any(self._person_score(view) >= _MIN_PERSON_SCORE for view in views)

    def _update_track(self, track: _SilhouetteTrack, scene: DepthScene, mask: Mask) -> Silhouette | None:
        points = regions.gather(scene.points, mask)
        if points[:, 3].sum() < _MIN_AREA:
            track.unseen_ticks += _LOST_TICKS if track.at_edge else 1  # it must not take up whoever comes in next
            track.velocity *= 0.9
            return None
        centre = regions.body_centre(points)
        older_tracks = self._tracks[: self._tracks.index(track)]
        if any(not other.unseen_ticks and _distance(centre, other.centre) < 0.2 for other in older_tracks):
            track.unseen_ticks += 1  # two tracks have slid onto one body
            return None
        track.velocity = np.clip(track.velocity + 0.3 * (centre - track.centre), -0.15, 0.15)
        track.centre, track.unseen_ticks, track.lying = centre, 0, _lying_axis(points, centre, scene) is not None
        track.at_edge = bool(mask[:, :2].any() or mask[:, -2:].any())
        return Silhouette(track.number, mask, points, centre, track.camera_shift)


def _lying_axis(points: Floats, centre: Floats, scene: DepthScene) -> Floats | None:
    """The direction of the length of what lies on the floor and is as long as a person, if these points do."""
    if scene.floor_plane.height is None or centre[1] + scene.floor_plane.height > _LYING_HEIGHT:
        return None
    axis: Floats = np.linalg.eigh(np.cov(points[:, :3].T))[1][:, 2].astype(np.float32)
    length = np.ptp(points[:, :3] @ axis)
    return axis if abs(axis[1]) < 0.5 and _LYING_LENGTHS[0] < length < _LYING_LENGTHS[1] else None


def _stood_up(points: Floats, centre: Floats, axis: Floats) -> Floats:
    """The points turned so that `axis` is up, and the side that the camera saw still faces it."""
    towards = -centre + axis * (centre @ axis)
    towards /= np.linalg.norm(towards)
    turned = (points[:, :3] - centre) @ np.array([np.cross(axis, towards), axis, towards]).T
    return np.asarray(np.c_[turned + centre, points[:, 3]], np.float32)


def _thickness(points: Floats) -> float:
    return float(np.sqrt(max(np.linalg.eigvalsh(np.cov(points[:, :3].T))[0], 0)))


def _distance(one: Floats, other: Floats) -> float:
    return float(np.hypot(one[0] - other[0], one[2] - other[2]))
