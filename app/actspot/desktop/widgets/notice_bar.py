"""Errors and news, in the window and out of the way."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPushButton, QToolButton, QWidget

from actspot.desktop.icons import icon
from actspot.desktop.presenters.notices import Notice, NoticeList
from actspot.desktop.widgets.parts import column, empty, label, row


class NoticeBar(QWidget):
    """Shows the notices as banners."""

    def __init__(self, notices: NoticeList, open_file: Callable[[Path], None]) -> None:
        super().__init__()
        self._notices, self._open_file = notices, open_file
        self._shown: list[Notice] = []
        self._rows = column(spacing=1)
        self.setLayout(self._rows)
        self.hide()

    def refresh(self) -> None:
        if (current := self._notices.current) != self._shown:
            self._shown = current
            empty(self._rows)
            for notice in current:
                self._rows.addWidget(self._banner(notice))
            self.setVisible(bool(current))

    def _banner(self, notice: Notice) -> QFrame:
        text = label(notice.text, wrap=True)
        text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        text.setMinimumWidth(1)  # a long path must not widen the window
        dismiss = QToolButton()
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
        banner.setObjectName("problem" if notice.error else "news")
        banner.setLayout(layout)
        return banner
