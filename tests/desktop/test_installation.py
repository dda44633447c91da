"""Setting up an installation by eye."""

import tomllib

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from actspot.cli.main import main
from actspot.core.records import Box
from actspot.kiosk.engine.config_checks import load_config
from actspot.triggers.dispatch import TriggerSettings
from support.desktop import LEFT, PLAIN, pick
from support.loopback import OscListener

THEIRS = """# Hall 2
source = "kinect:1"  # above the screen

[recognition]
zone = [0.1, 0, 0.6, 1]
people = 2

[triggers]
osc = 9000
keys = {wave = "space"}

[text]
greet = "Grüß dich"
"""


@pytest.fixture
def panel(user):
    user.menu("Recognition", "Set up an installation")
    return user.window.installation


def switch_on(user, **settings):
    user.workspace.triggers.configure(TriggerSettings(**settings))
    user.until(lambda: not user.workspace.tasks._calls and user.workspace.triggers._triggers)
    user.window.installation.refresh()


def save(user, path):
    def answer(dialog):
        dialog.setOption(dialog.Option.DontConfirmOverwrite)
        pick(path)(dialog)

    user.workspace.notices.clear()
    with user.answering(answer):
        user.click("Save as kiosk.toml…")
    user.until(lambda: "Saved" in user.notices)
    return load_config(path)


def test_a_zone_drawn_on_the_mirror_reaches_recognition_and_can_be_typed_and_cleared(user, panel, camera, recogniser):
    panel.refresh()
    user.click("Draw the zone")
    editor = panel.zone_editor
    QTest.mousePress(editor, LEFT, PLAIN, editor.viewport.point(0.4, 0.2).toPoint())
    QTest.mouseRelease(editor, LEFT, PLAIN, editor.viewport.point(-0.2, 0.9).toPoint())
    assert editor.viewport.mirror and editor.isHidden()
    user.until(lambda: recogniser.pipeline.options.zone)
    assert user.scene.zone == recogniser.pipeline.options.zone == pytest.approx((0, 0.2, 0.4, 0.9), abs=0.01)
    panel.edges[2].setValue(55)
    user.until(lambda: recogniser.pipeline.options.zone == Box(0, 0.2, 0.55, 0.9))
    user.click("Draw the zone")
    QTest.keyClick(editor, Qt.Key.Key_Escape)
    assert editor.isHidden() and user.scene.zone
    user.click("Clear")
    user.until(lambda: recogniser.pipeline.options.zone is None)


def test_a_test_trigger_arrives_with_no_source_open_and_is_shown(user, panel):
    with OscListener() as listener:
        switch_on(user, osc=str(listener.port), stream=True)
        panel.test_action.setCurrentText("Clap")
        user.click("Send a test")
        user.until(lambda: "/actspot/left" in panel.sent.toPlainText())
        values = listener.until("/actspot/left")
    assert values["/actspot/detected"] == values["/actspot/ended"] == ["clap", 1, 1.0, 1]
    assert "/actspot/action/clap" in values
    assert (
        panel.sent.toPlainText().splitlines()[1]
        == f"/actspot/detected clap 1 1.00 1  (OSC to 127.0.0.1:{listener.port})"
    )


def test_the_preview_shows_the_apps_people_and_goes_with_the_app(user, panel, camera):
    user.click("Preview")
    user.until(lambda: panel.preview and panel.preview.view.shows_people)
    assert len(panel.preview.view.bodies) == 2 and panel.preview.isVisible() and not panel.preview.isFullScreen()
    panel.preview.close()
    assert panel.preview is None and user.workspace.triggers.tap is None
    user.click("Preview")
    user.until(lambda: panel.preview)
    user.workspace.close()
    user.until(lambda: panel.preview.view.phase == "waiting")


def test_it_is_all_saved_as_a_file_that_the_kiosk_takes(user, panel, camera, tmp_path):
    user.workspace.set_zone(Box(0.25, 0, 0.75, 1))
    user.workspace.change(sensitivity=0.7, disabled=("clap",))
    with OscListener() as listener:
        switch_on(user, osc=str(listener.port), stream=True)
        config = save(user, path := tmp_path / "kiosk.toml")
    assert (config.source, config.recognition.zone, config.recognition.sensitivity) == (
        "webcam:0",
        (0.25, 0, 0.75, 1),
        0.7,
    )
    assert set(user.workspace.actions) - set(config.enabled) == {"clap"}
    assert config.triggers == user.workspace.triggers.settings
    assert "# for each round" in path.read_text() and main(["kiosk", "--check", "--config", str(path)]) == 0


def test_their_own_file_keeps_its_texts_comments_and_camera(user, panel, clip, tmp_path, monkeypatch):
    monkeypatch.setattr(user.workspace.triggers, "_open", lambda _: None)  # no port is sent to, and no key pressed
    (path := tmp_path / "hall.toml").write_text(THEIRS, "utf-16")
    user.open(clip)
    with user.answering(pick(path)):
        user.click("Open…")
    assert (user.workspace.options.zone, user.workspace.preferences.people) == ((0.1, 0, 0.6, 1), 2)
    user.workspace.change(people=3)
    save(user, path)
    assert path.read_text("utf-8") == THEIRS.replace("people = 2", "people = 3")
    user.workspace.triggers.configure(TriggerSettings(keys={"clap": "b"}))
    save(user, copy := tmp_path / "copy.toml")
    assert tomllib.loads(copy.read_text("utf-8"))["triggers"] == {"osc": "", "keys": {"clap": "b"}}
    assert (tmp_path / "hall.earlier.toml").read_text("utf-16") == THEIRS
