"""MSR Action3D: trimmed clips of depth, as .bin or .mat, and of skeletons, in metres or on the screen."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from actspot.core.arrays import Floats
from actspot.core.errors import ActspotError
from actspot.features.edmm import Images
from actspot.training.catalogue import BUILT_IN, MSR
from actspot.training.datasets import kinect
from actspot.training.motion import RATE, Clip
from actspot.training.samples import ClipSet, Sample

NAME = "MSR-Action3D"
_CLIP = "a[0-2][0-9]_s[01][0-9]_e0[0-9]"
_DEPTH, _IN_METRES, _ON_SCREEN = "sdepth.[bm][ia][nt]", "skeleton3D.txt", "skeleton.txt"
_PAIRS = [(f"left_{part}", f"right_{part}") for part in ("shoulder", "hip", "elbow", "wrist", "hand", "knee", "ankle")]
_JOINTS = (
    *(*_PAIRS[0], "neck", "spine", *_PAIRS[1], "hip_centre"),
    *(name for pair in _PAIRS[2:] for name in pair),
    *("left_foot", "right_foot", "head"),
)
_RATE = 15
_METRES_A_UNIT = 0.00513  # of depth: fitted to the skeletons of subjects 1, 3 and 5
_SCREEN_UNITS_A_METRE = 250
_LOST_WHEN_STOOPING = ("bend", "pick_up_and_throw")
_UNLIKE_THE_BUILT_IN = ("tennis_swing",)


def holds_msr(folder: Path) -> bool:
    return any(_files(folder, kind) for kind in (_DEPTH, _IN_METRES, _ON_SCREEN))


def msr_set(folder: Path) -> ClipSet:
    """Whichever of depth and skeletons are there. A list of the sound clips is obeyed, if there is one."""
    depths, on_screen = _files(folder, _DEPTH), _files(folder, _ON_SCREEN)
    skeletons = on_screen | _files(folder, _IN_METRES)
    sound = {name for path in folder.glob("files_used*.txt") for name in path.read_text().split()}
    samples = []
    for name in sorted(sound or depths | skeletons):
        if lacking := [
            kind for kind, files in (("depth", depths), ("skeleton", skeletons)) if files and name not in files
        ]:
            raise ActspotError(f"{folder} has no {lacking[0]} file for {name}. Copy the data set again.")
        action, subject, _ = kinect.numbers(Path(name))
        sample = Sample(name, MSR.names[action - 1], subject)
        if depths:
            path = depths[name]
            sample = replace(sample, frames=partial(_frames, path), silhouettes=partial(_silhouettes, path))
        if skeletons:
            raw = _skeleton(skeletons[name])
            clip = _clip(raw, skeletons[name])
            surfaces = partial(_surfaces, depths[name]) if depths and clip else None
            # The joint-dynamics paper reads the screen's whole pixels, in which a joint at rest takes no steps.
            pixels = _rows(on_screen[name])[..., :2] if name in on_screen else kinect.in_pixels(raw).round()
            sample = replace(sample, points=pixels, clip=clip, surfaces=surfaces)
        samples.append(sample)
    return ClipSet(NAME, MSR, tuple(samples), _JOINTS)


def msr_clips(data: Path, *, built_in: bool = True) -> Iterator[Clip]:
    """The clips of built-in actions, or else of the others, in which the skeleton was tracked throughout."""
    same = set(BUILT_IN.names) - {*_UNLIKE_THE_BUILT_IN}
    wanted = (same if built_in else set(MSR.names) - same) - {*_LOST_WHEN_STOOPING}
    for path in kinect.found(data, NAME, f"MSRAction3DSkeletonReal3D/{_CLIP}_{_IN_METRES}"):
        if MSR.names[kinect.numbers(path)[0] - 1] in wanted:
            raw = _skeleton(path)
            if _tracked(raw).all() and len(raw) < 6 * _RATE and (clip := _clip(raw, path)):
                yield clip


def _files(folder: Path, kind: str) -> dict[str, Path]:
    """By clip. Each kind is an archive of its own, unpacked here or in a folder."""
    return {_name(path): path for place in ("", "*/") for path in folder.glob(f"{place}{_CLIP}_{kind}")}


def _name(path: Path) -> str:
    return path.stem.rpartition("_")[0]


def _rows(path: Path) -> Floats:
    with kinect.reading(path):
        return np.loadtxt(path).reshape(-1, len(_JOINTS), 4)[..., :3]


def _skeleton(path: Path) -> Floats:
    """(T, 20, 3) in metres, from either kind of file."""
    raw = _rows(path)
    if path.name.endswith(_ON_SCREEN):
        raw[..., 2] /= _SCREEN_UNITS_A_METRE
        raw[..., :2] = (raw[..., :2] - kinect.CENTRE) / (kinect.FOCAL, -kinect.FOCAL) * raw[..., 2:]
    return raw


def _tracked(raw: Floats) -> Floats:
    return np.asarray(raw[..., 2].min(1) > 0.5)


def _clip(raw: Floats, path: Path) -> Clip | None:
    """Frames in which the skeleton was lost are filled in from those around them."""
    (action, subject, _), tracked = kinect.numbers(path), np.flatnonzero(_tracked(raw))
    if len(tracked) < 2:
        return None
    joints = kinect.resampled(kinect.our_joints(raw[tracked], _JOINTS), tracked / _RATE, (len(raw) - 1) / _RATE)
    return kinect.trimmed(joints, MSR.names[action - 1], MSR, NAME, _name(path), subject)


def _frames(path: Path) -> Images:
    with kinect.reading(path):
        if path.suffix == ".mat":
            return np.ascontiguousarray(loadmat(path)["depth"].transpose(2, 0, 1), np.uint16)
        words = np.fromfile(path, "<i4")
        count, width, height = words[:3]
        return words[3:].reshape(count, height, width).astype(np.uint16)


def _silhouettes(path: Path) -> list[Floats]:
    return kinect.silhouettes(_frames(path), _METRES_A_UNIT)


def _surfaces(path: Path) -> list[Floats]:
    return [points for frame in _frames(path) for points in RATE // _RATE * [kinect.surface(frame, _METRES_A_UNIT)]]
