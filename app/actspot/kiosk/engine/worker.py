"""The worker's process: from a source to views."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from actspot.core.compiling import COMPILING, compiling
from actspot.core.errors import ActspotError
from actspot.core.options import PipelineOptions
from actspot.core.records import Frame, FrameResult, Person
from actspot.kiosk.engine.child_process import LOAD_TIMEOUT, ParentConnection
from actspot.kiosk.engine.config import KioskConfig
from actspot.kiosk.engine.counts import DailyCounts
from actspot.kiosk.engine.presenter import KioskPresenter
from actspot.kiosk.engine.view import KioskView, WorkerInstruction
from actspot.kiosk.engine.visitors import SimulatedVisitors
from actspot.model.file import load_model
from actspot.model.kinds import Model
from actspot.pipeline.loop import Pipeline
from actspot.sources.base import Source
from actspot.sources.cameras.discovery import find_cameras
from actspot.sources.opening import open_source
from actspot.sources.paced import PacedSource
from actspot.sources.registry import is_camera
from actspot.tracking.pose.backend import pose_backend

_HEARTBEAT = 0.25  # seconds
_RETRY = 0.5  # seconds between tries at a missing camera
_SEARCH = 3.0  # seconds between searches for a camera, while the demo stands in for one
_STUCK = 12.0  # seconds after which a camera that is there, but does not start, needs a fresh process
_LONGEST_PREPARATION = 5 * LOAD_TIMEOUT  # it may have to fetch the pose weights

log = logging.getLogger("actspot")


@dataclass(frozen=True)
class KioskSource:
    """An open source."""

    source: Source
    stand_in: Literal["demo", "recording"] | None = None
    watch: Callable[[KioskView], None] = lambda _: None  # simulated people look at the screen


def open_kiosk_source(config: KioskConfig) -> KioskSource:
    if config.source in ("", "demo"):
        visitors = SimulatedVisitors(config.actions)
        return KioskSource(PacedSource(visitors), "demo", visitors.watch)
    source = open_source(config.source, config.source_options)
    return KioskSource(source) if source.info.live else KioskSource(PacedSource(source, loop=True), "recording")


def _for_triggers(result: FrameResult) -> FrameResult:
    """Light enough to send to another process."""
    # After an unplugging the trackers still wait for whoever was there, so people enter only when they are seen.
    messages = tuple(message for message in result.messages if message.kind != "entered")
    people = tuple(_without_images(person) for person in result.people)
    return FrameResult(Frame(result.frame.time, captured_at=result.frame.captured_at), people, messages, result.fresh)


def _without_images(person: Person) -> Person:
    return replace(
        person,
        silhouette=None if person.pose else person.silhouette,
        edmm=None,
        body=person.body and replace(person.body, grid=None),
    )


class KioskWorker:
    """Opens the source, runs the pipeline and the game, and sends each view to the screen's process."""

    def __init__(
        self, parent: ParentConnection, config: KioskConfig, folder: Path, opener: Callable[[KioskConfig], KioskSource]
    ) -> None:
        self._parent, self._config, self._folder, self._opener = parent, config, folder, opener
        self._opened: KioskSource | None = None
        self._interrupt = threading.Event()
        self._busy_view: tuple[KioskView, float] | None = None  # what to show in place of images, and until when

    def run(self) -> None:
        """Loads what is slow to load, and then waits to be given a source."""
        parent = self._parent
        _warm_up(self._report_compiling)
        if not parent.instructed.is_set() and self._config.source != "demo":
            pose_backend().preload()
        parent.instructed.wait()
        if parent.stopping.is_set():
            return
        self._config = replace(self._config, source=self._instruction.source)
        threading.Thread(target=self._heartbeat, name="actspot-heartbeat", daemon=True).start()
        model = load_model(self._config.recognition.model)
        while not parent.stopping.is_set() and (opened := self._open()):
            counts = DailyCounts(None if opened.stand_in else self._folder / "counts")
            with opened.source:
                self._show(opened, model, counts)

    @property
    def _instruction(self) -> WorkerInstruction:
        assert isinstance(self._parent.instruction, WorkerInstruction)
        return self._parent.instruction

    def _report_compiling(self) -> None:
        if compiling() and self._parent.instructed.is_set():  # a spare is not listened to
            self._parent.send(KioskView("starting", reason=COMPILING))

    def _open(self) -> KioskSource | None:
        waiting = KioskView("starting")
        while not self._parent.stopping.is_set():
            began = time.monotonic()
            try:
                with self._busy(waiting, LOAD_TIMEOUT):
                    self._find_camera()
                    return self._opener(self._config)
            except ActspotError as error:
                if not is_camera(self._config.source):
                    raise
                if waiting.reason != str(error):
                    log.warning("Waiting for the camera. %s", error)
                waiting = KioskView("waiting", reason=str(error))
                self._parent.send(waiting)
                if time.monotonic() - began > _STUCK:
                    break
                self._parent.stopping.wait(_RETRY)
        return None

    def _find_camera(self) -> bool:
        """The first that turns up is this kiosk's camera from then on, even for the workers that follow."""
        if self._config.source or not (cameras := find_cameras()):
            return False
        log.info("Using %s (%s).", cameras[0].spec, cameras[0].name)
        self._config = replace(self._config, source=cameras[0].spec)
        self._parent.send(cameras[0].spec)
        return True

    def _camera_is_listed(self) -> bool:
        which = self._config.source.partition(",")[0]
        return any(which in (camera.spec, camera.spec.partition(":")[0]) for camera in find_cameras())

    def _show(self, opened: KioskSource, model: Model, counts: DailyCounts) -> None:
        """Until the demo gives way to a camera, or the kiosk stops. After an unplugging, the game starts afresh."""
        config, source = self._config, opened.source
        if config.recognition.max_distance and not source.info.depth:
            raise ActspotError(
                f"recognition.max_distance: it needs depth, and {source.info.name} has none. Use a zone."
            )
        self._opened = opened
        with self._busy(KioskView("starting"), _LONGEST_PREPARATION):
            pipeline = Pipeline(source.info, model, config.recognition)
        with pipeline:  # it outlives unpluggings, since MediaPipe does not give all its memory back
            while True:
                self._interrupt.clear()
                if config is not self._config or self._parent.stopping.is_set():
                    break
                presenter = KioskPresenter(config, source.info, counts)
                for result in pipeline.run(source, self._interrupt):
                    if source.connected and (result.fresh or result.messages):
                        self._parent.send(_for_triggers(result))  # before the view, which takes a while to make
                    view = replace(presenter.update(result, self._instruction.control), stand_in=opened.stand_in)
                    opened.watch(view)
                    if source.connected:
                        self._parent.send(view)
                if not self._interrupt.is_set():
                    raise ActspotError(f"{source.info.name} holds no pictures. Choose another source.")
                while not source.connected and not self._parent.stopping.wait(0.05):
                    pass
        self._opened = None

    @contextmanager
    def _busy(self, view: KioskView, seconds: float) -> Iterator[None]:
        self._busy_view = view, time.monotonic() + seconds
        self._parent.send(view)
        try:
            yield
        finally:
            self._busy_view = None

    def _heartbeat(self) -> None:
        """Beats only while there is a good reason for no images. Any other silence gets this process replaced."""
        searched = fine = time.monotonic()
        while not self._parent.stopping.wait(_HEARTBEAT):
            now, opened, busy = time.monotonic(), self._opened, self._busy_view
            unplugged = opened is not None and not opened.source.connected
            if unplugged:
                self._interrupt.set()
                self._parent.send(KioskView("waiting"))
            elif busy and now < busy[1]:
                self._parent.send(busy[0])
            elif compiling():
                self._parent.send(None)
            if opened and now - searched > _SEARCH:
                searched = now
                if self._find_camera():
                    self._interrupt.set()
                if not (unplugged and self._camera_is_listed()):
                    fine = now
                elif now - fine > _STUCK:
                    log.warning("The camera is plugged in, but gives no pictures.")
                    return
        self._interrupt.set()


def _warm_up(progress: Callable[[], None]) -> None:
    """Compiles or loads the kernels now, and not while the first visitor waits."""
    model = load_model()
    visitors = SimulatedVisitors({action.name: action for action in model.actions}, pause=0)
    with Pipeline(visitors.info, model, PipelineOptions()) as pipeline:
        for _, frame in zip(range(30), visitors.frames(), strict=False):
            progress()
            pipeline.process(frame)
