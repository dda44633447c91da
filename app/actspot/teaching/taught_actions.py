"""Makes a taught action from takes: what kind it is, where each take's action lies, and how to show it."""

from collections.abc import Sequence

import numpy as np

from actspot.core.actions import TICK_RATE, Action
from actspot.core.arrays import Floats
from actspot.core.errors import ActspotError
from actspot.core.skeleton import ANKLE_HEIGHT, ANKLES
from actspot.model.takes import ActionKind, Take, TaughtAction
from actspot.recognition.taught.embedding import shipped_embedding
from actspot.recognition.taught.holds import held_posture, held_span, pose_span
from actspot.recognition.taught.postures import ARMS, LEGS, NECK, STANDING, main_movement, postures, skeletons
from actspot.recognition.taught.repetitions import is_repetitive, movement_span, repetition_spans
from actspot.recognition.taught.windows import CONTEXT
from actspot.simulation.geometry import sample, smoothstep
from actspot.teaching.takes import UnusableTake

_MIN_REACH = 0.08  # metres that some joint must cover


def check_usable(take: Take, kind: ActionKind | None = None) -> None:
    poses = postures(take.track)
    movement = main_movement(poses)
    reach = np.ptp(np.median([poses[:-2], poses[1:-1], poses[2:]], 0), axis=0).max()  # a one-tick glitch is none
    moves = movement is not None and movement.stop - movement.start > 3 and reach > _MIN_REACH
    if not (moves or kind == "pose" or (kind is None and held_span(poses))):
        raise UnusableTake("It shows no movement and no pose. Fingers and faces are not tracked: use the arms or body.")


def make_taught_action(name: str, takes: Sequence[Take], kind: ActionKind | None = None) -> TaughtAction:
    """Unless told, it is repetitive if every take is, and else a held pose if most takes show one."""
    if not name.strip():
        raise ActspotError("An action needs a name.")
    if kind is None:
        tracks = [postures(take.track) for take in takes]
        held = 2 * sum(held_span(poses) is not None for poses in tracks) > len(takes)
        kind = "repetitive" if all(map(is_repetitive, tracks)) else "pose" if held else "movement"
    embeddings = take_embeddings(takes, kind)
    typical = takes[int((embeddings @ embeddings.T).sum(1).argmax())]
    poses = (
        _taken_and_left(held_posture(postures(typical.track)))
        if kind == "pose"
        else _middle(performances(typical, kind))
    )
    prototype = figure(poses)
    travel = np.linalg.norm(prototype - prototype[0], axis=2).max(0)
    joints = tuple(map(int, np.flatnonzero(travel >= 0.55 * travel.max())))
    needs_legs = bool(np.ptp(poses[:, LEGS], axis=0).max() > 0.6 * np.ptp(poses[:, ARMS], axis=0).max())
    return TaughtAction(Action(name, False, needs_legs, joints, prototype), kind, tuple(takes))


def performances(take: Take, kind: ActionKind) -> list[Floats]:
    """The postures of each part of a take that is taught. Only a repetitive action's take has several."""
    poses = postures(take.track)
    if kind == "pose":
        return [poses[pose_span(poses)]]
    spans = repetition_spans(poses) if kind == "repetitive" else movement_span(poses)
    return [poses[max(start - CONTEXT, 0) : stop + CONTEXT] for start, stop in spans]


def take_embeddings(takes: Sequence[Take], kind: ActionKind) -> Floats:
    """One for each take, in the image plane, so that takes from any cameras can be compared."""
    embedding, flat = shipped_embedding(), np.array([1, 1, 0], np.float32)
    shown = [_middle(performances(take, kind)) * flat for take in takes]
    if kind == "pose":
        return embedding.of_postures(np.array([np.median(poses, 0) for poses in shown]))
    return np.concatenate([embedding.of_spans(poses, np.array([(0, len(poses))])) for poses in shown])


def figure(poses: Floats) -> Floats:
    """Postures as joints in a room, like an action's prototype."""
    joints = skeletons(poses) - poses[0, NECK]
    joints[..., 1] += ANKLE_HEIGHT - joints[0, ANKLES, 1].min()
    return np.asarray(joints, np.float32)


def _middle(repetitions: list[Floats]) -> Floats:
    return repetitions[len(repetitions) // 2]


def _taken_and_left(pose: Floats) -> Floats:
    """With a second's hold between."""
    pose[NECK] = 0
    seconds = np.arange(-1.1, 1.11, 1 / TICK_RATE)
    return sample(np.stack([STANDING, pose]), smoothstep((1.1 - np.abs(seconds)) / 0.6))
