"""A keypoint file as a source: known poses, in front of a blank image."""

from collections.abc import Generator, Iterator
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np

from actspot.core.options import SourceOptions
from actspot.core.records import Frame, Landmarks
from actspot.sources.base import SourceInfo, StreamInfo
from actspot.sources.files import SEEK_TOLERANCE, FileSource
from actspot.sources.keypoints.arrays import read_keypoint_arrays

_BACKGROUND = 32  # grey


class KeypointSource(FileSource):
    """Its frames carry `keypoints`. Their colour image is only something for the app and videos to draw on."""

    def __init__(self, path: Path, name: str, options: SourceOptions) -> None:
        super().__init__(path, name)
        self._arrays = read_keypoint_arrays(path, name, options)
        times = self._arrays.times
        steps = np.diff(np.unique(times))
        period = float(steps[steps < 3 * np.median(steps)].mean()) if len(steps) else 1 / 30  # less any gaps
        stream = StreamInfo(*self._arrays.size, 1 / period, len(times))
        self.info = SourceInfo(name, "keypoints", False, float(times[-1]) + period, None, stream, has_keypoints=True)

    @classmethod
    def open(cls, path: Path, name: str, options: SourceOptions) -> Self:
        return cls(path, name, options)

    def count_frames(self) -> dict[str, int]:
        return {"color": len(self._arrays.times)}

    def frames(self, start: float = 0.0) -> Iterator[Frame]:
        return self._read(start)  # times and sizes were checked as the file was read

    def _read(self, start: float) -> Generator[Frame, None, None]:
        arrays, first = self._arrays, int(np.searchsorted(self._arrays.times, start - SEEK_TOLERANCE))
        blank = partial(np.full, (*arrays.size[::-1], 3), _BACKGROUND, np.uint8)
        for row in range(first, len(arrays.times)):
            keypoints = {
                person: Landmarks(arrays.pixels[row, slot], arrays.visible[row, slot])
                for slot, person in enumerate(arrays.people[row].tolist())
                if person
            }
            yield Frame(arrays.times.item(row), load_color=blank, keypoints=keypoints)
