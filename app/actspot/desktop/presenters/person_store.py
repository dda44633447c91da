"""The people of a whole file, without its images."""

import pickle
import tempfile
import threading
import weakref
import zlib
from array import array
from bisect import bisect_left, bisect_right
from dataclasses import replace

import numpy as np

from actspot.core.records import Box, FrameResult, Person, Pose
from actspot.core.safe_files import explained
from actspot.kinematics.tracks import PoseTracks

_LONGEST_BLEND = 0.2  # seconds; across a longer gap, nobody knows how people moved


class PersonStore:
    """The people in each analysed frame of a recording.

    Kept in a nameless temporary file, so that memory grows by 16 bytes a measurement. For any thread.
    """

    def __init__(self) -> None:
        self.until = -1.0  # the time of the last analysed frame
        self._times, self._offsets = array("d"), array("q", [0])
        self._lock = threading.Lock()
        self._cache: dict[int, tuple[Person, ...]] = {}
        with explained("a temporary file"):
            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - an export may outlive the session
        weakref.finalize(self, self._file.close)

    def add(self, result: FrameResult) -> None:
        time = result.frame.time
        if result.fresh and not (self._times and time <= self._times[-1]):
            # Only this object can reach the file, so what it unpickles is what it pickled.
            record = memoryview(zlib.compress(pickle.dumps(result.people), 1))
            with self._lock, explained("a temporary file"):
                self._file.seek(self._offsets[-1])
                while record:
                    record = record[self._file.write(record) :]
                self._offsets.append(self._file.tell())
                self._times.append(time)
        self.until = time

    def at(self, time: float) -> tuple[tuple[Person, ...], bool]:
        """The last measurement at or before `time`, and whether it was made at that very time."""
        index = bisect_right(self._times, time) - 1
        if index < 0 or time > self.until:
            return (), False
        return self._read(index), self._times[index] == time

    def between(self, start: float, end: float) -> list[tuple[float, tuple[Person, ...]]]:
        """Every measurement from one time to another, with its time."""
        indices = range(bisect_left(self._times, start), bisect_right(self._times, end))
        return [(self._times[index], self._read(index)) for index in indices]

    def smooth_at(self, time: float) -> tuple[Person, ...]:
        """With skeletons part of the way to the next measurement, so that they move with every frame."""
        people, exact = self.at(time)
        following = bisect_right(self._times, time)
        if exact or not people or following == len(self._times):
            return people
        before, after = self._times[following - 1], self._times[following]
        if after - before > _LONGEST_BLEND:
            return people
        later = {person.id: person for person in self._read(following)}
        return tuple(_blend(each, later.get(each.id, each), (time - before) / (after - before)) for each in people)

    def _read(self, index: int) -> tuple[Person, ...]:
        with self._lock:
            if index not in self._cache:
                self._file.seek(self._offsets[index])
                record = self._file.read(self._offsets[index + 1] - self._offsets[index])
                self._cache = {near: people for near, people in self._cache.items() if abs(near - index) == 1}
                self._cache[index] = pickle.loads(zlib.decompress(record))
            return self._cache[index]


class SavedPersonStore(PersonStore):
    """The same, from the poses that an earlier analysis saved. They have no silhouettes or motion maps."""

    def __init__(self, tracks: PoseTracks) -> None:
        self.until = float(tracks.arrays["frame_time"].max(initial=-1.0))
        self._times, self._tracks = array("d", tracks.arrays["time"].tobytes()), tracks

    def _read(self, index: int) -> tuple[Person, ...]:
        return self._tracks.people(index)


def _blend(one: Person, other: Person, share: float) -> Person:
    def between(first: Pose | None, second: Pose | None) -> Pose | None:
        if not first or not second:
            return first
        step = np.where(second.visible[:, None], second.points - first.points, 0)
        return Pose(np.asarray(first.points + share * step, np.float32), first.visible)

    box = Box(*(a + share * (b - a) for a, b in zip(one.box, other.box, strict=True)))
    return replace(
        one, box=box, pose=between(one.pose, other.pose), depth_pose=between(one.depth_pose, other.depth_pose)
    )
