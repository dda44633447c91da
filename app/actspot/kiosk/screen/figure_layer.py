"""The figures and their light: who is shown, in which colour, and how large."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF

from actspot.core.actions import Action
from actspot.core.arrays import Floats
from actspot.core.skeleton import ANKLES, BONE_LENGTHS, BONES, ELBOWS, HEAD, HIPS, KNEES, SHIN, SHOULDERS, THIGH, WRISTS
from actspot.drawing.prototype import REACH, prototype_joints
from actspot.kiosk.engine.view import KioskBody, KioskView
from actspot.kiosk.screen.figure import AnimatedFigure, easing
from actspot.kiosk.screen.raster import Pixels
from actspot.kiosk.screen.theme import KioskTheme
from actspot.kiosk.screen.trails import Haze, Sparks

_GROW, _SHRINK, _GLIDE = 0.25, 5.0, 0.45  # seconds: the framing makes room quickly, and closes in slowly
_HOLD = 0.4  # seconds for which someone whom the tracker has lost stays as they were
_BONES, _BONE_LENGTHS = np.array(BONES), np.array(BONE_LENGTHS)


class ActionDemonstration(NamedTuple):
    """A figure that shows an action."""

    action: Action
    seconds: float  # since it began
    rect: QRectF
    slot: int | None  # of its colour


class AutoFraming:
    """Zooms and pans so that people fill their part of the screen. The mirrored image is one unit high."""

    def __init__(self) -> None:
        self.corner, self.zoom = np.zeros(2, np.float32), 0.0  # where the image is in the frame, and its height
        self._bounds: Floats | None = None

    def update(
        self, figures: Sequence[AnimatedFigure], aspect: float, area: QRectF, dt: float, cover: QRectF | None
    ) -> None:
        """With no figures it shows the whole image. With `cover`, the image fills that at least."""
        wanted = np.array([0, 0, aspect, 1], np.float32)
        if figures:
            boxes = np.array([_room_for(figure) for figure in figures])
            wanted = np.concatenate([boxes[:, :2].min(0), boxes[:, 2:].max(0)])
        first = self._bounds is None
        bounds = wanted if self._bounds is None else self._bounds
        growing = (wanted - bounds) * (-1, -1, 1, 1) > 0
        self._bounds = bounds + (wanted - bounds) * np.where(growing, easing(dt, _GROW), easing(dt, _SHRINK))
        left, top, right, bottom = self._bounds.tolist()
        zoom = min(area.width() / (right - left), area.height() / (bottom - top))
        if cover:
            least = max(cover.height(), cover.width() / aspect)
            zoom = min(max(zoom, least), 1.2 * least)  # a picture that is enlarged further is a blur
        # Whoever stands to one side of the room stays on that side of the screen, as in a mirror.
        side = min(max(0.5 + ((left + right) / 2 - aspect / 2) / max(aspect - (right - left), 0.5), 0), 1)
        spare = max(area.height() - (bottom - top) * zoom, 0) * (0.25 if bottom < 0.9 else 0)
        x = area.left() + side * (area.width() - (right - left) * zoom) - left * zoom
        corner = np.array([x, area.bottom() - spare - bottom * zoom])
        if cover:
            corner = np.clip(
                corner, (cover.right() - aspect * zoom, cover.bottom() - zoom), (cover.left(), cover.top())
            )
        share = 1 if first else easing(dt, _GLIDE)
        self.corner = np.asarray(self.corner + (corner - self.corner) * share, np.float32)
        self.zoom += (zoom - self.zoom) * share

    def reset(self) -> None:
        self._bounds = None


class FigureLayer:
    """Keeps a figure for each visitor and each performer, and all their trails."""

    def __init__(self, theme: KioskTheme, size: tuple[int, int]) -> None:
        self.haze, self.sparks, self.framing = Haze(size), Sparks(), AutoFraming()
        self.visitors: dict[int, AnimatedFigure] = {}
        self.performers: dict[str, AnimatedFigure] = {}
        self._theme = theme
        self._slots: dict[int, int] = {}
        self._seen: dict[int, float] = {}
        self._seconds = self._dt = 0.0

    def advance(self, dt: float) -> None:
        """Call it first in each frame."""
        self._seconds, self._dt = self._seconds + dt, dt
        self.haze.update(dt, self._seconds)
        self.sparks.update(dt, self._seconds)

    def show_visitors(self, view: KioskView, area: QRectF, whole: QRectF) -> None:
        bodies, dt = {body.id: body for body in view.bodies if view.shows_people}, self._dt
        for body in bodies.values():
            self._slots.setdefault(body.id, next(slot for slot in count() if slot not in self._slots.values()))
            (joints, metre), colors = _mirrored(body, view.aspect), self._colors(view, body)
            figure = self.visitors.get(body.id) or self.visitors.setdefault(
                body.id, AnimatedFigure(joints, metre, colors)
            )
            figure.follow(joints, metre, colors, 1.0 if self.slot_of(view, body) is not None else 0.55, dt)
            figure.follow_depth(body.depth, dt)
            self._seen[body.id] = self._seconds
        for id, figure in list(self.visitors.items()):
            if id not in bodies:
                held = view.shows_people and self._seconds - self._seen[id] < _HOLD
                figure.follow(figure.joints, figure.metre, figure.colors, figure.opacity * held, dt)
                if figure.opacity < 0.02:
                    del self.visitors[id], self._slots[id], self._seen[id]
        if not self.visitors and view.image is None and view.phase != "guide":
            self.framing.reset()
            return
        main = [self.visitors[id] for id, body in bodies.items() if body.attended]
        main = [] if view.phase == "guide" else main or list(self.visitors.values())
        self.framing.update(main, view.aspect, area, dt, None if view.image is None else whole)
        for figure in self.visitors.values():
            figure.place(self.framing.corner, self.framing.zoom)
            figure.emit(self.haze, self.sparks, dt, self._seconds)

    def show_performers(self, wanted: dict[str, ActionDemonstration], trails: bool) -> None:
        """One who keeps their name from frame to frame moves smoothly into their next action."""
        for name, (action, seconds, rect, slot) in wanted.items():
            joints = np.asarray(prototype_joints(action, seconds) * (-1, -1, 1), np.float32)  # as a reflection
            colors = self._theme.figure_colors(slot)
            figure = self.performers.get(name) or self.performers.setdefault(name, AnimatedFigure(joints, 1.0, colors))
            figure.follow(joints, 1.0, colors, 1.0, self._dt)
            feet = np.array([rect.center().x(), rect.bottom()], np.float32)
            figure.place(feet, min(rect.height(), rect.width() * 1.3) / REACH)
            if trails:
                figure.emit(self.haze, self.sparks, self._dt, self._seconds, 0.8)
        self.performers = {name: figure for name, figure in self.performers.items() if name in wanted}

    def slot_of(self, view: KioskView, body: KioskBody) -> int | None:
        """Which colour is theirs. None for an onlooker."""
        if players := [player.person for player in view.players]:
            return players.index(body.id) if body.id in players else None
        return self._slots.get(body.id) if body.attended else None

    def draw_trails(self, frame: Pixels) -> None:
        for figure in (*self.visitors.values(), *self.performers.values()):
            figure.draw_hand_trails(frame, self._theme.occlusion)
        self.sparks.draw(frame, self._theme.occlusion)

    def draw_visitors(self, frame: Pixels) -> None:
        bottom = float(self.framing.corner[1]) + self.framing.zoom
        for figure in sorted(self.visitors.values(), key=lambda figure: figure.metre):
            figure.draw(frame, self._seconds, bottom + 0.1 * figure.pixel_metre)

    def draw_performers(self, frame: Pixels) -> None:
        for figure in self.performers.values():
            figure.draw(frame, self._seconds)

    def _colors(self, view: KioskView, body: KioskBody) -> Floats:
        return self._theme.figure_colors(self.slot_of(view, body))


def _mirrored(body: KioskBody, aspect: float) -> tuple[Floats, float]:
    """Their joints in the mirrored image, with arms in front of the torso, and the length of a metre there."""
    points, visible = (body.pose.points * (-aspect, 1) + (aspect, 0)).astype(np.float32), body.pose.visible
    scales = np.linalg.norm(points[_BONES[:, 0]] - points[_BONES[:, 1]], axis=1) / _BONE_LENGTHS
    seen = visible[_BONES].all(1)
    # A bone that points at the camera looks short, so the longer ones tell the scale.
    metre = min(max(float(np.percentile(scales[seen] if seen.any() else scales, 70)), 0.04), 3.0)
    for upper, lower, length in ((HIPS, KNEES, THIGH), (KNEES, ANKLES, SHIN)):
        if not visible[lower].any():  # the estimator's guess at hidden legs is often wild
            points[lower] = points[upper] + (0, length * metre)
    depths = np.zeros((len(points), 1), np.float32)
    depths[ELBOWS], depths[WRISTS], depths[HEAD] = 0.1 * metre, 0.22 * metre, 0.02 * metre
    return np.hstack([points, depths]), metre


def _room_for(figure: AnimatedFigure) -> tuple[float, float, float, float]:
    """Left, top, right and bottom of the space that they need to raise their arms, as far as the image goes."""
    joints, metre = figure.joints, figure.metre
    x, y = joints[SHOULDERS, :2].mean(0)
    left, right = min(x - 0.62 * metre, joints[:, 0].min()), max(x + 0.62 * metre, joints[:, 0].max())
    top, bottom = min(y - 0.62 * metre, joints[:, 1].min()), joints[:, 1].max() + 0.14 * metre
    bottom = min(bottom, 0.97) if bottom > 1.1 else bottom
    return left, min(max(top, -0.15), bottom - 0.1), right, bottom
