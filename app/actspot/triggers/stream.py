"""The body as numbers: each person at every measurement, in plain values."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from actspot.core.arrays import Floats
from actspot.core.records import Box, FrameResult, Message, Person, Pose
from actspot.core.skeleton import HIPS, JOINTS


class Joint(NamedTuple):
    """A joint in the picture, as fractions of its width and height. One that is not `visible` is a guess."""

    x: float
    y: float
    visible: bool


@dataclass(frozen=True)
class TrackedBody:
    """One person at one measurement. Metres are from the camera: x to the picture's right, y up, z away."""

    slot: int  # the lowest number from 1 that was free when they entered; theirs until they leave
    person: int
    attended: bool  # False outside the zone, or behind the nearest person
    box: Box
    joints: dict[str, Joint]
    metres: dict[str, tuple[float, float, float]] | None  # this and the next two need depth
    floor: tuple[float, float] | None  # x and z of the point below the hips
    distance: float | None
    posture: str | None
    action: str | None  # what they are doing, or have just done
    scores: dict[str, float]  # by action, 0 to 1


@dataclass(frozen=True)
class Measurement:
    """Everyone in view at one moment, in the order of their slots, and the messages of that moment."""

    time: float
    people: tuple[TrackedBody, ...]
    messages: tuple[Message, ...]
    actions: tuple[str, ...]  # all that the model has


class BodyStream:
    """Turns results whose messages pair into measurements, and keeps each person's slot."""

    def __init__(self) -> None:
        self._slots: dict[int, int] = {}

    def measure(self, result: FrameResult, actions: Sequence[str]) -> Measurement | None:
        """None for a frame between measurements."""
        if not (result.fresh or result.messages):
            return None
        for message in result.messages:
            if message.kind == "entered":
                self._slots[message.person] = next(slot for slot in count(1) if slot not in self._slots.values())
            elif message.kind == "left":
                del self._slots[message.person]
        people = (_tracked(p, self._slots[p.id], actions) for p in result.people if p.id in self._slots)
        ordered = tuple(sorted(people, key=lambda body: body.slot))
        return Measurement(result.frame.time, ordered, result.messages, tuple(actions))


def _tracked(person: Person, slot: int, actions: Sequence[str]) -> TrackedBody:
    joints, metres, floor = {}, None, None
    if pose := person.pose or _depth_pose_in_box(person):
        rows = zip(JOINTS, pose.points.tolist(), pose.visible.tolist(), strict=True)
        joints = {name: Joint(x, y, visible) for name, (x, y), visible in rows}
    if person.body and person.body.depth:
        points = person.body.depth[0] * (1, 1, -1)
        metres = {name: (x, y, z) for name, (x, y, z) in zip(JOINTS, points.tolist(), strict=True)}
        floor = float(points[HIPS, 0].mean()), float(points[HIPS, 2].mean())
    scores = dict(zip(actions, person.scores.tolist(), strict=False))
    return TrackedBody(
        slot=slot,
        person=person.id,
        attended=person.attended,
        box=person.box,
        joints=joints,
        metres=metres,
        floor=floor,
        distance=person.distance,
        posture=person.posture,
        action=person.action,
        scores=scores,
    )


def _depth_pose_in_box(person: Person) -> Pose | None:
    """The box of someone whom only depth sees is their silhouette's, but in the colour picture if there is one."""
    if person.depth_pose is None or person.silhouette is None or not person.silhouette.any():
        return person.depth_pose
    cells, size = np.argwhere(person.silhouette)[:, ::-1], person.silhouette.shape[::-1]
    low, high, box = cells.min(0) / size, (cells.max(0) + 1) / size, np.reshape(person.box, (2, 2))
    points: Floats = box[0] + (person.depth_pose.points - low) / (high - low) * (box[1] - box[0])
    return Pose(points, person.depth_pose.visible)
