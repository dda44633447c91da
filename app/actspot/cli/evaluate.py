"""`actspot evaluate`: a recipe's accuracy on a data set, or a model's events on your own labelled recordings."""

import argparse
import json
import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from actspot.cli.options import (
    add_recognition_options,
    add_source_options,
    check_model_path,
    pipeline_options_from,
    source_options_from,
)
from actspot.cli.recipe_options import add_recipe_options, plan_from, require_training_libraries
from actspot.core.errors import ActspotError
from actspot.training import BUILT_IN_RECIPE

if TYPE_CHECKING:
    from actspot.evaluation.metrics import EventMetrics
    from actspot.model.kinds import Model, TrainedModel
    from actspot.training.plan import TrainingPlan

log = logging.getLogger("actspot")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "With --recipe, trains on a data set's training subjects and tests on the others; if it is interrupted, the "
        "same command resumes. Without, scores each recording in FOLDER against the .csv, .eaf or .jsonl beside it."
    )
    add_recipe_options(parser, recipe=None, protocol="odd")
    add = parser.add_argument
    add("--seeds", type=int, default=1, metavar="N", help="train with so many seeds from --seed on (default 1)")
    add("--save-model", type=Path, metavar="FILE.actspot", help="keep the first seed's model")
    add("--overlap", type=float, default=0.5, help="the IoU that makes a hit in recordings (default 0.5)")
    add("--predictions", type=Path, metavar="FILE.csv", help="write each tested clip's answers; also .jsonl")
    add("--json", action="store_true", help="print every figure as JSON")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--report", type=Path, metavar="FILE.html", help="where the report goes, if not to a new file in this folder")
    add("--no-report", action="store_true", help="write none")
    add_source_options(parser)
    add_recognition_options(parser)


def run(args: argparse.Namespace) -> int:
    _check(args)
    if not args.recipe:
        _print_events(_on_recordings(args), args)
    elif args.model:
        protocol = args.protocol or args.usual_protocol
        _print_trials(_held_out_model(args, protocol), protocol, args)
    elif (plan := plan_from(args)).data.clips:
        _on_clips(plan, args)
    else:
        _refuse_training_options(args, f"one data set, and {args.folder} holds several")
        with plan.workspace("evaluate", args.restart) as workspace:
            model = plan.model(workspace)
            _save(model, args)
            _print_trials(model, plan.protocol, args)
    return 0


def _check(args: argparse.Namespace) -> None:
    if not 0 < args.overlap <= 1:
        raise ActspotError(f"--overlap must be above 0 and at most 1, not {args.overlap}.")
    if not 1 <= args.seeds <= 100:
        raise ActspotError(f"--seeds must be from 1 to 100, not {args.seeds}.")
    if args.recipe and args.protocol == "all":
        raise ActspotError("With every subject in training, none is left to test on. Use --protocol odd.")
    if args.model or not args.recipe:
        _refuse_training_options(args, "a --recipe that is trained here, without --model", bool(args.save_model))
    if args.save_model:
        check_model_path(args.save_model)
    if args.report and args.report.suffix.lower() not in (".html", ".htm"):
        raise ActspotError(f"A report's name ends in .html, and {args.report} does not. Choose another.")
    for name in ("actions", "people", "zone", "max_distance", "nearest_only", "cooldown") if args.recipe else ():
        if getattr(args, name) is not None:
            raise ActspotError(f"--{name.replace('_', '-')} is for labelled recordings, not --recipe. Leave it out.")
    pipeline_options_from(args)


def _refuse_training_options(args: argparse.Namespace, needs: str, saves: bool = False) -> None:
    options = {"--seeds": args.seeds > 1, "--report": args.report, "--predictions": args.predictions}
    for option, given in (options | {"--save-model": saves}).items():
        if given:
            raise ActspotError(f"{option} is for {needs}. Leave it out.")


def _on_clips(plan: "TrainingPlan", args: argparse.Namespace) -> None:
    from actspot.core.safe_files import check_distinct, check_writable, write_output
    from actspot.core.text import one_line
    from actspot.evaluation import tables
    from actspot.evaluation.folds import fold_results
    from actspot.evaluation.results import figures_of
    from actspot.events.tables import TableFormat, table_format_of
    from actspot.training.datasets.manifest import MANIFEST

    if args.report:
        check_writable(args.report)
    if args.predictions:
        table_format_of(args.predictions)
        check_distinct([args.predictions], [plan.data.folder / MANIFEST])
        check_writable(args.predictions)
    if args.save_model:
        plan.only_fold()
    sensitivity, keep = (
        pipeline_options_from(args).sensitivity,
        (lambda model: _save(model, args)) if args.save_model else None,
    )
    with plan.workspace(f"evaluate at {sensitivity}", args.restart) as workspace:
        figures = figures_of(plan, list(fold_results(plan, args.seeds, workspace, sensitivity, keep)))
        if args.json:
            print(json.dumps(figures, indent=1), flush=True)
            for note in figures["notes"]:
                log.warning("%s", note)
        else:
            print(
                *tables.clip_tables(figures), "\n".join(map(one_line, tables.summary(figures))), sep="\n\n", flush=True
            )
        if args.predictions:
            table = TableFormat(args.predictions, list(figures["predictions"][0]))
            write_output(args.predictions, table.header() + b"".join(map(table.row, figures["predictions"])))
            log.info("Wrote %s.", args.predictions)
        if not args.no_report:
            _write_report(figures, plan, args.report)


