"""From what a user types to a source."""

import os
import re
import stat
from pathlib import Path

from actspot.core.errors import ActspotError
from actspot.core.options import SourceOptions
from actspot.sources.base import Source
from actspot.sources.containers import open_container
from actspot.sources.files import FileSource, unreadable
from actspot.sources.mkv.reader import MkvSource, is_sensor_recording
from actspot.sources.oni import records
from actspot.sources.oni.reader import OniSource
from actspot.sources.orientation import Orientation, OrientedSource
from actspot.sources.video.reader import VideoSource

_CAMERA = re.compile(r"(webcam|kinect|openni)([:,].*)?", re.DOTALL)


def open_source(spec: str | os.PathLike[str], options: SourceOptions = SourceOptions()) -> Source:
    """Open a file, `webcam[:N]`, `kinect[:N]`, `openni[:URI]` or `demo`."""
    orientation = Orientation.of(options.rotate, options.mirrored)
    source = _open(os.fspath(spec))
    return OrientedSource(source, orientation) if orientation else source


def is_camera(spec: str | os.PathLike[str]) -> bool:
    """Whether `open_source` would open a camera."""
    name = os.fspath(spec)
    return bool(_CAMERA.fullmatch(name)) and not ("." in name and Path(name).is_file())  # "kinect,take 2.mkv"


def open_file(name: str) -> FileSource:
    """Open a recording by what it holds, whatever its suffix."""
    path = Path(name)
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise ActspotError(f"{name or '.'} is a folder: choose a recording in it.")
        if not stat.S_ISREG(status.st_mode):
            raise ActspotError(f"{name} is a device or a pipe, not a recording: for a camera, use webcam:N.")
        if not status.st_size:
            raise ActspotError(f"{name} is empty: it is not a recording, or nothing was ever written to it.")
        with path.open("rb") as file:
            magic = file.read(4)
        if magic == records.MAGIC:
            return OniSource(path, name)
        with open_container(path, name) as container:
            return (MkvSource if is_sensor_recording(container) else VideoSource)(path, name, container)
    except FileNotFoundError as error:
        raise ActspotError(f"{name} does not exist: give a recording, webcam, kinect, openni or demo.") from error
    except OSError as error:
        raise unreadable(name, error) from error


def _open(name: str) -> Source:
    if name == "demo":
        from actspot.sources.demo import DemoSource

        return DemoSource()
    if is_camera(name):
        from actspot.sources.cameras.discovery import open_camera

        return open_camera(name)
    return open_file(name)
