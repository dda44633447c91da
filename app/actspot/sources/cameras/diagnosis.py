"""Why a camera does not show up, for `actspot doctor`."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from actspot.core.errors import ActspotError
from actspot.sources.cameras.device import CameraInfo
from actspot.sources.cameras.discovery import KINDS
from actspot.sources.cameras.kinect import NO_DISPLAY, lacks_display

USB_DEVICES, DEVICE_NODES = Path("/sys/bus/usb/devices"), Path("/dev")
_USB_IDS = {  # the beginning of "vendor:product"
    "045e:097c": "kinect",
    "045e:097d": "kinect",
    "2bc5:0669": "kinect",  # Femto Mega
    "2bc5:066b": "kinect",  # Femto Bolt
    "2bc5:04": "openni",  # Astra
    "1d27:": "openni",  # PrimeSense, Xtion
}


class Diagnostic(NamedTuple):
    state: Literal["ok", "absent", "problem"]  # "absent" is no fault: something optional is not there
    topic: str
    detail: str  # with the remedy


class _UsbDevice(NamedTuple):
    kind: str
    vendor: str
    node: Path


def camera_diagnostics() -> Iterator[Diagnostic]:
    plugged = list(_usb_cameras())
    for kind, (topic, find, *_) in KINDS.items():
        on_usb = [device for device in plugged if device.kind == kind]
        try:
            cameras = find()
        except ActspotError as error:
            cameras = []
            yield Diagnostic("problem" if on_usb else "absent", topic, str(error))
        else:
            yield from (_camera_finding(topic, camera) for camera in cameras)
            if on_usb and not cameras:
                detail = "A camera is on USB, but this SDK does not drive it: install the SDK of the camera's maker."
                yield Diagnostic("problem", topic, detail)
            elif not cameras:
                yield Diagnostic("absent", topic, "None is connected.")
        for vendor in sorted({device.vendor for device in on_usb if not _may_use(device.node)}):
            yield Diagnostic("problem", topic, _udev_remedy(vendor))
        if kind == "kinect" and cameras and lacks_display():
            yield Diagnostic("problem", topic, NO_DISPLAY)


def _camera_finding(topic: str, camera: CameraInfo) -> Diagnostic:
    kind, _, number = camera.spec.partition(":")
    if kind == "webcam" and sys.platform == "linux" and not _may_use(DEVICE_NODES / f"video{number}"):
        remedy = "run `sudo usermod -aG video $USER`, and log in again"
        return Diagnostic("problem", topic, f"You may not use {camera.spec} ({camera.name}): {remedy}.")
    return Diagnostic("ok", topic, f"{camera.spec}  {camera.name}")


def _may_use(node: Path) -> bool:
    return os.access(node, os.R_OK | os.W_OK)


def _udev_remedy(vendor: str) -> str:
    product = ' ATTR{idProduct}=="097[a-e]",' if vendor == "045e" else ""  # Microsoft also makes keyboards
    rule = f'SUBSYSTEM=="usb", ATTR{{idVendor}}=="{vendor}",{product} MODE="0660", GROUP="video", TAG+="uaccess"'
    command = f"echo '{rule}' | sudo tee -a /etc/udev/rules.d/70-actspot.rules && sudo udevadm control --reload"
    return f"You may not use the camera's USB device: run `{command}`, and plug it in again."


def _usb_cameras() -> Iterator[_UsbDevice]:
    """The depth cameras that Linux sees, whether or not any SDK does."""
    for folder in USB_DEVICES.glob("*"):
        with suppress(OSError, ValueError):
            vendor, product, bus, address = (
                (folder / name).read_text().strip() for name in ("idVendor", "idProduct", "busnum", "devnum")
            )
            for prefix, kind in _USB_IDS.items():
                if f"{vendor}:{product}".startswith(prefix):
                    yield _UsbDevice(
                        kind, vendor, DEVICE_NODES / "bus" / "usb" / f"{int(bus):03}" / f"{int(address):03}"
                    )
