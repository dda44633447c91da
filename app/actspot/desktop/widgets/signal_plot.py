"""The plots beneath the timeline, on its time axis: the waveform, and a joint's angles."""

from math import ceil

import numpy as np
from PySide6.QtCore import QLineF, QRect, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QSizePolicy, QWidget

from actspot.desktop import theme
from actspot.desktop.presenters.file_session import FileSession
from actspot.desktop.presenters.soundtrack import PEAK_RATE
from actspot.desktop.widgets.timeline_layout import GUTTER, TimeAxis
from actspot.drawing.angles import side_color
from actspot.drawing.canvas import painting
from actspot.drawing.colors import faded
from actspot.drawing.tags import draw_text, sized
from actspot.kinematics.angles import MAX_GAP, JointAngles, angles_of

GEOMETRY = {"space": "Angles in space, from depth", "picture": "Angles in the picture's plane"}
NO_ANGLE = "No angle: the joint is hidden, or not seen from the side"


class TimePlot(QWidget):
    """Draws against the timeline's axis, and scrubs like it. The drawing is kept, so that the playhead costs little."""

    def __init__(self, name: str, height: int) -> None:
        super().__init__()
        self.usual_height = height
        self._file: FileSession | None = None
        self._axis: TimeAxis | None = None
        self._content: object = None
        self._image: QPixmap | None = None
        self._x = 0.0
        self.setAccessibleName(name)
        self.setMinimumHeight(height // 2)

    def move_playhead(self) -> None:
        if self._file and self._axis and (x := self._axis.x(self._file.position)) != self._x:
            for each in (self._x, x):
                self.update(QRect(round(max(-9, min(each, self.width()))) - 2, 0, 5, self.height()))
            self._x = x

    def redraw(self) -> None:
        self._image = None
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        if not self._axis:
            return
        ratio, area = self.devicePixelRatioF(), QRectF(GUTTER, 2, self._axis.length, self.height() - 6)
        if not self._image or self._image.size() != self.size() * ratio:
            self._image = QPixmap(self.size() * ratio)
            self._image.setDevicePixelRatio(ratio)
            self._image.fill(theme.color("window"))
            with painting(self._image) as painter:
                painter.setFont(sized(self.font(), 11))
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.color("panel"))
                painter.drawRoundedRect(area, 4, 4)
                self._draw(painter, self._axis, area)
        with painting(self) as painter:
            painter.drawPixmap(0, 0, self._image)
            if area.left() <= self._x <= area.right():
                painter.setPen(QPen(theme.color("text"), 1.5))
                painter.drawLine(QLineF(self._x, 0, self._x, self.height()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._file and self._axis:
            self._file.player.seek(self._axis.time(event.position().x()))

    def _show(self, file: FileSession | None, axis: TimeAxis | None, content: object) -> None:
        """`content` is any value that changes when the drawing does."""
        axis = axis and TimeAxis(axis.window, axis.width)
        if (file, axis, content) != (self._file, self._axis, self._content):
            self._file, self._axis, self._content = file, axis, content
            self.redraw()
        self.move_playhead()

    def _draw(self, painter: QPainter, axis: TimeAxis, area: QRectF) -> None:
        raise NotImplementedError


class Waveform(TimePlot):
    """The loudness of a recording's sound, scaled to its loudest moment."""

    def __init__(self) -> None:
        super().__init__("Waveform", 30)
        self.setFixedHeight(self.usual_height)

    def refresh(self, file: FileSession | None, axis: TimeAxis | None) -> None:
        peaks = len(file.soundtrack.peaks) if file and file.soundtrack and file.soundtrack.has_sound else 0
        self.setVisible(bool(peaks))
        self._show(file, axis, peaks)

    def _draw(self, painter: QPainter, axis: TimeAxis, area: QRectF) -> None:
        draw_text(painter, QRectF(16, area.top(), GUTTER - 22, area.height()), "Sound", theme.color("muted"))
        peaks = np.array(self._file.soundtrack.peaks[:] if self._file and self._file.soundtrack else (), np.float32)
        edges = (np.linspace(axis.window.start, axis.window.end, axis.length + 1) * PEAK_RATE).astype(int)
        if len(starts := edges[:-1][edges[:-1] < len(peaks)]):
            heights = np.maximum.reduceat(peaks[: edges[-1] + 1], starts) / peaks.max() * (area.height() / 2 - 2)
            painter.setPen(QPen(theme.color("muted"), 1))
            y, columns = area.center().y(), enumerate(np.maximum(heights, 0.5).tolist(), GUTTER)
            painter.drawLines([QLineF(x + 0.5, y - height, x + 0.5, y + height) for x, height in columns])


class AnglePlot(TimePlot):
    """The left and the right angle of one joint, for the current person."""

    def __init__(self) -> None:
        super().__init__("Joint angles", 96)
        self.angles: JointAngles | None = None
        self.joint = ""
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)

    def refresh(self, file: FileSession | None, axis: TimeAxis | None, wanted: bool) -> None:
        result = file.kinematics.result if file and wanted else None
        self.angles = result.angles.get(file.person) if file and result else None
        self.joint = result.joints.get(file.person, "") if file and result else ""
        self.setVisible(bool(file and wanted))
        self._show(file, axis, (self.angles, self.joint, file and file.analysing))

    def _draw(self, painter: QPainter, axis: TimeAxis, area: QRectF) -> None:
        muted, centre = theme.color("muted"), Qt.AlignmentFlag.AlignHCenter
        if not (angles := self.angles):
            waiting = self._file and self._file.analysing
            draw_text(
                painter, area, "Angles come when the analysis ends" if waiting else "Nobody to measure", muted, centre
            )
            return
        names = angles_of(self.joint)
        draw_text(
            painter,
            QRectF(GUTTER + 6, area.top() + 1, area.width() - 12, 15),
            f"{self.joint.title()}. {GEOMETRY[angles.geometry]}",
            muted,
        )
        highest = max(np.fmax.reduce(angles.degrees[name], initial=-1) for name in names)
        if highest < 0:
            draw_text(painter, area, NO_ANGLE, muted, centre)
            return
        top, plot = max(60, ceil(highest / 30) * 30), area.adjusted(0, 17, 0, -7)
        for degrees in range(0, top + 1, 30 if plot.height() > 0.6 * top else top // 2 if plot.height() > 40 else top):
            level = plot.bottom() - plot.height() * degrees / top
            painter.setPen(QPen(faded(theme.color("line"), 0.7), 1))
            painter.drawLine(QLineF(plot.left(), level, plot.right(), level))
            draw_text(
                painter, QRectF(GUTTER - 36, level - 8, 32, 16), f"{degrees}°", muted, Qt.AlignmentFlag.AlignRight
            )
        for index, name in enumerate(names if len(names) > 1 else ()):
            legend = QRectF(16, area.top() + 24 + 15 * index, 40, 15)
            draw_text(painter, legend, name.split("_")[0].title(), side_color(name).darker(theme.line_darkening()))
        painter.setClipRect(area)
        first, last = angles.time.searchsorted((axis.window.start, axis.window.end))
        rows = slice(max(first - 1, 0), last + 1)
        time = angles.time[rows]
        x = GUTTER + (time - axis.window.start) / axis.window.span * axis.length
        dense = len(x) > 2 * axis.length
        for name in names:
            y = plot.bottom() - plot.height() * angles.degrees[name][rows] / top
            if dense:  # a line from the least to the greatest in each column of pixels
                columns, starts = np.unique(np.floor(x) + 0.5, return_index=True)
                lines = np.stack([columns, np.fmin.reduceat(y, starts) - 0.5, columns, np.fmax.reduceat(y, starts)], 1)
            else:
                lines = np.stack([x[:-1], y[:-1], x[1:], y[1:]], 1)[np.diff(time) <= MAX_GAP]
            color = faded(side_color(name).darker(theme.line_darkening()), 0.7 if dense else 1)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, not dense)
            painter.setPen(QPen(color, 1 if dense else 1.8, c=Qt.PenCapStyle.RoundCap))
            painter.drawLines([QLineF(*line) for line in lines[np.isfinite(lines).all(1)].tolist()])
