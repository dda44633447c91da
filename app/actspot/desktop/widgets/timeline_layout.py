"""Where things are on a timeline, and how they look."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from actspot.core.records import Event
from actspot.core.text import action_title, one_line
from actspot.desktop import theme
from actspot.desktop.presenters.coding import COMMENT
from actspot.desktop.presenters.time_window import TimeWindow
from actspot.desktop.presenters.timeline_rows import TimelineRows
from actspot.desktop.presenters.wording import format_time
from actspot.drawing.colors import action_color, faded, person_color
from actspot.drawing.tags import draw_text, sized
from actspot.study.event_store import EventStore

RULER, ROW, LANE_GAP, GUTTER, MARGIN = 24, 26, 4, 92, 14
TALL_ROW = 56  # what a row grows to, where there is room
_SHORTEST_TITLE, _MOMENT = 26, 10  # pixels
_PLAIN_BAR = 6  # pixels; a narrower bar shows no rounded corners, and thousands of those would be slow

MarkedSpan = tuple[float, float, str]


class Lane(NamedTuple):
    """One person's part of a timeline."""

    person: int | None  # None for the empty lane that stands in until someone is found
    top: int
    rows: int
    row_height: int

    @property
    def bottom(self) -> int:
        return self.top + self.rows * self.row_height + LANE_GAP


@dataclass(frozen=True)
class TimeAxis:
    """Maps times to pixels, for the timeline and the plots beneath it."""

    window: TimeWindow
    width: int

    @property
    def length(self) -> int:
        return max(self.width - GUTTER - MARGIN, 1)

    def x(self, time: float) -> float:
        return GUTTER + (time - self.window.start) / self.window.span * self.length

    def time(self, x: float) -> float:
        return self.window.start + (x - GUTTER) / self.length * self.window.span


