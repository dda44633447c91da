"""Carrying out `actspot detect`. However it ends, the events found so far are kept."""

import logging
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager

from actspot.batch.cluster import run_on_cluster
from actspot.batch.destinations import events_printed_on_failure, write_combined
from actspot.batch.history import JobHistory
from actspot.batch.jobs import JobResult, JobRunner, ended_events
from actspot.batch.processes import default_count, run_in_processes
from actspot.cli.detect_plan import DetectionPlan
from actspot.cli.detect_progress import ProgressBar, progress_bar
from actspot.cli.main import INTERRUPTED
from actspot.core.errors import ActspotError
from actspot.core.interrupts import stop_requests
from actspot.events.summary import encode_summary
from actspot.sources.timing import LONGEST_WAIT
from actspot.triggers.dispatch import Triggers

log = logging.getLogger("actspot")


def run_plan(plan: DetectionPlan) -> int:
    """The exit status."""
    label = f"{len(plan.jobs)} files" if plan.batch else plan.jobs[0].name
    with stop_requests() as cancel:
        run = _DetectionRun(plan, cancel)
        try:
            with progress_bar(label, len(plan.jobs)) as progress:
                (run.run_batch if plan.batch else run.run_one)(progress)
        finally:
            run.save()
    failed = sum(bool(result.error) for result in run.results.values())
    if run.interrupted:
        log.error("Interrupted. The events so far are kept.%s", " Run it again to do the rest." * plan.batch)
        return INTERRUPTED
    if failed and plan.batch:
        log.error("%d of %d files failed.", failed, len(plan.jobs))
    return 1 if failed or run.output_failed else 0


class _DetectionRun:
    def __init__(self, plan: DetectionPlan, cancel: threading.Event) -> None:
        self.results: dict[str, JobResult] = {}
        self.output_failed = False
        self._plan, self._cancel = plan, cancel
        self._histories = {
            job.name: JobHistory(job, plan.event_files.get(job.name), plan.again)
            for job in plan.jobs
            if job.keeps_history
        }

    @property
    def interrupted(self) -> bool:
        return sum(result.complete or bool(result.error) for result in self.results.values()) < len(self._plan.jobs)

    def run_one(self, progress: ProgressBar) -> None:
        """In this process, passing on each event as it comes."""
        runner = JobRunner(self._plan.jobs[0], self._cancel)
        try:
            self._play(runner, progress)
        finally:
            self._end_job(runner.result)

    def run_batch(self, progress: ProgressBar) -> None:
        plan = self._plan
        # Events go out in the order of the sources, whichever finishes first.
        unsent = deque(job.name for job in plan.jobs)
        try:
            for history in self._histories.values():
                if not self._cancel.is_set() and (result := history.earlier_result()):
                    self._end_job(result)
            if skipped := len(self.results):
                log.info(
                    "Skipping %d of %d files, which were finished before. --again redoes them.", skipped, len(unsent)
                )
            jobs = [self._histories[name].remaining_job() for name in unsent if name not in self.results]
            if plan.cluster and jobs:
                arrivals = run_on_cluster(jobs, plan.cluster, self._cancel)
            else:
                count = plan.processes or default_count()
                arrivals = run_in_processes(
                    jobs, count, self._cancel, lambda busy: progress.show(len(self.results) + busy)
                )
            with closing(arrivals):
                for result in arrivals:
                    self._end_job(result)
                    progress.show(len(self.results))
                    while unsent and unsent[0] in self.results:
                        self._send(self.results[unsent.popleft()], progress)
        finally:
            for name in filter(self.results.__contains__, unsent):
                self._send(self.results[name], progress)

    def save(self) -> None:
        plan = self._plan
        results = [result for job in plan.jobs if (result := self.results.get(job.name))]
        complete = sum(result.complete for result in results) == len(plan.jobs)
        all_tried = not self.interrupted and any(result.complete for result in results)
        recordings = {r.name: (r.seconds, r.events) for r in results if r.complete or r.events}
        try:
            with self._failure_logged():
                plan.destination.close(complete, all_tried)
        finally:
            if plan.summary and recordings:
                with self._failure_logged():
                    write_combined(plan.summary, encode_summary(plan.summary, recordings), complete, all_tried)

    def _play(self, runner: JobRunner, progress: ProgressBar) -> None:
        plan, began = self._plan, None
        with Triggers(plan.triggers) as triggers, closing(runner.frame_results()) as frame_results:
            for result in frame_results:
                live = bool(runner.info and runner.info.live)
                if began is None:
                    began = time.monotonic() - result.frame.time
                    if live:
                        log.info("Watching %s. Ctrl-C stops.", runner.result.name)
                if live:
                    progress.show_live()
                else:
                    progress.show(runner.progress)
                    if plan.triggers.enabled:  # a recording then plays at its own speed, so that each comes on time
                        began = min(began, time.monotonic() + LONGEST_WAIT - result.frame.time)
                        self._wait_until(began + result.frame.time)
                triggers.publish(result, runner.actions)
                for event in ended_events(result):
                    with progress.suspended():
                        plan.destination.add(event)

    def _wait_until(self, moment: float) -> None:
        # Not `cancel.wait`, whose lock the signal handler could find held by this very thread.
        while not self._cancel.is_set() and (early := moment - time.monotonic()) > 0:
            time.sleep(min(early, 0.1))

    def _end_job(self, result: JobResult) -> None:
        self.results[result.name] = result
        self.output_failed |= bool(result.failed_outputs)
        for notice in result.notices:
            log.warning("%s", notice)
        if result.error:
            log.error("%s", result.error)
        if history := self._histories.get(result.name):
            with self._failure_logged(), events_printed_on_failure(result.events):
                history.save(result)

    def _send(self, result: JobResult, progress: ProgressBar) -> None:
        with progress.suspended():
            for event in result.events:
                self._plan.destination.add(event)

    @contextmanager
    def _failure_logged(self) -> Iterator[None]:
        """One output's failure must not cost the others."""
        try:
            yield
        except ActspotError as error:
            log.error("%s", error)
            self.output_failed = True
