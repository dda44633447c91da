"""Writing files so that nothing is lost. Every file that a user names is written through `Draft` or `write_output`.

The file that was there is set aside as NAME.earlier.csv. An unfinished result never takes its place, and goes to
NAME.partial.csv. A result that cannot take its place goes to NAME.newer.csv. Each of these names is logged.
"""

import errno
import filecmp
import itertools
import logging
import os
import platform
import re
import secrets
import time
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Literal, Self

from actspot.core.errors import ActspotError

NameTag = Literal["earlier", "partial", "newer", "so-far", "damaged"]

# A folder that has RECORDS_FOLDER holds one file for each recording. Programs read it with wildcards, so what is set
# aside there goes into SET_ASIDE_FOLDER.
RECORDS_FOLDER, SET_ASIDE_FOLDER = ".actspot-records", "set-aside"
POSES_FOLDER = ".actspot-poses"  # beside recordings that have been analysed for a study

_TAGGED = re.compile(r".+\.(earlier|partial|newer|so-far)(-\d+)?")
_DRAFT = re.compile(r"actspot-(?P<host>[0-9a-f]{8})-(?P<pid>\d{1,9})-[0-9a-f]{8}\.part|\.actspot-[0-9a-f]{12}\.tmp")
_HOST = f"{zlib.crc32(os.fsencode(platform.node())):08x}"
_STALE_SECONDS = 7 * 24 * 3600  # for drafts whose process we cannot see
_MAX_STEM_BYTES = 220  # leaves room for a tag in a name of 255
_ELAN_DATE = re.compile(rb' DATE="[^"]*"')

log = logging.getLogger("actspot")


class NotReplacedError(ActspotError):
    """The file at the target could not be replaced. The result is safe beside it, under a name in the message."""


class Draft:
    """A file to fill at `path`, which `publish` then gives the name `target`.

    As a context manager, it removes what was not published. A `durable` draft is for what cannot be made again, such
    as a camera's frames: it is written as NAME.partial.mkv, and stays there whatever happens to this process.

        with Draft(target) as draft:
            draft.path.write_bytes(content)
            draft.publish()
    """

    def __init__(self, target: Path, durable: bool = False) -> None:
        self.target = self.path = target
        self._durable = durable
        self._pending = not is_device(target)
        if not self._pending:
            return
        self._real = real = _real(target)  # write through a link, not over it
        with explained(target):
            if real.is_dir():
                raise ActspotError(f"Cannot write {target}: it is a folder. Name a file.")
            _remove_stale_drafts_once(real.parent)
            name = f"actspot-{_HOST}-{os.getpid()}-{secrets.token_hex(4)}.part"
            self.path = _reserve(tagged_names(real, "partial") if durable else [real.with_name(name)])
            self._handle = self.path.open("r+b")  # on Windows, this keeps others from removing it as stale
        with suppress(OSError):  # there is no earlier file, or the file system has no modes
            self.path.chmod(real.stat().st_mode & 0o777 | 0o600)

    def publish(self, complete: bool = True) -> Path:
        """Returns where the content is now: not at `target` if it is not `complete` and a file is in the way."""
        if not self._pending:
            return self.target
        self._flush()
        with explained(self.target):
            if not complete and (self._durable or self._real.exists() or _is_results_folder(self._real.parent)):
                kept = self._keep(tagged_names(self._real, "partial"))
                as_it_was = f"{self.target} is as it was. " * self._real.exists()
                log.warning("%sThe unfinished result is in %s.", as_it_was, kept)
                return kept
            try:
                self._take_place()
            except OSError as error:
                reason = "it is read-only, or open in another program" if isinstance(error, PermissionError) else None
                raise NotReplacedError(
                    f"Cannot replace {self.target}: {reason or error.strerror}. "
                    f"The result is in {self._keep(tagged_names(self._real, 'newer'))}."
                ) from error
        if complete and _is_results_folder(self._real.parent):
            with suppress(OSError):
                for partial in list(itertools.takewhile(Path.exists, tagged_names(self._real, "partial"))):
                    kept = _move_to_first_free(partial, _set_aside_names(self._real, "partial"))
                    log.warning("The unfinished %s is kept as %s.", self._shown(partial), self._shown(kept))
        return self.target

    def publish_beside(self) -> Path:
        """Leaves the file at `target` in its place, and returns the name that this content got."""
        self._flush()
        with explained(self.target):
            if self._real.exists() and _same_content(self.path, self._real):
                return self.target
            return self._keep(_set_aside_names(self._real, "newer"))

    def overwrite(self) -> None:
        """Destroys the file at `target`."""
        if self._pending:
            self._flush()
            self.path.replace(self._real)

    def close(self) -> None:
        if self._pending:
            self._pending = False
            self._handle.close()
            with suppress(OSError):
                if not (self._durable and self.path.stat().st_size):
                    self.path.unlink()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _flush(self) -> None:
        with explained(self.target), self._handle:
            os.fsync(self._handle.fileno())

    def _take_place(self) -> None:
        while True:  # again if another process has published in between
            self.path.stat()  # raises if somebody has removed the draft
            with suppress(FileExistsError):
                _move_to_unused(self.path, self._real)
                return
            with suppress(FileNotFoundError):
                if os.access(self._real, os.R_OK) and _same_content(self.path, self._real):
                    with suppress(OSError):
                        os.utime(self._real)  # for `make`
                    self.path.unlink()
                    return
                self._real.open("r+b").close()  # a read-only file is meant to stay
                if not self._real.stat().st_size:
                    self._real.unlink()
                    continue
                kept = set_aside(self._real, "earlier")
                log.warning("The earlier %s is kept as %s.", self.target, self._shown(kept))

    def _keep(self, names: Iterable[Path]) -> Path:
        return self._shown(_move_to_first_free(self.path, names))

    def _shown(self, path: Path) -> Path:
        """In the user's own spelling of the folder, where that leads to it."""
        same_folder = _real(self.target.parent) == self._real.parent
        return self.target.parent / path.relative_to(self._real.parent) if same_folder else path


