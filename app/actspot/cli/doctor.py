"""`actspot doctor`: what works on this machine, and the remedy for what does not."""

import argparse
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from actspot.core import system_libraries
from actspot.core.errors import ActspotError

if TYPE_CHECKING:
    from actspot.sources.cameras.diagnosis import Diagnostic


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "No camera is switched on and nothing is downloaded. The exit status is 1 if there is a problem."


def run(args: argparse.Namespace) -> int:
    from actspot.sources.cameras.diagnosis import camera_diagnostics

    findings = [*_software_findings(), *camera_diagnostics()]
    for finding in findings:
        print(f"{finding.state:<9}{finding.topic:<15}{finding.detail}")
    return int(any(finding.state == "problem" for finding in findings))


def _software_findings() -> Iterator["Diagnostic"]:
    from actspot.model.file import load_model
    from actspot.sources.cameras.diagnosis import Diagnostic
    from actspot.tracking.pose.backend import pose_backend

    def checked(topic: str, check: Callable[[], str | None]) -> Diagnostic:
        try:
            return Diagnostic("ok", topic, check() or "Its system libraries are installed.")
        except ActspotError as error:
            return Diagnostic("problem", topic, str(error))

    def model() -> str:
        shipped = load_model()
        return f"{shipped.name}, with {len(shipped.actions)} actions"

    yield checked("Model", model)
    yield checked("Desktop app", system_libraries.check_qt)
    if not (poses := pose_backend()).installed:
        yield Diagnostic(
            "absent", "Poses", f"{poses.name} is not installed, or not built for this machine: only depth works."
        )
        return
    yield checked("Poses", poses.check)
    if not poses.needs_download:
        yield Diagnostic("ok", "Pose weights", "They have been fetched.")
    else:
        yield Diagnostic(
            "absent", "Pose weights", "Fetched on first use of colour; offline, pass --pose-model FILE.task."
        )
