"""What actspot's own recordings hold beside their images. Later releases must go on reading every version."""

import json
from dataclasses import asdict
from math import hypot

from actspot.core.errors import ActspotError
from actspot.core.intrinsics import Intrinsics
from actspot.sources.kinect_calibration import Vector

VERSION = 1
DEPTH_TRACK, COLOR_TRACK, IMU_TRACK, UP_TRACK = "DEPTH", "COLOR", "IMU", "UP"  # titles; the first three are k4a's
MANIFEST, CALIBRATION = "actspot.json", "calibration.json"  # attachments


def write_manifest(intrinsics: Intrinsics | None) -> bytes:
    return json.dumps({"version": VERSION, "lens": asdict(intrinsics) if intrinsics else None}, default=float).encode()


def read_intrinsics(manifest: bytes, name: str, width: int, height: int) -> Intrinsics | None:
    """The lens of depth images of this size, or None if the manifest is damaged."""
    try:
        fields = json.loads(manifest)
        if fields["version"] > VERSION:
            raise ActspotError(f"{name} was recorded by a newer actspot: upgrade to open it.")
        fx, fy, cx, cy = (float(fields["lens"][key]) for key in ("fx", "fy", "cx", "cy"))
        distortion = tuple(map(float, fields["lens"]["distortion"]))
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        return None
    side = max(width, height)
    sound = (
        all(side / 100 < focal < 1e5 for focal in (fx, fy))
        and all(abs(centre) < 1e4 for centre in (cx, cy))  # that of a crop may lie outside it
        and len(distortion) == 8
        and all(abs(term) < 1e3 for term in distortion)
    )
    return Intrinsics(width, height, fx, fy, cx, cy, distortion) if sound else None


def write_up(up: Vector) -> bytes:
    return " ".join(repr(float(part)) for part in up).encode()


def read_up(text: bytes) -> Vector | None:
    try:
        x, y, z = map(float, text.split())
    except ValueError:
        return None
    return (x, y, z) if abs(hypot(x, y, z) - 1) < 0.01 else None
