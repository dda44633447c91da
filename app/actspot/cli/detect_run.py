"""Carrying out `actspot detect`. However it ends, the events found so far are kept."""

import logging
import threading
import time
from collections import deque
from contextlib import closing

from actspot.batch.cluster import run_on_cluster
from actspot.batch.finished import Finished
from actspot.batch.jobs import DetectionJob, JobResult, JobRunner, ended_events
from actspot.batch.processes import default_count, run_in_processes
from actspot.cli.detect_plan import DetectionPlan
from actspot.cli.detect_progress import ProgressBar, progress_bar
from actspot.cli.interrupts import stop_requests
from actspot.cli.main import INTERRUPTED
from actspot.events.summary import write_summary
from actspot.sources.timing import LONGEST_WAIT
from actspot.triggers.dispatch import Triggers

log = logging.getLogger("actspot")


def run_plan(plan: DetectionPlan) -> int:
    """The exit status."""
    outcomes: dict[str, JobResult] = {}
    label = f"{len(plan.jobs)} files" if plan.batch else plan.jobs[0].name
    with stop_requests() as cancel:
        try:
            with progress_bar(label, len(plan.jobs)) as progress:
                (_run_batch if plan.batch else _run_one)(plan, outcomes, cancel, progress)
        finally:
            interrupted = sum(each.complete or bool(each.error) for each in outcomes.values()) < len(plan.jobs)
            _save(plan, outcomes, complete=not interrupted and any(each.complete for each in outcomes.values()))
    failed = sum(bool(each.error) for each in outcomes.values())
    if interrupted:
        log.error("Interrupted. The events so far are kept.%s", " Run it again to do the rest." * plan.batch)
        return INTERRUPTED
    if failed and plan.batch:
        log.error("%d of %d files failed.", failed, len(plan.jobs))
    return 1 if failed else 0


def _run_one(
    plan: DetectionPlan, outcomes: dict[str, JobResult], cancel: threading.Event, progress: ProgressBar
) -> None:
    """In this process, passing on each event as it comes."""
    run = JobRunner(plan.jobs[0], cancel)
    outcomes[run.outcome.name] = run.outcome
    began = None
    with Triggers(plan.triggers) as triggers, closing(run.results()) as results:
        for result in results:
            live = bool(run.info and run.info.live)
            if began is None:
                began = time.monotonic() - result.frame.time
                if live:
                    log.info("Watching %s. Ctrl-C stops.", run.outcome.name)
            if live:
                progress.show_live()
            else:
                progress.show(run.progress)
                if plan.triggers.enabled:  # a recording then plays at its own speed, so that each comes on time
                    began = min(began, time.monotonic() + LONGEST_WAIT - result.frame.time)
                    _wait_until(began + result.frame.time, cancel)
            triggers.publish(result, run.actions)
            for event in ended_events(result):
                with progress.aside():
                    plan.destination.add(event)
    if run.outcome.error:
        log.error("%s", run.outcome.error)


def _wait_until(moment: float, cancel: threading.Event) -> None:
    # Not `cancel.wait`, whose lock the signal handler could find held by this very thread.
    while not cancel.is_set() and (early := moment - time.monotonic()) > 0:
        time.sleep(min(early, 0.1))


def _run_batch(
    plan: DetectionPlan, outcomes: dict[str, JobResult], cancel: threading.Event, progress: ProgressBar
) -> None:
    finished = {job.name: Finished(job, plan.event_files.get(job.name)) for job in plan.jobs}
    outcomes.update((job.name, known) for job in plan.jobs if (known := _known_outcome(plan, job, finished[job.name])))
    if skipped := sum(outcome.complete for outcome in outcomes.values()):
        log.info("Skipping %d of %d files, which were finished before. --again redoes them.", skipped, len(plan.jobs))
    for outcome in outcomes.values():
        _end_source(plan, outcome)

    jobs = [job for job in plan.jobs if job.name not in outcomes]
    if plan.cluster and jobs:
        arrivals = run_on_cluster(jobs, plan.cluster, cancel)
    else:
        count = plan.processes or default_count()
        arrivals = run_in_processes(jobs, count, cancel, lambda in_hand: progress.show(len(outcomes) + in_hand))
    # Events go out in the order of the sources, whichever finishes first.
    unsent = deque(job.name for job in plan.jobs)
    try:
        with closing(arrivals):
            for outcome in arrivals:
                outcomes[outcome.name] = outcome
                if outcome.complete:
                    finished[outcome.name].remember(outcome)
                _end_source(plan, outcome)
                progress.show(len(outcomes))
                while unsent and unsent[0] in outcomes:
                    _send(plan, outcomes[unsent.popleft()], progress)
    finally:
        for name in filter(outcomes.__contains__, unsent):
            _send(plan, outcomes[name], progress)


def _known_outcome(plan: DetectionPlan, job: DetectionJob, finished: Finished) -> JobResult | None:
    """For a job that need not run, or must not."""
    if plan.again:
        return None
    outcome, own_file = finished.recall(), plan.event_files.get(job.name)
    if not outcome and own_file and own_file.exists():
        error = f"{own_file} is kept, but was not made from this recording with these settings. --again replaces it."
        return JobResult(job.name, error=error)
    return outcome


def _end_source(plan: DetectionPlan, outcome: JobResult) -> None:
    for notice in outcome.notices:
        log.warning("%s", notice)
    if outcome.error:
        log.error("%s", outcome.error)
    plan.destination.end_source(outcome.name, outcome.events, outcome.complete)


def _send(plan: DetectionPlan, outcome: JobResult, progress: ProgressBar) -> None:
    with progress.aside():
        for event in outcome.events:
            plan.destination.add(event)


def _save(plan: DetectionPlan, outcomes: dict[str, JobResult], complete: bool) -> None:
    plan.destination.close(complete)
    results = [each for job in plan.jobs if (each := outcomes.get(job.name)) and (each.complete or each.events)]
    if plan.summary and results:
        write_summary(plan.summary, {each.name: (each.seconds, each.events) for each in results}, complete)
