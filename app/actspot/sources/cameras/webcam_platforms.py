"""What each operating system says of its webcams: their numbers and names, and whether we may use them."""

import os
import struct
import sys
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import av

from actspot.core.errors import ActspotError

VIDEO4LINUX, DEVICE_NODES = Path("/sys/class/video4linux"), Path("/dev")
_VIDIOC_QUERYCAP, _CAPABILITY = 0x80685600, struct.Struct("88xI12x")  # of v4l2_capability, only device_caps
_VIDEO_CAPTURE, _MEDIA_CONTROLLED = 0x1, 0x20000000
_AUTHORIZED, _NOT_ASKED = 3, 0  # AVAuthorizationStatus
_VIDEO, _MUXED = "vide", "muxx"  # AVMediaType
_PROMPT_TIMEOUT = 60  # seconds


def webcam_names() -> dict[int, str]:
    """By OpenCV's number for each. No camera is switched on."""
    if sys.platform == "darwin":
        devices = [device for kind in (_VIDEO, _MUXED) for device in _av_capture_device().devicesWithMediaType_(kind)]
        devices.sort(key=lambda device: str(device.uniqueID()))  # as OpenCV does
        return {number: str(device.localizedName()) for number, device in enumerate(devices)}
    names = {}
    if sys.platform == "win32":
        with suppress(av.FFmpegError, ValueError):
            found = (device for device in av.enumerate_input_devices("dshow") if "video" in device.media_types)
            names = dict(enumerate(device.description for device in found))
    else:
        for node in VIDEO4LINUX.glob("video*"):
            with suppress(OSError, ValueError):
                name = (node / "name").read_text(errors="replace").strip()
                if _gives_pictures(node, name):
                    names[int(node.name.removeprefix("video"))] = name
    return dict(sorted(names.items()))


def request_access() -> None:
    """On macOS, show the system's question and wait for the answer. OpenCV can ask only from the main thread."""
    if sys.platform == "darwin":
        devices = _av_capture_device()
        if devices.authorizationStatusForMediaType_(_VIDEO) == _NOT_ASKED:
            answered = threading.Event()
            devices.requestAccessForMediaType_completionHandler_(_VIDEO, lambda _: answered.set())
            answered.wait(_PROMPT_TIMEOUT)
        if devices.authorizationStatusForMediaType_(_VIDEO) != _AUTHORIZED:
            raise ActspotError("macOS withholds the camera: allow it in System Settings > Privacy & Security > Camera.")


@cache
def _av_capture_device() -> Any:
    """AVFoundation's class. PyObjC can learn all but the signature of a block from the framework itself."""
    import objc

    objc.loadBundle(
        "AVFoundation", {}, bundle_path="/System/Library/Frameworks/AVFoundation.framework", scan_classes=False
    )
    handler = {"callable": {"retval": {"type": b"v"}, "arguments": {0: {"type": b"^v"}, 1: {"type": b"Z"}}}}
    selector = b"requestAccessForMediaType:completionHandler:"
    objc.registerMetaDataForSelector(b"AVCaptureDevice", selector, {"arguments": {3: handler}})
    return objc.lookUpClass("AVCaptureDevice")


def _gives_pictures(node: Path, name: str) -> bool:
    """Other nodes carry metadata, are codecs, or give a sensor's raw data, as the dozens of an Intel IPU6 do."""
    try:
        return _capabilities(DEVICE_NODES / node.name) & (_VIDEO_CAPTURE | _MEDIA_CONTROLLED) == _VIDEO_CAPTURE
    except OSError:  # a camera that we may not use is still listed, so that `doctor` gives the remedy
        return int((node / "index").read_text()) == 0 and "ISYS Capture" not in name


def _capabilities(node: Path) -> int:
    import fcntl

    with open(node, "rb", buffering=0, opener=lambda path, flags: os.open(path, flags | os.O_NONBLOCK)) as device:
        return int(_CAPABILITY.unpack(fcntl.ioctl(device, _VIDIOC_QUERYCAP, bytes(_CAPABILITY.size)))[0])
