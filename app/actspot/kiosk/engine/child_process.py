"""A child process with a watchdog, and the child's end of the pipe to it."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

from actspot.core.errors import ActspotError

HEARTBEAT_TIMEOUT = 3.0  # silent seconds after which a child counts as hung; an unplugging shows a little sooner
LOAD_TIMEOUT = 120.0  # the same, until its first message
_START_TIMEOUT = 60.0
_STOP_TIMEOUT = 4.0  # seconds that a child gets to stop in order
_POLL = 0.1
_SPAWN = multiprocessing.get_context("spawn")  # forking is unsafe once libraries have started threads

log = logging.getLogger("actspot")


@dataclass(frozen=True)
class ChildFailure:
    """Something that staff can put right. The child ends after it."""

    reason: str


@dataclass(frozen=True)
class _LogLine:
    level: int
    text: str


class ChildProcess:
    """Runs `target(parent, *arguments)` in a new process. One thread calls `receive`; any may call `stop`."""

    def __init__(self, name: str, target: Callable[..., None], *arguments: object) -> None:
        self._name = name
        self._pipe, child_end = _SPAWN.Pipe()
        self._process = _SPAWN.Process(target=_child_main, args=(child_end, target, arguments), name=name)
        self._process.start()
        child_end.close()
        self.pid = self._process.pid
        self._stopping = False
        self._sending = threading.Lock()

    def send(self, instruction: object) -> None:
        with self._sending, suppress(OSError):  # its death shows in `receive`
            self._pipe.send(instruction)

    def stop(self) -> None:
        if not self._stopping:
            self._stopping = True
            self.send(None)

    def kill(self) -> None:
        with suppress(ValueError):  # it is closed already
            self._process.kill()

    def receive(self, starting: Callable[[object], bool]) -> Iterator[object]:
        """All that it sends until it ends. It is killed if it falls silent, even in the middle of a message.

        After a message that it is `starting`, it gets longer: loading a library can stop all its threads.
        """
        allowed, over = LOAD_TIMEOUT, threading.Event()

        def watch() -> None:
            nonlocal allowed
            # Counted in polls, not by the clock: a machine that slept or stood still has not shown the child to hang.
            while not over.wait(_POLL):
                allowed = min(allowed, _STOP_TIMEOUT if self._stopping else allowed) - _POLL
                if allowed <= 0:
                    log.warning("The %s has stopped responding.", self._name)
                    self.kill()
                    return

        watchdog = threading.Thread(target=watch, name=f"actspot-{self._name}-watchdog", daemon=True)
        watchdog.start()
        try:
            while True:
                try:
                    item = self._pipe.recv()
                except (EOFError, OSError):
                    return
                if isinstance(item, _LogLine):
                    log.log(item.level, "%s", item.text)
                else:
                    allowed = allowed if self._stopping else _START_TIMEOUT if starting(item) else HEARTBEAT_TIMEOUT
                    yield item
        finally:
            over.set()
            watchdog.join()

    def close(self) -> int | None:
        """Makes sure that it is gone. Returns its exit status, which is negative for a signal."""
        self._pipe.close()
        self._process.join(_POLL)
        self._process.kill()
        self._process.join(_STOP_TIMEOUT)
        if (status := self._process.exitcode) is not None:  # else it is stuck in a driver, and must be left behind
            self._process.close()
        return status


class ParentConnection(logging.Handler):
    """The child's end. Any thread may `send`. `stopping` is set when the parent says so, or dies."""

    def __init__(self, pipe: "Connection[Any, Any]") -> None:
        super().__init__()
        self.stopping, self.instructed = threading.Event(), threading.Event()
        self.instruction: object = None
        self._pipe = pipe
        self._sending = threading.RLock()
        threading.Thread(target=self._listen, name="actspot-instructions", daemon=True).start()

    def send(self, item: object) -> None:
        with self._sending, suppress(OSError):
            self._pipe.send(item)

    def emit(self, record: logging.LogRecord) -> None:
        self.send(_LogLine(record.levelno, self.format(record)))

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while (instruction := self._pipe.recv()) is not None:
                self.instruction = instruction
                self.instructed.set()
        self.stopping.set()
        self.instructed.set()
        time.sleep(_STOP_TIMEOUT)
        os._exit(1)


class Backoff:
    """No wait after a first failure, and longer ones while failures keep coming."""

    _WAITS = (0.0, 0.5, 1.0, 2.0, 5.0, 10.0)
    _HEALTHY = 10.0  # seconds

    def __init__(self) -> None:
        self._failures, self._began = -1, time.monotonic()

    def wait(self, stopping: threading.Event) -> None:
        self._failures = 0 if time.monotonic() - self._began > self._HEALTHY else self._failures + 1
        stopping.wait(self._WAITS[min(self._failures, len(self._WAITS) - 1)])
        self._began = time.monotonic()


def _child_main(pipe: "Connection[Any, Any]", target: Callable[..., None], arguments: tuple[object, ...]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and the supervisor stops them in order
    parent, status = ParentConnection(pipe), 1
    log.addHandler(parent)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        target(parent, *arguments)
        status = 0
    except ActspotError as error:
        parent.send(ChildFailure(str(error)))
    except Exception:
        log.exception("Unexpected error.")
    os._exit(status)  # an orderly exit would wait for threads and drivers that may be the very trouble
