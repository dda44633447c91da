"""What `train` and `evaluate` share."""

import argparse
import importlib.util
from pathlib import Path
from typing import TYPE_CHECKING

from actspot.cli.options import add_tier_option, pipeline_options_from, source_options_from
from actspot.core.errors import ActspotError
from actspot.training import BUILT_IN_RECIPE, RECIPES
from actspot.training.protocols import PROTOCOLS

if TYPE_CHECKING:
    from actspot.training.plan import TrainingPlan

_PACKAGES = {"sklearn": "scikit-learn"}
_LIBRARIES = {"clip-classifier": (), "joint-dynamics": ("sklearn",), "joint-dynamics-centred": ("sklearn",)}


def add_recipe_options(parser: argparse.ArgumentParser, *, recipe: str | None, protocol: str) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER", help="a data set, your own recordings, or the folder of all the sets")
    names = [BUILT_IN_RECIPE, *RECIPES]
    what = f"{', '.join(names)}; or default, which is built-in for the folder of all the sets and otherwise detector"
    add("--recipe", choices=[*names, "default"], default=recipe, metavar="NAME", help=what)
    meanings = ". ".join(f"{name}: {meaning}" for name, meaning in PROTOCOLS.items())
    usual = f"default {protocol}, or manifest if that has splits"
    add("--protocol", choices=PROTOCOLS, metavar="NAME", help=f"{meanings} ({usual})")
    parser.set_defaults(usual_protocol=protocol)
    add("--seed", type=_seed, default=0, metavar="N", help="for all random choices (default 0)")
    add("--effort", type=_effort, default=1.0, metavar="FACTOR", help="train for longer or shorter (default 1)")
    add("--restart", action="store_true", help="discard what this command did before it was interrupted")
    add_tier_option(add)


def plan_from(args: argparse.Namespace) -> "TrainingPlan":
    """Reads the data."""
    require_training_libraries("filelock", "onnx", "scipy", *_LIBRARIES.get(args.recipe, ("torch", "onnxscript")))
    from actspot.training.datasets.loading import load_data
    from actspot.training.datasets.recordings import ReadOptions
    from actspot.training.plan import TrainingPlan

    data = load_data(args.folder, ReadOptions(source_options_from(args), pipeline_options_from(args)), args.tier)
    recipe = args.recipe if args.recipe != "default" else "detector" if data.clips else BUILT_IN_RECIPE
    protocol = args.protocol or ("manifest" if data.clips and data.clips.splits else args.usual_protocol)
    return TrainingPlan(data, recipe, protocol, args.seed, args.effort)


def require_training_libraries(*names: str) -> None:
    if missing := [_PACKAGES.get(name, name) for name in names if importlib.util.find_spec(name) is None]:
        raise ActspotError(f"This needs {', '.join(missing)}. Run `python3 run.py install train` in the checkout.")


def _seed(text: str) -> int:
    if not 0 <= int(text) < 2**31:
        raise argparse.ArgumentTypeError("give a whole number from 0")
    return int(text)


def _effort(text: str) -> float:
    if not 0 < float(text) <= 1000:
        raise argparse.ArgumentTypeError("give a number above 0, such as 0.5")
    return float(text)
