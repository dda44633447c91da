"""A track as postures that can be compared between people and cameras, and where its motion and its holds lie."""

import numpy as np
from numpy.typing import NDArray

from actspot.core import skeleton
from actspot.core.actions import TICK_RATE
from actspot.core.arrays import Floats
from actspot.core.skeleton import ANKLES, ELBOWS, HEAD, HIPS, JOINT_COUNT, KNEES, SHOULDERS, WRISTS
from actspot.model.takes import KeypointTrack

# A posture has the 13 joints, in metres: arms from their shoulder, legs from their hip, and the rest from the neck.
# After them comes the neck's own place in the room.
NECK = JOINT_COUNT
ARMS, LEGS = ELBOWS + WRISTS, KNEES + ANKLES
STANDING = np.zeros((JOINT_COUNT + 1, 3), np.float32)
STANDING[HEAD, 1] = 0.22
STANDING[SHOULDERS, 0] = skeleton.SHOULDER_WIDTH / 2, -skeleton.SHOULDER_WIDTH / 2
STANDING[HIPS, :2] = (skeleton.HIP_WIDTH / 2, -skeleton.TORSO), (-skeleton.HIP_WIDTH / 2, -skeleton.TORSO)
STANDING[ELBOWS, :2] = (0.04, -skeleton.UPPER_ARM), (-0.04, -skeleton.UPPER_ARM)
STANDING[WRISTS, :2] = (0.05, -0.57), (-0.05, -0.57)
STANDING[KNEES, 1], STANDING[ANKLES, 1] = -skeleton.THIGH, -skeleton.THIGH - skeleton.SHIN

STILL = 0.16  # metres a second: a pose estimator's jitter stays below this
_LOW = -0.15  # metres from the shoulder: a hand that was lost below this has dropped out of the image
_MOVING_SHARE = 0.2  # of a movement's top speed
_PAUSE = round(0.8 * TICK_RATE)  # ticks of stillness that part one movement from the next


def smoothed(values: Floats, spread: float) -> Floats:
    """A Gaussian blur along the first axis, with the ends held."""
    reach = max(round(2.5 * spread), 1)
    offsets = np.arange(-reach, reach + 1)
    weights = np.exp(-0.5 * (offsets / spread) ** 2, dtype=np.float32)
    around = values[np.clip(np.arange(len(values)) + offsets[:, None], 0, len(values) - 1)]
    return np.asarray(np.einsum("k,k...->...", weights / weights.sum(), around), np.float32)


def in_view(track: KeypointTrack) -> NDArray[np.bool_]:
    return np.asarray(track.visible[:, SHOULDERS].any(1))


def body_sizes(track: KeypointTrack) -> Floats:
    """Units a metre at each tick. Turning or bending only ever shortens the trunk, so its longer measure counts."""
    shoulders, hips = track.joints[:, SHOULDERS], track.joints[:, HIPS]
    across = np.linalg.norm(shoulders[:, 0] - shoulders[:, 1], axis=1) / skeleton.SHOULDER_WIDTH
    down = np.linalg.norm((shoulders - hips).mean(1), axis=1) / skeleton.TORSO
    return np.asarray(np.maximum(np.maximum(across, down * track.visible[:, HIPS].any(1)), 1e-6), np.float32)


def postures(track: KeypointTrack) -> Floats:
    """(ticks, 14, 3). What is out of view is taken to be at rest."""
    seen = in_view(track)
    latest = np.maximum.accumulate(np.where(seen, np.arange(len(seen)), seen.argmax()))
    joints, visible = track = KeypointTrack(track.joints[latest], track.visible[latest])
    sizes = smoothed(body_sizes(track), 10)[:, None, None]
    neck = joints[:, SHOULDERS].mean(1, keepdims=True)
    body = (joints - neck) / sizes
    body[:, ARMS] -= body[:, SHOULDERS * 2]
    body[:, LEGS] -= body[:, HIPS * 2]
    trust = visible.astype(np.float32)
    trust[:, : ELBOWS[0]] = 1
    trust[:, WRISTS] = visible[:, WRISTS] | (body[:, WRISTS, 1] > _LOW)
    trust[:, ELBOWS] = trust[:, WRISTS]
    trust[:, LEGS] *= trust[:, HIPS * 2]
    # A joint that drops out for a moment is still placed well.
    trust = np.minimum(smoothed(trust, 1.5) * 1.5, 1)[..., None]
    body = STANDING[:NECK] + (body - STANDING[:NECK]) * trust
    path = np.cumsum(np.diff(neck, axis=0, prepend=neck[:1]) / sizes, axis=0)
    return smoothed(np.concatenate([body, path], 1), 0.6)


def speeds(poses: Floats) -> Floats:
    """Of the fastest joint at each tick, in metres a second."""
    if len(poses) < 2:
        return np.zeros(len(poses), np.float32)
    steps = np.gradient(smoothed(poses, 1), axis=0)
    return np.asarray(np.sqrt((steps * steps).sum(2).max(1)) * TICK_RATE, np.float32)


def moving_ticks(speed: Floats) -> NDArray[np.intp]:
    return np.flatnonzero(speed > max(_MOVING_SHARE * float(np.sort(speed)[-6:].mean()), STILL))


def main_movement(poses: Floats) -> slice | None:
    """The largest movement, without the rest and the fidgeting around it."""
    speed = speeds(poses)
    moving = moving_ticks(speed)
    if not len(moving):
        return None
    bursts = np.split(moving, np.flatnonzero(np.diff(moving) > _PAUSE) + 1)
    travels = [speed[burst].sum() for burst in bursts]
    # A movement may have a long pause in it, such as between raising an arm and lowering it.
    large = [burst for burst, travel in zip(bursts, travels, strict=True) if travel > 0.4 * max(travels)]
    return slice(int(large[0][0]), int(large[-1][-1]) + 1)
