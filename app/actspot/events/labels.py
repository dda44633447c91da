"""The labels of one recording, from a file that people may have written or corrected."""

import glob
import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

from actspot.core.errors import ActspotError
from actspot.core.records import Event
from actspot.core.safe_files import is_set_aside
from actspot.core.text import one_line
from actspot.events import review_format
from actspot.events.annotations import UnknownFormat
from actspot.events.elan import PERSON_TIER
from actspot.events.files import READABLE_SUFFIXES, decode_file, load_events, on_tiers, tier_of
from actspot.events.media import composed, find_media, is_file, matching_sources

_UNREADABLE_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers", ".boris")
_OFTEN_NOT_LABELS = (".txt", ".json")  # notes, and what cameras and downloaders leave
_FOLDER_LABELS = ("annotation", "annotations", "labels")

log = logging.getLogger("actspot")


@dataclass(frozen=True)
class Labels:
    """What one file says about one recording. A person to whom it gives no number is `UNNUMBERED`."""

    path: Path
    recording: str
    events: list[Event]  # of every tier, in order of time
    other_source: str = ""  # the recording that the file names, if that is not this one

    @property
    def tiers(self) -> list[str]:
        return sorted(set(map(tier_of, self.events)))

    @property
    def has_layers(self) -> bool:
        """Whether tiers differ in more than their person, so that some may hold speech or comments."""
        return len({PERSON_TIER.sub("", event.tier).strip() for event in self.events}) > 1

    def select(self, tiers: Iterable[str] | None) -> list[Event]:
        """The events on these tiers. None stands for all, where there is no doubt."""
        if tiers is None and self.has_layers:
            raise ActspotError(
                f"{self.path} has the tiers {', '.join(map(repr, self.tiers))}. "
                "Say which hold actions, with --tier NAME for each."
            )
        if tiers is None or not (any(event.tier for event in self.events) or any(map(PERSON_TIER.match, tiers))):
            return self.events  # a file without tiers, in a folder where others have them
        return on_tiers(self.events, tiers, self.path)


def read_labels(path: Path, recording: str, known: Iterable[str] = ()) -> Labels:
    """A label "Swipe left" is taken for swipe_left if that is among the `known` actions, or came earlier."""
    exact = set(known)
    spellings = {_folded(name): name for name in sorted(exact)}

    def spelling(name: str) -> str:
        return name if name in exact else spellings.setdefault(_folded(name), composed(name))

    events = load_events(path, recording)
    source = next((event.source for event in events if event.source), "")
    named = (replace(event, source=recording, action=spelling(event.action)) for event in events)
    other = source if source and _is_another(source, recording, path.parent) else ""
    return Labels(path, recording, sorted(named, key=lambda event: event.start), other)


class LabelFinder:
    """Finds the label file of each recording under one folder."""

    def __init__(self, root: Path, tiers: Sequence[str] | None = None) -> None:
        self._root, self._tiers = root, tiers
        self._files: dict[Path, list[Path]] = {}
        self._sources: dict[Path, set[str]] = {}

    def labels_of(self, recording: Path, known: Iterable[str] = ()) -> list[Event] | None:
        """From clip.mkv.csv, clip.csv or "clip events.csv", in any format, or else from a file that names the clip.

        The app's review of the clip counts too, once the user has changed something in it.
        """
        known = list(known)
        stems = {_folded_name(stem) for stem in (recording.name, recording.stem, f"{recording.stem} events")}
        namesakes = [path for path in self._files_in(recording.parent) if _folded_name(_unnumbered(path.stem)) in stems]
        readable = [path for path in namesakes if path.suffix.lower() in READABLE_SUFFIXES]
        found = [labels for path in readable if (labels := self._read(path, recording, known))]
        review = review_format.review_path(recording)
        found += _reviewed_labels(review, str(recording), known)
        if not found:
            found = [read_labels(path, str(recording), known) for path in self._naming(recording)]
            if is_file(review):  # a study's export also lists the recordings that nobody has looked at
                found = [labels for labels in found if any(event.status != "detected" for event in labels.events)]
        if not found:
            for path in set(namesakes) - set(readable):
                raise ActspotError(f"Cannot read the labels in {path}. Export them beside it as CSV.")
            return None
        labels = _preferred(found, f"{recording.stem} events")
        if other := labels.other_source:
            text = one_line(f"{labels.path} says that its labels are of {other}, not of {recording}.")
            file = recording.parent / PureWindowsPath(other).name
            if is_file(file) and file.stat().st_size != recording.stat().st_size:
                raise ActspotError(f"{text} Correct its source, or rename the file.")
            log.warning("%s They are used, in case it was renamed.", text)
        return labels.select(self._tiers)

    def _read(self, path: Path, recording: Path, known: Iterable[str]) -> Labels | None:
        try:
            return read_labels(path, str(recording), known)
        except ActspotError as error:
            if not (isinstance(error.__cause__, UnknownFormat) and path.suffix.lower() in _OFTEN_NOT_LABELS):
                raise
            log.warning("Left out %s", error)
            return None

    def _naming(self, recording: Path) -> list[Path]:
        """Files in its folder, or in the nearest one above, that name it: Create ML has one for all videos."""
        for folder in recording.parents:
            paths = [path for path in self._files_in(folder) if self._names(path, recording)]
            if paths or self._root not in folder.parents:
                return paths
        return []

    def _names(self, path: Path, recording: Path) -> bool:
        if path not in self._sources:
            self._sources[path] = _labelled_sources(path, recording)

        def means_it(source: str) -> bool:
            if is_file(file := path.parent / source) and file.is_relative_to(path.parent):
                return file.samefile(recording)
            if path.parent == recording.parent or PureWindowsPath(source).parent.name == recording.parent.name:
                return True
            return len(list(path.parent.rglob(glob.escape(recording.name)))) == 1  # else it may mean a namesake

        return any(map(means_it, matching_sources(self._sources[path], str(recording), path.parent)))

    def _files_in(self, folder: Path) -> list[Path]:
        if folder not in self._files:
            paths = sorted(path for path in folder.iterdir() if path.name[0] not in ".~" and not is_set_aside(path))
            suffixes = READABLE_SUFFIXES + _UNREADABLE_SUFFIXES
            paths = [path for path in paths if not path.name.endswith(review_format.SUFFIX)]
            self._files[folder] = [path for path in paths if path.suffix.lower() in suffixes and path.is_file()]
        return self._files[folder]


