"""Jobs on a Dask cluster whose workers have actspot, and see the files under the same paths."""

import logging
import threading
import time
from collections.abc import Generator, Sequence

from actspot.batch.jobs import DetectionJob, JobResult, run_job
from actspot.core.errors import ActspotError

CONNECT_SECONDS = 10

log = logging.getLogger("actspot")


def run_on_cluster(
    jobs: Sequence[DetectionJob], address: str, cancel: threading.Event
) -> Generator[JobResult, None, None]:
    """Results as they finish. Cancelling withdraws the jobs that have not."""
    try:
        from distributed import Client, as_completed
    except ImportError as error:
        raise ActspotError('--cluster needs Dask. In actspot\'s folder, run `pip install ".[cluster]"`.') from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ActspotError(f"No Dask scheduler answers at {address}. Check the address, and that it runs.") from error
    with client:
        if not client.nthreads():
            log.info("The cluster has no workers yet. Waiting for one.")
        names = {client.submit(run_job, job, pure=False): job.name for job in jobs}
        finishing = as_completed(names, loop=client.loop)
        while not finishing.is_empty() and not cancel.is_set():
            if not finishing.has_ready():
                time.sleep(0.1)
                continue
            future = next(finishing)
            try:
                result = future.result()
            except Exception as error:  # such as a worker that died, or that lacks actspot
                reason = f"the cluster failed ({type(error).__name__}). See its log; each worker needs this actspot."
                result = JobResult(names[future], error=f"{names[future]}: {reason}")
            yield result
