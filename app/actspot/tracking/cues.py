"""What each stream says about who a track is: where it is, and how it looks."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from actspot.core.arrays import Floats
from actspot.core.records import Landmarks
from actspot.core.skeleton import HIPS, SHOULDERS
from actspot.tracking.association import TrackPair
from actspot.tracking.depth.build import describe_build
from actspot.tracking.depth.cuts import SilhouetteCutDetector
from actspot.tracking.depth.scene import DepthScene
from actspot.tracking.depth.tracker import Silhouette
from actspot.tracking.pose.geometry import pixels_per_metre
from actspot.tracking.pose.tracker import TrackedPose

_SPARE_BUILD_TICKS = 5  # between measurements of a build while clothing decides, in case the colour is lost


class TrackCue(NamedTuple):
    """What one stream shows of a track."""

    position: Floats  # in the scene's pixels, or in the room
    scale: float  # of that, in units to the metre
    appearance: Floats | None
    cut: bool = False  # the track may have passed to someone else
    leaving: bool = False  # if it is lost now, they have left the image


class CueCollector:
    """Keeps each stream's latest cues, because depth and colour need not come in one frame."""

    def __init__(self) -> None:
        self._in_color: dict[int, TrackCue] = {}
        self._in_depth: dict[int, TrackCue] = {}
        self._cuts: dict[int, SilhouetteCutDetector] = {}
        self._depth_ticks = 0

    def add_poses(self, poses: Mapping[int, TrackedPose]) -> None:
        self._in_color = {track: _pose_cue(pose) for track, pose in poses.items()}

    def add_silhouettes(self, silhouettes: Iterable[Silhouette], scene: DepthScene, pairs: Iterable[TrackPair]) -> None:
        self._depth_ticks += 1
        pose_cues = {pair.silhouette: self._in_color.get(pair.pose or 0) for pair in pairs}
        self._cuts = {track: self._cuts.get(track) or SilhouetteCutDetector() for track in pose_cues if track}
        self._in_depth = {}
        for silhouette in silhouettes:
            pose, cuts = pose_cues[silhouette.track], self._cuts[silhouette.track]
            cut = cuts.update(silhouette.mask) and not pose
            skipped = pose and pose.appearance is not None and self._depth_ticks % _SPARE_BUILD_TICKS
            build = None if skipped or cuts.was_movement else describe_build(silhouette, scene)
            self._in_depth[silhouette.track] = TrackCue(silhouette.centre, 1, build, cut)

    def of(self, pair: TrackPair) -> dict[str, TrackCue]:
        """By stream. Empty while none sees them."""
        cues = {"pose": self._in_color.get(pair.pose or 0), "depth": self._in_depth.get(pair.silhouette or 0)}
        return {stream: cue for stream, cue in cues.items() if cue}


def _pose_cue(pose: TrackedPose) -> TrackCue:
    in_scene = Landmarks(pose.in_scene, pose.visible)
    return TrackCue(
        in_scene.pixels[SHOULDERS + HIPS].mean(0), pixels_per_metre(in_scene), pose.clothing, pose.cut, pose.leaving
    )