def _write_report(figures: dict[str, object], plan: "TrainingPlan", asked_for: Path | None) -> None:
    """Images of a user's own people are stored only on request."""
    from actspot.core.safe_files import write_output
    from actspot.evaluation.report import report_page
    from actspot.training.datasets.loading import BUILT_IN_SETS

    page = report_page(figures, plan.data, with_images=bool(asked_for) or figures["data"] in BUILT_IN_SETS)
    stem = re.sub(r"[^\w-]+", "-", f"{str(figures['data'])[:60]}-{plan.recipe}-{plan.protocol}").strip("-")
    path, number = asked_for or Path(f"{stem}.html"), 1
    while not asked_for and path.exists():
        path = Path(f"{stem}-{(number := number + 1)}.html")
    try:
        write_output(path, page)
    except ActspotError as error:
        if asked_for:
            raise
        log.warning("%s For that, add --report FILE.html.", error)
    else:
        log.info("Wrote the report %s.", path)


def _save(model: "Model", args: argparse.Namespace) -> None:
    from actspot.core.safe_files import write_output
    from actspot.model.file import encode_model

    if args.save_model:
        write_output(args.save_model, encode_model(model))
        log.info("Wrote %s.", args.save_model)


def _print_events(
    metrics_by_case: Iterable[tuple[str, "EventMetrics"]],
    args: argparse.Namespace,
    real_motion: dict[str, object] | None = None,
) -> None:
    """Of events, `accuracy` is the share of the true ones that were found."""
    from actspot.evaluation.tables import event_table, motion_table

    cases = {name: metrics.figures() for name, metrics in dict(metrics_by_case).items()}
    main = next(iter(cases.values()))
    figures = {"accuracy": main.get("recall")} | main | {"cases": cases}
    if args.json:
        print(json.dumps(figures | ({"real_motion": real_motion} if real_motion else {}), indent=1), flush=True)
    else:
        print(*([motion_table(real_motion)] if real_motion else []), event_table(cases), sep="\n\n", flush=True)


def _held_out_model(args: argparse.Namespace, protocol: str) -> "TrainedModel":
    from actspot.model.file import load_model
    from actspot.model.kinds import TrainedModel
    from actspot.training.protocols import SUBJECTS

    model, of_a_detector = load_model(args.model), args.recipe in (BUILT_IN_RECIPE, "detector", "default")
    if not of_a_detector or not isinstance(model, TrainedModel) or protocol not in SUBJECTS:
        raise ActspotError(
            "On a data set, --model takes only a model of the recipe built-in or detector, with --protocol odd or "
            "development. Leave it out, to train and test one."
        )
    if model.training.get("subjects") != protocol:
        raise ActspotError(
            f"{args.model} was not trained with --protocol {protocol}, so it may know the test subjects. "
            "Leave out --model to train one that does not."
        )
    return model


def _print_trials(model: "Model", protocol: str, args: argparse.Namespace) -> None:
    require_training_libraries("scipy")
    from actspot.evaluation.simulated_trials import SimulatedTrials
    from actspot.model.kinds import TrainedModel
    from actspot.training.datasets.motion_sets import FOLDER, available_files
    from actspot.training.motion_trials import motion_trials, recogniser_of
    from actspot.training.protocols import is_tested

    assert isinstance(model, TrainedModel)  # only the built-in recipe takes several data sets
    sensitivity, real_motion = pipeline_options_from(args).sensitivity, None
    simulated = SimulatedTrials(model, lambda subject: is_tested(protocol, subject), sensitivity).run(args.folder)
    if (args.folder / FOLDER).is_dir():
        files = available_files(args.folder, test_sets=protocol != "development")
        tested = (file for file in files if is_tested(protocol, file.subject))
        real_motion = motion_trials(tested, recogniser_of(model, sensitivity)).figures()
    _print_events(simulated, args, real_motion)


def _on_recordings(args: argparse.Namespace) -> Iterator[tuple[str, "EventMetrics"]]:
    from actspot.batch.recordings import find_recordings
    from actspot.evaluation.labelled_recordings import new_metrics, score
    from actspot.events.labels import LabelFinder, check_times
    from actspot.model.file import load_model
    from actspot.pipeline.loop import Pipeline
    from actspot.sources.opening import open_source

    model, options = load_model(args.model), pipeline_options_from(args)
    result_names = find_recordings([str(args.folder)])
    known = model.action_names
    finder = LabelFinder(args.folder, args.tier)
    labelled = {name: labels for name in result_names if (labels := finder.labels_of(Path(name), known)) is not None}
    if not labelled:
        raise ActspotError(
            f"No recording in {args.folder} has labels beside it, such as clip.csv for clip.mkv. "
            "For a data set, add --recipe and its name."
        )
    for name in result_names:
        if name not in labelled:
            log.warning("Left out %s, which has no label file.", name)
    unknown = {label.action for labels in labelled.values() for label in labels} - set(known)
    if unknown and options.actions is None:
        log.warning("The model lacks %s: those labels count as missed.", ", ".join(sorted(unknown)))
    yield "all", (total := new_metrics(model, args.overlap))
    for name, labels in labelled.items():
        yield str(result_names[name]), (metrics := new_metrics(model, args.overlap))
        with (
            open_source(name, source_options_from(args)) as source,
            Pipeline(source.info, model, options) as pipeline,
        ):
            check_times(labels, name, source.info.duration)
            score(pipeline, source, labels, (total, metrics))
