"""The pipeline's first half: who is in a frame, with their silhouette and their pose."""

import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Generator, Mapping
from contextlib import closing
from itertools import islice
from typing import NamedTuple

from actspot.core.actions import TICK_RATE
from actspot.core.arrays import Floats
from actspot.core.options import PipelineOptions
from actspot.core.records import Color, Depth, Frame, Landmarks
from actspot.core.skeleton import SHOULDERS
from actspot.pipeline.clock import TickClock
from actspot.pipeline.people import color_camera
from actspot.sources.base import Source, SourceInfo
from actspot.sources.capture import capture
from actspot.tracking.association import TrackAssociator
from actspot.tracking.cues import CueCollector
from actspot.tracking.depth.tracker import Silhouette, SilhouetteTracker
from actspot.tracking.identity import Reidentifier
from actspot.tracking.pose.backend import PoseBackend, pose_backend
from actspot.tracking.pose.tracker import PoseProvider, PoseTracker, TrackedPose

_STREAM_LOST = 2 * TICK_RATE  # ticks without a stream's measurements, after which its people have left

log = logging.getLogger("actspot")


class PersonMeasurement(NamedTuple):
    """What each stream saw of one person in one frame. Both are None while they are being waited for."""

    silhouette: Silhouette | None = None
    landmarks: Landmarks | None = None
    replaced: bool = False  # their track has ended or seems to show someone else, so their last pose must not stand in


People = dict[int, PersonMeasurement]  # everyone present, by id
TrackedFrames = Generator[tuple[Frame, People | None], None, None]  # None where a frame has nothing new to measure


class FrameSampler:
    """Picks each stream's first image of each tick, and decodes it. All others stay undecoded."""

    def __init__(self, depth: bool, color: bool, speed: float) -> None:
        self._depth, self._color, self._speed = depth, color, speed
        self._depth_clock, self._color_clock = TickClock(), TickClock()

    def depth(self, frame: Frame) -> Depth | None:
        due = self._depth and frame.load_depth and self._depth_clock.due(frame.time * self._speed)
        return frame.depth if due else None

    def color(self, frame: Frame) -> Color | None:
        due = self._color and frame.load_color and self._color_clock.due(frame.time * self._speed)
        return frame.color if due else None

    def decode(self, frame: Frame) -> None:
        self.depth(frame)
        self.color(frame)


class PeopleTracker(ABC):
    """Says who is in each frame. One thread uses it."""

    silhouettes: SilhouetteTracker | None = None

    def __init__(self, info: SourceInfo) -> None:
        self._info, self._clock = info, TickClock()

    @abstractmethod
    def update(self, frame: Frame, max_people: int) -> People | None: ...

    @abstractmethod
    def follow(self, source: Source, cancel: threading.Event, max_people: Callable[[], int]) -> TrackedFrames:
        """All of a source's frames, read in the way that suits this tracker."""

    def batch_size(self, source: Source) -> int:
        """How many frames may be tracked before the first is scored. The networks are far quicker on many at once."""
        return 1

    def close(self) -> None:  # noqa: B027 (optional)
        """Release the pose estimator."""


class KeypointTracker(PeopleTracker):
    """Passes on the people of a keypoint file, under the file's own numbers."""

    def __init__(self, info: SourceInfo) -> None:
        super().__init__(info)
        self._last_seen: dict[int, int] = {}  # each person's tick

    def update(self, frame: Frame, max_people: int) -> People | None:
        if not self._clock.due(frame.time * self._info.speed):
            return None
        keypoints, tick = frame.keypoints or {}, self._clock.tick
        waited_for = [id for id, seen in self._last_seen.items() if id in keypoints or seen > tick - _STREAM_LOST]
        present = list(dict.fromkeys([*waited_for, *keypoints]))[:max_people]
        self._last_seen = {id: tick if id in keypoints else self._last_seen[id] for id in present}
        return {id: PersonMeasurement(None, keypoints.get(id)) for id in present}

    def follow(self, source: Source, cancel: threading.Event, max_people: Callable[[], int]) -> TrackedFrames:
        for frame in source.frames_until(cancel):  # a capture thread would have nothing to decode
            yield frame, self.update(frame, max_people())

    def batch_size(self, source: Source) -> int:
        return 512


