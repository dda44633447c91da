"""What the app remembers between runs."""

import json
import logging
from collections.abc import Collection
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import platformdirs

from actspot.core.errors import ActspotError
from actspot.core.options import PipelineOptions
from actspot.core.safe_files import explained, set_aside, write_whole
from actspot.core.text import decode_text
from actspot.kinematics.angles import ANGLE_JOINTS
from actspot.triggers.dispatch import TriggerSettings

FORMAT = 1
MAX_RECENT = 8
THEMES = ("system", "light", "dark")
VIEWS = ("color", "depth", "both")

log = logging.getLogger("actspot")


@dataclass(frozen=True)
class Preferences:
    """The user's settings, as they are kept in app.json."""

    model: str = ""  # empty for the built-in one
    disabled: tuple[str, ...] = ()  # not the enabled ones, so that another model's actions start switched on
    sensitivity: float = PipelineOptions.sensitivity
    people: int = PipelineOptions.people
    nearest_only: bool = False
    max_distance: float = 0.0  # 0 is any distance
    cooldown: float = 0.0
    osc: str = ""
    websocket: str = ""
    origins: tuple[str, ...] = ()
    keys: dict[str, str] = field(default_factory=dict)
    stream: bool = False
    theme: str = "system"
    view: str = "both"
    mirror_cameras: bool = True
    side_panel: bool = True
    loop: bool = False
    sound: bool = True
    overlay: bool = True
    show_angles: bool = False
    joint: str = ""  # that is measured; empty for the one that moves most
    recent: tuple[str, ...] = ()
    recordings_folder: str = ""
    window: str = ""  # its position and size, as the toolkit codes them

    def applied_to(self, options: PipelineOptions, known: Collection[str]) -> PipelineOptions:
        """For a model with these actions."""
        enabled = frozenset(known) - set(self.disabled)
        return replace(
            options,
            actions=enabled if len(enabled) < len(known) else None,
            people=self.people,
            sensitivity=self.sensitivity,
            max_distance=self.max_distance or None,
            nearest_only=self.nearest_only,
            cooldown=self.cooldown,
        )

    @property
    def triggers(self) -> TriggerSettings:
        return TriggerSettings(self.osc or None, self.websocket or None, self.origins, self.keys, self.stream)

    @property
    def recordings(self) -> Path:
        return Path(self.recordings_folder or platformdirs.user_videos_path() / "actspot")


def trigger_preferences(triggers: TriggerSettings) -> dict[str, Any]:
    return asdict(triggers) | {"osc": triggers.osc or "", "websocket": triggers.websocket or ""}


class PreferencesFile:
    """Reads and writes the preferences.

    JSON. Entries that a later release added are kept, and a bad entry costs only itself.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or platformdirs.user_config_path("actspot", appauthor=False) / "app.json"
        self._stored: dict[str, Any] = {}
        self._damaged = False
        self.preferences = Preferences()
        try:
            self._stored = dict(json.loads(decode_text(self.path.read_bytes())))
        except FileNotFoundError:
            pass
        except (OSError, ValueError, TypeError, RecursionError) as error:
            self._damaged = True
            log.warning("The settings in %s cannot be read (%s), so the defaults are used.", self.path, error)
        for name in (each.name for each in fields(Preferences) if each.name in self._stored):
            try:
                self.preferences = _with(self.preferences, name, self._stored[name])
            except (ValueError, OverflowError, ActspotError):
                log.warning("The setting %s in %s is not valid, so its default is used.", name, self.path)

    def save(self, changes: dict[str, Any]) -> None:
        """On one thread at a time."""
        self._stored = {"format": FORMAT} | self._stored | changes
        with explained(self.path):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if self._damaged:  # perhaps by one slip in an editor
                set_aside(self.path, "damaged")
                self._damaged = False
        write_whole(self.path, json.dumps(self._stored, indent=2).encode())


def _with(preferences: Preferences, name: str, value: Any) -> Preferences:
    kind = type(getattr(preferences, name))
    if type(value) not in {tuple: (list,), float: (int, float)}.get(kind, (kind,)):
        raise ValueError(name)
    texts = value.values() if kind is dict else value if kind is tuple else ()
    if not all(isinstance(text, str) for text in texts):
        raise ValueError(name)
    changed = replace(preferences, **{name: kind(value)})
    if changed.theme not in THEMES or changed.view not in VIEWS or changed.joint not in ("", *ANGLE_JOINTS):
        raise ValueError(name)
    changed.applied_to(PipelineOptions(), ())
    return changed
