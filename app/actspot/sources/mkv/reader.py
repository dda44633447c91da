"""Matroska recordings of depth cameras: the Azure Kinect SDK's, and actspot's own."""

import struct
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from itertools import islice, pairwise
from math import inf
from pathlib import Path
from typing import cast

import av
from av.container import InputContainer
from av.stream import AttachmentStream, Stream
from av.video.stream import VideoStream

from actspot.core.errors import ActspotError
from actspot.core.options import SourceOptions
from actspot.core.records import Frame
from actspot.sources.base import SourceInfo
from actspot.sources.containers import decode, open_container, packets
from actspot.sources.files import FileSource, no_frames
from actspot.sources.kinect_calibration import GravityEstimator, KinectCalibration, Vector
from actspot.sources.mkv import layout
from actspot.sources.mkv.clusters import ClusterIndex, is_finished
from actspot.sources.mkv.tracks import Coded, ColorTrack, DepthTrack, MkvTrack
from actspot.sources.notices import UNFINISHED
from actspot.sources.timing import LONGEST_GAP, paired, with_repaired_times

_IMU_SAMPLE = struct.Struct("<8x3f20x")  # the accelerometer's part
_HEAD = 150  # images within which a track that is not empty has surely begun
_KEY_FRAME_REACH = 15.0  # seconds to go back for a track that was converted to a codec such as H.264


