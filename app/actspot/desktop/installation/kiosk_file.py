"""The app's settings as a kiosk.toml, and back."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import tomlkit

from actspot.core.safe_files import write_output
from actspot.desktop.presenters.preferences import trigger_preferences
from actspot.desktop.presenters.workspace import Workspace
from actspot.kiosk.engine.config import KioskConfig
from actspot.kiosk.engine.config_checks import parse_config
from actspot.kiosk.engine.toml_file import TomlTable, error_prefix, example_text, read_toml, with_defaults
from actspot.sources.registry import LOOP, is_camera


def settings_of(workspace: Workspace) -> TomlTable:
    """All that the app can set, under the kiosk's keys. Paths are `Path`s."""
    preferences, triggers, session = workspace.preferences, workspace.triggers.settings, workspace.session
    options = preferences.applied_to(workspace.options, workspace.actions)
    table: TomlTable = {
        "model": Path(preferences.model) if preferences.model else "",
        "actions": [name for name in workspace.actions if name in options.actions] if options.actions else [],
        "recognition": {
            "people": options.people,
            "sensitivity": options.sensitivity,
            "zone": [round(float(edge), 3) for edge in options.zone or ()],
            "max_distance": options.max_distance or 0.0,
            "nearest_only": options.nearest_only,
            "cooldown": options.cooldown,
        },
        "triggers": trigger_preferences(triggers) | {"origins": list(triggers.origins)},
    }
    if options.pose_model:
        table["pose_model"] = options.pose_model
    if session:
        spec, known = session.request.spec.removeprefix(LOOP), with_defaults({})
        table["source"] = spec if spec == "demo" or is_camera(spec) else Path(spec)
        table |= {key: value or known[key] for key, value in asdict(session.request.options).items() if key in known}
    return table


def kiosk_text(settings: TomlTable, path: Path | None) -> str:
    """The file at `path`, or else the example, with these settings. Its other settings and its comments stay."""
    with error_prefix(str(path)):
        document = tomlkit.parse(read_toml(path) if path and path.is_file() else example_text())
        before = with_defaults(document.unwrap())
    source = settings.get("source")
    if before["source"] and not (isinstance(source, str) and is_camera(source)):
        # A rehearsal on a recording does not replace the exhibit's camera.
        settings = {
            key: value for key, value in settings.items() if key in ("model", "actions", "recognition", "triggers")
        }
    _update(document, settings, before, _folder(path))
    return document.as_string()


def checked_config(text: str, path: Path | None) -> KioskConfig:
    """Its source is not opened, since the app may hold it."""
    with error_prefix(path.name if path else "kiosk.toml"):
        return parse_config(text, _folder(path), with_source=False)


def save(settings: TomlTable, path: Path, opened: Path | None) -> KioskConfig:
    """A new file beside the `opened` one starts as its copy. Nothing is written that the kiosk would refuse."""
    base = opened if opened and not path.exists() and _folder(opened) == _folder(path) else path
    config = checked_config(text := kiosk_text(settings, base), path)
    write_output(path, text.encode())
    return config


def apply(config: KioskConfig, workspace: Workspace, known_actions: list[str]) -> None:
    """The reverse of `settings_of`, but for the source."""
    options = config.recognition
    workspace.choose_model(str(options.model or ""))
    workspace.change(
        disabled=tuple(sorted(set(known_actions) - set(config.enabled))),
        people=options.people,
        sensitivity=options.sensitivity,
        nearest_only=options.nearest_only,
        max_distance=options.max_distance or 0.0,
        cooldown=options.cooldown,
        **trigger_preferences(config.triggers),
    )
    workspace.set_zone(options.zone)
    workspace.triggers.configure(config.triggers)


def _folder(path: Path | None) -> Path:
    return path.absolute().parent if path else Path.cwd()


def _update(table: Any, settings: TomlTable, before: TomlTable, folder: Path) -> None:
    for key, value in settings.items():
        if isinstance(value, Path):  # relative where it can be, so that the folder can be copied to the kiosk
            value = value.absolute()
            value = value.relative_to(folder).as_posix() if value.is_relative_to(folder) else str(value)
        if value == before.get(key):
            continue
        if isinstance(value, dict):
            if key not in table:
                table[key] = {}
            for gone in before[key].keys() - value.keys():
                del table[key][gone]
            _update(table[key], value, before[key], folder)
        else:
            table[key] = value
