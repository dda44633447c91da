"""Running the app."""

import os
import signal
import sys
from types import TracebackType

from PySide6.QtCore import QTimer

from actspot.desktop.presenters.background_tasks import explain
from actspot.desktop.presenters.session import SourceRequest
from actspot.desktop.presenters.workspace import LaunchOptions
from actspot.desktop.window import MainWindow
from actspot.drawing.application import application
from actspot.triggers.dispatch import TriggerSettings


def run_app(request: SourceRequest, launch: LaunchOptions, triggers: TriggerSettings) -> int:
    app = application()
    window = MainWindow(launch)

    def report(_: type[BaseException], error: BaseException, __: TracebackType | None) -> None:
        window.workspace.notices.error(explain(error))

    sys.excepthook = report
    for number in (signal.SIGINT, signal.SIGTERM):  # as the close button: a recording is finished, and nothing lost
        signal.signal(number, lambda *_: QTimer.singleShot(0, window, window.close))
    window.workspace.triggers.configure(triggers)
    window.workspace.open(request)
    window.refresh()
    window.show()
    try:
        status = app.exec()
    finally:
        window.workspace.quit()
    if window.workspace.tasks.busy:  # compiling or downloading: unloading libraries beneath that would crash
        os._exit(status)
    return status
