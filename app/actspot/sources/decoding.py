"""Coded images to arrays, through FFmpeg, on whichever thread asks."""

import threading
from typing import Any, cast

import av
import numpy as np
from av.video.codeccontext import VideoCodecContext
from av.video.reformatter import ColorRange, VideoReformatter

from actspot.core.records import Color, Depth
from actspot.sources.limits import MAX_PIXELS


def is_depth(image: av.VideoFrame) -> bool:
    return image.format.name.startswith("gray16")


def depth_of(image: av.VideoFrame) -> Depth | None:
    return np.ascontiguousarray(image.to_ndarray(), np.uint16) if is_depth(image) else None


class RgbConverter(threading.local):
    """Converts FFmpeg's decoded images to RGB arrays. Each thread gets a converter of its own."""

    def __init__(self, full_range: bool = False) -> None:
        """`full_range` is for a Kinect's raw YUV, which uses all of 0 to 255 without saying so."""
        self._range = ColorRange.JPEG if full_range else None
        self._reformatter = VideoReformatter()

    def __call__(self, image: av.VideoFrame, width: int | None = None) -> Color | None:
        try:
            rgb = self._reformatter.reformat(image, width, format="rgb24", src_color_range=self._range, threads=1)
        except av.FFmpegError:
            return None
        return np.ascontiguousarray(rgb.to_ndarray(), np.uint8)  # FFmpeg pads the rows of many widths


class ImageDecoder(threading.local):
    """Decodes images that stand alone, in any order. A damaged one gives None. Each thread gets its own decoder."""

    def __init__(
        self,
        codec: str,
        width: int = 0,
        height: int = 0,
        pixels: str | None = None,
        extradata: bytes | None = None,
        full_range: bool = False,
    ) -> None:
        self._context = cast(VideoCodecContext, av.CodecContext.create(codec, "r"))
        self._context.options = {"max_pixels": str(MAX_PIXELS)}
        if codec != "tiff":  # which would then fail on any tag that FFmpeg does not know
            self._context.options["err_detect"] = "explode"
        self._context.thread_count = 1  # more would hold images back
        self._context.width, self._context.height = width, height
        if pixels:
            self._context.pix_fmt = pixels
        if extradata:
            self._context.extradata = extradata
        self._to_rgb = RgbConverter(full_range)

    def color(self, coded: "bytes | av.Packet[Any]") -> Color | None:
        image = self.decode(coded)
        return self._to_rgb(image) if image else None

    def depth(self, coded: "bytes | av.Packet[Any]") -> Depth | None:
        image = self.decode(coded)
        return depth_of(image) if image else None

    def decode(self, coded: "bytes | av.Packet[Any]") -> av.VideoFrame | None:
        if isinstance(coded, bytes):
            if not coded:
                return None  # an empty packet would end the decoder
            packet: av.Packet[Any] = av.Packet(len(coded))  # allocated by FFmpeg, with the padding that it reads into
            packet.update(coded)
            packet.is_keyframe = True  # or a PNG is taken as a change to the one before
        else:
            packet = coded
        try:
            return next(iter(self._context.decode(packet)), None)
        except av.FFmpegError:
            return None
