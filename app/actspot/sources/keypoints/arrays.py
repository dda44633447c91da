"""Reads and checks a keypoint file's arrays, and brings every layout to one: 13 joints of each person, in pixels."""

import logging
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from actspot.core.arrays import Floats
from actspot.core.errors import ActspotError
from actspot.core.options import SourceOptions
from actspot.core.skeleton import HEAD, HIPS, MIN_VISIBILITY, SHOULDERS, from_coco, from_mediapipe

MAX_BYTES = 2**30  # unpacked
MAX_SLOTS = 64  # people in one frame
_NAMES = ("time", "joints", "visible", "person", "size")
_LAYOUTS = {13: lambda points, scores: (points, scores), 17: from_coco, 33: from_mediapipe}
_HEIGHT, _USUAL_ASPECT, _MAX_ASPECT = 720, 16 / 9, 8  # of the blank image in which the joints are placed
_CAMERA_DISTANCE = 3.0  # metres from the nearest hip, for joints in space
_MAX_IMAGE_HEIGHTS = 4  # for a trunk; a longer one is in pixels
_TRUNK_METRES = (0.15, 1.2)
_MAX_STEP = 0.6  # seconds between frames, as a median
_DAY = 86400

Arrays = Mapping[str, NDArray[Any]]

log = logging.getLogger("actspot")


@dataclass(frozen=True)
class KeypointArrays:
    """A whole file. Each frame has the same number of slots, and a slot holds one person or nobody."""

    times: NDArray[np.float64]  # (frames,), rising
    people: NDArray[np.int64]  # (frames, slots): the person's number, or 0
    pixels: Floats  # (frames, slots, 13, 2)
    visible: NDArray[np.bool_]  # (frames, slots, 13)
    size: tuple[int, int]  # the image's width and height


def read_keypoint_arrays(path: Path, name: str, options: SourceOptions = SourceOptions()) -> KeypointArrays:
    try:
        arrays = _load(path)
        joints, visible = _joints(arrays)
        present = np.asarray(np.isfinite(joints[:, :, SHOULDERS]).all((2, 3)) & visible[:, :, SHOULDERS].any(2))
        # A missing joint is invisible, but still needs a position.
        joints = np.where(np.isfinite(joints), joints, joints[:, :, SHOULDERS].mean(2, keepdims=True))
        joints[~present] = 0
        if joints.shape[3] == 2 and not options.rotate:  # whoever turns the image knows which way is up
            joints = _upright(joints, present, visible, name)
        points, aspect = (_projected if joints.shape[3] == 3 else _in_image_heights)(joints, present, visible, arrays)
        size = (round(_HEIGHT * aspect / 2) * 2, _HEIGHT)
        return KeypointArrays(_times(arrays, options.fps), _people(arrays, present), points * _HEIGHT, visible, size)
    except ActspotError as error:
        raise ActspotError(f"{name} is not a usable keypoint file: {error}") from error


def _upright(joints: Floats, present: NDArray[np.bool_], visible: NDArray[np.bool_], name: str) -> Floats:
    """Joints in an image, turned over if its people are upside down throughout."""
    if is_from_inverted_camera(joints[present & visible[:, :, HEAD]]):
        log.warning("%s was filmed upside down, so its keypoints are turned upright.", name)
        flipped = (True, True)
    elif _is_upside_down(_trunks(joints, present, visible) * (1, -1)):
        log.warning("%s has y pointing up, so its keypoints are turned upright.", name)
        flipped = (False, True)
    else:
        return joints
    return np.where(flipped, joints[visible].min(0) + joints[visible].max(0) - joints, joints)


def is_from_inverted_camera(bodies: Floats) -> bool:
    """Whether (N, 13, 2) bodies, with y down, are turned by half a circle. With y up instead, sides would not swap."""
    neck, across = bodies[:, HEAD] - bodies[:, SHOULDERS].mean(1), np.diff(bodies[:, SHOULDERS, 0])[:, 0]
    return bool(len(bodies) and ((neck[:, 1] > np.abs(neck[:, 0])) & (across > neck[:, 1] / 2)).mean() > 0.8)


