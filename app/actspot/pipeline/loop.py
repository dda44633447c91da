"""The one loop that the app, the command line and the Python API all run."""

import logging
import threading
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import replace
from math import floor
from typing import Protocol, Self

import numpy as np

from actspot.core.actions import TICK_RATE
from actspot.core.errors import ActspotError
from actspot.core.options import PipelineOptions
from actspot.core.records import Color, Frame, FrameResult, Message, Person
from actspot.core.skeleton import SHOULDERS
from actspot.model.file import Model
from actspot.pipeline.emitter import EventEmitter
from actspot.pipeline.people import attended, color_focal, describe_person
from actspot.recognition.loaded_model import LoadedModel
from actspot.recognition.neural.detector import Detection
from actspot.recognition.person import PersonRecogniser
from actspot.sources.base import Source, SourceInfo
from actspot.sources.capture import capture
from actspot.tracking.association import TrackAssociator
from actspot.tracking.depth.tracker import Silhouette, SilhouetteTracker
from actspot.tracking.pose.landmarker import Landmarks, has_mediapipe
from actspot.tracking.pose.tracker import PoseTracker

_LONGEST_GAP = 5 * TICK_RATE  # ticks scored across a gap in a recording: by then the networks have forgotten all
_STREAM_LOST = 2.0  # seconds without a stream's images, after which its people have left

log = logging.getLogger("actspot")


class PoseProvider(Protocol):
    """What finds poses in colour images."""

    @property
    def tracks(self) -> set[int]: ...
    def update(self, image: Color, max_people: int) -> dict[int, Landmarks]: ...
    def close(self) -> None: ...


class TickClock:
    """Picks the first frame of each tick by its timestamp, so that results do not depend on the machine's speed."""

    def __init__(self) -> None:
        self.tick = -1

    def due(self, time: float) -> int:
        """How many ticks have begun since it was last asked."""
        before, self.tick = self.tick, max(self.tick, floor(time * TICK_RATE + 0.25))  # a quarter allows for jitter
        return self.tick - before


