"""Fits taught actions to each kind of stream. That is quick, so it is done on loading, and never stored."""

from collections.abc import Sequence

import numpy as np

from actspot.core.arrays import Floats
from actspot.model.takes import KeypointTrack, Take, TaughtAction
from actspot.recognition.taught.embedding import shipped_embedding
from actspot.recognition.taught.holds import fit_poses
from actspot.recognition.taught.movements import MovementMatcher, MovementTake
from actspot.recognition.taught.postures import postures


class Matcher:
    """The classifiers of movements and of held poses, for joints in space or in the image plane.

    A label is an index into the taught actions.
    """

    def __init__(
        self, taught_actions: Sequence[TaughtAction], counterexamples: Sequence[Take], *, spatial: bool
    ) -> None:
        self.axes = np.array([1, 1, spatial], np.float32)

        def seen(take: Take) -> Floats:
            track = take.depth if spatial and take.depth else take.track
            return postures(KeypointTrack(track.joints * self.axes, track.visible))

        others, count = list(map(seen, counterexamples)), len(taught_actions)
        takes = [(seen(take), label, taught) for label, taught in enumerate(taught_actions) for take in taught.takes]
        moving = [
            MovementTake(poses, label, taught.kind == "repetitive") for poses, label, taught in takes if not taught.held
        ]
        held = [(poses, label) for poses, label, taught in takes if taught.held]
        # Taking up a pose is no taught movement, and a pause in a movement is no taught pose.
        self.movements = MovementMatcher(moving, others + [take[0] for take in held], count) if moving else None
        self.holds = fit_poses(held, others, [take.poses for take in moving], count) if held else None
        self.touches_pose = np.zeros(count, np.bool_)  # of each movement: whether it begins or ends in a taught pose
        if self.movements and self.holds:
            ends, labels = self.movements.end_postures
            scores = self.holds.scores(shipped_embedding().of_postures(np.concatenate(ends)))
            self.touches_pose[labels[scores.reshape(len(labels), -1).max(1) > 0]] = True


def fit_matchers(
    taught_actions: Sequence[TaughtAction], counterexamples: Sequence[Take], streams: Sequence[str]
) -> dict[str, Matcher]:
    """By stream. What one camera taught works with any other: depth is flattened where a take or a stream lacks it."""
    takes = [*counterexamples, *(take for taught in taught_actions for take in taught.takes)]
    kinds = {stream: stream == "depth" and all(take.depth for take in takes) for stream in streams}
    fitted = {spatial: Matcher(taught_actions, counterexamples, spatial=spatial) for spatial in set(kinds.values())}
    return {stream: fitted[spatial] for stream, spatial in kinds.items()}
