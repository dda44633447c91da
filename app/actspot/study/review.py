"""All that is kept about one recording, and the two files that hold it."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from math import isfinite
from pathlib import Path
from typing import Any, Literal

from actspot.core.errors import ActspotError
from actspot.core.options import PipelineOptions, SourceOptions
from actspot.core.records import Event
from actspot.core.safe_files import POSES_FOLDER, explained, write_output, write_whole
from actspot.core.text import one_line
from actspot.events import review_format
from actspot.events.fields import event_fields, rounded
from actspot.kinematics.tracks import PoseTracks
from actspot.model.kinds import Model
from actspot.study.corrections import Corrections
from actspot.study.identities import Identities, Reassignment, Span

State = Literal["new", "analysed", "reviewed", "unreadable"]
_SETTINGS = ("people", "sensitivity", "zone", "max_distance", "nearest_only", "cooldown")


@dataclass(frozen=True)
class AnalysisRecord:
    """Says how a finished analysis was made."""

    model: str
    settings: Mapping[str, Any]
    cyclic: tuple[str, ...]  # the model's actions of which one event holds many repetitions

    @classmethod
    def of(cls, model: Model, options: PipelineOptions) -> "AnalysisRecord":
        settings = json.loads(json.dumps({name: getattr(options, name) for name in _SETTINGS}))  # as they read back
        return cls(model.name, settings, tuple(action.name for action in model.actions if action.cyclic))


@dataclass(frozen=True, eq=False)
class RecordingReview:
    """One recording's detected events, with the user's corrections."""

    size: int = 0  # of the recording in bytes, by which another file of the same name is noticed
    duration: float = 0.0
    source_options: SourceOptions = SourceOptions()
    analysis: AnalysisRecord | None = None  # None until one has finished
    detected: tuple[Event, ...] = ()  # their `person` is a track
    presence: Mapping[int, Span] = field(default_factory=dict)  # when each track entered and left
    disabled: frozenset[str] = frozenset()
    corrections: Corrections = field(default_factory=Corrections)

    @cached_property
    def events(self) -> list[Event]:
        return self.corrections.resolve(self.detected, self.disabled)[0]

    @property
    def people(self) -> list[int]:
        """All but those who are ignored."""
        identities = self.corrections.identities
        return sorted({*identities.presence(self.presence), *(e.person for e in self.events)} - identities.ignored)

    def outdated(self) -> "RecordingReview":
        """For a recording that is now read another way, or is another file. Only the corrections still hold."""
        return replace(self, analysis=None, detected=(), presence={})


@dataclass(frozen=True)
class ReviewSummary:
    """What a study's list shows of one recording."""

    state: State = "new"
    duration: float = 0.0
    counts: Mapping[str, int] = field(default_factory=dict)  # of each action, the most frequent first
    unchecked: int = 0  # events that are neither accepted nor the user's own
    people: tuple[str, ...] = ()
    problem: str = ""


class ReviewFile:
    """Reads and writes clip.mp4.review.json, and the poses in a hidden folder beside it. For one thread at a time."""

    def __init__(self, recording: Path) -> None:
        self.recording, self.path = recording, review_format.review_path(recording)
        self._poses = recording.parent / POSES_FOLDER / f"{recording.name}.npz"
        self._content: bytes | None = None  # as last read or written

    def read(self) -> RecordingReview | None:
        """None if there is no file."""
        with self._reading():
            if (document := self._document()) is None:
                return None
            review = _decode(document, str(self.recording))
        if review.size == recording_size(self.recording):
            return review
        return replace(review.outdated(), corrections=replace(review.corrections, reviewed=False))

    def summary(self) -> ReviewSummary:
        """Quicker than `read`, and never fails."""
        try:
            with self._reading():
                if (document := self._document()) is None or document["size"] != recording_size(self.recording):
                    return ReviewSummary()
                return ReviewSummary(
                    "reviewed" if document["reviewed"] else "analysed" if document["analysis"] else "new",
                    float(document["duration"]),
                    dict(Counter(str(event["action"]) for event in document["events"]).most_common()),
                    sum(event.get("status") == "detected" for event in document["events"]),
                    tuple(str(p["name"] or f"Person {p['person']}") for p in document["people"] if not p["ignored"]),
                )
        except ActspotError as error:
            return ReviewSummary("unreadable", problem=str(error))

    def write(self, review: RecordingReview, keep_earlier: bool = False) -> None:
        """What another program or window has written since is set aside, and not lost."""
        content = _encode(review, self.recording.name)
        with explained(self.path):
            on_disk = self.path.read_bytes() if self.path.exists() else None
        if content != on_disk:
            (write_whole if on_disk == self._content and not keep_earlier else write_output)(self.path, content)
        self._content = content

    def read_tracks(self) -> PoseTracks | None:
        return PoseTracks.read(self._poses)

    def write_tracks(self, tracks: PoseTracks) -> None:
        with explained(self._poses.parent):
            self._poses.parent.mkdir(exist_ok=True)
        write_whole(self._poses, tracks.encode())

    def _document(self) -> dict[str, Any] | None:
        try:
            self._content = self.path.read_bytes()
        except FileNotFoundError:
            return None
        return review_format.parse(self._content)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise ActspotError(f"Cannot read {self.path}: {error.strerror}.") from error
        except (KeyError, TypeError, AttributeError, OverflowError) as error:
            raise ActspotError(
                f"{self.path} has a missing or wrong entry ({error}). Repair it, or move it away."
            ) from error
        except ValueError as error:
            raise ActspotError(one_line(f"{self.path}: {error}")) from error


