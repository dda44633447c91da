"""Jobs on this machine's cores. Each worker is a process of its own, so that a crash costs only its current file."""

import ctypes
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager

from actspot.batch.jobs import DetectionJob, JobResult, run_job
from actspot.core import compiling
from actspot.core.cores import available_cores, limit_cores
from actspot.core.interrupts import STOP_SIGNALS
from actspot.core.safe_files import remove_stale_drafts

MAX_DEFAULT_JOBS = 8  # each takes some hundreds of megabytes
_SPAWN = multiprocessing.get_context("spawn")  # forking is unsafe once libraries have started threads


class WorkerStatus(ctypes.Structure):
    """Memory that a worker shares with its parent. It has no lock, which a crash could leave held."""

    _fields_ = (
        ("progress", ctypes.c_double),
        ("kernels_begun", ctypes.c_int),
        ("cancelled", ctypes.c_bool),  # stop at the next frame, and return the result so far
        ("aborted", ctypes.c_bool),  # end at once
    )


def default_count() -> int:
    return min(available_cores(), MAX_DEFAULT_JOBS)


def run_in_processes(
    jobs: Sequence[DetectionJob], count: int, cancel: threading.Event, report: Callable[[float], None]
) -> Generator[JobResult, None, None]:
    """Results as they finish. `report` gets the summed progress of the running jobs."""
    waiting = deque(jobs)
    count = min(count, len(jobs))
    workers = [_Worker(available_cores() // count) for _ in range(count)]
    busy: dict[Future[JobResult], _Worker] = {}
    kernels_begun = 0
    try:
        while True:
            for worker in workers:
                worker.status.cancelled = cancel.is_set()
                if waiting and worker not in busy.values() and not cancel.is_set():
                    busy[worker.start(waiting.popleft())] = worker
            if not busy:
                return
            for future in wait(busy, timeout=0.1, return_when=FIRST_COMPLETED).done:
                yield busy.pop(future).collect(future)
            report(sum(worker.status.progress for worker in busy.values()))
            if kernels_begun < (kernels_begun := max(worker.status.kernels_begun for worker in workers)):
                compiling.log_progress(kernels_begun)
    finally:
        for worker in busy.values():  # nobody will read their results
            worker.status.aborted = True
        for worker in workers:
            worker.close()


class _Worker:
    def __init__(self, cores: int) -> None:
        self._cores = cores
        self.status: WorkerStatus = _SPAWN.RawValue(WorkerStatus)
        self._process: ProcessPoolExecutor | None = None

    def start(self, job: DetectionJob) -> Future[JobResult]:
        self._job = job
        self.status.progress = 0.0
        with _stop_signals_blocked():  # this starts multiprocessing's own helper, and then unblocks them
            self._process = self._process or ProcessPoolExecutor(1, _SPAWN, _start_worker, (self.status, self._cores))
        with _stop_signals_blocked():
            return self._process.submit(_work, job)

    def collect(self, future: Future[JobResult]) -> JobResult:
        try:
            return future.result()
        except BrokenProcessPool:
            self.close()
            reason = "its process crashed or was killed. The file may be damaged; if memory ran out, lower --jobs."
            return JobResult(self._job.name, error=f"{self._job.name}: {reason}")

    def close(self) -> None:
        if self._process:
            self._process.shutdown()
            self._process = None
            _remove_drafts(self._job)  # if it crashed


@contextmanager
def _stop_signals_blocked() -> Iterator[None]:
    """A process started in this block never sees the signals sent to its group. Its parent stops it in order."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _remove_drafts(job: DetectionJob, own_too: bool = False) -> None:
    for path in job.outputs.values():
        remove_stale_drafts(path.parent, own_too)


# The rest runs in the worker.
_status: WorkerStatus
_job: DetectionJob | None = None


def _start_worker(status: WorkerStatus, cores: int) -> None:
    global _status
    _status = status
    limit_cores(cores)
    for number in STOP_SIGNALS:  # for Windows, which has no signal masks
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_watch_parent, daemon=True).start()


def _watch_parent() -> None:
    """Report a first run's compiling, which holds up the work, and end if the parent does."""
    if parent := multiprocessing.parent_process():
        while parent.is_alive() and not _status.aborted:
            _status.kernels_begun = compiling.kernels_begun()
            parent.join(0.5)
        if _job:
            _remove_drafts(_job, own_too=True)
        os._exit(1)


def _work(job: DetectionJob) -> JobResult:
    global _job
    _job = job

    def cancelled(progress: float) -> bool:
        _status.progress = progress
        return bool(_status.cancelled)

    return run_job(job, cancelled)
