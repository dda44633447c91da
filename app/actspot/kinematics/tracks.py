"""Everyone's joints over a whole recording, as arrays. No picture, silhouette or motion map is among them."""

import io
import zipfile
import zlib
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from actspot.core.records import Body, Box, FrameResult, Person, Pose
from actspot.core.skeleton import JOINT_COUNT, Y_UP
from actspot.sources.base import SourceInfo

FORMAT = 1


@dataclass(frozen=True, eq=False)
class PoseTracks:
    """The arrays of a keypoint file (time, joints, visible, person, size), and those that restore the rest of a Person.

    Per-person arrays are shaped (times, slots, ...), and `person` is 0 in an empty slot. `joints` are pixels of the
    colour image, or of the depth image if there is no colour. With depth, `space` holds the joints in metres.
    """

    arrays: Mapping[str, NDArray[Any]]

    @property
    def actions(self) -> tuple[str, ...]:
        """The names of the scores."""
        return tuple(self.arrays["actions"].tolist())

    def people(self, index: int) -> tuple[Person, ...]:
        """Everyone in view at the time with this index."""
        return tuple(self._person(index, int(slot)) for slot in np.flatnonzero(self.arrays["person"][index]))

    def encode(self) -> bytes:
        content = io.BytesIO()
        np.savez_compressed(content, allow_pickle=False, **self.arrays)
        return content.getvalue()

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """None if the file is missing, damaged or of another format: an analysis makes it again."""
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as content:
                return cls(dict(content)) if content["format"] == FORMAT else None
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error):
            return None

    def _person(self, index: int, slot: int) -> Person:
        def value(name: str) -> Any:
            return self.arrays[name][index, slot]

        in_color = bool(self.arrays["in_color"]) and value("visible").any()
        in_depth = "space" in self.arrays and value("space_visible").any()
        return Person(
            int(value("person")),
            Box(*value("box").tolist()),
            value("scores").astype(np.float32),
            pose=Pose((value("joints") / self.arrays["size"]).astype(np.float32), value("visible"))
            if in_color
            else None,
            depth_pose=Pose(value("depth_joints"), value("space_visible")) if in_depth else None,
            distance=float(value("distance")) or None,
            attended=bool(value("attended")),
            body=Body(
                (value("joints") @ Y_UP, value("visible")) if in_color else None,
                (value("space"), value("space_visible")) if in_depth else None,
            ),
        )


class TrackRecorder:
    """Gathers `PoseTracks` from a pipeline's results, at about 200 bytes a person and measurement (400 with depth)."""

    def __init__(self, info: SourceInfo, actions: Sequence[str]) -> None:
        stream = info.color or info.depth
        assert stream
        self.frame_times = array("d")  # of every frame so far, measured or not
        self._info, self._actions, self._size = info, actions, np.array([stream.width, stream.height])
        fields: list[Any] = [
            ("person", "i4"),
            ("joints", "f4", (JOINT_COUNT, 2)),
            ("visible", "?", JOINT_COUNT),
            ("box", "f4", 4),
            ("scores", "f2", (len(actions),)),
            ("distance", "f4"),
            ("attended", "?"),
        ]
        if info.depth:
            fields += [
                ("depth_joints", "f4", (JOINT_COUNT, 2)),
                ("space", "f4", (JOINT_COUNT, 3)),
                ("space_visible", "?", JOINT_COUNT),
            ]
        self._dtype = np.dtype(fields)
        self._rows, self._times, self._counts = bytearray(), array("d"), array("q")

    def add(self, result: FrameResult) -> None:
        time = result.frame.time
        if self.frame_times and time <= self.frame_times[-1]:  # a run's closing messages repeat a frame
            return
        self.frame_times.append(time)
        if not result.fresh:
            return
        rows = np.zeros(len(result.people), self._dtype)
        for row, person in zip(rows, result.people, strict=True):
            row["person"], row["box"], row["attended"] = person.id, person.box, person.attended
            row["scores"], row["distance"] = person.scores, person.distance or 0
            if pose := person.pose if self._info.color else person.depth_pose:
                row["joints"], row["visible"] = pose.points * self._size, pose.visible
            if person.depth_pose and person.body and person.body.depth:
                row["depth_joints"], (row["space"], row["space_visible"]) = person.depth_pose.points, person.body.depth
        self._rows += rows.tobytes()
        self._times.append(time)
        self._counts.append(len(rows))

    def tracks(self) -> PoseTracks:
        counts = np.array(self._counts)
        table = np.zeros((len(counts), counts.max(initial=1)), self._dtype)
        table[np.arange(table.shape[1]) < counts[:, None]] = np.frombuffer(bytes(self._rows), self._dtype)
        whole = {
            "format": FORMAT,
            "time": self._times,
            "frame_time": self.frame_times,
            "size": self._size,
            "in_color": bool(self._info.color),
            "actions": list(self._actions),
        }
        arrays = {name: np.ascontiguousarray(table[name]) for name in self._dtype.names or ()}
        return PoseTracks(arrays | {name: np.array(value) for name, value in whole.items()})
