"""What `import actspot` offers."""

import os
from collections.abc import Generator, Iterable
from contextlib import closing
from typing import TypedDict, Unpack

from actspot.core.options import PipelineOptions, SourceOptions
from actspot.core.records import Event, FrameResult, Message
from actspot.model.file import load_model
from actspot.sources.base import Source
from actspot.sources.opening import open_source
from actspot.triggers.stream import BodyStream, Measurement

PathOrName = str | os.PathLike[str]


class SourceKeywords(TypedDict, total=False):
    """The fields of `SourceOptions`: the command line's options, under the same names and with the same defaults."""

    mirrored: bool
    rotate: int
    fps: float | None
    speed: float


class Keywords(SourceKeywords, total=False):
    """The same, with the fields of `PipelineOptions`."""

    model: PathOrName | None
    pose_model: PathOrName | None
    actions: Iterable[str] | None
    people: int
    sensitivity: float
    zone: tuple[float, float, float, float] | None
    max_distance: float | None
    nearest_only: bool
    cooldown: float


def open(source: PathOrName, **options: Unpack[SourceKeywords]) -> Source:
    """Open a recording, a camera such as "webcam:1", or "demo". Iterate over the result for its frames."""
    _check_keywords(options, SourceKeywords.__optional_keys__)
    return open_source(source, SourceOptions.from_mapping(options))


def detect(source: PathOrName, **options: Unpack[Keywords]) -> Generator[Event, None, None]:
    """Each event of `source`, once it has ended."""
    with closing(watch(source, **options)) as messages:
        yield from (message.event for message in messages if message.kind == "ended" and message.event)


def watch(source: PathOrName, **options: Unpack[Keywords]) -> Generator[Message, None, None]:
    """News of `source` as early as it is known: people entering and leaving, events detected and ended."""
    with closing(_results(source, options)) as results:
        yield from (message for result, _ in results for message in result.messages)


def stream(source: PathOrName, **options: Unpack[Keywords]) -> Generator[Measurement, None, None]:
    """Everyone in view of `source`, 15 times a second: their joints, position, posture and scores.

    >>> for measurement in actspot.stream("webcam"):
    ...     print([body.joints["right_wrist"] for body in measurement.people])
    """
    bodies = BodyStream()
    with closing(_results(source, options)) as results:
        yield from filter(None, (bodies.measure(result, actions) for result, actions in results))


def _results(source: PathOrName, options: Keywords) -> Generator[tuple[FrameResult, list[str]], None, None]:
    """Each with the names of the model's actions."""
    from actspot.pipeline.loop import Pipeline  # slow to import, and `open` has no need of it

    _check_keywords(options, Keywords.__optional_keys__)
    pipeline_options = PipelineOptions.from_mapping(options)
    model = load_model(pipeline_options.model)
    with (
        open_source(source, SourceOptions.from_mapping(options)) as opened,
        Pipeline(opened.info, model, pipeline_options) as pipeline,
        closing(pipeline.run(opened)) as results,
    ):
        actions = [action.name for action in model.actions]
        yield from ((result, actions) for result in results)


def _check_keywords(given: Iterable[str], known: frozenset[str]) -> None:
    if unknown := set(given) - known:
        raise TypeError(f"There is no option named {min(unknown)}. Use {', '.join(sorted(known))}.")
