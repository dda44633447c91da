"""The recordings that label files refer to: which one a name means, and how its clock runs."""

import os
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice, takewhile
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from actspot.core.errors import ActspotError


class VideoTiming(NamedTuple):
    """What relates a video's frames to the times that a player shows."""

    picture_start: float = 0.0  # seconds; sound may come first
    fps: float | None = None


def video_timing(path: Path) -> VideoTiming:
    """The defaults, for anything but a video that opens."""
    return _probe(path.absolute(), path.stat().st_mtime_ns) if is_file(path) else VideoTiming()


@lru_cache(maxsize=1024)  # a project's export asks once for each label
def _probe(path: Path, _modified: int) -> VideoTiming:
    from actspot.sources.containers import open_container  # FFmpeg is slow to import

    try:
        with open_container(path, str(path)) as container:
            streams = [each for each in container.streams.video if each.start_time is not None and each.time_base]
            first = min((float((each.start_time or 0) * (each.time_base or 0)) for each in streams), default=0.0)
            rate = next((float(each.average_rate) for each in streams if each.average_rate), None)
            return VideoTiming(round(max(first - max((container.start_time or 0) / 1e6, 0), 0), 3), rate)
    except ActspotError:
        return VideoTiming()


def find_media(source: str, folder: Path, labels: Path | None = None) -> Path:
    """Where `source` is now, if it is anywhere, for a label file in `folder`. Else a namesake of the file `labels`."""
    candidates = [folder / source, Path(source), folder / PureWindowsPath(source).name]
    if labels and not source:
        candidates = [labels.with_suffix(suffix) for suffix in ("", ".mp4", ".mov", ".mkv", ".webm")]
    return next(filter(is_file, candidates), Path(source))


def matching_sources(sources: Iterable[str], recording: str, folder: Path) -> set[str]:
    """Those that name `recording` best: the very file, or else its name and most of its folders, or else its stem."""
    wanted, exists = _parts(str(Path(recording).absolute())), is_file(recording)

    def match_score(source: str) -> float:
        paths = filter(is_file, (folder / source, Path(source)))
        if source == recording or (exists and any(path.samefile(recording) for path in islice(paths, 1))):
            return len(wanted) + 1
        if not (parts := _parts(source)):
            return 0
        same_stem = PureWindowsPath(wanted[0]).stem in (parts[0], PureWindowsPath(parts[0]).stem)
        return sum(takewhile(bool, map(str.__eq__, parts, wanted))) or 0.5 * same_stem

    scores = {source: match_score(source) for source in sources}
    best = max(scores.values(), default=0)
    return {source for source, score in scores.items() if score == best > 0}


def is_file(name: str | Path) -> bool:
    """For any text that a label file may give as a source."""
    return os.path.isfile(name)  # noqa: PTH113  (Path.is_file raises for a name that is too long)


def composed(name: str) -> str:
    """As a keyboard types it. macOS splits an accent from its letter, which looks the same and is not equal."""
    return unicodedata.normalize("NFC", name)


def _parts(path: str) -> list[str]:
    """From the file's name upwards, with either kind of slash."""
    return list(reversed(PureWindowsPath(composed(path).casefold()).parts))
