"""Teaching in the app, with the real pipeline on a simulated performer."""

import time

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from actspot.core.records import Frame
from actspot.model.file import load_model
from actspot.sources.base import SourceInfo
from support.desktop import button, keys, pick, press
from support.performers import INTRINSICS, depth_of, model
from support.pupils import DEPTH, doing, draft_of, write_recording
from support.stand_ins import SteadyDevice


class Pupil(SteadyDevice):
    """A depth camera that sends the next image once the last has been measured, so that none is dropped.

    Its performer does the next of `takes` at the end of each countdown.
    """

    def __init__(self, user):
        super().__init__()
        self._user, self.moves, self._rest = user, [], doing("nothing")[0]
        self.takes = []

    def connect(self):
        super().connect()
        return SourceInfo("webcam:0", "kinect", True, None, DEPTH, None)

    def read(self):
        camera, deadline = self._user.workspace.camera, time.monotonic() + 0.3
        measured = camera and camera.captured_at
        while camera and camera.captured_at == measured and time.monotonic() < deadline:
            time.sleep(0.001)
        if (panel := self._user.window and self._user.window.teaching) and (
            take_sequence := panel.presenter.take_sequence
        ):
            if len(take_sequence.backlog) > 3:  # the window is behind, and its countdown with it
                return None
            if self.takes and take_sequence.cue[:3] == (4 - len(self.takes), 3, 1):
                self.moves = list(self.takes.pop(0))
        joints = self.moves.pop(0) if self.moves else self._rest
        self.stamp += 1 / 15
        return Frame(self.stamp, lambda: depth_of([joints]), intrinsics=INTRINSICS)


def name_action(user, name):
    panel = user.window.teaching
    QTest.keyClicks(panel.name, name)
    QTest.keyClick(panel.name, Qt.Key.Key_Return)
    user.window.refresh()
    return panel


def rename(user, name, new_name):
    title = user.window.teaching.cards[name].title
    title.setText(new_name)
    QTest.keyClick(title, Qt.Key.Key_Return)
    user.window.refresh()


def settle(user):
    user.until(lambda: not user.window.teaching.presenter.busy)


def mark(user, start, end):
    for moment, words in ((start, "Mark the start"), (end, "Mark the end")):
        user.seek(moment + 0.005)  # a frame's time may have been rounded up
        user.click(words)
    settle(user)


def test_three_takes_at_a_camera_can_be_tried_at_once_and_saved(start_app, rig, tmp_path):
    user = start_app()
    rig.device = pupil = Pupil(user)
    user.window.dialog_actions.open("webcam:0")
    user.until(lambda: user.scene.people)
    user.type("Ctrl+T")
    panel = name_action(user, "zig & <b>zag")
    pupil.takes = [doing("zigzag", seed=take, rest=1) for take in range(3)]
    user.click("Record 3 takes")
    user.until(lambda: panel.countdown.isVisible() and panel.countdown.cue.wait == 0)
    user.until(lambda: list(user.workspace.actions) == ["zig & <b>zag"] and user.scene.people)
    card = panel.cards["zig & <b>zag"]
    assert (len(card.tiles), panel.countdown.isVisible()) == (3, False)
    assert card.verdict.text() == "✓ 3 of 3 takes recognised when left out"
    user.until(lambda: card.score.score is not None)
    assert all(1.8 < len(tile.figure.prototype) / 15 < 3 for tile in card.tiles.values())  # trimmed from over 4 s
    assert user.window.model_button.text() == "Model: unsaved (1 taught action only)"
    pupil.moves = list(doing("zigzag", seed=9))
    user.until(lambda: "zig & <b>zag" in user.actions)
    with user.answering(pick(tmp_path / "mine.actspot")):
        user.click("Save…")
    user.until(lambda: user.workspace.preferences.model == str(tmp_path / "mine.actspot"))
    assert len(load_model(tmp_path / "mine.actspot").taught_actions[0].takes) == 3
    assert not panel.presenter.unsaved


