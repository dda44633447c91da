"""How many cores this process may keep busy."""

import os

_limit: int | None = None


def available_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _limit or cores)


def limit_cores(count: int) -> None:
    """For a process that shares the machine, with a batch's other workers or with a screen."""
    global _limit
    _limit = max(count, 1)
