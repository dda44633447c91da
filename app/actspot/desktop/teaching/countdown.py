"""The countdown over the picture, for someone who stands far from the screen."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from actspot.audio import SAMPLE_RATE, AudioOutput
from actspot.core.arrays import Floats
from actspot.desktop.teaching.take_sequence import Cue
from actspot.drawing import colors
from actspot.drawing.canvas import painting
from actspot.drawing.tags import draw_tag, sized

_COUNT_TONE, _START_TONE, _END_TONE = (660, 0.09), (990, 0.3), (440, 0.2)  # hertz and seconds
_AUDIBLE = 3  # the last seconds of a countdown


class CountdownOverlay(QWidget):
    """Covers `picture` with a large digit, and then with a frame and a bar while the take runs. It also beeps."""

    def __init__(self, picture: QWidget) -> None:
        super().__init__(picture)
        self.cue: Cue | None = None
        self._picture, self._audio = picture, AudioOutput()
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        audio = self._audio
        self.destroyed.connect(lambda: audio.close())

    def present(self, cue: Cue | None) -> None:
        before, after = (shown.wait if shown else None for shown in (self.cue, cue))
        if before != after and (before == 0 or (after is not None and after <= _AUDIBLE)):
            self._audio.play([_tone(*(_END_TONE if before == 0 else _COUNT_TONE if after else _START_TONE))], 0.4)
        self.cue = cue
        self.setGeometry(self._picture.rect())
        self.setVisible(bool(cue))
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        if not (cue := self.cue):
            return
        area = QRectF(self.rect())
        with painting(self) as painter:
            (self._draw_count if cue.wait else self._draw_take)(painter, area, cue)
            painter.setFont(sized(self.font(), min(area.height() / (10 if cue.wait else 6), area.width() / 9), True))
            text = f"Take {cue.take} of {cue.takes}" if cue.wait else "Go!"
            top = QPointF(area.center().x(), area.top() + 16)
            draw_tag(painter, text, top, area.adjusted(0, 16, 0, 0), *([] if cue.wait else [colors.RECORDING]))

    def _draw_count(self, painter: QPainter, area: QRectF, cue: Cue) -> None:
        side = 0.68 * min(area.width(), area.height())
        ring = QRectF(0, 0, side, side)
        ring.moveCenter(area.center() + QPointF(0, 0.08 * area.height()))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colors.faded(colors.NEAR_BLACK, 0.4))
        painter.drawEllipse(ring)
        painter.setPen(QPen(colors.CAUTION, side / 22, c=Qt.PenCapStyle.RoundCap))
        painter.drawArc(ring, 90 * 16, round(360 * 16 * cue.remaining))
        painter.setPen(colors.NEAR_WHITE)
        painter.setFont(sized(self.font(), 0.85 * side, bold=True))
        painter.drawText(ring, Qt.AlignmentFlag.AlignCenter, str(cue.wait))

    def _draw_take(self, painter: QPainter, area: QRectF, cue: Cue) -> None:
        painter.setPen(QPen(colors.RECORDING, 16))
        painter.drawRect(area)
        height = area.height() / 14
        painter.fillRect(QRectF(0, area.bottom() - height, area.width() * cue.remaining, height), colors.RECORDING)


def _tone(hertz: float, seconds: float) -> Floats:
    time = np.arange(round(seconds * SAMPLE_RATE), dtype=np.float32) / SAMPLE_RATE
    wave = np.sin(2 * np.pi * hertz * time) * np.minimum(np.minimum(time, seconds - time) / 0.01, 1)  # with no click
    return np.stack([wave, wave], 1, dtype=np.float32)