def test_spans_of_a_recording_teach_and_nothing_is_lost_unasked(start_app, tmp_path):
    parts = [doing("zigzag", seed=1), doing("zigzag", seed=2), doing("wings"), doing("nothing")]
    ends = np.cumsum([0, *map(len, parts)]) / 15
    user = start_app()
    file = user.open(write_recording(tmp_path / "show.mkv", np.concatenate(parts)))
    user.menu("Recognition", "Teach actions")
    panel = name_action(user, "zigzag")
    for index in range(4):
        mark(user, ends[index], ends[index + 1] - 1 / 15)
    assert "no movement" in panel.problem.text()
    assert "Take 3 of “zigzag” is unlike the others" in panel.cards["zigzag"].verdict.text()
    list(panel.cards["zigzag"].tiles.values())[2].click()
    user.click("Delete the take")
    settle(user)
    assert len(panel.cards["zigzag"].tiles) == 2 and "⚠" not in panel.cards["zigzag"].verdict.text()
    QTest.mouseClick(panel.cards[None], Qt.MouseButton.LeftButton)
    mark(user, ends[2], ends[3])
    assert len(panel.presenter.draft.counterexamples) == 1
    user.click("Try it")
    user.until(lambda: not file.analysing and user.actions == ["zigzag", "zigzag"])
    with user.answering(press("Cancel")):
        user.window.close()
    assert user.window.isVisible() and "Save what you taught?" in user.questions[0]
    with user.answering(press("Discard")):
        panel.close()
    user.until(lambda: not user.window.teaching and len(user.workspace.actions) == len(model().actions))


@pytest.mark.parametrize("closing", ["panel", "window"])
def test_actions_of_a_saved_model_can_be_renamed_and_removed(start_app, tmp_path, closing):
    draft_of("zigzag", "t_pose", "wings", takes=1).save(path := tmp_path / "mine.actspot")
    user = start_app()
    user.drop(path)
    user.until(lambda: "wings" in user.workspace.actions)
    assert user.window.model_button.text() == "Model: mine (3 taught actions only)"
    path.unlink()  # or the file dialog would select it, and ask before replacing it
    user.type("Ctrl+T")
    panel = user.window.teaching
    settle(user)
    with user.answering(press("Remove")):
        user.click("Remove")
    settle(user)
    rename(user, "t_pose", "wings")
    assert "no other taught action" in panel.problem.text()
    rename(user, "t_pose", "T")
    button(panel, "Keep the built-in actions too").click()
    settle(user)
    with user.answering(press("Save…"), pick(edited := tmp_path / "edited.actspot")):
        (panel if closing == "panel" else user.window).close()
    user.until(lambda: not user.window.teaching and user.window.isVisible() == (closing == "panel"))
    taught = load_model(edited)
    assert [(taught_action.action.name, taught_action.held) for taught_action in taught.taught_actions] == [
        ("T", True),
        ("wings", False),
    ]
    assert taught.base


def test_one_marked_repetition_finds_the_others_and_each_answer_teaches(start_app, tmp_path):
    names = ("zigzag", "zigzag", "wings", "zigzag", "zigzag")
    parts = [doing(name, seed=seed, rest=0.5) for seed, name in enumerate(names)]
    joints = np.concatenate(parts)
    points = joints[..., :2] * (0.4, -0.4) + (0.7, 0.95)
    np.savez(
        tmp_path / "show.npz", time=np.arange(len(joints)) / 15, joints=points, visible=np.ones(joints.shape[:2], bool)
    )
    user = start_app()
    user.open(tmp_path / "show.npz")
    user.type("Ctrl+T")
    panel = name_action(user, "zigzag")
    mark(user, 0, len(parts[0]) / 15)
    assert user.window.width() == 1100  # as it was
    user.window.resize(1024, 600)
    user.until(lambda: panel.controls.found.text() == "3 more like it in this recording")
    user.click("Review")
    assert "A close match" in panel.controls.question.text()
    for key in "ysn":
        user.until(lambda: panel.presenter.matches.current)
        keys(key)()
    settle(user)
    assert (len(panel.cards["zigzag"].tiles), len(panel.cards[None].tiles)) == (2, 1)
    assert not panel.presenter.matches.current and len(panel.presenter.marked_takes()) == 3
    save = button(panel, "Save…")
    assert (user.window.width(), user.window.height()) == (1024, 600) and user.page.video_view.width() > 600
    assert save.visibleRegion().boundingRect() == save.rect()
    with user.answering(press("Discard")):
        panel.close()
    user.until(lambda: not user.window.teaching)
