"""`actspot kiosk`: full screen and unattended."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from actspot.sources.registry import SOURCE_HELP

if TYPE_CHECKING:
    from actspot.kiosk.engine.child_process import ParentConnection
    from actspot.kiosk.engine.worker_supervisor import KioskLaunch


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Ctrl+Shift+Q ends the kiosk."
    parser.add_argument(
        "source",
        nargs="?",
        default="",
        metavar="SOURCE",
        help=f"a recording to loop, {SOURCE_HELP} (default: the configuration's, else any camera, else the demo)",
    )
    parser.add_argument(
        "--config", type=Path, metavar="FILE.toml", help="the source, texts, colours, game and triggers"
    )
    parser.add_argument("--example", action="store_true", help="print an annotated configuration, and exit")
    parser.add_argument("--check", action="store_true", help="check the configuration, and exit")


def run(args: argparse.Namespace) -> int:
    from actspot.kiosk.engine.toml_file import example_text

    if args.example:
        sys.stdout.write(example_text())
        return 0
    from platformdirs import user_state_path

    from actspot.core.system_libraries import check_display, check_qt
    from actspot.kiosk.engine.config_checks import load_config
    from actspot.kiosk.engine.supervisor import supervise
    from actspot.kiosk.engine.worker_supervisor import KioskLaunch

    config = load_config(args.config, args.source)
    if args.check:
        print("The configuration has no mistake.")
        return 0
    check_display("the kiosk")
    check_qt()
    supervise(KioskLaunch(config, user_state_path("actspot", appauthor=False) / "kiosk"), show_screen)
    return 0


def show_screen(parent: "ParentConnection", job: "KioskLaunch") -> None:
    """Runs in the screen's process, which alone loads Qt."""
    from actspot.kiosk.screen.main import run_screen

    run_screen(parent, job)
