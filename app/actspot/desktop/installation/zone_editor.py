"""Drawing the zone on the picture."""

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from actspot.core.records import Box
from actspot.desktop.widgets.video_view import VideoView
from actspot.drawing.canvas import Viewport, painting
from actspot.drawing.colors import CAUTION, NEAR_BLACK, faded
from actspot.drawing.tags import draw_tag, sized

HINT = "Drag over where people should stand. Esc cancels."
_SMALLEST = 0.02  # of the picture; anything less was a click


class ZoneEditor(QWidget):
    """Lies over the video view while it is shown. It hides itself once a zone is `drawn`, or on Escape."""

    drawn = Signal(object)

    def __init__(self, view: VideoView) -> None:
        super().__init__(view)
        self._view = view
        self._start: QPointF | None = None
        self._zone: Box | None = None
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        view.installEventFilter(self)
        self.hide()

    @property
    def viewport(self) -> Viewport | None:
        """Of the picture that zones are measured in, if that is showing."""
        info = self._view.scene.info
        return self._view.viewports().get("color" if info.color else "depth") if info else None

    def begin(self) -> None:
        self._start = self._zone = None
        self.setGeometry(self._view.rect())
        self.show()
        self.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(watched, QWidget):
            self.setGeometry(watched.rect())
        return False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._start, self._zone = event.position(), None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._start is not None and (viewport := self.viewport):
            self._zone = viewport.box(QRectF(self._start, event.position()))
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        zone, self._start, self._zone = self._zone, None, None
        if zone and min(zone.right - zone.left, zone.bottom - zone.top) >= _SMALLEST:
            self.hide()
            self.drawn.emit(zone)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.hide()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, _: QPaintEvent) -> None:
        if not (viewport := self.viewport):
            return
        with painting(self) as painter:
            outside = QPainterPath()
            outside.addRect(QRectF(self.rect()))
            outside.addRect(inside := viewport.area(self._zone) if self._zone else viewport.rect)
            painter.fillPath(outside, faded(NEAR_BLACK, 0.6))
            painter.setPen(QPen(CAUTION, 2))
            painter.drawRect(inside)
            painter.setFont(sized(self.font(), 15))
            draw_tag(painter, HINT, QPointF(viewport.rect.center().x(), viewport.rect.top() + 30), viewport.rect)
