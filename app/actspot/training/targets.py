"""What the networks are asked to say at each tick.

An action's score is to rise once it has been seen far enough, and to fall soon after it ends. Before that the answer
is "no action", so a network learns to wait, and repetitions are told apart by the fall between them. From an
action's middle on it is also asked which one is coming, apart from whether: that is several times as much teaching.
"""

from collections.abc import Sequence

import numpy as np

from actspot.core.actions import TICK_RATE
from actspot.core.arrays import Floats
from actspot.training.catalogue import Catalogue
from actspot.training.motion import Span

IGNORE, NONE = -1, 0  # labels; an action's is one more than its index
# Columns: the label; seconds since the start and until the end, and whether those count; the action that is coming.
LABEL, SINCE, UNTIL, TIMED, COMING = range(5)
_MEMORY = 4.0  # seconds that the joint network can look back


def targets(spans: Sequence[Span], ticks: int, catalogue: Catalogue, first: int = 0) -> Floats:
    """(ticks, 5) for someone who is first seen at tick `first` of the stream."""
    times = (first + np.arange(ticks)) / TICK_RATE
    rows = np.zeros((ticks, 5), np.float32)
    rows[:, COMING] = IGNORE
    for span, following in zip(spans, [*spans[1:], None], strict=False):
        if span.end + 1.5 < times[0] or span.start > times[-1]:
            continue
        cyclic, length = span.action in catalogue.cyclic, span.end - span.start
        ready = max(span.ready, times[0] + 0.6) if cyclic else span.ready
        last = span.end + 0.25 if cyclic else max(span.end + 0.3, span.ready + 0.5)
        unsure_until = last + 0.25
        if following and not cyclic:
            next_length = following.end - following.start
            last = min(last, max(following.start + 0.15 * next_length, span.ready + 0.25))
            unsure_until = min(unsure_until, last + 0.1 * next_length)
        unsure_from = ready - (0.35 if cyclic else min(0.1 * length, 0.25))
        rows[(times >= unsure_from) & (times <= unsure_until) & (rows[:, LABEL] == NONE), LABEL] = IGNORE
        if cyclic or span.start + 0.25 * length > times[0]:
            label = 1 + catalogue.names.index(span.action)
            rows[(times > span.start + length / 2) & (times < span.end + 0.4), COMING] = label
            named = (times >= ready) & (times <= last)
            since = times[named] - max(span.start, times[0])
            rows[named, LABEL] = label
            rows[named, SINCE] = np.minimum(since, _MEMORY + 1)
            rows[named, UNTIL] = 0 if cyclic else span.end - times[named]
            rows[named, TIMED] = since < (2.5 if cyclic else np.inf)
    return rows


def under_way(spans: Sequence[Span], ticks: int, catalogue: Catalogue, first: int = 0) -> Floats:
    """Each tick's label for the action in progress, from when it has begun to show."""
    times = (first + np.arange(ticks)) / TICK_RATE
    labels = np.zeros(ticks, np.float32)
    for span in spans:
        labels[(times >= span.start) & (times <= span.end + 0.8)] = IGNORE
        labels[(times >= span.start + 0.35) & (times <= span.end + 0.2)] = 1 + catalogue.names.index(span.action)
    return labels
