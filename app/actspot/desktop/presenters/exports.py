"""Writing a session's results to a file, in the background."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from actspot.core.errors import ActspotError
from actspot.core.records import Event, FrameResult
from actspot.core.safe_files import check_distinct, check_writable, write_output
from actspot.desktop.presenters.file_session import FileAnalysis, FileSession
from actspot.desktop.presenters.session import Services, Session
from actspot.desktop.presenters.wording import format_time
from actspot.events.files import write_events
from actspot.events.frame_file import FrameFile
from actspot.events.frame_table import FrameTable
from actspot.events.summary import write_summary
from actspot.render import VideoStyle
from actspot.study import tables
from actspot.study.analysis import AnalysedRecording
from actspot.study.corrections import Corrections
from actspot.study.event_store import LABEL_HOLD, with_event_labels
from actspot.study.identities import Identities


@dataclass(frozen=True)
class ExportKind:
    """One entry of the Export menu."""

    title: str
    label: str  # for the suggested file name
    formats: dict[str, str]  # by suffix, the usual one first
    needs_file: bool = False  # and is not for a camera
    style: VideoStyle | None = None  # of a video


TABLE_FORMATS = {".csv": "Spreadsheet", ".jsonl": "JSON Lines"}
_VIDEO = {".mp4": "H.264 video"}
EVENTS = ExportKind("Events", "events", TABLE_FORMATS | {".eaf": "ELAN", ".srt": "Subtitles"})
VIDEO = ExportKind("Annotated video", "annotated", _VIDEO, needs_file=True, style="picture")
BLURRED = ExportKind("Video with faces blurred", "blurred", _VIDEO, needs_file=True, style="blurred")
FIGURES = ExportKind("Video of figures only", "figures", _VIDEO, needs_file=True, style="figures")
FRAMES = ExportKind("Poses and scores per frame", "frames", TABLE_FORMATS, needs_file=True)
SUMMARY = ExportKind("Summary", "summary", TABLE_FORMATS)
REPETITIONS = ExportKind("Repetitions", "repetitions", TABLE_FORMATS, needs_file=True)
ANGLES = ExportKind("Joint angles", "angles", TABLE_FORMATS, needs_file=True)
KINDS = (EVENTS, SUMMARY, REPETITIONS, ANGLES, FRAMES, VIDEO, BLURRED, FIGURES)


class _Cancelled(Exception):
    pass


class ExportJob:
    """Writes one export in the background.

    Waits for a file's analysis to end, unless `then` is itself waiting to be called once the file is written.
    """

    def __init__(
        self,
        kind: ExportKind,
        path: Path,
        session: Session,
        services: Services,
        then: Callable[[], object] | None = None,
        joint: str | None = None,
    ) -> None:
        self.path = path
        self.progress = 0.0
        self.active = self.waiting = True
        self._kind, self._session, self._services, self._then = kind, session, services, then
        self._joint, self._checked = joint, False
        self._cancel = threading.Event()
        services.tasks.enqueue(self._check, self._on_checked, self._fail)

    def poll(self) -> None:
        session = self._session
        behind = isinstance(session, FileSession) and session.analysing and not self._then
        if not (self.active and self.waiting and self._checked) or behind:
            return
        self.waiting = False
        seconds, events = session.analysed, session.event_store.for_export(session.analysed)
        write: Callable[[], None]
        if isinstance(session, FileSession) and self._kind in (REPETITIONS, ANGLES):
            write = partial(self._write_measurements, session.analysed_recording())
        elif isinstance(session, FileSession) and self._kind.needs_file:
            write = partial(self._write_frames, session, session.analysis, events, session.event_store.identities)
        elif self._kind is SUMMARY:
            write = partial(write_summary, self.path, {session.info.name: (seconds, events)})
        else:
            write = partial(write_events, self.path, events, source=session.info.name)
        done = partial(self._finish, session.event_store.corrections, seconds)
        self._services.tasks.start("export", write, done, self._fail)

    def cancel(self) -> None:
        self.active = False
        self._cancel.set()

    def _check(self) -> None:
        if self.path.suffix.lower() not in self._kind.formats:
            raise ActspotError(f"Cannot export to {self.path}. End its name in {' or '.join(self._kind.formats)}.")
        check_distinct([self.path], [Path(self._session.request.spec)])
        check_writable(self.path)

    def _on_checked(self, _: None) -> None:
        self._checked = True
        self.poll()

    def _write_measurements(self, analysed: AnalysedRecording | None) -> None:
        if not analysed:
            raise ActspotError("There is nothing to measure, because the analysis did not finish.")
        source, names = self._session.info.name, analysed.review.corrections.identities.names
        if self._kind is REPETITIONS:
            rows = [tables.repetition_row(each, source) for each in analysed.repetitions(self._joint)]
        else:
            people = analysed.review.people
            rows = [row for p in people for row in tables.angle_rows(source, analysed.angles(p), names.get(p, ""))]
        columns = tables.REPETITION_COLUMNS if self._kind is REPETITIONS else tables.ANGLE_COLUMNS
        write_output(self.path, tables.encode_table(self.path, columns, rows))

    def _write_frames(
        self, session: FileSession, analysis: FileAnalysis, events: Sequence[Event], identities: Identities
    ) -> None:
        store, actions = analysis.people, analysis.actions
        style = self._kind.style
        file: FrameFile = (
            self._services.open_video(self.path, session.info, style)
            if style
            else FrameTable(self.path, session.info, actions)
        )
        try:
            with session.reopen() as source, file:
                for frame in source:
                    if self._cancel.is_set():
                        raise _Cancelled  # through the file's block, which then leaves nothing behind
                    if frame.time > store.until:
                        break
                    people, fresh = store.at(frame.time)
                    known = (identities.identify(person, frame.time) for person in people)
                    # An ignored person's head must be blurred too.
                    kept = (person for person in known if style == "blurred" or person.id not in identities.ignored)
                    people = with_event_labels(kept, events, frame.time, hold=LABEL_HOLD if style else 0)
                    file.write(FrameResult(frame, people, (), fresh))
                    self.progress = frame.time / (session.info.duration or 1)
        except _Cancelled:
            pass

    def _finish(self, corrections: Corrections, seconds: float, _: None) -> None:
        if not self.active:
            return
        self.active = False
        # Subtitles cannot be read back, so they are no place of safety for corrections.
        if self._kind is EVENTS and self.path.suffix.lower() != ".srt":
            self._session.event_store.mark_saved(corrections)
        partly = seconds < (self._session.info.duration or 0)
        self._services.notices.info(f"Exported {f'the first {format_time(seconds)} ' * partly}to {self.path}.")
        if self._then:
            self._then()

    def _fail(self, reason: str) -> None:
        self.active = False
        self._services.notices.error(reason)