def _load(path: Path) -> Arrays:
    try:
        with np.load(path, allow_pickle=False) as file:
            entries = file.zip.infolist()
            if sum(entry.file_size for entry in entries) > MAX_BYTES:
                raise ActspotError(f"it unpacks to more than {MAX_BYTES >> 30} GB, the limit. Split it.")
            if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
                raise ValueError("zipfile unpacks the other methods without a bound")
            if "joints" not in file:
                raise ActspotError("it has no array named joints. Save time, joints and visible with numpy.savez.")
            arrays = {name: np.asarray(file[name]) for name in _NAMES if name in file}
    except (ValueError, EOFError, MemoryError, RuntimeError, TokenError, zipfile.BadZipFile, zlib.error) as error:
        if "allow_pickle" in str(error):
            raise ActspotError("it holds Python objects, which are never loaded. Save arrays of numbers.") from error
        raise ActspotError("it is damaged or cut short. Save it again with numpy.savez.") from error
    for name, array in arrays.items():
        if array.dtype.kind not in "biuf":
            raise ActspotError(f"{name} must hold numbers, not {array.dtype}.")
    return arrays


def _joints(arrays: Arrays) -> tuple[Floats, NDArray[np.bool_]]:
    """Shaped (frames, slots, 13, axes), with NaN where one is missing."""
    joints = arrays["joints"]
    if joints.ndim not in (3, 4) or joints.shape[-2] not in _LAYOUTS or joints.shape[-1] not in (2, 3):
        raise ActspotError(
            f"joints is shaped {joints.shape}. It must be (frames, joints, axes) or (frames, people, joints, axes), "
            "with 13, 17 or 33 joints and 2 or 3 axes."
        )
    scores = arrays.get("visible", np.ones(joints.shape[:-1], np.bool_))
    if scores.shape != joints.shape[:-1]:
        raise ActspotError(f"visible is shaped {scores.shape}. To match joints, it must be {joints.shape[:-1]}.")
    if joints.ndim == 3:
        joints, scores = joints[:, None], scores[:, None]
    if not len(joints):
        raise ActspotError("it has no frames.")
    if joints.shape[1] > MAX_SLOTS:
        raise ActspotError(f"it has {joints.shape[1]} people in a frame, and the limit is {MAX_SLOTS}.")
    # Estimators mark a missing joint with NaN, or put it at the origin.
    is_real_origin = (scores > MIN_VISIBILITY) & (joints.shape[3] == 3) & np.expand_dims(joints.any((2, 3)), 2)
    found = (np.abs(joints) < 1e6).all(3) & (joints.any(3) | is_real_origin)
    points = np.where(np.expand_dims(found, 3), joints, np.nan).astype(np.float32)
    points, scores = _LAYOUTS[joints.shape[2]](points, scores)
    return points, (scores > MIN_VISIBILITY) & np.isfinite(points).all(3)


def _trunks(joints: Floats, present: NDArray[np.bool_], visible: NDArray[np.bool_]) -> Floats:
    """From hips to shoulders, wherever both are known."""
    bodies = joints[present & visible[:, :, HIPS].all(2)]
    return np.asarray((bodies[:, SHOULDERS] - bodies[:, HIPS]).mean(1))


def _is_upside_down(trunks: Floats) -> bool:
    """Nearly throughout, which even a gymnast is not."""
    return bool(len(trunks) and (trunks[:, 1] < -0.7 * np.linalg.norm(trunks, axis=1)).mean() > 0.9)