class Pipeline:
    """Turns one source's frames, in order, into people and events. Use it on one thread; any may set `options`."""

    def __init__(
        self,
        info: SourceInfo,
        model: Model,
        options: PipelineOptions,
        *,
        poses: PoseProvider | None = None,
    ) -> None:
        self._info, self._model = info, model
        has_depth = info.depth is not None and "depth" in model.streams
        self._has_depth = has_depth
        self.options = options
        has_color = info.color is not None and "pose" in model.streams
        if not has_depth and not has_color:
            needed = "depth" if info.color else "colour"
            raise ActspotError(f"The model {model.name} needs {needed}, and {info.name} has none. Use another model.")
        streams = [stream for stream, present in (("depth", has_depth), ("pose", has_color)) if present]
        self._loaded_model = LoadedModel(model, streams)
        self._silhouettes = SilhouetteTracker(self._loaded_model.networks.person_score)
        if has_color and has_depth and not poses and not has_mediapipe():
            log.warning("MediaPipe has no build for this machine, so only depth is used.")
        elif has_color and not poses:
            poses = PoseTracker(options.pose_model)
        self._poses = poses
        self._associator, self._emitter = TrackAssociator(), EventEmitter(info.name)
        self._clock, self._depth_clock, self._color_clock = TickClock(), TickClock(), TickClock()
        self._recognisers: dict[int, PersonRecogniser] = {}
        self._people: tuple[Person, ...] = ()
        self._last_seen: dict[int, Person] = {}
        self._time = 0.0

    @property
    def options(self) -> PipelineOptions:
        return self._options

    @options.setter
    def options(self, options: PipelineOptions) -> None:
        options.check_actions([action.name for action in self._model.actions])
        if options.max_distance and not self._has_depth:
            raise ActspotError(f"A maximum distance needs depth, and {self._info.name} gives none. Use a zone.")
        self._options = options

    def run(self, source: Source, cancel: threading.Event | None = None) -> Generator[FrameResult, None, None]:
        """An analysis of every frame, and then one more of the last, with the closing messages."""
        depth_clock, color_clock = TickClock(), TickClock()

        def decode(frame: Frame) -> None:
            self._images(frame, depth_clock, color_clock)

        frame = None
        with closing(capture(source, cancel, decode)) as frames:
            try:
                for frame in frames:
                    yield self.process(frame)
            except ActspotError:
                if frame:  # what was found before the source failed still counts
                    yield FrameResult(frame, (), self.finish(), False)
                raise
        if frame and self._recognisers:
            yield FrameResult(frame, self._people, self.finish(), False)

    def process(self, frame: Frame) -> FrameResult:
        options, self._time = self._options, frame.time
        has_depth, has_color = self._images(frame, self._depth_clock, self._color_clock)
        ticks = min(self._clock.due(frame.time), _LONGEST_GAP)
        if not (has_depth or has_color or ticks):
            return FrameResult(frame, self._people, (), False)
        silhouettes: dict[int, Silhouette] = {}
        landmarks: dict[int, Landmarks] = {}
        if has_depth and frame.depth is not None and frame.intrinsics:
            found = self._silhouettes.update(frame.depth, frame.intrinsics, frame.up, options.people)
            silhouettes = {silhouette.track: silhouette for silhouette in found}
        if has_color and frame.color is not None and self._poses:
            landmarks = self._poses.update(frame.color, options.people)
        messages = self._update_tracks(silhouettes, landmarks)
        messages += self._recognise(ticks, options)
        return FrameResult(frame, self._people, tuple(messages), True)

    def finish(self) -> tuple[Message, ...]:
        """End the events that are open, and see everyone out."""
        self._people = ()
        return tuple(message for person in list(self._recognisers) for message in self._remove_person(person))

    def close(self) -> None:
        if self._poses:
            self._poses.close()
            self._poses = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _images(self, frame: Frame, depth_clock: TickClock, color_clock: TickClock) -> tuple[bool, bool]:
        """Decode the frame's depth and colour if each is due, and say which were."""
        depth = bool(self._has_depth and frame.load_depth and depth_clock.due(frame.time)) and frame.depth is not None
        color = bool(self._poses and frame.load_color and color_clock.due(frame.time)) and frame.color is not None
        return depth, color

    def _update_tracks(self, silhouettes: dict[int, Silhouette], landmarks: dict[int, Landmarks]) -> list[Message]:
        """Give each person's follower what was seen of them. Returns who entered and who left."""
        scene, color = self._silhouettes.scene, self._info.color
        depth_bearings = {track: float(s.centre[0] / max(-s.centre[2], 0.3)) for track, s in silhouettes.items()}
        pose_bearings = {
            track: float(marks.pixels[SHOULDERS, 0].mean() - color.width / 2) / color_focal(color, scene)
            for track, marks in landmarks.items()
            if color
        }
        oldest = self._clock.tick - _STREAM_LOST * TICK_RATE
        members = self._associator.update(
            self._silhouettes.tracks if self._depth_clock.tick > oldest else set(),
            self._poses.tracks if self._poses and self._color_clock.tick > oldest else set(),
            depth_bearings,
            pose_bearings,
        )
        gone = sorted(self._recognisers.keys() - {member.id for member in members})
        messages = [message for person in gone for message in self._remove_person(person)]
        for member in members:
            if member.id not in self._recognisers:
                self._recognisers[member.id] = PersonRecogniser(self._loaded_model)
                messages.append(Message("entered", self._time, member.id))
            recogniser = self._recognisers[member.id]
            if silhouette := silhouettes.get(member.silhouette or 0):
                self._silhouettes.note_person_score(silhouette.track, recogniser.add_silhouette(self._time, silhouette))
            if marks := landmarks.get(member.pose or 0):
                recogniser.add_pose(self._time, marks)
        return messages

    def _recognise(self, ticks: int, options: PipelineOptions) -> list[Message]:
        now, scene = self._time, self._silhouettes.scene
        seen = [p for id, f in self._recognisers.items() if (p := describe_person(id, f, now, scene, self._info.color))]
        counted = attended(seen, options, {person.id for person in self._people if person.attended})
        people = {person.id: replace(person, attended=person.id in counted) for person in seen}
        times = (self._clock.tick + 1 + np.arange(-ticks, 0)) / TICK_RATE
        self._last_seen = self._last_seen | people if self._model.trained is not self._model else people
        messages = []
        for id, recogniser in self._recognisers.items() if ticks else ():
            messages += self._emit(recogniser.advance(times, options.sensitivity), id, options)
        self._people = tuple(
            self._emitter.labelled(replace(person, scores=self._recognisers[id].scores), now)
            for id, person in people.items()
        )
        return messages

    def _emit(self, detections: Iterable[Detection], id: int, options: PipelineOptions) -> list[Message]:
        """A taught movement is known only after it, by when the person may be out of view."""
        messages = []
        for detection in detections:
            if detection.over:
                messages += self._emitter.ended(detection, self._time)
            elif person := self._last_seen.get(id):
                messages += self._emitter.detected(detection, person, self._time, options)
        return messages

    def _remove_person(self, person: int) -> list[Message]:
        messages = self._emit(self._recognisers.pop(person).finish(), person, self._options)
        self._last_seen.pop(person, None)
        return [*messages, self._emitter.left(person, self._time)]