def recording_size(path: Path) -> int:
    """0 for a folder of pictures, whose own size differs between disks."""
    return path.stat().st_size if path.is_file() else 0


def _encode(review: RecordingReview, name: str) -> bytes:
    corrections, identities = review.corrections, review.corrections.identities
    shown, hidden = corrections.resolve(review.detected, review.disabled)
    own = {event.id for event in corrections.own}
    tracks = {event.id: event.person for event in review.detected if event.id not in own}

    def fields(event: Event, with_track: bool = True) -> dict[str, Any]:
        values = event_fields(event) | {"status": event.status}
        del values["source"]  # so that the folder can be moved
        return values | {"track": tracks[event.id]} if with_track and event.id in tracks else values

    people = {*identities.presence(review.presence), *identities.names, *identities.ignored, *(e.person for e in shown)}
    head = {
        "format": review_format.FORMAT,
        "recording": name,
        "size": review.size,
        "duration": rounded(review.duration),
        "source_options": asdict(review.source_options),
        "analysis": review.analysis and asdict(review.analysis),
        "reviewed": corrections.reviewed,
        "imported": corrections.imported,
        "disabled": sorted(review.disabled),
    }
    lists: dict[str, list[dict[str, Any]]] = {
        "people": [
            {"person": person, "name": identities.names.get(person, ""), "ignored": person in identities.ignored}
            for person in sorted(people)
        ],
        "reassignments": [each._asdict() for each in identities.reassignments],
        "tracks": [
            {"track": track, "entered": rounded(entered), "left": rounded(left if isfinite(left) else review.duration)}
            for track, (entered, left) in review.presence.items()
        ],
        "events": [fields(event) for event in shown],
        "hidden": [fields(event) for event in hidden],
        "removed": [fields(event, with_track=False) for event in corrections.removed],
    }
    # One item a line, so that a person can read it and version control can compare it.
    entries = [f'"{key}": {json.dumps(value)}' for key, value in head.items()]
    entries += [
        f'"{key}": [' + ",".join(f"\n  {json.dumps(each)}" for each in items) + "]" for key, items in lists.items()
    ]
    return ("{\n" + ",\n".join(entries) + "\n}\n").encode()


def _decode(document: dict[str, Any], source: str) -> RecordingReview:
    detected, own = [], []
    for key in ("events", "hidden"):
        for item, event in zip(document[key], review_format.events_in(document, key, source), strict=True):
            if event.status != "detected" or "track" not in item:
                own.append(event)
            else:
                detected.append(event if item["track"] == event.person else replace(event, person=int(item["track"])))
    identities = Identities(
        {int(each["person"]): str(each["name"]) for each in document["people"] if each["name"]},
        frozenset(int(each["person"]) for each in document["people"] if each["ignored"]),
        tuple(
            Reassignment(each["kind"], int(each["first"]), int(each["second"]), float(each["time"]))
            for each in document["reassignments"]
        ),
    )
    removed, analysis = tuple(review_format.events_in(document, "removed", source)), document["analysis"]
    return RecordingReview(
        int(document["size"]),
        float(document["duration"]),
        SourceOptions.from_mapping(document["source_options"]),
        analysis and AnalysisRecord(str(analysis["model"]), dict(analysis["settings"]), tuple(analysis["cyclic"])),
        tuple(detected),
        {int(each["track"]): (float(each["entered"]), float(each["left"])) for each in document["tracks"]},
        frozenset(document["disabled"]),
        Corrections(tuple(own), removed, bool(document["imported"]), bool(document["reviewed"]), identities),
    )
