"""The first process: it keeps the log, and starts the screen again until staff end the kiosk."""

import logging
import queue
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import Enum
from logging.handlers import RotatingFileHandler
from pathlib import Path

from actspot.core.errors import ActspotError
from actspot.kiosk.engine.child_process import Backoff, ChildFailure, ChildProcess, ParentConnection
from actspot.kiosk.engine.worker_supervisor import KioskLaunch

LOG_BYTES, OLD_LOGS = 2**20, 2

log = logging.getLogger("actspot")


class ScreenStatus(Enum):
    """What the screen says, several times a second."""

    STARTING = 1
    RUNNING = 2
    QUIT = 3  # staff pressed the chord


def supervise(launch: KioskLaunch, screen: Callable[[ParentConnection, KioskLaunch], None]) -> None:
    """Returns on the chord, SIGINT or SIGTERM. Raises ActspotError if the kiosk fails before it has ever run."""
    stopping, backoff = threading.Event(), Backoff()
    child: ChildProcess | None = None
    opened = False

    def stop() -> None:
        stopping.set()
        if child:
            child.stop()

    _on_signal(stop)
    with rotating_log(launch.folder):
        log.info("The kiosk is starting. Ctrl+Shift+Q ends it. Its log and counts are in %s.", launch.folder)
        for problem in launch.config.problems:
            log.warning("%s", problem)
        while not stopping.is_set():
            child, reason = ChildProcess("screen", screen, launch), ""
            for item in child.receive(starting=lambda status: status is ScreenStatus.STARTING):
                opened = True
                if stopping.is_set() or item is ScreenStatus.QUIT:
                    stop()
                elif item is ScreenStatus.RUNNING and not launch.has_run:
                    launch = replace(launch, has_run=True)
                elif isinstance(item, ChildFailure):
                    reason = item.reason
            status = child.close()
            if stopping.is_set():
                break
            if not opened:
                raise ActspotError(
                    f"The kiosk's window could not open (status {status}). Check that the desktop is up."
                )
            if reason and not launch.has_run:
                raise ActspotError(reason)
            log.warning("The screen ended (%s). Starting it again.", reason or f"status {status}")
            backoff.wait(stopping)
        log.info("The kiosk has stopped.")


def _on_signal(stop: Callable[[], None]) -> None:
    """Calls `stop` on a thread of its own. A handler must take no lock: the thread that it interrupts may hold it."""
    signals: queue.SimpleQueue[int] = queue.SimpleQueue()  # its `put` is reentrant

    def wait() -> None:
        signals.get()
        stop()

    threading.Thread(target=wait, name="actspot-signals", daemon=True).start()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: signals.put(number))


@contextmanager
def rotating_log(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        file = RotatingFileHandler(folder / "kiosk.log", "a", LOG_BYTES, OLD_LOGS, "utf-8", errors="replace")
    except OSError as error:
        log.warning("No log is kept, because %s cannot be written: %s.", folder, error.strerror)
        yield
        return
    file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    log.addHandler(file)
    try:
        yield
    except ActspotError as error:  # the terminal gets it from the command, but a service has no terminal
        file.handle(logging.makeLogRecord({"msg": str(error)}))
        raise
    finally:
        log.removeHandler(file)
        file.close()
