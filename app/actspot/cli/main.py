"""The `actspot` command: picks a command's module, runs it, and turns failures into one line."""

import argparse
import atexit
import difflib
import gc
import importlib
import io
import logging
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from actspot.core.errors import ActspotError
from actspot.sources.registry import SOURCE_HELP, display_name

# Each is a module of this package with `add_arguments(parser)` and `run(args)`. Only the chosen one is imported.
COMMANDS = {
    "app": "open the desktop app (the default)",
    "detect": "find actions in recordings, folders or a camera's view",
    "study": "list, analyse and export a folder of recordings with their corrections",
    "measure": "give each repetition's duration, tempo, range of motion and symmetry",
    "kiosk": "run full screen and unattended, with a game",
    "record": "record a camera to a file",
    "teach": "make a model of your own actions from a few clips of each",
    "info": "describe a recording or a model",
    "doctor": "check cameras, SDKs and models, and say how to fix what is missing",
    "cache": "show, clear or limit the poses that are kept to make a second analysis quick",
    "train": "train a model on a data set",
    "evaluate": "measure accuracy on a data set, or on your own labelled recordings",
}
INTERRUPTED, PIPE_CLOSED = 130, 141  # what a shell reports for SIGINT and SIGPIPE

log = logging.getLogger("actspot")
atexit.register(gc.freeze)  # or Python spends 0.4 s collecting the libraries' objects as it exits


def main(argv: Sequence[str] | None = None) -> int:
    for stream, errors in (sys.stdout, "replace"), (sys.stderr, "backslashreplace"):
        if isinstance(stream, io.TextIOWrapper):  # redirected on Windows, it would spell only one language's names
            stream.reconfigure(encoding="utf-8", errors=errors)
    gc.set_threshold(20_000)  # at Python's 700, a tenth of the start goes on searching the libraries for garbage
    notices = logging.StreamHandler()
    notices.setFormatter(logging.Formatter("actspot: %(message)s"))
    log.addHandler(notices)
    log.setLevel(logging.INFO)
    log.propagate = False  # some libraries add a handler of their own to the root logger
    try:
        status = _run(list(sys.argv[1:] if argv is None else argv))
        if sys.stdout:  # a windowed program has none
            sys.stdout.flush()
        return status
    except ActspotError as error:
        log.error("%s", error)
        return 1
    except KeyboardInterrupt:
        log.error("Interrupted.")
        return INTERRUPTED
    except BrokenPipeError:
        log.error("Stopped, because the program that was reading the output closed it.")
        return PIPE_CLOSED
    except OSError as error:
        log.error("%s%s.", f"{error.filename}: " if error.filename else "", error.strerror or error)
        return 1
    except MemoryError:
        log.error("Out of memory. Close other programs, or run fewer jobs at once.")
        return 1
    finally:
        _drop_unwritable_output()
        log.removeHandler(notices)
        log.propagate = True


def parse(words: list[str]) -> argparse.Namespace:
    """The arguments of a command line; `.run` is the command's function."""
    if words and words[0] in ("-h", "--help", "--version"):
        _show_overview(words[0])
    name, rest = (words[0], words[1:]) if words and words[0] in COMMANDS else ("app", words)
    if name == "app" and rest and not Path(rest[0]).exists():
        for meant in difflib.get_close_matches(rest[0], COMMANDS, n=1, cutoff=0.75):
            raise ActspotError(f"There is no command or file named {rest[0]}. Did you mean `actspot {meant}`?")
    command = importlib.import_module(f"actspot.cli.{name}")
    parser = argparse.ArgumentParser(prog=f"actspot {name}", description=COMMANDS[name])
    command.add_arguments(parser)
    parser.set_defaults(run=command.run)
    args, unknown = parser.parse_known_intermixed_args(rest)
    if unknown:
        parser.error(f"unrecognized arguments: {' '.join(map(display_name, unknown))}")
    return args


def _run(words: list[str]) -> int:
    args = parse(words)
    return int(args.run(args))


def _show_overview(option: str) -> None:
    if option == "--version":
        from importlib.metadata import version

        print("actspot", version("actspot"))
    else:
        print("usage: actspot [SOURCE]\n       actspot COMMAND [--help] ...\n")
        print("Says who did what, and when, from a depth camera, a webcam or a recording.")
        print(f"SOURCE is a recording, {SOURCE_HELP}.\n\ncommands:")
        for name, summary in COMMANDS.items():
            print(f"  {name:<10}{summary}")
    raise SystemExit(0)


def _drop_unwritable_output() -> None:
    """Python flushes standard output again as it exits, and would report the same failure with a traceback."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
