"""`actspot study`: list, analyse and export a folder of recordings, without the app."""

import argparse
import logging
from pathlib import Path

from actspot.cli.options import (
    add_joint_option,
    add_recognition_options,
    add_source_options,
    pipeline_options_from,
    source_options_from,
)
from actspot.core.text import one_line

log = logging.getLogger("actspot")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER", help="a folder of recordings; `actspot FOLDER` reviews it in the app")
    add("--analyse", action="store_true", help="analyse the new recordings, and save the results beside them")
    add("--again", action="store_true", help="analyse all that are not reviewed; corrections stay")
    add("-o", "--output", type=Path, metavar="FILE", help="export counts (.csv, .jsonl), with events and repetitions")
    add_joint_option(add)
    add_source_options(parser)
    add_recognition_options(parser)


def run(args: argparse.Namespace) -> int:
    from actspot.core.safe_files import check_writable
    from actspot.events.tables import table_format_of
    from actspot.study.analysis import check_joint
    from actspot.study.folder import Study

    check_joint(args.joint)
    if args.output:
        table_format_of(args.output)
        check_writable(args.output)
    study = Study(args.folder, source_options_from(args).if_given(), pipeline_options_from(args))
    failed = []
    if args.analyse or args.again:
        failed = study.analyse(args.again, lambda name: log.info("Analysing %s", one_line(name)))
    width = min(max(map(len, study.recordings)), 60)
    for name, summary in study.recordings.items():
        counts = summary.problem or ", ".join(f"{count} {action}" for action, count in summary.counts.items())
        print(one_line(f"{name:<{width}}  {summary.state:<10}  {counts}").rstrip())
    if args.output:
        log.info("Wrote %s.", ", ".join(map(str, study.export(args.output, args.joint, complete=not failed))))
    return int(bool(failed))
