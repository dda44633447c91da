"""A solid figure around a skeleton, made of overlapping spheres."""

from dataclasses import dataclass

import numpy as np

from actspot.core.arrays import Floats
from actspot.core.skeleton import JOINT_COUNT

_FRONT, _UP = JOINT_COUNT, JOINT_COUNT + 1  # two directions that follow the joints, to place feet, belly and head


@dataclass(frozen=True)
class BodyShape:
    """Factors on an average adult."""

    limbs: float = 1.0
    trunk: float = 1.0
    head: float = 1.0
    belly: float = 0.0  # metres
    skirt: float = 0.0  # the share of the thighs that a skirt or coat covers


class Figure:
    """Every sphere's centre is a fixed mixture of the joints, so posing the figure is one matrix product."""

    def __init__(self, shape: BodyShape, fineness: int = 10) -> None:
        point = np.eye(JOINT_COUNT + 2, dtype=np.float32)
        front, up = point[_FRONT], point[_UP]
        neck, pelvis = (point[1] + point[2]) / 2, (point[7] + point[8]) / 2
        skull, waist = point[0] - 0.05 * front, 0.3 * neck + 0.7 * pelvis
        limbs, trunk, head = shape.limbs, shape.trunk, shape.head
        parts = [
            (skull + 0.04 * up, skull - 0.03 * up + 0.015 * front, 0.095 * head, 0.08 * head),
            (skull, neck, 0.05, 0.06),
            (neck - 0.06 * up, waist + shape.belly * front, 0.105 * trunk, 0.115 * trunk),
        ]
        for side in (0, 1):
            shoulder, elbow, wrist, hip, knee, ankle = point[1 + side : JOINT_COUNT : 2]
            seat = 0.75 * hip + 0.25 * pelvis
            parts += [
                (neck + 0.02 * up, shoulder, 0.055, 0.055 * limbs),
                (0.5 * (shoulder + neck) - 0.07 * up, seat, 0.095 * trunk, 0.1 * trunk),
                (shoulder, elbow, 0.054 * limbs, 0.043 * limbs),
                (elbow, wrist, 0.043 * limbs, 0.029 * limbs),
                (wrist, 1.27 * wrist - 0.27 * elbow, 0.037, 0.028),
                (seat, knee, 0.092 * limbs, 0.06 * limbs),
                (knee, ankle, 0.06 * limbs, 0.042 * limbs),
                (ankle - 0.03 * up, ankle - 0.045 * up + 0.15 * front, 0.045, 0.035),
            ]
        if shape.skirt:
            parts.append((pelvis, pelvis + shape.skirt * ((point[9] + point[10]) / 2 - pelvis), 0.14 * trunk, 0.18))
        self._mixtures = np.concatenate([np.linspace(start, end, fineness) for start, end, _, _ in parts])
        self._radii = np.concatenate([np.linspace(start, end, fineness) for _, _, start, end in parts])

    def spheres(self, joints: Floats) -> Floats:
        """(..., N, 4) spheres for (..., 13, 3) joints."""
        up = joints[..., 1, :] + joints[..., 2, :] - joints[..., 7, :] - joints[..., 8, :]
        directions = np.stack([np.cross(joints[..., 1, :] - joints[..., 2, :], up), up], -2)
        directions /= np.linalg.norm(directions, axis=-1, keepdims=True) + 1e-6
        centres = self._mixtures @ np.concatenate([joints, directions], -2)
        radii = np.broadcast_to(self._radii[:, None], (*centres.shape[:-1], 1))
        return np.concatenate([centres, radii], -1, dtype=np.float32)
