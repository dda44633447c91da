"""A study in the window: from the folder, through review and coding, to the export."""

import csv
import shutil
from dataclasses import replace

import av
import numpy as np
import pytest
from PySide6.QtCore import QSize, Qt
from PySide6.QtTest import QTest

from actspot.core.errors import ActspotError
from actspot.desktop.presenters import soundtrack
from actspot.desktop.widgets.timeline_layout import TALL_ROW
from actspot.events.files import read_events
from actspot.study import folder as study_folder
from actspot.study.behaviours import Behaviour, write_behaviours
from support.desktop import LEFT, keys, pick
from support.images import color_image
from support.motion import write_squats
from support.stand_ins import FOUND

ENTER, TAB = Qt.Key.Key_Return, Qt.Key.Key_Tab


@pytest.fixture
def folder(tmp_path, clip):
    (tmp_path / "trial").mkdir()
    for name in "abc":
        shutil.copy(clip, tmp_path / "trial" / f"{name}.mp4")
    return tmp_path / "trial"


def states(user):
    return [row.summary.state for row in user.window.study.table.items]


def showing(user, name):
    file = user.until(lambda: (file := user.workspace.file) and file.info.name.endswith(name) and file)
    file.player.play(False)
    user.until(lambda: not file.analysing and file.setup)
    return file


def facts(file, *names):
    return [tuple(getattr(event, name) for name in names) for event in file.event_store.events]


def test_a_study_is_analysed_reviewed_reopened_and_exported(start_app, recogniser, folder, tmp_path):
    user = start_app()
    user.drop(folder)
    user.until(lambda: states(user) == ["analysed"] * 3)
    user.click("Review the next")
    showing(user, "a.mp4")
    user.pick_event(3.5, person=2)
    with user.answering(keys("Anna", ENTER)):
        user.type("R")
    user.type("Ctrl+Return")
    showing(user, "b.mp4")
    user.pick_event(1.5, person=1)
    user.type("Del")
    user.until(lambda: len(read_events(folder / "b.mp4.review.json")) == 2)  # on disk, with nothing closed

    user = start_app()
    user.drop(folder)
    user.until(lambda: states(user) == ["reviewed", "analysed", "analysed"])
    user.click("Review the next")
    showing(user, "b.mp4")
    assert (user.actions, recogniser.runs) == (FOUND[1:], 3)
    user.type("Shift+N")
    file = showing(user, "a.mp4")
    user.seek(3.5)
    assert [(each.name, each.action) for each in user.scene.people] == [("", None), ("Anna", "swipe_left")]
    assert (facts(file, "id", "status")[1], user.page.frame_number.text()) == ((2, "accepted"), "frame 35")
    assert user.window.minimumSizeHint().boundedTo(QSize(1024, 600)) == user.window.minimumSizeHint()
    user.type("Ctrl+W")
    with user.answering(pick(tmp_path / "out.csv")):
        user.click("Export the study")
    user.until(lambda: "Exported" in user.notices)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as table:
        counts = [(row["source"][0], row["person_name"], row["action"], row["count"]) for row in csv.DictReader(table)]
    assert counts[:3] == [("a", "", "wave", "2"), ("a", "Anna", "swipe_left", "1"), ("b", "", "wave", "1")]


def test_looking_at_a_recording_writes_nothing_and_a_correction_is_kept_with_its_rotation(user, clip):
    user.open(clip)
    user.menu("Recognition", "Turn the source clockwise")
    user.until(lambda: user.workspace.file and user.workspace.file.info.color.width == 120)
    showing(user, "clip.mp4")
    user.workspace.finish_saving()
    assert [path.name for path in clip.parent.iterdir() if path.name != "settings"] == ["clip.mp4"]
    user.pick_event(1.5, person=1)
    user.type("Del", "Ctrl+W")
    file = user.open(clip)
    assert (user.actions, file.restored, file.info.color.width) == (FOUND[1:], True, 120)


def test_a_read_only_study_says_what_to_do(user, folder, monkeypatch):
    def refuse(path):
        raise ActspotError(f"Cannot write {path}.")

    monkeypatch.setattr(study_folder, "Draft", refuse)
    user.drop(folder)
    user.until(lambda: "Copy the folder" in user.notices)
    assert (states(user), user.workspace.study.job) == (["new"] * 3, None)


