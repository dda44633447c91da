"""Times a Python command as a user meets it: in a process of its own, start-up included."""

import json
import os
import subprocess
import sys
import time
from functools import partial
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # at the peak, of the largest process
    output: str
    cpu_seconds: float  # of all threads


def python(*words, repeats=1, cores=None, **variables):
    """The quickest run. It goes through this file, because a child inherits its parent's peak memory."""
    command = [sys.executable, __file__, *map(str, words)]
    environment = os.environ | {"ACTSPOT_POSE_CACHE": "off"} | {name: str(value) for name, value in variables.items()}
    pin = cores and partial(os.sched_setaffinity, 0, sorted(os.sched_getaffinity(0))[:cores])
    runs = (
        subprocess.run(command, capture_output=True, text=True, env=environment, preexec_fn=pin) for _ in range(repeats)
    )
    return min(sys.exit(run.stderr) if run.returncode else Cost(*json.loads(run.stdout)) for run in runs)


def actspot(*words, **options):
    return python("-m", "actspot", *words, **options)


def main():
    began = time.perf_counter()
    process = subprocess.Popen([sys.executable, *sys.argv[1:]], stdout=subprocess.PIPE, text=True)
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    print(json.dumps([time.perf_counter() - began, usage.ru_maxrss / 1024, output, usage.ru_utime + usage.ru_stime]))
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    sys.exit(main())
