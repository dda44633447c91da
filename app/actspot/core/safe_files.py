"""Writing files so that a failure never harms the file that was there before."""

import itertools
import logging
import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from actspot.core.errors import ActspotError

log = logging.getLogger("actspot")


@contextmanager
def explained(path: Path | str) -> Iterator[None]:
    """Turn a failure to write `path` into a message."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        reason = error.strerror or error
        raise ActspotError(f"Cannot write {path}: {reason}. Choose a place that is writable and has room.") from error


@contextmanager
def replacing(path: Path, complete: Callable[[], bool] = lambda: True) -> Iterator[Path]:
    """A file to fill, which takes the place of `path` only if the block succeeds.

    If by then it is not `complete`, and there is an earlier file, it is kept beside that one instead.
    """
    if is_device(path):
        yield path
        return
    target = _real(path)  # write through a link, not over it
    draft = _draft_for(target)
    try:
        with explained(path):
            draft.touch(exist_ok=False)
            if target.exists():
                shutil.copymode(target, draft)
        yield draft
        with explained(path):
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            if target.exists() and not complete():
                target = partial_name(target)
                log.warning("%s is as it was. The results so far are in %s.", path, target.name)
            draft.replace(target)
    finally:
        if draft.exists():
            draft.unlink()


def write_whole(path: Path, content: bytes, complete: bool = True) -> None:
    with explained(path), replacing(path, lambda: complete) as draft:
        draft.write_bytes(content)


def check_writable(path: Path) -> None:
    """Fail now, and not after an hour of work."""
    with explained(path):
        if path.is_dir():
            raise ActspotError(f"Cannot write {path}: it is a folder. Name a file.")
        if path.exists() and not os.access(path, os.W_OK):
            raise ActspotError(f"Cannot write {path}: it is read-only. Choose another name.")
        if not is_device(path):
            draft = _draft_for(_real(path))
            draft.touch(exist_ok=False)
            draft.unlink()


def check_apart(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """No output may be an input or another output, under whatever name."""
    taken = {_identity(path): "an input" for path in inputs}
    for path in outputs:
        if not is_device(path) and (role := taken.get(_identity(path))):
            raise ActspotError(f"Will not write {path}: it is also {role}. Choose another name.")
        taken[_identity(path)] = "another output"


def partial_name(path: Path, label: str = "partial") -> Path:
    """An unused name beside `path` for the results of a run that did not finish."""
    labels = (f"{label}-{number}" if number > 1 else label for number in itertools.count(1))
    return next(name for each in labels if not (name := path.with_suffix(f".{each}{path.suffix}")).exists())


def is_device(path: Path) -> bool:
    """Such as /dev/null or a named pipe, which must be written to and never replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # `resolve` raises RuntimeError on a link to itself


def _draft_for(target: Path) -> Path:
    return target.with_name(f".actspot-{secrets.token_hex(6)}.tmp")


def _identity(path: Path) -> object:
    status = path.stat() if path.exists() else None
    return (status.st_dev, status.st_ino) if status and status.st_ino else os.path.normcase(_real(path))
