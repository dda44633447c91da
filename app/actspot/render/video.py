"""An annotated H.264 video of a run, which any player or browser shows."""

from collections.abc import Callable
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from actspot.core.errors import ActspotError
from actspot.core.records import Color, FrameResult
from actspot.core.system_libraries import check_opencv
from actspot.events.frame_file import FrameFile
from actspot.render import VideoStyle
from actspot.render.depth_colors import colorize_depth
from actspot.render.mark import MARK, is_rendered
from actspot.sources.base import SourceInfo

LONG_SIDE = (640, 1920)  # smaller images are enlarged so that labels can be read; larger ones encode too slowly
_BACKDROP = (16, 18, 26)
_MILLISECOND = Fraction(1, 1000)
_BT601 = 6  # FFmpeg's number for the matrix that is used below; players guess another for large images


class VideoRenderer(FrameFile):
    """Draws on the colour image if the source has one, else on depth. Frames keep their own times."""

    def __init__(
        self, path: Path, info: SourceInfo, complete: Callable[[], bool] = lambda: True, style: VideoStyle = "picture"
    ) -> None:
        super().__init__(path, complete)
        check_opencv()
        check_render_target(path)
        if not (stream := info.color or info.depth):
            raise ActspotError(f"{info.name} has no pictures to render.")
        long_side = max(stream.width, stream.height)
        scale = float(np.clip(long_side, *LONG_SIDE)) / long_side
        # H.264 takes even sizes only.
        self._width, self._height = (max(2, round(side * scale / 2) * 2) for side in (stream.width, stream.height))
        self._rate = Fraction(stream.fps or 30).limit_denominator(1001)
        self._info, self._style = info, style
        self._written = -1

    def _open(self, draft: Path) -> None:
        options = {"movflags": "+faststart", "video_track_timescale": "1000"}  # a finer one overflows in a long gap
        self._file = av.open(f"file:{draft}", "w", format="mp4", options=options)
        self._file.metadata["comment"] = MARK
        self._stream = self._file.add_stream("libx264", self._rate, {"preset": "veryfast", "crf": "22"})
        codec = self._stream.codec_context
        codec.width, codec.height, codec.pix_fmt = self._width, self._height, "yuv420p"
        codec.time_base = _MILLISECOND
        codec.colorspace = _BT601
        self._file.start_encoding()

    def _write(self, result: FrameResult) -> None:
        if (image := self._annotated(result)) is None:
            return
        import cv2

        planes = np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2YUV_I420), np.uint8)  # eight times as fast as FFmpeg's
        frame = av.VideoFrame.from_ndarray(planes, format="yuv420p")
        self._written = max(self._written + 1, round(result.frame.time * 1000))
        frame.pts, frame.time_base = self._written, _MILLISECOND
        self._file.mux(self._stream.encode(frame))

    def _close(self) -> None:
        with self._file:
            self._file.mux(self._stream.encode(None))

    def _annotated(self, result: FrameResult) -> Color | None:
        import cv2  # only once its system libraries are known to be there

        from actspot.render.annotate import draw_caption, draw_person
        from actspot.render.privacy import blur_faces

        frame, in_color = result.frame, self._info.color is not None
        poses = [person.pose if in_color else person.depth_pose for person in result.people]
        if self._style == "figures":  # no image is even decoded
            if not (frame.load_color if in_color else frame.load_depth):
                return None
            image = np.full((self._height, self._width, 3), _BACKDROP, np.uint8)
        else:
            source = frame.color if in_color else None if frame.depth is None else colorize_depth(frame.depth)
            if source is None:
                return None
            image = np.asarray(cv2.resize(source, (self._width, self._height)), np.uint8)  # a copy, at any size
        if self._style == "blurred":
            image = blur_faces(image, [pose for pose in poses if pose])
        for person, pose in zip(result.people, poses, strict=True):
            draw_person(image, person, pose, with_name=self._style == "picture")
        draw_caption(image, f"{frame.time:.1f} s" + ("  Simulated demo" if self._info.kind == "demo" else ""))
        return image


def check_render_target(path: Path) -> None:
    """`--render *.mp4` names a recording as the output, so only our own videos are ever replaced."""
    if path.suffix.lower() != ".mp4":
        raise ActspotError(f"Cannot render to {path}. End its name in .mp4.")
    if path.is_file() and path.stat().st_size and not is_rendered(path):
        raise ActspotError(f"Will not replace {path}, which actspot did not render. Choose another name.")
