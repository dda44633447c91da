"""Other performances of a clip, and other bodies to perform it."""

from dataclasses import replace

import numpy as np
from scipy.signal import lfilter

from actspot.core.arrays import Floats
from actspot.core.skeleton import (
    ANKLES,
    ELBOWS,
    FOREARM,
    HIPS,
    SHIN,
    SHOULDER_WIDTH,
    SHOULDERS,
    THIGH,
    TORSO,
    UPPER_ARM,
    WRISTS,
)
from actspot.simulation.geometry import X, Y, Z, rotation, sample, smoothstep
from actspot.training.motion import FLIP, LIMBS, RATE, Clip, Span

# Torso, hips, shoulders, head and the limbs, in metres.
_AVERAGE_LENGTHS = np.array([TORSO, 0.2, SHOULDER_WIDTH, 0.24, UPPER_ARM, FOREARM, THIGH, SHIN])
_CHILDREN = 0.15  # the share of bodies with a child's proportions


def drift(rng: np.random.Generator, shape: tuple[int, ...], ticks: float) -> Floats:
    """Noise of unit size that forgets its past in about so many ticks, along the first axis."""
    keep = np.exp(-1 / ticks)
    noise = rng.standard_normal(shape, np.float32)
    noise[1:] *= np.sqrt(1 - keep**2)
    return np.asarray(lfilter(np.ones(1, np.float32), np.array([1, -keep], np.float32), noise, axis=0))


def varied(clip: Clip, rng: np.random.Generator, resting: Floats | None = None) -> Clip:
    """The same action with other timing and other aim, and with the arms starting as in the pose `resting`."""
    clip = _retimed(clip, rng)
    joints, in_space = clip.joints, float(clip.visible is None)
    few = bool(clip.weak_labels and clip.source)  # so few people did these that they are varied more
    if few and in_space:
        pose = joints - joints[:, ANKLES].mean(1, keepdims=True)
        joints += (pose - np.median(pose, 0)) * np.float32(rng.uniform(-0.22, 0.15))
    size, shift = np.zeros(3), np.zeros((2, 3))
    if few:
        size = np.exp(rng.normal(-0.02, 0.16) + rng.normal(0, 0.12, 3)) - 1
        shift = rng.normal(0, (0.04, 0.025, 0.03 * in_space)) * [[0.6], [1]]
    for shoulder in SHOULDERS:
        arm = [shoulder + 2, shoulder + 4]
        offsets = joints[:, arm] - joints[:, [shoulder]]
        rest = offsets[[int(offsets[:, 1, 1].argmin()) if few else 0]]
        active = smoothstep(np.linalg.norm(offsets[:, 1:] - rest[:, 1:], axis=2, keepdims=True) / 0.5)
        pitch, yaw, roll = rng.normal(0, (9 * in_space, 7 * in_space, 6))
        aim = rotation(X, pitch) @ rotation(Y, yaw) @ rotation(Z, roll)
        usual = (offsets * active).sum(0) / (active.sum() + 1e-3)
        aimed = (usual + (offsets - usual) * rng.uniform(0.8, 1.15) * rng.uniform(0.85, 1.12, 3)) @ aim
        aimed += rng.normal(0, 0.025, (2, 3))
        aimed += (offsets - usual) * size + shift * (FLIP if shoulder == SHOULDERS[0] else 1)
        moved = offsets + (aimed - offsets) * active
        if resting is not None:
            moved += (resting[arm] - resting[shoulder] - offsets[0]) * (1 - active)
        joints[:, arm] = joints[:, [shoulder]] + moved
    return replace(clip, joints=joints @ rotation(Y, rng.normal(0, 7 * in_space)))


def _retimed(clip: Clip, rng: np.random.Generator) -> Clip:
    stretch = np.exp(rng.normal(0.02, 0.21 if clip.source else 0.07))
    phase = np.linspace(0, 1, max(round(len(clip.joints) * stretch), 2))
    warp = sum(rng.normal(0, 0.035) / order * np.sin(order * np.pi * phase) for order in (1, 2, 3))
    source = np.maximum.accumulate(phase + warp * min(1, 2.5 / clip.duration)) * (len(clip.joints) - 1)
    times = np.arange(len(source)) / RATE

    def retimed(time: float) -> float:
        return float(np.interp(time * RATE, source, times)) + max(time - clip.duration, 0)

    return replace(
        clip,
        joints=sample(clip.joints, source),
        spans=tuple(Span(span.action, *map(retimed, span[1:])) for span in clip.spans),
        weak_labels=tuple(w._replace(start=retimed(w.start), end=retimed(w.end)) for w in clip.weak_labels),
        visible=None
        if clip.visible is None
        else clip.visible[source.round().astype(int).clip(0, len(clip.joints) - 1)],
    )


