"""A user's own data set: FOLDER/<action>/<one clip a file>."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from actspot.batch.recordings import find_recordings
from actspot.core.errors import ActspotError
from actspot.core.text import one_line
from actspot.events.media import composed
from actspot.teaching.folder import LabelledClip
from actspot.training.catalogue import catalogue_of
from actspot.training.datasets.recordings import ReadOptions, actions_of, measured
from actspot.training.samples import ClipSet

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
_NAMING = "Put person1, person2 and so on in the clips' names."
_STAND_IN_SUBJECTS = 10

log = logging.getLogger("actspot")


def own_set(folder: Path, reading: ReadOptions) -> ClipSet:
    examples = []
    for path in map(Path, find_recordings([str(folder)])):
        action, *within = path.relative_to(folder).parts
        if not within:
            raise ActspotError(
                f"Nothing says what {path} shows. Move it into a subfolder that is named for its action."
            )
        examples.append(LabelledClip(path, composed(action)))
    if counterexamples := [example for example in examples if str(example.action).casefold() == "none"]:
        log.warning("Left out the %d clips in the folder none, which only `teach` uses.", len(counterexamples))
        examples = [example for example in examples if example not in counterexamples]
    names = tuple(dict.fromkeys(str(example.action) for example in examples))
    if len(names) < 2:
        raise ActspotError(f"{folder} has clips of fewer than two actions. Give each action a subfolder of its own.")
    subjects, notes = _subjects(examples, folder)
    samples = measured(dict(zip(examples, subjects, strict=True)), folder, reading)
    actions = actions_of(samples)
    for name in set(names) - {action.name for action in actions}:
        raise ActspotError(f"Nobody was found in any clip of {one_line(name)}. Record it again.")
    catalogue = catalogue_of(names, needs_legs=tuple(action.name for action in actions if action.needs_legs))
    return ClipSet(folder.resolve().name, catalogue, samples, actions=actions, notes=notes)


def _subjects(examples: Sequence[LabelledClip], folder: Path) -> tuple[list[int], tuple[str, ...]]:
    """From the names of the clips, or of the folders between them and their action's; and what a reader must know."""
    names = ["/".join(example.recording.relative_to(folder).with_suffix("").parts[1:]) for example in examples]
    found = ([pattern.findall(name) for name in names] for pattern in _SUBJECT_PATTERNS)
    # One form must serve for every clip: s2 and person2 need not be the same.
    if named := next(filter(any, found), None):
        subjects = [set(map(int, marks)) for marks in named]
        for example, numbers in zip(examples, subjects, strict=True):
            if not numbers:
                raise ActspotError(f"Some clips name their subject, but {example.title} does not. {_NAMING}")
            if len(numbers) > 1:
                raise ActspotError(f"Several numbers in the name of {example.title} may be its subject. {_NAMING}")
        return [min(numbers) for numbers in subjects], ()
    turns, counts = [], Counter[str | None]()
    for example in examples:
        turns.append(counts[example.action] % _STAND_IN_SUBJECTS + 1)
        counts[example.action] += 1
    return turns, (
        "No clip names its subject, so each action's clips stand in turn for subjects 1, 2 and so on. "
        f"The same people may be on both sides, and new people will do worse. {_NAMING}",
    )
