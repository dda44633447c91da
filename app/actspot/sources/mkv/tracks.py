"""The depth and colour tracks of a sensor's Matroska file: each packet becomes a frame that decodes on demand."""

from functools import partial
from typing import Any, TypeAlias, cast

import av
import numpy as np
from av.video.stream import VideoStream

from actspot.core.errors import ActspotError
from actspot.core.intrinsics import Intrinsics
from actspot.core.records import Color, Depth, Frame
from actspot.sources.base import StreamInfo
from actspot.sources.decoding import ImageDecoder, RgbConverter, depth_of
from actspot.sources.kinect_calibration import Vector
from actspot.sources.limits import check_size
from actspot.sources.timing import usable_rate

Coded: TypeAlias = "av.Packet[Any] | av.VideoFrame"  # already decoded where images depend on others


class MkvTrack:
    """A video track, and the decoder of its packets."""

    def __init__(self, stream: VideoStream, name: str, kind: str) -> None:
        context = stream.codec_context
        if context is None:
            raise ActspotError(
                f"{name} has a {kind} track in a codec that FFmpeg cannot decode: use the original file."
            )
        check_size(name, kind, context.width, context.height)
        self.index = stream.index
        self.info = StreamInfo(context.width, context.height, usable_rate(float(stream.average_rate or 0)))
        self.codec = context.name
        self._pixels = context.pix_fmt
        self._decoder = ImageDecoder(
            self.codec, context.width, context.height, self._pixels, context.extradata, self.codec == "rawvideo"
        )
        self.intra_only = context.codec.intra_only or self.codec == "png"  # else images decode only in order


class ColorTrack(MkvTrack):
    """The track of colour images."""

    def __init__(self, stream: VideoStream, name: str) -> None:
        super().__init__(stream, name, "color")
        self._to_rgb = RgbConverter()

    def load(self, coded: Coded) -> Color | None:
        return self._to_rgb(coded) if isinstance(coded, av.VideoFrame) else self._decoder.color(coded)

    def partial_frame(self, time: float, coded: Coded) -> Frame:
        jpeg = bytes(coded) if self.codec == "mjpeg" and isinstance(coded, av.Packet) else None
        return Frame(time, load_color=partial(self.load, coded), jpeg=jpeg)


class DepthTrack(MkvTrack):
    """The track of depth images, in millimetres."""

    def __init__(self, stream: VideoStream, name: str) -> None:
        super().__init__(stream, name, "depth")
        if self.codec != "rawvideo" and not (self._pixels or "gray16").startswith("gray16"):
            raise ActspotError(f"{name} was converted to {self.codec}, which lost its depth: use the original file.")
        # The SDK's depth is big-endian whatever a remuxer calls it. Early firmware's is little-endian, tagged YUY2.
        self._raw_type = "<u2" if self._pixels in ("yuyv422", "gray16le") else ">u2"

    def load(self, coded: Coded) -> Depth | None:
        if isinstance(coded, av.VideoFrame):
            return depth_of(coded)
        return self._raw(coded) if self.codec == "rawvideo" else self._decoder.depth(coded)

    def partial_frame(self, time: float, coded: Coded, intrinsics: Intrinsics, up: Vector | None) -> Frame:
        return Frame(time, load_depth=partial(self.load, coded), intrinsics=intrinsics, up=up)

    def _raw(self, packet: "av.Packet[Any]") -> Depth | None:
        if packet.size != self.info.width * self.info.height * 2:
            return None
        raw = np.frombuffer(cast(bytes, packet), self._raw_type)
        return raw.astype(np.uint16).reshape(self.info.height, self.info.width)
