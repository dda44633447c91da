"""From what a user types to a source."""

import os
import stat
from dataclasses import replace
from pathlib import Path

from actspot.core.errors import ActspotError
from actspot.core.options import SourceOptions
from actspot.sources.base import Source
from actspot.sources.cameras.device import sdk_failure
from actspot.sources.cameras.live import LiveSource
from actspot.sources.files import FileSource, unreadable
from actspot.sources.orientation import Orientation, OrientedSource
from actspot.sources.recording import Recording
from actspot.sources.registry import DEMO, FORMATS, SOURCE_HELP, FileFormat, camera_kind, display_name


def open_source(spec: str | os.PathLike[str], options: SourceOptions = SourceOptions()) -> Source:
    """Open a recording, a camera or the demo."""
    orientation = Orientation.of(options.rotate, options.mirrored)
    source = _open(os.fspath(spec), options)
    recording = Recording(source, options) if isinstance(source, FileSource) else None
    if options.speed != 1:
        if source.info.live:
            source.close()
            raise ActspotError("speed is for recordings, and a camera runs at the speed of life. Leave it out.")
        source.info = replace(source.info, speed=options.speed)
    source = OrientedSource(source, orientation) if orientation else source
    source.recording = recording
    return source


def check_source(spec: str, options: SourceOptions = SourceOptions()) -> None:
    """Refuse a SOURCE that can never open. A camera need not be plugged in, nor its SDK installed."""
    if kind := camera_kind(spec):
        kind.load().create(spec, options)
    else:
        _open(spec, options).close()


def open_file(name: str, options: SourceOptions = SourceOptions()) -> FileSource:
    """Open a recording by what it holds, whatever its suffix."""
    path = Path(name)
    try:
        for file_format in _possible_formats(path, name):
            if source := file_format.load().open(path, name, options):
                return source
    except FileNotFoundError as error:
        raise ActspotError(f"{name} does not exist: give a recording, {SOURCE_HELP}.") from error
    except OSError as error:
        raise unreadable(name, error) from error
    raise ActspotError(f"{name or '.'} is a folder, and not one of numbered pictures: choose a recording in it.")


def _possible_formats(path: Path, name: str) -> list[FileFormat]:
    """For a file, the last is video, which explains what it cannot read."""
    status = path.stat()
    if stat.S_ISDIR(status.st_mode):
        return [file_format for file_format in FORMATS if file_format.files_in and name]
    if not stat.S_ISREG(status.st_mode):
        raise ActspotError(f"{name} is a device or a pipe, not a recording: for a camera, use webcam:N.")
    if not status.st_size:
        raise ActspotError(f"{name} is empty: it is not a recording, or nothing was ever written to it.")
    with path.open("rb") as file:
        head = file.read(64)
    return [file_format for file_format in FORMATS if not file_format.files_in and head.startswith(file_format.magic)]


def _open(name: str, options: SourceOptions) -> Source:
    if name == DEMO:
        from actspot.sources.demo import DemoSource

        return DemoSource()
    if kind := camera_kind(name):
        try:
            return LiveSource(kind.load().create(name, options))
        except ActspotError:
            raise
        except Exception as error:  # SDKs raise anything, even on import
            raise ActspotError(f"{display_name(name)}: {sdk_failure(error)}") from error
    return open_file(name, options)
