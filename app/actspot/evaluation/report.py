"""A study as one HTML page that needs no other file, no network and no script."""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from actspot.core.text import one_line
from actspot.evaluation import tables
from actspot.training.datasets.loading import DatasetFolder
from actspot.training.papers.motion_images import motion_images

_STYLE = """
body { font: 15px/1.4 sans-serif; color: #1b1f24; background: white; max-width: 78em; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 2em; border-bottom: 1px solid #ccd }
table { border-collapse: collapse; margin: 0 2em 1.5em 0; display: inline-table; vertical-align: top }
caption { text-align: left; font-weight: bold; padding: 0.4em 0 }
td, th { padding: 0.1em 0.6em; text-align: right; font-weight: normal }
tr > th:first-child { text-align: left }
thead th { color: #556 }
.matrix td { width: 1.9em; height: 1.9em; padding: 0; text-align: center; font-size: 12px; border: 1px solid #eef }
.matrix th { font-size: 12px; white-space: nowrap }
.matrix thead th { vertical-align: bottom; text-align: center; padding: 0.3em 0 }
.matrix thead span { writing-mode: vertical-rl; transform: rotate(180deg) }
.matrix td { print-color-adjust: exact }
figure { display: inline-block; margin: 0 1.5em 1.2em 0 }
figure img { margin-right: 2px }
figcaption { font-size: 13px; max-width: 228px; overflow-wrap: anywhere }
"""


def report_page(figures: Mapping[str, Any], data: DatasetFolder, with_images: bool) -> bytes:
    title = _text(f"{figures['recipe']} on {figures['data']}")
    parts = [
        f'<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8"><title>{title}</title>',
        f'<meta name="viewport" content="width=device-width"><style>{_STYLE}</style></head><body><h1>{title}</h1>',
        *(f"<p>{_text(line)}</p>" for line in tables.summary(figures)),
        *map(_table, tables.accuracy_tables(figures)),
    ]
    for name, branch in figures["branches"].items():
        parts.append(f"<h2>{_text(name)}</h2>")
        parts += [_matrix(figures["actions"], np.array(branch["confusion"])), _table(tables.action_table(name, branch))]
    if findings := list(map(_table, tables.finding_tables(figures["findings"]))):
        parts += ["<h2>Findings</h2>", *findings]
    if with_images and (images := list(_images(data))):
        legend = "Each action's first clip: the DMM on the left, and the EDMM on the right. The scale is logarithmic."
        parts += [f"<h2>Motion maps</h2><p>{legend}</p>", *images]
    return "\n".join([*parts, "</body></html>\n"]).encode()


def _table(table: tables.TextTable) -> str:
    heading, *rows = table.rows
    head = "".join(f"<th>{_text(cell)}</th>" for cell in heading)
    body = (f"<th>{_text(name)}</th>" + "".join(f"<td>{_text(cell)}</td>" for cell in cells) for name, *cells in rows)
    return _frame("plain", _text(table.title), head, body)


def _matrix(actions: Sequence[str], counts: NDArray[np.int64]) -> str:
    answers = [*actions, "no answer"] if counts[:, -1].any() else actions
    head = "".join(f"<th><span>{_text(name)}</span></th>" for name in ("", *answers))

    def cell(row: int, column: int) -> str:
        if not (count := counts[row, column]):
            return "<td></td>"
        colour, strength = "60,140,230" if row == column else "235,80,60", 0.15 + 0.65 * count / counts[row].sum()
        label = _text(f"{actions[row]} as {answers[column]}")
        return f'<td style="background: rgba({colour},{strength:.2f})" title="{label}">{count}</td>'

    body = (
        f"<th>{_text(name)}</th>" + "".join(cell(row, column) for column in range(len(answers)))
        for row, name in enumerate(actions)
    )
    return _frame(
        "matrix", "Clips of all folds and seeds: a row for what was done, a column for the answer", head, body
    )


def _frame(kind: str, caption: str, head: str, body: Iterator[str]) -> str:
    rows = "\n".join(f"<tr>{row}</tr>" for row in body)
    return f'<table class="{kind}"><caption>{caption}</caption><thead><tr>{head}</tr></thead>{rows}</table>'


def _images(data: DatasetFolder) -> Iterator[str]:
    assert data.clips
    firsts = {sample.action: sample for sample in reversed(data.clips.samples) if sample.frames}
    samples = [firsts[name] for name in data.clips.catalogue.names if name in firsts]
    for sample, pair in zip(samples, motion_images(samples, data.cache), strict=True):
        images = "".join(map(_image, pair, ("DMM", "EDMM")))
        yield f"<figure>{images}<figcaption>{_text(sample.action)} ({_text(sample.name)})</figcaption></figure>"


def _image(image: NDArray[np.uint8], name: str) -> str:
    coloured = cv2.applyColorMap(image, cv2.COLORMAP_INFERNO)
    content = b64encode(cv2.imencode(".png", coloured)[1].tobytes()).decode()
    return f'<img alt="{name}" src="data:image/png;base64,{content}">'


def _text(text: str) -> str:
    return escape(one_line(text))
