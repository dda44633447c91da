"""The app's icons: line drawings on a grid of 24."""

from PySide6.QtCore import QByteArray, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from actspot.desktop import theme
from actspot.drawing.canvas import painting

_FILLED = 'fill="currentColor"'
_DRAWINGS = {
    "play": f'<path {_FILLED} d="M8 5.5v13l10.5-6.5z"/>',
    "pause": f'<path {_FILLED} d="M7 5.5h2.5v13H7zM14.5 5.5H17v13h-2.5z"/>',
    "step_back": '<path d="M14.5 6.5 9 12l5.5 5.5"/>',
    "step": '<path d="M9.5 6.5 15 12l-5.5 5.5"/>',
    "previous": f'<path {_FILLED} d="M6.5 7v10M17.5 7v10L10 12z"/>',
    "next": f'<path {_FILLED} d="M17.5 7v10M6.5 7v10L14 12z"/>',
    "loop": '<path d="M4.5 12v-1a4 4 0 0 1 4-4H19l-3-3M19.5 12v1a4 4 0 0 1-4 4H5l3 3"/>',
    "record": f'<circle {_FILLED} cx="12" cy="12" r="6"/>',
    "stop": f'<rect {_FILLED} x="7" y="7" width="10" height="10" rx="1"/>',
    "home": '<path d="M4.5 11 12 4.5l7.5 6.5v8.5h-5V14h-5v5.5h-5z"/>',
    "panel": '<rect x="3.5" y="5" width="17" height="14" rx="2"/><path d="M14.5 5v14"/>',
    "export": '<path d="M12 15V4.5M8 8l4-4 4 4M5 13.5v6h14v-6"/>',
    "add": '<path d="M12 5.5v13M5.5 12h13"/>',
    "edit": '<path d="M5 19l1-4.5L16 4.5 19.5 8l-10 10zM13.5 7l3.5 3.5"/>',
    "delete": '<path d="M5 7h14M9.5 7V4.5h5V7M7 7l.8 12.5h8.4L17 7"/>',
    "undo": '<path d="M8.5 5.5l-4 4 4 4M5 9.5h10a4.5 4.5 0 0 1 0 9h-5"/>',
    "redo": '<path d="M15.5 5.5l4 4-4 4M19 9.5H9a4.5 4.5 0 0 0 0 9h5"/>',
    "accept": '<path d="M5 12.5l4.5 4.5L19 7.5"/>',
    "split": '<path d="M12 4v16M8.5 8.5H4v7h4.5M15.5 8.5H20v7h-4.5"/>',
    "merge": '<path d="M3.5 12H10M7 8.5l3 3.5-3 3.5M20.5 12H14M17 8.5 14 12l3 3.5"/>',
    "question": '<circle cx="12" cy="12" r="8"/><path d="M9.7 10a2.3 2.3 0 1 1 3.3 2c-.7.4-1 .8-1 1.5M12 16.3v.1"/>',
    "new": '<circle cx="12" cy="12" r="7.5" stroke-dasharray="1.5 4.4"/>',
    "analysed": f'<circle cx="12" cy="12" r="7.5"/><path {_FILLED} d="M12 4.5a7.5 7.5 0 0 1 0 15z"/>',
    "reviewed": '<circle cx="12" cy="12" r="8"/><path d="M8.3 12.3l2.6 2.6 4.8-5.2"/>',
    "angle": '<path d="M15 5 5 18.5h15M10 12a8 8 0 0 1 3.5 6.5"/>',
    "sound": '<path d="M4.5 9.5H8l4.5-4v13l-4.5-4H4.5zM16 9a4.5 4.5 0 0 1 0 6M18.5 6.5a8 8 0 0 1 0 11"/>',
    "keys": '<rect x="3" y="6.5" width="18" height="11" rx="2"/><path d="M7 10.5h.1M12 10.5h.1M17 10.5h.1M8 14h8"/>',
    "close": '<path d="M7 7l10 10M17 7 7 17"/>',
    "camera": '<rect x="3" y="6.5" width="13" height="11" rx="2"/><path d="M16 11l5-3v8l-5-3"/>',
    "film": '<rect x="4" y="5" width="16" height="14" rx="2"/><path d="M10.5 9.5v5l4-2.5z"/>',
    "folder": '<path d="M3.5 18.5v-13h6l2 2.5h9v10.5z"/>',
    "figure": '<circle cx="12" cy="5" r="2"/><path d="M6 13l6-3.5h4l2.5-4.5M12 9.5V15l-3 6M12 15l3 6"/>',
}


def draw_icon(painter: QPainter, rect: QRectF, name: str, color: QColor) -> None:
    style = f'fill="none" color="{color.name()}" stroke="{color.name()}" stroke-width="1.7"'
    rounded = 'stroke-linecap="round" stroke-linejoin="round"'
    drawing = f'<svg viewBox="0 0 24 24"><g {style} {rounded}>{_DRAWINGS[name]}</g></svg>'
    QSvgRenderer(QByteArray(drawing.encode())).render(painter, rect)


def icon(name: str, color: QColor | None = None) -> QIcon:
    """In the present theme's colours."""
    result = QIcon()
    for mode, foreground in (
        (QIcon.Mode.Normal, color or theme.color("text")),
        (QIcon.Mode.Disabled, theme.color("line")),
    ):
        for side in (20, 40, 60):
            pixmap = QPixmap(side, side)
            pixmap.fill(Qt.GlobalColor.transparent)
            with painting(pixmap) as painter:
                draw_icon(painter, QRectF(pixmap.rect()), name, foreground)
            result.addPixmap(pixmap, mode)
    return result