def test_a_damaged_recording_does_not_stop_the_others(user, folder):
    (folder / "a.mp4").write_bytes(b"no video")
    user.drop(folder)
    user.until(lambda: states(user) == ["unreadable", "analysed", "analysed"])


def test_events_are_reviewed_by_keys_and_in_numbers(user, clip):
    file = user.open(clip)
    user.type("U", "Y")
    assert (facts(file, "status")[0], file.event_store.selected.id) == (("accepted",), 2)
    user.seek(3.5)
    user.type("S", "G", "Ctrl+Z")
    assert facts(file, "start", "end")[1:3] == [(3, 3.5), (3.5, 4)]
    user.tab("Events")
    user.page.events.search.setText("swipe")
    assert user.page.events.total.text() == "2 of 4 events, 1 to check"
    user.type("Ctrl+A", "Del")
    assert user.actions == ["wave", "wave"]
    user.pick_event(1.5, person=1)
    viewport, button, _, position = user.on_timeline(5.5, person=1)
    QTest.mouseClick(viewport, button, Qt.KeyboardModifier.ControlModifier, position)
    with user.answering(keys("bow", ENTER)):
        user.type("E")
    assert facts(file, "action", "status") == [("bow", "corrected")] * 2


def test_the_list_sorts_and_a_click_lands_within_the_event(user, clip):
    file = user.open(clip)
    file.event_store.change(first := file.event_store.events[0], replace(first, start=1.04))
    user.tab("Events")
    panel = user.page.events
    panel.list.horizontalHeader().setSortIndicator(1, Qt.SortOrder.AscendingOrder)
    assert [event.id for event in panel.table.items] == [2, 1, 3]
    QTest.mouseClick(panel.list.viewport(), LEFT, pos=panel.list.visualRect(panel.table.index(1, 1)).center())
    user.sees(1.1)
    assert user.scene.people[0].action == "wave"


def test_people_are_swapped_merged_and_ignored_in_every_export(user, clip, tmp_path):
    file = user.open(clip)
    user.seek(4.5)
    with user.answering(keys(ENTER)):
        user.menu("People", "Swap with another from here on")
    assert facts(file, "person") == [(1,), (2,), (2,)]
    user.menu("People", "Ignore the person")
    user.export("Poses and scores per frame", tmp_path / "frames.csv")
    with (tmp_path / "frames.csv").open(encoding="utf-8-sig") as table:
        rows = list(csv.DictReader(table))
    assert ({row["person"] for row in rows}, rows[40]["left"], rows[55]["left"]) == ({"2"}, "0.65", "0.15")
    assert (rows[55]["action"], user.actions) == ("wave", FOUND[1:])
    user.type("Ctrl+Z")
    with user.answering(keys(ENTER)):
        user.menu("People", "This is the same person as")
    assert (facts(file, "person"), file.event_store.people) == ([(2,)] * 3, [2])


def test_behaviours_are_coded_by_key_and_survive_a_trip_through_elan(user, folder, tmp_path):
    write_behaviours(folder, [Behaviour("talk", "A", tier="speech")])
    user.drop(folder)
    user.click("Review the next")
    file = showing(user, "a.mp4")
    with user.answering(
        keys("Zigzag", TAB, "a", TAB, Qt.Key.Key_Space, ENTER), lambda box: keys(ENTER)(box._rows[1][1].setText("x"))
    ):
        user.type("Ctrl+B")
    for seconds, key in ((0.5, "A"), (1.5, "X"), (2.5, "A")):
        user.seek(seconds)
        user.type(key)
    user.seek(7)
    with user.answering(keys("a door slams", ENTER)):
        user.type("C")
    names = "id", "action", "start", "end", "tier", "status", "comment"
    coded = [each for each in facts(file, *names) if each[5] == "added"]
    assert [each[1:5] for each in coded] == [
        ("talk", 0.5, 2.5, "speech"),
        ("Zigzag", 1.5, 1.5, ""),
        ("comment", 7, 7, ""),
    ]
    tops = {event.action: bar.top() for event, bar in user.page.timeline.timeline_layout.bars if event.start < 2}
    assert len(set(tops.values())) == 3
    user.export("Events", tmp_path / "out.eaf")
    assert [tuple(getattr(each, name) for name in names) for each in read_events(tmp_path / "out.eaf")] == facts(
        file, *names
    )
    user.type("A")
    user.seek(8)
    user.type("N")
    showing(user, "b.mp4")
    assert (7, 8) in [(each.start, each.end) for each in read_events(folder / "a.mp4.review.json")]


