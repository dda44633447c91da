"""Keeps a worker running for the screen, and passes its results on to the triggers."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from actspot.core.errors import ActspotError
from actspot.core.records import FrameResult
from actspot.kiosk.engine.child_process import Backoff, ChildFailure, ChildProcess, ParentConnection
from actspot.kiosk.engine.config import KioskConfig
from actspot.kiosk.engine.control import RemoteControl
from actspot.kiosk.engine.view import KioskView, WorkerInstruction
from actspot.model.file import load_model
from actspot.sources.registry import display_name
from actspot.triggers.dispatch import TriggerError, Triggers
from actspot.triggers.packets import GameState
from actspot.triggers.sequencer import MessageSequencer

if TYPE_CHECKING:
    from actspot.kiosk.engine.worker import KioskSource

log = logging.getLogger("actspot")


@dataclass(frozen=True)
class KioskLaunch:
    """What each of the kiosk's processes is started with."""

    config: KioskConfig
    folder: Path  # for the log and the counts
    opener: "Callable[[KioskConfig], KioskSource] | None" = None  # in place of `worker.open_kiosk_source`
    windowed: bool = False
    has_run: bool = False  # it has run, so a failure is something to outlast and no mistake in the set-up


class WorkerSupervisor:
    """Restarts workers, on a thread of its own. `view` is the newest; `failure` says why none could ever start."""

    def __init__(self, launch: KioskLaunch) -> None:
        self.view = KioskView("starting")
        self.failure: str | None = None
        self.has_run = launch.has_run
        self._launch, self._source = launch, launch.config.source
        self._stopping, self._instructing = threading.Event(), threading.Lock()
        self._actions = load_model(launch.config.recognition.model).action_names
        self._instructed: ChildProcess | None = None
        try:
            self._triggers = Triggers(launch.config.triggers, MessageSequencer(monotonic=True))
        except TriggerError as error:
            raise ActspotError(f"triggers.{error.setting}: {error}") from error
        self._control = RemoteControl(launch.config.control, launch.config.triggers.origins, self._instruct)
        self._worker = self._new_worker()
        self._spare: ChildProcess | None = None
        self._thread = threading.Thread(target=self._run, name="actspot-worker-supervisor", daemon=True)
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
        self._control.close()
        self._triggers.close()

    def _new_worker(self) -> ChildProcess:
        return ChildProcess("worker", _work, self._launch)

    def _instruct(self) -> None:
        with self._instructing:
            if self._instructed:
                self._instructed.send(WorkerInstruction(self._source, self._control.state))

    def _show(self, view: KioskView) -> None:
        self.view, action = view, view.action if view.phase in ("round", "verdict") else None
        players, scores = tuple(p.person for p in view.players), tuple(p.score for p in view.players)
        rounds = self._launch.config.game.rounds
        self._triggers.publish_game(
            GameState(0, view.phase, view.round, rounds, action or "", players, scores, view.best)
        )

    def _run(self) -> None:
        backoff = Backoff()
        while True:
            self._instructed = self._worker
            self._instruct()
            reason = self._listen()
            status = self._worker.close()
            self._triggers.interrupt()
            if reason and not self.has_run:
                self.failure = reason
            if self.failure or self._stopping.is_set():
                return
            log.warning("The worker ended (%s). Starting another.", reason or f"status {status}")
            self._show(KioskView("starting", reason=reason))
            self._worker, self._spare = self._spare or self._new_worker(), None
            backoff.wait(self._stopping)

    def _listen(self) -> str:
        """Until the worker ends. Returns the reason, if it gave one."""
        reason, running = "", False
        for item in self._worker.receive(_is_starting):
            if isinstance(item, ChildFailure):
                reason = item.reason
            elif isinstance(item, str):
                self._source = item
            elif isinstance(item, FrameResult):
                self._triggers.publish(item, self._actions)
            elif isinstance(item, KioskView):
                was_running, running = running, item.phase not in ("starting", "waiting")
                if not running:
                    self._triggers.interrupt()
                self._show(item)
                if running and not was_running:
                    self.has_run, self._spare = True, self._spare or self._new_worker()
                    log.info("Running on %s (worker %s).", display_name(self._source) or "the demo", self._worker.pid)
        return reason


def _is_starting(item: object) -> bool:
    return item.phase == "starting" if isinstance(item, KioskView) else not isinstance(item, FrameResult)


def _work(parent: ParentConnection, launch: KioskLaunch) -> None:
    from actspot.core.system_libraries import check_opencv

    check_opencv()
    from actspot.kiosk.engine.worker import KioskWorker, open_kiosk_source  # slow, and only a worker needs it

    KioskWorker(parent, launch.config, launch.folder, launch.opener or open_kiosk_source).run()