@dataclass(frozen=True)
class TimelineLayout(TimeAxis):
    """A ruler, and a lane for each person. Two layouts that are equal look the same."""

    event_store: EventStore
    rows: TimelineRows  # which is another for each revision of the events
    selection: tuple[int, ...]
    lanes: tuple[Lane, ...]
    row_height: int
    person: int | None  # the current one
    analysed: float
    open_ends: tuple[tuple[int, float], ...]  # the ids of events that go on, and how far each has come
    spans: tuple[MarkedSpan, ...] = ()  # shown on the ruler
    trimmed: Event | None = None  # as it is being dragged

    def person_at(self, y: float) -> int | None:
        return next((lane.person for lane in self.lanes if max(lane.top, RULER) <= y < lane.bottom), None)

    @cached_property
    def bars(self) -> list[tuple[Event, QRectF]]:
        """Those in the window, less any that would fall on the same pixels as the one before."""
        tops, ends, bars = {lane.person: lane.top for lane in self.lanes}, dict(self.open_ends), []
        first, last, trimmed, rows = self.window.start, self.window.end, self.trimmed, self.rows.row
        selection, least_step = set(self.selection), 2 * self.window.span / self.length
        covered: dict[int, float] = {}  # the time up to which each row is drawn on
        for event in self.event_store.events:
            event = trimmed if trimmed and event.id == trimmed.id else event
            end = max(event.end, ends.get(event.id, 0))
            if event.start > last or end < first or event.person not in tops or event.id not in rows:
                continue
            top = tops[event.person] + self.row_height * rows[event.id]
            if end > covered.get(top, -1) or event.id in selection:
                covered[top] = event.start + least_step
                bar = self._bar(top, event.start, end)
                if end == event.start:
                    bar = QRectF(bar.left() - _MOMENT / 2, bar.top(), _MOMENT, bar.height())
                bars.append((event, bar))
        return bars

    def bar_at(self, position: QPointF) -> tuple[Event, QRectF] | None:
        reach = QRectF(position.x() - 3, position.y() - 1, 6, 2)
        near = [each for each in self.bars if each[1].intersects(reach)] if position.y() >= RULER else []
        return max(near, key=lambda each: (each[1].contains(position), each[0].id in self.selection), default=None)

    def draw(self, painter: QPainter, height: int) -> None:
        painter.setFont(sized(painter.font(), 11))
        self._draw_ruler(painter)
        painter.setClipRect(QRectF(0, RULER, self.width, height))
        presence = self.event_store.presence
        for lane in self.lanes:
            if lane.bottom > RULER and lane.top < height:
                self._draw_lane(painter, lane, presence.get(lane.person or 0, []))
        painter.setClipRect(QRectF(GUTTER - _MOMENT / 2, RULER, self.length + _MOMENT, height))
        bars = [each for each in self.bars if RULER - self.row_height < each[1].top() < height]
        self._draw_events(painter, bars)
        self._draw_titles(painter, bars)

    def _bar(self, top: float, start: float, end: float, rows: int = 1) -> QRectF:
        left, right = max(self.x(start), -ROW), min(self.x(end), self.width + ROW)
        return QRectF(left, top + 1, max(right - left, 2), rows * self.row_height - 2)

    def _draw_ruler(self, painter: QPainter) -> None:
        ticks = self.window.ticks(self.length / 64)
        decimals = int(any(abs(tick - round(tick)) > 0.01 for tick in ticks))
        for tick in ticks:
            x = round(self.x(tick)) + 0.5
            painter.setPen(theme.color("line"))
            painter.drawLine(QLineF(x, 7, x, RULER))
            if x < self.width - 44:
                draw_text(painter, QRectF(x + 5, 4, 60, 16), format_time(tick, decimals), theme.color("muted"))
        for start, end, text in self.spans:
            band = self._bar(2, start, end).intersected(QRectF(GUTTER, 3, self.length, RULER - 6))
            painter.fillRect(band, theme.color("accent"))
            if band.width() > _SHORTEST_TITLE:
                draw_text(painter, band.adjusted(4, 0, -2, 0), one_line(text), theme.color("on_accent"))

    def _draw_lane(self, painter: QPainter, lane: Lane, in_view: list[tuple[float, float]]) -> None:
        """Filled as far as the analysis has come, and tinted while the person is in view."""
        identities, whole = (
            self.event_store.identities,
            self._bar(lane.top, self.window.start, self.window.end, lane.rows),
        )
        ignored = lane.person in identities.ignored
        painter.setPen(QPen(theme.color("line"), 1, Qt.PenStyle.DotLine))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(whole.adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
        if ignored:
            draw_text(painter, whole.adjusted(8, 0, 0, 0), "Ignored", theme.color("muted"))
        else:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.color("raised"))
            painter.drawRoundedRect(whole.intersected(self._bar(lane.top, 0, self.analysed, lane.rows)), 4, 4)
        if lane.person is None:
            return
        color, current = person_color(lane.person), lane.person == self.person
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(faded(color, 0.09))
        for entered, left in () if ignored else in_view:
            stay = self._bar(lane.top, entered, min(left, self.analysed), lane.rows)
            painter.drawRoundedRect(whole.intersected(stay), 4, 4)
        painter.setBrush(faded(color, 1.0 if current else 0.35))
        painter.drawRoundedRect(QRectF(8, whole.top() + 3, 3, whole.height() - 6), 1.5, 1.5)
        title = QRectF(16, whole.top(), GUTTER - 22, self.row_height - 2)
        draw_text(painter, title, one_line(identities.title(lane.person)), theme.color("text" if current else "muted"))
        tiers = self.rows.tiers.get(lane.person, [])
        for row in range(1, len(tiers)):
            if tiers[row] != tiers[row - 1]:
                draw_text(
                    painter, title.translated(0, row * self.row_height), one_line(tiers[row]), theme.color("muted")
                )

    def _draw_events(self, painter: QPainter, bars: list[tuple[Event, QRectF]]) -> None:
        """An event that nobody has checked is pale, and the others are solid."""
        colors = {name: action_color(name) for name in {event.action for event, _ in bars}}
        pale, solid = ({name: faded(color, opacity) for name, color in colors.items()} for opacity in (0.2, 0.55))
        outline, selection = QPen(theme.color("text"), 1.5), set(self.selection)
        for event, bar in bars:
            unchecked, color = event.status == "detected", colors[event.action]
            if bar.width() < _PLAIN_BAR and event.id not in selection:
                painter.fillRect(bar.toRect(), solid[event.action] if unchecked else color)
                continue
            border = QPen(color, 1, Qt.PenStyle.DashLine) if unchecked else QPen(Qt.PenStyle.NoPen)
            painter.setPen(outline if event.id in selection else border)
            if event.start == event.end and bar.width() == _MOMENT:
                x, y, half = bar.center().x(), bar.center().y(), _MOMENT / 2
                painter.setBrush(color)
                painter.drawPolygon([QPointF(x - half, y), QPointF(x, y - 8), QPointF(x + half, y), QPointF(x, y + 8)])
                continue
            painter.setBrush((pale if unchecked else solid)[event.action])
            painter.drawRoundedRect(bar, 3, 3)
            if not unchecked:
                painter.fillRect(bar.adjusted(0.5, bar.height() - 4, -0.5, -0.5), color)

    def _draw_titles(self, painter: QPainter, bars: list[tuple[Event, QRectF]]) -> None:
        """Most events are shorter than their names, so a name may run on as far as the next event in its row."""
        limits: dict[float, float] = {}
        for event, bar in reversed(bars):
            left = (bar.right() if bar.width() == _MOMENT else max(bar.left(), GUTTER)) + 4
            right = limits.get(bar.top(), self.width - MARGIN) - 2
            limits[bar.top()] = bar.left()
            if right - left >= _SHORTEST_TITLE:
                room = QRectF(left, bar.top(), right - left, bar.height() - 2)
                draw_text(painter, room, event_title(event), theme.color("text"))


def event_title(event: Event) -> str:
    if event.action == COMMENT and event.comment:
        return f"\u201c{one_line(event.comment)}\u201d"
    return action_title(event.action) + (f": {one_line(event.comment)}" if event.comment else "")
