"""Motion on the floor: falls, lying down, getting up, push-ups, and floor exercise that is none of them.

The body is posed by joint angles. Whatever is lowest rests on the floor and does not slide.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d

from actspot.core import skeleton
from actspot.core.arrays import Floats
from actspot.core.skeleton import ELBOWS, WRISTS
from actspot.simulation.geometry import X, Y, Z, rotation
from actspot.training.motion import RATE, Clip, Span, WeakLabel
from actspot.training.synthesis.authored.rig import RandomRig

# Degrees. `pitch` is forwards, `tilt` sideways and `roll` about the spine. `seat` is the least height of the hips, in
# centimetres. A limb's angles are flexion, abduction and the bend of its middle joint, for the left and the right.
_TRUNK = ("pitch", "tilt", "roll", "spine", "seat")
_LIMBS = ("hip", "straddle", "knee", "arm", "spread", "elbow")
_RADII = np.array([0.1, 0.09, 0.09, 0.04, 0.04, 0.03, 0.03, 0.1, 0.1, 0.06, 0.06, 0.08, 0.08])
_BEARING = [joint for joint in range(skeleton.JOINT_COUNT) if joint not in ELBOWS + WRISTS]

Angles = dict[str, float | tuple[float, float]]

_STANDING: Angles = {"knee": 4, "spread": 8, "elbow": 12}
_STOOPING: Angles = {"pitch": 35, "spine": 15, "hip": 65, "knee": 45, "arm": 45, "elbow": 25}
_CROUCHING: Angles = {"pitch": 30, "spine": 18, "hip": 115, "straddle": 12, "knee": 135, "arm": 55, "elbow": 25}
_ON_ONE_KNEE: Angles = {"pitch": 15, "spine": 12, "hip": (105, 15), "knee": (95, 95), "arm": 35, "elbow": 35}
_KNEELING: Angles = {"pitch": 12, "spine": 8, "hip": 30, "knee": 108, "arm": 30, "elbow": 25}
_ON_ALL_FOURS: Angles = {"pitch": 78, "hip": 85, "knee": 97, "arm": 80, "elbow": 8}
_ON_THE_FLOOR: Angles = {"pitch": -20, "spine": 18, "hip": 102, "knee": 68, "arm": -25, "spread": 18, "elbow": 10}
_ON_THE_ELBOWS: Angles = {"pitch": -62, "spine": 15, "hip": 55, "knee": 56, "arm": -45, "spread": 15, "elbow": 90}
_ON_A_CHAIR: Angles = {"pitch": -3, "spine": 8, "hip": 82, "straddle": 8, "knee": 88, "arm": 18, "elbow": 50}


class FloorRig(RandomRig):
    """A skeleton that is animated through key poses of joint angles."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng, self.time = rng, 0.0
        self._times: list[float] = []
        self._keys: list[Floats] = []
        self._spans: list[Span] = []
        self._weak_labels: list[WeakLabel] = []

    def move(self, seconds: float, angles: Angles, spread: float = 6.0) -> None:
        """Reach a pose, give or take `spread` degrees. The first pose is the opening one."""
        trunk = np.array([angles.get(name, 0) for name in _TRUNK]) + self.rng.normal(0, spread / 2, 5) * (1, 1, 1, 1, 0)
        limbs = np.array([np.broadcast_to(angles.get(name, 0), 2) for name in _LIMBS])
        limbs = limbs + self.rng.normal(0, spread, (6, 2)) * np.array([0.6, 0.5, 0.6, 2, 1.5, 2])[:, None]
        self._add(seconds if self._keys else 0, np.r_[trunk, limbs.ravel()])

    def hold(self, shortest: float, longest: float, spread: float = 0.5) -> None:
        stir = self.rng.normal(0, spread, len(self._keys[-1])) * np.repeat([0.2, 0, 0.5, 2], [4, 1, 6, 6])
        self._add(self.between(shortest, longest), self._keys[-1] + stir)

    @contextmanager
    def doing(self, action: str, wait: float = 0.0) -> Iterator[None]:
        """Label what is played inside. It can be named `wait` seconds after its end."""
        start = self.time
        yield
        self._spans.append(Span(action, start, self.time, self.time + wait))

    @contextmanager
    def tolerating(self, *actions: str) -> Iterator[None]:
        start = self.time
        yield
        self._weak_labels.append(WeakLabel(start, self.time + 0.8, (), actions))

    def clip(self) -> Clip:
        angles = PchipInterpolator(self._times, self._keys)(np.arange(0, self.time, 1 / RATE))
        joints = _grounded(_forward_kinematics(angles), angles[:, _TRUNK.index("seat")] / 100)
        return Clip(joints, tuple(self._spans), weak_labels=tuple(self._weak_labels))

    def _add(self, seconds: float, key: Floats) -> None:
        self.time += max(seconds, 0.02) if self._keys else 0
        self._times.append(self.time)
        self._keys.append(key)


