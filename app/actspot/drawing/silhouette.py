"""A person's outline in the depth image."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage, QPainter

from actspot.core.records import Box
from actspot.drawing.canvas import Viewport, draw_image
from actspot.drawing.colors import faded

_MARGIN = 2  # cells


def silhouette_box(mask: NDArray[np.bool_]) -> Box | None:
    rows, columns = np.flatnonzero(mask.any(1)), np.flatnonzero(mask.any(0))
    if not len(rows):
        return None
    height, width = mask.shape
    return Box(columns[0] / width, rows[0] / height, (columns[-1] + 1) / width, (rows[-1] + 1) / height)


def draw_silhouette(
    painter: QPainter, viewport: Viewport, mask: NDArray[np.bool_], color: QColor, fill: float = 0.16
) -> None:
    """The coarse mask is blurred and enlarged, and its half level is coloured: a smooth line with no tracing."""
    if not (box := silhouette_box(mask)):
        return
    height, width = mask.shape
    left, top, right, bottom = (round(edge * size) for edge, size in zip(box, (width, height) * 2, strict=True))
    cells = np.pad(mask[top:bottom, left:right], _MARGIN + 1).astype(np.uint8) * np.uint8(15)
    cells = cells[:-2] + 2 * cells[1:-1] + cells[2:]
    cells = np.ascontiguousarray(cells[:, :-2] + 2 * cells[:, 1:-1] + cells[:, 2:])  # 0 to 240
    x, y = _MARGIN / width, _MARGIN / height
    area = viewport.area(Box(box.left - x, box.top - y, box.right + x, box.bottom + y))
    coarse = QImage(cells.data, cells.shape[1], cells.shape[0], cells.strides[0], QImage.Format.Format_Grayscale8)
    size = area.size().toSize()
    fine = coarse.scaled(size, Qt.AspectRatioMode.IgnoreAspectRatio, Qt.TransformationMode.SmoothTransformation)
    fine.convertTo(QImage.Format.Format_Grayscale8)
    fine.reinterpretAsFormat(QImage.Format.Format_Indexed8)
    fine.setColorTable(_color_table(color.rgb(), fill, round(area.width() / cells.shape[1])))
    draw_image(painter, area, fine.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied), viewport.mirror)


@lru_cache(maxsize=32)
def _color_table(rgb: int, fill: float, cell_pixels: int) -> list[int]:
    pixel = min(120 / max(cell_pixels, 1), 45)  # the levels that one pixel spans, across the edge
    opacities = np.interp(np.arange(256), 100 + pixel * np.array([-1.3, -0.4, 0.4, 1.3]), [0, 1, 1, fill])
    return [faded(QColor(rgb), opacity).rgba() for opacity in opacities]