def fidgeting(joints: Floats, rng: np.random.Generator) -> Floats:
    """Half of all people sway, twist and let their arms wander meanwhile, and children a great deal."""
    if rng.random() < 0.5:
        return joints
    vigour, pelvis = rng.random() ** 1.5, joints[:, HIPS].mean(1, keepdims=True)
    lean, twist, tilt = (drift(rng, (len(joints) // 4 + 2, 3), 6) * vigour * (5, 13, 4)).T
    between = np.arange(len(joints)) / 4
    turn = sample(rotation(X, lean) @ rotation(Y, twist) @ rotation(Z, tilt), between)
    moved = joints.copy()
    moved[:, : HIPS[0]] = pelvis + (joints[:, : HIPS[0]] - pelvis) @ turn
    wander = sample(drift(rng, (len(lean), 2, 3), 5) * vigour * 0.045, between)
    moved[:, WRISTS] += wander
    moved[:, ELBOWS] += wander / 2
    return moved


def other_body(joints: Floats, rng: np.random.Generator) -> Floats:
    """The same motion with other proportions. A child's legs are shorter, and its head is larger."""
    youth = rng.uniform(0.4, 1) * (rng.random() < _CHILDREN)
    usual = youth * np.array([0, 0, 0, 0.15, -0.05, -0.05, -0.13, -0.13])
    return _rescaled(joints, np.exp(rng.normal(usual, (0.08, 0.13, 0.1, 0.15, 0.08, 0.08, 0.08, 0.08))))


def any_skeleton(joints: Floats, rng: np.random.Generator) -> Floats:
    """With proportions that owe nothing to the clip's. Each tracker puts the hips elsewhere, which would tell a
    network the data set, and let it judge each set by its own few people."""
    some = joints[:: max(len(joints) // 5, 1)]
    pelvis, neck = some[:, HIPS].mean(1), some[:, SHOULDERS].mean(1)
    bones = [neck - pelvis, some[:, 7] - some[:, 8], some[:, 1] - some[:, 2], some[:, 0] - neck]
    bones += [some[:, child] - some[:, parent] for parent, child in LIMBS[::2]]
    lengths = np.maximum(np.median(np.linalg.norm(bones, axis=-1), 1), 0.05)
    hip_height = rng.uniform(-0.2, 0.2) * np.array([-1, 0, 0, 0, 0, 0, 1, 0])
    spread = rng.normal(hip_height, (0.05, 0.17, 0.08, 0.14, 0.06, 0.06, 0.06, 0.06))
    return _rescaled(joints, _AVERAGE_LENGTHS * np.exp(spread) / lengths)


def _rescaled(joints: Floats, factors: Floats) -> Floats:
    torso, hips, shoulders, head, *limbs = factors
    pelvis, neck = joints[:, HIPS].mean(1, keepdims=True), joints[:, SHOULDERS].mean(1, keepdims=True)
    body = np.empty(joints.shape, np.float32)
    new_neck = pelvis + (neck - pelvis) * torso
    body[:, HIPS] = pelvis + (joints[:, HIPS] - pelvis) * hips
    body[:, SHOULDERS] = new_neck + (joints[:, SHOULDERS] - neck) * shoulders
    body[:, :1] = new_neck + (joints[:, :1] - neck) * head
    for (parent, child), scale in zip(LIMBS, np.repeat(limbs, 2), strict=True):
        body[:, child] = body[:, parent] + (joints[:, child] - joints[:, parent]) * scale
    body[..., 1] += (joints[:, ANKLES, 1] - body[:, ANKLES, 1]).mean(1, keepdims=True)  # the feet stay on the floor
    return body


def prolonged(clip: Clip, repeats: int) -> Clip:
    """A longer bout: its middle is played backwards and forwards again."""
    span = clip.spans[0]
    first, last = (round((span.start + share * (span.end - span.start)) * RATE) for share in (0.3, 0.7))
    there_and_back = [*range(last, first, -1), *range(first, last)] * repeats
    frames = [*range(last), *there_and_back, *range(last, len(clip.joints))]
    longer = span._replace(end=span.end + len(there_and_back) / RATE)
    return replace(clip, joints=clip.joints[frames], spans=(longer,))