def _forward_kinematics(angles: Floats) -> Floats:
    pitch, tilt, roll, spine, _ = angles[:, :5].T
    pelvis = rotation(Z, tilt) @ rotation(X, pitch) @ rotation(Y, roll)
    chest = pelvis @ rotation(X, spine)
    joints = np.empty((len(angles), skeleton.JOINT_COUNT, 3), np.float32)
    neck = (pelvis[..., 1] * 0.3 + chest[..., 1] * 0.7) * skeleton.TORSO
    joints[:, 0] = neck + chest @ (0, 0.22, 0.05)
    for side, out in enumerate((1, -1)):
        hip, straddle, knee, arm, spread, elbow = angles[:, 5 + side :: 2].T
        thigh = pelvis @ rotation(X, -hip) @ rotation(Z, out * straddle)
        upper_arm = chest @ rotation(X, -arm) @ rotation(Z, out * spread)
        shin, forearm = thigh @ rotation(X, np.abs(knee)), upper_arm @ rotation(X, -np.abs(elbow))
        shoulder = neck + chest[..., 0] * out * skeleton.SHOULDER_WIDTH / 2
        arm_chain = [shoulder, -upper_arm[..., 1] * skeleton.UPPER_ARM, -forearm[..., 1] * skeleton.FOREARM]
        hip_joint = pelvis[..., 0] * out * skeleton.HIP_WIDTH / 2
        leg_chain = [hip_joint, -thigh[..., 1] * skeleton.THIGH, -shin[..., 1] * skeleton.SHIN]
        joints[:, 1 + side :: 2] = np.concatenate([np.cumsum(arm_chain, 0), np.cumsum(leg_chain, 0)]).swapaxes(0, 1)
    return joints


def _grounded(joints: Floats, seat: Floats) -> Floats:
    clearance = joints[:, _BEARING, 1] - _RADII[_BEARING]
    lowest = clearance.min(1, keepdims=True)
    contact = np.exp((lowest - clearance) / 0.04)
    slide = (np.diff(joints[:, _BEARING], axis=0, prepend=joints[:1, _BEARING]) * contact[..., None]).sum(1)
    offset = -np.cumsum(slide / contact.sum(1, keepdims=True), 0)
    offset[:, 1] = gaussian_filter1d(np.maximum(-lowest[:, 0], seat), 1, mode="nearest")
    placed = joints + offset[:, None]
    placed[..., 1] = np.maximum(placed[..., 1], _RADII - 0.02)  # the floor stops the arms
    return np.asarray(placed, np.float32)


def _lying(rig: FloorRig, way: str) -> Angles:
    """On the "back", the "front" or the "side"."""
    if way == "side":
        hip = rig.between(5, 70)
        arms: Angles = {"arm": rig.between(20, 130), "elbow": rig.between(10, 100)}
        return {"tilt": 88, "pitch": rig.between(-25, 35), "hip": hip, "knee": hip * rig.between(0.8, 1.8)} | arms
    arms = {"spread": (rig.between(5, 150), rig.between(5, 100)), "elbow": rig.between(0, 70)}
    if rig.chance(0.3):  # rolled onto one side
        legs: Angles = {"hip": rig.between(5, 60), "knee": rig.between(5, 90), "arm": rig.between(20, 110)}
        return {"pitch": -89 if way == "back" else 89, "roll": rig.between(70, 95), "elbow": 50} | legs
    if way == "front":
        return {"pitch": 89, "knee": rig.between(0, 25), "straddle": rig.between(0, 12)} | arms
    left, right = rig.rng.uniform(0, 60) * (rig.rng.random(2) < 0.45)
    return {"pitch": -89, "hip": (left, right), "knee": (2.1 * left, 2.1 * right), "straddle": 6, **arms}


def _way(rig: FloorRig) -> str:
    return str(rig.rng.choice(["back", "front", "side"], p=[0.4, 0.35, 0.25]))


def _stages(rig: FloorRig, way: str) -> list[Angles]:
    """The poses that someone passes between standing and lying."""
    low = (_CROUCHING, _ON_ONE_KNEE, _KNEELING)[rig.rng.integers(3)]
    if way == "back":
        hands_down = [_ON_ALL_FOURS | {"pitch": 55, "hip": 110, "knee": 140, "tilt": 25}] * rig.chance(0.3)
        return [_STOOPING, _CROUCHING if rig.chance(0.6) else low, *hands_down, _ON_THE_FLOOR, _ON_THE_ELBOWS]
    if way == "front":
        return [_STOOPING, low, _ON_ALL_FOURS, {"pitch": 72, "hip": 20, "knee": 40, "arm": 50, "elbow": 70}]
    on_the_hip: Angles = {"tilt": 45, "pitch": 15, "hip": 80, "knee": 120, "spread": 45, "arm": 20}
    return [_STOOPING, low, on_the_hip]


