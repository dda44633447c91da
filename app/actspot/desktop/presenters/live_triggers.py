"""Switching triggers on and off while the app runs."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

from actspot.core.records import FrameResult, Message
from actspot.desktop.presenters.background_tasks import BackgroundTasks, Failed
from actspot.triggers.dispatch import Triggers, TriggerSettings
from actspot.triggers.keys import prepare_keyboard
from actspot.triggers.sequencer import MessageSequencer


class LiveTriggers:
    """The app's triggers, whose ids go on across changes of source and of settings."""

    def __init__(self, tasks: BackgroundTasks, failed: Failed) -> None:
        self.settings = TriggerSettings()  # those in force
        self.sent: deque[tuple[TriggerSettings, Message]] = deque(maxlen=100)  # for whoever wants to show them
        self.tap: Callable[[FrameResult, object], None] | None = None  # gets every result, even with triggers off
        self._tasks, self._failed = tasks, failed
        self._triggers: Triggers | None = None
        self._sequencer = MessageSequencer()

    @property
    def summary(self) -> str:
        kinds = {"OSC": self.settings.osc, "WebSocket": self.settings.websocket, "keys": self.settings.keys}
        return ", ".join(name for name, setting in kinds.items() if setting)

    def configure(self, settings: TriggerSettings) -> None:
        if settings != self.settings:
            self.settings = settings
            if settings.keys:
                prepare_keyboard()
            self._tasks.enqueue(partial(self._open, settings), failed=partial(self._fail, settings))

    def publish(self, result: FrameResult, actions: Sequence[str], run: object) -> None:
        """From any thread."""
        if triggers := self._triggers:
            triggers.publish(result, actions, run)
        if tap := self.tap:
            tap(result, run)

    def inject(self, actions: Sequence[str], *messages: Message) -> None:
        if triggers := self._triggers:
            triggers.inject(messages, actions)

    def interrupt(self, run: object) -> None:
        """From any thread: end all that `run` began."""
        if triggers := self._triggers:
            triggers.interrupt(run)

    def close(self) -> None:
        """Waits for the last messages to go out."""
        triggers, self._triggers = self._triggers, None
        if triggers:
            triggers.close()

    def _open(self, settings: TriggerSettings) -> None:
        self.close()  # first, since the new feed may want the same port
        if settings.enabled:
            self._triggers = Triggers(settings, self._sequencer, lambda message: self.sent.append((settings, message)))

    def _fail(self, settings: TriggerSettings, reason: str) -> None:
        if settings is self.settings:
            self.settings = TriggerSettings()
        self._failed(f"Triggers are off. {reason}")
