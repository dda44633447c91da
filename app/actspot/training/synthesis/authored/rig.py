"""A skeleton that is animated by moving its hands, feet and trunk."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d

from actspot.core import skeleton
from actspot.core.arrays import Floats
from actspot.simulation.geometry import X, Y, Z, rotation, smoothstep
from actspot.training.catalogue import BUILT_IN
from actspot.training.motion import RATE, Clip, Span, recorded_span

# Hands are measured from their own shoulder, in the trunk's axes; feet from where they stand at rest. For both,
# the axes are outwards, up and forwards, so that one value means the same on either side. Angles are degrees.
_CONTROLS = {
    "right": slice(0, 3),
    "left": slice(3, 6),
    "right_foot": slice(6, 9),
    "left_foot": slice(9, 12),
    "pelvis": slice(12, 15),  # from standing: to the performer's left, up, forwards
    "head": slice(15, 18),
    "place": slice(18, 21),
    "lean": slice(21, 22),
    "tilt": slice(22, 23),
    "twist": slice(23, 24),
    "heading": slice(24, 25),
    "elbows": slice(25, 26),  # 0 points them down, 1 outwards
}
HANGING = (0.05, -0.535, 0.05)
_TO_PALM = 1.075  # hands are placed as for an arm that reaches 0.55 m
_HIP_HEIGHT = skeleton.ANKLE_HEIGHT + skeleton.THIGH + skeleton.SHIN - 0.005


class RandomRig:
    """What every rig shares: the random choices that make each performance different."""

    rng: np.random.Generator

    def between(self, low: float, high: float) -> float:
        return float(self.rng.uniform(low, high))

    def log_between(self, low: float, high: float) -> float:
        return float(low * (high / low) ** self.rng.random())

    def chance(self, probability: float) -> bool:
        return bool(self.rng.random() < probability)


class SkeletonRig(RandomRig):
    """An upright skeleton, animated by the positions of its hands, feet and trunk."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self._frames = [np.zeros((2, 26), np.float32)]
        self._spans: list[Span] = []
        stance = self.between(-0.03, 0.08)
        self.start(right=self.near(HANGING, 0.015), left=self.near(HANGING, 0.015), elbows=self.between(-0.1, 0.55))
        self.start(right_foot=(stance, 0, 0), left_foot=(stance, 0, 0))

    @property
    def time(self) -> float:
        return sum(map(len, self._frames)) / RATE

    def near(self, place: ArrayLike, spread: ArrayLike) -> Floats:
        return np.asarray(self.rng.normal(place, spread, 3), np.float32)  # type: ignore[arg-type]

    def now(self, control: str) -> Floats:
        return np.array(self._frames[-1][-1, _CONTROLS[control]])

    def start(self, **controls: ArrayLike) -> None:
        """Set the opening pose."""
        for name, value in controls.items():
            self._frames[0][:, _CONTROLS[name]] = value

    def phase(self, seconds: float) -> Floats:
        """A column that rises to 1 over so many seconds, one row a frame."""
        frames = max(round(seconds * RATE), 1)
        return np.arange(1, frames + 1, dtype=np.float32)[:, None] / frames

    def play(self, phase: Floats, **controls: ArrayLike) -> None:
        """Add one frame for each row of `phase`. Controls that are not given stay as they are."""
        frames = np.repeat(self._frames[-1][-1:], len(phase), 0)
        for name, values in controls.items():
            frames[:, _CONTROLS[name]] = values
        self._frames.append(frames)

    def hold(self, shortest: float, longest: float) -> None:
        self.play(self.phase(self.between(shortest, longest)))

    def move(self, seconds: float, *, bow: ArrayLike | None = None, **controls: ArrayLike) -> None:
        """Ease to a pose. Hands travel on an arc, by default one that clears the body."""
        share = smoothstep(self.phase(seconds))
        paths = {}
        for name, value in controls.items():
            origin = self.now(name)
            paths[name] = origin + (np.asarray(value) - origin) * share
            if name in ("right", "left"):
                clearing = (0.03, 0, 0.3 * abs(paths[name][-1, 1] - origin[1]) ** 1.5)
                paths[name] = paths[name] + np.sin(np.pi * share) * np.asarray(clearing if bow is None else bow)
        self.play(share, **paths)

    def through(self, seconds: float, spread: float = 0.04, /, **keys: Sequence[ArrayLike]) -> None:
        """Pass through each control's keys, at uneven times and with a performer's own aim and vigour."""
        count = len(next(iter(keys.values())))
        times = np.r_[0, np.cumsum(self.rng.uniform(0.7, 1.3, count))]
        phase, paths = self.phase(seconds * self.between(0.75, 1.3)), {}
        for name, values in keys.items():
            path = np.array(values, float).reshape(count, -1)
            if name in ("right", "left"):
                away = (path != HANGING).any(1, keepdims=True)
                path = path + away * (self.near(0, spread) + self.rng.normal(0, 0.6 * spread, path.shape))
            elif path.shape[1] == 1:
                path = path * self.between(0.3, 1.4)
            paths[name] = PchipInterpolator(times / times[-1], np.vstack([self.now(name), path]))(phase[:, 0])
        self.play(phase, **paths)

    @contextmanager
    def doing(self, action: str) -> Iterator[None]:
        """Label what is played inside, as a recording of it would be."""
        start = self.time
        yield
        self._spans.append(recorded_span(action, start, self.time, BUILT_IN))

    def label(self, action: str, start: float, end: float, ready: float) -> None:
        self._spans.append(Span(action, start, end, ready))

    def clip(self, *, arms_only: bool) -> Clip:
        self.hold(0.1, 0.2)
        controls = gaussian_filter1d(np.concatenate(self._frames), 1.0, axis=0, mode="nearest")
        joints = _pose({name: controls[:, columns] for name, columns in _CONTROLS.items()})
        return Clip(joints, tuple(self._spans), arms_only=arms_only)


