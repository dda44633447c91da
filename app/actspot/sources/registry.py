"""Every kind of source. Parsing, help texts, discovery, `doctor` and the search of folders all come from here.

A new camera is a `Device` and an entry in CAMERAS. A new file format is a `FileSource` and an entry in FORMATS.
Entries name their code and do not import it, so that `--help` is quick and one kind's SDK cannot break another.
"""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, cast

from actspot.sources import urls
from actspot.sources.pictures.series import picture_files

if TYPE_CHECKING:
    from actspot.sources.cameras.device import Device
    from actspot.sources.files import FileSource

DEMO, LOOP = "demo", "loop:"


@dataclass(frozen=True)
class CameraKind:
    """A family of cameras that one driver serves."""

    usage: str  # for help texts
    pattern: str  # a regular expression for how its SOURCE begins
    title: str  # for `doctor`; empty for a kind that cannot be searched for
    device: str  # "module:Class"
    usb_ids: tuple[str, ...] = ()  # beginnings of "vendor:product", by which `doctor` sees it without its SDK

    def load(self) -> "type[Device]":
        return cast("type[Device]", resolve_name(self.device))


@dataclass(frozen=True)
class FileFormat:
    """A kind of recording. Its content decides how a file is read; suffixes only pick files out of a folder."""

    title: str  # for help texts
    reader: str  # "module:Class"
    suffixes: tuple[str, ...]
    magic: bytes = b""  # what each such file begins with
    files_in: Callable[[Path], list[Path]] | None = None  # for a format that is a folder: the files that make it up

    def load(self) -> "type[FileSource]":
        return cast("type[FileSource]", resolve_name(self.reader))


CAMERAS = (  # in order of preference
    CameraKind(
        "kinect[:N]",
        "kinect([:,]|$)",
        "Kinect, Femto",
        "actspot.sources.cameras.kinect:Kinect",
        usb_ids=("045e:097c", "045e:097d", "2bc5:0669", "2bc5:066b"),  # Azure Kinect; Femto Mega and Bolt
    ),
    CameraKind(
        "realsense[:N]",
        "realsense([:,]|$)",
        "RealSense",
        "actspot.sources.cameras.realsense:RealSense",
        usb_ids=("8086:0aa5", "8086:0ad", "8086:0b07", "8086:0b3a", "8086:0b48", "8086:0b5", "8086:0b64"),
    ),
    CameraKind(
        "openni[:URI]",
        "openni([:,]|$)",
        "OpenNI",
        "actspot.sources.cameras.openni:OpenNiCamera",
        usb_ids=("2bc5:04", "1d27:"),  # Astra; PrimeSense and Xtion
    ),
    CameraKind("webcam[:N]", "webcam([:,]|$)", "Webcam", "actspot.sources.cameras.webcam:Webcam"),
    CameraKind("rtsp://HOST/PATH, http://HOST/PATH", urls.SCHEME, "", "actspot.sources.cameras.network:NetworkCamera"),
    CameraKind(f"{LOOP}RECORDING", LOOP, "", "actspot.sources.cameras.looped:LoopedRecording"),
)

_VIDEO_SUFFIXES = """.mp4 .m4v .mov .avi .webm .wmv .asf .flv .f4v .mpg .mpeg .m2v .vob .mts .m2ts .ts .3gp .3g2
    .ogv .mxf .dv .mjpeg .mjpg .h264 .264 .h265 .265 .hevc .y4m .nut .ivf"""
FORMATS = (  # the first whose reader accepts a file reads it
    FileFormat("Azure Kinect .mkv", "actspot.sources.mkv.reader:MkvSource", (".mkv",), b"\x1a\x45\xdf\xa3"),
    FileFormat("OpenNI .oni", "actspot.sources.oni.reader:OniSource", (".oni",), b"NI10"),
    FileFormat("keypoints in .npz", "actspot.sources.keypoints.reader:KeypointSource", (".npz",), b"PK\x03\x04"),
    FileFormat("RealSense .db3", "actspot.sources.realsense.reader:RealSenseSource", (".db3",), b"SQLite format 3"),
    FileFormat("RealSense .bag", "actspot.sources.realsense.reader:RealSenseSource", (".bag",), b"#ROSBAG"),
    FileFormat("numbered pictures", "actspot.sources.pictures.reader:PictureFolderSource", (), files_in=picture_files),
    FileFormat("ordinary video", "actspot.sources.video.reader:VideoSource", tuple(_VIDEO_SUFFIXES.split())),
)

RECORDING_SUFFIXES = frozenset(suffix for file_format in FORMATS for suffix in file_format.suffixes)
# Phrases for help texts and messages.
SOURCE_HELP = f"{', '.join(kind.usage for kind in CAMERAS)} or {DEMO}"  # all that is not a path
FORMAT_HELP = " or ".join(", ".join(file_format.title for file_format in FORMATS).rsplit(", ", 1))


def camera_kind(spec: str | os.PathLike[str]) -> CameraKind | None:
    """The kind of camera that a SOURCE names, or None for a path or the demo."""
    name = os.fspath(spec)
    kind = next((kind for kind in CAMERAS if re.match(kind.pattern, name)), None)
    return None if kind and "." in name and os.path.isfile(name) else kind  # noqa: PTH113  "kinect,take 2.mkv"


def is_camera(spec: str | os.PathLike[str]) -> bool:
    """Whether a SOURCE is live."""
    return camera_kind(spec) is not None


def display_name(spec: str) -> str:
    """A SOURCE as it may be shown and stored: never with a password."""
    url = re.match(f"({LOOP})?({urls.SCHEME}.*)", spec, re.DOTALL)
    return (url[1] or "") + urls.without_secrets(url[2]) if url else spec


def recording_files(folder: Path) -> list[Path]:
    """The files that make up a folder which is one recording."""
    return [path for file_format in FORMATS if file_format.files_in for path in file_format.files_in(folder)]


def is_recording(path: Path) -> bool:
    """Whether an entry of a folder is meant as a recording. It is not opened, and may yet fail to play."""
    if not os.path.isdir(path):  # noqa: PTH112 - never raises
        return path.suffix.lower() in RECORDING_SUFFIXES
    return bool(recording_files(path)) and not any(
        file.suffix.lower() in RECORDING_SUFFIXES for file in path.rglob("*")
    )
