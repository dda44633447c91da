"""Makes a lesson from takes: whether it is held, where each take's action lies, and how to show it."""

from collections.abc import Sequence

import numpy as np

from actspot.core.actions import TICK_RATE, Action
from actspot.core.arrays import Floats
from actspot.core.errors import ActspotError
from actspot.core.skeleton import ANKLE_HEIGHT, ANKLES, HIPS, SHOULDERS
from actspot.model.takes import Take, TaughtAction
from actspot.recognition.taught.holds import held_span, pose_span
from actspot.recognition.taught.motion_descriptors import CONTEXT, describe_motion, mutual_distances, resampled
from actspot.recognition.taught.postures import ARMS, LEGS, NECK, STANDING, main_movement, postures
from actspot.simulation.geometry import sample, smoothstep
from actspot.teaching.takes import UnusableTake

_LEAST_REACH = 0.08  # metres that some joint must cover


def check_usable(take: Take, held: bool | None = None) -> None:
    poses = postures(take.track)
    movement = main_movement(poses)
    moves = movement is not None and movement.stop - movement.start > 3 and np.ptp(poses, axis=0).max() > _LEAST_REACH
    if not (moves or held or (held is None and held_span(poses))):
        raise UnusableTake("It shows no movement and no pose. Fingers and faces are not tracked: use the arms or body.")


def make_taught_action(name: str, takes: Sequence[Take], held: bool | None = None) -> TaughtAction:
    """Unless told, it is a held pose if most takes show one."""
    if not name.strip():
        raise ActspotError("An action needs a name.")
    if held is None:
        held = 2 * sum(held_span(postures(take.track)) is not None for take in takes) > len(takes)
    poses = _typical_pose(takes) if held else _typical_movement(takes)
    prototype = figure(poses)
    travel = np.linalg.norm(prototype - prototype[0], axis=2).max(0)
    joints = tuple(map(int, np.flatnonzero(travel >= 0.55 * travel.max())))
    needs_legs = bool(np.ptp(poses[:, LEGS], axis=0).max() > 0.6 * np.ptp(poses[:, ARMS], axis=0).max())
    return TaughtAction(Action(name, False, needs_legs, joints, prototype), held, tuple(takes))


def trimmed(take: Take, held: bool) -> Floats:
    """The postures of the part of a take that is taught."""
    poses = postures(take.track)
    span = pose_span(poses) if held else main_movement(poses) or slice(0, len(poses))
    return poses[span] if held else poses[max(span.start - CONTEXT, 0) : span.stop + CONTEXT]


def figure(poses: Floats) -> Floats:
    """Postures as joints in a room, like an action's prototype."""
    joints = poses[:, :NECK] + poses[:, NECK:] - poses[0, NECK]
    joints[:, ARMS] += poses[:, SHOULDERS * 2]
    joints[:, LEGS] += poses[:, HIPS * 2]
    joints[..., 1] += ANKLE_HEIGHT - joints[0, ANKLES, 1].min()
    return np.asarray(joints, np.float32)


def _typical_movement(takes: Sequence[Take]) -> Floats:
    each = [trimmed(take, held=False) for take in takes]
    motions = np.concatenate([resampled(poses, [slice(0, len(poses))]) for poses in each])
    return each[int(mutual_distances(describe_motion(motions)).sum(1).argmin())]


def _typical_pose(takes: Sequence[Take]) -> Floats:
    """Taken, held for a second, and left."""
    each = np.array([np.median(trimmed(take, held=True), 0) for take in takes])
    each[:, NECK] = 0
    pose = each[np.abs(each[:, None] - each).sum((1, 2, 3)).argmin()]
    seconds = np.arange(-1.1, 1.11, 1 / TICK_RATE)
    return sample(np.stack([STANDING, pose]), smoothstep((1.1 - np.abs(seconds)) / 0.6))
