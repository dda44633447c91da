"""Held poses: finding one in a take, and fitting a classifier to them."""

from collections.abc import Sequence

import numpy as np

from actspot.core.actions import TICK_RATE
from actspot.core.arrays import Floats
from actspot.core.skeleton import WRISTS
from actspot.recognition.taught.classifiers import PoseClassifier
from actspot.recognition.taught.embedding import shipped_embedding
from actspot.recognition.taught.postures import ARMS, NECK, STANDING, speeds

STEADY_SPEED = 0.35  # metres a second: raised arms sway
HOLD_TICKS = 6  # ticks for which a pose must be kept
_MIN_DISTANCE = 0.28  # metres between a pose and rest
_MIN_TAUGHT_HOLD = round(0.9 * TICK_RATE)
_SAME_POSE = 0.98  # a similarity: a movement may well begin or pause in the very pose that is taught
_LOWERED = -0.35  # metres from the shoulder to a wrist that takes no part


def _distance(one: Floats, other: Floats, joints: Sequence[int] | slice = slice(NECK)) -> float:
    return float(np.linalg.norm((one - other)[joints], axis=-1).max())


def _steady_spans(poses: Floats) -> list[slice]:
    """Longest first."""
    edges = np.flatnonzero(np.diff(speeds(poses) < STEADY_SPEED, prepend=False, append=False)).reshape(-1, 2).tolist()
    return [slice(*edge) for edge in sorted(edges, key=lambda edge: edge[0] - edge[1])]


def held_span(poses: Floats) -> slice | None:
    """Where a take holds a pose. None if it shows a movement, which may well begin or end in stillness."""
    for span in _steady_spans(poses):
        if span.stop - span.start < min(_MIN_TAUGHT_HOLD, 0.8 * len(poses)):
            break
        pose = np.median(poses[span], 0)
        if np.linalg.norm((poses[span] - pose)[:, :NECK], axis=2).max(1).mean() > 0.08:
            continue  # slow, but not still
        before, after = poses[: span.start + 1], poses[span.stop - 1 :]
        ways = [way for way in (before, after) if max(_distance(each, pose) for each in way) > _MIN_DISTANCE]
        # Sitting down also ends in stillness, so unless the pose is both taken and left, the arms must make it.
        by_arms = _is_of_arms(pose) and _distance(poses[0], poses[-1], [NECK]) < _MIN_DISTANCE / 2
        plain = (span.stop - span.start >= 0.8 * len(poses), by_arms, True)[len(ways)]
        if plain and all(map(_is_direct, ways)) and _distance(pose, STANDING) > _MIN_DISTANCE:
            return span
    return None


def pose_span(poses: Floats) -> slice:
    """The same for a take that is known to show a pose: failing all else, its least ordinary moment."""
    spans = _steady_spans(poses) or [slice(0, len(poses))]
    return held_span(poses) or max(spans, key=lambda span: _distance(np.median(poses[span], 0), STANDING))


def _is_of_arms(pose: Floats) -> bool:
    return _distance(pose, STANDING, ARMS) > _MIN_DISTANCE and bool(pose[WRISTS, 1].max() > _LOWERED)


def _is_direct(way: Floats) -> bool:
    """Whether it leads from one posture to another without a flourish. An arm swings through a half circle."""
    travel = np.linalg.norm(np.diff(way[::2, :NECK], axis=0), axis=2).sum(0).max()
    return bool(_MIN_DISTANCE < _distance(way[0], way[-1]) > travel / 2.4)


def held_posture(poses: Floats) -> Floats:
    return np.asarray(np.median(poses[pose_span(poses)], 0))


def fit_poses(
    takes: Sequence[tuple[Floats, int]], counterexamples: Sequence[Floats], movements: Sequence[Floats], count: int
) -> PoseClassifier:
    """From takes with their labels, which are below `count`, and from the pauses in other takes. All are postures."""
    embed = shipped_embedding().of_postures
    examples, labels = embed(np.array([held_posture(poses) for poses, _ in takes])), [label for _, label in takes]
    # Other people pause where the teacher did not, and most likely at a movement's apex.
    apexes = [poses[np.square(poses - poses[0])[:, :NECK].sum((1, 2)).argmax()] for poses in movements]
    passed = embed(np.array([*_pauses(movements), *apexes]))
    passed = passed[(passed @ examples.T).max(1) < _SAME_POSE]
    negatives = np.concatenate([passed, embed(_pauses(counterexamples))])
    return PoseClassifier(examples, np.array(labels), count, shipped_embedding().everyday_postures, negatives)


def _pauses(takes: Sequence[Floats]) -> Floats:
    """Some postures from each, and standing."""
    kept = [
        poses[span][2::4] for poses in takes for span in _steady_spans(poses) if span.stop - span.start >= HOLD_TICKS
    ]
    return np.concatenate([STANDING[None], *kept])
