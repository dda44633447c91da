"""Paints views, one frame after another."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPoint, QRectF, QSize
from PySide6.QtGui import QImage, QPainter

from actspot.core.skeleton import SHOULDERS
from actspot.drawing.canvas import draw_image, image_of, image_over, painting
from actspot.drawing.colors import faded
from actspot.kiosk.engine.config import KioskConfig
from actspot.kiosk.engine.view import KioskView
from actspot.kiosk.screen.backdrop import Backdrop
from actspot.kiosk.screen.captions import Captions, PanelRows
from actspot.kiosk.screen.figure_layer import ActionDemonstration, FigureLayer
from actspot.kiosk.screen.media import MediaPlayer
from actspot.kiosk.screen.theme import KioskLayout, KioskTheme, part

_DEMONSTRATION_SECONDS = 5.2  # for which an idle performer shows each action
_LOGO, _POP_UP = QSize(280, 84), QSize(520, 520)
_STILL_SECONDS, _CLIP_SECONDS, _POP_UP_FADE = 2.5, 30.0, 0.25
_MAX_POP_UPS = 4
_PICTURE_DIMMING = 0.3


@dataclass
class _PopUp:
    """An action's picture or clip, beside whoever did it."""

    player: MediaPlayer
    person: int
    x: float
    age: float = 0.0  # since its first image
    opacity: float = 0.0


