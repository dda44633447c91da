"""Retakes app.png and app.webp from the real window playing the simulated demo, and the launcher's icon from the app's.

xvfb-run -s "-screen 0 2560x1600x24" python docs/images/take_app.py

It steps through the demo frame by frame, so the result does not depend on how busy the machine is.
"""

import os
import tempfile
import time
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QSize
from PySide6.QtGui import QImage

from actspot.desktop.presenters.session import SourceRequest
from actspot.desktop.presenters.workspace import LaunchOptions
from actspot.desktop.window import MainWindow
from actspot.drawing.application import app_icon, application

HERE = Path(__file__).parent
STILL_ACTION = "two_hand_wave"
FIRST_ACTION, LAST_ACTION = "jumping_jack", "squat"  # of the animation
ANIMATION_FPS, ANIMATION_WIDTH, MAX_BYTES = 12, 840, 1_500_000


def wait_until(condition):
    while not condition():
        if problems := window.workspace.notices.current:
            raise SystemExit(problems[0].text)
        app.processEvents()
        time.sleep(0.002)


def grab_at(moment):
    file.player.seek(moment)
    wait_until(lambda: 0 <= moment - file.images.time + 1e-6 < 1 / file.info.fps)
    window.refresh()
    return window.grab().toImage()


def first_event(action):
    return next(event for event in file.event_store.events if event.action == action)


def take_still():
    event, index = first_event(STILL_ACTION), list(window.workspace.actions).index(STILL_ACTION)

    def score_with_arms_out(moment):
        (person,) = file.people_at(moment)
        return person.scores[index] * (person.box.right - person.box.left)

    times = (event.start + step / 30 for step in range(round((event.end - event.start) * 30)))
    grab_at(max(times, key=score_with_arms_out)).save(str(HERE / "app.png"))


def take_animation():
    start, end = first_event(FIRST_ACTION).start - 0.5, first_event(LAST_ACTION).end + 0.6
    times = (start + step / ANIMATION_FPS for step in range(round((end - start) * ANIMATION_FPS)))
    first, *rest = (scaled_down(grab_at(moment)) for moment in times)
    path, milliseconds = HERE / "app.webp", round(1000 / ANIMATION_FPS)
    first.save(path, save_all=True, append_images=rest, duration=milliseconds, quality=55, kmin=40, kmax=60)
    if path.stat().st_size > MAX_BYTES:
        raise SystemExit(f"{path} is too large for the README: {path.stat().st_size} bytes.")


def scaled_down(grab):
    rgb = grab.convertToFormat(QImage.Format.Format_RGB888)
    image = Image.frombytes("RGB", (rgb.width(), rgb.height()), bytes(rgb.bits()), "raw", "RGB", rgb.bytesPerLine())
    return image.resize((ANIMATION_WIDTH, image.height * ANIMATION_WIDTH // image.width), Image.Resampling.LANCZOS)


os.environ.setdefault("QT_SCALE_FACTOR", "1.5")
app = application()
with tempfile.TemporaryDirectory() as folder:
    window = MainWindow(LaunchOptions({"theme": "dark"}), Path(folder, "app.json"))
    window.resize(1120, 672)
    window.show()
    window.workspace.open(SourceRequest("demo"))
    wait_until(lambda: window.workspace.file and not window.workspace.file.analysing)
    file = window.workspace.file
    file.player.play(False)
    window.status.speed.hide()  # the frame rate, which means nothing while stepping
    take_still()
    take_animation()
    app_icon().pixmap(QSize(256, 256), 1.0).save(str(HERE.parent.parent / "packaging" / "actspot.png"))
    window.close()
    window.workspace.quit()
