"""Finds the examples in a folder of clips or of labelled recordings, and measures them."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import inf
from pathlib import Path
from typing import NamedTuple

from actspot.batch.recordings import find_recordings
from actspot.core.errors import ActspotError
from actspot.core.options import PipelineOptions
from actspot.core.records import Box
from actspot.core.text import one_line
from actspot.events.fields import UNNUMBERED
from actspot.events.labels import LabelFinder
from actspot.events.media import composed
from actspot.model.kinds import TrainedModel
from actspot.model.takes import MAX_COUNTEREXAMPLE_SECONDS, MAX_TAKE_SECONDS, MAX_TAKES, Take
from actspot.pipeline.loop import Pipeline
from actspot.recognition.taught.grids import reader_of
from actspot.sources.base import Source
from actspot.teaching.takes import Moment, UnusableTake, make_take

_NONE = "none"

log = logging.getLogger("actspot")


class LabelledClip(NamedTuple):
    """A recording, or a span of one, that shows an action once."""

    recording: Path
    action: str | None  # None for a counter-example
    start: float = 0.0
    end: float = inf
    box: Box | None = None  # of the performer, at some moment of the span
    person: int = UNNUMBERED  # the performer, as `detect` numbers people
    person_name: str = ""

    @property
    def title(self) -> str:
        return one_line(f"{self.recording}" + (f" at {self.start:.1f} s" if self.end < inf else ""))

    def check_length(self, seconds: float) -> None:
        longest = MAX_TAKE_SECONDS if self.action else MAX_COUNTEREXAMPLE_SECONDS
        if seconds > longest:
            raise ActspotError(
                f"{self.title} lasts over {longest} s, the most for one example. Cut it shorter, or put the recording "
                "beside an events file that marks each example."
            )


def find_examples(
    folder: Path, taught: Iterable[str] = (), tiers: Sequence[str] | None = None, speed: float = 1.0
) -> dict[Path, list[LabelledClip]]:
    """By recording. One without labels shows the action that its subfolder names."""
    if not folder.exists():
        raise ActspotError(f"There is no folder named {folder}. Give one with a subfolder of clips for each action.")
    examples = {}
    known = {*taught, *(composed(each.name) for each in folder.glob("*/"))}
    finder = LabelFinder(folder, tiers)
    recordings = [Path(name) for name in find_recordings([str(folder)])]
    subfolders = {
        path: path.relative_to(folder).parts[0] for path in recordings if len(path.relative_to(folder).parts) > 1
    }
    labelled = {}
    for path in recordings:
        if _action(subfolders.get(path, "")) is not None and (labels := finder.labels_of(path, known)):
            if path in subfolders and all(label.status == "detected" for label in labels):
                log.warning("%s is taught from the detected events beside it, not as %s.", path, subfolders[path])
            known.update(label.action for label in labels)
            labelled[path] = labels
    # A subfolder such as day1, which holds labelled recordings and is no label's action, names no action.
    sessions = {subfolders.get(path) for path in labelled} - {each.action for own in labelled.values() for each in own}
    for path in recordings:
        if path in labelled:
            examples[path] = [
                LabelledClip(path, _action(each.action), each.start, each.end, each.box, each.person, each.person_name)
                for each in labelled[path]
            ]
        elif path in subfolders and subfolders[path] not in sessions:
            examples[path] = [LabelledClip(path, _action(subfolders[path]))]
        else:
            raise ActspotError(
                f"Nothing says what {path} shows. Move it into a subfolder that is named for its action, "
                f"or list its events in {path.stem}.csv beside it."
            )
    everything = [example for each in examples.values() for example in each]
    if len(everything) > MAX_TAKES:
        raise ActspotError(
            f"{folder} has {len(everything)} examples, and the most is {MAX_TAKES}. A few of each will do."
        )
    for example in everything:
        if example.end < inf:
            example.check_length((example.end - example.start) * speed)
    for each in sorted(folder.iterdir()) if folder.is_dir() else ():
        if each.is_dir() and not each.name.startswith(".") and not any(each in path.parents for path in examples):
            log.warning("%s holds no recordings, so it teaches nothing.", one_line(str(each)))
    return examples


def measure(
    source: Source,
    examples: Sequence[LabelledClip],
    trained: TrainedModel,
    options: PipelineOptions = PipelineOptions(),
) -> Iterator[tuple[LabelledClip, Take | UnusableTake]]:
    """The takes of one recording's examples, in one pass through the networks of `trained`."""
    speed = source.info.speed
    for example in examples:
        example.check_length((min(example.end, source.info.duration or 0) - example.start) * speed)
    reader = reader_of(trained)
    end = source.info.duration or inf
    late = UnusableTake(f"The recording ends at {end:.1f} s. Check that the labels are its own, and in seconds.")
    yield from ((example, late) for example in examples if example.start > end)
    waiting: dict[LabelledClip, list[Moment]] = {example: [] for example in examples if example.start <= end}

    def finished(example: LabelledClip) -> tuple[LabelledClip, Take | UnusableTake]:
        try:
            return example, make_take(_of_performer(example, waiting.pop(example)), reader, example.box)
        except UnusableTake as reason:
            return example, reason

    with Pipeline(source.info, trained, options) as pipeline:
        for result in pipeline.run(source):
            time = result.frame.time
            for example in [each for each in waiting if each.start <= time and result.fresh]:
                if time > example.end:
                    yield finished(example)
                else:
                    example.check_length((time - example.start) * speed)
                    waiting[example].append((time * speed, result.people))
            if not waiting:
                return
    yield from map(finished, list(waiting))


def _of_performer(example: LabelledClip, moments: list[Moment]) -> list[Moment]:
    """Without the other people, if a label says who is meant. A box says so best, and `make_take` goes by it."""
    if example.start == example.end:
        raise UnusableTake("Its label marks a moment. Give it a start and an end.")
    counts = Counter(person.id for _, people in moments for person in people if person.body)
    present = sorted(id for id, count in counts.items() if 3 * count >= len(moments))
    if example.box or example.end == inf:
        return moments
    if example.person in present:
        return [(time, tuple(each for each in people if each.id == example.person)) for time, people in moments]
    if len(present) > 1:
        people = f"Persons {' and '.join(map(str, present))} are in view"
        remedy = "Give each label its person's number, as the app shows it."
        if example.person != UNNUMBERED or example.person_name:
            who = one_line(example.person_name) or f"person {example.person}"
            raise UnusableTake(f"{people}, and nothing says which is {who}. {remedy}")
        log.warning("%s: %s, and the most prominent and active is taken. %s", example.title, people, remedy)
    elif present and example.person != UNNUMBERED:
        log.warning("%s: person %d is not in view, so person %d is taken.", example.title, example.person, present[0])
    return moments


def _action(name: str) -> str | None:
    return None if name.casefold() == _NONE else composed(name)
