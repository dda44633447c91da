"""Keeps a worker running for the screen, and passes its news on to the triggers."""

import logging
import threading
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from actspot.core.records import Message
from actspot.kiosk.engine.child_process import Backoff, ChildFailure, ChildProcess, ParentConnection
from actspot.kiosk.engine.config import KioskConfig
from actspot.kiosk.engine.ledger import Ledger
from actspot.kiosk.engine.toml_file import blaming
from actspot.kiosk.engine.view import KioskView
from actspot.triggers.dispatch import Triggers, TriggerSettings

if TYPE_CHECKING:
    from actspot.kiosk.engine.worker import KioskSource

log = logging.getLogger("actspot")


@dataclass(frozen=True)
class KioskLaunch:
    """What each of the kiosk's processes is started with."""

    config: KioskConfig
    folder: Path  # for the log and the counts
    opener: "Callable[[KioskConfig], KioskSource] | None" = None  # in place of `worker.open_kiosk_source`
    proven: bool = False  # it has run, so a failure is something to outlast and no mistake in the set-up


class WorkerSupervisor:
    """Works on a thread of its own. `view` is the newest; `failure` is set if the kiosk could never start."""

    def __init__(self, job: KioskLaunch) -> None:
        self.view = KioskView("starting")
        self.failure: str | None = None
        self.proven = job.proven
        self._job, self._source = job, job.config.source
        self._ledger = Ledger()
        self._stopping = threading.Event()
        with ExitStack() as self._open:
            self._triggers = [self._open_trigger(*each) for each in _each_trigger(job.config.triggers)]
            self._open = self._open.pop_all()
        self._worker = self._new_worker()
        self._spare: ChildProcess | None = None
        self._thread = threading.Thread(target=self._run, name="actspot-station", daemon=True)
        self._thread.start()

    @property
    def alive(self) -> bool:
        return self._thread.is_alive()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._worker.stop()
        self._thread.join(1.5)  # a worker that is still loading has nothing to finish
        for child in (self._spare, self._worker):
            if child:
                child.kill()
        self._thread.join()
        self._open.close()

    def _open_trigger(self, key: str, settings: TriggerSettings) -> Triggers:
        with blaming(f"triggers.{key}"):
            return self._open.enter_context(Triggers(settings))

    def _new_worker(self) -> ChildProcess:
        return ChildProcess("worker", _work, self._job)

    def _run(self) -> None:
        backoff = Backoff()
        while True:
            self._worker.tell(self._source)
            reason = self._listen()
            status = self._worker.close()
            self._send(self._ledger.interrupt())
            if reason and not self.proven:
                self.failure = reason
            if self.failure or self._stopping.is_set():
                return
            log.warning("The worker ended (%s). Starting another.", reason or f"status {status}")
            self.view = KioskView("starting", reason=reason)
            self._worker, self._spare = self._spare or self._new_worker(), None
            backoff.wait(self._stopping)

    def _listen(self) -> str:
        """Until the worker ends. Returns the reason, if it gave one."""
        reason, running = "", False
        for item in self._worker.news(_is_starting):
            if isinstance(item, ChildFailure):
                reason = item.reason
            elif isinstance(item, str):
                self._source = item
            elif isinstance(item, KioskView):
                self.view, was_running, running = item, running, item.phase not in ("starting", "waiting")
                if running:
                    self._ledger.advance(item.time)
                self._send(sent for message in item.messages for sent in self._ledger.record(message))
                if running and not was_running:
                    self.proven, self._spare = True, self._spare or self._new_worker()
                    log.info("Running on %s (worker %s).", self._source or "the demo", self._worker.pid)
                elif was_running and not running:
                    self._send(self._ledger.interrupt())
        return reason

    def _send(self, messages: Iterable[Message]) -> None:
        for message in messages:
            for triggers in self._triggers:
                triggers.send(message)


def _is_starting(item: object) -> bool:
    return item.phase == "starting" if isinstance(item, KioskView) else True


def _each_trigger(settings: TriggerSettings) -> list[tuple[str, TriggerSettings]]:
    """Apart, so that a failure can name its key."""
    return [
        ("osc", TriggerSettings(osc=settings.osc)),
        ("websocket", TriggerSettings(websocket=settings.websocket, origins=settings.origins)),
        ("keys", TriggerSettings(keys=settings.keys)),
    ]


def _work(parent: ParentConnection, job: KioskLaunch) -> None:
    from actspot.core.system_libraries import check_opencv

    check_opencv()
    from actspot.kiosk.engine.worker import KioskWorker, open_kiosk_source  # slow, and only a worker needs it

    KioskWorker(parent, job.config, job.folder, job.opener or open_kiosk_source).run()
