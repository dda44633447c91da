"""Where things are on a timeline, and how they look."""

from dataclasses import dataclass

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from actspot.core.records import Event
from actspot.core.text import action_title
from actspot.desktop import theme
from actspot.desktop.presenters.event_store import EventStore
from actspot.desktop.presenters.time_window import TimeWindow
from actspot.desktop.presenters.wording import clock
from actspot.drawing.colors import action_color, faded, person_color
from actspot.drawing.tags import draw_text, sized

RULER, LANE, GUTTER, MARGIN = 24, 30, 72, 14
_SHORTEST_TITLE = 26


@dataclass(frozen=True)
class TimelineLayout:
    """A ruler, and a lane for each person. Two layouts that are equal look the same."""

    event_store: EventStore
    revision: int
    selected: int | None
    window: TimeWindow
    people: tuple[int, ...]  # those in sight, from the top
    lanes: int
    analysed: float
    width: int
    trimmed: Event | None = None  # as it is being dragged

    def x(self, time: float) -> float:
        return GUTTER + (time - self.window.start) / self.window.span * (self.width - GUTTER - MARGIN)

    def time(self, x: float) -> float:
        return self.window.start + (x - GUTTER) / (self.width - GUTTER - MARGIN) * self.window.span

    def person_at(self, y: float) -> int | None:
        lane = int((y - RULER) // LANE)
        return self.people[lane] if 0 <= lane < len(self.people) else None

    def bars(self) -> list[tuple[Event, QRectF]]:
        events = (self.trimmed if self.trimmed and e.id == self.trimmed.id else e for e in self.event_store.events)
        return [
            (event, self._bar(self.people.index(event.person), event.start, end))
            for event in events
            if event.person in self.people
            and event.start <= self.window.end
            and (end := self.event_store.end_of(event, self.analysed)) >= self.window.start
        ]

    def bar_at(self, position: QPointF) -> tuple[Event, QRectF] | None:
        near = [(event, bar) for event, bar in self.bars() if bar.adjusted(-3, -2, 3, 2).contains(position)]
        return max(near, key=lambda each: (each[1].contains(position), each[0].id == self.selected), default=None)

    def draw(self, painter: QPainter) -> None:
        painter.setFont(sized(painter.font(), 11))
        self._draw_ruler(painter)
        for lane in range(self.lanes):
            self._draw_lane(painter, lane)
        painter.setClipRect(QRectF(GUTTER - 2, RULER, self.width - GUTTER - MARGIN + 4, LANE * len(self.people)))
        bars = self.bars()
        for event, bar in bars:
            self._draw_event(painter, event, bar)
        self._draw_titles(painter, bars)

    def _bar(self, lane: int, start: float, end: float) -> QRectF:
        left, right = max(self.x(start), -LANE), min(self.x(end), self.width + LANE)
        return QRectF(left, RULER + lane * LANE + 2, max(right - left, 3), LANE - 4)

    def _draw_ruler(self, painter: QPainter) -> None:
        ticks = self.window.ticks((self.width - GUTTER) / 64)
        decimals = int(any(abs(tick - round(tick)) > 0.01 for tick in ticks))
        for tick in ticks:
            x = round(self.x(tick)) + 0.5
            painter.setPen(theme.color("line"))
            painter.drawLine(QLineF(x, 7, x, RULER))
            if x < self.width - 44:
                draw_text(painter, QRectF(x + 5, 4, 60, 16), clock(tick, decimals), theme.color("muted"))

    def _draw_lane(self, painter: QPainter, lane: int) -> None:
        """Filled as far as the analysis has come, and tinted while the person is in view."""
        whole = self._bar(lane, self.window.start, self.window.end)
        painter.setPen(QPen(theme.color("line"), 1, Qt.PenStyle.DotLine))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(whole.adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.color("raised"))
        painter.drawRoundedRect(whole.intersected(self._bar(lane, 0, self.analysed)), 4, 4)
        if lane < len(self.people):
            person = self.people[lane]
            if stay := self.event_store.presence.get(person):
                painter.setBrush(faded(person_color(person), 0.07))
                painter.drawRoundedRect(whole.intersected(self._bar(lane, stay[0], min(stay[1], self.analysed))), 4, 4)
            draw_text(painter, QRectF(12, whole.top(), GUTTER - 14, LANE - 4), f"Person {person}", theme.color("muted"))

    def _draw_event(self, painter: QPainter, event: Event, bar: QRectF) -> None:
        color = action_color(event.action)
        painter.setPen(QPen(theme.color("text"), 1.5) if event.id == self.selected else Qt.PenStyle.NoPen)
        painter.setBrush(faded(color, 0.38))
        painter.drawRoundedRect(bar, 3, 3)
        painter.fillRect(bar.adjusted(0.5, bar.height() - 4, -0.5, -0.5), color)

    def _draw_titles(self, painter: QPainter, bars: list[tuple[Event, QRectF]]) -> None:
        """Most events are shorter than their names, so a name may run on as far as the next event."""
        limits: dict[int, float] = {}
        for event, bar in reversed(bars):
            left, right = max(bar.left(), GUTTER) + 3, limits.get(event.person, self.width - MARGIN) - 2
            limits[event.person] = bar.left()
            if right - left >= _SHORTEST_TITLE:
                room = QRectF(left, bar.top(), right - left, bar.height() - 4)
                draw_text(painter, room, action_title(event.action), theme.color("text"))
