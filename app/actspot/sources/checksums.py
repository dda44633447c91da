"""Telling whether a file has changed, or a folder that is one recording."""

import ctypes
import hashlib
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, lru_cache
from importlib import resources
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


def remembered_checksum(path: Path) -> str:
    """The same, but a process reads the file again only if it has changed."""
    return _checksum_at(path.absolute(), change_stamp(path))


@lru_cache(maxsize=16)
def _checksum_at(path: Path, stamp: str) -> str:
    return checksum(path)


@cache
def installation_checksum() -> str:
    """Of actspot's own code and built-in model. A desktop bundle's code is inside its program."""
    folders = (Path(str(resources.files(package))) for package in ("actspot", "actspot.models"))
    files = (path for folder in folders for pattern in ("*.py", "*.actspot") for path in folder.rglob(pattern))
    program = checksum(Path(sys.executable)) if getattr(sys, "frozen", False) else ""
    sums = sorted(hashlib.sha256(path.read_bytes()).hexdigest() for path in files)
    return hashlib.sha256(ascii([program, sums]).encode()).hexdigest()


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
