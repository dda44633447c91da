"""Fits lessons to each kind of stream. That is quick, so it is done on loading and the result is never stored."""

from collections.abc import Sequence

import numpy as np

from actspot.core.arrays import Floats
from actspot.model.takes import KeypointTrack, Take, TaughtAction
from actspot.recognition.taught.holds import HeldPoseMatcher
from actspot.recognition.taught.movements import MovementMatcher
from actspot.recognition.taught.postures import postures


class Matcher:
    """For joints in space, or in the image plane. Labels are indices into the lessons."""

    def __init__(
        self, taught_actions: Sequence[TaughtAction], counterexamples: Sequence[Take], *, spatial: bool
    ) -> None:
        self._axes = np.array([1, 1, spatial], np.float32)

        def seen(take: Take) -> Floats:
            return self.postures(take.depth if spatial and take.depth else take.track)

        others = [seen(take) for take in counterexamples]
        takes = [
            (seen(take), label) for label, taught_action in enumerate(taught_actions) for take in taught_action.takes
        ]
        moving, held = ([take for take in takes if taught_actions[take[1]].held == kind] for kind in (False, True))
        self.movements = MovementMatcher(moving, others, len(taught_actions)) if moving else None
        self.holds = HeldPoseMatcher(held, others, len(taught_actions)) if held else None

    def postures(self, track: KeypointTrack) -> Floats:
        return postures(KeypointTrack(track.joints * self._axes, track.visible))


def fit_matchers(
    taught_actions: Sequence[TaughtAction], counterexamples: Sequence[Take], streams: Sequence[str]
) -> dict[str, Matcher]:
    """By stream. What one camera taught works with any other: depth is flattened where a take or a stream lacks it."""
    in_depth = all(
        take.depth
        for takes in (counterexamples, *(taught_action.takes for taught_action in taught_actions))
        for take in takes
    )
    kinds = {stream: in_depth and stream == "depth" for stream in streams}
    fitted = {spatial: Matcher(taught_actions, counterexamples, spatial=spatial) for spatial in set(kinds.values())}
    return {stream: fitted[spatial] for stream, spatial in kinds.items()}
