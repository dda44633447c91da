"""What `actspot detect` will read and write. All that can be refused is refused here, before any work."""

import argparse
import os
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from actspot.batch.destinations import Destination, FilePerSource, OneFile, StandardOutput
from actspot.batch.jobs import DetectionJob
from actspot.batch.recordings import find_recordings
from actspot.cli.options import pipeline_options_from, source_options_from, trigger_settings_from
from actspot.core.errors import ActspotError
from actspot.core.options import PipelineOptions
from actspot.core.safe_files import check_distinct, check_writable, explained, is_device
from actspot.events.files import SINGLE_SOURCE_FORMATS, format_of
from actspot.events.tables import table_format_of
from actspot.model.file import load_model
from actspot.render.video import check_render_target
from actspot.sources.registry import RECORDING_SUFFIXES, is_camera
from actspot.triggers.dispatch import TriggerSettings


@dataclass(frozen=True)
class DetectionPlan:
    jobs: list[DetectionJob]
    batch: bool
    destination: Destination
    event_files: dict[str, Path]  # by job name, where each has its own
    summary: Path | None
    triggers: TriggerSettings
    processes: int | None
    cluster: str | None
    again: bool


def make_plan(args: argparse.Namespace) -> DetectionPlan:
    options, triggers = pipeline_options_from(args), trigger_settings_from(args)
    _check_actions(options, triggers)
    places = find_recordings(args.sources)
    batch = bool(args.cluster) or len(places) > 1 or list(places) != args.sources[:1]
    if batch and any(map(is_camera, places)):
        raise ActspotError("A camera never ends, so it cannot be part of a batch. Give it as the only source.")
    if batch and triggers.enabled:
        raise ActspotError("Triggers follow one source as it plays. Give a single file or camera.")

    destination, event_files, outputs = _destination(args, places, batch)
    renders = _file_for_each(places, args.render, "--render", ".annotated.mp4")
    frames = _file_for_each(places, args.frames, "--frames", ".frames.csv")
    tables = [*frames.values(), *([args.summary] if args.summary else [])]
    outputs += [*renders.values(), *tables]
    check_distinct(outputs, [*map(Path, places), *(path for path in (args.model, args.pose_model) if path)])
    for path in outputs:
        if path not in event_files.values() or args.again or not path.exists():
            check_writable(path)
    for path in renders.values():
        check_render_target(path)
    for path in tables:
        table_format_of(path)

    jobs = [
        DetectionJob(
            name=name,
            source=str(Path(name).absolute()) if batch and Path(name).is_file() else name,
            source_options=source_options_from(args),
            options=replace(options, model=_absolute(options.model), pose_model=_absolute(options.pose_model)),
            render=_absolute(renders.get(name)),
            frames=_absolute(frames.get(name)),
        )
        for name in places
    ]
    return DetectionPlan(
        jobs, batch, destination, event_files, args.summary, triggers, args.jobs, args.cluster, args.again
    )


def _check_actions(options: PipelineOptions, triggers: TriggerSettings) -> None:
    known = [action.name for action in load_model(options.model).actions]
    options.check_actions(known)
    triggers.check_actions(options.actions or known)


def _destination(
    args: argparse.Namespace, places: dict[str, Path], batch: bool
) -> tuple[Destination, dict[str, Path], list[Path]]:
    """With each source's own events file, if it has one, and all the files that will be written."""
    sources = list(places)
    output = None if args.output in ("-", "/dev/stdout") else args.output
    if output and _is_folder(output, places):
        format = args.format or "jsonl"
        files = _file_for_each(places, output, "-o", f".{format}")
        if batch:
            return FilePerSource(files, format, replace=args.again), files, list(files.values())
        path: Path | None = files[sources[0]]
        if files[sources[0]].exists() and not args.again:
            raise ActspotError(f"{path} exists. Add --again to replace it.")
    else:
        path = Path(output) if output else None
        usual = "table" if path is None and sys.stdout.isatty() else "jsonl"
        format = args.format or (format_of(path) if path and not is_device(path) else usual)
    if format in SINGLE_SOURCE_FORMATS and len(sources) > 1:
        raise ActspotError(f"An .{format} file holds one recording's events. Use `-o FOLDER/ --format {format}`.")
    if path is None:
        return StandardOutput(format, sources), {}, []
    if path.suffix.lower() in RECORDING_SUFFIXES:
        raise ActspotError(f"Will not write events to {path}, which is named as a recording. For video, use --render.")
    return OneFile(path, format, sources), {}, [path]


def _file_for_each(places: dict[str, Path], target: str | None, option: str, suffix: str) -> dict[str, Path]:
    if target is None:
        return {}
    if not _is_folder(target, places):
        if len(places) > 1:
            raise ActspotError(f"{option} writes a file for each recording. Give it a folder, such as results/.")
        return dict.fromkeys(places, Path(target))
    files = {name: Path(target, f"{place}{suffix}") for name, place in places.items()}
    for folder in {path.parent for path in files.values()}:
        with explained(folder):
            folder.mkdir(parents=True, exist_ok=True)
    return files


def _is_folder(target: str, places: dict[str, Path]) -> bool:
    path = Path(target)
    return (
        target.endswith(("/", os.sep)) or path.is_dir() or (len(places) > 1 and not path.suffix and not path.exists())
    )


def _absolute(path: Path | None) -> Path | None:
    return path.absolute() if path else None
