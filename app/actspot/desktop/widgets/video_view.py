"""The images, with people and messages over them."""

import time

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from actspot.desktop.presenters.meter import FrameRateMeter
from actspot.desktop.presenters.scene import Scene
from actspot.desktop.presenters.wording import format_time, rough_time
from actspot.drawing import colors
from actspot.drawing.angles import draw_angle
from actspot.drawing.canvas import Viewport, arrange, draw_image, image_of, painting
from actspot.drawing.people import draw_body, draw_labels
from actspot.drawing.tags import draw_spinner, draw_tag, sized
from actspot.sources.base import SourceInfo

SIMULATED = "Simulated demo"
MAX_ZOOM, _KEY_ZOOM = 12.0, 2.5
_MARGIN = 10


class VideoView(QWidget):
    """Shows a scene: the images, with people and messages over them."""

    double_clicked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.scene = Scene()
        self.meter = FrameRateMeter()
        self.zoom = 1.0
        self._centre = QPointF(0.5, 0.5)  # the position in the image that is in the middle while zoomed
        self._dragged_from: QPointF | None = None
        self._images: dict[str, QImage] = {}
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMinimumSize(320, 180)
        self.setAccessibleName("Picture")

    def present(self, scene: Scene) -> None:
        if scene.images is not self.scene.images:
            self._images = {}
        if scene.info is not self.scene.info:
            self.zoom = 1.0
        if scene.busy or not scene.looks_like(self.scene):
            self.update()
        self.scene = scene

    def toggle_zoom(self) -> None:
        """In on the first person in view, or out again."""
        if self.zoom == 1 and self.scene.people:
            box = self.scene.people[0].box
            self._centre = Viewport(QRectF(0, 0, 1, 1), self.scene.mirror).area(box).center()
        self.zoom = _KEY_ZOOM if self.zoom == 1 else 1.0
        self.update()

    def viewports(self) -> dict[str, Viewport]:
        """Where each whole image is. While zoomed, that reaches beyond what is shown."""
        return {name: Viewport(self._zoomed(rect), self.scene.mirror) for name, rect in self._fitted().items()}

    def wheelEvent(self, event: QWheelEvent) -> None:
        """The point under the pointer stays there."""
        for rect in self._fitted().values():
            if self._shown(rect).contains(event.position()):
                before, zoom = self._zoomed(rect), min(max(self.zoom * 1.002 ** event.angleDelta().y(), 1.0), MAX_ZOOM)
                corner = event.position() + (before.topLeft() - event.position()) * (zoom / self.zoom)
                self.zoom = zoom
                self._move_to(rect, corner)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._dragged_from = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragged_from is not None and (rect := next(iter(self._fitted().values()), None)):
            self._move_to(rect, self._zoomed(rect).topLeft() + event.position() - self._dragged_from)
            self._dragged_from = event.position()

    def _move_to(self, fitted: QRectF, corner: QPointF) -> None:
        offset = fitted.center() - corner
        self._centre = QPointF(offset.x() / fitted.width(), offset.y() / fitted.height()) / self.zoom
        self.update()

    def _room(self, fitted: QRectF) -> QRectF:
        return QRectF(self.rect()) if len(self.scene.streams) == 1 else fitted

    def _shown(self, fitted: QRectF) -> QRectF:
        return self._zoomed(fitted).intersected(self._room(fitted))

    def _zoomed(self, fitted: QRectF) -> QRectF:
        if self.zoom == 1:
            return fitted
        room, width, height = self._room(fitted), fitted.width() * self.zoom, fitted.height() * self.zoom
        slack_x, slack_y = max(width - room.width(), 0) / 2, max(height - room.height(), 0) / 2
        x = min(max((0.5 - self._centre.x()) * width, -slack_x), slack_x)
        y = min(max((0.5 - self._centre.y()) * height, -slack_y), slack_y)
        return QRectF(fitted.center().x() + x - width / 2, fitted.center().y() + y - height / 2, width, height)

    def _fitted(self) -> dict[str, QRectF]:
        info = self.scene.info
        streams = {name: getattr(info, name) for name in self.scene.streams}
        aspects = [stream.width / stream.height for stream in streams.values()]
        rects = arrange(QRectF(self.rect()), aspects, gap=4) if aspects else []
        return dict(zip(streams, rects, strict=True))

    def paintEvent(self, _: QPaintEvent) -> None:
        scene = self.scene
        with painting(self) as painter:
            painter.fillRect(self.rect(), colors.CANVAS)
            if scene.info:
                for stream, rect in self._fitted().items():
                    self._draw_image(painter, scene.info, stream, rect)
            painter.setClipping(False)
            self._draw_messages(painter)
        self.meter.painted(scene, time.monotonic())

    def mouseDoubleClickEvent(self, _: QMouseEvent) -> None:
        self.double_clicked.emit()

    def _draw_image(self, painter: QPainter, info: SourceInfo, stream: str, fitted: QRectF) -> None:
        scene, rect, viewport = self.scene, self._shown(fitted), Viewport(self._zoomed(fitted), self.scene.mirror)
        if (pixels := getattr(scene.images, stream, None)) is None:
            return
        if stream not in self._images:
            self._images[stream] = image_of(pixels)
        painter.setClipRect(rect)
        draw_image(painter, viewport.rect, self._images[stream], scene.mirror)
        if scene.zone and (stream == "color" or not info.color):
            painter.setPen(QPen(colors.faded(colors.NEAR_WHITE, 0.7), 1.5, Qt.PenStyle.DashLine))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(viewport.area(scene.zone))
        bodies = []
        for person in scene.people if scene.overlay else ():
            highlighted = action.joints if (action := scene.actions.get(person.action or "")) else ()
            if body := draw_body(painter, viewport, person, stream == "depth", highlighted):
                bodies.append((person, body))
        for number, angle, degrees in scene.angles:
            poses = (p.depth_pose if stream == "depth" else p.pose for p in scene.people if p.id == number)
            if pose := next(poses, None):
                draw_angle(painter, viewport.points(pose.points), angle, degrees, rect)
        draw_labels(painter, bodies, rect.adjusted(4, 4, -4, -4), max(13, min(rect.height(), 1.3 * rect.width()) / 28))

    def _draw_messages(self, painter: QPainter) -> None:
        scene, area = self.scene, QRectF(self.rect()).adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        images = [self._shown(rect).adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN) for rect in self._fitted().values()]
        painter.setFont(sized(self.font(), 12, bold=True))
        if scene.simulated:
            draw_tag(painter, SIMULATED, images[0].topLeft(), images[0], foreground=colors.CAUTION)
        if status := scene.recording:
            left = "" if status.seconds_left is None else f"  ·  {rough_time(status.seconds_left)} left on the disk"
            text = f"Recording  {format_time(status.seconds)}{left}"
            dot = draw_tag(painter, text, area.topRight(), area, colors.RECORDING, icon=True)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colors.NEAR_WHITE)
            painter.drawEllipse(dot.adjusted(1, 1, -1, -1))
        painter.setFont(sized(self.font(), max(14, area.height() / 34)))
        foot = QPointF(area.center().x(), area.bottom())
        if scene.busy:
            spinner = draw_tag(painter, scene.busy, foot if scene.images else area.center(), area, icon=True)
            draw_spinner(painter, spinner, colors.NEAR_WHITE, time.monotonic())
        elif scene.advice:
            draw_tag(painter, scene.advice.value, foot, area, foreground=colors.CAUTION)
