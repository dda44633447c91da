"""`actspot record`: a camera, or any other source, to a Matroska file."""

import argparse
import logging
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from pathlib import Path

from actspot.cli.main import INTERRUPTED
from actspot.cli.options import add_source_options, source_options_from
from actspot.core.errors import ActspotError
from actspot.core.interrupts import stop_requests
from actspot.sources.registry import SOURCE_HELP

log = logging.getLogger("actspot")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="SOURCE", help=f"a recording to convert, {SOURCE_HELP}")
    add("-o", "--output", type=Path, required=True, metavar="FILE.mkv", help="the file to write")
    add("--seconds", type=_positive, default=inf, metavar="N", help="stop after so long (default: at Ctrl-C)")
    add("--overwrite", action="store_true", help="if the file exists, set it aside as NAME.earlier.mkv")
    add_source_options(parser)


def run(args: argparse.Namespace) -> int:
    from tqdm import tqdm

    from actspot.sources.mkv.recorder import Recorder
    from actspot.sources.opening import open_source

    if args.output.suffix.lower() != ".mkv":
        raise ActspotError(f"Recordings are Matroska files: name {args.output} with the suffix .mkv.")
    with (
        open_source(args.source, source_options_from(args)) as source,
        stop_requests() as stop,
        _time_limit(args.seconds + 1 if source.info.live else inf, stop),  # even if the camera is unplugged by then
        Recorder(args.output, source.info, args.overwrite) as recorder,
    ):
        log.info("Recording %s to %s. Ctrl-C stops.", source.info.name, args.output)
        with tqdm(bar_format="{desc}", disable=None, leave=False, file=sys.stderr) as status:
            shown = -inf
            for frame in source.frames_until(stop):
                if frame.time >= args.seconds:
                    break
                recorder.write(frame)
                if time.monotonic() > shown + 0.5:
                    shown, clock = time.monotonic(), tqdm.format_interval
                    status.set_description_str(
                        f"{clock(frame.time)} recorded, {clock(recorder.seconds_left())} left on the disk"
                    )
        interrupted = stop.is_set() and not source.info.live  # stopping is how a camera's recording ends
        recorder.close(complete=not interrupted)
    if interrupted:
        log.error("Interrupted after %.1f s of %s.", recorder.seconds, source.info.name)
        return INTERRUPTED
    if not recorder.frames:
        raise ActspotError(f"No whole picture came from {source.info.name}, so nothing was recorded.")
    missing = f"; {recorder.dropped} frames were dropped" if recorder.dropped else ""
    log.info("Recorded %d frames, %.1f s, to %s%s.", recorder.frames, recorder.seconds, args.output, missing)
    return 0


@contextmanager
def _time_limit(seconds: float, stop: threading.Event) -> Iterator[None]:
    timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), stop.set)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()


def _positive(text: str) -> float:
    if not float(text) > 0:
        raise argparse.ArgumentTypeError("give a number of seconds above zero")
    return float(text)
