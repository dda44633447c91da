"""Ordinary video, upright and with square pixels."""

import struct
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.format import Flags
from av.stream import Disposition
from av.video.stream import VideoStream

from actspot.core.errors import ActspotError
from actspot.core.options import SourceOptions
from actspot.core.records import Color, Frame
from actspot.sources.base import SourceInfo, StreamInfo
from actspot.sources.containers import decode, open_container, packets
from actspot.sources.decoding import RgbConverter, depth_of, is_depth
from actspot.sources.files import FileSource, FrameSelection, no_frames
from actspot.sources.limits import MAX_PIXELS, check_size
from actspot.sources.mkv.clusters import is_finished
from actspot.sources.notices import UNFINISHED
from actspot.sources.orientation import Orientation
from actspot.sources.raw_depth import depth_geometry, to_millimetres
from actspot.sources.timing import usable_rate, with_repaired_times
from actspot.sources.video.clock import RepairedClock, SeekPoint, may_be_reset, repair_clock
from actspot.sources.video.skipping import FrameSkipper
from actspot.sources.video.webm import is_whole_stream


class VideoSource(FileSource):
    """A video file that FFmpeg can decode. One of 16-bit grey pictures is depth."""

    @classmethod
    def open(cls, path: Path, name: str, options: SourceOptions) -> FileSource:
        with open_container(path, name) as container:
            return cls(path, name, container, options)

    def __init__(self, path: Path, name: str, container: InputContainer, options: SourceOptions) -> None:
        super().__init__(path, name)
        fps = options.fps
        stream = self._choose_stream(container)
        self._index = stream.index
        first = next(self._images(container, stream), None)
        if first is None:
            raise no_frames(name)
        self._origin = float((first.pts or 0) * (stream.time_base or 0))
        # For a bare stream, any times that FFmpeg gives are its own invention.
        bare = container.format.flags & Flags.no_timestamps.value or container.format.name.endswith(("_pipe", "mpjpeg"))
        self._stamped = first.pts is not None and not (bare and fps)
        stated = (self._stamped and stream.average_rate) or stream.guessed_rate
        self._fps = usable_rate(float((not self._stamped and fps) or stated or 0))
        if fps and self._stamped:
            self._notices.warn("its frames have times of their own, so --fps is not used; for slow motion, use --speed")
        elif not fps and (bare or not self._stamped) and not stream.codec_context.framerate:
            self._notices.warn(f"it states no frame rate, so {self._fps:g} is assumed; give the true one with --fps")
        if "matroska" in container.format.name and not (is_finished(path) or is_whole_stream(path)):
            self._notices.warn(UNFINISHED)
        self._orientation = _display_orientation(first)
        self._stretch = float(stream.sample_aspect_ratio or 1)
        self._to_rgb = RgbConverter()
        width = self._width_of(first)
        self._kind = "depth" if is_depth(first) else "color"
        check_size(name, self._kind, width, first.height)
        if self._kind == "depth":
            width = first.width
            self._depth_scale, self._intrinsics = depth_geometry(width, first.height, options, self._notices)
        images = self._orientation.stream(StreamInfo(width, first.height, self._fps))
        self._repaired = self._repair_clock() if self._stamped and may_be_reset(container, stream) else None
        streams = (images, None) if self._kind == "depth" else (None, images)
        self.info = SourceInfo(name, "video", False, self._duration(container, stream), *streams)

    def count_frames(self) -> dict[str, int]:
        with open_container(self._path, self._name) as container:
            return {self._kind: sum(not packet.is_discard for packet in self._packets(container))}

    def _repair_clock(self) -> RepairedClock | None:
        with open_container(self._path, self._name) as container:
            time_base = float(container.streams[self._index].time_base or 0)
            return repair_clock(self._packets(container), time_base, 1 / self._fps)

    def _read(self, start: float) -> Generator[Frame, None, None]:
        return self._read_selected(start, None)

    def _read_selected(self, start: float, selection: FrameSelection | None) -> Generator[Frame, None, None]:
        seek_point = self._repaired.seek_point_before(self._origin + start) if self._repaired else SeekPoint(0, 0, 0)
        # Some formats land after the time asked for, or past the last key frame: then try again from further back.
        for lead in (0.0, 1.0, 10.0, 60.0, start):
            with open_container(self._path, self._name) as container:
                stream = self._choose_stream(container)
                stream.codec_context.thread_type = "AUTO"
                stream.codec_context.thread_count = 1 if selection and not selection.threads else 0
                seeking = start > lead and self._stamped and not self._repaired and stream.time_base
                if seeking:
                    with suppress(av.FFmpegError):
                        container.seek(int((self._origin + start - lead) / seeking), stream=stream)
                partial_frames = self._partial_frames(container, stream, seek_point.packet, selection)
                first = next(partial_frames, None)
                if not seeking or (first and first.time <= self._origin + start + 1e-6):
                    for partial_frame in with_repaired_times(
                        chain([first] if first else [], partial_frames), 1 / self._fps, self._notices
                    ):
                        yield (
                            replace(partial_frame, time=partial_frame.time + seek_point.shift)
                            if seek_point.shift
                            else partial_frame
                        )
                    return

    def _partial_frames(
        self, container: InputContainer, stream: VideoStream, skipped: int, selection: FrameSelection | None
    ) -> Iterator[Frame]:
        # AVI stores no presentation times: FFmpeg's guesses come out shuffled where frames are reordered.
        shuffled = container.format.name == "avi" and stream.codec_context.has_b_frames
        time_base, period = float(stream.time_base or 0), 1 / self._fps
        time = image = None
        skipper = None
        if selection and stream.codec_context.name == "h264" and self._stamped and not (shuffled or self._repaired):
            skipper = FrameSkipper(stream, lambda stamp: selection.slot_of(self._since_origin(stamp * time_base)))
        for image in self._images(container, stream, skipped, skipper):
            yield from (Frame(stamp * time_base) for stamp in (skipper.skipped_before(image) if skipper else ()))
            if image.pts is None or not self._stamped or (shuffled and time is not None):
                time = self._origin if time is None else time + period
            else:
                time = image.pts * time_base
            yield self._frame(time, image)
        yield from (Frame(stamp * time_base) for stamp in (skipper.skipped_before(None) if skipper else ()))
        stated = stream.duration if self._stamped and not self._repaired else None
        if image and time and stated and self._origin + (stated - image.duration) * time_base > time + 1:
            self._notices.warn(UNFINISHED)

    def _images(
        self, container: InputContainer, stream: VideoStream, skipped: int = 0, skipper: FrameSkipper | None = None
    ) -> Iterator[av.VideoFrame]:
        stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
        for packet in chain(islice(self._packets(container), skipped, None), [None]):
            if skipper:
                skipper.before_decoding(packet)
            yield from decode(stream, packet, self._notices)

    def _packets(self, container: InputContainer) -> Iterator["av.Packet[Any]"]:
        """All but a last one that is cut. Others that are marked corrupt, as at a join, seldom are."""
        found = packets(container, [container.streams[self._index]], self._notices)
        for packet, following in pairwise(chain(found, [None])):
            if packet is not None and (following is not None or not packet.is_corrupt):
                yield packet
            else:
                self._notices.warn(UNFINISHED)

    def _frame(self, time: float, image: av.VideoFrame) -> Frame:
        if self._kind == "color":
            return Frame(time, load_color=partial(self._color, image))
        frame = Frame(time, lambda: to_millimetres(depth_of(image), self._depth_scale), intrinsics=self._intrinsics)
        return self._orientation.frame(frame)

    def _color(self, image: av.VideoFrame) -> Color | None:
        return self._orientation.image(self._to_rgb(image, self._width_of(image)))

    def _width_of(self, image: av.VideoFrame) -> int:
        return round(image.width * self._stretch)

    def _choose_stream(self, container: InputContainer) -> VideoStream:
        stream = next((s for s in container.streams.video if not s.disposition & Disposition.attached_pic), None)
        if stream is None:
            raise ActspotError(f"{self._name} holds no video: choose a recording with pictures.")
        if stream.codec_context is None:
            raise ActspotError(f"{self._name} uses a video codec that FFmpeg cannot decode: convert it to H.264.")
        check_size(self._name, "color", stream.codec_context.width, stream.codec_context.height)
        return stream

    def _duration(self, container: InputContainer, stream: VideoStream) -> float:
        if self._repaired:
            return self._repaired.end - self._origin
        if self._stamped and stream.duration and stream.duration > 0 and stream.time_base:
            return float(stream.duration * stream.time_base)
        if self._stamped and container.duration and container.duration > 0:
            return container.duration / av.time_base
        # A bare, streamed or unfinished file states none. A browser's frames come at uneven times.
        with open_container(self._path, self._name) as again:
            stamps = [packet.pts for packet in self._packets(again) if not packet.is_discard]
        if self._stamped and len(known := [stamp for stamp in stamps if stamp is not None]) > 1:
            seconds = float(max(known) * (stream.time_base or 0)) - self._origin
            return seconds * len(stamps) / (len(stamps) - 1)
        return len(stamps) / self._fps


def _display_orientation(image: av.VideoFrame) -> Orientation:
    """How a player would turn the image. The matrix takes (x, y) to (a x + c y, b x + d y)."""
    matrix = image.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return Orientation()
    a, b, _, c, d = struct.unpack_from("=5i", bytes(matrix))
    return Orientation(False, a < 0, d < 0) if abs(a) >= abs(b) else Orientation(True, c < 0, b < 0)
