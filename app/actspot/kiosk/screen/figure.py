"""One figure on the screen: a visitor, or a performer who shows an action."""

from math import exp

import numpy as np

from actspot.core.arrays import Floats
from actspot.core.records import Depth
from actspot.core.skeleton import ANKLES, ELBOWS, HEAD, HIPS, JOINT_COUNT, KNEES, SHOULDERS, WRISTS
from actspot.kiosk.screen.height_field import depth_fields, surface_of_depth, surface_of_joints
from actspot.kiosk.screen.raster import Pixels
from actspot.kiosk.screen.trails import HandTrail, Haze, Sparks

_FOLLOW, _FADE = 0.05, 0.15  # seconds in which joints, and opacity and colours, go two thirds of the way
_SLOW, _FAST = 0.35, 1.3  # metres a second, at which a hand leaves no light and all of it
_SWAYING = [HEAD, *ELBOWS, *WRISTS, *KNEES, *ANKLES, *HIPS]


def easing(dt: float, seconds: float) -> float:
    """The share of the way that an exponential approach goes in `dt`."""
    return 1 - exp(-dt / seconds)


class AnimatedFigure:
    """Follows measurements smoothly at the screen's rate, and leaves trails.

    Its joints are in units of the caller's, with y down. `place` says where those are in the frame.
    """

    def __init__(self, joints: Floats, metre: float, colors: Floats) -> None:
        self.joints, self.metre, self.colors = joints.astype(np.float32), metre, colors.copy()
        self.opacity = 0.0
        self.pixels = self.joints
        self._corner, self._zoom = np.zeros(2, np.float32), 1.0
        self._velocity = np.zeros((JOINT_COUNT, 2), np.float32)  # metres a second
        self._hand_trails = HandTrail(), HandTrail()
        self._depth: Depth | None = None
        self._fields: Floats | None = None
        self._new_fields: Floats | None = None

    @property
    def pixel_metre(self) -> float:
        return self.metre * self._zoom

    def follow(self, joints: Floats, metre: float, colors: Floats, opacity: float, dt: float) -> None:
        step = (joints - self.joints) * np.float32(easing(dt, _FOLLOW))
        self.joints += step
        self._velocity += (step[:, :2] / max(self.metre * dt, 1e-6) - self._velocity) * easing(dt, 0.08)
        self.metre += (metre - self.metre) * easing(dt, 0.3)
        self.colors += (colors - self.colors) * easing(dt, _FADE)
        self.opacity += (opacity - self.opacity) * easing(dt, _FADE)

    def follow_depth(self, depth: Depth | None, dt: float) -> None:
        """The unit is then the depth image's height. Blending distances morphs one outline into the next."""
        if depth is None:
            self._fields = self._new_fields = None
        elif self._depth is None or not np.array_equal(depth, self._depth):
            self._new_fields = depth_fields(depth, self.metre * len(depth))
        self._depth = depth
        if (new := self._new_fields) is not None:
            old = new if self._fields is None or self._fields.shape != new.shape else self._fields
            # Far outside, a distance only says "not here", and must not hold back a fast arm.
            self._fields = new + (np.minimum(old, new + 2) - new) * np.float32(1 - easing(dt, 0.035))

    def place(self, corner: Floats, zoom: float) -> None:
        self._corner, self._zoom = corner, zoom
        self.pixels = np.asarray(self.joints * zoom + (*corner, 0), np.float32)

    def emit(self, haze: Haze, sparks: Sparks, dt: float, seconds: float, strength: float = 1.0) -> None:
        points, metre, (upper, lower, rim, _) = self.pixels[:, :2], self.pixel_metre, self.colors
        strength *= self.opacity**2
        own = self._velocity - self._velocity[SHOULDERS + HIPS].mean(0) * 0.7  # so that walking leaves little
        energy = np.clip((np.linalg.norm(own, axis=1) - _SLOW) / (_FAST - _SLOW), 0, 1) * strength
        sway = np.clip(np.linalg.norm(self._velocity[_SWAYING], axis=1) / _FAST, 0.04, 1) * strength
        haze.add(points[_SWAYING], 0.3 * min(metre, 700), sway * dt * 1.1, lower)
        haze.add(points[WRISTS], 0.24 * min(metre, 700), energy[WRISTS] * dt * 7, upper)
        centre = points[SHOULDERS + SHOULDERS + HIPS].mean(0)
        haze.glow(centre[None], (0.95 * metre, 1.25 * metre), 0.2 * self.opacity, lower)
        feet = np.array([points[ANKLES, 0].mean(), points[ANKLES, 1].max() + 0.08 * metre])
        haze.glow(feet[None], (0.8 * metre, 0.11 * metre), 0.5 * self.opacity, upper)
        haze.glow(points[WRISTS], (0.2 * min(metre, 700),) * 2, 0.6 * energy[WRISTS], rim)
        for trail, joint in zip(self._hand_trails, WRISTS, strict=True):
            side = np.tanh((points[joint - 2, 0] - centre[0]) / (0.1 * metre))  # the elbow's
            drift = (points[joint] - centre) * (1.1, 0.6) + (side * min(0.55 * metre, 280), 0)
            trail.update(points[joint], drift, float(energy[joint]), dt, seconds)
        for joint in WRISTS + ANKLES:
            sparks.emit(points[joint], self._velocity[joint] * metre, upper, 70 * dt * energy[joint], 50)
        sparks.emit(centre, np.zeros(2, np.float32), upper, 9 * dt * strength, 0.7 * metre)

    def draw_hand_trails(self, frame: Pixels, occlusion: float) -> None:
        for trail in self._hand_trails:
            trail.draw(frame, self.colors[[2, 0, 1, 3]], occlusion)

    def draw(self, frame: Pixels, seconds: float, bottom: float = np.inf) -> None:
        metre, size = self.pixel_metre, (frame.shape[1], frame.shape[0])
        if self._fields is None:
            surface = surface_of_joints(self.pixels, metre, size)
        else:
            surface = surface_of_depth(self._fields, self._corner, self._zoom / len(self._fields), metre, size)
        surface.draw(frame, self.colors, metre, self.opacity, seconds, bottom)