class KioskRenderer:
    """Keeps all that moves from frame to frame. The image that it returns is painted over by the next."""

    def __init__(self, config: KioskConfig, layout: KioskLayout, family: str = "") -> None:
        self.layout, self._config, self._theme = layout, config, KioskTheme(config)
        self._frame = np.full((layout.size[1], layout.size[0], 4), 255, np.uint8)
        self._image = image_over(self._frame)
        self._backdrop, self._figures = Backdrop(self._theme, layout.size), FigureLayer(self._theme, layout.size)
        self._captions = Captions(self._theme, layout, family)
        self._logo = MediaPlayer(config.screen.logo, _LOGO) if config.screen.logo else None
        self._pop_ups: list[_PopUp] = []
        self._last = KioskView("starting")
        self._seconds = 0.0

    def render(self, view: KioskView, dt: float) -> QImage:
        """`dt` is the seconds since the last frame."""
        figures, layout, frame = self._figures, self.layout, self._frame
        self._seconds += dt
        figures.advance(dt)
        beside = layout.panel if view.players else layout.offer if view.action else None
        figures.show_visitors(view, layout.people_area(beside), layout.whole)
        performers = self._performers(view)
        figures.show_performers(performers, trails=view.phase == "attract")
        self._add_effects(view, dt)
        with painting(self._image) as painter:
            self._backdrop.draw(painter, view.phase, dt)
            if view.image is not None:
                (x, y), zoom = figures.framing.corner.tolist(), figures.framing.zoom
                draw_image(painter, QRectF(x, y, zoom * view.aspect, zoom), image_of(view.image), mirror=True)
                painter.fillRect(layout.whole, faded(self._theme.background, _PICTURE_DIMMING))
            painter.setOpacity(1 if view.image is None else 0.5)
            painter.drawImage(QPoint(0, 0), image_over(figures.haze.layer(self._theme.occlusion), premultiplied=True))
            painter.setOpacity(1)
            figures.draw_trails(frame)
            if view.image is None:
                figures.draw_visitors(frame)
            self._draw_pop_ups(painter, layout.people_area(beside), dt)
            self._captions.draw_cards(painter, view)
            figures.draw_performers(frame)
            performed = performers["middle"].action.name if "middle" in performers else ""
            self._captions.draw(painter, view, figures, performed, self._seconds)
            if self._logo and self._logo.image:
                painter.drawImage(QPoint(30, 28), self._logo.image)
        self._last = view
        return self._image

    def close(self) -> None:
        self._backdrop.close()
        for player in filter(None, (self._logo, *(pop_up.player for pop_up in self._pop_ups))):
            player.stop()

    def _performers(self, view: KioskView) -> dict[str, ActionDemonstration]:
        layout, actions = self.layout, self._config.actions
        if view.action and view.phase in ("mirror", "round", "verdict"):
            rect = PanelRows.of(layout).figure if view.players else part(layout.offer, 0, 0, 1, 0.8)
            return {"coach": ActionDemonstration(actions[view.action], view.elapsed, rect, None)}
        if view.phase != "attract":
            return {}
        if layout.portrait:
            rects = (-0.04, 0.45, 0.42, 0.73), (0.58, 0.45, 1.04, 0.73), (0.0, 0.24, 1.0, 0.85)
        else:
            rects = (0.02, 0.2, 0.38, 0.82), (0.62, 0.2, 0.98, 0.82), (0.25, 0.1, 0.75, 0.87)
        names, performers = self._config.game.actions or tuple(actions), {}
        for index, (name, edges) in enumerate(zip(("left", "right", "middle"), rects, strict=True)):
            turn, elapsed = divmod(self._seconds + index * 1.7, _DEMONSTRATION_SECONDS)
            action = actions[names[int(turn + index * len(names) / 3) % len(names)]]
            performers[name] = ActionDemonstration(action, elapsed, part(layout.whole, *edges), (index + 1) % 3)
        return performers

    def _add_effects(self, view: KioskView, dt: float) -> None:
        """Sparks for an action, for points and for the result, and the action's own media."""
        figures, whole, still = self._figures, self.layout.whole, np.zeros(2, np.float32)

        def burst(person: int, count: int, speed: float) -> float | None:
            """Returns where they are across the screen."""
            if not (figure := figures.visitors.get(person)):
                return None
            chest = figure.pixels[SHOULDERS, :2].mean(0)
            figures.sparks.emit(chest, still, figure.colors[0], count, speed, 1.4)
            figures.haze.add(chest[None], speed, np.array([0.35], np.float32), figure.colors[0])
            return float(chest[0])

        for event in view.events_since(self._last):
            across = burst(event.person, 90, 420)
            for path in self._config.media.get(event.action, ()):
                x = whole.center().x() if across is None else across
                self._pop_ups.append(_PopUp(MediaPlayer(path, _POP_UP), event.person, x))
        for player, before in zip(view.players, self._last.players, strict=False):
            if player.score > before.score:
                burst(player.person, 320, 760)
        if view.phase == "result":
            for across, slot in ((0.3, 0), (0.95, 1)):
                foot = np.array([across * whole.width(), whole.height()], np.float32)
                upwards = np.array([(0.62 - across) * 2200, -1.9 * whole.height()], np.float32)
                figures.sparks.emit(foot, upwards, self._theme.figure_colors(slot)[0], 150 * dt, 150, 1.5)

    def _draw_pop_ups(self, painter: QPainter, room: QRectF, dt: float) -> None:
        kept = []
        for index, pop_up in enumerate(self._pop_ups):
            player, image = pop_up.player, pop_up.player.image
            pop_up.age += dt if image else 0
            later = self._pop_ups[index + 1 :]
            replaced = len(later) >= _MAX_POP_UPS or any(p.person == pop_up.person and p.player.image for p in later)
            ended = player.finished and (not player.still or pop_up.age > _STILL_SECONDS)
            over = replaced or ended or pop_up.age > _CLIP_SECONDS
            pop_up.opacity = min(pop_up.opacity + dt / _POP_UP_FADE * (-1 if over else bool(image)), 1)
            if over and pop_up.opacity <= 0:
                player.stop()
                continue
            kept.append(pop_up)
            if image:  # on the side where there is more room, so that it hides nobody who is alone
                x = pop_up.x + 200 if pop_up.x <= room.center().x() else pop_up.x - 200 - image.width()
                x = min(max(x, room.left()), room.right() - image.width())
                painter.setOpacity(pop_up.opacity)
                painter.drawImage(QPoint(round(x), round(room.center().y() - image.height() * 0.6)), image)
        painter.setOpacity(1)
        self._pop_ups = kept