def _projected(
    joints: Floats, present: NDArray[np.bool_], visible: NDArray[np.bool_], _: Arrays
) -> tuple[Floats, float]:
    """Joints in metres, as a level camera in front of them sees them; and its image's aspect."""
    if not present.any():
        return joints[..., :2], _USUAL_ASPECT
    trunks, bodies = _trunks(joints, present, visible), joints[present]
    width = np.median(np.linalg.norm(np.diff(bodies[:, SHOULDERS], axis=1), axis=2))
    length = float(np.median(np.linalg.norm(trunks, axis=1)) if len(trunks) else 1.4 * width)
    remedy = "For positions in an image, give x and y alone, and put scores in visible."
    if not _TRUNK_METRES[0] < length < _TRUNK_METRES[1]:
        raise ActspotError(f"joints with three axes must be in metres, but the trunk is {length:.3g} long. {remedy}")
    if _is_upside_down(trunks):
        raise ActspotError(f"joints with three axes must have y pointing up, but it points down. {remedy}")
    camera = (*bodies[:, SHOULDERS + HIPS, :2].mean((0, 1)), bodies[:, HIPS, 2].max() + _CAMERA_DISTANCE)
    seen = joints - np.array(camera, np.float32)
    points = seen[..., :2] * (1, -1) / np.maximum(-seen[..., 2:], 0.1) + (_USUAL_ASPECT / 2, 0.5)
    return points.astype(np.float32), _USUAL_ASPECT


def _in_image_heights(
    joints: Floats, present: NDArray[np.bool_], visible: NDArray[np.bool_], arrays: Arrays
) -> tuple[Floats, float]:
    """Joints in image heights or in pixels; and the image's aspect. With no size stated, the image just holds them."""
    if not present.any():
        return joints, _USUAL_ASPECT
    bodies = joints[present]
    in_pixels = np.median(np.ptp(bodies[:, SHOULDERS + HIPS], axis=1).max(1)) > _MAX_IMAGE_HEIGHTS
    right, bottom = np.maximum(bodies[visible[present]].max(0), 1)
    size = arrays.get("size")
    if size is None:
        height = 1.05 * float(max(bottom, right / _MAX_ASPECT)) if in_pixels else 1.0
        return joints / height, float(np.clip(right / height, _USUAL_ASPECT, _MAX_ASPECT))
    if size.shape != (2,) or not (size.min() >= 1 and size.max() < min(1e6, _MAX_ASPECT * float(size.min()))):
        raise ActspotError("size must be the image's width and height in pixels, such as (1280, 720).")
    return joints / (float(size[1]) if in_pixels else 1.0), float(size[0]) / float(size[1])


def _times(arrays: Arrays, fps: float | None) -> NDArray[np.float64]:
    frames = len(arrays["joints"])
    if "time" not in arrays:
        if fps:
            return np.arange(frames) / fps
        raise ActspotError("it has no array named time. Add one, in seconds, or state the rate with --fps.")
    times = arrays["time"].astype(np.float64)
    if times.shape != (frames,):
        raise ActspotError(f"time is shaped {times.shape}. To match joints, it must be ({frames},).")
    if not np.isfinite(times).all() or ((steps := np.diff(times)) < 0).any() or (frames > 1 and not steps.any()):
        raise ActspotError("time must rise from frame to frame. Put it right, or leave it out and use --fps.")
    if frames > 1 and (step := np.median(steps)) > _MAX_STEP:
        raise ActspotError(f"time must be in seconds, but frames are {step:g} apart. Convert it.")
    return times if 0 <= times[0] < _DAY else times - times[0]  # a time of day or a date is no time in a recording


def _people(arrays: Arrays, present: NDArray[np.bool_]) -> NDArray[np.int64]:
    numbers = arrays.get("person", np.arange(1, present.shape[1] + 1))
    if numbers.shape not in (present.shape, present.shape[1:]):
        raise ActspotError(f"person is shaped {numbers.shape}. It must be {present.shape[1:]} or {present.shape}.")
    numbers = np.where(present, numbers, 0)
    if not ((numbers >= present) & (numbers < 2**31) & (numbers % 1 == 0)).all():
        raise ActspotError("person must hold whole numbers from 1.")
    in_order = np.sort(numbers, 1)
    if ((np.diff(in_order) == 0) & (in_order[:, 1:] > 0)).any():
        raise ActspotError("person gives two people in one frame the same number.")
    return numbers.astype(np.int64)
