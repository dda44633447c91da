"""A user's own data set: a subfolder of clips for each action, recordings with labels, or what a manifest lists."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress, pairwise
from math import ceil
from pathlib import Path

import numpy as np

from actspot.batch.recordings import find_recordings
from actspot.core.errors import ActspotError
from actspot.core.records import Event
from actspot.core.text import one_line
from actspot.events.labels import LabelFinder, check_times
from actspot.events.media import composed
from actspot.teaching.folder import LabelledClip
from actspot.training.catalogue import catalogue_of
from actspot.training.datasets.manifest import read_manifest
from actspot.training.datasets.recordings import ReadOptions, actions_of, measured
from actspot.training.samples import ClipSet, LabelledRecording

# Most certain first. In NTU's S001C001P003, S is the setup and P the performer; a bare s may also be a session.
_SUBJECT_PATTERNS = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z])))"  # a word's start, also in camelCase
        r"(?:person|subject|participant|performer|actor|subj|sub)[ _-]?(\d{1,9})",
        r"s\d{3}c\d{3}p(\d{3})",
        r"(?<![a-z\d])[sp](\d{1,9})",
    )
)
_NAMING = "Put person1, person2 and so on in the clips' names, or list their subjects in manifest.csv."
_STAND_IN_SUBJECTS = 10
_NONE = "none"
# Seconds, of the stretches between labels: what is left out beside a label, and their least and greatest length.
_MARGIN, _SHORTEST_GAP, _LONGEST_GAP = 0.2, 0.6, 6.0

log = logging.getLogger("actspot")


def own_set(folder: Path, reading: ReadOptions, tiers: Sequence[str] | None = None) -> ClipSet:
    manifest = read_manifest(folder)
    paths = list(manifest.subjects) if manifest else list(map(Path, find_recordings([str(folder)])))
    contents = _contents(paths, folder, manifest.actions if manifest else {}, tiers)
    wholes = [LabelledClip(path, each if isinstance(each, str) else "") for path, each in contents.items()]
    numbers, notes = (list(manifest.subjects.values()), ()) if manifest else _subjects(wholes, folder)
    subjects: dict[LabelledClip, int] = {}
    untrimmed = []
    for (path, content), subject in zip(contents.items(), numbers, strict=True):
        if subject is None:
            log.warning("Left out %s, which names no subject.", one_line(str(path)))
        elif isinstance(content, str):
            examples = [LabelledClip(path, content)] if _action(content) else _stretches(path, (), reading)
            subjects |= dict.fromkeys(examples, subject)
        else:
            subjects |= dict.fromkeys(_stretches(path, content, reading), subject)
            untrimmed.append(LabelledRecording(path, subject, tuple(each for each in content if _action(each.action))))
    names = tuple(dict.fromkeys(example.action for example in subjects if example.action))
    if len(names) < 2:
        raise ActspotError(f"{folder} has clips of fewer than two actions. Give each action a subfolder of its own.")
    everything = measured(subjects, folder, reading)
    samples = tuple(sample for sample in everything if sample.action)
    actions = actions_of(samples)
    for name in set(names) - {action.name for action in actions}:
        raise ActspotError(f"Nobody was found in any clip of {one_line(name)}. Record it again.")
    catalogue = catalogue_of(names, needs_legs=tuple(action.name for action in actions if action.needs_legs))
    return ClipSet(
        folder.resolve().name,
        catalogue,
        samples,
        actions=actions,
        notes=notes,
        background=tuple(sample for sample in everything if sample.take and not sample.action),
        untrimmed=tuple(untrimmed),
        subject_names=manifest.subject_names if manifest else {},
        splits=manifest.splits if manifest else {},
    )


def _contents(
    paths: Sequence[Path], folder: Path, listed: dict[Path, str], tiers: Sequence[str] | None
) -> dict[Path, str | list[Event]]:
    """Of each recording: the action that it shows as a whole, or its labels. Results of `detect` are no labels."""
    subfolders = {path: composed(parts[0]) for path in paths if len(parts := path.relative_to(folder).parts) > 1}
    finder, known = LabelFinder(folder, tiers), {*listed.values(), *subfolders.values()}
    labelled = {}
    for path in (path for path in paths if path not in listed and _action(subfolders.get(path, "")) is not None):
        labels = finder.labels_of(path, known)
        if labels is not None and (any(each.status != "detected" for each in labels) or path not in subfolders):
            labelled[path] = labels
            known.update(each.action for each in labels)
    # A subfolder such as day1, which holds labelled recordings and is no label's action, names no action.
    sessions = {subfolders.get(path) for path in labelled} - {each.action for own in labelled.values() for each in own}
    contents: dict[Path, str | list[Event]] = {}
    for path in paths:
        if path in labelled:
            if labelled[path] and all(each.status == "detected" for each in labelled[path]):
                raise ActspotError(
                    f"The events beside {path} are uncorrected results of `detect`. Correct them in the app, or "
                    "keep only their columns action, start and end."
                )
            contents[path] = labelled[path]
        elif path in listed or (path in subfolders and subfolders[path] not in sessions):
            contents[path] = listed.get(path) or subfolders[path]
        else:
            raise ActspotError(
                f"Nothing says what {path} shows. Move it into a subfolder that is named for its action, "
                f"or list its events in {path.stem}.csv beside it."
            )
    return contents


def _stretches(path: Path, labels: Sequence[Event], reading: ReadOptions) -> Iterator[LabelledClip]:
    """Each label's, and those between them, which show no action."""
    with reading.open(path) as source:
        duration = source.info.duration
    check_times(labels, str(path), duration)
    gaps, free_from = [], 0.0
    for each in labels:
        if action := _action(each.action):
            yield LabelledClip(path, action, each.start, each.end, each.box, each.person, each.person_name)
            gaps.append((free_from, each.start - _MARGIN))
            free_from = max(free_from, each.end + _MARGIN)
    for start, end in [*gaps, (free_from, duration or 0)]:
        pieces = ceil((end - start) / _LONGEST_GAP) if end - start >= _SHORTEST_GAP else 0
        for first, last in pairwise(np.linspace(start, end, pieces + 1).tolist()):
            yield LabelledClip(path, None, first, last)


