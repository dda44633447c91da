"""Figures as tables of text, for the terminal and the report."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from actspot.core.text import one_line

_EVENT_COLUMNS = {
    "events": "true events",
    "f1": "F1",
    "false_events": "false",
    "false_per_minute": "false/min",
    "delay_median": "delay",
    "delay_95": "delay 95%",
    "onset_delay_95": "cyclic 95%",
}


class TextTable(NamedTuple):
    """A titled table of figures that have been formatted."""

    title: str
    rows: list[list[str]]  # the first is the heading

    def __str__(self) -> str:
        rows = [[one_line(cell) for cell in row] for row in self.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ("  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip() for row in rows)
        return "\n".join(filter(None, [one_line(self.title), *lines]))


def summary(figures: Mapping[str, Any]) -> list[str]:
    seeds, trainings = figures["seeds"], figures["trainings"]
    settings = f"seed{'s' * (len(seeds) > 1)} {', '.join(map(str, seeds))}"
    settings += f", effort {figures['effort']:g}" if figures["effort"] != 1 else ""
    return [
        f"{figures['recipe']} on {figures['data']}, protocol {figures['protocol']}, {settings}: "
        f"{_percent(figures['accuracy'])} % of {figures['clips']} clips.",
        f"{f'Each of the {trainings} trainings' if trainings > 1 else 'Training'} took "
        f"{figures['training_seconds']:.0f} s, and {figures['training_cpu_seconds']:.0f} s of CPU time.",
        *figures["notes"],
    ]


def clip_tables(figures: Mapping[str, Any]) -> Iterator[TextTable]:
    """The most detailed come first, so that a terminal is left showing the accuracy."""
    branches = figures["branches"]
    first = next(iter(branches))
    yield action_table(first, branches[first])
    yield from finding_tables(figures["findings"])
    yield from accuracy_tables(figures)


def action_table(name: str, branch: Mapping[str, Any]) -> TextTable:
    rows = [[action, *map(_percent, rates.values())] for action, rates in branch["actions"].items()]
    return TextTable(f"By action, {name} (%)", [["", "TPR", "PPV", "F1", "FNR", "FDR"], *rows])


def accuracy_tables(figures: Mapping[str, Any]) -> Iterator[TextTable]:
    branches = figures["branches"]
    whole = next(iter(branches.values()))
    if len(whole["by_fold"]) > 1:
        rows = [[fold, *(_percent(b["by_fold"][fold]) for b in branches.values())] for fold in whole["by_fold"]]
        yield TextTable("Accuracy by fold (%)", [["", *branches], *rows])
    if len(whole["by_subject"]) > 1:
        rows = [[who, *(_percent(b["by_subject"][who]) for b in branches.values())] for who in whole["by_subject"]]
        yield TextTable("Accuracy by subject (%)", [["", *branches], *rows])
    titles = {"accuracy": "mean", "interval": "95 % interval", "spread": "SD of seeds", "fold_spread": "SD of folds"}
    keys = [key for key in titles if whole[key] is not None]
    rows = [[name, *(_percent(branch[key]) for key in keys)] for name, branch in branches.items()]
    yield TextTable("Accuracy (%)", [["", *(titles[key] for key in keys)], *rows])
    if figures["cases"]:
        yield event_table(figures["cases"], "Events in continuous streams")


def finding_tables(findings: Mapping[str, Any]) -> Iterator[TextTable]:
    plain = {key: value for key, value in findings.items() if not isinstance(value, dict)}
    groups = {key: value for key, value in findings.items() if key not in plain}
    for title, group in (groups | {"other_findings" if groups else "findings": plain}).items():
        if group:
            rows = [[key if group is not plain else _words(key), _plain(value)] for key, value in group.items()]
            yield TextTable(f"{_words(title).capitalize()}, from the training subjects", [["", ""], *rows])


def event_table(cases: Mapping[str, Mapping[str, Any]], title: str = "") -> TextTable:
    rows = [[name, *(_plain(figures[key]) for key in _EVENT_COLUMNS)] for name, figures in cases.items()]
    return TextTable(title, [["", *_EVENT_COLUMNS.values()], *rows])


def motion_table(figures: Mapping[str, Any]) -> TextTable:
    names = [*figures["of"], "calibration_error"]
    rows = [[_words(name), _plain(figures.get(name)), _plain(figures["of"].get(name))] for name in names]
    return TextTable("Real motion", [["", "figure", "of"], *rows])


def _percent(share: float | list[float] | None) -> str:
    if isinstance(share, list):
        return " to ".join(map(_percent, share))
    return "-" if share is None else f"{100 * share:.1f}"


def _plain(value: object) -> str:
    return "-" if value is None else ", ".join(map(str, value)) if isinstance(value, list) else _number(value)


def _number(value: object) -> str:
    return f"{round(value, 4):g}" if isinstance(value, float) else str(value)


def _words(key: str) -> str:
    return key.replace("_", " ")
