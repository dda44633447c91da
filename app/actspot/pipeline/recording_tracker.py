"""Tracks the people of a whole recording: its poses on several cores, or from the cache."""

import hashlib
import threading
from collections.abc import Callable, Collection, Generator
from contextlib import closing

from actspot.core.arrays import Floats
from actspot.core.options import PipelineOptions
from actspot.core.records import Frame
from actspot.model.kinds import TrainedModel
from actspot.pipeline.cache_folder import CacheFolder
from actspot.pipeline.pose_cache import CachedFrames, PoseCacheEntry
from actspot.pipeline.stretches import PosedFrame, track_poses
from actspot.pipeline.tracking import ImageTracker, PersonMeasurement, TrackedFrames
from actspot.sources.base import Source, SourceInfo
from actspot.sources.capture import capture
from actspot.sources.checksums import remembered_checksum
from actspot.sources.recording import Recording
from actspot.sources.timing import TimeCursor

_BATCH = 32  # frames: with more, a recording that plays with triggers would pause noticeably


class RecordingTracker(ImageTracker):
    """Gives a file's frames without their images, so that many can be held. Any other source is tracked in turn."""

    def __init__(
        self,
        info: SourceInfo,
        streams: Collection[str],
        options: PipelineOptions,
        person_score: Callable[[Floats], float],
        networks: TrainedModel,
    ) -> None:
        super().__init__(info, streams, options, person_score)
        self._networks = networks

    def follow(self, source: Source, cancel: threading.Event, max_people: Callable[[], int]) -> TrackedFrames:
        if not source.recording:
            yield from super().follow(source, cancel, max_people)
            return
        if self._has_color:
            followed = self._follow_with_cache(source, source.recording, max_people())
        else:
            followed = super().follow(source, cancel, max_people)
        with closing(followed):
            for frame, people in followed:
                if cancel.is_set():
                    return
                yield Frame(frame.time), people

    def batch_size(self, source: Source) -> int:
        return _BATCH if source.recording else 1

    def _follow_with_cache(self, source: Source, recording: Recording, max_people: int) -> TrackedFrames:
        folder = CacheFolder.configured()
        entry = PoseCacheEntry(folder, recording, self._settings(max_people)) if folder.megabytes else None
        if entry and (cached := entry.load()):
            yield from self._replay(source, cached, max_people)
            return
        if (backend := self._new_backend()).needs_download:
            backend.download()  # once, and not in each stretch
        with (
            closing(track_poses(recording, self._new_pose_tracker, max_people)) as posed,
            closing(self._with_depth(source, posed)) as frames,
        ):
            for frame, (_, report) in frames:
                if report:
                    self._pose_tracks = report.tracks
                people = self._identify(frame, report.poses if report else None, max_people)
                if entry:
                    entry.add(frame.time, people)
                yield frame, people
        if entry:
            entry.save()

    def _settings(self, max_people: int) -> object:
        """Where there is depth, the EDMM network helps to decide who is there, and so which pose is whose."""
        edmm = hashlib.sha256(self._networks.graphs["edmm"]).hexdigest() if self._has_depth else None
        return max_people, self._pose_model and remembered_checksum(self._pose_model), edmm

    def _with_depth(
        self, source: Source, posed: Generator[PosedFrame, None, None]
    ) -> Generator[tuple[Frame, PosedFrame], None, None]:
        if not self._has_depth:
            yield from ((Frame(each.time), each) for each in posed)
            return
        cursor = TimeCursor(posed)
        with closing(self._depth_frames(source)) as frames:
            yield from ((frame, cursor.at(frame.time) or PosedFrame(frame.time, None)) for frame in frames)

    def _replay(self, source: Source, cached: CachedFrames, max_people: int) -> TrackedFrames:
        """Depth is measured again, and gives the same tracks as before."""
        with closing(self._depth_frames(source)) as frames:
            for time, people in cached:
                frame = next(frames, Frame(time)) if self._has_depth else Frame(time)
                silhouettes = self._find_silhouettes(frame, max_people) or {}
                measured = {p.id: PersonMeasurement(silhouettes.get(p.silhouette), *p[2:]) for p in people or ()}
                yield frame, None if people is None else measured

    def _depth_frames(self, source: Source) -> Generator[Frame, None, None]:
        return capture(source, None, self._new_sampler(color=False).decode)
