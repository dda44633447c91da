"""An open camera."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import inf
from pathlib import Path

from actspot.core.records import Frame, FrameResult, Person
from actspot.desktop.presenters.latest_frame import LatestFrameSource
from actspot.desktop.presenters.pipeline_thread import PipelineSetup, PipelineThread
from actspot.desktop.presenters.recording import CameraRecording
from actspot.desktop.presenters.session import Services, Session, SourceRequest
from actspot.sources.base import Source
from actspot.sources.capture import capture
from actspot.sources.tap import TappedSource
from actspot.triggers.sequencer import MessageSequencer


class CameraSession(Session):
    """An open camera, whose newest frame is shown, recognised and perhaps recorded."""

    def __init__(self, request: SourceRequest, source: Source, services: Services, view: str) -> None:
        super().__init__(request, source.info, services, view)
        self.captured_at: float | None = None  # of the frame in which people were last measured
        self.stopped = False
        self.listener: Callable[[FrameResult], None] | None = None  # gets each measurement during a teaching take
        self._source = source
        self._latest_frame = LatestFrameSource(source.info)
        self._people: tuple[Person, ...] | None = None
        self._recording: CameraRecording | None = None
        self._sequencer = MessageSequencer()  # a change of model starts another pipeline, which counts from 1
        self._take_ended = -inf
        self._cancel = threading.Event()
        self.thread = services.tasks.start("live", self._capture, lambda _: self.close(), self._fail)

    @property
    def connected(self) -> bool:
        return self._source.connected

    @property
    def position(self) -> float:
        return self.images.time if self.images else 0.0

    @property
    def analysed(self) -> float:
        return self.position

    @property
    def recording(self) -> CameraRecording | None:
        return self._recording if self._recording and self._recording.active else None

    def people_at(self, time: float) -> tuple[Person, ...] | None:
        ready = self.recognition and self.recognition.running and not self.recognition.activity
        return self._people if ready and self.connected else None

    def _recognise(self, setup: PipelineSetup) -> None:
        if self.stopped:
            return
        if before := self.recognition:
            if before.running and before.setup.model is setup.model:
                before.setup = setup
                return
            before.cancel()
        on_result = partial(self._on_result, setup.model.action_names, object())
        self.recognition = PipelineThread(
            self._services.tasks, setup, lambda: self._latest_frame, on_result, self._recognition_failed
        )

    def start_recording(self, folder: Path) -> None:
        if not self.recording and not self.stopped:
            self._recording = CameraRecording(folder, self.info, self._services)

    def stop_recording(self) -> None:
        if self._recording:
            self._recording.stop()

    def close(self) -> None:
        super().close()
        self.stopped = True
        self.stop_recording()
        self._cancel.set()

    def _capture(self) -> None:
        with TappedSource(self._source, self._record) as source:
            for frame in capture(source, self._cancel):
                images = self._preview_decoder.decode(frame)
                self._latest_frame.offer(frame)  # only now, so that two threads do not decode the same image
                self._publish(images)

    def _record(self, frame: Frame) -> None:
        if self._recording:
            self._recording.write(frame)

    def _on_result(self, actions: list[str], run: object, result: FrameResult) -> None:
        """On the analysis thread."""
        result, listener = self._sequencer.push(result, run), self.listener
        if listener:
            self._take_ended = result.frame.time
            self._services.triggers.interrupt(self)
        else:  # a movement in the last take may be detected only after it
            later = tuple(
                m for m in result.messages if m.kind != "detected" or (m.event and m.event.start > self._take_ended)
            )
            self._services.triggers.publish(replace(result, messages=later), actions, self)
        if result.messages:
            self._services.tasks.post(partial(self.event_store.add_messages, result.messages))
        if result.fresh:
            self._people, self.captured_at = result.people, result.frame.captured_at
            if listener:
                listener(result)
            self._services.tasks.wake()

    def _recognition_failed(self, reason: str) -> None:
        super()._recognition_failed(reason)
        self.event_store.add_messages(self._sequencer.finish().messages)
        self._services.triggers.interrupt(self)

    def _fail(self, reason: str) -> None:
        self._services.notices.error(reason)
        self.close()
