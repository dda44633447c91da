"""The sets of real motion that `importer` wrote as keypoint files, and the map from their labels to actions."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from actspot.core import skeleton
from actspot.core.arrays import Floats
from actspot.core.skeleton import ANKLES, HEAD, HIPS, KNEES, SHOULDERS, WRISTS
from actspot.sources.keypoints.arrays import is_from_inverted_camera
from actspot.training.catalogue import BUILT_IN
from actspot.training.datasets.kinect import found, reading
from actspot.training.motion import RATE, Clip, Span, WeakLabel

FOLDER = "motion"
# The terms of MSRC-12 and HDM05 allow no more than testing.
TRAINING_SETS = ("Kinder-Gator", "KARD", "CAD-60", "UI-PRMD", "ReActIdle", "CMU", "ACCAD", "slide-gestures")
TEST_SETS = ("MSRC-12", "HDM05")
_WALKED = 0.7  # metres: whoever moves so far may be said to walk
_LEAST_STROKE = 0.2  # metres that a hand moves in a gesture


@dataclass(frozen=True)
class LabelRule:
    """What one of a set's labels means in the built-in actions."""

    right: tuple[str, ...]  # any of these is the answer; with none, silence is
    tolerated: tuple[str, ...]  # these count neither way; "*" is all
    posture: str  # throughout the clip, if that is known
    scored: bool  # whether the published figures count it


@dataclass(frozen=True)
class MotionFile:
    """One row of a set's clips.csv."""

    path: Path
    source: str
    subject: int
    label: str

    def read(self) -> tuple[Floats, NDArray[np.bool_]]:
        """The joints, in metres or in a picture, and which are visible."""
        with reading(self.path), np.load(self.path) as arrays:
            joints, visible = arrays["joints"], arrays["visible"]
        return -joints if joints.shape[2] == 2 and is_from_inverted_camera(
            joints[visible[:, HEAD]]
        ) else joints, visible

    def events(self) -> list[tuple[str, float, float]]:
        """The set's own labels with their start and end, if it has times."""
        path = self.path.with_suffix(".csv")
        with reading(path):
            rows = csv.DictReader(path.read_text().splitlines() if path.exists() else [])
            return [(row["action"], float(row["start"]), float(row["end"])) for row in rows]


@cache
def _rules() -> list[dict[str, str]]:
    return list(csv.DictReader((files(__package__) / "motion_labels.csv").read_text().splitlines()))


def label_rule(source: str, label: str) -> LabelRule | None:
    """The first row of the map that matches."""
    row = next((row for row in _rules() if row["set"] == source and fnmatchcase(label, row["label"])), None)
    if row is None:
        return None
    return LabelRule(
        tuple(row["right"].split()), tuple(row["tolerated"].split()), row["posture"], row["scored"] == "yes"
    )


def motion_files(data: Path, source: str) -> Iterator[MotionFile]:
    (index,) = found(data, FOLDER, f"{source}/clips.csv")
    with reading(index):
        for row in csv.DictReader(index.read_text().splitlines()):
            yield MotionFile(index.parent / row["file"], source, int(row["subject"]), row["label"])


def available_files(data: Path, *, test_sets: bool = False) -> Iterator[MotionFile]:
    """Of the training sets, and of those `test_sets` that are there."""
    others = [name for name in TEST_SETS if test_sets and (data / FOLDER / name).is_dir()]
    return (file for source in (*TRAINING_SETS, *others) for file in motion_files(data, source))


def motion_clips(data: Path) -> Iterator[Clip]:
    """Every clip that may be trained on, with its performer's proportions at an average adult's size."""
    for file in available_files(data):
        joints, visible = file.read()
        clip = Clip(joints, (), file.source, file.path.stem, file.subject)
        clip = in_image_plane(replace(clip, visible=visible)) if joints.shape[2] == 2 else _at_average_size(clip)
        rule = label_rule(file.source, file.label)
        if rule is None:
            yield from _with_events(clip, file.events())
        elif "*" not in rule.tolerated:
            yield weakly_labelled(clip, rule)


def in_image_plane(clip: Clip) -> Clip:
    """From positions in an image, with y down, to roughly metres with y up and z = 0."""
    shoulders, hips = clip.joints[:, SHOULDERS], clip.joints[:, HIPS]
    across = np.linalg.norm(shoulders[:, 0] - shoulders[:, 1], axis=1) / skeleton.SHOULDER_WIDTH
    down = np.linalg.norm((shoulders - hips).mean(1), axis=1) / skeleton.TORSO
    flat = (clip.joints - np.median(shoulders, (0, 1))) * (1, -1) / np.median(np.maximum(across, down))
    return replace(clip, joints=np.insert(flat, 2, 0, axis=2).astype(np.float32))


def weakly_labelled(clip: Clip, rule: LabelRule) -> Clip:
    travel = np.ptp(clip.joints[:, HIPS].mean(1)[:, ::2], axis=0).max()
    tolerated = rule.tolerated + ("walk",) * bool(travel > _WALKED)
    label = WeakLabel(0, clip.duration, rule.right, tolerated)
    if rule.right and BUILT_IN[rule.right[0]].held:  # left to itself, a network names it as the hand comes down
        start, end = _hand_up(clip.joints)
        span = Span(rule.right[0], max(start - 0.4, 0), end, min(start + 0.6, end))
        clip, label = replace(clip, spans=(span,)), label._replace(right=())
    return replace(clip, weak_labels=(label,), posture=rule.posture)


def _hand_up(joints: Floats) -> tuple[float, float]:
    height = joints[:, WRISTS, 1].max(1) - joints[:, SHOULDERS, 1].mean(1)
    raised = np.flatnonzero(height > np.percentile(height, 90) - 0.13)
    return raised[0] / RATE, raised[-1] / RATE


def _at_average_size(clip: Clip) -> Clip:
    """Starting over the origin, with the floor at 0. A Kinect's tilt stays."""
    joints = clip.joints
    chain = np.stack([joints[:, pair] for pair in (SHOULDERS, HIPS, KNEES, ANKLES)])
    length = np.median(np.linalg.norm(np.diff(chain, axis=0), axis=-1).sum(0))
    joints = (joints - joints[0, HIPS].mean(0)) * ((skeleton.TORSO + skeleton.THIGH + skeleton.SHIN) / length)
    joints[..., 1] += skeleton.ANKLE_HEIGHT - np.percentile(joints[..., 1].min(1), 30)
    return replace(clip, joints=joints.astype(np.float32))


def _with_events(clip: Clip, events: list[tuple[str, float, float]]) -> Iterator[Clip]:
    """Nothing, if gestures are marked where no hand moves: those labels belong to another recording."""
    spans = tuple(Span(name, start, end, end - 0.1) for name, start, end in events if name in BUILT_IN.names)
    strokes = [np.ptp(clip.cut(span.start, span.end).joints[:, WRISTS], axis=0).max() for span in spans]
    if sum(stroke < _LEAST_STROKE for stroke in strokes) <= len(strokes) / 5:
        unusable = tuple(WeakLabel(start, end, (), BUILT_IN.names) for name, start, end in events if name == "invalid")
        yield replace(clip, spans=spans, weak_labels=unusable)
