"""`actspot kiosk`: full screen and unattended."""

import argparse
import logging
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from actspot.sources.registry import SOURCE_HELP

if TYPE_CHECKING:
    from actspot.kiosk.engine.child_process import ParentConnection
    from actspot.kiosk.engine.config import KioskConfig
    from actspot.kiosk.engine.worker_supervisor import KioskLaunch

log = logging.getLogger("actspot")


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
    parser.add_argument("--check", action="store_true", help="check the configuration and its media, and exit")
    parser.add_argument("--window", action="store_true", help="rehearse in a window that can be closed")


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
        return _check(config)
    check_display("the kiosk")
    check_qt()
    folder = user_state_path("actspot", appauthor=False) / "kiosk"
    supervise(KioskLaunch(config, folder, windowed=args.window), show_screen)
    return 0


def _check(config: "KioskConfig") -> int:
    problems = list(config.problems)
    if config.screen.logo or config.backdrops or config.media or config.sounds:
        from actspot.core.system_libraries import check_qt

        os.environ["QT_QPA_PLATFORM"] = "offscreen"  # Qt reads pictures only once it has started, and needs no display
        check_qt()
        from actspot.drawing.application import application
        from actspot.kiosk.screen.media import media_problems

        application()
        problems += media_problems(config)
    for problem in problems:
        log.error("%s", problem)
    if config.game.rounds and not config.game.start_action and not problems:
        log.info("No start_action is in use, so games start only after %g s.", config.game.starts_after)
    if not problems:
        print("The configuration has no mistake.")
    return 1 if problems else 0


def show_screen(parent: "ParentConnection", launch: "KioskLaunch") -> None:
    """Runs in the screen's process, which alone loads Qt."""
    from actspot.kiosk.engine.worker_supervisor import WorkerSupervisor

    with WorkerSupervisor(launch) as worker_supervisor:  # first, so that the worker loads while the screen does
        from actspot.kiosk.screen.main import run_screen

        run_screen(parent, launch, worker_supervisor)
