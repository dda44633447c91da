"""What the networks are asked to say at each tick.

An action's event score is to rise once it has been seen far enough, and to fall soon after it ends. Before that the
answer is "no action", so a network learns to wait, and repetitions are told apart by the fall between them. A second
answer is the action that is going on, from when it begins to show.

Where more than one answer is acceptable, the target is the set of them. Class 0 is "no action".
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from actspot.core.actions import POSTURES, TICK_RATE
from actspot.core.arrays import Floats
from actspot.core.skeleton import ANKLES, HIPS, KNEES, SHOULDERS
from actspot.training.catalogue import Catalogue
from actspot.training.motion import Span, WeakLabel

IGNORE, NONE = -1, 0  # labels; an action's is one more than its index
_RUN, _BOUT_RUN = 5, 12  # ticks
_MEMORY = 6.0  # seconds that the joint network can look back

Mask = NDArray[np.bool_]
IsEvident = Callable[[str, Mask], bool]  # whether the camera shows enough of this action during these ticks


class Bag(NamedTuple):
    """Ticks at some of which one of these classes is the answer, as in multiple-instance learning."""

    first: int
    last: int
    classes: Mask
    run: int  # ticks in a row


@dataclass
class JointTargets:
    """What the joint network should say, with a row for each tick."""

    event: Mask  # (ticks, classes)
    ongoing: Mask  # (ticks, classes)
    timing: Floats  # (ticks, 3): seconds since the start and until the end, and whether those count
    coming: NDArray[np.int64]  # from an action's middle on, its index: "which" apart from "whether"
    posture: NDArray[np.int64]  # an index into `POSTURES`
    bags: list[Bag] = field(default_factory=list)


def targets(
    spans: Sequence[Span],
    ticks: int,
    catalogue: Catalogue,
    first: int = 0,
    weak_labels: Sequence[WeakLabel] = (),
    is_evident: IsEvident = lambda action, ticks: True,
) -> JointTargets:
    """For someone who is first seen at tick `first` of the stream. What is not evident may be named, or not."""
    times = (first + np.arange(ticks)) / TICK_RATE
    event = np.zeros((ticks, 1 + len(catalogue.names)), np.bool_)
    event[:, NONE] = True
    wanted = JointTargets(event, event.copy(), np.zeros((ticks, 3), np.float32), *np.full((2, ticks), IGNORE))
    for label in weak_labels:
        _add_weak_label(wanted, label, times, catalogue, is_evident)
    for span, following in zip(spans, [*spans[1:], None], strict=False):
        if span.end + 2.5 > times[0] and span.start <= times[-1]:
            _add_span(wanted, span, following, times, catalogue, is_evident)
    return wanted


def _add_weak_label(
    wanted: JointTargets, label: WeakLabel, times: Floats, catalogue: Catalogue, is_evident: IsEvident
) -> None:
    classes = np.zeros(wanted.event.shape[1], np.bool_)
    classes[[catalogue.label(name) for name in label.right]] = True
    allowed = classes.copy()
    allowed[[catalogue.label(name) for name in label.tolerated]] = True
    wanted.event[(times >= label.start) & (times <= label.end + 0.5)] |= allowed
    wanted.ongoing[(times >= label.start - 0.5) & (times <= label.end + 0.5)] |= allowed
    during = (times >= label.start) & (times <= label.end)
    if label.right and during.any() and is_evident(label.right[0], during):
        run = _BOUT_RUN if all(catalogue[name].cyclic and not catalogue[name].held for name in label.right) else _RUN
        ticks = np.flatnonzero(during)
        wanted.bags.append(Bag(ticks[0], ticks[-1], classes, run))


def _add_span(
    wanted: JointTargets, span: Span, following: Span | None, times: Floats, catalogue: Catalogue, is_evident: IsEvident
) -> None:
    label, cyclic, length = catalogue.label(span.action), catalogue[span.action].cyclic, span.end - span.start
    ready = max(span.ready, times[0] + 0.7) if cyclic else span.ready
    # When someone has come to lie is vague, and they stay there, so it may be named for longer.
    window = 1.1 if catalogue[span.action].postures[1] == "lying" else 0.5
    last = span.end + 0.25 if cyclic else max(span.end + 0.3, span.ready + window)
    unsure_until = last + 0.25
    if following and not cyclic:
        period = following.ready - span.ready
        last = min(last, span.ready + max(0.42 * period, 0.15))
        unsure_until = min(unsure_until, last + 0.1 * period)
    unsure_from = ready - (0.35 if cyclic else min(0.1 * length, 0.25))
    wanted.event[(times >= unsure_from) & (times <= unsure_until), label] = True
    wanted.ongoing[(times >= span.start) & (times <= unsure_until), label] = True
    during = (times >= span.start) & (times <= max(span.end, ready))
    seen_enough = cyclic or span.start + 0.25 * length > times[0]
    if not (seen_enough and during.any() and is_evident(span.action, during)):
        return
    wanted.ongoing[during & (times >= max(span.start, times[0]) + min(0.35 * length, 1)), NONE] = False
    wanted.coming[(times > span.start + length / 2) & (times < span.end + 0.4)] = label - 1
    named = (times >= ready) & (times <= last)
    wanted.event[named] = np.arange(wanted.event.shape[1]) == label
    since = times[named] - max(span.start, times[0])
    wanted.timing[named, 0] = np.minimum(since, _MEMORY)
    wanted.timing[named, 1] = 0 if cyclic else span.end - times[named]
    wanted.timing[named, 2] = since < (2.5 if cyclic else np.inf)


def postures(joints: Floats, spans: Sequence[Span], catalogue: Catalogue) -> NDArray[np.int64]:
    """Each tick's posture, from upright joints in space. In between two, it is `IGNORE`."""

    def slope(upper: Floats, lower: Floats) -> Floats:
        return np.asarray((upper - lower)[..., 1] / (np.linalg.norm(upper - lower, axis=-1) + 1e-6))

    torso = slope(joints[:, SHOULDERS].mean(1), joints[:, HIPS].mean(1))
    thighs, shins = slope(joints[:, HIPS], joints[:, KNEES]), slope(joints[:, KNEES], joints[:, ANKLES])
    standing, times = ((thighs > 0.8) & (shins > 0.65)).any(1), np.arange(len(joints)) / TICK_RATE
    for span in spans:  # a squat has the shape of sitting
        if catalogue[span.action].needs_legs and not any(catalogue[span.action].postures):
            standing |= (times >= span.start) & (times <= span.end)
    shapes = {
        "standing": standing,
        "sitting": (torso > 0.6) & (thighs.max(1) < 0.55),
        "lying": (np.abs(torso) < 0.45) & (thighs.max(1) < 0.55),
    }
    return np.select([shapes[name] for name in POSTURES], range(len(POSTURES)), IGNORE)


def under_way(
    spans: Sequence[Span], ticks: int, catalogue: Catalogue, first: int = 0, weak_labels: Sequence[WeakLabel] = ()
) -> Floats:
    """For the EDMM network: each tick's label for the action in progress, from when it has begun to show."""
    times = (first + np.arange(ticks)) / TICK_RATE
    labels = np.zeros(ticks, np.float32)
    for label in weak_labels:
        if label.right or label.tolerated:
            labels[(times >= label.start) & (times <= label.end)] = IGNORE
    for span in spans:
        labels[(times >= span.start) & (times <= span.end + 0.8)] = IGNORE
        labels[(times >= span.start + 0.35) & (times <= span.end + 0.2)] = catalogue.label(span.action)
    return labels