def write_output(path: Path, content: bytes, complete: bool = True) -> Path:
    """Write a user's file, and return where it is: see `Draft.publish`."""
    with explained(path), Draft(path) as draft:
        draft.path.write_bytes(content)
        return draft.publish(complete)


def write_whole(path: Path, content: bytes) -> None:
    """Replace one of actspot's own files, such as a cache entry or the settings. The earlier one is not kept."""
    with explained(path), Draft(path) as draft:
        draft.path.write_bytes(content)
        draft.overwrite()


def set_aside(path: Path, tag: NameTag) -> Path:
    """Rename a file, and return its new name. One that was set aside before with the same content stands for it."""
    return _move_to_first_free(path, _set_aside_names(path, tag))


def is_set_aside(path: Path) -> bool:
    """Whether it is named as an earlier, unfinished or unplaced file. A search must never take those for inputs."""
    return bool(_TAGGED.fullmatch(path.stem) or _DRAFT.fullmatch(path.name))


def tagged_names(path: Path, tag: NameTag) -> Iterator[Path]:
    """a.partial.csv, a.partial-2.csv and so on."""
    stem = path.stem
    while len(os.fsencode(stem)) > _MAX_STEM_BYTES:
        stem = stem[:-1]
    for number in itertools.count(1):
        yield path.with_name(f"{stem}.{tag}{f'-{number}' * (number > 1)}{path.suffix}")


def unused_name(path: Path) -> Path:
    """`path`, or else "NAME (2).csv" and so on."""
    numbered = (path.with_stem(f"{path.stem} ({number})") for number in itertools.count(2))
    return next(name for name in itertools.chain([path], numbered) if not os.path.lexists(name))


def name_key(path: Path) -> str:
    """Equal for names that some disks do not tell apart, such as A.csv and a.csv."""
    return unicodedata.normalize("NFC", str(path)).casefold()


