"""Names and times as the app shows them."""

from pathlib import PurePath

from actspot.core.text import one_line
from actspot.sources.base import SourceInfo
from actspot.sources.registry import display_name, is_camera


def source_title(spec: str) -> str:
    if is_camera(spec) and "://" in spec:
        return one_line(display_name(spec))
    return "Demo" if spec == "demo" else one_line(PurePath(spec).name or spec)


def format_time(seconds: float, decimals: int = 0) -> str:
    """Such as 1:05, 1:05.3 or 2:01:05."""
    whole, fraction = divmod(int(max(seconds, 0) * 10**decimals + 1e-6), 10**decimals)
    hours, minutes = whole // 3600, whole // 60 % 60
    text = f"{hours}:{minutes:02}:{whole % 60:02}" if hours else f"{minutes}:{whole % 60:02}"
    return f"{text}.{fraction:0{decimals}}" if decimals else text


def rough_time(seconds: float) -> str:
    if seconds >= 7200:
        return f"{seconds // 3600:.0f} h"
    return f"{seconds // 60:.0f} min" if seconds >= 120 else f"{seconds:.0f} s"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def stream_summary(info: SourceInfo) -> str:
    if info.has_keypoints:
        return "Keypoints"
    streams = (("Colour", info.color), ("Depth", info.depth))
    return "   ".join(f"{name} {stream.width}\u00d7{stream.height}" for name, stream in streams if stream)
