"""Loads what was saved beside a recording, and saves each correction as it is made."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from actspot.core.errors import ActspotError
from actspot.desktop.presenters.session import Services, SourceRequest
from actspot.kinematics.tracks import PoseTracks
from actspot.sources.registry import DEMO, is_camera
from actspot.study.analysis import with_source_options
from actspot.study.corrections import Corrections
from actspot.study.event_store import EventStore
from actspot.study.review import RecordingReview, ReviewFile, ReviewSummary, recording_size

_REMEDY = "Export the events to keep them (Ctrl+S), or copy the recording to a folder where you can write."


@dataclass(frozen=True)
class SavedWork:
    """What is known about a recording before it is opened."""

    review: RecordingReview = field(default_factory=RecordingReview)
    tracks: PoseTracks | None = None  # present if the review's analysis is whole, and need not be made again
    file: ReviewFile | None = None  # None where nothing can be saved
    exists: bool = False
    problem: str = ""


def load_saved_work(request: SourceRequest) -> SavedWork:
    options = request.options if request.exact else request.options.if_given()
    if request.spec == DEMO or is_camera(request.spec):
        return SavedWork(with_source_options(None, options))
    file = ReviewFile(Path(request.spec).absolute())
    try:
        stored = file.read()
    except ActspotError as error:
        return SavedWork(with_source_options(None, options), problem=f"{error} Until then, corrections are not saved.")
    review, size = with_source_options(stored, options), recording_size(file.recording)
    tracks = file.read_tracks() if review.analysis else None
    changed = f"{file.recording.name} is not the file that was reviewed under this name. Check the corrections."
    problem = changed if stored and stored.size != size and stored.corrections != Corrections() else ""
    return SavedWork(replace(review if tracks else review.outdated(), size=size), tracks, file, bool(stored), problem)


class ReviewSaver:
    """Writes one open recording's review in the background. Outside a study, nothing is written until a correction."""

    def __init__(self, saved: SavedWork, services: Services) -> None:
        self.file = saved.file
        self.working = saved.file is not None
        self.keeps_analysis = saved.exists
        self.keep_earlier = False  # set it before a change that replaces the user's earlier work
        self.saved: Callable[[Path, ReviewSummary], object] = lambda recording, summary: None
        self._services = services
        self._corrections, self._disabled = saved.review.corrections, saved.review.disabled
        self._tracks = self._written_tracks = saved.tracks
        self._latest: RecordingReview | None = None

    def save_changes(
        self, store: EventStore, review: RecordingReview, tracks: PoseTracks | None, retry: bool = False
    ) -> None:
        """`tracks` are those of a finished analysis. One that is under way is saved only along with a correction."""
        corrected = store.corrections is not self._corrections or (retry and store.unsaved and not self.working)
        analysed = tracks and self.keeps_analysis and (tracks is not self._tracks or store.disabled != self._disabled)
        if not self.file or not (corrected or analysed):
            return
        self._corrections, self._disabled, self._tracks = store.corrections, store.disabled, tracks
        self._latest, self.keeps_analysis = store.snapshot(review), True
        write = partial(self._write, self.file, self._latest, tracks)
        self._services.tasks.write(write, partial(self._written, store, store.corrections), self._failed)

    def _write(self, file: ReviewFile, review: RecordingReview, tracks: PoseTracks | None) -> ReviewSummary | None:
        if review is not self._latest:  # a later one is waiting
            return None
        if tracks and tracks is not self._written_tracks:
            file.write_tracks(tracks)
            self._written_tracks = tracks
        file.write(review, self.keep_earlier and review.corrections.imported)
        self.keep_earlier &= not review.corrections.imported
        return file.summary()

    def _written(self, store: EventStore, corrections: Corrections, summary: ReviewSummary | None) -> None:
        if summary and self.file:
            self.working = True
            store.mark_saved(corrections)
            self.saved(self.file.recording, summary)

    def _failed(self, reason: str) -> None:
        if self.working:
            self._services.notices.error(f"Corrections are not being saved. {reason.split('. Choose')[0]}. {_REMEDY}")
        self.working = False
