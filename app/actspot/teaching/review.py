"""Finds what will make a taught model unreliable, while the user can still put it right."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from actspot.core.arrays import Floats
from actspot.core.text import one_line
from actspot.model.takes import TaughtAction
from actspot.recognition.taught.holds import HeldPoseMatcher
from actspot.recognition.taught.movements import between_movements
from actspot.recognition.taught.postures import postures

# Distances within which two actions are too alike, and beyond which a take is unlike the others.
_LIMITS = {False: (0.55, 0.85), True: (1.0, 1.5)}


class TeachingWarning(NamedTuple):
    text: str
    action: str
    take: int | None = None  # its index, if the doubt is about one take


def review(taught_actions: Sequence[TaughtAction]) -> list[TeachingWarning]:
    doubts: list[TeachingWarning] = []
    for held, (alike, unlike) in _LIMITS.items():
        if not (group := [taught_action for taught_action in taught_actions if taught_action.held == held]):
            continue
        takes = [
            (postures(take.track), label) for label, taught_action in enumerate(group) for take in taught_action.takes
        ]
        apart = (
            HeldPoseMatcher(takes, [], len(group)).between_takes() if held else between_movements([p for p, _ in takes])
        )
        np.fill_diagonal(apart, np.inf)
        rows = [np.array([label == each for _, label in takes]) for each in range(len(group))]
        for taught_action, own in zip(group, rows, strict=True):
            doubts += _odd_takes(taught_action.action.name, apart[own][:, own].min(1), unlike)
        for (one, first), (other, second) in combinations(zip(group, rows, strict=True), 2):
            across = apart[first][:, second]
            if np.median(np.r_[across.min(0), across.min(1)]) < alike:
                names = f"“{one_line(one.action.name)}” and “{one_line(other.action.name)}”"
                doubts.append(
                    TeachingWarning(f"{names} are too alike, and may be mixed up. Change one.", other.action.name)
                )
    return doubts


def _odd_takes(name: str, nearest: Floats, unlike: float) -> Iterator[TeachingWarning]:
    """`nearest` is each take's distance to the most like it of the others."""
    title = f"“{one_line(name)}”"
    if len(nearest) > 1 and nearest.min() > unlike:
        yield TeachingWarning(f"No two takes of {title} are alike. Do it the same way each time.", name)
    elif len(nearest) > 2:
        for index in np.flatnonzero(nearest > max(unlike, 1.5 * nearest.min())).tolist():
            yield TeachingWarning(
                f"Take {index + 1} of {title} is unlike the others. Delete it if it went wrong.", name, index
            )
