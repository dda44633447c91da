"""Keeps memory level over many changes of source."""

import ctypes
import platform

_M_ARENA_MAX = -8
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_heaps() -> None:
    """Call before starting threads.

    glibc gives each new thread a heap of its own, up to eight a core, and each stays as large as it has ever been.
    Every source starts new threads, so a process would in the end hold the pose networks' memory many times over.
    """
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def return_free_memory() -> None:
    """By itself glibc gives back only the end of the heap."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
