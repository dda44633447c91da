"""All the words and signs that are drawn over the figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, sin

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from actspot.core.skeleton import HEAD
from actspot.drawing.colors import faded
from actspot.drawing.tags import draw_spinner
from actspot.kiosk.engine.view import KioskView
from actspot.kiosk.screen.figure_layer import FigureLayer
from actspot.kiosk.screen.text import TextPainter
from actspot.kiosk.screen.theme import KioskLayout, KioskTheme, part

_POINTS_SECONDS = 1.6  # seconds for which points are shown
_CAPTION_SECONDS = 6.0  # seconds, after which the people have the screen to themselves
_BADGE, _MARGIN, _LABEL, _GAP = 52, 30, 76, 14  # pixels


@dataclass(frozen=True)
class PanelRows:
    """The parts of the game's panel."""

    lead: QRectF
    title: QRectF
    figure: QRectF
    foot: QRectF

    @property
    def number(self) -> QRectF:
        """For a large number in the figure's place."""
        return part(self.figure, 0.1, 0.22, 0.9, 0.85)

    @classmethod
    def of(cls, layout: KioskLayout) -> "PanelRows":
        if layout.portrait:
            edges = (
                (0.44, 0.06, 0.97, 0.19),
                (0.44, 0.21, 0.97, 0.62),
                (0.02, 0.02, 0.44, 0.94),
                (0.44, 0.66, 0.97, 0.95),
            )
        else:
            edges = (
                (0.06, 0.03, 0.94, 0.095),
                (0.05, 0.105, 0.95, 0.3),
                (0.02, 0.2, 0.98, 0.81),
                (0.06, 0.83, 0.94, 0.975),
            )
        return cls(*(part(layout.panel, *row) for row in edges))


