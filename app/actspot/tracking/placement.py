"""Whether a person stands where recognition can work."""

import numpy as np

from actspot.core.records import Pose
from actspot.core.skeleton import HEAD, KNEES, SHOULDERS

_MIN_DISTANCE = 0.9  # metres; nearer, an arm's reach leaves the view
_MAX_SHOULDER_WIDTH = 0.45  # of the image's width, likewise


def is_too_close(pose: Pose | None, distance: float | None, headroom: float = 0.0) -> bool:
    """`headroom` is the share of the image's height that must be free above the head."""
    if distance is not None and distance < _MIN_DISTANCE:
        return True
    if pose is None:
        return False
    too_wide = np.ptp(pose.points[SHOULDERS, 0]) > _MAX_SHOULDER_WIDTH and not pose.visible[KNEES].any()
    return bool(too_wide or pose.points[HEAD, 1] < headroom)
