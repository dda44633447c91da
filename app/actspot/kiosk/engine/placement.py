"""Where people stand, and what the camera's view of them allows."""

from collections.abc import Sequence

import numpy as np

from actspot.core.actions import Action
from actspot.core.arrays import Floats
from actspot.core.skeleton import ANKLES, HIPS, KNEES, SHOULDER_WIDTH, SHOULDERS, TORSO
from actspot.kiosk.engine.view import KioskBody, Step
from actspot.tracking.placement import is_too_close

MAX_DISTANCE = 4.2  # metres
_MIN_TORSO = 0.11  # of the image's height, where there is no depth
_WIDEST_OFFSET = 0.4  # image heights from the middle
_EDGE = 0.14  # of the image's width, which an outstretched arm needs
_MEMORY = 1.0  # seconds over which a joint's visibility is averaged
_MIN_VISIBILITY = 0.8
_FACING_MEMORY, _TURNED_AWAY = 0.6, -0.3


def position_of(body: KioskBody) -> float:
    return float(body.pose.points[SHOULDERS, 0].mean())


def torso_height(body: KioskBody) -> float:
    return float(abs((body.pose.points[HIPS, 1] - body.pose.points[SHOULDERS, 1]).mean()))


def step_for(body: KioskBody, aspect: float, centre: float) -> Step | None:
    """None if they are well placed. The screen is a mirror, so the image's left is the screen's right."""
    pose, position = body.pose, position_of(body)
    if is_too_close(pose, body.distance, headroom=0.04):
        return "step_back"
    reach = _WIDEST_OFFSET / aspect
    left, right = min(max(centre - reach, _EDGE), centre), max(min(centre + reach, 1 - _EDGE), centre)
    if not left <= position <= right:
        return "step_left" if position < left else "step_right"
    too_far = body.distance > MAX_DISTANCE if body.distance else torso_height(body) < _MIN_TORSO
    return "step_closer" if too_far else None


class FacingEstimator:
    """Tells who has their back to the camera: their left shoulder is then on the image's left."""

    def __init__(self, aspect: float) -> None:
        self._aspect = aspect
        self._averages: dict[int, float] = {}  # from -1, turned away, to 1

    def facing(self, bodies: Sequence[KioskBody], seconds: float) -> list[KioskBody]:
        """Those who face the camera or stand sideways to it."""
        averages = {}
        for body in bodies:
            across = float(np.subtract(*body.pose.points[SHOULDERS, 0])) * self._aspect
            now = min(max(across / max(torso_height(body), 0.01) * TORSO / SHOULDER_WIDTH, -1), 1)
            before = self._averages.get(body.id, -0.8)  # a first pose is often back to front
            averages[body.id] = before + (now - before) * min(seconds / _FACING_MEMORY, 1)
        self._averages = averages
        return [body for body in bodies if averages[body.id] > _TURNED_AWAY]


class JointVisibility:
    """Which joints of each person have lately been in view."""

    def __init__(self) -> None:
        self._averages: dict[int, Floats] = {}

    def update(self, bodies: Sequence[KioskBody], seconds: float) -> None:
        for body in bodies:
            seen = (body.pose.visible & (body.pose.points[:, 1] <= 1)).astype(np.float32)
            averages = self._averages.setdefault(body.id, seen)
            averages += (seen - averages) * min(seconds / _MEMORY, 1)

    def forget(self, person: int) -> None:
        self._averages.pop(person, None)

    def allow(self, action: Action, people: Sequence[int]) -> bool:
        """Hands come into view when they are raised, so only legs are asked about."""
        needed = [KNEES] * action.needs_legs + [ANKLES] * bool(set(ANKLES) & set(action.joints))
        known = [self._averages[person] for person in people if person in self._averages]
        return all(averages[pair].max() > _MIN_VISIBILITY for averages in known for pair in needed)
