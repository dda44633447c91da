"""Which files of a folder are frames, and in what order. Only names are read."""

import os
import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

CODECS = {".png": "png", ".jpg": "mjpeg", ".jpeg": "mjpeg", ".bmp": "bmp", ".tif": "tiff", ".tiff": "tiff"}
CODECS |= {".webp": "webp", ".pgm": "pgm", ".ppm": "ppm"}
MIN_PICTURES = 5  # fewer are stills
_STREAM_FOLDERS = "depth", "rgb", "color", "colour"
_NUMBERED = re.compile(r"(.*?)([0-9]{9,12}\.[0-9]+|[0-9]{1,20})(\D*)", re.DOTALL)  # a Unix time, or the last number

Series = list[tuple[float, Path]]  # by number


def find_series(folder: Path) -> list[Series]:
    """Pictures whose names differ only in a number. None are found in a folder that has other folders to search."""
    groups: defaultdict[tuple[Path, str, str], Series] = defaultdict(list)
    with suppress(OSError):
        folders = [folder]
        for parent in folders:
            for entry in (entry for entry in os.scandir(parent) if not entry.name.startswith(".")):
                path = parent / entry.name
                if entry.is_dir():
                    if parent is not folder or entry.name.lower() not in _STREAM_FOLDERS:
                        return []
                    folders.append(path)
                elif path.suffix.lower() in CODECS and entry.is_file() and (match := _NUMBERED.fullmatch(path.stem)):
                    number = float(match[2]) if "." in match[2] else int(match[2])
                    groups[parent, match[1], match[3] + path.suffix.lower()].append((number, path))
    return [sorted(series) for _, series in sorted(groups.items()) if len(series) >= MIN_PICTURES]


def picture_files(folder: Path) -> list[Path]:
    return [path for series in find_series(folder) for _, path in series]