def check_times(labels: Sequence[Event], recording: str, duration: float | None) -> None:
    """Labels in milliseconds or frames, or of another recording, mostly lie past the end."""
    if duration and labels and (latest := max(label.start for label in labels)) > duration:
        raise ActspotError(
            f"A label starts at {latest:g} s, but {recording} ends at {duration:.1f} s. "
            "Check that the labels are this recording's, and in seconds."
        )


def _reviewed_labels(path: Path, recording: str, known: Iterable[str]) -> list[Labels]:
    """None or one. Moments and comments, which have no length, are no examples of an action."""
    if not is_file(path):
        return []
    labels, document = read_labels(path, recording, known), review_format.parse(path.read_bytes())
    if not review_format.has_corrections(document):
        return []
    if not (document.get("reviewed") or document.get("imported")):
        log.warning("%s is not marked as reviewed, so its labels may be incomplete or unchecked.", one_line(recording))
    return [replace(labels, events=[event for event in labels.events if event.end > event.start])]


def _labelled_sources(path: Path, recording: Path) -> set[str]:
    """The recordings that a file has labels for. Uncorrected results of `detect` do not count."""
    try:
        # Label Studio needs some recording's frame rate to be read at all.
        annotations = decode_file(path, str(recording) if path.suffix.lower() == ".json" else "")
    except ActspotError as error:
        if path.stem.lower() in _FOLDER_LABELS and path.suffix.lower() not in _OFTEN_NOT_LABELS:
            raise
        if path.suffix.lower() in READABLE_SUFFIXES and not isinstance(error.__cause__, UnknownFormat):
            log.warning("Left out %s", error)
        return set()
    if all(event.status == "detected" for event in annotations.events):
        return set()
    return {*annotations.linked, *(event.source for event in annotations.events)} - {""}


def _preferred(found: list[Labels], exported_stem: str) -> Labels:
    """Of files that disagree, only corrections from the app win, and only over results that show none."""

    def content(labels: Labels) -> list[tuple[float, float, str, int]]:
        return sorted((round(e.start, 2), round(e.end, 2), e.action, max(e.person, 1)) for e in labels.events)

    if all(content(labels) == content(found[0]) for labels in found[1:]):
        return found[0]

    def is_review(labels: Labels) -> bool:
        return labels.path.name.endswith(review_format.SUFFIX)

    edited = [each for each in found if is_review(each) or any(event.status != "detected" for event in each.events)]
    if len(edited) == 2 and is_review(edited[1]) and edited[0].path.stem == exported_stem:
        # An export of the same review is out of date, unless it was edited after the last correction.
        edited = edited[edited[0].path.stat().st_mtime <= edited[1].path.stat().st_mtime :]
    if len(edited) == 1 and (edited[0].path.stem == exported_stem or is_review(edited[0])):
        others = " and ".join(labels.path.name for labels in found if labels is not edited[0])
        log.warning("Using the corrections in %s, and not %s.", edited[0].path, others)
        return edited[0]
    names = " and ".join(str(labels.path) for labels in found)
    raise ActspotError(f"{names} give different labels for {found[0].recording}. Keep one, and move the rest away.")


def _is_another(source: str, recording: str, folder: Path) -> bool:
    """By its name, or as a namesake that exists and is no copy."""
    if not matching_sources({source}, recording, folder):
        return True
    file, own = find_media(source, folder), Path(recording)
    namesakes = file.name == own.name and is_file(file) and is_file(own)
    return namesakes and file.stat().st_size != own.stat().st_size


def _unnumbered(stem: str) -> str:
    """The app suggests "clip events (2)" where "clip events" is taken."""
    return re.sub(r"(?<= events) \(\d+\)$", "", stem)


def _folded_name(name: str) -> str:
    return composed(name).casefold()


def _folded(name: str) -> str:
    return " ".join(_folded_name(name).replace("_", " ").replace("-", " ").split())
