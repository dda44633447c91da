"""Actions, models, looks and options, and what is remembered of them."""

import json
import sys
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QMessageBox

from actspot.cli.app import launch_from
from actspot.cli.main import main, parse
from actspot.model.file import encode_model, load_model
from support.desktop import pause, pick, press
from support.images import write_video
from support.stand_ins import FOUND


def test_switching_an_action_off_hides_it_at_once_and_is_remembered(user, clip, recogniser, start_app):
    user.open(clip)
    user.tab("Actions")
    gallery = user.page.gallery
    QTest.keyClicks(gallery.search, "wave")  # whose letters are also shortcuts
    user.click("Wave")
    assert (user.actions, recogniser.runs) == (["swipe_left"], 1)
    assert {name for name, card in gallery.cards.items() if card.isVisible()} == {"wave", "two_hand_wave"}
    user = start_app()
    user.open(clip)
    assert (user.actions, "1 action switched off" in user.window.status.source.text()) == (["swipe_left"], True)
    user.tab("Actions")
    user.click("All")
    assert user.actions == FOUND
    user.click("None")
    assert user.actions == []


def test_prototypes_move(user, clip):
    user.open(clip)
    user.tab("Actions")
    card = user.page.gallery.cards["jumping_jack"]
    pause(0)
    first = card.grab().toImage()
    user.until(lambda: card.grab().toImage() != first)


def test_settings_looks_and_recent_files_persist(user, clip, start_app):
    user.open(clip)
    user.tab("Settings")
    user.page.settings.sensitivity.setValue(80)
    user.menu("View", "Theme", "Light")
    user.type("F9")
    user = start_app()
    assert user.window.grab().toImage().pixelColor(5, 300).lightness() > 200
    user.click("clip.mp4")
    user.until(lambda: user.workspace.file and user.actions == [*FOUND, "clap"])
    assert not user.page.tabs.isVisible()
    user.menu("View", "Theme", "Dark")
    assert user.window.grab().toImage().pixelColor(600, 5).lightness() < 60


def test_another_model_can_be_chosen_and_a_bad_or_lost_one_is_explained(user, clip, tmp_path, start_app):
    model = load_model()
    own = replace(model, actions=(*model.actions, replace(model.actions[0], name="hop")))
    (tmp_path / "own.actspot").write_bytes(encode_model(own))
    (tmp_path / "bad.actspot").write_text("no model")
    user.open(clip)
    with user.answering(pick(tmp_path / "own.actspot")):
        user.menu("Recognition", "Choose a model")
    user.tab("Actions")
    user.until(lambda: "hop" in user.page.gallery.cards)
    user.drop(tmp_path / "bad.actspot")
    user.until(lambda: "bad.actspot is damaged" in user.notices)
    assert "hop" in start_app().workspace.actions
    (tmp_path / "own.actspot").unlink()
    user = start_app()
    assert ("hop" in user.workspace.actions, "The built-in model is used." in user.notices) == (False, True)


def test_options_hold_for_one_run(start_app, recogniser, clip, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    user = start_app(launch_from(parse(["--actions", "clap,swipe_left", "--sensitivity", "0.9", "--zone", "0,0,.5,1"])))
    user.open(clip)
    assert (user.actions, recogniser.pipeline.options.zone) == (["swipe_left", "clap"], (0, 0, 0.5, 1))
    user = start_app()
    user.open(clip)
    assert user.actions == FOUND


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--actions wvae", "wvae"),
        ("--key wvae=a", "wvae"),
        ("--key wave=rihgt", "rihgt"),
        ("--osc nine", "OSC address"),
        ("--people 0", "people must"),
        ("--model no", "Cannot read"),
    ],
)
def test_a_mistake_in_the_options_is_told_on_the_terminal(words, message, capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert main(["demo", *words.split()]) == 1
    assert message in capsys.readouterr().err


def test_bad_settings_cost_only_themselves_and_later_ones_are_kept(start_app, tmp_path):
    (path := tmp_path / "settings" / "app.json").parent.mkdir()
    path.write_text('{"format": 2, "people": 99, "theme": "light", "recent": [1], "holograms": true}', "utf-8-sig")
    user = start_app()
    preferences = user.workspace.preferences
    assert (preferences.people, preferences.theme, preferences.recent) == (4, "light", ())
    assert "The setting people" in user.notices
    user.quit()
    assert json.loads(path.read_text())["holograms"]
    path.write_text('{"theme": "light",,}')
    user = start_app()
    assert "cannot be read" in user.notices
    user.quit()
    assert path.with_name("app.damaged.json").read_text() == '{"theme": "light",,}'


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no markup in a file's name")
def test_names_stay_plain_text(read_only, user, tmp_path):
    name = "<b>Tom &amp; Jerry<img src=x> [*]" + " very long" * 18
    file = user.open(write_video(tmp_path / f"{name}.mp4", count=30))
    file.event_store.change(None, replace(file.event_store.events[0], action="<h1>bow", start=0))
    user.workspace.notices.error(f"{name} is a <i>problem")
    user.until(lambda: user.page.now.doing.text() == "<h1>bow" and user.workspace.unsaved)
    assert user.page.title.text() == f"{name}.mp4"
    assert user.window.windowHandle().title() == f"• {name}.mp4 \u2013 actspot"
    labels = [label for label in user.window.findChildren(QLabel) if "<" in label.text()]
    assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}
    assert user.window.minimumSizeHint().width() < 800
    user.window.commands.recent_menu.aboutToShow.emit()
    assert "Tom &&amp; Jerry" in user.window.commands.recent_menu.actions()[0].text()
    formats = []
    with user.answering(lambda box: (formats.append(QMessageBox.textFormat(box)), press("Discard")(box))):
        user.type("Ctrl+W")
    assert formats == [Qt.TextFormat.PlainText]


def test_full_screen_shows_the_picture_and_the_keys_still_work(user, clip):
    user.open(clip)
    user.type("F", ".")
    user.sees(0.1)
    assert (user.window.isFullScreen(), user.window.menuBar().isVisible(), user.page.tabs.isVisible()) == (1, 0, 0)
    user.type("Esc")
    assert (user.window.isFullScreen(), user.page.tabs.isVisible()) == (False, True)


def test_help_lists_the_shortcuts_and_none_has_two_meanings(user):
    keys = [key.toString() for action in user.window.actions() for key in action.shortcuts()]
    assert len(keys) == len(set(keys))
    shown = []
    with user.answering(lambda page: (shown.extend(each.text() for each in page.findChildren(QLabel)), page.reject())):
        user.type("F1")
    assert {"Frame forward", "Ctrl+R"} <= set(shown)
