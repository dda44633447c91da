"""Reads the TOML file over the example, which holds the defaults and so also says what keys and types there are."""

import difflib
import math
import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

from actspot.core.errors import ActspotError
from actspot.core.text import decode_text, one_line

MAX_BYTES = 2**20
_KINDS = {
    bool: "true or false, without quotes",
    int: "a whole number, without quotes",
    float: "a number, without quotes",
    str: "text in quotes",
    list: "a list in [brackets]",
    dict: "a [section]",
}
_PORTS = ("triggers.osc", "triggers.websocket", "control.osc", "control.websocket")  # also as numbers, or in a list

TomlTable = dict[str, Any]


def example_text() -> str:
    return (files(__package__) / "example.toml").read_text("utf-8")


def with_defaults(given: TomlTable) -> TomlTable:
    """Every setting, with the keys and the types of those given checked."""
    defaults = tomllib.loads(example_text())
    return _merged(defaults, given, "", defaults)


@contextmanager
def error_prefix(key: str) -> Iterator[None]:
    try:
        yield
    except ActspotError as error:
        raise ActspotError(f"{key}: {error}") from error


def suggestion(word: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(word.lower(), known, n=1)
    return f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(known)}."


def read_toml(path: Path) -> str:
    """The text of a file that is valid TOML."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ActspotError(f"it is over {MAX_BYTES >> 20} MB, so it is no kiosk configuration.")
        text = re.sub(r"\r+\n?", "\n", decode_text(content))
    except OSError as error:
        raise ActspotError(f"{error.strerror}. `actspot kiosk --example` prints a file to start from.") from error
    except ValueError as error:
        raise ActspotError(str(error)) from error
    try:
        tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise ActspotError(_explain(str(error), text)) from error
    return text


def _explain(reason: str, text: str) -> str:
    """The parser names a line by its number. Quoting it shows the key too."""
    found = re.search(r"at line (\d+)", reason)
    line = (text.split("\n")[int(found[1]) - 1] if found else text.rstrip().rpartition("\n")[2]).rstrip()
    if text.startswith(("{\\rtf", "PK\x03\x04")):
        return "it is a word processor's document. Save it as plain text."
    if "\\" in line:
        remedy = "Put a path that has backslashes in single quotes."
    elif re.search("[=\\[,]\\s*[\u2018-\u201e\u00ab]", line):
        remedy = 'Use straight quotes ("), not curly ones.'
    elif re.search("[\u00a0\u200b\ufeff]", line):
        remedy = "The line holds an invisible character, such as a no-break space. Type it again."
    elif "overwrite" in reason or "twice" in reason:
        remedy = "Set each key and each [section] once."
    else:
        remedy = 'Write key = "text", key = 1.5 or key = true.'
    return f"{reason}: {_without_secrets(one_line(line)).strip()[:100]}  {remedy}"


def _without_secrets(text: str) -> str:
    """An address may hold a password."""
    return re.sub(r"://.*", "://...", text)


def _merged(defaults: TomlTable, given: TomlTable, section: str, everything: TomlTable) -> TomlTable:
    table = dict(defaults)
    for name, value in given.items():
        key = section + one_line(name)
        if defaults and name not in defaults:
            raise ActspotError(f"{key}: there is no such key. {_hint(name, defaults, everything)}")
        kind = type(defaults.get(name, ""))  # a section that is empty by default takes any name, with text
        if type(value) is list and key in _PORTS:
            value = ", ".join(map(str, value))
        elif type(value) is list and section == "media." and all(type(name) is str for name in value):
            kind = list
        if (kind is float or key in _PORTS) and type(value) is int:
            value = kind(str(value))
        if type(value) is not kind or (kind is float and not math.isfinite(value)):
            raise ActspotError(f"{key}: it must be {_KINDS[kind]}, not {_without_secrets(repr(value)):.60}.")
        table[name] = _merged(defaults[name], value, f"{key}.", everything) if kind is dict else value
    return table


def _hint(name: str, neighbours: TomlTable, everything: TomlTable) -> str:
    if name in everything:
        return "It belongs at the top of the file, above the first [section]."
    for section, table in everything.items():
        if isinstance(table, dict) and name in table:
            return f"It belongs under [{section}]."
    return suggestion(name, neighbours)
