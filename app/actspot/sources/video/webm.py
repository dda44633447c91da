"""Matroska that was written as a stream, as browsers record WebM: it never states its length."""

from pathlib import Path
from typing import BinaryIO

from actspot.sources.mkv.muxer import CLUSTER, SEGMENT


def is_whole_stream(path: Path) -> bool:
    """Whether the last element ends where the file does."""
    size = path.stat().st_size
    with path.open("rb") as file:
        while file.tell() < size:
            (element, id_bytes), (length, length_bytes) = _variable_integer(file), _variable_integer(file)
            if not (id_bytes and length_bytes):
                return False
            unknown = (1 << 7 * length_bytes) - 1
            if length & unknown != unknown:
                file.seek(length & unknown, 1)
            elif element not in (SEGMENT, CLUSTER):  # whose children follow
                return False
        return file.tell() == size


def _variable_integer(file: BinaryIO) -> tuple[int, int]:
    """With its marker bit, and its width in bytes, which is 0 if it is invalid or cut."""
    first = file.read(1)
    width = 9 - int.from_bytes(first).bit_length()
    content = first + file.read(width - 1)
    return int.from_bytes(content), width if len(content) == width <= 8 else 0
