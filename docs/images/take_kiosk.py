"""Retakes the kiosk's pictures, from its simulated visitors and the real pipeline.

python docs/images/take_kiosk.py
"""

import os
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt

from actspot.core.skeleton import WRISTS
from actspot.drawing.application import application
from actspot.kiosk.engine.config_checks import parse_config
from actspot.kiosk.engine.counts import DailyCounts
from actspot.kiosk.engine.presenter import KioskPresenter
from actspot.kiosk.engine.view import KioskView
from actspot.kiosk.engine.visitors import TOGETHER, SimulatedVisitors
from actspot.kiosk.screen.renderer import KioskRenderer
from actspot.kiosk.screen.theme import KioskLayout
from actspot.model.file import load_model
from actspot.pipeline.loop import Pipeline

HERE = Path(__file__).parent


def save(name, size, views):
    renderer = KioskRenderer(config, KioskLayout(size), app.font().family())
    for view in views:
        image = renderer.render(replace(view, stand_in="demo"), 1 / 30)
    smaller = image.scaledToWidth(size[0] * 2 // 3, Qt.TransformationMode.SmoothTransformation)
    smaller.save(str(HERE / name), quality=88)


os.environ["QT_QPA_PLATFORM"] = "offscreen"
app = application()
config = parse_config('game.actions = ["jumping_jack"]\ngame.starts_after = 3', HERE)
visitors, views = SimulatedVisitors(config.actions, [TOGETHER], pause=1), []
with Pipeline(visitors.info, load_model(), config.recognition) as pipeline:
    for view in map(KioskPresenter(config, visitors.info, DailyCounts(None)).update, pipeline.run(visitors)):
        visitors.watch(view)
        views += [view, view]
        if view.phase == "verdict":
            break
# The moment of the round at which hands are highest.
asked = [index for index, view in enumerate(views) if view.phase == "round"]
last = min(asked, key=lambda index: sum(body.pose.points[WRISTS, 1].sum() for body in views[index].bodies)) + 3
save("kiosk-game.jpg", (1920, 1080), views[last - 90 : last])
config = parse_config('game.actions = ["two_hand_wave", "jumping_jack", "wave"]', HERE)
save("kiosk-attract.jpg", (1080, 1920), [KioskView("attract")] * 110)
