"""Everyone's poses as a keypoint file, which can be opened again as a source."""

from array import array
from collections.abc import Callable
from pathlib import Path

import numpy as np

from actspot.core.errors import ActspotError
from actspot.core.records import FrameResult
from actspot.core.skeleton import JOINT_COUNT
from actspot.events.frame_file import FrameFile
from actspot.sources.base import SourceInfo


def check_keypoint_target(path: Path) -> None:
    if path.suffix.lower() != ".npz":
        raise ActspotError(f"A keypoint file's name ends in .npz, and {path} does not. Choose another.")


class KeypointFile(FrameFile):
    """A frame for each measurement. Joints are in image heights if the source has colour, and else in metres."""

    def __init__(self, path: Path, info: SourceInfo, complete: Callable[[], bool] = lambda: True) -> None:
        super().__init__(path, complete)
        self._color = info.color
        self._times = array("d")
        self._slots: dict[int, int] = {}  # of those in view, by id
        # Packed, with an item for each person in each frame: the frame, the slot and the id; the joints; their flags.
        self._index, self._joints, self._visible = array("q"), bytearray(), bytearray()

    def _open(self, draft: Path) -> None:
        self._file = draft.open("wb")

    def _write(self, result: FrameResult) -> None:
        if not result.fresh:
            return
        poses = {p.id: pose for p in result.people if p.body and (pose := p.body.pose if self._color else p.body.depth)}
        self._slots = {id: slot for id, slot in self._slots.items() if id in poses}
        for id, (joints, visible) in poses.items():
            slot = self._slots.setdefault(id, min(set(range(len(poses) + 1)) - set(self._slots.values())))
            self._index.extend((len(self._times), slot, id))
            self._joints += joints.astype(np.float32).tobytes()
            self._visible += visible.tobytes()
        self._times.append(result.frame.time)

    def _close(self) -> None:
        rows, slots, ids = np.array(self._index, np.int64).reshape(-1, 3).T
        person = np.zeros((len(self._times), slots.max(initial=0) + 1), np.int32)
        joints = np.full((*person.shape, JOINT_COUNT, 3), np.nan, np.float32)
        visible = np.zeros(joints.shape[:3], np.bool_)
        person[rows, slots] = ids
        joints[rows, slots] = np.frombuffer(self._joints, np.float32).reshape(-1, JOINT_COUNT, 3)
        visible[rows, slots] = np.frombuffer(self._visible, np.bool_).reshape(-1, JOINT_COUNT)
        arrays = {"time": np.array(self._times), "joints": joints, "visible": visible, "person": person}
        if color := self._color:
            arrays["joints"] = joints[..., :2] * np.array([1, -1], np.float32) / color.height
            arrays["size"] = np.array([color.width, color.height])
        if ids.max(initial=0) <= 1:  # one performer gets the simple form
            del arrays["person"]
            arrays |= {name: arrays[name][:, 0] for name in ("joints", "visible")}
        with self._file:
            np.savez_compressed(self._file, allow_pickle=False, **arrays)
