"""Errors and notices, in the window and out of the way."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QRect, Qt
from PySide6.QtWidgets import QFrame, QPushButton, QToolButton, QWidget

from actspot.desktop.icons import icon
from actspot.desktop.presenters.notices import Notice, NoticeList
from actspot.desktop.widgets.parts import clear_layout, column, label, row

_MARGIN, _MAX_WIDTH = 10, 760


class NoticeBar(QWidget):
    """Shows the notices as banners that float over the page, so that nothing moves under the pointer."""

    def __init__(self, notices: NoticeList, open_file: Callable[[Path], None]) -> None:
        super().__init__()
        self._notices, self._open_file = notices, open_file
        self._shown: list[Notice] = []
        self._rows = column(spacing=4)
        self.setLayout(self._rows)
        self.hide()

    def refresh(self, area: QRect, at_top: bool) -> None:
        """`area` is in the parent's coordinates."""
        if (current := self._notices.current) != self._shown:
            self._shown = current
            clear_layout(self._rows)
            for notice in current:
                self._rows.addWidget(banner := self._banner(notice))
                banner.show()
            self.setVisible(bool(current))
        if current:
            width = min(area.width() - 2 * _MARGIN, _MAX_WIDTH)
            height = self._rows.heightForWidth(width)
            top = area.top() + _MARGIN if at_top else area.bottom() - _MARGIN - height
            self.setGeometry(area.center().x() - width // 2, top, width, height)
            self.raise_()

    def _banner(self, notice: Notice) -> QFrame:
        text = label(notice.text, wrap=True)
        text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        text.setMinimumWidth(1)  # a long path must not widen the window
        dismiss = QToolButton()
        dismiss.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        dismiss.setIcon(icon("close"))
        dismiss.setAccessibleName("Dismiss")
        dismiss.clicked.connect(lambda: self._notices.dismiss(notice))
        layout = row(text, dismiss, margins=(14, 5, 8, 5))
        layout.setStretch(0, 1)
        if recording := notice.recording:
            button = QPushButton("Open")
            button.clicked.connect(lambda: self._open_file(recording))
            layout.insertWidget(1, button)
        banner = QFrame()
        banner.setObjectName("problem" if notice.error else "notice")
        banner.setLayout(layout)
        return banner
