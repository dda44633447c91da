"""What the data sets of the first Kinect share: its camera, its skeleton and their way of naming files."""

import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.io.matlab import MatReadError

from actspot.core.arrays import Floats
from actspot.core.errors import ActspotError
from actspot.core.intrinsics import KINECT_V1_FOCAL
from actspot.core.skeleton import HIPS, SHOULDERS, WRISTS
from actspot.features.edmm import Images
from actspot.simulation.geometry import sample
from actspot.training.catalogue import Catalogue
from actspot.training.motion import RATE, Clip, moving_time, recorded_span

FOCAL, CENTRE = KINECT_V1_FOCAL, (160, 120)  # pixels at 320x240

_ARM, _LEG = ("shoulder", "elbow", "wrist", "hand"), ("hip", "knee", "ankle", "foot")
_LIMBS = tuple(f"{side}_{part}" for limb in (_ARM, _LEG) for side in ("left", "right") for part in limb)
SDK_JOINTS = ("hip_centre", "spine", "neck", "head", *_LIMBS)
# Our 13 joints, and then the two hands.
_USED = (
    "head",
    *(f"{side}_{part}" for part in (*_ARM[:3], *_LEG[:3], "hand") for side in ("left", "right")),
)


@dataclass(frozen=True)
class DepthClip:
    """A performer's measured surface with the skeleton inside it."""

    clip: Clip  # on the performer's own body
    surfaces: list[Floats]  # for each frame, (N, 3) points about a centimetre apart


def found(data: Path, name: str, pattern: str) -> list[Path]:
    """`data` is the set's own folder, the folder that holds it, or that of another set beside it."""
    folders = (data / name, data, data.resolve().parent / name)
    files = next((files for folder in folders if (files := sorted(folder.glob(pattern)))), [])
    if not files:
        raise ActspotError(f"{data} has no {name}/{pattern}. Put the {name} data set there.")
    return files


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, LookupError, MatReadError, zlib.error) as error:
        raise ActspotError(f"{path} is damaged, or is not as its data set has it. Copy it again.") from error


def numbers(path: Path) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", path.stem)][:3]


def our_joints(raw: Floats, names: tuple[str, ...]) -> Floats:
    """Un-mirror (T, 20, 3) Kinect joints, and move them to where MediaPipe has its 13."""
    room = (raw[:, [names.index(name) for name in _USED]] * (-1, 1, -1)).astype(np.float32)
    joints = room[:, :13].copy()
    neck = joints[:, SHOULDERS].mean(1, keepdims=True)
    joints[:, WRISTS] = 0.4 * joints[:, WRISTS] + 0.6 * room[:, 13:]
    joints[:, HIPS] += 0.28 * (joints[:, HIPS].mean(1, keepdims=True) - neck)  # the Kinect's hips are at the waist
    joints[:, :1] += 0.25 * (neck - joints[:, :1])  # and its head is above the nose
    return joints


def in_pixels(raw: Floats) -> Floats:
    """Where joints are in the depth image. One that was not tracked is at the origin."""
    places = raw[..., :2] / np.maximum(raw[..., 2:], 0.1) * (FOCAL, -FOCAL) + CENTRE
    return np.asarray(places * (raw[..., 2:] > 0), np.float32)


def surface(frame: Images, metres_a_unit: float) -> Floats:
    """The points of a mirrored depth image without its background, un-mirrored."""
    row, column = np.nonzero(frame)
    z = frame[row, column] * metres_a_unit
    return np.stack([(CENTRE[0] - column) * z / FOCAL, (CENTRE[1] - row) * z / FOCAL, -z], 1, dtype=np.float32)


def silhouettes(frames: Images, metres_a_unit: float) -> list[Floats]:
    """Of every second row and column of each frame: `surface`, and the area that each point covers."""
    sparse = np.zeros_like(frames)
    sparse[:, ::2, ::2] = frames[:, ::2, ::2]
    surfaces = (surface(frame, metres_a_unit) for frame in sparse)
    return [np.column_stack([points, (2 * points[:, 2] / FOCAL) ** 2]) for points in surfaces]


def resampled(joints: Floats, times: Floats, end: float | None = None) -> Floats:
    return sample(joints, np.interp(np.arange(0, end or times[-1], 1 / RATE), times, np.arange(len(times))))


def trimmed(joints: Floats, action: str, catalogue: Catalogue, source: str, name: str, subject: int) -> Clip:
    span = recorded_span(action, *moving_time(joints), catalogue)
    return Clip(joints, (span,), source, name, subject, arms_only=not catalogue[action].needs_legs)
