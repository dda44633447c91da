"""Finding the cameras of every kind. A kind whose SDK is missing, broken or hung hides no other."""

import threading
import time

from actspot.sources.cameras.device import CameraInfo
from actspot.sources.registry import CAMERAS, CameraKind

SEARCH_TIMEOUT = 10.0  # seconds


class _Search(threading.Thread):
    """Lists one kind's cameras."""

    def __init__(self, kind: CameraKind) -> None:
        super().__init__(name="actspot-discovery", daemon=True)
        self._kind = kind
        self._deadline = time.monotonic() + SEARCH_TIMEOUT
        self._outcome: list[CameraInfo] | Exception = TimeoutError("it does not answer; plug the camera in again")
        self.start()

    def run(self) -> None:
        try:
            self._outcome = self._kind.load().find()
        except Exception as error:  # SDKs raise anything
            self._outcome = error

    def outcome(self) -> list[CameraInfo] | Exception:
        self.join(max(self._deadline - time.monotonic(), 0))
        return self._outcome


_searches: dict[CameraKind, _Search] = {}
_lock = threading.Lock()


def find_cameras() -> list[CameraInfo]:
    """The best first. None is switched on."""
    return [camera for found in search_all().values() if isinstance(found, list) for camera in found]


def search_all() -> dict[CameraKind, list[CameraInfo] | Exception]:
    """Each kind's cameras, or why they cannot be listed. A search that hangs is waited for once, and not repeated."""
    with _lock:
        for kind in CAMERAS:
            if kind.title and not (kind in _searches and _searches[kind].is_alive()):
                _searches[kind] = _Search(kind)
        searches = dict(_searches)
    return {kind: search.outcome() for kind, search in searches.items()}
