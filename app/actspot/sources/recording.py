"""A recording as the pipeline reads it: in several passes at once, each of which wants only some of the images."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass

from actspot.core.options import SourceOptions
from actspot.core.records import Frame
from actspot.sources.files import FileSource, FrameSelection
from actspot.sources.orientation import Orientation


@dataclass(frozen=True)
class Recording:
    """A file, and the options that it was opened with. Together they decide every frame."""

    file: FileSource
    options: SourceOptions

    def frames(self, start: float, selection: FrameSelection) -> Generator[Frame, None, None]:
        """Any number of threads may each have a pass."""
        orientation = Orientation.of(self.options.rotate, self.options.mirrored)
        with closing(self.file.selected_frames(start, selection)) as frames:
            yield from map(orientation.frame, frames)
