"""UTD-MHAD: trimmed clips of depth and skeletons."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from actspot.core.actions import TICK_RATE
from actspot.core.arrays import Floats
from actspot.features.edmm import Images
from actspot.training.catalogue import UTD
from actspot.training.datasets import kinect
from actspot.training.datasets.kinect import DepthClip
from actspot.training.motion import RATE, Clip
from actspot.training.samples import ClipSet, Sample

NAME, SKELETONS = "UTD-MHAD", "Skeleton/a*_skeleton.mat"
_JOINTS = ("head", "neck", "spine", "hip_centre", *kinect.SDK_JOINTS[4:])
_SKELETON_LEAD = 2  # frames: a skeleton fits the depth image that comes this much later


def utd_set(data: Path) -> ClipSet:
    samples = (
        Sample(
            clip.name,
            clip.spans[0].action,
            clip.subject,
            frames=partial(_frames, data, clip.name),
            points=kinect.in_pixels(raw),
            clip=clip,
            surfaces=partial(_surfaces, data, clip),
            silhouettes=partial(_silhouettes, data, clip.name),
        )
        for clip, raw in _skeletons(data)
    )
    return ClipSet(NAME, UTD, tuple(samples), _JOINTS)


def utd_clips(data: Path) -> Iterator[Clip]:
    return (clip for clip, _ in _skeletons(data))


def utd_depth(data: Path, clip: Clip) -> DepthClip:
    return DepthClip(clip, _surfaces(data, clip))


def _skeletons(data: Path) -> Iterator[tuple[Clip, Floats]]:
    for path in kinect.found(data, NAME, SKELETONS):
        action, subject, _ = kinect.numbers(path)
        with kinect.reading(path):
            raw, name = loadmat(path)["d_skel"].transpose(2, 0, 1), path.stem.removesuffix("_skeleton")
            yield kinect.trimmed(kinect.our_joints(raw, _JOINTS), UTD.names[action - 1], UTD, NAME, name, subject), raw


def _frames(data: Path, name: str) -> Images:
    (path,) = kinect.found(data, NAME, f"Depth/{name}_depth.mat")
    with kinect.reading(path):
        return np.ascontiguousarray(loadmat(path)["d_depth"].transpose(2, 0, 1), np.uint16)


def _silhouettes(data: Path, name: str) -> list[Floats]:
    return kinect.silhouettes(_frames(data, name)[:: RATE // TICK_RATE], 0.001)


def _surfaces(data: Path, clip: Clip) -> list[Floats]:
    frames = _frames(data, clip.name)
    order = np.minimum(np.arange(len(clip.joints)) + _SKELETON_LEAD, len(frames) - 1)
    return [kinect.surface(frames[index], 0.001) for index in order]
