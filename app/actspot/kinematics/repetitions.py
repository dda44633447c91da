"""Cuts events into repetitions, and measures each."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from actspot.core.arrays import Floats
from actspot.core.records import Event
from actspot.kinematics.angles import ANGLE_JOINTS, ANGLES, MAX_GAP, Geometry, JointAngles, angles_of

MIN_RANGE = 20.0  # degrees; a joint that moves less sets no rhythm, and its symmetry would be noise
MIN_COVERAGE = 0.8  # the share of a repetition in which an angle must be known to give a range
DETECTED_MARGIN = 0.4  # seconds. A detector's start and end lie inside the movement, which would shorten each range
_NEAR, _FAR = 0.35, 0.65  # of the range: a repetition goes beyond the second, and comes back within the first
_PRIORITY = {"knee": 1.5, "hip": 1.2}  # arms swing widely in leg exercises, and are not what these are about


@dataclass(frozen=True)
class Repetition:
    """One repetition of an action, with its timing and ranges of motion. What could not be measured is None."""

    event: Event
    number: int  # from 1 within the event
    start: float  # seconds in the recording
    end: float
    duration: float  # seconds of life, which differ from the recording's in slow motion
    tempo: float | None  # repetitions a minute at this pace; None for a cyclic bout that could not be cut up
    seconds_out: float | None  # to the turning point of `joint`
    seconds_back: float | None  # and from there to the end
    joint: str | None  # the one that `left`, `right` and `symmetry` are about, such as "knee"
    ranges: Mapping[str, float | None]  # degrees, for each angle, such as "left_knee"
    geometry: Geometry

    @property
    def left(self) -> float | None:
        return self.ranges[angles_of(self.joint)[0]] if self.joint else None

    @property
    def right(self) -> float | None:
        return self.ranges[angles_of(self.joint)[-1]] if self.joint else None

    @property
    def symmetry(self) -> float | None:
        """The smaller side's range as a percentage of the larger's."""
        left, right = self.left, self.right
        if not self.joint or len(angles_of(self.joint)) < 2 or left is None or right is None:
            return None
        return 100 * min(left, right) / max(left, right) if max(left, right) >= MIN_RANGE else None


def measure_repetitions(
    events: Iterable[Event],
    angles: Callable[[int], JointAngles],
    cyclic: Collection[str] = (),
    joint: str | None = None,
    speed: float = 1.0,
) -> list[Repetition]:
    """In order of time. `angles` gives a person's. Without `joint`, the one that moves most in each action is used.

    A detected event is one repetition unless its action is `cyclic`. One that a user set may hold several.
    """
    groups = defaultdict(list)
    for event in events:
        if event.end > event.start:
            groups[event.person, event.action].append(event)
    by_person = {person: _AngleSeries(angles(person), speed) for person in {person for person, _ in groups}}
    found: list[Repetition] = []
    for (person, action), group in groups.items():
        series = by_person[person]
        main = joint or _main_joint([series.ranges(event.start, event.end) for event in group])
        for event in group:
            found += series.repetitions(event, main, action in cyclic)
    return sorted(found, key=lambda each: (each.start, each.event.person))


class _AngleSeries:
    def __init__(self, angles: JointAngles, speed: float) -> None:
        self._time, self._geometry, self._speed = angles.time, angles.geometry, speed
        self._degrees = np.stack([angles.degrees[name] for name in ANGLES], 1)

    def ranges(self, start: float, end: float, margin: float = 0.0) -> dict[str, float | None]:
        within = self._rows(start, end)
        time, degrees = self._time[within], self._degrees[self._rows(start - margin, end + margin)]
        if len(time) < 3 or np.diff(time, prepend=start, append=end).max() > max(MAX_GAP, (end - start) / 5):
            return dict.fromkeys(ANGLES)
        covered = np.isfinite(self._degrees[within]).mean(0) >= MIN_COVERAGE
        ranges = np.fmax.reduce(degrees) - np.fmin.reduce(degrees)
        return {name: size if ok else None for name, size, ok in zip(ANGLES, ranges.tolist(), covered, strict=True)}

    def repetitions(self, event: Event, joint: str | None, cyclic: bool) -> Iterator[Repetition]:
        by_user = event.status in ("added", "corrected")
        margin = 0.0 if by_user else DETECTED_MARGIN / self._speed
        ranges = self.ranges(event.start, event.end, margin)
        leading = max(angles_of(joint), key=lambda name: ranges[name] or 0) if joint else None
        if leading and (ranges[leading] or 0) < MIN_RANGE:
            leading = None
        bounds = [event.start, event.end]
        if leading and (cyclic or by_user):
            bounds = _boundaries(*self._signal(leading, *bounds), *bounds)
        for number, (start, end) in enumerate(pairwise(bounds), 1):
            turn = _turning_point(*self._signal(leading, start, end)) if leading else None
            yield Repetition(
                event,
                number,
                start,
                end,
                duration := (end - start) * self._speed,
                None if cyclic and len(bounds) == 2 and turn is None else 60 / duration,
                None if turn is None else (turn - start) * self._speed,
                None if turn is None else (end - turn) * self._speed,
                joint,
                ranges if (start, end) == (event.start, event.end) else self.ranges(start, end),
                self._geometry,
            )

    def _rows(self, start: float, end: float) -> slice:
        return slice(self._time.searchsorted(start - 1e-3), self._time.searchsorted(end + 1e-3))

    def _signal(self, name: str, start: float, end: float) -> tuple[NDArray[np.float64], Floats]:
        """How far the angle is from its resting end, as a share of its range, wherever it is known."""
        rows = self._rows(start, end)
        degrees = self._degrees[rows, ANGLES.index(name)]
        time, degrees = self._time[rows][np.isfinite(degrees)], degrees[np.isfinite(degrees)]
        if not len(degrees):
            return time, degrees
        share = (degrees - degrees.min()) / max(np.ptp(degrees), 1e-6)
        return time, share if share[0] < _FAR else 1 - share


def _main_joint(ranges: list[dict[str, float | None]]) -> str | None:
    def typical(joint: str) -> float:
        return sum(max(each[name] or 0 for name in angles_of(joint)) for each in ranges) / len(ranges)

    moving = [joint for joint in ANGLE_JOINTS if typical(joint) >= MIN_RANGE]
    return max(moving, key=lambda joint: typical(joint) * _PRIORITY.get(joint, 1), default=None)


def _boundaries(time: NDArray[np.float64], share: Floats, start: float, end: float) -> list[float]:
    """The ends, and the moment nearest to rest between each two excursions. A last one that stays out is left off."""
    clear = np.flatnonzero((share < _NEAR) | (share > _FAR))
    steps = np.diff((share[clear] > _FAR).astype(int))
    outs, backs = clear[1:][steps > 0], clear[1:][steps < 0]
    if len(backs) < 2:
        return [start, end]
    rests = [float(time[back + share[back:out].argmin()]) for back, out in zip(backs, outs[1:], strict=False)]
    return [start, *rests] if len(outs) > len(backs) else [start, *rests, end]


def _turning_point(time: NDArray[np.float64], share: Floats) -> float | None:
    """None for a movement that does not come back, such as standing up."""
    if len(share) < 3 or max(share[0], share[-1]) > _FAR:
        return None
    return float(np.median(time[share >= 0.95]))  # the middle of a hold
