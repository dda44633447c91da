"""A row of the speed page's tables."""

from typing import NamedTuple

HEADER = "| Task | Baseline | actspot | The baseline | Result |\n|---|---|---|---|---|"


class Row(NamedTuple):
    task: str
    baseline: str
    ours: str
    theirs: str = ""
    result: str = ""

    def __str__(self):
        return f"| {' | '.join(self)} |"


def faster(task, baseline, ours, theirs, unit="s", note=""):
    """From two times for the same work."""
    ratio = theirs / ours
    times = (f"{time:.3g}" if time < 1000 else f"{time:,.0f}" for time in (ours, theirs))
    return Row(task, baseline, f"{next(times)} {unit}{note}", f"{next(times)} {unit}", f"{ratio:.{int(ratio < 20)}f}x")


def run_faster(task, baseline, cost, theirs):
    """From a command's cost, and the seconds of its baseline or of its recording."""
    return faster(task, baseline, cost.seconds, theirs, note=f", {cost.megabytes:.0f} MB")


def alone(task, seconds):
    return Row(task, "", f"{seconds:.2g} s")
