"""What the app has in common for an open camera and an open file."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from actspot.core.options import SourceOptions
from actspot.core.records import Person
from actspot.desktop.presenters.background_tasks import BackgroundTasks
from actspot.desktop.presenters.live_triggers import LiveTriggers
from actspot.desktop.presenters.notices import NoticeList
from actspot.desktop.presenters.pipeline_thread import PipelineSetup, PipelineThread
from actspot.desktop.presenters.preview import PreviewDecoder, PreviewImages, shown_streams
from actspot.events.frame_file import FrameFile
from actspot.render import VideoStyle
from actspot.sources.base import SourceInfo
from actspot.study.event_store import EventStore

VideoOpener = Callable[[Path, SourceInfo, VideoStyle], FrameFile]  # handed in, because it draws its text with Qt


@dataclass(frozen=True)
class SourceRequest:
    """What to open, and how to read it."""

    spec: str
    options: SourceOptions = SourceOptions()
    exact: bool = False  # else default options give way to those that the recording was reviewed with


@dataclass(frozen=True)
class Services:
    """What the workspace shares with its sessions."""

    tasks: BackgroundTasks
    notices: NoticeList
    triggers: LiveTriggers
    open_video: VideoOpener


class Session(ABC):
    """An open source, with its images and its recognition.

    Images and recognition run apart, so that the image is there at once and never waits for the networks.
    """

    thread: threading.Thread  # owns the source, and has closed it when it ends

    def __init__(self, request: SourceRequest, info: SourceInfo, services: Services, view: str) -> None:
        self.request, self.info = request, info
        self.event_store = EventStore()
        self.images: PreviewImages | None = None
        self.setup: PipelineSetup | None = None  # the latest that `recognise` was given
        self.recognition: PipelineThread | None = None
        self._services = services
        self._preview_decoder = PreviewDecoder(shown_streams(info, view))

    @property
    def streams(self) -> tuple[str, ...]:
        return self._preview_decoder.streams

    @property
    @abstractmethod
    def position(self) -> float: ...

    @property
    @abstractmethod
    def analysed(self) -> float:
        """The time up to which events are known."""

    @abstractmethod
    def people_at(self, time: float) -> tuple[Person, ...] | None:
        """To draw on the images of this time. None while that is not known."""

    def recognise(self, setup: PipelineSetup) -> None:
        """Start recognition, or change it."""
        if setup.applicable_to(self.info) is not setup:
            self._services.notices.info("The greatest distance is not applied, because there is no depth to go by.")
        setup = setup.applicable_to(self.info)
        self._recognise(setup)
        self.setup = setup

    @abstractmethod
    def _recognise(self, setup: PipelineSetup) -> None: ...

    def set_view(self, view: str) -> None:
        self._preview_decoder.streams = shown_streams(self.info, view)

    def close(self) -> None:
        """Returns at once."""
        if self.recognition:
            self.recognition.cancel()

    def _publish(self, images: PreviewImages) -> None:
        """On the source's thread."""
        self.images = images
        self._services.tasks.wake()

    def _recognition_failed(self, reason: str) -> None:
        self._services.notices.error(f"Recognition has stopped. {reason}")
