"""Work away from the owner's thread, and the way back to it."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TypeVar

from actspot.core.errors import ActspotError

Result = TypeVar("Result")
Failed = Callable[[str], None]

log = logging.getLogger("actspot")


class BackgroundTasks:
    """Runs work on other threads.

    Results and failures come back through `deliver`, so that state changes on one thread only.

    `wake` is called on any thread, to ask the owner to call `deliver` and look at the state again.
    """

    def __init__(self, wake: Callable[[], None], failed: Failed) -> None:
        self.wake = wake
        self.analysis_lock = threading.Lock()  # a cancelled analysis lets go of its networks before the next loads
        self._failed = failed
        self._calls: deque[Callable[[], object]] = deque()
        self._threads: list[threading.Thread] = []
        self._queued_tasks = ThreadPoolExecutor(1, "actspot-queue")
        self._last_queued: Future[None] | None = None
        self._writes = ThreadPoolExecutor(1, "actspot-writes")

    def start(
        self,
        name: str,
        work: Callable[[], Result],
        done: Callable[[Result], object] | None = None,
        failed: Failed | None = None,
    ) -> threading.Thread:
        """Do long work on a thread of its own."""
        thread = threading.Thread(target=self._run, args=(work, done, failed), name=f"actspot-{name}", daemon=True)
        self._threads = [*(each for each in self._threads if each.is_alive()), thread]
        thread.start()
        return thread

    def enqueue(
        self, work: Callable[[], Result], done: Callable[[Result], object] | None = None, failed: Failed | None = None
    ) -> None:
        """Do short work, after the queued work that came before it."""
        self._last_queued = self._queued_tasks.submit(self._run, work, done, failed)

    def write(
        self, work: Callable[[], Result], done: Callable[[Result], object] | None = None, failed: Failed | None = None
    ) -> None:
        """Save a user's work, after the writes that came before it. No other work holds it up, and quitting waits."""
        self._writes.submit(self._run, work, done, failed)

    def wait_for_writes(self) -> None:
        """From any thread."""
        with suppress(RuntimeError):  # after `finish`, there are none
            self._writes.submit(lambda: None).result()

    def post(self, call: Callable[[], object]) -> None:
        """From any thread: have the owner call this."""
        self._calls.append(call)
        self.wake()

    def deliver(self) -> None:
        while self._calls:
            self._calls.popleft()()

    @property
    def busy(self) -> bool:
        queued = self._last_queued is not None and not self._last_queued.done()
        return queued or any(thread.is_alive() for thread in self._threads)

    def finish(self, seconds: float) -> None:
        """Wait for work that was told to stop. A download or a driver that hangs is left behind."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and (self.busy or self._calls):
            self.deliver()
            time.sleep(0.005)
        self._writes.shutdown()
        self._queued_tasks.shutdown(wait=not self.busy)

    def _run(self, work: Callable[[], Result], done: Callable[[Result], object] | None, failed: Failed | None) -> None:
        try:
            result = work()
        except Exception as error:
            self.post(partial(failed or self._failed, explain(error)))
        else:
            if done:
                self.post(partial(done, result))


def explain(error: BaseException) -> str:
    if isinstance(error, ActspotError):
        return str(error)
    log.error("Unexpected failure", exc_info=error)
    return f"Unexpected failure ({error!r}). Please report it."
