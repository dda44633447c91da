"""`actspot info`: what a recording or a model holds."""

import argparse
import json
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from actspot.core.text import one_line

QUICK_TO_COUNT = 200_000_000  # bytes; counting the frames of a larger file is left to --json
_JSON_KEYS = "width", "height", "fps", "frames"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a recording, a .actspot model, or demo")
    parser.add_argument("--json", action="store_true", help="print JSON, with exact frame counts however long it takes")


def run(args: argparse.Namespace) -> int:
    if Path(args.file).suffix.lower() == ".actspot":
        from actspot.model.file import describe_model_file

        facts = describe_model_file(Path(args.file))
    else:
        facts = _describe_source(args.file, exact=args.json)
    print(json.dumps(facts, indent=2) if args.json else "\n".join(_lines(facts)))
    return 0


def _describe_source(name: str, exact: bool) -> dict[str, object]:
    from actspot.sources.files import FileSource
    from actspot.sources.opening import open_source

    with open_source(name) as source:
        info, counts = source.info, {}
        if isinstance(source, FileSource) and (exact or Path(name).stat().st_size < QUICK_TO_COUNT):
            counts = source.count_frames()
    present = {kind: stream for kind, stream in (("depth", info.depth), ("color", info.color)) if stream}
    streams = {kind: replace(s, frames=counts.get(kind, s.frames), fps=round(s.fps, 3)) for kind, s in present.items()}
    if info.has_keypoints:
        streams = {"keypoints": streams["color"]}
    duration = None if info.duration is None else round(info.duration, 3)
    facts: dict[str, object] = {"source": info.name, "kind": info.kind, "duration": duration}
    if exact:
        return {**facts, "streams": {kind: {key: getattr(s, key) for key in _JSON_KEYS} for kind, s in streams.items()}}
    facts["duration"] = "live" if duration is None else f"{duration} s"
    for kind, s in streams.items():
        facts[kind] = f"{s.width}x{s.height}, {s.fps:g} fps" + (f", {s.frames} frames" if s.frames else "")
    return facts


def _lines(facts: dict[str, object], indent: str = "") -> Iterator[str]:
    width = max(map(len, facts), default=0) + 2
    for key, value in facts.items():
        label = f"{indent}{one_line(key):<{width}}"
        if isinstance(value, dict):
            yield label.rstrip()
            yield from _lines(value, indent + "  ")
        elif isinstance(value, list | tuple) and value:
            names = ", ".join(str(item.get("name", item) if isinstance(item, dict) else item) for item in value)
            yield textwrap.fill(one_line(names), 100, initial_indent=label, subsequent_indent=" " * len(label))
        else:
            yield label + one_line(str(value))
