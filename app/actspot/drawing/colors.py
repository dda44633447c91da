"""Colours that mean the same everywhere in the app."""

import zlib

from PySide6.QtGui import QColor

from actspot.render.annotate import PERSON_COLORS

CANVAS = QColor("#0b0d12")  # behind images, in any theme
NEAR_BLACK, NEAR_WHITE = QColor("#10121a"), QColor("#eef0f5")
HIGHLIGHT = QColor("#ffe14d")  # the joints that move most in an action
RECORDING = QColor("#e5484d")
CAUTION = QColor("#ffc857")


def person_color(person: int) -> QColor:
    return QColor(*PERSON_COLORS[(person - 1) % len(PERSON_COLORS)])


def action_color(name: str) -> QColor:
    """The same in every run and with every model."""
    return QColor.fromHsv(zlib.crc32(name.encode(errors="replace")) % 18 * 20, 140, 235)


def faded(color: QColor, opacity: float) -> QColor:
    return QColor(color.red(), color.green(), color.blue(), round(255 * opacity))
