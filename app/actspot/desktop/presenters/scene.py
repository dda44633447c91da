"""Everything that is drawn in the video view at one moment."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from actspot.core.actions import Action
from actspot.core.compiling import COMPILING, compiling
from actspot.core.records import Box, Person
from actspot.desktop.presenters.advice import Advice
from actspot.desktop.presenters.camera_session import CameraSession
from actspot.desktop.presenters.file_session import FileSession
from actspot.desktop.presenters.pipeline_thread import STARTING
from actspot.desktop.presenters.preview import PreviewImages
from actspot.desktop.presenters.recording import RecordingStatus
from actspot.desktop.presenters.session import Session
from actspot.desktop.presenters.wording import format_time
from actspot.sources.base import SourceInfo

UNPLUGGED = "The camera is disconnected. Waiting for it…"


@dataclass(frozen=True, eq=False)
class Scene:
    """Everything that the video view draws at one moment."""

    info: SourceInfo | None = None
    streams: tuple[str, ...] = ()
    images: PreviewImages | None = None
    people: tuple[Person, ...] = ()
    captured_at: float | None = None  # of the live frame in which `people` were measured
    actions: Mapping[str, Action] = field(default_factory=dict)  # in the order of people's scores
    mirror: bool = False
    overlay: bool = True  # whether people are drawn
    angles: tuple[tuple[int, str, float], ...] = ()  # to show on the body: the person, the angle and its degrees
    zone: Box | None = None
    advice: Advice | None = None
    busy: str | None = None
    recording: RecordingStatus | None = None

    @property
    def simulated(self) -> bool:
        return bool(self.info and self.info.kind == "demo")

    def looks_like(self, other: "Scene") -> bool:
        return self._look() == other._look()

    def _look(self) -> tuple[object, ...]:
        people = [(p.id, p.name, p.box, p.action, p.other_actions, p.confidence, p.attended) for p in self.people]
        messages = self.advice, self.busy, self.recording
        view = self.streams, self.mirror, self.zone, self.overlay
        return self.images, self.captured_at, view, self.angles, people, messages


def waiting_for(session: Session, people_known: bool) -> str | None:
    if isinstance(session, CameraSession) and (session.stopped or not session.connected):
        return None if session.stopped else UNPLUGGED
    if compiling():
        return COMPILING
    if isinstance(session, FileSession) and session.restored:
        return None
    if activity := session.recognition.activity if session.recognition else STARTING:
        return activity
    if isinstance(session, FileSession) and session.analysing and not people_known:
        return f"Analysis has reached {format_time(session.analysed)}…"
    return None
