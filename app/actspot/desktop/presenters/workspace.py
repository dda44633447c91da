"""The whole state of the app's window: the open source, the model, and the user's choices."""

import logging
import os
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from actspot.audio import AudioOutput
from actspot.core.actions import Action
from actspot.core.compiling import COMPILING, compiling
from actspot.core.options import PipelineOptions
from actspot.core.records import Box
from actspot.desktop.presenters.advice import AdviceFilter, advice_for
from actspot.desktop.presenters.background_tasks import BackgroundTasks
from actspot.desktop.presenters.camera_session import CameraSession
from actspot.desktop.presenters.exports import ExportJob, ExportKind
from actspot.desktop.presenters.file_session import FileSession
from actspot.desktop.presenters.live_triggers import LiveTriggers
from actspot.desktop.presenters.notices import NoticeList, NoticeLogHandler
from actspot.desktop.presenters.pipeline_thread import PipelineSetup
from actspot.desktop.presenters.preferences import MAX_RECENT, PreferencesFile
from actspot.desktop.presenters.review_saver import SavedWork
from actspot.desktop.presenters.scene import Scene, waiting_for
from actspot.desktop.presenters.session import Services, Session, SourceRequest, VideoOpener
from actspot.desktop.presenters.source_opener import SourceAccess, SourceOpener
from actspot.desktop.presenters.study_session import StudySession
from actspot.desktop.presenters.wording import source_title
from actspot.events.labels import Labels, read_labels
from actspot.model.file import load_model
from actspot.model.kinds import Model
from actspot.sources.base import Source
from actspot.sources.registry import is_camera, is_recording
from actspot.study.folder import Study

QUIT_SECONDS = 10.0

log = logging.getLogger("actspot")


@dataclass(frozen=True)
class LaunchOptions:
    """What the command line asked for. It holds for this run, and is not remembered."""

    preferences: Mapping[str, Any] = field(default_factory=dict)
    options: PipelineOptions = PipelineOptions()  # for what has no preference


