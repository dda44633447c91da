"""What `import actspot` offers."""

import os
from collections.abc import Generator, Iterable
from contextlib import closing
from pathlib import Path
from typing import Any, TypedDict, Unpack

from actspot.core.errors import ActspotError
from actspot.core.records import Box, Event, Message
from actspot.core.settings import Settings
from actspot.model.file import load_model
from actspot.sources.base import Source
from actspot.sources.opening import open_source

PathOrName = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """The command line's options, under the same names and with the same defaults."""

    mirrored: bool
    rotate: int
    model: PathOrName | None
    pose_model: PathOrName | None
    actions: Iterable[str] | None
    people: int
    sensitivity: float
    zone: tuple[float, float, float, float] | None
    max_distance: float | None
    nearest_only: bool
    cooldown: float


def open(source: PathOrName, *, mirrored: bool = False, rotate: int = 0) -> Source:
    """Open a file, "webcam[:N]", "kinect[:N]", "openni[:URI]" or "demo". Iterate over the result for its frames."""
    return open_source(source, mirrored=mirrored, rotate=rotate)


def detect(source: PathOrName, **options: Unpack[Options]) -> Generator[Event, None, None]:
    """Each event of `source`, once it has ended."""
    with closing(watch(source, **options)) as messages:
        yield from (message.event for message in messages if message.kind == "ended" and message.event)


def watch(source: PathOrName, **options: Unpack[Options]) -> Generator[Message, None, None]:
    """News of `source` as early as it is known: people entering and leaving, events detected and ended."""
    from actspot.pipeline.loop import Pipeline  # slow to import, and `open` has no need of it

    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(f"There is no option named {min(unknown)}. Use {', '.join(Options.__annotations__)}.")
    settings = _settings(options)
    model = load_model(_path(options.get("model")))
    with (
        open(source, mirrored=options.get("mirrored", False), rotate=options.get("rotate", 0)) as opened,
        Pipeline(opened.info, model, settings, _path(options.get("pose_model"))) as pipeline,
        closing(pipeline.run(opened)) as results,
    ):
        for result in results:
            yield from result.messages


def _settings(options: Options) -> Settings:
    given: dict[str, Any] = {name: value for name, value in options.items() if hasattr(Settings, name)}
    if (actions := options.get("actions")) is not None:
        given["actions"] = frozenset([actions] if isinstance(actions, str) else actions)
    if zone := options.get("zone"):
        if len(zone) != len(Box._fields):
            raise ActspotError(f"zone must be (left, top, right, bottom), such as (0.3, 0, 0.7, 1), not {zone!r}.")
        given["zone"] = Box(*zone)
    return Settings(**given)


def _path(name: PathOrName | None) -> Path | None:
    return None if name is None else Path(name)
