"""Knows when kernels are being compiled, as they are on a first run, and tells the user. It does not import numba."""

import logging
import time
from math import inf

COMPILING = "Compiling for this computer. This happens once…"
_BETWEEN_KERNELS = 1.0  # seconds that still count as compiling, so that a message does not flicker
_BETWEEN_NOTICES = 2.0  # seconds
_depth = _begun = 0
_ended = _logged_at = -inf

log = logging.getLogger("actspot")


def compiling() -> bool:
    return _depth > 0 or time.monotonic() - _ended < _BETWEEN_KERNELS


def kernels_begun() -> int:
    return _begun


def note_start() -> None:
    global _depth, _begun
    _depth, _begun = _depth + 1, _begun + 1
    log_progress(_begun)


def note_end() -> None:
    global _depth, _ended
    _depth, _ended = max(_depth - 1, 0), time.monotonic()


def log_progress(begun: int) -> None:
    """Log how far this process has got, or a worker of it, unless that was logged a moment ago."""
    global _logged_at
    if _logged_at == -inf:
        log.info("Compiling for this computer, which the first run takes some seconds to do.")
    elif time.monotonic() - _logged_at < _BETWEEN_NOTICES:
        return
    else:
        log.info("Still compiling: step %d.", begun)
    _logged_at = time.monotonic()
