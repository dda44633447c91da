"""Joint angles in degrees. Each is 0 for someone who stands straight with their arms hanging."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from actspot.core import skeleton
from actspot.core.arrays import Floats
from actspot.core.skeleton import ANKLES, ELBOWS, HIPS, KNEES, SHOULDERS, WRISTS
from actspot.kinematics.tracks import PoseTracks

Geometry = Literal["space", "picture"]
SIDES = ("left", "right")
# The three joints that make each angle, with its vertex in the middle. Each is a (left, right) pair.
CHAINS = {
    "knee": (HIPS, KNEES, ANKLES),
    "hip": (SHOULDERS, HIPS, KNEES),
    "shoulder": (HIPS, SHOULDERS, ELBOWS),
    "elbow": (SHOULDERS, ELBOWS, WRISTS),
}
TRUNK = "trunk"  # its lean from upright
ANGLE_JOINTS = (*CHAINS, TRUNK)
ANGLES = (*(f"{side}_{joint}" for joint in CHAINS for side in SIDES), TRUNK)
MAX_GAP = 0.3  # seconds between measurements, beyond which nothing is known

_SIDE_VIEW = 0.55  # the body's width as seen, as a share of its width from the front: within 33 degrees of side-on
# Of a limb's expected length: one that looks shorter is out of the plane. Legs, which are measured only from the side,
# get more room, because knees splay in a squat.
_SHORTEST_ARM, _SHORTEST_LEG = 0.75, 0.6
_VIEW_SAMPLES = 7
_OUTLIER = 12.0  # degrees from the median of three. The true peak of a quick movement stands out by less


@dataclass(frozen=True, eq=False)
class JointAngles:
    """One person's angles over time. An angle is NaN where a joint is hidden, or the view makes it meaningless."""

    person: int
    time: NDArray[np.float64]  # seconds, rising
    degrees: Mapping[str, Floats]  # for each of `ANGLES`, such as "left_knee"
    geometry: Geometry  # "space" with depth; else "picture", which is the image's plane

    def at(self, name: str, time: float) -> float | None:
        after = int(np.searchsorted(self.time, time, "right"))
        if not after or time - self.time[after - 1] > MAX_GAP:
            return None
        near = slice(after - 1, after + 1)
        value = float(np.interp(time, self.time[near], self.degrees[name][near]))
        return None if np.isnan(value) else value


def angles_of(joint: str) -> tuple[str, ...]:
    """The names in `ANGLES` for one of `ANGLE_JOINTS`, the left one first."""
    return (TRUNK,) if joint == TRUNK else tuple(f"{side}_{joint}" for side in SIDES)


def person_angles(tracks: PoseTracks, people: NDArray[Any], person: int) -> JointAngles:
    """`people` says who is in each slot of the tracks."""
    arrays, own = tracks.arrays, people == person
    rows = np.flatnonzero(own.any(1))
    where = rows, own[rows].argmax(1)
    time = arrays["time"][rows]
    if "space" in arrays and 2 * arrays["space_visible"][where].any(1).sum() >= len(rows):
        return joint_angles(time, arrays["space"][where], arrays["space_visible"][where], person)
    joints = arrays["joints"][where]
    inside = ((joints >= 0) & (joints <= arrays["size"])).all(2)  # beyond the image's edge, a joint is a guess
    return joint_angles(time, joints, arrays["visible"][where] & inside, person)


