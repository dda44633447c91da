"""The two features of a whole clip in Muralikrishna et al. 2020. Points are (T, joints, 2), in any units."""

import numpy as np

from actspot.core.arrays import Floats


def pair_angles(points: Floats) -> Floats:
    """(T, joints, joints) degrees between each two joints (a, b, 1), as seen from the origin."""
    rays = np.concatenate([points, np.ones_like(points[..., :1])], 2, dtype=np.float64)
    rays /= np.linalg.norm(rays, axis=2, keepdims=True)
    return np.asarray(np.degrees(np.arccos(np.clip(rays @ rays.transpose(0, 2, 1), -1, 1))))


def structure(points: Floats, bits: int, gain: float = 1.0, linear: bool = False) -> Floats:
    """For each pair of joints, one bit for each of the thresholds from 0 to 90 degrees that its mean angle exceeds.

    `linear` is our variant: the number of those bits, and not the binary number that they make.
    """
    angles = gain * pair_angles(points).mean(0)[np.triu_indices(points.shape[1], 1)]
    exceeded = (angles[:, None] > np.linspace(0, 90, bits + 1)).sum(1)
    return np.asarray(exceeded if linear else 2.0**exceeded - 1, np.float32)


def dynamics(points: Floats, bins: int, weighted: bool = False) -> Floats:
    """For each joint, how many of its steps from frame to frame went in each direction.

    `weighted` is our variant: a step counts by its length, so that the jitter of a resting joint hardly counts. Each
    bin is then the root of its share of all the joints' travel.
    """
    steps = np.diff(points, axis=0)
    turns = np.arctan2(steps[..., 1], steps[..., 0]) / (2 * np.pi) % 1
    directions = np.minimum((turns * bins).astype(int), bins - 1)
    joints, lengths = points.shape[1], np.linalg.norm(steps, axis=2).ravel() if weighted else None
    counts = np.bincount((directions + bins * np.arange(joints)).ravel(), lengths, joints * bins)
    return np.asarray(np.sqrt(counts / max(counts.sum(), 1e-9)) if weighted else counts, np.float32)
