"""Says why recognition cannot work, when it cannot."""

from collections.abc import Sequence
from enum import Enum

from actspot.core.records import Person
from actspot.core.skeleton import KNEES
from actspot.tracking.placement import is_too_close

SHOW_AFTER = 1.0  # seconds for which a problem must last before it is shown
HIDE_AFTER = 0.3  # and for which it must be over


class Advice(Enum):
    """A reason why recognition cannot work, in the words that the user sees."""

    NOBODY = "Nobody in view"
    TOO_CLOSE = "Too close: head and arms must be in view"
    OUTSIDE = "Too far away, or outside the zone"
    NO_LEGS = "Legs out of view: only upper-body actions are recognised"


def advice_for(people: Sequence[Person], legs_matter: bool) -> Advice | None:
    """None if anyone is well placed."""
    problems = [_problem(person, legs_matter) for person in sorted(people, key=lambda person: not person.attended)]
    return None if None in problems else problems[0] if problems else Advice.NOBODY


class AdviceFilter:
    """Steadies advice, so that someone passing through the edge of the view sets off none."""

    def __init__(self) -> None:
        self._shown: Advice | None = None
        self._pending: Advice | None = None
        self._since = 0.0

    def update(self, advice: Advice | None, now: float) -> Advice | None:
        if advice != self._pending:
            self._pending, self._since = advice, now
        if now - self._since >= (SHOW_AFTER if advice else HIDE_AFTER):
            self._shown = advice
        return self._shown


def _problem(person: Person, legs_matter: bool) -> Advice | None:
    if not person.attended:
        return Advice.OUTSIDE
    pose = person.pose or person.depth_pose
    if is_too_close(pose, person.distance):
        return Advice.TOO_CLOSE
    if pose and legs_matter and not (pose.visible[KNEES] & (pose.points[KNEES, 1] <= 1)).any():
        return Advice.NO_LEGS
    return None
