"""Lets one pose tracker take over from another in the middle of a recording, so that its stretches can run at once.

A tracker that has just started does not know whom it has missed, who is a picture, or who has only been keeping
still. So it takes over only once it has seen, for some ticks in a row, just what the running one sees.
"""

import zlib
from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np

from actspot.core.arrays import Floats
from actspot.core.records import Color
from actspot.tracking.pose.clothing import relit
from actspot.tracking.pose.geometry import pixels_per_metre
from actspot.tracking.pose.tracker import PoseTracker, TrackedPose

AGREED_TICKS = 8
_AGREED_EMPTY_TICKS = 30  # the opening search must have run its course, or it might yet take a picture for a person
_MEAN_GAP, _MAX_GAP = 0.04, 0.12  # metres between the two trackers' joints


class PoseReport(NamedTuple):
    """All that a pose tracker says at one tick."""

    poses: Mapping[int, TrackedPose]
    tracks: set[int]
    settled: bool
    light: Floats
    image_checksum: int  # of a few pixels, in case a seek has gone astray

    @classmethod
    def of(cls, tracker: PoseTracker, image: Color, max_people: int) -> "PoseReport":
        poses = tracker.update(image, max_people)
        sample = image[:: image.shape[0] // 16 + 1, :: image.shape[1] // 16 + 1]
        return cls(poses, tracker.tracks, tracker.is_settled, tracker.light, zlib.crc32(sample.tobytes()))


class TrackerHandover:
    """Makes successive trackers' reports read as one tracker's: its track numbers, its scene and its light."""

    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}  # ours, by the present tracker's
        self._unused = count(1)
        self._light: Floats | None = None  # to add to the present tracker's
        self._scene: tuple[float, Floats] | None = None  # the scale and offset from its scene to ours
        self._agreed_ticks = 0

    def continued(self, report: PoseReport) -> PoseReport:
        """Call it for each of the present tracker's reports."""
        for number in sorted({*report.tracks, *report.poses} - self._numbers.keys()):
            self._numbers[number] = next(self._unused)
        if not report.tracks:  # the tracker starts a new scene too
            self._scene = None
        return report._replace(
            poses={self._numbers[number]: self._continued_pose(pose) for number, pose in report.poses.items()},
            tracks={self._numbers[number] for number in report.tracks},
            light=report.light if self._light is None else report.light + self._light,
        )

    def offer(self, continued: PoseReport, successor: PoseReport | None) -> bool:
        """Whether the successor, whose report of the same image this is, takes over from the next tick on."""
        numbers = _agreement(continued, successor) if successor else None
        self._agreed_ticks = 0 if numbers is None else self._agreed_ticks + 1
        if not successor or numbers is None or self._agreed_ticks < (AGREED_TICKS if numbers else _AGREED_EMPTY_TICKS):
            return False
        self._numbers, self._agreed_ticks, self._scene = numbers, 0, None
        light = continued.light - successor.light
        self._light = light if light.any() else None
        for theirs, ours in list(numbers.items())[:1]:
            (scale, offset), (their_scale, their_offset) = map(_scene, (continued.poses[ours], successor.poses[theirs]))
            if np.any(continued.poses[ours].camera_shift) or np.any(successor.poses[theirs].camera_shift):
                self._scene = scale / their_scale, offset - their_offset * (scale / their_scale)
        return True

    def withdraw(self) -> None:
        """That successor will not take over."""
        self._agreed_ticks = 0

    def _continued_pose(self, pose: TrackedPose) -> TrackedPose:
        if self._scene:
            pose = replace(pose, camera_shift=pose.pixels - (pose.in_scene * self._scene[0] + self._scene[1]))
        if self._light is not None and pose.clothing is not None:
            pose = replace(pose, clothing=relit(pose.clothing, self._light))
        return pose


def _agreement(running: PoseReport, successor: PoseReport) -> dict[int, int] | None:
    """The running tracker's number for each of the successor's, if they see the same."""
    if not (running.settled and successor.settled) or running.image_checksum != successor.image_checksum:
        return None
    pairs = [
        (theirs, ours)
        for theirs, pose in successor.poses.items()
        for ours, known in running.poses.items()
        if _is_same(known, pose)
    ]
    one_to_one = len(pairs) == len(dict(pairs)) == len(set(dict(pairs).values()))
    return dict(pairs) if one_to_one and len(pairs) == len(running.poses) == len(successor.poses) else None


def _is_same(one: TrackedPose, other: TrackedPose) -> bool:
    gaps = np.linalg.norm(one.pixels - other.pixels, axis=1)[one.visible & other.visible] / pixels_per_metre(one)
    return bool(len(gaps) and gaps.mean() < _MEAN_GAP and gaps.max() < _MAX_GAP)


def _scene(pose: TrackedPose) -> tuple[float, Floats]:
    """The scale and offset from the image to the scene."""
    scale = float(np.ptp(pose.in_scene, axis=0).sum() / np.ptp(pose.pixels, axis=0).sum())
    return scale, (pose.in_scene - pose.pixels * scale).mean(0)
