"""`actspot detect`: events from recordings, folders or a camera."""

import argparse
from pathlib import Path

from actspot.cli.options import add_recognition_options, add_source_options, add_trigger_options
from actspot.sources.registry import SOURCE_HELP


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", metavar="SOURCE", help=f"a recording, a folder of them, {SOURCE_HELP}")
    add = parser.add_argument_group("results").add_argument
    add("-o", "--output", metavar="FILE", help="write events here; a FOLDER/ gets a file for each recording")
    add("--format", choices=("jsonl", "csv", "eaf", "srt"), help="default: by FILE's name; else a table or jsonl")
    add("--render", metavar="OUT.mp4", help="also write an annotated video; a FOLDER/ for several recordings")
    add("--blurred", metavar="OUT.mp4", help="also write that video with the faces and the background blurred")
    add("--figures", metavar="OUT.mp4", help="also write that video with the skeletons alone, and no picture")
    add("--frames", metavar="FILE", help="also write each frame's poses and scores (.csv, .jsonl); or a FOLDER/")
    add("--keypoints", metavar="FILE.npz", help="also write the poses, to open again as a source; or a FOLDER/")
    add("--summary", type=Path, metavar="FILE", help="also write counts and durations per recording (.csv, .jsonl)")
    add_source_options(parser)
    add_recognition_options(parser)
    add = parser.add_argument_group("batches").add_argument
    add("--jobs", type=_count, metavar="N", help="analyse so many files at once (default: one a core, up to 8)")
    add("--cluster", metavar="ADDRESS", help="run on this Dask scheduler's workers")
    add("--again", action="store_true", help="analyse finished files too, and set their results aside")
    add_trigger_options(parser)


def run(args: argparse.Namespace) -> int:
    from actspot.cli.detect_plan import make_plan
    from actspot.cli.detect_run import run_plan

    return run_plan(make_plan(args))


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("give a whole number, 1 or more")
    return int(text)
