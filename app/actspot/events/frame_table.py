"""Poses and scores for analysis: a row for each person in each frame."""

from collections.abc import Callable, Sequence
from pathlib import Path

from actspot.core.records import Box, FrameResult, Person
from actspot.core.skeleton import JOINTS
from actspot.events.fields import rounded
from actspot.events.frame_file import FrameFile
from actspot.events.tables import TableFormat
from actspot.sources.base import SourceInfo

_PERSON_COLUMNS = ("person", "action", "distance", *Box._fields)
_POSE_COLUMNS = tuple(f"{joint}_{part}" for joint in JOINTS for part in ("x", "y", "visible"))
_SIZE_COLUMNS = ("image_width", "image_height")
_LAST_COLUMNS = (*_SIZE_COLUMNS, "other_actions", "person_name")  # so that the earlier columns keep their places


class FrameTable(FrameFile):
    """Writes each person's box, joints and scores in each frame."""

    def __init__(
        self,
        path: Path,
        info: SourceInfo,
        actions: Sequence[str],
        complete: Callable[[], bool] = lambda: True,
        durable: bool = False,
    ) -> None:
        """`actions` are the model's, in its order."""
        super().__init__(path, complete, durable)
        self._scores = [f"score_{action}" for action in actions]
        self._table = TableFormat(
            path,
            ("frame", "time", "measured", *_PERSON_COLUMNS, *_POSE_COLUMNS, *self._scores, *_LAST_COLUMNS, "posture"),
        )
        self._info = info
        self._frames = 0

    def _open(self, draft: Path) -> None:
        self._file = draft.open("wb")
        self._file.write(self._table.header())

    def _write(self, result: FrameResult) -> None:
        moment = {"frame": self._frames, "time": rounded(result.frame.time), "measured": int(result.fresh)}
        for person in result.people:
            self._file.write(self._table.row(moment | self._values(person)))
        self._frames += 1
        if self._durable:
            self._file.flush()

    def _close(self) -> None:
        self._file.close()

    def _values(self, person: Person) -> dict[str, object]:
        distance = None if person.distance is None else rounded(person.distance)
        about = (int(person.id), person.action, distance, *map(rounded, person.box))
        values: dict[str, object] = dict(zip(_PERSON_COLUMNS, about, strict=True))
        values |= {"other_actions": "|".join(person.other_actions) or None, "person_name": person.name or None}
        if pose := person.pose or person.depth_pose:
            joints = zip(pose.points.tolist(), pose.visible.tolist(), strict=True)
            cells = (cell for (x, y), visible in joints for cell in (round(x, 4), round(y, 4), int(visible)))
            values.update(zip(_POSE_COLUMNS, cells, strict=True))
        values.update(zip(self._scores, (round(score, 4) for score in person.scores.tolist()), strict=True))
        # The image that the joints are in. Without its size, their fractions give wrong angles.
        if image := (self._info.depth if pose and not person.pose else self._info.color) or self._info.depth:
            values.update(zip(_SIZE_COLUMNS, (image.width, image.height), strict=True))
        return values | {"posture": person.posture or "unknown"}
