"""Telling whether a file has changed, or a folder that is one recording."""

import ctypes
import hashlib
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from actspot.sources.registry import recording_files

_BLOCKS, _BLOCK_BYTES = 8, 8192


def checksum(path: Path) -> str:
    """Of all its bytes. Empty for what is not a readable file."""
    if files := recording_files(path):
        return _combined(files, map(checksum, files))
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


def sampled_checksum(path: Path) -> str:
    """Of its size and a few blocks, so it is as quick for any size. Empty for what is not a readable file."""
    if files := recording_files(path):
        return _combined(files, map(sampled_checksum, files[:: len(files) // _BLOCKS + 1]))
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                size = file.seek(0, os.SEEK_END)
                digest = hashlib.sha256(str(size).encode())
                for block in range(_BLOCKS):
                    file.seek(max(0, size - _BLOCK_BYTES) * block // (_BLOCKS - 1))
                    digest.update(file.read(_BLOCK_BYTES))
                return digest.hexdigest()
    return ""


def change_stamp(path: Path) -> str:
    """What writing to a file changes, and so does copying it. Programs can set its time, but not its ctime."""
    if files := recording_files(path):
        return _combined(files, map(change_stamp, files))
    with suppress(OSError):
        status = path.stat()
        return f"{status.st_size} {status.st_mtime_ns} {_change_time(path)} {status.st_ino}"
    return ""


def _change_time(path: Path) -> int:
    if sys.platform != "win32":
        return path.stat().st_ctime_ns
    import msvcrt

    info = (ctypes.c_int64 * 5)()  # FILE_BASIC_INFO, whose fourth is ChangeTime; there, st_ctime is the creation
    with path.open("rb") as file:
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(file.fileno()))
        ctypes.windll.kernel32.GetFileInformationByHandleEx(handle, 0, info, ctypes.sizeof(info))
    return int(info[3])


def _combined(files: list[Path], checksums: Iterable[str]) -> str:
    return hashlib.sha256(ascii([*(file.name for file in files), *checksums]).encode()).hexdigest()
