"""Quarter turns and mirroring, of images and of the geometry that goes with them."""

from dataclasses import astuple, dataclass, replace
from typing import TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from actspot.core.errors import ActspotError
from actspot.core.intrinsics import ColorCamera, Intrinsics
from actspot.core.records import Frame, Landmarks
from actspot.core.skeleton import OTHER_SIDE
from actspot.core.system_libraries import check_opencv
from actspot.sources.base import FilteredSource, Source, StreamInfo

Pixel = TypeVar("Pixel", np.uint8, np.uint16)


@dataclass(frozen=True)
class Orientation:
    """Three steps, in this order, which together give every quarter turn and reflection."""

    transpose: bool = False
    flip_x: bool = False
    flip_y: bool = False

    @classmethod
    def of(cls, rotate: int = 0, mirrored: bool = False) -> "Orientation":
        """Turn clockwise by `rotate` degrees, then swap left and right if `mirrored`."""
        if rotate % 90:
            raise ActspotError(f"Pictures cannot be rotated by {rotate} degrees: use 0, 90, 180 or 270.")
        turns = rotate // 90 % 4
        return cls(transpose=turns % 2 == 1, flip_x=(turns in (1, 2)) != mirrored, flip_y=turns in (2, 3))

    def __bool__(self) -> bool:
        return self.transpose or self.flip_x or self.flip_y

    def image(self, image: NDArray[Pixel] | None) -> NDArray[Pixel] | None:
        if image is None or not self:
            return image
        check_opencv()
        import cv2  # ten times as fast as NumPy on three-byte pixels

        turned = cv2.transpose(image) if self.transpose else image
        if self.flip_x or self.flip_y:
            turned = cv2.flip(turned, -1 if self.flip_x and self.flip_y else int(self.flip_x))
        return cast(NDArray[Pixel], turned)

    def intrinsics(self, intrinsics: Intrinsics) -> Intrinsics:
        width, height, fx, fy, cx, cy, (k1, k2, p1, p2, *higher) = astuple(intrinsics)
        if self.transpose:
            width, height, fx, fy, cx, cy, p1, p2 = height, width, fy, fx, cy, cx, p2, p1
        if self.flip_x:
            cx, p2 = width - 1 - cx, -p2
        if self.flip_y:
            cy, p1 = height - 1 - cy, -p1
        return Intrinsics(width, height, fx, fy, cx, cy, (k1, k2, p1, p2, *higher))

    def vector(self, vector: tuple[float, float, float]) -> tuple[float, float, float]:
        x, y, z = vector
        if self.transpose:
            x, y = y, x
        return -x if self.flip_x else x, -y if self.flip_y else y, z

    def landmarks(self, landmarks: Landmarks, turned: StreamInfo) -> Landmarks:
        """In a mirror image, an estimator took each left limb for the right one."""
        pixels, size = landmarks.pixels[:, :: -1 if self.transpose else 1], (turned.width, turned.height)
        pixels = np.where((self.flip_x, self.flip_y), size - pixels, pixels).astype(np.float32)
        joints = OTHER_SIDE if self.transpose ^ self.flip_x ^ self.flip_y else slice(None)
        return Landmarks(pixels[joints], landmarks.visible[joints])

    def color_camera(self, camera: ColorCamera) -> ColorCamera:
        turn = np.transpose([self.vector(tuple(axis)) for axis in np.eye(3)])
        rotation, translation = turn @ np.reshape(camera.rotation, (3, 3)) @ turn.T, turn @ camera.translation
        return ColorCamera(self.intrinsics(camera.intrinsics), tuple(rotation.flat), tuple(translation))

    def stream(self, stream: StreamInfo | None) -> StreamInfo | None:
        if stream and stream.camera:
            stream = replace(stream, camera=self.color_camera(stream.camera))
        return replace(stream, width=stream.height, height=stream.width) if stream and self.transpose else stream

    def frame(self, frame: Frame) -> Frame:
        if not self:
            return frame
        depth, color = frame.load_depth, frame.load_color
        return replace(
            frame,
            load_depth=(lambda: self.image(depth())) if depth else None,
            load_color=(lambda: self.image(color())) if color else None,
            intrinsics=self.intrinsics(frame.intrinsics) if frame.intrinsics else None,
            up=self.vector(frame.up) if frame.up else None,
            jpeg=None,
        )


class OrientedSource(FilteredSource):
    """A source that is turned upright or un-mirrored."""

    def __init__(self, source: Source, orientation: Orientation) -> None:
        super().__init__(source)
        self._orientation = orientation
        depth, color = orientation.stream(source.info.depth), orientation.stream(source.info.color)
        self.info = replace(source.info, depth=depth, color=color, calibration=None)

    def _filter(self, frame: Frame) -> Frame:
        frame = self._orientation.frame(frame)
        if frame.keypoints and (stream := self.info.color):
            turned = {id: self._orientation.landmarks(marks, stream) for id, marks in frame.keypoints.items()}
            return replace(frame, keypoints=turned)
        return frame
