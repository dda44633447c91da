"""Jobs on this machine's cores. Each worker is a process of its own, so that a crash costs only the file in hand."""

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

MAX_DEFAULT_JOBS = 8  # each takes some hundreds of megabytes
_SPAWN = multiprocessing.get_context("spawn")  # forking is unsafe once libraries have started threads


class WorkerStatus(ctypes.Structure):
    """Memory that a worker shares with its parent. It has no lock, which a crash could leave held."""

    _fields_ = (("progress", ctypes.c_double), ("kernels_begun", ctypes.c_int), ("cancelled", ctypes.c_bool))


def default_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MAX_DEFAULT_JOBS)


def run_in_processes(
    jobs: Sequence[DetectionJob], count: int, cancel: threading.Event, report: Callable[[float], None]
) -> Generator[JobResult, None, None]:
    """Outcomes as they finish. `report` is told the summed progress of the jobs in hand."""
    waiting = deque(jobs)
    workers = [_Worker() for _ in range(min(count, len(jobs)))]
    busy: dict[Future[JobResult], _Worker] = {}
    kernels_begun = 0
    try:
        while True:
            for worker in workers:
                worker.gauge.cancelled = cancel.is_set()
                if waiting and worker not in busy.values() and not cancel.is_set():
                    busy[worker.start(waiting.popleft())] = worker
            if not busy:
                return
            for future in wait(busy, timeout=0.1, return_when=FIRST_COMPLETED).done:
                yield busy.pop(future).collect(future)
            report(sum(worker.gauge.progress for worker in busy.values()))
            if kernels_begun < (kernels_begun := max(worker.gauge.kernels_begun for worker in workers)):
                compiling.tell_progress(kernels_begun)
    finally:
        for worker in workers:
            worker.gauge.cancelled = True
        for worker in workers:
            worker.close()


class _Worker:
    def __init__(self) -> None:
        self.gauge: WorkerStatus = _SPAWN.RawValue(WorkerStatus)
        self._process: ProcessPoolExecutor | None = None

    def start(self, job: DetectionJob) -> Future[JobResult]:
        self._name = job.name
        self.gauge.progress = 0.0
        self._process = self._process or ProcessPoolExecutor(1, _SPAWN, _begin, (self.gauge,))
        with _interrupts_held():
            return self._process.submit(_work, job)

    def collect(self, future: Future[JobResult]) -> JobResult:
        try:
            return future.result()
        except BrokenProcessPool:
            self.close()
            reason = "its process crashed or was killed. The file may be damaged; if memory ran out, lower --jobs."
            return JobResult(self._name, error=f"{self._name}: {reason}")

    def close(self) -> None:
        if self._process:
            self._process.shutdown()
            self._process = None


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A process started in this block is deaf to Ctrl-C from its first instruction. Its parent stops it in order."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


# The rest runs in the worker.
_gauge: WorkerStatus


def _begin(gauge: WorkerStatus) -> None:
    global _gauge
    _gauge = gauge
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # for Windows, which has no signal masks
    threading.Thread(target=_stay_with_parent, daemon=True).start()


def _stay_with_parent() -> None:
    """Keep it told while a first run's compiling holds up the work, and end when it does."""
    if parent := multiprocessing.parent_process():
        while parent.is_alive():
            _gauge.kernels_begun = compiling.kernels_begun()
            parent.join(0.5)
        os._exit(1)


def _work(job: DetectionJob) -> JobResult:
    def cancelled(progress: float) -> bool:
        _gauge.progress = progress
        return bool(_gauge.cancelled)

    return run_job(job, cancelled)
