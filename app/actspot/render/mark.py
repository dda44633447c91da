"""Telling the videos that actspot rendered from recordings."""

import os
from contextlib import suppress
from pathlib import Path

MARK = "Annotated by actspot"  # the file's comment
_INDEX_TAIL = 4096  # bytes


def is_rendered(path: Path) -> bool:
    """Ours have their index first, and the mark at its end. A folder's videos are too many to open each."""
    with suppress(OSError), path.open("rb") as file:
        file.seek(int.from_bytes(file.read(4)))  # past the ftyp box
        size, kind = int.from_bytes(file.read(4)), file.read(4)
        if kind == b"moov":
            file.seek(max(size - 8 - _INDEX_TAIL, 0), os.SEEK_CUR)
            return MARK.encode() in file.read(min(_INDEX_TAIL, size))
    return False
