"""The user's cache of features, and of the work that an interrupted command resumes."""

import hashlib
import io
import logging
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray
from platformdirs import user_cache_path

from actspot.core.errors import ActspotError
from actspot.core.safe_files import write_whole

log = logging.getLogger("actspot")


def digest(*facts: object) -> str:
    """Another release may compute things otherwise, so its digests differ."""
    return hashlib.sha256(ascii((version("actspot"), facts)).encode()).hexdigest()[:20]


def stamps(files: Iterable[Path]) -> str:
    """It changes when one of the files does."""
    return digest([(path.name, (status := path.stat()).st_size, status.st_mtime_ns) for path in sorted(files)])


def feature_folder(subject: Path, state: str) -> Path:
    """For the features of this file or folder. Those from before it was in this state are deleted."""
    folder = _root() / "features" / digest(subject.resolve()) / state
    folder.mkdir(parents=True, exist_ok=True)
    for stale in set(folder.parent.iterdir()) - {folder}:
        shutil.rmtree(stale, ignore_errors=True)
    return folder


def cached_array(folder: Path | None, key: object, make: Callable[[], NDArray[Any]]) -> NDArray[Any]:
    """What `make` gives, which is kept in a `feature_folder` if there is one."""
    entry = folder and folder / f"{digest(key)}.npy"
    if entry and entry.exists():
        return np.asarray(np.load(entry))
    array = make()
    if entry:
        np.save(content := io.BytesIO(), array)
        write_whole(entry, content.getvalue())
    return array


@contextmanager
def workspace(key: str, restart: bool) -> Iterator[Path]:
    """A folder that is deleted if the block succeeds, and otherwise kept for the next command with this key."""
    folder = _root() / "unfinished" / key
    folder.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder.with_suffix(".lock")).acquire(blocking=False)
    except Timeout:
        raise ActspotError("The same training is already running. Wait for it, or give another --seed.") from None
    with lock:
        if restart and folder.exists():
            shutil.rmtree(folder)
        if any(folder.glob("*/*")):
            log.info("Resuming where this command stopped. To start again, add --restart.")
        folder.mkdir(exist_ok=True)
        yield folder
        shutil.rmtree(folder)


def _root() -> Path:
    return user_cache_path("actspot", appauthor=False) / "training"
