"""Runs taught actions over motion that is measured already, to check takes and to find more of them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from actspot.core.actions import TICK_RATE
from actspot.model.takes import MAX_TAKE_SECONDS, Take, TaughtAction
from actspot.recognition.detector import Detection, KeypointSequence, Observation
from actspot.recognition.taught.detector import TemplateDetector
from actspot.recognition.taught.matchers import Matcher, fit_matchers
from actspot.teaching.takes import PersonTrack

_SEARCH_SENSITIVITY = 1.4  # beyond any that users can choose, so that near misses are found too
_MARGIN = 0.14  # seconds of context around a match, as a take


class Match(NamedTuple):
    """A span of a recording that may show an action. Times are in seconds."""

    person: int
    start: float
    end: float
    confidence: float = 1.0

    def overlaps(self, other: "Match") -> bool:
        shared = min(self.end, other.end) - max(self.start, other.start)
        return self.person == other.person and shared > 0.5 * min(self.end - self.start, other.end - other.start)


def detect_in(
    take: Take, taught_actions: Sequence[TaughtAction], matchers: Mapping[str, Matcher], sensitivity: float = 0.5
) -> list[Detection]:
    """With times from the take's start. It may be of any length."""
    depth, pose = (KeypointSequence(*track) if track else None for track in (take.depth, take.pose))
    times = (np.arange(len(take.track.joints)) / TICK_RATE).tolist()
    return TemplateDetector(taught_actions, matchers).detect(Observation(times, depth, pose), sensitivity)


def find_matches(
    people: Iterable[PersonTrack], name: str, taught_actions: Sequence[TaughtAction], counterexamples: Sequence[Take]
) -> list[Match]:
    """Where these people may be doing the action of that name, the likeliest first."""
    people = list(people)
    streams = {stream for person in people for stream in ("depth", "pose") if getattr(person.take, stream)}
    matchers = fit_matchers(taught_actions, counterexamples, sorted(streams))
    matches = []
    for person in people:
        for found in detect_in(person.take, taught_actions, matchers, _SEARCH_SENSITIVITY):
            if found.action.name == name:
                start = max(person.start + found.start - _MARGIN, 0)
                end = min(person.start + found.end + _MARGIN, start + MAX_TAKE_SECONDS)
                matches.append(Match(person.id, start, end, found.confidence))
    return sorted(matches, key=lambda match: -match.confidence)