def _pass_through(rig: FloorRig, poses: list[Angles], seconds: float) -> None:
    for pose, share in zip(poses, rig.rng.dirichlet(np.full(len(poses), 10)), strict=True):
        rig.move(seconds * share, pose)


def _lie_and_rise(rig: FloorRig, way: str, bed: bool = False) -> None:
    rig.hold(0.6, 1.2)
    rig.hold(0.3, 1.5, spread=5)
    if rig.chance(0.45):
        return
    rising = _stages(rig, way)[::-1]
    if bed:
        rising = [rising[0] | {"seat": 55}, _ON_A_CHAIR | {"seat": 50}, _STOOPING]
    with rig.doing("stand_up", -0.15):
        _pass_through(rig, [*rising, _STANDING], rig.between(1.8, 4.5))
    rig.hold(0.5, 1)


def _open(rig: FloorRig, seated: bool) -> None:
    rig.move(0, _ON_A_CHAIR if seated else _STANDING, 4)
    rig.hold(0.1, 1.2, spread=3)


def fall(rig: FloorRig) -> None:
    """Toppling like a plank or buckling at the knees, from the feet or from a chair, onto the floor or a bed."""
    way, seated = _way(rig), rig.chance(0.2)
    bed = {"seat": rig.between(40, 60)} if not seated and rig.chance(0.15) else {}
    seconds, buckle = rig.between(0.65, 1.9), 1.0 if seated else rig.between(0, 0.5 if bed else 1.3)
    _open(rig, seated)
    lying = _lying(rig, way)
    with rig.doing("fall", 0.1):
        for share, time in ((0.2, 0.45), (0.55, 0.3)):  # gravity makes the first part the slowest
            lean = {"back": -share * (90 - 45 * buckle), "front": share * 100, "side": 15 * buckle}[way]
            bend = 85 if seated else buckle * (25 + 140 * share)
            legs: Angles = {"knee": bend, "hip": bend * 0.75 + (lean if way == "front" else 0) * min(buckle, 1) * 0.5}
            arms: Angles = {"arm": rig.between(-30, 100), "spread": rig.between(5, 60), "elbow": 35}
            trunk: Angles = {"pitch": lean, "tilt": share * (88 if way == "side" else rig.between(-30, 30))}
            rig.move(seconds * time, trunk | legs | arms | {"spine": 20 * buckle}, 9)
        if buckle > 0.6 and rig.chance(0.7):  # the fall is broken on the way
            rig.move(seconds * 0.15, _stages(rig, way)[-2 if way != "side" else -1], 10)
        rig.move(seconds * 0.25, lying | bed, 4)
    if way == "back" and rig.chance(0.4):  # the legs fly up
        rig.move(0.25, lying | bed | {"hip": rig.between(30, 90), "knee": 60})
    rig.move(rig.between(0.3, 0.8), lying | bed, 4)
    _lie_and_rise(rig, way, bool(bed))


def collapse(rig: FloorRig) -> None:
    """A fall that is broken by the knees, the seat or the hands: the poses of lying down, in far less time."""
    way, seated = _way(rig), rig.chance(0.15)
    _open(rig, seated)
    stages = [pose for pose in _stages(rig, way)[1:] if rig.chance(0.75)]
    with rig.doing("fall", 0.1):
        rig.move(rig.between(0.2, 0.5), _STOOPING | {"pitch": rig.between(0, 35), "arm": rig.between(0, 90)}, 10)
        _pass_through(rig, [*stages, _lying(rig, way)], rig.between(0.6, 1.5))
    _lie_and_rise(rig, way)


def lie_down(rig: FloorRig) -> None:
    """On purpose: slowly and by stages, on the floor or on a bed."""
    way, bed = _way(rig), rig.chance(0.25)
    stages, seated = _stages(rig, way), bed and rig.chance(0.6)
    poses = [*stages, _lying(rig, way)]
    if bed:
        height = {"seat": rig.between(48, 62)}
        poses = [_STOOPING, _ON_A_CHAIR | height] * (not seated) + [pose | height for pose in poses[-2:]]
    _open(rig, seated)
    with rig.doing("lie_down", -0.2):
        if way == "back" and not bed and rig.chance(0.6):  # they sit, and then roll back in one movement
            _pass_through(rig, stages[:-1], rig.between(1.6, 3.2))
            rig.hold(0, 1, spread=5)
            rig.move(rig.between(0.9, 2), poses[-1])
        else:
            _pass_through(rig, poses, rig.between(1.8, 3.5) if seated else rig.between(2.7, 6))
    _lie_and_rise(rig, way, bed)


