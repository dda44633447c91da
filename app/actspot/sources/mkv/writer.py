"""Frames to the tracks of actspot's own recordings."""

from fractions import Fraction
from typing import BinaryIO, cast

import av
from av.video.codeccontext import VideoCodecContext

from actspot.core.intrinsics import Intrinsics
from actspot.core.records import Color, Frame
from actspot.core.system_libraries import check_opencv
from actspot.sources.base import SourceInfo, StreamInfo
from actspot.sources.mkv import layout as layout
from actspot.sources.mkv.muxer import Muxer, TrackEntry, bitmap_header

JPEG_QUALITY = 90


class MkvWriter:
    """Encodes frames, and hands them to the muxer."""

    def __init__(self, file: BinaryIO, info: SourceInfo, intrinsics: Intrinsics | None) -> None:
        self._microseconds = -1
        self._has_color = info.color is not None
        self._encoder = None
        tracks = []
        if info.color:  # first, because players show the first track
            tracks.append(TrackEntry(layout.COLOR_TRACK, "V_MJPEG", info.color))
        if info.depth:
            # Lossless. FFV1 is smaller but several times as slow: benchmarks/recording.py compares them.
            self._encoder = depth_encoder("ffvhuff", {"pred": "plane"}, info.depth)
            header = bitmap_header(b"FFVH", info.depth, 16, self._encoder.extradata or b"")
            tracks.append(TrackEntry(layout.DEPTH_TRACK, "V_MS/VFW/FOURCC", info.depth, header))
            tracks.append(TrackEntry(layout.UP_TRACK, "S_TEXT/UTF8"))
        attached = {layout.MANIFEST: layout.write_manifest(intrinsics, info.color.camera if info.color else None)}
        if info.calibration:
            attached[layout.CALIBRATION] = info.calibration
        self._muxer = Muxer(file, tracks, attached)

    def write(self, time: float, frame: Frame) -> None:
        packets = {}
        if self._encoder and frame.depth is not None:
            if frame.up:
                packets[layout.UP_TRACK] = layout.write_up(frame.up)
            (packet,) = self._encoder.encode(av.VideoFrame.from_ndarray(frame.depth, "gray16le"))
            packets[layout.DEPTH_TRACK] = bytes(packet)
        if self._has_color and (jpeg := frame.jpeg or _to_jpeg(frame.color)):
            packets[layout.COLOR_TRACK] = jpeg
        if packets:
            self._microseconds = max(round(time * 1e6), self._microseconds + 1)
            self._muxer.write(self._microseconds, packets)

    def finish(self) -> None:
        self._muxer.finish()


def depth_encoder(codec: str, options: dict[str, str], stream: StreamInfo) -> VideoCodecContext:
    """An open encoder that gives each image back at once, standing alone."""
    encoder = cast(VideoCodecContext, av.CodecContext.create(codec, "w"))
    encoder.width, encoder.height, encoder.pix_fmt = stream.width, stream.height, "gray16le"
    encoder.options, encoder.time_base = dict(options), Fraction(1, 30)
    encoder.thread_count = encoder.gop_size = 1
    encoder.open()
    return encoder


def _to_jpeg(color: Color | None) -> bytes | None:
    if color is None:
        return None
    check_opencv()
    import cv2

    bgr = cv2.cvtColor(color, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()
