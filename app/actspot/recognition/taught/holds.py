"""Held poses: finding one in a take, and telling how near a posture is to it."""

from collections.abc import Sequence

import numpy as np

from actspot.core.actions import TICK_RATE
from actspot.core.arrays import Floats
from actspot.core.skeleton import WRISTS
from actspot.recognition.taught.postures import ARMS, LEGS, NECK, STANDING, speeds

STEADY = 0.35  # metres a second: raised arms sway
_RADIUS = 0.22  # metres by which a joint may be off
_DISTINCT = 0.28  # metres between a pose and rest
_LEAST_HOLD = round(0.9 * TICK_RATE)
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
        if span.stop - span.start < min(_LEAST_HOLD, 0.8 * len(poses)):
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


class HeldPoseMatcher:
    """`takes` and `others`, which are no action, are postures. `count` is how many labels there are."""

    def __init__(self, takes: Sequence[tuple[Floats, int]], others: Sequence[Floats], count: int) -> None:
        self._poses = np.array([np.median(poses[pose_span(poses)], 0) for poses, _ in takes])
        self._labels, self._count = np.array([label for _, label in takes]), count
        self._weights = np.ones(self._poses.shape[:2], np.float32)
        self._weights[:, NECK] = 0
        for weights, pose, (poses, _) in zip(self._weights, self._poses, takes, strict=True):
            if _is_of_arms(pose) and _distance(pose, poses[0], LEGS) < _DISTINCT:
                weights[LEGS] = 0  # an arm pose is the same seated or standing
                for arm in (ARMS[0::2], ARMS[1::2]):
                    weights[arm] = 0.5 if pose[arm[1], 1] < _LOWERED else 1
        steady = [poses[speeds(poses) < STEADY] for poses in others]
        nearest_other = np.min([self._distances(each).min(0) for each in (STANDING[None], *steady) if len(each)], 0)
        self._radii = np.clip(0.55 * nearest_other, 0.3 * _RADIUS, _RADIUS)

    def remoteness(self, pose: Floats) -> Floats:
        """From each label, where 1 is the edge of what counts."""
        least = np.full(self._count, np.inf, np.float32)
        np.minimum.at(least, self._labels, self._distances(pose[None])[0] / self._radii)
        return least

    def between_takes(self) -> Floats:
        """Each take's remoteness from each other."""
        return np.asarray(self._distances(self._poses) / _RADIUS)

    def _distances(self, poses: Floats) -> Floats:
        return np.asarray((np.linalg.norm(poses[:, None] - self._poses, axis=3) * self._weights).max(2))
