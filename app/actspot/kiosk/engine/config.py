"""The kiosk's settings."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from actspot.core.actions import Action
from actspot.core.options import PipelineOptions, SourceOptions
from actspot.core.text import action_title
from actspot.model.file import load_model
from actspot.triggers.dispatch import TriggerSettings

PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


@dataclass(frozen=True)
class GameRules:
    """The [game] section: what is asked for, for how long, and what starts a game."""

    rounds: int  # 0 in free play
    seconds: float
    actions: tuple[str, ...]
    start_action: str
    starts_after: float


@dataclass(frozen=True)
class ScreenSettings:
    """The [screen] section: which screen is used, and how."""

    number: int
    orientation: str
    rotate: int
    logo: Path | None
    font: str
    people: str


@dataclass(frozen=True)
class ControlSettings:
    """The [control] section: where commands are listened for."""

    osc: str
    websocket: str


@dataclass(frozen=True)
class KioskConfig:
    """A checked kiosk.toml. example.toml explains each setting."""

    source: str
    source_options: SourceOptions
    enabled: tuple[str, ...]
    privacy: bool
    recognition: PipelineOptions
    game: GameRules
    screen: ScreenSettings
    colors: Mapping[str, str]
    triggers: TriggerSettings
    names: Mapping[str, str]
    text: Mapping[str, str]
    control: ControlSettings
    backdrops: Mapping[str, Path]  # by state, or "default"
    media: Mapping[str, tuple[Path, ...]]  # by action
    volume: float
    sounds: Mapping[str, Path | None]  # those that replace built-in ones; None is silence
    problems: tuple[str, ...]  # mistakes that the kiosk can run with

    @property
    def actions(self) -> Mapping[str, Action]:
        """Those that are enabled. They are no field, because a process that is handed much starts slowly."""
        return _actions(self.recognition.model, self.enabled)

    def text_for(self, key: str, **values: object) -> str:
        return PLACEHOLDER.sub(lambda found: str(values[found[1]]), self.text[key])

    def title(self, action: str) -> str:
        return self.names.get(action, action_title(action))


@lru_cache(maxsize=1)
def _actions(model: Path | None, names: tuple[str, ...]) -> Mapping[str, Action]:
    return {action.name: action for action in load_model(model).actions if action.name in names}