def test_repetitions_are_listed_plotted_and_shown_on_the_body(start_app, tmp_path):
    user = start_app()
    file = user.open(write_squats(tmp_path / "squats.npz", left=100, right=80))
    file.event_store.delete(file.event_store.events)
    squat = Behaviour("squat", "S")
    for seconds in (0, 6):
        file.coder.press(squat, 1, seconds)
    user.tab("Measure")
    user.type("Q")
    user.seek(1)
    user.until(lambda: len(user.page.measure.table.items) == 3 and user.scene.angles)
    assert [round(degrees, -1) for _, _, degrees in user.scene.angles] == [100, 80]
    assert ("picture's plane" in user.page.measure.note.text(), user.page.angle_plot.joint) == (True, "knee")
    user.window.grab()
    user.export("Repetitions", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().count(",knee,") == 3


def test_the_picture_zooms_the_timeline_grows_and_a_banner_moves_nothing(user, clip):
    user.open(clip)
    view = user.page.video_view
    before, whole = user.until(lambda: view.geometry()), view.viewports()["color"].rect
    user.workspace.notices.error("Something went wrong.")
    user.until(lambda: "wrong" in user.notices)
    assert view.geometry() == before
    user.type("Z", "H")
    assert (view.viewports()["color"].rect.width(), user.scene.overlay) == (2.5 * whole.width(), False)
    user.type("T")
    user.until(lambda: user.page.timeline.timeline_layout.row_height == TALL_ROW)


def test_space_still_plays_after_the_teaching_panel_has_closed(user, clip):
    file = user.open(clip)
    user.type("Ctrl+T")
    user.until(lambda: user.window.teaching.name.hasFocus())
    keys(Qt.Key.Key_Escape)()
    user.until(lambda: not user.window.teaching)
    user.type("Space")
    assert (user.workspace.file, file.player.playing) == (file, True)


def test_sound_follows_the_picture(user, tmp_path, monkeypatch):
    with av.open(str(path := tmp_path / "beep.mov"), "w") as file:
        video, audio = (
            file.add_stream("libx264", 10, width=64, height=48),
            file.add_stream("pcm_s16le", 48000, layout="mono"),
        )
        samples = (np.sin(np.arange(3 * 48000) / 20) * 20000 * (np.arange(3 * 48000) // 48000 == 1)).astype(np.int16)
        sound = av.AudioFrame.from_ndarray(samples[None], "s16", "mono")
        sound.sample_rate, sound.pts = 48000, 0
        for number in range(30):
            file.mux(video.encode(av.VideoFrame.from_ndarray(color_image(number % 25, 64, 48), "rgb24")))
        file.mux([*video.encode(None), *audio.encode(sound), *audio.encode(None)])
    file, played, now = user.open(path), [], [0.0]
    track = user.until(lambda: len(file.soundtrack.peaks) >= 299 and user.page.waveform.isVisible() and file.soundtrack)
    assert np.flatnonzero(np.array(track.peaks) > 0.1)[[0, -1]].tolist() == [100, 199]
    user.window.grab()

    class Playing:
        def __init__(self, blocks):
            self.first_loud, self.stopped = np.argmax(np.concatenate(list(blocks))[:, 0] > 0.1) / 48000, False
            played.append(self)

        def stop(self):
            self.stopped = True

    with monkeypatch.context() as patch:
        patch.setattr(user.workspace.audio, "play", Playing)
        patch.setattr(soundtrack.time, "monotonic", lambda: now[0])
        for now[0], position in ((0.0, 0.4), (0.1, 0.5), (0.2, 0.6), (0.3, 0.7), (0.9, 0.8)):  # the picture stalls last
            track.follow(position, audible=True)
        track.follow(0.8, audible=False)
    assert [each.first_loud for each in played] == pytest.approx([0.42, 0.12], abs=0.01)
    assert all(each.stopped for each in played)
