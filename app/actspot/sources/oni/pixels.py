"""OpenNI's pixel formats, as cameras send them and as recordings store them."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import pi, radians

import numpy as np
from numpy.typing import NDArray

from actspot.core.errors import ActspotError
from actspot.core.intrinsics import Intrinsics
from actspot.core.records import Color, Depth, Frame
from actspot.sources.decoding import ImageDecoder
from actspot.sources.limits import check_size
from actspot.sources.orientation import Orientation

DEPTH_MM, DEPTH_100_UM, RGB, UYVY, GREY8, GREY16, JPEG, YUYV = 100, 101, 200, 201, 202, 203, 204, 205
_RAW_COLORS = {
    RGB: ("rgb24", 3),
    UYVY: ("uyvy422", 2),
    GREY8: ("gray", 1),
    GREY16: ("gray16le", 2),
    YUYV: ("yuyv422", 2),
}
_PRIMESENSE_FOV = radians(58.1), radians(45.3)


def openni_intrinsics(
    size: tuple[int, int], fov: tuple[float, float] | None, crop: tuple[int, int, int, int]
) -> Intrinsics:
    """The lens of a crop (left, top, width, height) of the whole image. Without a plausible `fov`, a PrimeSense's."""
    intrinsics = Intrinsics.from_fov(
        *size, *(fov if fov and all(0.05 < angle < pi - 0.05 for angle in fov) else _PRIMESENSE_FOV)
    )
    left, top, width, height = crop
    return replace(intrinsics, width=width, height=height, cx=intrinsics.cx - left, cy=intrinsics.cy - top)


@dataclass(frozen=True)
class ImageFormat:
    """How the bytes of one stream become partial frames."""

    width: int
    height: int
    pixels: int
    mirrored: bool
    intrinsics: Intrinsics | None = None  # for depth, and only for depth
    codec: bytes = b"NONE"

    def check(self, name: str) -> None:
        check_size(name, "depth" if self.intrinsics else "color", self.width, self.height)
        if self.intrinsics and self.pixels not in (DEPTH_MM, DEPTH_100_UM):
            raise ActspotError(f"{name} holds raw disparity, not depth: record in the DEPTH_1_MM pixel format.")
        if not self.intrinsics and self.pixels not in (*_RAW_COLORS, JPEG):
            raise ActspotError(f"{name} has colour in the unknown pixel format {self.pixels}: record RGB888.")
        if self.codec not in (b"NONE", b"16zP", b"16zT", *(() if self.intrinsics else (b"Im8z", b"JPEG"))):
            raise ActspotError(f"{name} uses the unknown codec {self.codec.decode('latin-1')!r}: the file is damaged.")

    def partial_frame(self, time: float, payload: bytes) -> Frame:
        if self.intrinsics:
            partial_frame = Frame(time, load_depth=partial(self._depth, payload), intrinsics=self.intrinsics)
        else:
            partial_frame = Frame(
                time, load_color=partial(self._color, payload), jpeg=payload if self._is_jpeg else None
            )
        return Orientation(flip_x=self.mirrored).frame(partial_frame)

    @property
    def row_size(self) -> int:
        """Bytes in a row of the raw image; 0 for a JPEG."""
        return 0 if self._is_jpeg else self.width * (2 if self.intrinsics else _RAW_COLORS[self.pixels][1])

    @property
    def _is_jpeg(self) -> bool:
        return self.codec == b"JPEG" or self.pixels == JPEG

    @cached_property
    def _decoder(self) -> ImageDecoder:
        if self._is_jpeg:
            return ImageDecoder("mjpeg")
        return ImageDecoder("rawvideo", self.width, self.height, _RAW_COLORS[self.pixels][0])

    def _depth(self, payload: bytes) -> Depth | None:
        raw = self._unpack(payload)
        if raw is None:
            return None
        depth = raw.view(np.uint16).reshape(self.height, self.width)
        return ((depth + np.uint32(5)) // 10).astype(np.uint16) if self.pixels == DEPTH_100_UM else depth

    def _color(self, payload: bytes) -> Color | None:
        if self._is_jpeg:
            return self._decoder.color(payload)
        raw = self._unpack(payload)
        if raw is None:
            return None
        return raw.reshape(self.height, self.width, 3) if self.pixels == RGB else self._decoder.color(raw.tobytes())

    def _unpack(self, payload: bytes) -> NDArray[np.uint8] | None:
        """The bytes of the raw image."""
        size = self.row_size * self.height
        if self.codec == b"NONE":
            return np.frombuffer(payload, np.uint8).copy() if len(payload) == size else None
        from actspot.sources.oni import codecs  # importing numba takes longer than all of `actspot info`

        if self.codec == b"Im8z":
            return codecs.decode_8z(payload, size)
        words = None if size % 2 else codecs.decode_16z(payload, size // 2, with_table=self.codec == b"16zT")
        return None if words is None else words.view(np.uint8)