def joint_angles(time: NDArray[np.float64], joints: Floats, visible: NDArray[np.bool_], person: int = 1) -> JointAngles:
    """Of (times, 13, 3) joints in metres with y up, or (times, 13, 2) joints in pixels with y down."""
    in_space = joints.shape[2] == 3
    known = np.where(visible[..., None], joints, np.nan)
    # Each segment points away from the shoulders, and is shaped (times, sides, axes).
    trunk = (known[:, HIPS] - known[:, SHOULDERS]).mean(1, keepdims=True)
    thigh, shin = known[:, KNEES] - known[:, HIPS], known[:, ANKLES] - known[:, KNEES]
    arm, forearm = known[:, ELBOWS] - known[:, SHOULDERS], known[:, WRISTS] - known[:, ELBOWS]
    lean = _between(trunk, np.array((0, -1, 0) if in_space else (0, 1), np.float32))
    if not in_space and len(time):
        scale, side_on = _view(joints)

        def in_plane(segment: Floats, metres: float, wanted: NDArray[np.bool_] | bool = True) -> Floats:
            usable = wanted & (np.linalg.norm(segment, axis=2) >= metres * scale)
            return np.where(usable[..., None], segment, np.nan)

        # Hips and knees bend forwards and backwards, which only a view from the side shows.
        thigh = in_plane(thigh, _SHORTEST_LEG * skeleton.THIGH, side_on)
        shin = in_plane(shin, _SHORTEST_LEG * skeleton.SHIN, side_on)
        arm = in_plane(arm, _SHORTEST_ARM * skeleton.UPPER_ARM)
        forearm = in_plane(forearm, _SHORTEST_ARM * skeleton.FOREARM)
        lean = np.where(side_on, lean, np.nan)
    knee = np.maximum(_between(thigh, shin), _rigid_knee(thigh, shin)) if in_space else _between(thigh, shin)
    pairs = knee, _between(trunk, thigh), _between(trunk, arm), _between(arm, forearm), lean
    degrees = _without_outliers(time, np.concatenate(pairs, 1))
    return JointAngles(person, time, dict(zip(ANGLES, degrees.T, strict=True)), "space" if in_space else "picture")


def _view(joints: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """Pixels to a metre, and whether the person is seen from the side. Both are shaped (times, 1)."""
    trunk = np.linalg.norm((joints[:, HIPS] - joints[:, SHOULDERS]).mean(1), axis=1) / skeleton.TORSO
    across = sum(np.linalg.norm(joints[:, left] - joints[:, right], axis=1) for left, right in (SHOULDERS, HIPS))
    width = across / (skeleton.SHOULDER_WIDTH + skeleton.HIP_WIDTH)
    trunk, width = _running_median(np.stack([trunk, width], 1), _VIEW_SAMPLES).T[..., None]
    return np.maximum(trunk, width), width < _SIDE_VIEW * trunk


def _rigid_knee(thigh: Floats, shin: Floats) -> Floats:
    """The bend that bones of constant length need, to span the distance from the hip to the ankle.

    The depth network places hips and ankles well, but pulls a bent knee towards the line between them. That shortens
    the bones, so their true lengths are among the longest that were seen.
    """
    if not len(thigh):
        return np.zeros(thigh.shape[:2], np.float32)
    lengths = np.nan_to_num(np.linalg.norm([thigh, shin], axis=3))
    upper, lower = np.maximum(np.percentile(lengths, 75, axis=1), 1e-3)
    cosine = (np.square(thigh + shin).sum(2) - upper**2 - lower**2) / (2 * upper * lower)
    return np.asarray(np.degrees(np.arccos(np.clip(cosine, -1, 1))), np.float32)


def _between(one: Floats, other: Floats) -> Floats:
    lengths = np.linalg.norm(one, axis=-1) * np.linalg.norm(other, axis=-1)
    cosine = (one * other).sum(-1) / np.where(lengths > 0, lengths, np.nan)
    return np.asarray(np.degrees(np.arccos(np.clip(cosine, -1, 1))), np.float32)


def _without_outliers(time: NDArray[np.float64], degrees: Floats) -> Floats:
    """Without an estimator's one-frame errors, each of which would count as range of motion."""
    if len(time) < 3:
        return degrees
    median, steps = _running_median(degrees, 3), np.diff(time, prepend=time[0], append=time[-1])
    beside_gap = np.maximum(steps[:-1], steps[1:]) > MAX_GAP
    return np.where((np.abs(degrees - median) > _OUTLIER) & ~beside_gap[:, None], median, degrees)


def _running_median(values: Floats, samples: int) -> Floats:
    """Down the first of two axes. NaN wherever one is in reach."""
    padded = np.pad(values, ((samples // 2,) * 2, (0, 0)), "edge")
    ordered = np.sort(sliding_window_view(padded, samples, axis=0))  # which puts NaN last
    return np.where(np.isnan(ordered[..., -1]), np.nan, ordered[..., samples // 2])
