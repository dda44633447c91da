"""From the pipeline's results to views."""

from dataclasses import replace

from actspot.core.records import FrameResult
from actspot.kiosk.engine.bodies import BodyProjector
from actspot.kiosk.engine.config import KioskConfig
from actspot.kiosk.engine.counts import DailyCounts
from actspot.kiosk.engine.state_machine import KioskStateMachine
from actspot.kiosk.engine.view import ControlState, KioskView
from actspot.model.file import load_model
from actspot.sources.base import SourceInfo


class KioskPresenter:
    """The kiosk for one source, as its worker and the app's preview both run it. It is for one thread at a time."""

    def __init__(self, config: KioskConfig, info: SourceInfo, counts: DailyCounts) -> None:
        self._projector = BodyProjector(info, config, "depth" in load_model(config.recognition.model).streams)
        self._state_machine = KioskStateMachine(config, counts, self._projector.aspect)

    def update(self, result: FrameResult, control: ControlState | None = None) -> KioskView:
        view = self._state_machine.update(result.frame.time, self._projector.bodies(result), result.messages, control)
        return replace(view, image=self._projector.image(result.frame)) if view.shows_people else view
