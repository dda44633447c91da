"""The pipeline's first half: who is in a frame, with their silhouette and their pose."""

import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Generator, Mapping
from itertools import islice
from typing import ClassVar, NamedTuple

from actspot.core.actions import TICK_RATE
from actspot.core.arrays import Floats
from actspot.core.options import PipelineOptions
from actspot.core.records import Frame, Landmarks
from actspot.core.skeleton import SHOULDERS
from actspot.pipeline.clock import TickClock
from actspot.pipeline.people import color_camera
from actspot.sources.base import Source, SourceInfo
from actspot.sources.capture import capture
from actspot.tracking.association import TrackAssociator
from actspot.tracking.cues import CueCollector
from actspot.tracking.depth.tracker import Silhouette, SilhouetteTracker
from actspot.tracking.identity import Reidentifier
from actspot.tracking.pose.backend import pose_backend
from actspot.tracking.pose.tracker import PoseProvider, PoseTracker, TrackedPose

_STREAM_LOST = 2 * TICK_RATE  # ticks without a stream's measurements, after which its people have left

log = logging.getLogger("actspot")


class PersonMeasurement(NamedTuple):
    """What each stream saw of one person in one frame. Both are None while they are being waited for."""

    silhouette: Silhouette | None = None
    landmarks: Landmarks | None = None
    replaced: bool = False  # their track has ended or seems to show someone else, so their last pose must not stand in


class FrameSampler:
    """Picks each stream's first image of each tick, and decodes it. All others stay undecoded."""

    def __init__(self, depth: bool, color: bool, speed: float) -> None:
        self._depth, self._color, self._speed = depth, color, speed
        self.depth_clock, self.color_clock = TickClock(), TickClock()

    def decode(self, frame: Frame) -> tuple[bool, bool]:
        """Whether this frame's depth and colour are to be measured."""
        time = frame.time * self._speed
        depth = bool(self._depth and frame.load_depth and self.depth_clock.due(time)) and frame.depth is not None
        color = bool(self._color and frame.load_color and self.color_clock.due(time)) and frame.color is not None
        return depth, color


class PeopleTracker(ABC):
    """Says who is in each frame. One thread uses it."""

    batch_size: ClassVar[int] = 1  # how many frames may be tracked before the first of them is scored
    silhouettes: SilhouetteTracker | None = None

    @abstractmethod
    def frames(self, source: Source, cancel: threading.Event | None) -> Generator[Frame, None, None]:
        """The source's frames, read in the way that suits this tracker."""

    @abstractmethod
    def update(
        self, frame: Frame, tick: int, is_new_tick: bool, max_people: int
    ) -> dict[int, PersonMeasurement] | None:
        """Everyone present, by id. None if there is nothing to do for this frame."""

    def close(self) -> None:  # noqa: B027 (optional)
        """Release the pose estimator."""


class KeypointTracker(PeopleTracker):
    """Passes on the people of a keypoint file, under the file's own numbers."""

    batch_size = 512  # there are no images to hold, and the networks are far quicker on many ticks at once

    def __init__(self) -> None:
        self._last_seen: dict[int, int] = {}  # each person's tick

    def frames(self, source: Source, cancel: threading.Event | None) -> Generator[Frame, None, None]:
        yield from source.frames_until(cancel or threading.Event())  # a capture thread would have nothing to decode

    def update(
        self, frame: Frame, tick: int, is_new_tick: bool, max_people: int
    ) -> dict[int, PersonMeasurement] | None:
        if not is_new_tick:
            return None
        keypoints = frame.keypoints or {}
        waited_for = [id for id, seen in self._last_seen.items() if id in keypoints or seen > tick - _STREAM_LOST]
        present = list(dict.fromkeys([*waited_for, *keypoints]))[:max_people]
        self._last_seen = {id: tick if id in keypoints else self._last_seen[id] for id in present}
        return {id: PersonMeasurement(None, keypoints.get(id)) for id in present}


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
        self._color, self._has_depth, self._speed = info.color, "depth" in streams, info.speed
        if "pose" in streams and not poses:
            backend = pose_backend(options.pose_model)
            if self._has_depth and not backend.installed:
                log.warning("%s has no build for this machine, so only depth is used.", backend.name)
            else:
                poses = PoseTracker(backend)
        self._poses, self.silhouettes = poses, SilhouetteTracker(person_score)
        self._associator, self._sampler = TrackAssociator(), FrameSampler(self._has_depth, bool(poses), info.speed)
        self._cues, self._reidentifier = CueCollector(), Reidentifier(info.live)

    def frames(self, source: Source, cancel: threading.Event | None) -> Generator[Frame, None, None]:
        # A second sampler picks the same images, so that the capture thread decodes them ahead.
        return capture(source, cancel, FrameSampler(self._has_depth, bool(self._poses), self._speed).decode)

    def update(
        self, frame: Frame, tick: int, is_new_tick: bool, max_people: int
    ) -> dict[int, PersonMeasurement] | None:
        has_depth, has_color = self._sampler.decode(frame)
        if not (has_depth or has_color or is_new_tick):
            return None
        silhouettes: dict[int, Silhouette] = {}
        landmarks: Mapping[int, TrackedPose] = {}
        if has_depth and frame.depth is not None and frame.intrinsics:
            found = self.silhouettes.update(frame.depth, frame.intrinsics, frame.up, max_people)
            silhouettes = {silhouette.track: silhouette for silhouette in found}
        if has_color and frame.color is not None and self._poses:
            landmarks = self._poses.update(frame.color, max_people)
            self._cues.add_poses(landmarks)
        pairs = self._associator.update(
            self.silhouettes.tracks if self._sampler.depth_clock.tick > tick - _STREAM_LOST else set(),
            self._poses.tracks if self._poses and self._sampler.color_clock.tick > tick - _STREAM_LOST else set(),
            {track: float(s.centre[0] / max(-s.centre[2], 0.3)) for track, s in silhouettes.items()},
            {track: self._bearing(marks) for track, marks in landmarks.items()},
        )
        if has_depth and self.silhouettes.scene:
            self._cues.add_silhouettes(silhouettes.values(), self.silhouettes.scene, pairs)
        measured = {
            p.id: PersonMeasurement(silhouettes.get(p.silhouette or 0), landmarks.get(p.pose or 0)) for p in pairs
        }
        people = self._reidentifier.update(tick, {pair.id: self._cues.of(pair) for pair in pairs})
        return {
            id: measured[track] if track else PersonMeasurement(replaced=True)
            for id, track in islice(people.items(), max(max_people, len(pairs)))
        }

    def close(self) -> None:
        if self._poses:
            self._poses.close()
            self._poses = None

    def _bearing(self, landmarks: Landmarks) -> float:
        assert self._color
        lens = color_camera(self._color, self.silhouettes.scene).intrinsics
        return (float(landmarks.pixels[SHOULDERS, 0].mean()) - lens.cx) / lens.fx
