"""The recorded movements that the embedding learns from.

MSRC-12, the webcam videos and the even subjects' daily life are left out, because teaching is measured on them.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from actspot.core.actions import TICK_RATE
from actspot.core.arrays import Floats
from actspot.core.skeleton import WRISTS
from actspot.model.takes import KeypointTrack
from actspot.recognition.taught.postures import main_movement, postures
from actspot.training import datasets
from actspot.training.datasets.motion_sets import motion_files
from actspot.training.embedding.pairs import Movement, evenly_paced
from actspot.training.motion import RATE

_DAILY_LIFE = ("CAD-60", "ReActIdle")
_LABELLED, _UNLABELLED = ("Kinder-Gator", "KARD", "UI-PRMD"), (*_DAILY_LIFE, "CMU", "ACCAD")
_MIN_TICKS = 6


def recorded_movements(data: Path, rng: np.random.Generator) -> list[Movement]:
    return [
        Movement(evenly_paced(poses[max(span.start - 1, 0) : span.stop + 1]), label, subject)
        for poses, label, subject in _clips(data, rng)
        if (span := main_movement(poses)) and span.stop - span.start >= _MIN_TICKS
    ]


def _clips(data: Path, rng: np.random.Generator) -> Iterator[tuple[Floats, str, int]]:
    for source in _LABELLED + _UNLABELLED:
        for file in motion_files(data, source):
            poses, subject = _postures(file.read()[0]), file.subject
            if source in _LABELLED:
                yield _without_t_poses(poses), source + file.label, subject
            elif subject % 2 or source not in _DAILY_LIFE:
                for length in rng.integers(TICK_RATE, 4 * TICK_RATE, len(poses) // TICK_RATE):
                    yield poses[rng.integers(max(len(poses) - length, 1)) :][:length], "", subject
    for clip in (*datasets.utd_clips(data), *datasets.msr_clips(data)):
        yield _postures(clip.joints), f"{clip.source}{clip.action}", clip.subject


def _postures(joints: Floats) -> Floats:
    joints = joints[:: RATE // TICK_RATE]
    return postures(KeypointTrack(joints, np.ones(joints.shape[:2], np.bool_)))


def _without_t_poses(poses: Floats) -> Floats:
    """Kinder-Gator's clips often begin or end in one, which is no part of the movement."""
    for _ in range(2):
        lowered = np.flatnonzero(poses[: len(poses) * 2 // 5, WRISTS, 1].max(1) < -0.38)
        if len(lowered) and (np.abs(poses[0, WRISTS, 0]) > 0.35).all():
            poses = poses[lowered[0] + 1 :]
        poses = poses[::-1].copy()
    return poses
