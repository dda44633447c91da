"""The timeline: scrub, zoom, pick an event, and drag its ends."""

from collections.abc import Iterable
from dataclasses import replace

from PySide6.QtCore import QLineF, QPointF, QRect, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QMouseEvent, QPaintEvent, QPen, QPixmap, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QMenu

from actspot.core.records import Event
from actspot.desktop import theme
from actspot.desktop.presenters.event_list import state_text
from actspot.desktop.presenters.file_session import FileSession
from actspot.desktop.presenters.session import Session
from actspot.desktop.presenters.time_window import TimeWindow
from actspot.desktop.presenters.timeline_rows import assign_rows
from actspot.desktop.presenters.wording import format_time
from actspot.desktop.widgets.parts import tip_text
from actspot.desktop.widgets.timeline_layout import (
    GUTTER,
    LANE_GAP,
    MARGIN,
    ROW,
    RULER,
    TALL_ROW,
    Lane,
    MarkedSpan,
    TimelineLayout,
    event_title,
)
from actspot.drawing.canvas import painting

USUAL_ROWS = 4  # in sight at once, until the user makes the timeline taller
_FOOT = 8  # pixels
LIVE_SPAN = 60.0  # seconds of a camera's past
SHORTEST_EVENT = 0.05
_GRIP = 5  # pixels at each end of the selected event


