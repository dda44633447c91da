"""The screen's process."""

import logging
import sys
from types import TracebackType

from PySide6.QtCore import Qt, QTimer

from actspot.core.errors import ActspotError
from actspot.drawing.application import app_icon, application
from actspot.kiosk.engine.child_process import ParentConnection
from actspot.kiosk.engine.supervisor import ScreenStatus
from actspot.kiosk.engine.worker_supervisor import KioskLaunch, WorkerSupervisor
from actspot.kiosk.screen.awake import keep_awake
from actspot.kiosk.screen.raster import compile_kernels
from actspot.kiosk.screen.window import FRAME_MILLISECONDS, KioskWindow

log = logging.getLogger("actspot")


def run_screen(parent: ParentConnection, launch: KioskLaunch, worker_supervisor: WorkerSupervisor) -> None:
    app = application()
    app.setWindowIcon(app_icon())
    window = KioskWindow(launch.config, launch.windowed)

    def give_up(_: type[BaseException], error: BaseException, __: TracebackType | None) -> None:
        """Qt would carry on with a screen that no longer draws."""
        log.error("Unexpected error.", exc_info=error)
        app.exit(1)

    sys.excepthook = give_up
    compile_kernels()  # before the watchdog expects heartbeats

    def on_timer() -> None:
        parent.send(ScreenStatus.RUNNING if worker_supervisor.has_run else ScreenStatus.STARTING)
        window.present(worker_supervisor.view)
        if parent.stopping.is_set() or not worker_supervisor.alive:
            app.exit(0)

    timer = QTimer(window, interval=FRAME_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(on_timer)
    timer.start()
    window.dismissed.connect(lambda: parent.send(ScreenStatus.QUIT))
    for change in (app.screenAdded, app.screenRemoved):
        change.connect(window.take_screen, Qt.ConnectionType.QueuedConnection)
    window.take_screen()
    if not launch.windowed:
        keep_awake(window)
    app.exec()
    window.release()
    if worker_supervisor.failure:
        raise ActspotError(worker_supervisor.failure)
