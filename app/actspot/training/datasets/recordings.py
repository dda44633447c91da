"""Samples from recordings, measured by the pipeline as `teach` measures them, and cached file by file."""

import io
import json
import logging
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from actspot.core.actions import Action
from actspot.core.arrays import Floats
from actspot.core.errors import ActspotError
from actspot.core.options import PipelineOptions, SourceOptions
from actspot.core.safe_files import write_whole
from actspot.features.edmm import Images
from actspot.features.motion_image import refilmed
from actspot.model.file import shipped_model
from actspot.model.kinds import TrainedModel
from actspot.model.take_encoding import decode_take, encode_take
from actspot.model.takes import Take
from actspot.pipeline.clock import TickClock
from actspot.recognition.neural.networks import Networks
from actspot.recognition.taught.grids import reader_of
from actspot.sources.base import Source
from actspot.sources.opening import open_source
from actspot.teaching.folder import LabelledClip, measure
from actspot.teaching.taught_actions import make_taught_action
from actspot.tracking.depth.tracker import SilhouetteTracker
from actspot.training.cache import digest, feature_folder, stamps
from actspot.training.samples import Sample

_TAKES_A_PROTOTYPE = 10
_INDEX = "takes.json"

log = logging.getLogger("actspot")


@dataclass(frozen=True)
class ReadOptions:
    """How recordings are read."""

    source: SourceOptions = SourceOptions()
    pipeline: PipelineOptions = PipelineOptions()

    def open(self, recording: Path) -> Source:
        return open_source(recording.absolute(), self.source)


def measured(subjects: Mapping[LabelledClip, int], folder: Path, reading: ReadOptions) -> tuple[Sample, ...]:
    """A sample of each example. One in which nobody is found has no take, so that it counts as an error."""
    by_recording: dict[Path, list[LabelledClip]] = defaultdict(list)
    for example in subjects:
        by_recording[example.recording].append(example)
    samples, shipped = [], shipped_model()
    with logging_redirect_tqdm([log]):
        for path, examples in tqdm(by_recording.items(), "measuring", leave=False, disable=None):
            takes = _takes(examples, reading, shipped)
            for number, (example, take) in enumerate(zip(examples, takes, strict=True), 1):
                if not take:
                    log.warning("Found nobody in %s.", example.title)
                name = path.relative_to(folder).as_posix() + (f" {number}" if len(examples) > 1 else "")
                frames = partial(_frames, example, reading) if take and take.depth else None
                samples.append(Sample(name, str(example.action), subjects[example], frames, take=take))
    return tuple(samples)


def actions_of(samples: Sequence[Sample]) -> tuple[Action, ...]:
    takes: dict[str, list[Take]] = defaultdict(list)
    for sample in samples:
        takes[sample.action] += [sample.take] if sample.take else []
    return tuple(make_taught_action(name, own[:_TAKES_A_PROTOTYPE]).action for name, own in takes.items() if own)


def _takes(examples: Sequence[LabelledClip], reading: ReadOptions, shipped: TrainedModel) -> list[Take | None]:
    """Of one recording. They always come through the cache, so that its rounding cannot change a result."""
    path = examples[0].recording
    spans = [(example.start, example.end) for example in examples]
    entry = feature_folder(path, digest(stamps([path]), spans, reading, reader_of(shipped))) / "takes.zip"
    if not entry.exists():
        with reading.open(path) as source:
            found = dict(measure(source, examples, shipped, reading.pipeline))
        entries: dict[str, bytes] = {}
        index = [encode_take(take, entries) if isinstance(take := found[e], Take) else None for e in examples]
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            for name, data in (entries | {_INDEX: json.dumps(index).encode()}).items():
                archive.writestr(name, data)
        write_whole(entry, content.getvalue())
    with zipfile.ZipFile(entry) as archive:
        return [facts and decode_take(facts, archive.read) for facts in json.loads(archive.read(_INDEX))]


def _frames(example: LabelledClip, reading: ReadOptions) -> Images:
    """The silhouette of whoever is most in view, as a paper's network is shown it when the model runs."""
    tracks: dict[int, list[Floats]] = defaultdict(list)
    with reading.open(example.recording) as source:
        for track, points in _silhouettes(source):
            tracks[track].append(points)
    if not tracks:
        raise ActspotError(f"The depth of {example.title} shows nobody. Remove the clip.")
    return refilmed(max(tracks.values(), key=lambda silhouettes: sum(map(len, silhouettes))))


def _silhouettes(source: Source) -> Iterator[tuple[int, Floats]]:
    tracker, clock = SilhouetteTracker(Networks(shipped_model()).person_score), TickClock()
    for frame in source.frames():
        if frame.depth is not None and frame.intrinsics and clock.due(frame.time):
            for silhouette in tracker.update(frame.depth, frame.intrinsics, frame.up, PipelineOptions().people):
                yield silhouette.track, silhouette.points
