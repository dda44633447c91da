"""KTH (Schuldt, Laptev and Caputo 2004): videos, and a list of the frame ranges that show their action."""

import re
from dataclasses import replace
from pathlib import Path

from actspot.core.errors import ActspotError
from actspot.teaching.folder import LabelledClip
from actspot.training.catalogue import catalogue_of
from actspot.training.datasets.recordings import ReadOptions, actions_of, measured
from actspot.training.samples import ClipSet

_ACTIONS = {
    "boxing": "boxing",
    "handclapping": "clap",
    "handwaving": "two_hand_wave",
    "jogging": "jog",
    "running": "run",
    "walking": "walk",
}
_CATALOGUE = catalogue_of(_ACTIONS.values(), cyclic=tuple(_ACTIONS.values()), needs_legs=("jog", "run", "walk"))
_RANGES = "00sequences.txt"
_VIDEO = re.compile(rf"(person(\d\d)_({'|'.join(_ACTIONS)})_d\d)_uncomp\.avi")
_RATE = 25


def kth_set(folder: Path, reading: ReadOptions) -> ClipSet | None:
    """The videos may lie together, or in a folder for each action."""
    paths = sorted((*folder.glob("*.avi"), *folder.glob("*/*.avi")))
    videos = {path: match.groups() for path in paths if (match := _VIDEO.fullmatch(path.name))}
    if not videos:
        return None
    if not (folder / _RANGES).is_file():
        raise ActspotError(f"{folder} holds KTH's videos, but not its frame ranges. Put {_RANGES} there.")
    ranges = dict(re.findall(r"^(person\S+)\s+frames\s+(.*)", (folder / _RANGES).read_text("latin-1"), re.MULTILINE))
    subjects = {}
    for path, (name, subject, action) in videos.items():
        if name not in ranges:
            raise ActspotError(f"{folder / _RANGES} has no frame ranges for {path.name}. Copy it again.")
        for first, last in re.findall(r"(\d+)-(\d+)", ranges[name]):  # counted from 1
            subjects[LabelledClip(path, _ACTIONS[action], (int(first) - 1) / _RATE, (int(last) - 0.5) / _RATE)] = int(
                subject
            )
    samples = measured(subjects, folder, reading)
    part = f"Only {len(videos)} of KTH's {len(ranges)} videos are here, so this is no figure for KTH."
    actions = tuple(replace(action, cyclic=True) for action in actions_of(samples))
    return ClipSet("KTH", _CATALOGUE, samples, actions=actions, notes=(part,) * (len(videos) < len(ranges)))