def _plank(depth: float, kneeling: bool, flare: float, sag: float) -> Angles:
    """`depth` runs from 0, with straight arms, to 1, with the chest on the floor. The hands stay where they are."""
    height = 0.57 - 0.4 * depth
    pitch = np.degrees(np.arccos((height - 0.04) / (0.96 if kneeling else 1.35)))
    bend = np.degrees(np.arccos(height / 0.59))
    arms: Angles = {"arm": pitch - bend * (1 - flare), "spread": 8 + bend * flare, "elbow": bend * (2 - flare)}
    return {"pitch": pitch + 0.6 * sag, "hip": sag, "knee": 65 * kneeling} | arms


def push_up(rig: FloorRig) -> None:
    kneeling, flare, sag = rig.chance(0.2), rig.between(0, 0.7), rig.rng.normal(3, 10)
    top, seconds = _plank(0, kneeling, flare, sag), rig.log_between(0.35, 1.7)
    if rig.chance(0.25):
        _open(rig, False)
        with rig.tolerating("lie_down"):
            _pass_through(rig, [_STOOPING, _CROUCHING, _ON_ALL_FOURS, top], rig.between(2, 3.5))
    rig.move(0.1, top, 2)
    rig.hold(0, 0.8)
    for _ in range(rig.rng.integers(1, int(2 + 2.5 / seconds))):
        with rig.doing("push_up", -0.35 * seconds):
            rig.move(seconds, _plank(rig.between(0.45, 1), kneeling, flare, sag + rig.rng.normal(0, 5)), 2)
            rig.hold(0, 0.15 if rig.chance(0.8) else 1.5)
            rig.move(seconds * rig.between(0.7, 1.2), top, 2)
        rig.hold(0, 0.6 * rig.chance(0.5))
    rig.hold(0.1, 0.8)
    if rig.chance(0.25):
        with rig.doing("stand_up", -0.15):
            _pass_through(rig, [_ON_ALL_FOURS, _ON_ONE_KNEE, _STOOPING, _STANDING], rig.between(1.8, 3.5))
        rig.hold(0.5, 1)


def sit_on_floor(rig: FloorRig) -> None:
    _open(rig, False)
    crossed: Angles = {"spine": 15, "hip": 128, "straddle": 32, "knee": 115, "arm": 25, "elbow": 40}
    with rig.doing("sit_down", 0.6):
        poses = [_STOOPING, _CROUCHING, _ON_THE_FLOOR if rig.chance(0.6) else crossed]
        _pass_through(rig, poses, rig.between(1.8, 3.2))
    rig.hold(1.5, 3, spread=4)
    with rig.doing("stand_up", -0.15):
        _pass_through(rig, [_CROUCHING, _STOOPING, _STANDING], rig.between(1.4, 3))
    rig.hold(0.5, 1)


def stay_on_floor(rig: FloorRig) -> None:
    """Stirring while lying, leg raises, crunches, a plank, kneeling."""
    lying, seconds = _lying(rig, _way(rig)), rig.between(0.6, 1.6)
    supine: Angles = {"pitch": -89, "hip": 50, "knee": 105, "arm": 60, "elbow": 120}
    plank = _plank(0, False, 0, 5)
    poses = (
        (lying, lying),
        (lying, lying | {"roll": rig.between(-80, 80)}),
        (supine, supine | {"pitch": -75, "hip": 64, "spine": 30}),
        (supine, supine | {"hip": 85, "knee": 10}),
        (plank, plank),
        (plank, plank | {"hip": (70, 5), "knee": (100, 0)}),
        (_ON_ALL_FOURS, _ON_ALL_FOURS | {"hip": (85, 0), "knee": (97, 10)}),
        (_KNEELING, _KNEELING | {"pitch": 35, "hip": 90, "knee": 145}),
    )[rig.rng.integers(8)]
    for index in range(rig.rng.integers(3, 7)):
        rig.move(seconds, poses[index % 2], 4)
        rig.hold(0, 0.5)


FLOOR_SCENES: tuple[Callable[[FloorRig], None], ...] = (
    *(fall,) * 4,
    *(collapse,) * 2,
    *(lie_down,) * 3,
    *(push_up,) * 4,
    sit_on_floor,
    *(stay_on_floor,) * 2,
)
