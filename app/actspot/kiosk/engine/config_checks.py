"""From the TOML file to a `KioskConfig`. Every mistake is reported with its key, before anything starts."""

import re
import tomllib
from collections.abc import Collection, Mapping
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from actspot.core.actions import Action
from actspot.core.errors import ActspotError
from actspot.core.options import PipelineOptions, SourceOptions
from actspot.core.records import Box
from actspot.kiosk.engine.config import PLACEHOLDER, ControlSettings, GameRules, KioskConfig, ScreenSettings
from actspot.kiosk.engine.contrast import LEGIBLE, contrast, parse_color
from actspot.kiosk.engine.toml_file import TomlTable, error_prefix, read_toml, suggestion, with_defaults
from actspot.model.file import load_model
from actspot.sources.opening import check_source
from actspot.sources.registry import LOOP, is_camera
from actspot.triggers.dispatch import TriggerSettings, parse_addresses

_ROTATIONS = (0, 90, 180, 270)


def load_config(path: Path | None = None, source: str = "") -> KioskConfig:
    """A `source` from the command line takes the place of the file's."""
    with error_prefix(str(path)) if path else nullcontext():
        config = parse_config(read_toml(path) if path else "", path.parent if path else Path(), not source)
    return replace(config, source=_source(source, Path(), config.source_options)) if source else config


def parse_config(text: str, folder: Path, with_source: bool = True) -> KioskConfig:
    """From valid TOML, whose paths are relative to `folder`. Without its source, that is not opened or checked."""
    given = tomllib.loads(text)
    table = with_defaults(given)
    _one_of("rotate", table["rotate"], _ROTATIONS)
    source_options = SourceOptions.from_mapping({key: value or None for key, value in table.items()})
    with error_prefix("source"):
        source = _source(table["source"], folder, source_options) if with_source else ""
    with error_prefix("model"):
        model_path = _file(table["model"], folder)
        known = {action.name: action for action in load_model(model_path).actions}
    with error_prefix("pose_model"):
        pose_model = _file(table["pose_model"], folder)
    enabled = _actions("actions", table["actions"], known) or tuple(known)
    _actions("names", table["names"], known)
    _actions("media", table["media"], known)
    _one_of("mode", table["mode"], ("game", "free_play"))
    _within("sounds.volume", volume := table["sounds"].pop("volume"), 0, 1)
    if table["mode"] == "free_play":
        table["game"]["rounds"] = 0
    game = _game(table["game"], {name: known[name] for name in enabled}, chosen=bool(table["actions"]))
    problems = _color_problems(table["colors"])
    if game.rounds and (start := given.get("game", {}).get("start_action")) and not game.start_action:
        problems.append(f"game.start_action: {start!r} is not one of the actions in use. {suggestion(start, enabled)}")

    def media(key: str, *names: str) -> tuple[Path, ...]:
        """Those that are there. A missing one must not stop the show."""
        found = []
        for name in names:
            try:
                found.append(_file(name, folder))
            except (ActspotError, OSError) as error:
                problems.append(f"{key}: {error}")
        return tuple(filter(None, found))

    logo = next(iter(media("screen.logo", table["screen"]["logo"])), None)
    backdrops = {
        state: path for state, name in table["backdrops"].items() for path in media(f"backdrops.{state}", name)
    }
    by_action = {a: media(f"media.{a}", *([n] if isinstance(n, str) else n)) for a, n in table["media"].items()}
    sounds = {
        cue: path
        for cue, name in table["sounds"].items()
        for path in ([None] if name == "none" else media(f"sounds.{cue}", name))
    }
    return KioskConfig(
        source=source,
        source_options=source_options,
        enabled=enabled,
        privacy=table["privacy"],
        recognition=replace(_recognition(table["recognition"], enabled), model=model_path, pose_model=pose_model),
        game=game,
        screen=_screen(table["screen"], logo),
        colors=table["colors"],
        triggers=_triggers(table["triggers"], enabled),
        names=table["names"],
        text=_texts(table["text"]),
        control=_control(table["control"]),
        backdrops=backdrops,
        media=by_action,
        volume=volume,
        sounds=sounds,
        problems=tuple(problems),
    )


def _source(spec: str, folder: Path, options: SourceOptions) -> str:
    spec = spec.removeprefix(LOOP)  # the kiosk loops every recording, and keeps its people out of the counts
    if spec in ("", "demo"):
        return spec
    if is_camera(spec):  # a misspelt option would else look like a camera that never comes
        check_source(spec, options)
        return spec
    path = _path(spec, folder)
    check_source(str(path.absolute()), options)
    return str(path.absolute())


def _path(name: str, folder: Path) -> Path:
    if re.search("[\x00-\x1f]", name):
        raise ActspotError("Put a path that has backslashes in single quotes.")
    return folder / (Path.home() / name[2:] if name[:2] in ("~/", "~\\") else name)