class Workspace:
    """The whole state of the window.

    `wake` is called on any thread after a change; the owner then calls `update`. No method blocks but `quit`.
    """

    def __init__(
        self,
        wake: Callable[[], None],
        open_video: VideoOpener,
        launch: LaunchOptions | None = None,
        preferences_path: Path | None = None,
        source_access: SourceAccess | None = None,
    ) -> None:
        self.notices = NoticeList()
        self.tasks = BackgroundTasks(wake, self.notices.error)
        self._warnings = NoticeLogHandler(lambda text: self.tasks.post(partial(self.notices.info, text)))
        log.addHandler(self._warnings)
        self._launch = launch or LaunchOptions()
        self.options = self._launch.options  # what is not among the preferences, such as the zone
        self._file = PreferencesFile(preferences_path)
        self.preferences = replace(self._file.preferences, **self._launch.preferences)
        self.opener = SourceOpener(self.tasks, source_access or SourceAccess())
        self.triggers = LiveTriggers(self.tasks, self.notices.error)
        self.session: Session | None = None
        self.study: StudySession | None = None
        self.opening_study: SourceRequest | None = None
        self.is_teaching = False  # then the model is a draft, with which no study should be analysed
        self.audio = AudioOutput()
        self.model: Model | None = None
        self.actions: dict[str, Action] = {}
        self._services = Services(self.tasks, self.notices, self.triggers, open_video)
        self._export: ExportJob | None = None
        self._previous_file: Session | None = None  # a file that comes back if the next source will not open
        self._default_request: SourceRequest | None = None
        self._setup: PipelineSetup | None = None
        self._advice_filter = AdviceFilter()
        self._load_model(self.preferences.model)

    @property
    def file(self) -> FileSession | None:
        return self.session if isinstance(self.session, FileSession) else None

    @property
    def camera(self) -> CameraSession | None:
        return self.session if isinstance(self.session, CameraSession) else None

    @property
    def export(self) -> ExportJob | None:
        return self._export if self._export and self._export.active else None

    @property
    def idle(self) -> bool:
        return not (self.session or self.opener.request or self._default_request)

    @property
    def unsaved(self) -> bool:
        """Whether there are corrections that cannot be saved beside their recording."""
        return bool(self.file and self.file.event_store.unsaved and not self.file.saver.working)

    def open(self, request: SourceRequest) -> None:
        """An empty spec opens a camera if there is one, else the demo. A folder opens as a study."""
        if _is_study(request.spec):
            self.close()
            self.opening_study = request
            work = partial(Study, Path(request.spec).absolute())
            self.tasks.start("study", work, partial(self._study_opened, request), self._study_not_opened)
            return
        self.opening_study = None
        if self.camera:
            self.close()
        elif file := self.file:
            file.suspend()
            self._previous_file, self.session = file, None
        self.cancel_export()
        self._default_request = None if request.spec else request
        if request.spec:
            self.opener.open(request, self._opened, self._not_opened)
        else:
            self.opener.find_cameras()

    def go_back(self) -> None:
        """From a recording to its study, and from there to the start view."""
        if self.idle:
            self.close_study()
        self.close()

    def close_study(self) -> None:
        if self.study:
            self.study.close()
        self.study = self.opening_study = None

    def finish_saving(self) -> None:
        """Waits until the corrections are on disk, or have failed to get there."""
        if file := self.file:
            file.save()
            self.tasks.wait_for_writes()
            self.tasks.deliver()

    def close(self) -> None:
        self.opener.cancel()
        self.cancel_export()
        for session in filter(None, (self.session, self._previous_file)):
            session.close()
            if session.info.live:
                self.opener.wait_for(session.thread)
        self.session = self._previous_file = self._default_request = None

    def change(self, **changes: Any) -> None:
        """Change preferences, and remember them."""
        before, self.preferences = self.preferences, replace(self.preferences, **changes)
        if self.preferences != before:
            self.tasks.enqueue(partial(self._file.save, changes))
            if self.session and "view" in changes:
                self.session.set_view(self.preferences.view)
            if self.file:
                self.file.player.loop = self.preferences.loop
            self._update_setup()

    def set_zone(self, zone: Box | None) -> None:
        self.options = replace(self.options, zone=zone)
        self._update_setup()

    def switch_actions(self, names: list[str], on: bool) -> None:
        disabled = set(self.preferences.disabled)
        self.change(disabled=tuple(sorted(disabled.difference(names) if on else disabled.union(names))))

    def choose_model(self, path: str) -> None:
        """An empty path is the built-in model. One that cannot be read changes nothing."""
        self._load_model(path, remember=True)

    def use_model(self, model: Model) -> None:
        """Without remembering it."""
        self.model, self.actions = model, {action.name: action for action in model.actions}
        self._update_setup()

    def can_export(self, kind: ExportKind) -> bool:
        return bool(self.file if kind.needs_file else self.session) and not self.export

    def start_export(self, kind: ExportKind, path: Path, then: Callable[[], object] | None = None) -> None:
        if self.session and self.can_export(kind):
            self._export = ExportJob(kind, path, self.session, self._services, then, self.preferences.joint or None)

    def cancel_export(self) -> None:
        if self._export:
            self._export.cancel()
        self._export = None

    def read_labels(self, path: Path, then: Callable[[Labels], object]) -> None:
        """Of the open recording, for `then` to import."""
        if file := self.file:
            self.tasks.start("import", partial(read_labels, path, file.info.name, self.actions), then)

    def update(self) -> None:
        self.tasks.deliver()
        if (request := self._default_request) and (cameras := self.opener.cameras) is not None:
            self.open(replace(request, spec=cameras[0].spec) if cameras else SourceRequest("demo"))
        session = self.session
        # Not before the first image, which loading the networks would hold up.
        if session and session.images and not session.setup and self._setup:
            session.recognise(self._setup)
        if file := self.file:
            file.update(self.preferences.sound)
        if self.study and self._setup:
            in_use = file.saver.file if file else None
            busy = bool(self.opener.request or (file and (file.analysing or not file.player.settled.is_set())))
            self.study.update(self._setup, in_use.recording if in_use else None, paused=busy or self.is_teaching)
        if self.export:
            self.export.poll()

    def scene(self) -> Scene:
        if not (session := self.session):
            request = self.opener.request
            opening = f"Opening {source_title(request.spec)}…" if request else "Looking for cameras…"
            return Scene(busy=COMPILING if compiling() else opening)
        camera, images = self.camera, session.images
        captured_at = camera.captured_at if camera else None
        people = session.people_at(images.time) if images else None
        disabled = self.preferences.disabled
        legs_matter = any(action.needs_legs and name not in disabled for name, action in self.actions.items())
        return Scene(
            session.info,
            session.streams,
            images,
            people or (),
            None if people is None else captured_at,
            self.actions,
            mirror=session.info.live and self.preferences.mirror_cameras,
            zone=self.options.zone,
            overlay=self.preferences.overlay,
            angles=self.file.angles_at(images.time) if self.file and images and self.preferences.show_angles else (),
            advice=self._advice_filter.update(
                None if people is None else advice_for(people, legs_matter), time.monotonic()
            ),
            busy=waiting_for(session, people is not None),
            recording=camera.recording.status() if camera and camera.recording else None,
        )

    def quit(self) -> None:
        """Waits until files are finished and threads have ended."""
        self.close()
        self.close_study()
        log.removeHandler(self._warnings)
        self.tasks.finish(QUIT_SECONDS)
        self.triggers.close()
        self.audio.close()

    def _opened(self, request: SourceRequest, source: Source, saved: SavedWork) -> None:
        self.close()
        if self.study and not self.study.name_of(Path(request.spec)):
            self.close_study()
        self._advice_filter = AdviceFilter()
        view = self.preferences.view
        if source.info.live:
            self.session = CameraSession(request, source, self._services, view)
            return
        reopen = partial(self.opener.source_access.open, request)
        self.session = file = FileSession(request, source, reopen, self._services, view, saved, self.audio)
        file.player.loop = self.preferences.loop
        if saved.problem:
            self.notices.error(saved.problem)
        if self.study:
            file.saver.keeps_analysis, file.saver.saved = self.study.writable, self.study.note_saved
        elif source.info.kind != "demo":
            self._remember(request.spec)

    def _remember(self, spec: str) -> None:
        path = str(Path(spec).absolute())
        self.change(recent=tuple(dict.fromkeys((path, *self.preferences.recent)))[:MAX_RECENT])

    def _study_opened(self, request: SourceRequest, study: Study) -> None:
        if request is self.opening_study:
            self.close_study()
            self.study = StudySession(study, request.options, self._services, self.opener.source_access)
            self._remember(request.spec)

    def _study_not_opened(self, reason: str) -> None:
        self.opening_study = None
        self.notices.error(reason)

    def _not_opened(self, reason: str) -> None:
        self.notices.error(reason)
        self.session, self._previous_file = self._previous_file, None
        if self.session and self._setup:
            self.session.recognise(self._setup)

    def _load_model(self, path: str, remember: bool = False) -> None:
        def loaded(model: Model) -> None:
            self.use_model(model)
            if remember:
                self.change(model=path)

        def failed(reason: str) -> None:
            if path and not self.model:  # the remembered one has gone
                self.preferences = replace(self.preferences, model="")
                self._load_model("")
                reason += " The built-in model is used."
            self.notices.error(reason)

        self.tasks.enqueue(partial(load_model, Path(path) if path else None), loaded, failed)

    def _update_setup(self) -> None:
        if not self.model:
            return
        options = self.preferences.applied_to(self.options, self.actions)
        if not self._setup or self._setup.model is not self.model or self._setup.options != options:
            self._setup = PipelineSetup(self.model, options)
            if self.session and self.session.setup:
                self.session.recognise(self._setup)


def _is_study(spec: str) -> bool:
    return spec not in ("", "demo") and not is_camera(spec) and os.path.isdir(spec) and not is_recording(Path(spec))  # noqa: PTH112 - never raises