class ImageTracker(PeopleTracker):
    """Tracks people in depth and in colour, and gives each one id whichever streams see them."""

    silhouettes: SilhouetteTracker

    def __init__(
        self,
        info: SourceInfo,
        streams: Collection[str],
        options: PipelineOptions,
        person_score: Callable[[Floats], float],
        poses: PoseProvider | None = None,
    ) -> None:
        super().__init__(info)
        self._has_depth, self._has_color = "depth" in streams, "pose" in streams
        self._pose_model, self._poses = options.pose_model, poses
        if self._has_color and not poses:
            backend = self._new_backend()
            if self._has_depth and not backend.installed:
                log.warning("%s has no build for this machine, so only depth is used.", backend.name)
                self._has_color = False
            elif info.live:  # a recording's poses may be in the cache
                self._poses = self._new_pose_tracker()
        self.silhouettes, self._sampler = SilhouetteTracker(person_score), self._new_sampler(self._has_color)
        self._associator, self._cues, self._reidentifier = TrackAssociator(), CueCollector(), Reidentifier(info.live)
        self._pose_tracks: set[int] = set()
        self._depth_tick = self._color_tick = -_STREAM_LOST  # of each stream's latest measurement

    def update(self, frame: Frame, max_people: int) -> People | None:
        poses = None
        if (image := self._sampler.color(frame)) is not None:
            self._poses = self._poses or self._new_pose_tracker()
            poses, self._pose_tracks = self._poses.update(image, max_people), self._poses.tracks
        return self._identify(frame, poses, max_people)

    def follow(self, source: Source, cancel: threading.Event, max_people: Callable[[], int]) -> TrackedFrames:
        # A second sampler picks the same images, so that the capture thread decodes them ahead.
        with closing(capture(source, cancel, self._new_sampler(self._has_color).decode)) as frames:
            for frame in frames:
                yield frame, self.update(frame, max_people())

    def close(self) -> None:
        if self._poses:
            self._poses.close()
        self._poses, self._sampler = None, self._new_sampler(color=False)

    def _new_backend(self) -> PoseBackend:
        return pose_backend(self._pose_model)

    def _new_pose_tracker(self) -> PoseTracker:
        return PoseTracker(self._new_backend())

    def _new_sampler(self, color: bool) -> FrameSampler:
        return FrameSampler(self._has_depth, color, self._info.speed)

    def _find_silhouettes(self, frame: Frame, max_people: int) -> dict[int, Silhouette] | None:
        """By track. None if this frame's depth is not measured."""
        if (depth := self._sampler.depth(frame)) is None or not frame.intrinsics:
            return None
        return {each.track: each for each in self.silhouettes.update(depth, frame.intrinsics, frame.up, max_people)}

    def _identify(self, frame: Frame, poses: Mapping[int, TrackedPose] | None, max_people: int) -> People | None:
        """Measure the depth, and say whose each silhouette and each pose is."""
        is_new_tick, tick = self._clock.due(frame.time * self._info.speed), self._clock.tick
        found = self._find_silhouettes(frame, max_people)
        if found is None and poses is None and not is_new_tick:
            return None
        silhouettes, landmarks = found or {}, poses or {}
        if found is not None:
            self._depth_tick = tick
        if poses is not None:
            self._color_tick = tick
            self._cues.add_poses(poses)
        pairs = self._associator.update(
            self.silhouettes.tracks if self._depth_tick > tick - _STREAM_LOST else set(),
            self._pose_tracks if self._color_tick > tick - _STREAM_LOST else set(),
            {track: float(s.centre[0] / max(-s.centre[2], 0.3)) for track, s in silhouettes.items()},
            {track: self._bearing(marks) for track, marks in landmarks.items() if self._has_depth},
        )
        if found is not None and self.silhouettes.scene:
            self._cues.add_silhouettes(silhouettes.values(), self.silhouettes.scene, pairs)
        measured = {
            p.id: PersonMeasurement(silhouettes.get(p.silhouette or 0), landmarks.get(p.pose or 0)) for p in pairs
        }
        people = self._reidentifier.update(tick, {pair.id: self._cues.of(pair) for pair in pairs})
        return {
            id: measured[track] if track else PersonMeasurement(replaced=True)
            for id, track in islice(people.items(), max(max_people, len(pairs)))
        }

    def _bearing(self, landmarks: Landmarks) -> float:
        assert self._info.color
        lens = color_camera(self._info.color, self.silhouettes.scene).intrinsics
        return (float(landmarks.pixels[SHOULDERS, 0].mean()) - lens.cx) / lens.fx