def remove_stale_drafts(folder: Path, own_too: bool = False) -> None:
    """Those that killed processes left. `own_too` is for a process that is about to end at once."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if match := _DRAFT.fullmatch(entry.name):
                with suppress(OSError):
                    pid = int(match["pid"]) if match["host"] == _HOST else None
                    ended = own_too if pid == os.getpid() else pid and _may_have_ended(pid)
                    if ended or time.time() - entry.stat().st_mtime > _STALE_SECONDS:
                        Path(entry).unlink()


_remove_stale_drafts_once = cache(remove_stale_drafts)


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


def check_writable(path: Path) -> None:
    """Fail now, and not after an hour of work."""
    with explained(path), Draft(path):
        try:
            if os.path.lexists(_real(path)) and not is_device(path):
                path.open("r+b").close()
        except PermissionError as error:
            raise ActspotError(
                f"Cannot write {path}: it is read-only, or open in another program. Close it, or choose another name."
            ) from error


def check_distinct(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """No output may be an input or another output, under whatever name."""
    taken = {_identity(path): "an input" for path in inputs}
    for path in outputs:
        if not is_device(path) and (role := taken.get(_identity(path))):
            raise ActspotError(f"Will not write {path}: it is also {role}. Choose another name.")
        taken[_identity(path)] = "another output"


def is_device(path: Path) -> bool:
    """Such as /dev/null or a named pipe, which must be written to and never replaced."""
    return os.path.exists(path) and not path.is_file() and not path.is_dir()  # noqa: PTH110 - it never raises


def _is_results_folder(folder: Path) -> bool:
    return (folder / RECORDS_FOLDER).is_dir()


def _set_aside_names(path: Path, tag: NameTag) -> Iterator[Path]:
    if _is_results_folder(path.parent):
        path = path.parent / SET_ASIDE_FOLDER / path.name
        path.parent.mkdir(exist_ok=True)
    return tagged_names(path, tag)


def _reserve(names: Iterable[Path]) -> Path:
    """Make an empty file under the first unused name, so that no other process takes it."""
    for name in names:
        with suppress(FileExistsError):
            name.touch(exist_ok=False)
            return name
    raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST))


def _move_to_first_free(path: Path, names: Iterable[Path]) -> Path:
    """Or to a name that has the same content already, so that copies do not pile up."""
    for name in names:
        if name == path:
            break
        try:
            _reserve([name])
        except FileExistsError:
            if name.is_symlink() or not (name.is_file() and os.access(name, os.R_OK) and _same_content(path, name)):
                continue
            path.unlink()
            return name
        try:
            return path.replace(name)
        except OSError:
            name.unlink()
            raise
    return path


def _move_to_unused(path: Path, target: Path) -> None:
    """Raises FileExistsError where a plain rename would destroy a file."""
    try:
        target.hardlink_to(path)
    except OSError:  # it exists, or the file system has no hard links
        if os.path.lexists(target):
            raise FileExistsError from None
        path.rename(target)
    else:
        path.unlink()


def _same_content(path: Path, other: Path) -> bool:
    if other.suffix.lower() == ".eaf":  # which says when it was written
        return _ELAN_DATE.sub(b"", path.read_bytes(), 1) == _ELAN_DATE.sub(b"", other.read_bytes(), 1)
    filecmp.clear_cache()
    return filecmp.cmp(path, other, shallow=False)


def _may_have_ended(pid: int) -> bool:
    if os.name == "nt":  # where an open file cannot be removed, and signal 0 is Ctrl-C
        return True
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return True
    status = Path(f"/proc/{pid}/status")  # a killed worker is a zombie until init gets round to it
    return status.exists() and b"State:\tZ" in status.read_bytes()


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # `resolve` raises RuntimeError on a link to itself


def _identity(path: Path) -> object:
    with suppress(OSError):
        if (status := path.stat()).st_ino:
            return status.st_dev, status.st_ino
    return name_key(_real(path))
