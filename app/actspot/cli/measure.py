"""`actspot measure`: each repetition's duration, tempo, range of motion and symmetry."""

import argparse
import logging
from pathlib import Path
from typing import TYPE_CHECKING

from actspot.cli.options import (
    add_joint_option,
    add_recognition_options,
    add_source_options,
    pipeline_options_from,
    source_options_from,
)
from actspot.core.errors import ActspotError
from actspot.core.text import one_line

if TYPE_CHECKING:
    from actspot.kinematics.repetitions import Repetition

_LINE = "{:<12} {:<16} {:>7} {:>8} {:>7}  {:<9} {:>5} {:>6} {:>9}  {}"
_HEADINGS = ("person", "action", "start", "seconds", "a min", "joint", "left", "right", "symmetry", "angles in")

log = logging.getLogger("actspot")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("sources", nargs="+", metavar="SOURCE", help="a recording, or a folder of them; saved corrections are used")
    add("-o", "--output", type=Path, metavar="FILE", help="write a row for each repetition (.csv, .jsonl)")
    add("--angles", type=Path, metavar="FILE", help="also write everyone's joint angles, 15 times a second")
    add_joint_option(add)
    add_source_options(parser)
    add_recognition_options(parser)


def run(args: argparse.Namespace) -> int:
    from actspot.batch.recordings import find_recordings
    from actspot.core.safe_files import check_distinct, check_writable, write_output
    from actspot.events.tables import table_format_of
    from actspot.study import tables
    from actspot.study.analysis import check_joint
    from actspot.study.folder import analysis_of

    check_joint(args.joint)
    sources, outputs = list(find_recordings(args.sources)), [path for path in (args.output, args.angles) if path]
    check_distinct(outputs, map(Path, sources))
    for path in outputs:
        table_format_of(path)
        check_writable(path)
    options = source_options_from(args).if_given(), pipeline_options_from(args)
    repetitions: list[tables.Row] = []
    angles: list[tables.Row] = []
    failures = 0
    for source in sources:
        try:
            analysed = analysis_of(source, *options)
        except ActspotError as error:
            log.error("%s", error)
            failures += 1
            continue
        found, names = analysed.repetitions(args.joint), analysed.review.corrections.identities.names
        repetitions += [tables.repetition_row(each) for each in found]
        for person in analysed.review.people if args.angles else ():
            angles += tables.angle_rows(source, analysed.angles(person), names.get(person, ""))
        if not args.output:
            lines = [_LINE.format(*_HEADINGS), *map(_line, found)] if found else ["No events to measure."]
            print(*([one_line(source)] if len(sources) > 1 else []), *lines, sep="\n", flush=True)
    for path, columns, rows in (
        (args.output, tables.REPETITION_COLUMNS, repetitions),
        (args.angles, tables.ANGLE_COLUMNS, angles),
    ):
        if path and failures < len(sources):
            write_output(path, tables.encode_table(path, columns, rows), complete=not failures)
    return int(bool(failures))


def _line(each: "Repetition") -> str:
    def shown(value: float | None, unit: str) -> str:
        return "-" if value is None else f"{value:.0f}{unit}"

    who = each.event.person_name or str(each.event.person)
    times = f"{each.start:.2f}", f"{each.duration:.2f}", shown(each.tempo, "")
    ranges = shown(each.left, "°"), shown(each.right, "°"), shown(each.symmetry, "%")
    return one_line(_LINE.format(who, each.event.action, *times, each.joint or "-", *ranges, each.geometry))
