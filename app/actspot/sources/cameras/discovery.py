"""Finding and opening cameras of every kind."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import NamedTuple

from actspot.core.errors import ActspotError
from actspot.sources.cameras import kinect, openni, webcam
from actspot.sources.cameras.device import CameraInfo, Device, parse_number, parse_options
from actspot.sources.cameras.live import LiveSource


class CameraKind(NamedTuple):
    title: str
    find: Callable[[], list[CameraInfo]]
    device: Callable[[str, str], Device]
    options: Mapping[str, Collection[str]]
    numbered: bool = True


KINDS = {  # depth cameras first
    "kinect": CameraKind("Kinect, Femto", kinect.find_kinects, kinect.Kinect, kinect.OPTIONS),
    "openni": CameraKind("OpenNI", openni.find_openni_cameras, openni.OpenNiCamera, openni.OPTIONS, numbered=False),
    "webcam": CameraKind("Webcam", webcam.find_webcams, webcam.Webcam, webcam.OPTIONS),
}


def find_cameras() -> list[CameraInfo]:
    """None is switched on; a kind whose SDK is missing is left out."""
    cameras: list[CameraInfo] = []
    for kind in KINDS.values():
        with suppress(ActspotError):
            cameras += kind.find()
    return cameras


def open_camera(spec: str) -> LiveSource:
    kind, options = _split(spec)
    return LiveSource(spec, kind.device(spec, options))


def check_camera(spec: str) -> None:
    """Refuse a misspelt number or option. It needs neither the camera nor its SDK."""
    kind, options = _split(spec)
    which, _ = parse_options(spec, options, kind.options)
    if kind.numbered:
        parse_number(spec, which)


def _split(spec: str) -> tuple[CameraKind, str]:
    name = next(name for name in KINDS if spec.startswith(name))
    return KINDS[name], spec[len(name) + 1 :]
