"""Samples from recordings, measured by the pipeline as `teach` measures them, and cached file by file."""

import io
import json
import logging
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from math import inf
from pathlib import Path

import numpy as np
from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from actspot.core.actions import Action
from actspot.core.arrays import Floats
from actspot.core.errors import ActspotError
from actspot.core.options import PipelineOptions, SourceOptions
from actspot.core.safe_files import write_whole
from actspot.events.fields import UNNUMBERED
from actspot.features.body_grid import BodyGrid
from actspot.features.edmm import Images
from actspot.features.motion_image import refilmed
from actspot.model.file import shipped_model
from actspot.model.kinds import TrainedModel
from actspot.model.take_encoding import decode_take, encode_take
from actspot.model.takes import Grids, Take
from actspot.pipeline.clock import TickClock
from actspot.recognition.neural.networks import Networks
from actspot.recognition.taught.grids import maps_of, reader_of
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
    """A sample of each example. One in which nobody is found has no take, so that it counts as an error.

    A counter-example's action is empty.
    """
    by_recording: dict[Path, list[LabelledClip]] = defaultdict(list)
    for example in subjects:
        by_recording[example.recording].append(example)
    samples, shipped, names = [], shipped_model(), Counter[str]()
    with logging_redirect_tqdm([log]):
        for path, examples in tqdm(by_recording.items(), "measuring", leave=False, disable=None):
            takes = _takes(examples, reading, shipped)
            wanted = tuple(example for example in examples if example.action)
            for example, take in zip(examples, takes, strict=True):
                name = path.relative_to(folder).as_posix()
                name += f" {example.start:.2f}-{example.end:.2f}" if example.end < inf else ""
                name += f" person {example.person}" if example.person != UNNUMBERED else ""
                names[name] += 1  # caches go by the name, and two labels may differ only in their boxes
                name += f" ({names[name]})" if names[name] > 1 else ""
                sample = Sample(name, example.action or "", subjects[example])
                if isinstance(take, Take):
                    sample = replace(sample, take=take)
                    if take.grids and example.action:
                        silhouettes = partial(_performer, example, take.grids, wanted, reading)
                        sample = replace(sample, silhouettes=silhouettes, frames=partial(_frames, silhouettes))
                elif example.action:
                    log.warning("Found nobody in %s. %s", example.title, take)
                samples.append(sample)
    return tuple(samples)


def actions_of(samples: Sequence[Sample]) -> tuple[Action, ...]:
    takes: dict[str, list[Take]] = defaultdict(list)
    for sample in samples:
        takes[sample.action] += [sample.take] if sample.take else []
    return tuple(make_taught_action(name, own[:_TAKES_A_PROTOTYPE]).action for name, own in takes.items() if own)


def _takes(examples: Sequence[LabelledClip], reading: ReadOptions, shipped: TrainedModel) -> list[Take | str]:
    """Of one recording, or why there is none. They always come through the cache, so its rounding changes nothing."""
    path = examples[0].recording
    spans = [example[2:] for example in examples]  # when, and who
    entry = feature_folder(path, digest(stamps([path]), spans, reading, reader_of(shipped))) / "takes.zip"
    if not entry.exists():
        with reading.open(path) as source:
            found = dict(measure(source, examples, shipped, reading.pipeline))
        entries: dict[str, bytes] = {}
        index = [encode_take(take, entries) if isinstance(take := found[e], Take) else str(take) for e in examples]
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            for name, data in (entries | {_INDEX: json.dumps(index).encode()}).items():
                archive.writestr(name, data)
        write_whole(entry, content.getvalue())
    with zipfile.ZipFile(entry) as archive:
        index = json.loads(archive.read(_INDEX))
        return [facts if isinstance(facts, str) else decode_take(facts, archive.read) for facts in index]


def _frames(silhouettes: Callable[[], list[Floats]]) -> Images:
    return refilmed(silhouettes())


def _performer(
    example: LabelledClip, grids: Grids, examples: tuple[LabelledClip, ...], reading: ReadOptions
) -> list[Floats]:
    """The silhouettes of the person whose take has these `grids`. `examples` are all those of the recording."""
    if not (tracks := list(_silhouettes(examples, reading)[example].values())):
        raise ActspotError(f"The depth of {example.title} shows nobody. Remove the clip.")
    if len(tracks) == 1:
        return tracks[0]
    outline = maps_of(grids)[:, 0].sum(0, np.int64)

    def difference(track: list[Floats]) -> int:
        grid = BodyGrid()
        return int(np.abs(np.sum([grid.push(points)[0] for points in track], 0, np.int64) - outline).sum())

    return min(tracks, key=difference)


@lru_cache(maxsize=1)  # so that an untrimmed recording is read once for all its examples
def _silhouettes(
    examples: tuple[LabelledClip, ...], reading: ReadOptions
) -> dict[LabelledClip, dict[int, list[Floats]]]:
    """For each example, everyone's points at each of its ticks."""
    tracker, clock = SilhouetteTracker(Networks(shipped_model()).person_score), TickClock()
    found: dict[LabelledClip, dict[int, list[Floats]]] = {example: defaultdict(list) for example in examples}
    with reading.open(examples[0].recording) as source:
        for frame in source.frames():
            if frame.depth is None or not frame.intrinsics or not (ticks := clock.due(frame.time * source.info.speed)):
                continue
            during = [example for example in examples if example.start <= frame.time <= example.end]
            for silhouette in tracker.update(frame.depth, frame.intrinsics, frame.up, reading.pipeline.people):
                for example in during:
                    found[example][silhouette.track] += [silhouette.points] * ticks
    return found
