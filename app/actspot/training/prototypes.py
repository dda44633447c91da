"""Each action's typical motion: the mean of its training skeletons, aligned in time."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import cdist

from actspot.core.actions import TICK_RATE, Action
from actspot.core.arrays import Floats
from actspot.core.skeleton import ANKLES, HIPS
from actspot.simulation.geometry import Y, rotation, sample
from actspot.training.catalogue import Catalogue
from actspot.training.motion import RATE, Clip, facing_front, on_average_body
from actspot.training.synthesis.warping import warped_onto

_MAX_CLIPS = 40


def describe_actions(clips: Sequence[Clip], catalogue: Catalogue) -> tuple[Action, ...]:
    """`clips` come best first: of each action, the first source that has it is used."""
    actions = []
    for name in catalogue.names:
        own = [clip for clip in clips if clip.action == name]
        own = [clip for clip in own if len(clip.spans) == 1] or own  # a lone repetition starts and ends at rest
        own = [clip for clip in own if clip.source == own[0].source][:_MAX_CLIPS]
        prototype = _mean_motion([_trimmed(clip) for clip in own])
        if catalogue[name].on_floor and np.ptp(prototype[-1, :, 2]) > np.ptp(prototype[-1, :, 0]):
            prototype = prototype @ rotation(Y, 70)  # a body that lies end on shows nothing
        travel = np.linalg.norm(np.diff(prototype, axis=0), axis=2).sum(0)
        if catalogue[name].needs_legs:
            travel[: HIPS[0]] = 0  # the arms travel further, but only come along
        joints = tuple(map(int, np.flatnonzero(travel > 0.55 * travel.max())))
        traits = catalogue[name]
        when_faster = traits.when_faster if traits.when_faster and traits.when_faster[1] in catalogue.names else None
        actions.append(Action(name, traits.cyclic, traits.needs_legs, joints, prototype, traits.in_games, when_faster))
    return tuple(actions)


def _trimmed(clip: Clip) -> Floats:
    span = clip.spans[0]
    start, end = span.start - 0.15, span.end + 0.3
    if clip.arms_only and not clip.source:  # its span may be the stroke alone, without the hand's way there and back
        start, end = 0, clip.duration
    joints = facing_front(sample(clip.joints, np.arange(start, end, 1 / TICK_RATE) * RATE))
    return np.asarray(joints - joints[0, ANKLES].mean(0) * np.array([1, 0, 1], np.float32))


def _mean_motion(motions: list[Floats]) -> Floats:
    """The half of the performances nearest the most typical one, warped onto it. The rest would only blur it."""
    outlines = np.array([sample(motion, np.linspace(0, len(motion) - 1, 24)).ravel() for motion in motions])
    distances = cdist(outlines, outlines)
    nearest = distances[distances.sum(1).argmin()].argsort()[: (len(motions) + 1) // 2]
    warped = [warped_onto(motions[nearest[0]], motions[index]) for index in nearest]
    mean = on_average_body(gaussian_filter1d(np.mean(warped, 0), 0.5, axis=0, mode="nearest"))
    return np.asarray(mean - mean[mean[:, HIPS, 1].sum(1).argmax(), ANKLES].mean(0) * (1, 0, 1), np.float32)
