"""What flows through actspot.

Times are seconds from the source's first frame. Images are upright and un-mirrored. A position in an image is a
fraction of its width and height, from the top left. A person's position is in the colour image if the source has
colour, else in the depth image.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from actspot.core.arrays import Floats
from actspot.core.intrinsics import Intrinsics

Depth = NDArray[np.uint16]  # (height, width), millimetres along the optical axis; 0 is "not measured"
Color = NDArray[np.uint8]  # (height, width, 3), RGB, contiguous
Image = TypeVar("Image", Depth, Color)
EventStatus = Literal["detected", "accepted", "corrected", "added"]  # all but the first by a user


class Box(NamedTuple):
    """A rectangle, as fractions of the image's width and height from its top left."""

    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True)
class Landmarks:
    """The joints of `skeleton.JOINTS` as a pose estimator found them, in pixels of the colour image."""

    pixels: Floats  # (13, 2)
    visible: NDArray[np.bool_]  # (13,)
    camera_shift: Floats | float = 0.0  # by how many pixels the camera's own movement has displaced each joint

    @property
    def in_scene(self) -> Floats:
        """Where a camera that kept still would have seen the joints."""
        return self.pixels - self.camera_shift


@dataclass(frozen=True)
class Frame:
    """One moment of a source. Images are decoded on first use, on any thread, because most are never looked at."""

    time: float
    load_depth: Callable[[], Depth | None] | None = None  # a loader gives None for a damaged image
    load_color: Callable[[], Color | None] | None = None
    intrinsics: Intrinsics | None = None  # of the depth image; present whenever that is
    up: tuple[float, float, float] | None = None  # unit vector in the depth camera's axes, from an accelerometer
    jpeg: bytes | None = None  # the colour image as the camera coded it, where it needs no turning or flipping
    captured_at: float | None = None  # time.monotonic() when a live source received it
    keypoints: Mapping[int, Landmarks] | None = None  # of each person by number, from a keypoint file

    @property
    def depth(self) -> Depth | None:
        return self._decoded("_depth", self.load_depth)

    @property
    def color(self) -> Color | None:
        return self._decoded("_color", self.load_color)

    def _decoded(self, key: str, load: Callable[[], Image | None] | None) -> Image | None:
        # Python 3.11's cached_property has one lock for all frames, which would keep threads from decoding at once.
        if key not in vars(self):
            vars(self)[key] = load() if load else None
        return cast("Image | None", vars(self)[key])


@dataclass(frozen=True)
class Pose:
    """The joints of `skeleton.JOINTS` in one image."""

    points: Floats  # (13, 2), positions in the image; they may lie outside it
    visible: NDArray[np.bool_]  # (13,)


@dataclass(frozen=True)
class Body:
    """A person as recognition measures them, and as teaching keeps them: x to the right, y up, z to the viewer."""

    pose: tuple[Floats, NDArray[np.bool_]] | None = None  # (13, 3) joints in pixels with z = 0, and which are visible
    depth: tuple[Floats, NDArray[np.bool_]] | None = None  # the same in metres
    grid: tuple[NDArray[np.uint8], Floats] | None = None  # with `depth`: what its network saw, and the grid's centre


@dataclass(frozen=True)
class Person:
    """What is known about one tracked person at one moment."""

    id: int  # from 1 within a run; someone who returns has theirs again
    box: Box
    scores: Floats  # (actions,), 0 to 1, in the model's order
    action: str | None = None  # the event that is going on or has just been detected
    confidence: float = 0.0  # of `action`
    pose: Pose | None = None  # in the colour image
    depth_pose: Pose | None = None  # in the depth image, as the depth network sees it
    silhouette: NDArray[np.bool_] | None = None  # covers the whole depth image, at a lower resolution
    edmm: NDArray[np.uint8] | None = None  # (3, cells, cells): front, side and top motion of the last two seconds
    distance: float | None = None  # metres from the camera, where there is depth
    attended: bool = True  # False outside the interaction zone, or behind the nearest person: no events then
    body: Body | None = None
    posture: str | None = None  # one of `actions.POSTURES`, where it can be told
    other_actions: tuple[str, ...] = ()  # events that began before `action`, and still go on
    name: str = ""  # as a user has named them


@dataclass(frozen=True)
class Event:
    """One action by one person. While it goes on, `end` is the latest estimate."""

    id: int  # from 1 within a run
    source: str
    person: int
    action: str
    start: float
    end: float
    detected_at: float  # when a live user was, or would have been, told
    confidence: float
    box: Box | None = None  # the person at `detected_at`; None for an event that a user added
    streams: tuple[str, ...] = ()  # what the decision rests on: "depth", "pose" or both
    status: EventStatus = "detected"
    person_name: str = ""  # as a label file or a user names `person`
    tier: str = ""  # the layer of annotation that it is on, as in ELAN
    comment: str = ""


@dataclass(frozen=True)
class Message:
    """A live notification. Each "detected" is followed by one "ended", and each "entered" by one "left"."""

    kind: Literal["entered", "left", "detected", "ended"]
    time: float
    person: int
    event: Event | None = None  # for "detected" and "ended"


@dataclass(frozen=True)
class FrameResult:
    """A frame and what the pipeline made of it."""

    frame: Frame
    people: tuple[Person, ...]
    messages: tuple[Message, ...]
    fresh: bool  # people are measured 15 times a second; frames in between repeat the last measurement
