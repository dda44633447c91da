"""A recording that plays over and over as a camera, to rehearse an installation."""

from contextlib import ExitStack, closing
from dataclasses import replace
from threading import Event
from typing import Self

from actspot.core.errors import ActspotError
from actspot.core.options import SourceOptions
from actspot.core.records import Frame
from actspot.sources.base import SourceInfo
from actspot.sources.cameras.device import Device
from actspot.sources.opening import open_source
from actspot.sources.paced import PacedSource
from actspot.sources.registry import LOOP, display_name, is_camera


class LoopedRecording(Device):
    """A recording at its own speed, with no end."""

    silence_remedy = "choose another recording"

    def __init__(self, spec: str, options: SourceOptions = SourceOptions()) -> None:
        super().__init__(display_name(spec))
        self._recording = spec.removeprefix(LOOP)
        self._options = replace(options, mirrored=False, rotate=0, speed=1.0)  # these apply to the camera as a whole
        self._handles = ExitStack()
        if not self._recording or is_camera(self._recording):
            raise ActspotError(f"{self.name}: name a recording to loop, such as {LOOP}take.mkv.")

    @classmethod
    def create(cls, spec: str, options: SourceOptions) -> Self:
        return cls(spec, options)

    def connect(self) -> SourceInfo:
        source = self._handles.enter_context(PacedSource(open_source(self._recording, self._options), loop=True))
        self._frames = self._handles.enter_context(closing(source.frames_until(Event())))
        return replace(source.info, name=self.name)

    def read(self) -> Frame | None:
        if frame := next(self._frames, None):
            return frame
        raise ActspotError(f"{self._recording} holds no pictures: {self.silence_remedy}.")

    def disconnect(self) -> None:
        self._handles.close()
