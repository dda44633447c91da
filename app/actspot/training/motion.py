"""Labelled skeleton motion in room axes, on the average body."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from actspot.core import skeleton
from actspot.core.arrays import Floats
from actspot.core.skeleton import ANKLES, HIPS, OTHER_SIDE, SHOULDERS, WRISTS
from actspot.simulation.geometry import X, Y, Z, rotation
from actspot.training.catalogue import Catalogue

RATE = 30  # frames a second of every clip
LIMBS = ((1, 3), (2, 4), (3, 5), (4, 6), (7, 9), (8, 10), (9, 11), (10, 12))  # parents before children
_LIMB_LENGTHS = np.repeat([skeleton.UPPER_ARM, skeleton.FOREARM, skeleton.THIGH, skeleton.SHIN], 2)
FLIP = np.array([-1, 1, 1], np.float32)


class Span(NamedTuple):
    """One true event, in seconds. From `ready` on, enough of it has been seen to name it."""

    action: str
    start: float
    end: float
    ready: float

    def moved(self, offset: float, stretch: float = 1.0) -> "Span":
        return Span(self.action, *(offset + stretch * time for time in self[1:]))


class WeakLabel(NamedTuple):
    """A stretch whose events have no times: one of `right` happens in it, if any is named, and `tolerated` ones may."""

    start: float
    end: float
    right: tuple[str, ...] = ()
    tolerated: tuple[str, ...] = ()

    def moved(self, offset: float, stretch: float = 1.0) -> "WeakLabel":
        return self._replace(start=offset + stretch * self.start, end=offset + stretch * self.end)

    def mirrored(self, catalogue: Catalogue) -> "WeakLabel":
        right, tolerated = (tuple(map(catalogue.mirrored, names)) for names in (self.right, self.tolerated))
        return self._replace(right=right, tolerated=tolerated)


@dataclass(frozen=True)
class Clip:
    """One person's motion at `RATE`, with its labels. Whatever they do not cover is no action."""

    joints: Floats  # (T, 13, 3), metres
    spans: tuple[Span, ...] = ()
    source: str = ""  # the data set; empty for authored motion
    name: str = ""  # of the recording
    subject: int = 0
    arms_only: bool = False  # the legs take no part, so it can be done seated
    weak_labels: tuple[WeakLabel, ...] = ()
    posture: str = ""  # throughout, where the data set tells it
    visible: NDArray[np.bool_] | None = None  # (T, 13), of poses that were measured in an image and so have z = 0

    @property
    def action(self) -> str | None:
        return self.spans[0].action if self.spans else None

    @property
    def duration(self) -> float:
        return len(self.joints) / RATE

    def mirrored(self, catalogue: Catalogue) -> "Clip":
        spans = tuple(span._replace(action=catalogue.mirrored(span.action)) for span in self.spans)
        weak_labels = tuple(label.mirrored(catalogue) for label in self.weak_labels)
        joints, visible = self.joints[:, OTHER_SIDE] * FLIP, self._visible_at(np.s_[:, OTHER_SIDE])
        return replace(self, joints=joints, spans=spans, weak_labels=weak_labels, visible=visible)

    def cut(self, start: float, end: float) -> "Clip":
        """This stretch, with the events that lie in it."""
        first = max(round(start * RATE), 0)
        spans = tuple(span.moved(-first / RATE) for span in self.spans if start <= (span.start + span.end) / 2 < end)
        weak_labels = tuple(label.moved(-first / RATE) for label in self.weak_labels)
        frames = slice(first, round(end * RATE) + 1)
        joints, visible = self.joints[frames], self._visible_at(frames)
        return replace(self, joints=joints, spans=spans, weak_labels=weak_labels, visible=visible)

    def _visible_at(self, index: Any) -> NDArray[np.bool_] | None:
        return None if self.visible is None else self.visible[index]