def _action(name: str) -> str | None:
    return None if name.casefold() == _NONE else name


def _subjects(examples: Sequence[LabelledClip], folder: Path) -> tuple[Sequence[int | None], tuple[str, ...]]:
    """From the names of the clips, or of the folders between them and their action's; and what a reader must know.

    An untrimmed recording's action is empty. A clip of no action may lack a subject.
    """
    parts = (example.recording.relative_to(folder).with_suffix("").parts for example in examples)
    names = ["/".join(own[bool(example.action) :]) for own, example in zip(parts, examples, strict=True)]
    found = ([pattern.findall(name) for name in names] for pattern in _SUBJECT_PATTERNS)
    needed = [str(example.action).casefold() != _NONE for example in examples]
    # One form must serve for every clip: s2 and person2 need not be the same.
    if named := next((marks for marks in found if any(compress(marks, needed))), None):
        subjects = [set(map(int, marks)) for marks in named]
        for example, numbers, is_needed in zip(examples, subjects, needed, strict=True):
            if is_needed and not numbers:
                raise ActspotError(f"Some clips name their subject, but {example.title} does not. {_NAMING}")
            if len(numbers) > 1:
                raise ActspotError(f"Several numbers in the name of {example.title} may be its subject. {_NAMING}")
        return [min(numbers, default=None) for numbers in subjects], ()
    turns, counts = list[int](), Counter[str | None]()
    for example in examples:
        turns.append(counts[example.action] % _STAND_IN_SUBJECTS + 1)
        counts[example.action] += 1
    return turns, (
        "No clip names its subject, so each action's clips stand in turn for subjects 1, 2 and so on. "
        f"The same people may be on both sides, and new people will do worse. {_NAMING}",
    )
