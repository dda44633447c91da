"""Says why recognition cannot work, when it cannot."""

from collections.abc import Sequence
from enum import Enum

from actspot.core.records import Person
from actspot.core.skeleton import KNEES
from actspot.tracking.placement import is_too_close

PATIENCE = 1.0  # seconds for which a trouble must last before it is told
RELIEF = 0.3  # and for which it must be over


class Advice(Enum):
    NOBODY = "Nobody in view"
    TOO_CLOSE = "Too close: head and arms must be in view"
    OUTSIDE = "Too far away, or outside the zone"
    NO_LEGS = "Legs out of view: only upper-body actions are recognised"


def advice_for(people: Sequence[Person], legs_matter: bool) -> Advice | None:
    """None if anyone is well placed."""
    troubles = [_trouble(person, legs_matter) for person in sorted(people, key=lambda person: not person.attended)]
    return None if None in troubles else troubles[0] if troubles else Advice.NOBODY


class AdviceFilter:
    """Steadies advice, so that someone passing through the edge of the view sets off none."""

    def __init__(self) -> None:
        self._told: Advice | None = None
        self._pending: Advice | None = None
        self._since = 0.0

    def update(self, advice: Advice | None, now: float) -> Advice | None:
        if advice != self._pending:
            self._pending, self._since = advice, now
        if now - self._since >= (PATIENCE if advice else RELIEF):
            self._told = advice
        return self._told


def _trouble(person: Person, legs_matter: bool) -> Advice | None:
    if not person.attended:
        return Advice.OUTSIDE
    pose = person.pose or person.depth_pose
    if is_too_close(pose, person.distance):
        return Advice.TOO_CLOSE
    if pose and legs_matter and not (pose.visible[KNEES] & (pose.points[KNEES, 1] <= 1)).any():
        return Advice.NO_LEGS
    return None
