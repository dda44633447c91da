"""Retakes app.png from the real window playing the demo, and the launcher's icon from the app's.

xvfb-run -s "-screen 0 2560x1600x24" python docs/images/take_app.py
"""

import os
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QSize

from actspot.desktop.presenters.session import SourceRequest
from actspot.desktop.presenters.workspace import LaunchOptions
from actspot.desktop.window import MainWindow
from actspot.drawing.application import app_icon, application

ACTION = "two_hand_wave"
HERE = Path(__file__).parent

os.environ.setdefault("QT_SCALE_FACTOR", "2")
app = application()
with tempfile.TemporaryDirectory() as folder:
    window = MainWindow(LaunchOptions({"theme": "dark"}), Path(folder, "app.json"))
    workspace = window.workspace
    window.resize(1200, 720)
    window.show()
    workspace.open(SourceRequest("demo"))

    def wait_until(condition):
        while not condition():
            if problems := workspace.notices.current:
                raise SystemExit(problems[0].text)
            app.processEvents()
            time.sleep(0.002)

    wait_until(lambda: workspace.file and not workspace.file.analysing)
    file = workspace.file
    event = next(event for event in file.event_store.events if event.action == ACTION)
    times = [event.start + step / 30 for step in range(round((event.end - event.start) * 30))]
    index = list(workspace.actions).index(ACTION)

    def liveliness(moment):
        """A high score, with the arms out."""
        (person,) = file.people_at(moment)
        return person.scores[index] * (person.box.right - person.box.left)

    moment = max(times, key=liveliness)
    file.player.seek(moment - 2)  # played up to, so that the frame rate is a real one
    file.player.play()
    wait_until(lambda: file.position >= moment - 0.02)
    window.refresh()
    window.grab().save(str(HERE / "app.png"))
    app_icon().pixmap(QSize(256, 256), 1.0).save(str(HERE.parent.parent / "packaging" / "actspot.png"))
    window.close()
    workspace.quit()
