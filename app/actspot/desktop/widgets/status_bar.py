"""The source's streams, work in the background, and how well the image keeps up."""

import time

from PySide6.QtWidgets import QProgressBar, QStatusBar, QToolButton

from actspot.desktop.presenters.meter import FrameRateMeter
from actspot.desktop.presenters.wording import counted, stream_summary
from actspot.desktop.presenters.workspace import Workspace
from actspot.desktop.widgets.parts import ShortenedLabel, label

_READABLE = 0.5  # seconds for which a figure stands


class StatusBar(QStatusBar):
    """Shows the source's streams, the work in progress and the frame rate."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(sizeGripEnabled=False)
        self._workspace = workspace
        self._read_at = 0.0
        self.source, self.work, self.triggers, self.speed = ShortenedLabel(), label(), label(), label()
        self._progress = QProgressBar(textVisible=False)
        self._progress.setFixedWidth(110)
        self.cancel = QToolButton()
        self.cancel.setText("Cancel")
        self.cancel.setStyleSheet("padding: 0 6px")
        self.cancel.clicked.connect(lambda: workspace.cancel_export())
        self.addWidget(self.source, 1)
        for widget in (self.work, self._progress, self.cancel, self.triggers, self.speed):
            self.addPermanentWidget(widget)

    def refresh(self, meter: FrameRateMeter) -> None:
        workspace, now = self._workspace, time.monotonic()
        session, file, export = workspace.session, workspace.file, workspace.export
        off = len(workspace.actions.keys() & workspace.preferences.disabled)  # remembered, so easily forgotten
        reminder = f"  ·  {counted(off, 'action')} switched off" if off else ""
        self.source.setText(f"  {stream_summary(session.info)}{reminder}" if session else "")
        work, share = "", 0.0
        if export and not export.waiting:
            work, share = "Exporting", export.progress
        elif file and file.analysing:
            work, share = (
                "Analysing, then exporting" if export else "Analysing",
                file.analysed / (file.info.duration or 1),
            )
        elif (study := workspace.study) and (study.exporting or study.job):
            work = "Exporting the study" if study.exporting else "Analysing the next recordings"
            share = study.job.progress if study.job and not study.exporting else 0.0
        elif workspace.opening_study:
            work = "Opening the study"
        self.work.setText(work)
        self._progress.setVisible(bool(work))
        self._progress.setValue(round(100 * share))
        self.cancel.setVisible(bool(export))
        self.triggers.setText(f"Triggers on: {summary}" if (summary := workspace.triggers.summary) else "")
        if now - self._read_at > _READABLE:
            self._read_at = now
            rate, latency = meter.rate(now), meter.latency(now)
            figures = [f"{rate:.0f} fps" if rate else "", f"{latency * 1000:.0f} ms latency" if latency else ""]
            self.speed.setText("  ·  ".join(filter(None, figures)) if session else "")