def _file(name: str, folder: Path) -> Path | None:
    if name and not _path(name, folder).is_file():
        raise ActspotError(f"There is no file {_path(name, folder)}. Paths are relative to the configuration's folder.")
    return _path(name, folder).absolute() if name else None


def _actions(key: str, names: Collection[Any], known: Collection[str]) -> tuple[str, ...]:
    for name in names:
        if not isinstance(name, str) or name not in known:
            raise ActspotError(f"{key}: {name!r} is not one of the actions in use. {suggestion(str(name), known)}")
    return tuple(dict.fromkeys(names))


def _one_of(key: str, value: object, choices: Collection[object]) -> None:
    if value not in choices:
        raise ActspotError(f"{key}: it must be one of {', '.join(map(str, choices))}, not {value!r}.")


def _within(key: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise ActspotError(f"{key}: it must be from {low} to {high}, not {value}.")


def _recognition(table: TomlTable, enabled: Collection[str]) -> PipelineOptions:
    zone = table["zone"]
    if len(zone) not in (0, 4) or any(type(edge) not in (int, float) for edge in zone):
        raise ActspotError("recognition.zone: it must be four numbers, such as [0.3, 0, 0.7, 1].")
    settings = PipelineOptions(frozenset(enabled))
    values: TomlTable = table | {"zone": Box(*zone) if zone else None, "max_distance": table["max_distance"] or None}
    for name, value in values.items():
        with error_prefix(f"recognition.{name}"):
            settings = replace(settings, **{name: value})
    return settings


def _game(table: TomlTable, enabled: Mapping[str, Action], chosen: bool) -> GameRules:
    _within("game.rounds", table["rounds"], 0, 50)
    _within("game.seconds", table["seconds"], 3, 120)
    _within("game.starts_after", table["starts_after"], 0, 3600)
    safe = tuple(name for name, action in enabled.items() if action.in_games in ("yes", chosen and "if_chosen"))
    start = table["start_action"]
    if start == with_defaults({})["game"]["start_action"] and start not in enabled:
        start = ""  # it is the default, which other actions or another model may lack
    _actions("game.start_action", [start] if start else [], enabled)
    if table["rounds"] and not start and not table["starts_after"]:
        raise ActspotError("game.starts_after: it is 0 and no start_action is in use, so no game could ever start.")
    asked = _actions("game.actions", table["actions"], enabled) or safe
    return GameRules(table["rounds"], table["seconds"], asked, start, table["starts_after"])


def _screen(table: TomlTable, logo: Path | None) -> ScreenSettings:
    _within("screen.number", table["number"], 0, 16)
    _one_of("screen.orientation", table["orientation"], ("auto", "landscape", "portrait"))
    _one_of("screen.rotate", table["rotate"], _ROTATIONS)
    _one_of("screen.people", table["people"], ("figures", "picture"))
    return ScreenSettings(table["number"], table["orientation"], table["rotate"], logo, table["font"], table["people"])


def _color_problems(table: TomlTable) -> list[str]:
    for name, value in table.items():
        if not re.fullmatch(r"#([0-9a-fA-F]{3}){1,2}", value):
            raise ActspotError(f'colors.{name}: it must be #rrggbb, such as "#ff7a3c", not {value!r}.')
    if contrast(parse_color(table["text"]), parse_color(table["background"])) < LEGIBLE:
        return [
            f"colors.text: {table['text']} cannot be read on {table['background']}. Choose a lighter or darker one."
        ]
    return []


def _control(table: TomlTable) -> ControlSettings:
    for key, use in (("osc", "OSC"), ("websocket", "WebSocket")):
        with error_prefix(f"control.{key}"):
            parse_addresses(table[key], use)
    return ControlSettings(table["osc"], table["websocket"])


def _triggers(table: TomlTable, enabled: Collection[str]) -> TriggerSettings:
    if not all(isinstance(origin, str) for origin in table["origins"]):
        raise ActspotError('triggers.origins: it must be a list of sites, such as ["https://example.org"].')
    for key in ("osc", "websocket", "origins"):
        with error_prefix(f"triggers.{key}"):
            TriggerSettings(**{key: table[key]}).check()
    for action in _actions("triggers.keys", table["keys"], enabled):
        with error_prefix(f"triggers.keys.{action}"):
            TriggerSettings(keys={action: table["keys"][action]}).check()
    osc, websocket = table["osc"] or None, table["websocket"] or None
    triggers = TriggerSettings(osc, websocket, tuple(table["origins"]), table["keys"], table["stream"])
    with error_prefix("triggers.stream"):
        triggers.check()
    return triggers


def _texts(table: TomlTable) -> TomlTable:
    for name, default in with_defaults({})["text"].items():
        offered = PLACEHOLDER.findall(default)
        if unknown := [word for word in PLACEHOLDER.findall(table[name]) if word not in offered]:
            choice = " and ".join(f"{{{word}}}" for word in offered) or "nothing in braces"
            raise ActspotError(f"text.{name}: {{{unknown[0]}}} cannot be filled in. This text takes {choice}.")
    return table
