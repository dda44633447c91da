"""What `actspot detect` will read and write. All that can be refused is refused here, before any work."""

import argparse
import os
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from actspot.batch.destinations import CombinedFile, Destination, StandardOutput
from actspot.batch.frame_outputs import FRAME_OUTPUTS
from actspot.batch.jobs import DetectionJob
from actspot.batch.recordings import expand_wildcards, find_recordings
from actspot.batch.result_records import is_owner
from actspot.cli.options import pipeline_options_from, source_options_from, trigger_settings_from
from actspot.core.errors import ActspotError
from actspot.core.options import PipelineOptions
from actspot.core.safe_files import (
    RECORDS_FOLDER,
    check_distinct,
    check_writable,
    explained,
    is_device,
    remove_stale_drafts,
)
from actspot.events.files import SINGLE_SOURCE_FORMATS, format_of
from actspot.events.tables import table_format_of
from actspot.model.file import load_model
from actspot.sources.registry import RECORDING_SUFFIXES, display_name, is_camera
from actspot.triggers.dispatch import TriggerSettings


@dataclass(frozen=True)
class DetectionPlan:
    """The jobs of one command, and where their results go."""

    jobs: list[DetectionJob]
    batch: bool
    destination: Destination
    event_files: dict[str, Path]  # by job name, where each has its own in an output folder
    summary: Path | None
    triggers: TriggerSettings
    processes: int | None
    cluster: str | None
    again: bool


def make_plan(args: argparse.Namespace) -> DetectionPlan:
    options, triggers = pipeline_options_from(args), trigger_settings_from(args)
    _check_actions(options, triggers)
    # By option: where each source's file goes, and how its name ends if that is a folder.
    targets = {name: (getattr(args, name), output.suffix) for name, output in FRAME_OUTPUTS.items()}
    targets["output"] = (None if args.output in ("-", "/dev/stdout") else args.output, f".{args.format or 'jsonl'}")
    targets = {option: (target, suffix) for option, (target, suffix) in targets.items() if target}
    specs = {display_name(spec): spec for spec in args.sources}  # only the job that opens a camera has its password
    names = find_recordings(
        expand_wildcards(list(map(display_name, args.sources))),
        lambda source, name: is_owner(source, [Path(target, f"{name}{suffix}") for target, suffix in targets.values()]),
    )
    batch = bool(args.cluster) or list(names) != list(specs)[:1]
    live = any(map(is_camera, names))
    if batch and live:
        raise ActspotError("A camera never ends, so it cannot be part of a batch. Give it as the only source.")
    if batch and triggers.enabled:
        raise ActspotError("Triggers follow one source as it plays. Give a single file or camera.")

    folders = {option for option, (target, _) in targets.items() if _is_folder(target, len(names))}
    if len(names) > 1 and (single := targets.keys() - folders - {"output"}):
        raise ActspotError(f"--{min(single)} writes a file for each recording. Give it a folder, such as results/.")
    files = {
        option: {source: Path(target, f"{name}{suffix}" * (option in folders)) for source, name in names.items()}
        for option, (target, suffix) in targets.items()
    }
    event_files = files["output"] if "output" in folders and not live else {}
    events_path = next(iter(files["output"].values())) if "output" in files and not event_files else None
    destination = Destination() if event_files else _destination(events_path, args.format, list(names))
    frame_files = {option: paths for option, paths in files.items() if option != "output"}
    in_folders = [path for option in folders for path in files[option].values()]
    named = [Path(targets[option][0]) for option in targets.keys() - folders] + [args.summary] * bool(args.summary)
    check_distinct([*in_folders, *named], [*map(Path, names), *filter(None, (args.model, args.pose_model))])
    for option, paths in frame_files.items():
        for path in paths.values():
            FRAME_OUTPUTS[option].check(path)
    if args.summary:
        table_format_of(args.summary)
    _prepare_outputs(in_folders, named, args.again or live)

    jobs = [
        DetectionJob(
            name=name,
            source=str(Path(name).absolute()) if batch and Path(name).exists() else specs.get(name, name),
            source_options=source_options_from(args),
            options=replace(options, model=_absolute(options.model), pose_model=_absolute(options.pose_model)),
            outputs={option: paths[name].absolute() if batch else paths[name] for option, paths in frame_files.items()},
            keeps_history=batch or (bool(folders) and not live),
        )
        for name in names
    ]
    return DetectionPlan(
        jobs, batch, destination, event_files, args.summary, triggers, args.jobs, args.cluster, args.again
    )


def _check_actions(options: PipelineOptions, triggers: TriggerSettings) -> None:
    known = load_model(options.model).action_names
    options.check_actions(known)
    triggers.check_actions(options.actions or known)


def _destination(path: Path | None, format: str | None, sources: list[str]) -> Destination:
    usual = "table" if path is None and sys.stdout.isatty() else "jsonl"
    format = format or (format_of(path) if path and not is_device(path) else usual)
    if format in SINGLE_SOURCE_FORMATS and len(sources) > 1:
        raise ActspotError(f"An .{format} file holds one recording's events. Use `-o FOLDER/ --format {format}`.")
    if path is None:
        return StandardOutput(format, sources)
    if path.suffix.lower() in RECORDING_SUFFIXES:
        raise ActspotError(f"Will not write events to {path}, which is named as a recording. For video, use --render.")
    return CombinedFile(path, format, sources)


def _prepare_outputs(in_folders: list[Path], named: list[Path], all_replaced: bool) -> None:
    """A file in an output folder may be read-only or open, since it will probably be left as it is."""
    for folder in {path.parent for path in in_folders}:
        with explained(folder):
            (folder / RECORDS_FOLDER).mkdir(parents=True, exist_ok=True)
        remove_stale_drafts(folder)
    for path in named + [path for path in in_folders if all_replaced or not path.exists()]:
        check_writable(path)


def _is_folder(target: str, source_count: int) -> bool:
    path = Path(target)
    return target.endswith(("/", os.sep)) or path.is_dir() or (source_count > 1 and not (path.suffix or path.exists()))


def _absolute(path: Path | None) -> Path | None:
    return path.absolute() if path else None
