"""Options that several commands share. Nothing heavy is imported until they are used, so that --help is quick."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from actspot.core.errors import ActspotError

if TYPE_CHECKING:
    from actspot.core.options import PipelineOptions, SourceOptions
    from actspot.triggers.dispatch import TriggerSettings


def add_source_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("picture").add_argument
    add("--mirrored", action="store_true", help="the source shows a mirror image, as selfie videos do")
    add("--rotate", type=int, choices=(0, 90, 180, 270), default=0, help="turn the picture clockwise")
    add("--fps", type=float, metavar="RATE", help="frames a second of a recording with no times, such as pictures")
    add("--depth-scale", type=float, metavar="N", help="units in a metre, of 16-bit depth pictures (default 1000)")
    add("--fov", type=float, metavar="DEGREES", help="the width of the view, of 16-bit depth pictures (default 58.5)")
    add("--speed", type=float, metavar="FACTOR", help="of a slow-motion recording: 0.25 if it is four times too slow")


def add_recognition_options(parser: argparse.ArgumentParser) -> None:
    """An option that is left out is None, so that the default is the one in `PipelineOptions`."""
    add = parser.add_argument_group("recognition").add_argument
    add("--model", type=Path, metavar="FILE.actspot", help="use this model, not the built-in one")
    add_pose_model_option(add)
    add("--actions", type=_names, metavar="A,B", help="report only these actions")
    add("--people", type=int, metavar="N", help="track at most so many people at once (default 4)")
    add("--sensitivity", type=float, metavar="0..1", help="higher reports less certain actions too (default 0.5)")
    add("--zone", type=_zone, metavar="L,T,R,B", help="only people in this part of the picture, such as 0.3,0,0.7,1")
    add("--max-distance", type=float, metavar="METRES", help="only people this near; needs depth")
    add("--nearest-only", action="store_true", default=None, help="only the nearest person")
    add("--cooldown", type=float, metavar="SECONDS", help="after a person's event, give no other for so long")


def source_options_from(args: argparse.Namespace) -> "SourceOptions":
    from actspot.core.options import SourceOptions

    return SourceOptions.from_mapping(vars(args))


def pipeline_options_from(args: argparse.Namespace) -> "PipelineOptions":
    from actspot.core.options import PipelineOptions

    return PipelineOptions.from_mapping(vars(args))


def add_trigger_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("live triggers (all off by default)").add_argument
    add("--osc", action="append", metavar="[HOST:]PORT", help="send OSC messages to this UDP port; may be repeated")
    add(
        "--websocket",
        action="append",
        metavar="[HOST:]PORT",
        help="serve a JSON feed, to this machine only unless HOST says otherwise",
    )
    add("--stream", action="store_true", help="also send each person's joints and scores, 15 times a second")
    add("--allow-origin", action="append", metavar="URL", help="let this site's pages read the feed; may be repeated")
    add("--key", action="append", type=_binding, metavar="ACTION=KEY", help="such as swipe_left=right; may be repeated")


def trigger_settings_from(args: argparse.Namespace) -> "TriggerSettings":
    from actspot.triggers.dispatch import TriggerSettings

    osc, websocket = (", ".join(addresses or ()) or None for addresses in (args.osc, args.websocket))
    triggers = TriggerSettings(osc, websocket, tuple(args.allow_origin or ()), dict(args.key or ()), args.stream)
    triggers.check()
    return triggers


def add_tier_option(add: Callable[..., object]) -> None:
    add("--tier", action="append", metavar="NAME", help="use only this tier of a label file; may be repeated")


def add_joint_option(add: Callable[..., object]) -> None:
    add("--joint", help="knee, hip, shoulder, elbow or trunk (default: the one that moves most in each action)")


def add_pose_model_option(add: Callable[..., object]) -> None:
    """`add` is the `add_argument` of a parser or of a group."""
    add("--pose-model", type=Path, metavar="FILE.task", help="use these MediaPipe weights, and download none")


def check_model_path(path: Path) -> None:
    from actspot.core.safe_files import check_writable

    if path.suffix.lower() != ".actspot":
        raise ActspotError(f"A model's name ends in .actspot, and {path} does not. Choose another.")
    check_writable(path)


def _names(text: str) -> frozenset[str]:
    if names := frozenset(name.strip() for name in text.split(",")) - {""}:
        return names
    raise argparse.ArgumentTypeError("name at least one action, such as wave,clap")


def _zone(text: str) -> tuple[float, ...]:
    try:
        left, top, right, bottom = map(float, text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError("give left,top,right,bottom, such as 0.3,0,0.7,1") from None
    return left, top, right, bottom


def _binding(text: str) -> tuple[str, str]:
    action, _, key = text[:-1].rpartition("=")  # the key itself may be "="
    if not action.strip():
        raise argparse.ArgumentTypeError("give ACTION=KEY, such as swipe_left=right")
    return action.strip(), key + text[-1]
