"""Tells what a folder holds, and reads it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from actspot.core.errors import ActspotError
from actspot.core.options import SourceOptions
from actspot.sources.registry import RECORDING_SUFFIXES, is_recording
from actspot.training.cache import digest, feature_folder, stamps
from actspot.training.datasets import kinect_set
from actspot.training.datasets.kth import kth_set
from actspot.training.datasets.own_clips import own_set
from actspot.training.datasets.recordings import ReadOptions
from actspot.training.samples import ClipSet

BUILT_IN_SETS = ("UTD-MHAD", "MSR-Action3D", "UTKinect", "PRECOG")
_READ_LATER = RECORDING_SUFFIXES | {".mat", ".bin"}


@dataclass(frozen=True)
class DatasetFolder:
    """A folder of training data, and what it holds."""

    folder: Path
    clips: ClipSet | None  # None for the folder of all the sets that the built-in actions are learnt from
    state: str  # it changes with the files
    reading: ReadOptions

    @property
    def cache(self) -> Path:
        return feature_folder(self.folder, self.state)


def load_data(folder: Path, reading: ReadOptions, tiers: Sequence[str] | None = None) -> DatasetFolder:
    """`tiers` are those of label files that hold actions."""
    if not folder.is_dir():
        raise ActspotError(f"There is no folder named {folder}. Give a data set's, or one of your own clips.")
    sets_within = sum((folder / name).is_dir() for name in BUILT_IN_SETS)  # one may be a set's own unpacked archive
    clips = kinect_set(folder) if sets_within < 2 else None
    if (clips or sets_within) and reading.source != SourceOptions():
        raise ActspotError("--mirrored and --rotate are for recordings, not for the Kinect data sets. Leave them out.")
    if not clips and sets_within:
        files = (path for name in (*BUILT_IN_SETS, "motion") for path in (folder / name).rglob("*") if path.is_file())
        return DatasetFolder(folder, None, stamps(files), reading)
    # Logs and reports that are saved in the folder are no change of the data.
    read_later = [path for path in folder.rglob("*") if path.suffix.lower() in _READ_LATER and path.is_file()]
    if not clips and not any(is_recording(path) for path in read_later):
        raise ActspotError(
            f"{folder} has no {', '.join(BUILT_IN_SETS)} or KTH, and no recordings. "
            "Give a data set's folder, or one with a subfolder of clips for each action."
        )
    clips = clips or kth_set(folder, reading) or own_set(folder, reading, tiers)
    return DatasetFolder(folder, clips, digest(stamps(read_later), _content(clips), reading), reading)


def _content(clips: ClipSet) -> str:
    content = hashlib.sha256(ascii((clips.splits, clips.subject_names, clips.untrimmed)).encode())
    for sample in (*clips.samples, *clips.background):
        content.update(ascii((sample.name, sample.action, sample.subject)).encode())
        content.update(b"" if sample.points is None else sample.points.tobytes())
        content.update(sample.clip.joints.tobytes() if sample.clip else b"")
        content.update(sample.take.track.joints.tobytes() if sample.take else b"")
    return content.hexdigest()