class MkvSource(FileSource):
    """A Matroska file with a depth camera's tracks."""

    @classmethod
    def open(cls, path: Path, name: str, options: SourceOptions) -> FileSource | None:
        with open_container(path, name) as container:
            from_sensor = any(
                s.metadata.get("title") in (layout.DEPTH_TRACK, layout.COLOR_TRACK) or "K4A_IR_MODE" in s.metadata
                for s in container.streams.video
            )
            return cls(path, name, container) if from_sensor else None

    def __init__(self, path: Path, name: str, container: InputContainer) -> None:
        super().__init__(path, name)
        self._clusters = ClusterIndex(self._path)
        titled = {stream.metadata.get("title"): stream for stream in container.streams}
        attached = {str(s.name): s.data for s in container.streams if isinstance(s, AttachmentStream)}
        depth, color = titled.get(layout.DEPTH_TRACK), titled.get(layout.COLOR_TRACK)
        self._depth = DepthTrack(depth, name) if isinstance(depth, VideoStream) else None
        self._color = ColorTrack(color, name) if isinstance(color, VideoStream) else None
        if not self._tracks:
            raise ActspotError(f"{name} holds only infrared pictures: record with depth or colour switched on.")
        self._imu, self._up = (titled[t].index if t in titled else None for t in (layout.IMU_TRACK, layout.UP_TRACK))
        self._period = 1 / max(track.info.fps for track in self._tracks)
        self._time_base = float(container.streams[self._tracks[0].index].time_base or 1e-3)
        self._color_lag = 0.0  # how much later than its own stamp a colour image's depth is stamped
        with suppress(ValueError):
            self._color_lag = max(-1, min(int(container.metadata.get("K4A_DEPTH_DELAY_NS", "0")) / 1e9, 1))

        self._track_count = sum(stream.type != "attachment" for stream in container.streams)
        last_time = self._probe_ends(container, by_sdk=layout.MANIFEST not in attached)
        self._read_calibration(attached)
        self._origin, self._in_order = 0.0, False
        self._first_up: Vector | None = None  # for images that come before the first reading
        first_frames = list(islice(self._read(0.0), 3))
        if not first_frames:
            raise no_frames(name)
        self._origin = first_frames[0].time
        self._first_up = next((frame.up for frame in first_frames if frame.up), None)
        self._in_order = last_time is not None
        span = (max(frame.time for frame in self._read(0.0)) if last_time is None else last_time) - self._origin
        self.info = SourceInfo(
            name,
            "mkv",
            live=False,
            duration=max(span, 0) + self._period,
            depth=self._depth.info if self._depth else None,
            color=self._color.info if self._color else None,
            calibration=attached.get(layout.CALIBRATION),
        )

    @property
    def _tracks(self) -> list[MkvTrack]:
        return [track for track in (self._depth, self._color) if track]

    def count_frames(self) -> dict[str, int]:
        with open_container(self._path, self._name) as container:
            counts = Counter(index for index, _ in self._stamps(container))
        return {kind: counts[track.index] for kind, track in (("depth", self._depth), ("color", self._color)) if track}

    def _stamps(self, container: InputContainer) -> Iterator[tuple[int, int]]:
        """The track and the timestamp of each image."""
        streams = [container.streams[track.index] for track in self._tracks]
        return ((packet.stream_index, packet.pts or 0) for packet in packets(container, streams, self._notices))

    def _probe_ends(self, container: InputContainer, by_sdk: bool) -> float | None:
        """Look at both ends of the file, and forget tracks that are empty.

        Returns the last image's time, or None if the clock is unreliable and only reading everything will tell.
        """
        head: list[tuple[int, int]] = []
        for stamp in islice(self._stamps(container), _HEAD):
            head.append(stamp)
            if len(head) >= 4 and len(dict(head)) == len(self._tracks):
                break
        if not head:
            raise no_frames(self._name)
        tail = self._last_stamps()
        if not is_finished(self._path):
            self._notices.warn(UNFINISHED)
            # The SDK states its unit of time only on closing, and FFmpeg's default is a thousand times too long.
            if by_sdk and min(_steps(head, head[0][0]), default=inf) * self._time_base > 100 * self._period:
                self._time_base = 1e-6
        present = dict(head + tail)
        self._depth = self._depth if self._depth and self._depth.index in present else None
        self._color = self._color if self._color and self._color.index in present else None
        steps = [step for t in self._tracks if t.intra_only for end in (head, tail) for step in _steps(end, t.index)]
        last = max((timestamp for _, timestamp in tail), default=-inf)
        monotonic = min(steps, default=1) > 0 and 0 <= (last - head[0][1]) * self._time_base < LONGEST_GAP
        return last * self._time_base if monotonic and self._clusters.seem_in_order() else None

    def _last_stamps(self) -> list[tuple[int, int]]:
        for cluster in self._clusters.near_end():
            with suppress(EOFError, av.FFmpegError), self._clusters.open_at(cluster, self._track_count) as end:
                if stamps := list(self._stamps(end)):
                    return stamps
        return []

    def _read_calibration(self, attached: dict[str, bytes]) -> None:
        self._calibration = KinectCalibration()
        if self._depth:
            size = self._depth.info.width, self._depth.info.height
            intrinsics = layout.read_intrinsics(attached.get(layout.MANIFEST, b""), self._name, *size)
            if intrinsics is None:
                self._calibration = KinectCalibration.parse_or_typical(attached.get(layout.CALIBRATION), self._notices)
            self._intrinsics = intrinsics or self._calibration.intrinsics(*size)
        if self._depth and self._color:
            size = self._color.info.width, self._color.info.height
            camera = layout.read_color_camera(attached.get(layout.MANIFEST, b""), *size)
            if camera is None and (layout.CALIBRATION in attached or layout.MANIFEST not in attached):  # from a Kinect
                calibration = KinectCalibration.parse_or_typical(attached.get(layout.CALIBRATION), self._notices)
                camera = calibration.color_camera(*size)
            self._color.info = replace(self._color.info, camera=camera)

    def _read(self, start: float) -> Generator[Frame, None, None]:
        with suppress(EOFError, av.FFmpegError), self._open_before(start) as container:
            partial_frames = with_repaired_times(self._partial_frames(container), self._period, self._notices)
            yield from paired(partial_frames, self._period) if self._depth and self._color else partial_frames

    def _open_before(self, start: float) -> AbstractContextManager[InputContainer]:
        lead = 2 * self._period if all(track.intra_only for track in self._tracks) else _KEY_FRAME_REACH
        if start <= lead or not self._in_order:
            return open_container(self._path, self._name)
        cluster = self._clusters.before((self._origin + start - lead) / self._time_base)
        return self._clusters.open_at(cluster, self._track_count)

    def _partial_frames(self, container: InputContainer) -> Iterator[Frame]:
        gravity, up, reading = GravityEstimator(self._calibration), self._first_up, None
        for index, coded in self._contents(container):
            time = (coded.pts or 0) * self._time_base
            if self._depth and index == self._depth.index:
                if reading is not None:
                    gravity.update(_IMU_SAMPLE.unpack_from(reading))
                yield self._depth.partial_frame(time, coded, self._intrinsics, gravity.up or up)
            elif self._color and index == self._color.index:
                yield self._color.partial_frame(time + self._color_lag, coded)
            elif isinstance(coded, av.Packet):
                if index == self._up:
                    up = layout.read_up(bytes(coded))
                elif coded.size >= _IMU_SAMPLE.size:
                    reading = coded

    def _contents(self, container: InputContainer) -> Iterator[tuple[int, Coded]]:
        """Each wanted packet with its track's index; decoded images instead, where they decode only in order."""
        wanted = [track.index for track in self._tracks] + [i for i in (self._imu, self._up) if i is not None]
        streams: list[Stream] = [container.streams[index] for index in wanted]
        ordered = {t.index: cast(VideoStream, container.streams[t.index]) for t in self._tracks if not t.intra_only}
        for packet in packets(container, streams, self._notices):
            index = packet.stream_index
            for coded in decode(ordered[index], packet, self._notices) if index in ordered else [packet]:
                yield index, coded
        for index, stream in ordered.items():
            yield from ((index, image) for image in decode(stream, None, self._notices))


def _steps(stamps: list[tuple[int, int]], track: int) -> list[int]:
    return [later - earlier for earlier, later in pairwise(timestamp for index, timestamp in stamps if index == track)]