class Timeline(QAbstractScrollArea):
    """Shows events against time, and lets the user scrub, select and trim."""

    edit_wanted = Signal()
    rename_wanted = Signal()
    add_wanted = Signal(int, float)  # for this person, at this time

    def __init__(self) -> None:
        super().__init__()
        self.timeline_layout: TimelineLayout | None = None
        self._session: Session | None = None
        self._window = TimeWindow(0, 1)
        self._position = 0.0
        self._image: QPixmap | None = None  # of the layout, so that a moving playhead costs little
        self.usual_height = self.tall_height = 0  # that shows the first few rows; that shows all at their tallest
        self._rows = assign_rows([])
        self._rows_of: object = None
        self._spans: tuple[MarkedSpan, ...] = ()
        self._scrubbing = False
        self._grip: str | None = None
        self._trimmed: Event | None = None
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAccessibleName("Timeline")
        self.setMinimumHeight(RULER + ROW + LANE_GAP + _FOOT)
        self.verticalScrollBar().setSingleStep(ROW)
        self.verticalScrollBar().valueChanged.connect(
            lambda: self.refresh(self._session), Qt.ConnectionType.QueuedConnection
        )
        self.viewport().setMouseTracking(True)
        self.horizontalScrollBar().actionTriggered.connect(self._scrolled)

    @property
    def _file(self) -> FileSession | None:
        return self._session if isinstance(self._session, FileSession) else None

    @property
    def _duration(self) -> float:
        return max(self._session.info.duration or 0, 0.01) if self._session else 1

    def refresh(self, session: Session | None) -> None:
        if session is not self._session:
            self._session, self._grip, self._trimmed, self._scrubbing = session, None, None, False
            self._window = TimeWindow(0, self._duration)
        timeline_layout = self._lay_out(session) if session else None
        if timeline_layout != self.timeline_layout:
            self.timeline_layout = timeline_layout
            self.redraw()
        self.move_playhead()

    def set_spans(self, spans: Iterable[MarkedSpan]) -> None:
        """Stretches to show on the ruler, each a start, an end and a text."""
        self._spans = tuple(spans)

    def redraw(self) -> None:
        self._image = None
        self.viewport().update()

    def move_playhead(self) -> None:
        if self.timeline_layout and self._file and self._file.position != self._position:
            before, self._position = self._position, self._file.position
            for time in (before, self._position):
                self.viewport().update(
                    QRect(round(max(-9, min(self.timeline_layout.x(time), self.width()))) - 7, 0, 14, self.height())
                )
            if not self._scrubbing:
                self._window = self._window.following(self._position, self._duration)

    def zoom(self, factor: float, about: float | None = None) -> None:
        self._window = self._window.zoomed(factor, self._position if about is None else about, self._duration)
        self.refresh(self._session)

    def paintEvent(self, _: QPaintEvent) -> None:
        viewport, ratio = self.viewport(), self.devicePixelRatioF()
        if not self._image or self._image.size() != viewport.size() * ratio:
            self._image = QPixmap(viewport.size() * ratio)
            self._image.setDevicePixelRatio(ratio)
            self._image.fill(theme.color("window"))
            if self.timeline_layout:
                with painting(self._image) as painter:
                    self.timeline_layout.draw(painter, viewport.height())
        with painting(viewport) as painter:
            painter.drawPixmap(0, 0, self._image)
            if (
                self.timeline_layout
                and self._file
                and self.timeline_layout.window.start <= self._position <= self.timeline_layout.window.end
            ):
                x = self.timeline_layout.x(self._position)
                painter.setPen(QPen(theme.color("text"), 1.5))
                painter.setBrush(theme.color("text"))
                painter.drawLine(QLineF(x, 8, x, viewport.height()))
                painter.drawEllipse(QPointF(x, 8), 4, 4)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not (self.timeline_layout and (file := self._file)):
            return
        hit = self.timeline_layout.bar_at(event.position())
        store, extend = file.event_store, Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
        if (person := self.timeline_layout.person_at(event.position().y())) is not None:
            file.person = person
        if event.button() != Qt.MouseButton.LeftButton:
            if not (hit and hit[0].id in store.selection):
                store.selection = (hit[0].id,) if hit else ()
        elif hit and event.modifiers() & extend:
            others = tuple(id for id in store.selection if id != hit[0].id)
            store.selection = others if hit[0].id in store.selection else (*others, hit[0].id)
        elif hit and (grip := self._grip_at(event.position())):
            self._grip, self._trimmed = grip, hit[0]
        elif hit:
            file.show_event(hit[0].id)
        elif person is None or event.position().x() >= GUTTER:
            self._scrubbing = True
            if person is not None:  # scrubbing on the ruler keeps the selection, to split or trim it there
                store.selection = ()
            self.mouseMoveEvent(event)
        self.refresh(file)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self.timeline_layout:
            return
        time = max(0, min(self.timeline_layout.time(event.position().x()), self._duration))
        if self._file and (trimmed := self._trimmed):
            if self._grip == "start":
                self._trimmed = replace(trimmed, start=max(0, min(time, trimmed.end - SHORTEST_EVENT)))
            else:
                self._trimmed = replace(trimmed, end=max(time, trimmed.start + SHORTEST_EVENT))
            self.refresh(self._file)
        if self._file and (self._scrubbing or self._trimmed):
            self._file.player.seek(time)
            self.move_playhead()
        else:
            self._hover(self.timeline_layout, event.position(), time)

    def mouseReleaseEvent(self, _: QMouseEvent) -> None:
        trimmed, self._trimmed, self._scrubbing = self._trimmed, None, False
        if self._file and trimmed and (selected := self._file.event_store.selected) and selected != trimmed:
            self._file.event_store.change(selected, trimmed)
        self.refresh(self._session)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.timeline_layout and self._file and event.position().y() > RULER:
            if self.timeline_layout.bar_at(event.position()):
                self.edit_wanted.emit()
            elif event.position().x() < GUTTER:
                self.rename_wanted.emit()
            else:
                self.add_wanted.emit(self.timeline_layout.person_at(event.position().y()) or 1, self._file.position)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self._file:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addActions(self.actions())
            menu.popup(event.globalPos())

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.timeline_layout and self._file and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom(1.002 ** event.angleDelta().y(), self.timeline_layout.time(event.position().x()))
        else:
            super().wheelEvent(event)

    def _lay_out(self, session: Session) -> TimelineLayout:
        event_store, width, across = session.event_store, self.viewport().width(), self.horizontalScrollBar()
        window, people = self._window, event_store.people
        pixel = (window.span if self._file else LIVE_SPAN) / max(width - GUTTER - MARGIN, 1)
        analysed = -(-session.analysed // pixel) * pixel  # in whole pixels, or the layout would change for nothing
        if not self._file:
            window = TimeWindow(max(analysed - LIVE_SPAN, 0), LIVE_SPAN)
            presence = event_store.presence
            people = [person for person in people if any(left >= window.start for _, left in presence.get(person, ()))]
        elif not across.isSliderDown():
            across.setValue(round(window.start * 100))
        across.setRange(0, round((self._duration - window.span) * 100) if self._file else 0)
        across.setPageStep(round(window.span * 100))
        across.setSingleStep(round(window.span * 5))
        running = {event.id: self._position for event in self._file.coder.running} if self._file else {}
        open_ends = dict.fromkeys(event_store.ongoing, analysed) | running
        if (rows_of := (event_store, event_store.revision, open_ends.keys())) != self._rows_of:
            self._rows_of, self._rows = rows_of, assign_rows(event_store.events, open_ends)
        lanes = self._lanes(people)
        return TimelineLayout(
            window,
            width,
            event_store,
            self._rows,
            event_store.selection,
            lanes,
            lanes[0].row_height,
            self._file.person if self._file else None,
            analysed,
            tuple(open_ends.items()),
            self._spans,
            self._trimmed,
        )

    def _lanes(self, people: list[int]) -> tuple[Lane, ...]:
        rows: dict[int | None, int] = {person: max(len(self._rows.tiers.get(person, ())), 1) for person in people}
        rows = rows or {None: 1}
        count, margins = sum(rows.values()), RULER + LANE_GAP * len(rows) + _FOOT
        row_height = max(ROW, min((self.height() - margins) // count, TALL_ROW)) if self._file else ROW
        few = RULER + (USUAL_ROWS if self._file else 2) * (ROW + LANE_GAP) + _FOOT
        self.usual_height = min(margins + count * ROW, few) if self._file else few  # a camera's image keeps its size
        self.tall_height = max(margins + count * TALL_ROW, self.usual_height)
        down = self.verticalScrollBar()
        down.setRange(0, max(margins + count * row_height - self.height(), 0))
        down.setPageStep(self.height() - RULER)
        lanes: list[Lane] = []
        for person, own in rows.items():
            lanes.append(Lane(person, lanes[-1].bottom if lanes else RULER - down.value(), own, row_height))
        return tuple(lanes)

    def _scrolled(self, _: int) -> None:
        self._window = replace(self._window, start=self.horizontalScrollBar().sliderPosition() / 100)
        self.refresh(self._session)

    def _grip_at(self, position: QPointF) -> str | None:
        hit = self.timeline_layout.bar_at(position) if self.timeline_layout and self._file else None
        if not (
            hit
            and self.timeline_layout
            and (hit[0].id,) == self.timeline_layout.selection
            and hit[1].width() > 3 * _GRIP
        ):
            return None
        return (
            "start"
            if position.x() < hit[1].left() + _GRIP
            else "end"
            if position.x() > hit[1].right() - _GRIP
            else None
        )

    def _hover(self, timeline_layout: TimelineLayout, position: QPointF, time: float) -> None:
        hit, shape = timeline_layout.bar_at(position), Qt.CursorShape
        pointing = shape.PointingHandCursor if hit and self._file else shape.ArrowCursor
        self.viewport().setCursor(shape.SizeHorCursor if self._grip_at(position) else pointing)
        self.viewport().setToolTip(tip_text(describe_event(hit[0]) if hit else format_time(time, 1)))


def describe_event(event: Event) -> str:
    times = format_time(event.start, 1) + f" to {format_time(event.end, 1)}" * (event.end > event.start)
    return f"{event_title(event)}, {state_text(event)}\n{times}"
