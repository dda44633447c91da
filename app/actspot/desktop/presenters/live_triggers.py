"""Switching triggers on and off while the app runs."""

from functools import partial

from actspot.core.records import Message
from actspot.desktop.presenters.background_tasks import BackgroundTasks, Failed
from actspot.triggers.dispatch import Triggers, TriggerSettings


class LiveTriggers:
    def __init__(self, tasks: BackgroundTasks, failed: Failed) -> None:
        self.settings = TriggerSettings()  # those in force
        self._tasks, self._failed = tasks, failed
        self._triggers: Triggers | None = None

    @property
    def summary(self) -> str:
        kinds = {"OSC": self.settings.osc, "WebSocket": self.settings.websocket, "keys": self.settings.keys}
        return ", ".join(name for name, setting in kinds.items() if setting)

    def configure(self, settings: TriggerSettings) -> None:
        if settings != self.settings:
            self.settings = settings
            self._tasks.enqueue(partial(self._open, settings), failed=partial(self._fail, settings))

    def send(self, message: Message) -> None:
        """From any thread."""
        if triggers := self._triggers:
            triggers.send(message)

    def close(self) -> None:
        """Waits for the last messages to go out."""
        triggers, self._triggers = self._triggers, None
        if triggers:
            triggers.close()

    def _open(self, settings: TriggerSettings) -> None:
        self.close()  # first, since the new feed may want the same port
        if settings.enabled:
            self._triggers = Triggers(settings)

    def _fail(self, settings: TriggerSettings, reason: str) -> None:
        if settings is self.settings:
            self.settings = TriggerSettings()
        self._failed(f"Triggers are off. {reason}")
