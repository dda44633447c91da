"""The window and its dialogs, with no mouse."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from support.desktop import keys

Key = Qt.Key


def focus():
    widget = QApplication.focusWidget()
    return widget.accessibleName() or widget.objectName() or widget.text()


@pytest.mark.parametrize(
    ("menu", "first"),
    [
        (("File", "Open a recording"), "fileNameEdit"),
        (("File", "Export", "Events"), "fileNameEdit"),
        (("Edit", "Add an event"), "Action"),
        (("Recognition", "Live triggers"), "OSC address"),
        (("Help", "Keyboard shortcuts"), "Close"),
        (("Help", "About actspot"), "OK"),
    ],
    ids=lambda each: each[-1] if isinstance(each, tuple) else "",
)
def test_each_dialog_starts_where_the_work_is_and_escape_changes_nothing(user, clip, menu, first):
    file, focused = user.open(clip), []
    file.event_store.change(file.event_store.events[0], None)
    with user.answering(lambda _: (focused.append(focus()), keys(Key.Key_Escape)())):
        user.menu(*menu)
    assert (focused, user.workspace.file, user.actions) == ([first], file, ["swipe_left", "wave"])


def test_an_event_is_added_by_typing(user, clip):
    file = user.open(clip)
    with user.answering(keys("bow", Key.Key_Tab, "3", Key.Key_Tab, "7", Key.Key_Tab, "8", Key.Key_Return)):
        user.type("A")
    added = file.event_store.selected
    assert (added.action, added.person, added.start, added.end) == ("bow", 3, 7, 8)


def test_triggers_are_typed_and_a_mistake_keeps_the_dialog_open(user):
    seen = []
    with user.answering(
        keys("nine", *[Key.Key_Tab] * 4, Key.Key_Right, "left", Key.Key_Down, "b", Key.Key_Return, Key.Key_Return),
        lambda dialog: (seen.extend((dialog.problem.text(), dialog.settings().keys)), dialog.reject()),
    ):
        user.menu("Recognition", "Live triggers")
    assert seen[0].startswith("The OSC address is nine.")
    assert seen[1] == dict(zip(sorted(user.workspace.actions), ["left", "b"], strict=False))


def test_the_start_view_takes_the_keyboard_back_and_enter_chooses(user, clip):
    user.open(clip)
    user.type("Ctrl+W")
    assert focus() == "Open a recording…"
    keys(Key.Key_Tab, Key.Key_Return)()
    user.until(lambda: user.scene.simulated)


def test_escape_closes_the_teaching_panel(user, clip):
    user.open(clip)
    user.type("Ctrl+T")
    user.until(lambda: user.window.teaching.name.isVisible() and user.window.teaching.name.hasFocus())
    keys(Key.Key_Escape)()
    user.until(lambda: not user.window.teaching)


def test_controls_can_be_worked_from_the_keyboard(user, clip):
    file = user.open(clip)
    user.tab("Settings")
    settings = user.page.settings
    user.type("Home")
    for control, key in ((settings.sensitivity, Key.Key_Right), (settings.nearest_only, Key.Key_Space)):
        control.setFocus()
        QTest.keyClick(control, key)
    preferences = user.workspace.preferences
    assert (preferences.sensitivity, preferences.nearest_only, file.player.playing, file.position) == (0.55, 1, 0, 0)
