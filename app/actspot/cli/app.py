"""`actspot [SOURCE]`: the desktop app."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from actspot.cli.options import (
    add_recognition_options,
    add_source_options,
    add_trigger_options,
    pipeline_options_from,
    source_options_from,
    trigger_settings_from,
)
from actspot.sources.registry import SOURCE_HELP

if TYPE_CHECKING:
    from actspot.desktop.presenters.workspace import LaunchOptions

_REMEMBERED = ("people", "sensitivity", "max_distance", "nearest_only", "cooldown")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        nargs="?",
        default="",
        metavar="SOURCE",
        help=f"a recording, a study's folder, {SOURCE_HELP} (default: a camera if there is one, else the demo)",
    )
    add_source_options(parser)
    add_recognition_options(parser)
    add_trigger_options(parser)


def run(args: argparse.Namespace) -> int:
    from actspot.core.cores import available_cores, limit_cores
    from actspot.core.system_libraries import check_display, check_qt
    from actspot.desktop.presenters.session import SourceRequest

    launch = launch_from(args)
    check_display("the app")
    check_qt()
    from actspot.desktop.main import run_app

    limit_cores(available_cores() - 1)  # one is for the window
    return run_app(SourceRequest(args.source, source_options_from(args)), launch, trigger_settings_from(args))


def launch_from(args: argparse.Namespace) -> "LaunchOptions":
    """A mistake in the options is told here, on the terminal where it was made."""
    from actspot.desktop.presenters.preferences import PreferencesFile, trigger_preferences
    from actspot.desktop.presenters.workspace import LaunchOptions
    from actspot.model.file import load_model

    options, triggers = pipeline_options_from(args), trigger_settings_from(args)
    given: dict[str, Any] = {name: getattr(args, name) for name in _REMEMBERED if getattr(args, name) is not None}
    if args.model:
        given["model"] = str(args.model.absolute())
    if triggers.enabled:
        given |= trigger_preferences(triggers)
    if args.model or options.actions or triggers.keys:
        remembered = Path(PreferencesFile().preferences.model)  # if it has gone, the app uses the built-in one
        model = load_model(args.model or (remembered if remembered.is_file() else None))
        names = model.action_names
        options.check_actions(names)
        triggers.check_actions(options.actions or names)
        if options.actions:
            given["disabled"] = tuple(sorted(set(names) - options.actions))
    return LaunchOptions(given, options)