def recorded_span(action: str, start: float, end: float, catalogue: Catalogue) -> Span:
    """Recorded actions end with a return to rest, by which time they are plain."""
    if catalogue[action].cyclic:
        return Span(action, start, end, start + min(1.2, 0.8 * (end - start)))
    return Span(action, start, end, end + (catalogue[action].wait or -catalogue[action].lead * (end - start)))


def moving_time(joints: Floats) -> tuple[float, float]:
    """When the motion in a trimmed clip starts and ends."""
    steps = np.diff(gaussian_filter1d(joints, 2, axis=0, mode="nearest"), axis=0)
    speed = np.linalg.norm(steps, axis=-1).max(1)
    moving = np.flatnonzero(speed > 0.22 * np.percentile(speed, 90))
    return (moving[0] / RATE, (moving[-1] + 1) / RATE) if len(moving) else (0.0, len(joints) / RATE)


def after_t_pose(joints: Floats) -> int:
    """The first row in which a hand has come down from the T-pose, with which a recording may begin."""
    spread = np.abs(joints[:, WRISTS, 0] - joints[:, SHOULDERS, 0])
    return int((spread.min(1) < 0.2).argmax())


def heading(joints: Floats) -> Floats:
    """Degrees by which the body is turned from facing the viewer."""
    across = joints[..., 1, :] - joints[..., 2, :] + joints[..., 7, :] - joints[..., 8, :]
    return np.asarray(np.degrees(np.arctan2(-across[..., 2], across[..., 0])), np.float32)


def levelling(joints: Floats) -> Floats:
    """The matrix that undoes a camera's tilt, on the grounds that people stand upright when at their tallest."""
    spines = joints[:, SHOULDERS].mean(1) - joints[:, ANKLES].mean(1)
    heights = np.linalg.norm(spines, axis=1)
    x, y, z = np.median(spines[heights >= np.percentile(heights, 70)], 0)
    return np.asarray(rotation(X, np.degrees(np.arctan2(z, y))) @ rotation(Z, -np.degrees(np.arctan2(x, y))))


def levelled(clip: Clip) -> Clip:
    return replace(clip, joints=clip.joints @ levelling(clip.joints))


def on_average_body(joints: Floats) -> Floats:
    """The same motion with average proportions, starting over the origin with the feet on the floor."""
    pelvis, neck = joints[:, HIPS].mean(1, keepdims=True), joints[:, SHOULDERS].mean(1, keepdims=True)

    def factor(bone: Floats, length: float) -> float:
        return length / max(float(np.median(np.linalg.norm(bone, axis=-1))), 0.02)

    limbs = [factor(joints[:, c] - joints[:, p], length) for (p, c), length in zip(LIMBS, _LIMB_LENGTHS, strict=True)]
    body = np.empty_like(joints)
    root = (pelvis - pelvis[0]) * np.mean(limbs[4:])
    new_neck = root + (neck - pelvis) * factor(neck - pelvis, skeleton.TORSO)
    hips, shoulders, head = joints[:, HIPS] - pelvis, joints[:, SHOULDERS] - neck, joints[:, :1] - neck
    body[:, HIPS] = root + hips * factor(hips, skeleton.HIP_WIDTH / 2)
    body[:, SHOULDERS] = new_neck + shoulders * factor(shoulders, skeleton.SHOULDER_WIDTH / 2)
    body[:, :1] = new_neck + head * factor(head, 0.23)
    for (parent, child), scale in zip(LIMBS, limbs, strict=True):
        body[:, child] = body[:, parent] + (joints[:, child] - joints[:, parent]) * scale
    body[..., 1] += skeleton.ANKLE_HEIGHT - np.median(body[:, ANKLES, 1].min(1))
    return body


def facing_front(joints: Floats) -> Floats:
    """Turned so that the clip starts facing the viewer."""
    return np.asarray(joints @ rotation(Y, heading(joints[:3].mean(0))), np.float32)
