"""What actspot's own recordings hold beside their images. Later releases must go on reading every version."""

import json
from contextlib import suppress
from dataclasses import asdict
from math import hypot
from typing import Any

from actspot.core.errors import ActspotError
from actspot.core.intrinsics import ColorCamera, Intrinsics
from actspot.sources.kinect_calibration import Vector, is_rigid_motion

VERSION = 1
DEPTH_TRACK, COLOR_TRACK, IMU_TRACK, UP_TRACK = "DEPTH", "COLOR", "IMU", "UP"  # titles; the first three are k4a's
MANIFEST, CALIBRATION = "actspot.json", "calibration.json"  # attachments
_DAMAGE = ValueError, LookupError, TypeError, OverflowError, RecursionError


def write_manifest(intrinsics: Intrinsics | None, color_camera: ColorCamera | None) -> bytes:
    fields = {"version": VERSION, "lens": asdict(intrinsics) if intrinsics else None}
    return json.dumps(fields | ({"color_camera": asdict(color_camera)} if color_camera else {}), default=float).encode()


def read_intrinsics(manifest: bytes, name: str, width: int, height: int) -> Intrinsics | None:
    """The lens of depth images of this size, or None if the manifest is damaged."""
    with suppress(*_DAMAGE):
        fields = json.loads(manifest)
        if fields["version"] > VERSION:
            raise ActspotError(f"{name} was recorded by a newer actspot: upgrade to open it.")
        return _intrinsics(fields["lens"], width, height)
    return None


def read_color_camera(manifest: bytes, width: int, height: int) -> ColorCamera | None:
    """None if the manifest is damaged, or has none."""
    with suppress(*_DAMAGE):
        fields = json.loads(manifest)["color_camera"]
        rotation, translation = tuple(map(float, fields["rotation"])), tuple(map(float, fields["translation"]))
        if (intrinsics := _intrinsics(fields["intrinsics"], width, height)) and is_rigid_motion(rotation, translation):
            return ColorCamera(intrinsics, rotation, translation)
    return None


def _intrinsics(fields: dict[str, Any], width: int, height: int) -> Intrinsics | None:
    fx, fy, cx, cy = (float(fields[key]) for key in ("fx", "fy", "cx", "cy"))
    distortion = tuple(map(float, fields["distortion"]))
    side = max(width, height)
    plausible = (
        all(side / 100 < focal < 1e5 for focal in (fx, fy))
        and all(abs(centre) < 1e4 for centre in (cx, cy))  # that of a crop may lie outside it
        and len(distortion) == 8
        and all(abs(term) < 1e3 for term in distortion)
    )
    return Intrinsics(width, height, fx, fy, cx, cy, distortion) if plausible else None


def write_up(up: Vector) -> bytes:
    return " ".join(repr(float(part)) for part in up).encode()


def read_up(text: bytes) -> Vector | None:
    try:
        x, y, z = map(float, text.split())
    except ValueError:
        return None
    return (x, y, z) if abs(hypot(x, y, z) - 1) < 0.01 else None
