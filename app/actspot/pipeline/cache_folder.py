"""The folder of the pose cache, and its limit. `actspot cache` uses this, so it imports nothing heavy."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import platformdirs

from actspot.core.errors import ActspotError
from actspot.core.safe_files import explained, remove_stale_drafts, write_whole

VARIABLE = "ACTSPOT_POSE_CACHE"  # another folder, or "off"
DEFAULT_MEGABYTES = 500
_SUFFIX = ".pose-cache"


@dataclass(frozen=True)
class CacheFolder:
    """Entries by key. Each is written whole or not at all, so any number of processes may share the folder."""

    path: Path
    megabytes: int  # the most that it may hold; 0 is off

    @classmethod
    def configured(cls) -> Self:
        usual, given = platformdirs.user_cache_path("actspot", appauthor=False) / "poses", os.environ.get(VARIABLE)
        return cls(usual, 0) if given == "off" else cls(Path(given) if given else usual, _saved_limit())

    def read(self, key: str) -> bytes | None:
        with suppress(OSError):
            content = self._entry(key).read_bytes()
            with suppress(OSError):
                os.utime(self._entry(key))  # so that it is the last to go
            return content
        return None

    def write(self, key: str, content: bytes) -> None:
        """A failure, as on a full disk, only costs time later."""
        if len(content) <= self.megabytes * 1e6:
            with suppress(OSError, ActspotError):
                self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
                write_whole(self._entry(key), content)
                self.trim(self.megabytes)

    def sizes(self) -> dict[Path, int]:
        """Each entry's bytes, with the most recently used first."""
        found = []
        for path in self.path.glob(f"*{_SUFFIX}"):
            with suppress(FileNotFoundError):  # another process has just removed it
                status = path.stat()
                found.append((status.st_mtime_ns, path, status.st_size))
        return {path: size for _, path, size in sorted(found, reverse=True)}

    def trim(self, megabytes: int) -> None:
        remove_stale_drafts(self.path)
        total = 0
        for path, size in self.sizes().items():
            total += size
            if total > megabytes * 1e6 or not megabytes:
                path.unlink(missing_ok=True)

    def _entry(self, key: str) -> Path:
        return self.path / f"{key}{_SUFFIX}"


def save_limit(megabytes: int) -> None:
    with explained(path := _settings_file()):
        path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, json.dumps({"megabytes": megabytes}).encode())


def _saved_limit() -> int:
    """A setting that cannot be read may have said "off", so it counts as that."""
    try:
        return max(int(json.loads(_settings_file().read_bytes())["megabytes"]), 0)
    except FileNotFoundError:
        return DEFAULT_MEGABYTES
    except (OSError, ValueError, LookupError, TypeError, OverflowError):
        return 0


def _settings_file() -> Path:
    """Not in the cache, whose removal must not switch it back on."""
    return platformdirs.user_config_path("actspot", appauthor=False) / "cache.json"
