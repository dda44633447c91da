"""The images, with people and messages over them."""

import time

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from actspot.desktop.presenters.meter import FrameRateMeter
from actspot.desktop.presenters.scene import Scene
from actspot.desktop.presenters.wording import clock, rough_time
from actspot.drawing import colors
from actspot.drawing.canvas import Viewport, arrange, draw_image, image_of, painting
from actspot.drawing.people import draw_body, draw_labels
from actspot.drawing.tags import draw_spinner, draw_tag, sized
from actspot.sources.base import SourceInfo

SIMULATED = "Simulated demo"
_MARGIN = 10


class VideoView(QWidget):
    """Shows a scene: the images, with people and messages over them."""

    double_clicked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.scene = Scene()
        self.meter = FrameRateMeter()
        self._images: dict[str, QImage] = {}
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMinimumSize(320, 180)
        self.setAccessibleName("Picture")

    def present(self, scene: Scene) -> None:
        if scene.images is not self.scene.images:
            self._images = {}
        if scene.busy or not scene.looks_like(self.scene):
            self.update()
        self.scene = scene

    def viewports(self) -> dict[str, Viewport]:
        info = self.scene.info
        streams = {name: getattr(info, name) for name in self.scene.streams}
        aspects = [stream.width / stream.height for stream in streams.values()]
        rects = arrange(QRectF(self.rect()), aspects, gap=4) if aspects else []
        return {name: Viewport(rect, self.scene.mirror) for name, rect in zip(streams, rects, strict=True)}

    def paintEvent(self, _: QPaintEvent) -> None:
        scene = self.scene
        with painting(self) as painter:
            painter.fillRect(self.rect(), colors.STAGE)
            if scene.info:
                for stream, viewport in self.viewports().items():
                    self._draw_image(painter, scene.info, stream, viewport)
            painter.setClipping(False)
            self._draw_messages(painter)
        self.meter.painted(scene, time.monotonic())

    def mouseDoubleClickEvent(self, _: QMouseEvent) -> None:
        self.double_clicked.emit()

    def _draw_image(self, painter: QPainter, info: SourceInfo, stream: str, viewport: Viewport) -> None:
        scene, rect = self.scene, viewport.rect
        if (pixels := getattr(scene.images, stream, None)) is None:
            return
        if stream not in self._images:
            self._images[stream] = image_of(pixels)
        painter.setClipRect(rect)
        draw_image(painter, rect, self._images[stream], scene.mirror)
        if scene.zone and (stream == "color" or not info.color):
            painter.setPen(QPen(colors.faded(colors.PAPER, 0.7), 1.5, Qt.PenStyle.DashLine))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(viewport.area(scene.zone))
        bodies = []
        for person in scene.people:
            driving = action.joints if (action := scene.actions.get(person.action or "")) else ()
            if body := draw_body(painter, viewport, person, stream == "depth", driving):
                bodies.append((person, body))
        draw_labels(painter, bodies, rect.adjusted(4, 4, -4, -4), max(13, min(rect.height(), 1.3 * rect.width()) / 28))

    def _draw_messages(self, painter: QPainter) -> None:
        scene, area = self.scene, QRectF(self.rect()).adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        images = [
            viewport.rect.adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN) for viewport in self.viewports().values()
        ]
        painter.setFont(sized(self.font(), 12, bold=True))
        if scene.simulated:
            draw_tag(painter, SIMULATED, images[0].topLeft(), images[0], ink=colors.CAUTION)
        if status := scene.recording:
            left = "" if status.seconds_left is None else f"  ·  {rough_time(status.seconds_left)} left on the disk"
            text = f"Recording  {clock(status.seconds)}{left}"
            dot = draw_tag(painter, text, area.topRight(), area, colors.RECORDING, icon=True)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colors.PAPER)
            painter.drawEllipse(dot.adjusted(1, 1, -1, -1))
        if scene.cue:
            painter.setFont(sized(self.font(), min(area.height() / 9, area.width() / 13), bold=True))
            draw_tag(painter, scene.cue, QPointF(area.center().x(), area.top()), area)
        painter.setFont(sized(self.font(), max(14, area.height() / 34)))
        foot = QPointF(area.center().x(), area.bottom())
        if scene.busy:
            spinner = draw_tag(painter, scene.busy, foot if scene.images else area.center(), area, icon=True)
            draw_spinner(painter, spinner, colors.PAPER, time.monotonic())
        elif scene.advice:
            draw_tag(painter, scene.advice.value, foot, area, ink=colors.CAUTION)
