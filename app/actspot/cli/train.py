"""`actspot train`: a model from a data set."""

import argparse
import logging
from pathlib import Path

from actspot.cli.options import add_pose_model_option, add_source_options, check_model_path
from actspot.cli.recipe_options import add_recipe_options, plan_from

log = logging.getLogger("actspot")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "If it is interrupted, the same command resumes."
    add_recipe_options(parser, recipe="default", protocol="all")
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True, metavar="FILE.actspot", help="where the model goes")
    add_pose_model_option(add)
    add_source_options(parser)


def run(args: argparse.Namespace) -> int:
    from actspot.core.safe_files import write_output
    from actspot.model.file import encode_model

    check_model_path(args.output)
    plan = plan_from(args)
    with plan.workspace("train", args.restart) as workspace:
        write_output(args.output, encode_model(plan.model(workspace)))
    log.info("Trained the recipe %s with the protocol %s.", plan.recipe, plan.protocol)
    log.info("Wrote %s. Use it with --model %s.", args.output, args.output)
    return 0
