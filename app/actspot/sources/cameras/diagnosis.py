"""Why a camera does not show up, for `actspot doctor`."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from actspot.core.errors import ActspotError
from actspot.sources.cameras.device import sdk_failure
from actspot.sources.cameras.discovery import search_all
from actspot.sources.registry import CameraKind

USB_DEVICES, USB_NODES = Path("/sys/bus/usb/devices"), Path("/dev/bus/usb")


class Diagnostic(NamedTuple):
    """One line of the report."""

    state: Literal["ok", "absent", "problem"]  # "absent" is no fault: something optional is not there
    topic: str
    detail: str  # with the remedy


def camera_diagnostics() -> Iterator[Diagnostic]:
    for kind, found in search_all().items():
        on_usb = list(_usb_devices(kind))
        if isinstance(found, ActspotError):
            yield Diagnostic("problem" if on_usb else "absent", kind.title, str(found))
        elif isinstance(found, Exception):
            yield Diagnostic("problem", kind.title, sdk_failure(found))
        elif found:
            yield from (Diagnostic("ok", kind.title, f"{camera.spec}  {camera.name}") for camera in found)
            yield from (Diagnostic("problem", kind.title, problem) for problem in kind.load().problems(found))
        elif on_usb:
            detail = "A camera is on USB, but this SDK does not drive it: install the SDK of the camera's maker."
            yield Diagnostic("problem", kind.title, detail)
        else:
            yield Diagnostic("absent", kind.title, "None is connected.")
        for vendor in sorted({vendor for vendor, node in on_usb if not os.access(node, os.R_OK | os.W_OK)}):
            yield Diagnostic("problem", kind.title, _udev_remedy(vendor))


def _udev_remedy(vendor: str) -> str:
    products = {"045e": "097[a-e]", "8086": "0[ab]??"}.get(vendor)  # Microsoft and Intel make much else
    product = f' ATTR{{idProduct}}=="{products}",' if products else ""
    rule = f'SUBSYSTEM=="usb", ATTR{{idVendor}}=="{vendor}",{product} MODE="0660", GROUP="video", TAG+="uaccess"'
    command = f"echo '{rule}' | sudo tee -a /etc/udev/rules.d/70-actspot.rules && sudo udevadm control --reload"
    return f"You may not use the camera's USB device: run `{command}`, and plug it in again."


def _usb_devices(kind: CameraKind) -> Iterator[tuple[str, Path]]:
    """The vendor and the device node of each such camera that Linux sees, whether or not any SDK does."""
    for folder in USB_DEVICES.glob("*"):
        with suppress(OSError, ValueError):
            vendor, product, bus, address = (
                (folder / name).read_text().strip() for name in ("idVendor", "idProduct", "busnum", "devnum")
            )
            if f"{vendor}:{product}".startswith(kind.usb_ids):
                yield vendor, USB_NODES / f"{int(bus):03}" / f"{int(address):03}"
