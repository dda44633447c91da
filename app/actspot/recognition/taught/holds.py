"""Held poses: finding one in a take, and fitting a classifier to them."""

from collections.abc import Sequence

import numpy as np

from actspot.core.actions import TICK_RATE
from actspot.core.arrays import Floats
from actspot.core.skeleton import WRISTS
from actspot.recognition.taught.classifier import FewShotClassifier
from actspot.recognition.taught.embedding import shipped_embedding
from actspot.recognition.taught.postures import ARMS, NECK, STANDING, mirrored, speeds

STEADY = 0.35  # metres a second: raised arms sway
HOLD = 6  # ticks for which a pose must be kept
_DISTINCT = 0.28  # metres between a pose and rest
_MIN_TAUGHT_HOLD = round(0.9 * TICK_RATE)
_LOWERED = -0.35  # metres from the shoulder to a wrist that takes no part


def _distance(one: Floats, other: Floats, joints: Sequence[int] | slice = slice(NECK)) -> float:
    return float(np.linalg.norm((one - other)[joints], axis=-1).max())


def _steady_spans(poses: Floats) -> list[slice]:
    """Longest first."""
    edges = np.flatnonzero(np.diff(speeds(poses) < STEADY, prepend=False, append=False)).reshape(-1, 2).tolist()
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
        ways = [way for way in (before, after) if max(_distance(each, pose) for each in way) > _DISTINCT]
        # Sitting down also ends in stillness, so unless the pose is both taken and left, the arms must make it.
        by_arms = _is_of_arms(pose) and _distance(poses[0], poses[-1], [NECK]) < _DISTINCT / 2
        plain = (span.stop - span.start >= 0.8 * len(poses), by_arms, True)[len(ways)]
        if plain and all(map(_is_direct, ways)) and _distance(pose, STANDING) > _DISTINCT:
            return span
    return None


def pose_span(poses: Floats) -> slice:
    """The same for a take that is known to show a pose: failing all else, its least ordinary moment."""
    spans = _steady_spans(poses) or [slice(0, len(poses))]
    return held_span(poses) or max(spans, key=lambda span: _distance(np.median(poses[span], 0), STANDING))


def _is_of_arms(pose: Floats) -> bool:
    return _distance(pose, STANDING, ARMS) > _DISTINCT and bool(pose[WRISTS, 1].max() > _LOWERED)


def _is_direct(way: Floats) -> bool:
    """Whether it leads from one posture to another without a flourish. An arm swings through a half circle."""
    travel = np.linalg.norm(np.diff(way[::2, :NECK], axis=0), axis=2).sum(0).max()
    return bool(_DISTINCT < _distance(way[0], way[-1]) > travel / 2.4)


def held_posture(poses: Floats) -> Floats:
    return np.asarray(np.median(poses[pose_span(poses)], 0))


def fit_poses(
    takes: Sequence[tuple[Floats, int]], counterexamples: Sequence[Floats], movements: Sequence[Floats], count: int
) -> FewShotClassifier:
    """From takes with their labels, which are below `count`, and from the pauses in other takes. All are postures."""
    embedding, held = shipped_embedding(), np.array([held_posture(poses) for poses, _ in takes])
    examples = embedding.of_postures(held), embedding.of_postures(mirrored(held))
    classifier = FewShotClassifier(*examples, np.array([label for _, label in takes]), count, embedding.everyday)
    classifier.exclude(embedding.of_postures(_pauses(movements)))
    if counterexamples:  # poses can be very alike, and then the user's "not this" decides
        classifier.exclude(embedding.of_postures(_pauses(counterexamples)), tie_cost=0.4)
    return classifier


def _pauses(takes: Sequence[Floats]) -> Floats:
    """Some postures from each, and standing."""
    kept = [poses[span][2::4] for poses in takes for span in _steady_spans(poses) if span.stop - span.start >= HOLD]
    return np.concatenate([STANDING[None], *kept])
