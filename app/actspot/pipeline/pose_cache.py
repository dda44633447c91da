"""A recording's measured poses, kept so that another model or setting need not measure them again.

An entry holds times, ids and joints. It never holds an image, a silhouette, or what anyone looks like.
"""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from actspot.core.records import Landmarks
from actspot.core.skeleton import JOINT_COUNT
from actspot.pipeline.cache_folder import CacheFolder
from actspot.pipeline.tracking import People
from actspot.sources.checksums import change_stamp, installation_checksum, remembered_checksum, sampled_checksum
from actspot.sources.recording import Recording

_NOT_MEASURED = -1
_FRAME = np.dtype([("time", "<f8"), ("people", "<i2")])
_PERSON = np.dtype(
    [
        ("id", "<i4"),
        ("silhouette", "<i4"),
        ("replaced", "?"),
        ("has_pose", "?"),
        ("pixels", "<f4", (JOINT_COUNT, 2)),
        ("visible", "?", JOINT_COUNT),
        ("camera_shift", "<f4", (JOINT_COUNT, 2)),
    ]
)


class CachedPerson(NamedTuple):
    """One person in one frame."""

    id: int
    silhouette: int  # the number of their track in depth, or 0
    landmarks: Landmarks | None
    replaced: bool


CachedFrames = Iterator[tuple[float, list[CachedPerson] | None]]


class PoseCacheEntry:
    """One recording's place in the cache. `settings` is all else that tracking depends on."""

    def __init__(self, folder: CacheFolder, recording: Recording, settings: object) -> None:
        self._folder, self._file = folder, recording.file
        self._stamp = change_stamp(self._file.path)  # before the work, in case the recording is still growing
        code = installation_checksum(), av.__version__, cv2.__version__, np.__version__
        content = sampled_checksum(self._file.path), self._file.info.duration
        self._key = hashlib.sha256(ascii([content, recording.options, settings, code]).encode()).hexdigest()
        self._frames, self._people = bytearray(), bytearray()

    def load(self) -> CachedFrames | None:
        """None unless it is there, whole, and of these very bytes. The recording's notices are given again."""
        content = self._folder.read(self._key)
        with suppress(zipfile.BadZipFile, zlib.error, EOFError, OSError, KeyError, ValueError, RuntimeError):
            arrays = dict(np.load(io.BytesIO(content or b"")))
            if arrays["stamp"] == self._stamp or arrays["checksum"] == remembered_checksum(self._file.path):
                frames, people = arrays["frames"], arrays["people"]
                for notice in arrays["notices"].tolist():
                    self._file.notices.warn(notice)
                return _unpacked(frames, people)
        return None

    def add(self, time: float, people: People | None) -> None:
        self._frames += np.array((time, _NOT_MEASURED if people is None else len(people)), _FRAME).tobytes()
        for id, (silhouette, pose, replaced) in (people or {}).items():
            joints = (pose.pixels, pose.visible, pose.camera_shift) if pose else (0, False, 0)
            row = id, silhouette.track if silhouette else 0, replaced, pose is not None, *joints
            self._people += np.array(row, _PERSON).tobytes()

    def save(self) -> None:
        """Call it once every frame has been added."""
        checksum, content = remembered_checksum(self._file.path), io.BytesIO()
        if checksum and change_stamp(self._file.path) == self._stamp:
            np.savez_compressed(
                content,
                frames=np.frombuffer(self._frames, _FRAME),
                people=np.frombuffer(self._people, _PERSON),
                stamp=self._stamp,
                checksum=checksum,
                notices=np.array(self._file.notices.logged, str),
            )
            self._folder.write(self._key, content.getvalue())


def _unpacked(frames: NDArray[Any], people: NDArray[Any]) -> CachedFrames:
    columns = (np.ascontiguousarray(people[name]) for name in _PERSON.names or ())
    rows = (
        CachedPerson(int(id), int(silhouette), Landmarks(*joints) if has_pose else None, bool(replaced))
        for id, silhouette, replaced, has_pose, *joints in zip(*columns, strict=True)
    )
    for time, count in zip(frames["time"], frames["people"], strict=True):
        yield float(time), None if count == _NOT_MEASURED else list(islice(rows, count))