def _pose(controls: dict[str, Floats]) -> Floats:
    lean, tilt, twist, heading = (controls[name][:, 0] for name in ("lean", "tilt", "twist", "heading"))
    trunk = rotation(X, lean) @ rotation(Z, tilt) @ rotation(Y, twist)
    hips = rotation(Y, twist * 0.4)
    pelvis = controls["pelvis"] + np.array([0, _HIP_HEIGHT, 0])

    def turned(axes: Floats, offsets: ArrayLike) -> Floats:
        return np.asarray((axes @ np.asarray(offsets)[..., None])[..., 0])

    joints = np.empty((len(pelvis), skeleton.JOINT_COUNT, 3), np.float32)
    joints[:, 0] = pelvis + turned(trunk, controls["head"] + np.array([0, skeleton.TORSO + 0.22, 0.05]))
    for index, side in enumerate(("left", "right")):
        out = np.array([1 - 2 * index, 1, 1])
        hand = controls[side] * _TO_PALM
        shrug = np.clip(hand[:, 1:2], 0, 1) * np.array([-0.06, 0.12, 0])
        shoulder = pelvis + turned(trunk, (shrug + np.array([skeleton.SHOULDER_WIDTH / 2, skeleton.TORSO, 0])) * out)
        # An elbow hangs behind a low hand, and comes forwards under a raised one.
        ahead = np.clip(2 * hand[:, 1:2] + 0.2, -0.45, 0.45) * np.array([0, 0, 1])
        pole = controls["elbows"] * np.array([1, 0.3, 0]) + np.array([0.1, -0.8, 0]) + ahead
        arm = _two_bone_ik(turned(trunk, hand * out), turned(trunk, pole * out), skeleton.UPPER_ARM, skeleton.FOREARM)
        hip = pelvis + turned(hips, out * (skeleton.HIP_WIDTH / 2, 0, 0))
        foot = controls[f"{side}_foot"]
        ankle = (foot + np.array([skeleton.HIP_WIDTH / 2, skeleton.ANKLE_HEIGHT, 0])) * out
        knee_pole = (np.array([0.05, 0.5, 1]) + np.clip(foot[:, :1], -0.1, 0.2) * np.array([3, 0, 0])) * out
        leg = _two_bone_ik(ankle - hip, knee_pole, skeleton.THIGH, skeleton.SHIN)
        chain = [shoulder, shoulder + arm[0], shoulder + arm[1], hip, hip + leg[0], hip + leg[1]]
        joints[:, 1 + index :: 2] = np.stack(chain, 1)
    return np.asarray(joints @ rotation(Y, -heading) + controls["place"][:, None], np.float32)


def _two_bone_ik(target: Floats, pole: Floats, upper: float, lower: float) -> tuple[Floats, Floats]:
    """A two-bone limb's middle joint and end, from its root, bent towards `pole`."""
    distance = np.linalg.norm(target, axis=1, keepdims=True) + 1e-6
    direction = target / distance
    distance = np.clip(distance, 0.12, upper + lower - 1e-4)
    along = (upper**2 - lower**2 + distance**2) / (2 * distance)
    aside = pole - direction * (pole * direction).sum(1, keepdims=True)
    aside /= np.linalg.norm(aside, axis=1, keepdims=True) + 1e-6
    return direction * along + aside * np.sqrt(np.maximum(upper**2 - along**2, 0)), direction * distance