class Captions:
    """Draws the text of each state."""

    def __init__(self, theme: KioskTheme, layout: KioskLayout, family: str) -> None:
        self._theme, self._layout, self._config = theme, layout, theme.config
        self._has_named = False  # an action of these visitors', who then need no headline
        self._over_pictures = bool(theme.config.backdrops) or theme.config.screen.people == "picture"
        self._text = TextPainter(family, theme.background, self._over_pictures)

    def draw_cards(self, painter: QPainter, view: KioskView) -> None:
        """What goes behind a performer who shares the screen with visitors."""
        if view.players:
            painter.setPen(QPen(faded(self._theme.text, 0.16), 2))
            painter.setBrush(faded(self._theme.background, 1 if self._over_pictures else 0.8))
            painter.drawRoundedRect(self._layout.panel, 36, 36)

    def draw(self, painter: QPainter, view: KioskView, figures: FigureLayer, performed: str, seconds: float) -> None:
        """`performed` is the action that the main performer shows."""
        self._has_named = view.shows_people and (self._has_named or any(body.action for body in view.bodies))
        if view.phase == "attract":
            self._draw_invitation(painter, performed)
        elif not view.shows_people:
            self._draw_pause(painter, view, seconds)
        elif view.players:
            self._draw_panel(painter, view)
            self._draw_scores(painter, view, figures)
        else:
            self._draw_lobby(painter, view, figures)
            if not view.step:
                self._draw_labels(painter, view, figures)
        self._draw_badges(painter, view)

    def _headline(self, painter: QPainter, title: str, detail: str) -> None:
        caption = self._layout.caption
        self._text.write(painter, part(caption, 0, 0, 1, 0.66), title, self._theme.text, 88)
        self._text.write(painter, part(caption, 0, 0.66, 1, 1), detail, self._theme.accent, 44)

    def _draw_invitation(self, painter: QPainter, performed: str) -> None:
        self._headline(painter, self._config.text_for("invite"), self._config.text_for("invite_detail"))
        whole = self._layout.whole
        rect = QRectF(whole.center().x() - 320, whole.bottom() - (230 if self._layout.portrait else 110), 640, 76)
        self._text.write_pill(painter, rect, self._config.title(performed), self._theme.players[0])

    def _draw_pause(self, painter: QPainter, view: KioskView, seconds: float) -> None:
        whole, theme = self._layout.whole, self._theme
        if view.phase != "paused":
            draw_spinner(painter, _square(part(whole, 0, 0.33, 1, 0.33).center(), 110), theme.accent, seconds)
        self._text.write(painter, part(whole, 0.08, 0.4, 0.92, 0.6), self._config.text_for(view.phase), theme.text, 88)
        self._text.write(painter, part(whole, 0.1, 0.62, 0.9, 0.78), view.reason, theme.text, 32)

    def _draw_lobby(self, painter: QPainter, view: KioskView, figures: FigureLayer) -> None:
        config, theme = self._config, self._theme
        if view.step:
            self._headline(painter, config.text_for(view.step), "")
            self._draw_guidance(painter, view, figures)
        elif view.elapsed < _CAPTION_SECONDS and not self._has_named:
            self._headline(painter, config.text_for(view.phase), config.text_for(f"{view.phase}_detail"))
        if view.action:
            offer = config.text_for("start", action=config.title(view.action))
            self._text.write_pill(painter, part(self._layout.offer, 0, 0.84, 1, 1), offer, theme.accent)

    def _draw_guidance(self, painter: QPainter, view: KioskView, figures: FigureLayer) -> None:
        """A spot on the floor, and chevrons that run the way to go. Forwards is up, as on a road sign."""
        accent, (left, top), zoom = self._theme.accent, figures.framing.corner.tolist(), figures.framing.zoom
        spot = QPointF(left + (1 - view.centre) * view.aspect * zoom, top + 0.9 * zoom)
        painter.setBrush(faded(accent, 0.14))
        painter.setPen(QPen(faded(accent, 0.7 + 0.3 * sin(view.elapsed * 5)), 6))
        painter.drawEllipse(spot, 210, 40)
        painter.save()
        painter.translate(self._layout.caption.center().x(), self._layout.caption.bottom() + 90)
        painter.rotate({"step_right": 0, "step_back": 90, "step_left": 180}.get(view.step or "", 270))
        for index in range(3):
            chevron = [QPointF(70 * index - 100 + x, y) for x, y in ((0, -60), (55, 0), (0, 60))]
            pulse = faded(accent, 0.72 + 0.28 * sin(view.elapsed * 7 - index * 1.3))
            for color, width in ((self._theme.background, 32), (pulse, 22)):
                painter.setPen(QPen(color, width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
                painter.drawPolyline(chevron)
        painter.restore()

    def _draw_labels(self, painter: QPainter, view: KioskView, figures: FigureLayer) -> None:
        """Each person's action, above their head."""
        named = [body for body in view.bodies if body.action and body.id in figures.visitors]
        titles, rects = [self._config.title(body.action or "") for body in named], []
        room = self._layout.people_area(self._layout.offer if view.action else None)
        for body, title in zip(named, titles, strict=True):
            figure = figures.visitors[body.id]
            x, y, _ = figure.pixels[HEAD].tolist()
            width = min(self._text.pill_width(title, _LABEL), room.width() / len(named) - _GAP)
            top = min(max(y - 0.24 * figure.pixel_metre - _LABEL, room.top()), room.bottom() - _LABEL)
            rects.append(QRectF(x - width / 2, top, width, _LABEL))
        for body, title, rect in zip(named, titles, spread(rects, room), strict=True):
            self._text.write_pill(painter, rect, title, self._theme.player(figures.slot_of(view, body)))

    def _draw_panel(self, painter: QPainter, view: KioskView) -> None:
        config, theme, rows, write = self._config, self._theme, PanelRows.of(self._layout), self._text.write
        name, remaining = config.title(view.action or ""), view.remaining or 0
        count = config.text_for("round", round=view.round, rounds=config.game.rounds)
        if view.phase == "ready":
            write(painter, rows.title, config.text_for("ready"), theme.text, 80)
            self._draw_clock(painter, rows.number, remaining, remaining % 1)
            write(painter, rows.foot, config.text_for("ready_detail"), theme.text, 42)
        elif view.phase == "round":
            write(painter, rows.lead, f"{config.text_for('ask')}   {count}", theme.accent, 42)
            write(painter, rows.title, name, theme.text, 80, True)
            self._draw_clock(painter, rows.foot, remaining, remaining / config.game.seconds)
        elif view.phase == "verdict":
            hit = any(player.gained for player in view.players)
            write(painter, rows.lead, count, theme.accent, 42)
            write(
                painter,
                rows.title,
                config.text_for("hit" if hit else "miss"),
                theme.accent if hit else theme.text,
                96,
                True,
            )
            write(painter, rows.foot, name, theme.text, 48)
        else:
            scores = [player.score for player in view.players]
            winner = scores.index(max(scores))
            key = "result" if len(scores) == 1 else "draw" if len(set(scores)) == 1 else "winner"
            write(painter, rows.title, config.text_for(key, player=winner + 1), theme.text, 80, True)
            write(painter, rows.number, str(max(scores)), theme.players[winner], 210, True)
            if view.new_best:
                foot = QRectF(rows.foot.left(), rows.foot.center().y() - 38, rows.foot.width(), 76)
                self._text.write_pill(painter, foot, config.text_for("new_best"), theme.accent)

    def _draw_clock(self, painter: QPainter, rect: QRectF, remaining: float, share: float) -> None:
        """A ring that empties, round the seconds that are left."""
        side, theme = min(rect.width(), rect.height()), self._theme
        ring = _square(rect.center(), side * 0.92)
        self._text.write(painter, ring, str(max(ceil(remaining), 1)), theme.text, side * 0.5)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(faded(theme.text, 0.16), 4 + side * 0.03))
        painter.drawEllipse(ring)
        painter.setPen(QPen(theme.accent, 4 + side * 0.03, c=Qt.PenCapStyle.RoundCap))
        painter.drawArc(ring, 90 * 16, round(share * 360 * 16))

    def _draw_scores(self, painter: QPainter, view: KioskView, figures: FigureLayer) -> None:
        room, together, text_for = (
            self._layout.people_area(self._layout.panel),
            len(view.players) > 1,
            self._config.text_for,
        )
        for index, player in enumerate(view.players):
            color, middle = (
                self._theme.players[index],
                room.left() + room.width() * ((0.27, 0.73)[index] if together else 0.5),
            )
            card = QRectF(middle - 200, room.top() - (75 if self._layout.portrait else 115), 400, 156)
            if together:
                self._text.write(painter, part(card, 0, 0, 1, 0.28), text_for("player", player=index + 1), color, 34)
            self._text.write(painter, part(card, 0, 0.28, 1, 1), str(player.score), color, 92, True)
            share = (view.time - player.gained_at) / _POINTS_SECONDS
            if player.gained and share < 1 and view.phase != "result":
                rect = QRectF(middle - 180, card.bottom() + 6 + 120 * (1 - min(3 * share, 1)) ** 2, 360, 96)
                self._text.write_pill(painter, rect, text_for("points", points=player.gained), self._theme.accent)

    def _draw_badges(self, painter: QPainter, view: KioskView) -> None:
        """The day's best, and the word that this is no camera."""
        whole, theme, shade = self._layout.whole, self._theme, faded(self._theme.background, 0.92)
        strip = QRectF(_MARGIN, whole.bottom() - _BADGE - _MARGIN, whole.width() - 2 * _MARGIN, _BADGE)
        share = 0.52 if self._layout.portrait else 0.3
        if view.stand_in:
            notice = self._config.text_for(view.stand_in)
            self._text.write_pill(painter, part(strip, 1 - share, 0, 1, 1), notice, shade, theme.text, align=1)
        if view.best and self._config.game.rounds:
            best = self._config.text_for("best", score=view.best)
            self._text.write_pill(painter, part(strip, 0, 0, min(share, 0.46), 1), best, shade, theme.accent, align=0)


def spread(rects: Sequence[QRectF], within: QRectF) -> list[QRectF]:
    """Moved sideways until none is above or over another, and all are `within`. Their widths must allow that."""
    moved = [QRectF(rect) for rect in rects]
    ordered, edge = sorted(moved, key=lambda rect: rect.center().x()), within.left()
    for rect in ordered:
        rect.moveLeft(max(rect.left(), edge))
        edge = rect.right() + _GAP
    edge = within.right()
    for rect in reversed(ordered):
        rect.moveRight(min(rect.right(), edge))
        edge = rect.left() - _GAP
    return moved


def _square(centre: QPointF, side: float) -> QRectF:
    return QRectF(centre.x() - side / 2, centre.y() - side / 2, side, side)
