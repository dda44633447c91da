"""`actspot teach`: a model from a few clips of each action."""

import argparse
import logging
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

from actspot.cli.options import (
    add_pose_model_option,
    add_source_options,
    add_tier_option,
    check_model_path,
    pipeline_options_from,
    source_options_from,
)
from actspot.core.errors import ActspotError

if TYPE_CHECKING:
    from actspot.model.takes import ActionKind
    from actspot.teaching.draft import ModelDraft
    from actspot.teaching.folder import LabelledClip

_SHIPPED = "default"
_KINDS = {"movement": "a movement", "repetitive": "a repetitive movement", "pose": "a held pose"}

log = logging.getLogger("actspot")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "folder",
        nargs="?",
        type=Path,
        metavar="FOLDER",
        help="holds ACTION/one clip for each example, none/counter-examples, and recordings with an events file beside",
    )
    add("-o", "--output", type=Path, required=True, metavar="FILE.actspot", help="where the model goes")
    add("--extend", metavar="MODEL", help=f"keep this model's actions too; {_SHIPPED} is the built-in one")
    add_tier_option(add)
    add_pose_model_option(add)
    add = parser.add_argument_group("actions (each may be repeated)").add_argument
    add("--held", action="append", default=[], metavar="ACTION", help="is a held pose, whatever its clips suggest")
    add("--movement", action="append", default=[], metavar="ACTION", help="is a movement that each clip shows once")
    add("--repetitive", action="append", default=[], metavar="ACTION", help="is repeated in its clips, and counted")
    add("--rename", action="append", default=[], nargs=2, metavar=("OLD", "NEW"), help="of the model that is extended")
    add("--remove", action="append", default=[], metavar="ACTION", help="of the model that is extended")
    add_source_options(parser)


def run(args: argparse.Namespace) -> int:
    from actspot.core.text import one_line
    from actspot.model.file import load_model
    from actspot.teaching.draft import ModelDraft
    from actspot.teaching.folder import find_examples
    from actspot.teaching.review import review

    if not args.folder and not args.extend:
        raise ActspotError("Name a folder of examples, as in `actspot teach clips -o mine.actspot`.")
    check_model_path(args.output)
    draft = ModelDraft()
    if args.extend:
        draft = ModelDraft.extending(load_model(None if args.extend == _SHIPPED else Path(args.extend)))
    for name in args.remove:
        draft = draft.without(name)
    for name, new_name in args.rename:
        draft = draft.renamed(name, new_name)
    examples = (
        find_examples(
            args.folder,
            [taught_action.action.name for taught_action in draft.taught_actions],
            args.tier,
            source_options_from(args).speed,
        )
        if args.folder
        else {}
    )
    told: dict[ActionKind, list[str]] = {"movement": args.movement, "repetitive": args.repetitive, "pose": args.held}
    kinds = {name: kind for kind, names in told.items() for name in names}
    for name in kinds.keys() - {example.action for clips in examples.values() for example in clips}:
        if not draft.find(name):
            raise ActspotError(
                f"There are no examples of {one_line(name)}. Check the name after --held, --movement or --repetitive."
            )
    draft, titles = _with_examples(draft, examples, kinds, args)
    model = draft.save(args.output)
    checked = review(model.taught_actions, model.counterexamples)
    for taught_action in model.taught_actions:
        report = checked.reports[taught_action.action.name]
        source = f"{report.takes} take{'s' * (report.takes != 1)}"
        source += f" of {report.repetitions} repetitions" * (report.repetitions > report.takes)
        log.info("%s: %s, from %s. %s.", one_line(report.name), _KINDS[taught_action.kind], source, report.summary)
    for warning in checked.warnings:
        taught = draft.find(warning.action)
        title = titles.get(taught.takes[warning.take]) if taught and warning.take is not None else None
        log.warning("Warning: %s%s", warning.text, f" It is {title}." if title else "")
    log.info("%s", checked.advice)
    log.info("Wrote %s. Use it with --model %s.", args.output, args.output)
    return 0


def _with_examples(
    draft: "ModelDraft",
    examples: "dict[Path, list[LabelledClip]]",
    kinds: "dict[str, ActionKind]",
    args: argparse.Namespace,
) -> "tuple[ModelDraft, dict[object, str]]":
    """And where each new take came from."""
    from tqdm import tqdm
    from tqdm.contrib.logging import logging_redirect_tqdm

    from actspot.core.text import one_line
    from actspot.model.file import shipped_model
    from actspot.model.takes import Take
    from actspot.sources.opening import open_source
    from actspot.teaching.folder import measure
    from actspot.teaching.takes import UnusableTake
    from actspot.teaching.taught_actions import check_usable

    trained = draft.base or shipped_model()
    takes: dict[str | None, list[Take]] = defaultdict(list, {name: [] for name in kinds})
    titles: dict[object, str] = {}
    with logging_redirect_tqdm([log]):
        for path, wanted in tqdm(examples.items(), unit=" recordings", leave=False, disable=None):
            with open_source(path.absolute(), source_options_from(args)) as source:
                for example, take in measure(source, wanted, trained, pipeline_options_from(args)):
                    usable = takes[example.action]
                    try:
                        if isinstance(take, UnusableTake):
                            raise take
                        if example.action:
                            check_usable(take, kinds.get(example.action))
                    except UnusableTake as reason:
                        log.warning("Left out %s. %s", example.title, reason)
                    else:
                        usable.append(take)
                        titles[take] = example.title
    for name, usable in takes.items():
        if name is None:
            draft = draft.with_more_counterexamples(usable)
        elif usable or draft.find(name):
            draft = draft.with_more_takes(name, usable, kinds.get(name))
        else:
            raise ActspotError(f"No example of {one_line(name)} is usable, so nothing was written. Record it again.")
    return draft, titles
