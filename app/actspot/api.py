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
    depth_scale: float | None
    fov: float | None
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
    """Open a source, to read its frames without recognising anything.

    Args:
        source: A recording's path, a camera such as "webcam:1", or "demo".
        **options: How its frames are read, as on the command line: see `SourceKeywords`.

    Returns:
        An iterable of `Frame`. Use it in a `with` block, which releases the file or the camera.

    Raises:
        ActspotError: It cannot be opened. The message names the cause and the remedy.

    Example:
        >>> with actspot.open("demo") as source:
        ...     depth = next(iter(source)).depth
    """
    check_keywords(options, SourceKeywords.__optional_keys__)
    return open_source(source, SourceOptions.from_mapping(options))


def detect(source: PathOrName, **options: Unpack[Keywords]) -> Generator[Event, None, None]:
    """Find who did what, and when.

    Args:
        source: A recording's path, a camera such as "webcam:1", or "demo".
        **options: The options of `actspot detect`, such as `actions`, `sensitivity` and `model`: see `Keywords`.

    Yields:
        Each `Event`, once it has ended.

    Raises:
        ActspotError: The source, the model or an option is unusable. It is raised when iteration starts.

    Example:
        >>> for event in actspot.detect("clip.mp4", actions=["wave", "clap"]):
        ...     print(event.person, event.action, event.start, event.end)
    """
    with closing(watch(source, **options)) as messages:
        yield from (message.event for message in messages if message.kind == "ended" and message.event)


def watch(source: PathOrName, **options: Unpack[Keywords]) -> Generator[Message, None, None]:
    """Follow a source as it goes, to react without waiting for an action's end.

    Args:
        source: As for `detect`.
        **options: As for `detect`.

    Yields:
        A `Message` as soon as someone enters or leaves, and as soon as an event is detected or ends.

    Example:
        >>> for message in actspot.watch("webcam", nearest_only=True):
        ...     if message.kind == "detected":
        ...         print(message.event.action)
    """
    with closing(_results(source, options)) as results:
        yield from (message for result, _ in results for message in result.messages)


def stream(source: PathOrName, **options: Unpack[Keywords]) -> Generator[Measurement, None, None]:
    """Get everyone's body as numbers: joints, position, posture and scores.

    Args:
        source: As for `detect`.
        **options: As for `detect`.

    Yields:
        A `Measurement` of everyone in view, 15 times a second.

    Example:
        >>> for measurement in actspot.stream("webcam"):
        ...     print([body.joints["right_wrist"] for body in measurement.people])
    """
    bodies = BodyStream()
    with closing(_results(source, options)) as results:
        yield from filter(None, (bodies.measure(result, actions) for result, actions in results))


def _results(source: PathOrName, options: Keywords) -> Generator[tuple[FrameResult, list[str]], None, None]:
    """Each with the names of the model's actions."""
    from actspot.pipeline.loop import Pipeline  # slow to import, and `open` has no need of it

    check_keywords(options, Keywords.__optional_keys__)
    pipeline_options = PipelineOptions.from_mapping(options)
    model = load_model(pipeline_options.model)
    with (
        open_source(source, SourceOptions.from_mapping(options)) as opened,
        Pipeline(opened.info, model, pipeline_options) as pipeline,
        closing(pipeline.run(opened)) as results,
    ):
        actions = model.action_names
        yield from ((result, actions) for result in results)


def check_keywords(given: Iterable[str], known: frozenset[str]) -> None:
    if unknown := set(given) - known:
        raise TypeError(f"There is no option named {min(unknown)}. Use {', '.join(sorted(known))}.")
