"""Correcting a file's events, exporting them, and never losing them."""

import csv
import shutil
import sys
from pathlib import Path

import av
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QListWidget

from actspot.desktop.presenters.exports import EVENTS, VIDEO
from actspot.events.files import read_events, write_events
from support.desktop import keys, pick, press
from support.events import event
from support.stand_ins import FOUND


def fill(action=None, **numbers):
    def answer(dialog):
        if action:
            keys(action)()
        for name, value in numbers.items():
            getattr(dialog, name).setValue(value)
        press("OK")(dialog)

    return answer


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def corrected(user, clip):
    """The first wave is now a clap."""
    file = user.open(clip)
    user.pick_event(1.5, person=1)
    with user.answering(fill("clap")):
        user.type("E")
    assert user.actions == ["clap", "swipe_left", "wave"]
    return file


def test_events_are_corrected_deleted_and_added_with_undo(user, corrected, tmp_path):
    user.pick_event(3.5, person=2)
    user.type("Del")
    user.seek(7)
    with user.answering(fill("tip hat", end=7.75, person=3)):
        user.type("A")
    assert user.actions == ["clap", "wave", "tip hat"]
    user.type("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert user.actions == FOUND
    user.type("Ctrl+Y", "Ctrl+Y", "Ctrl+Shift+Z")
    user.export("Events", tmp_path / "out.csv")
    events = read_events(tmp_path / "out.csv")
    found = [(event.action, event.person, event.start, event.end) for event in events]
    assert found == [("clap", 1, 1, 2), ("wave", 1, 5, 6), ("tip hat", 3, 7, 7.75)]
    assert [row["id"] for row in rows(tmp_path / "out.csv")] == ["1", "3", "4"]
    assert not user.workspace.unsaved


def test_an_end_of_the_selected_event_can_be_dragged(user, clip):
    file = user.open(clip)
    user.pick_event(5.5, person=1)
    QTest.mousePress(*user.on_timeline(5.98, person=1))
    viewport, *_, place = user.on_timeline(7, person=1)
    QTest.mouseMove(viewport, place)
    QTest.mouseRelease(*user.on_timeline(7, person=1))
    assert (user.actions, file.event_store.selected.start, file.event_store.selected.end) == (
        FOUND,
        5,
        pytest.approx(7, abs=0.02),
    )


def test_an_event_that_ends_before_it_starts_is_refused(user, clip):
    user.open(clip)
    user.pick_event(1.5, person=1)
    problems = []
    with user.answering(fill(end=0.5), lambda dialog: (problems.append(dialog.problem.text()), dialog.reject())):
        user.type("E")
    assert (problems, user.workspace.unsaved) == (["The end must come after the start."], False)


@pytest.mark.parametrize(
    "leave",
    [
        lambda user: user.window.close(),
        lambda user: user.type("Ctrl+W"),
        lambda user: user.menu("File", "Play the demo"),
        lambda user: user.drop(user.workspace.file.request.spec),
        lambda user: user.drop("labels.csv"),
        lambda user: user.menu("Recognition", "Turn the source clockwise"),
    ],
    ids=["quit", "close", "demo", "drop", "import", "turn"],
)
def test_corrections_are_never_lost_without_a_question(read_only, user, corrected, leave):
    user.until(lambda: "copy the recording to a folder where you can write" in user.notices)
    with user.answering(press("Cancel")):
        leave(user)
    assert "corrections to clip.mp4" in user.questions[0]
    assert (user.window.isVisible(), user.workspace.file, user.actions[0]) == (True, corrected, "clap")


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_quitting_goes_ahead_only_once_the_corrections_are_written(read_only, user, corrected, tmp_path):
    (tmp_path / "taken.csv").symlink_to(tmp_path / "no such folder" / "out.csv")
    with user.answering(press("Export…"), pick(tmp_path / "taken.csv")):
        user.window.close()
    user.until(lambda: "taken.csv" in user.notices)
    assert user.window.isVisible()
    with user.answering(press("Export…"), pick(tmp_path / "kept")):
        user.window.close()
    user.until(lambda: not user.window.isVisible())
    assert read_events(tmp_path / "kept.csv")[0].action == "clap"


def test_fresh_events_are_not_offered_the_name_of_earlier_corrections(read_only, user, corrected, clip):
    def suggested(path):
        def answer(dialog):
            names.append(Path(dialog.selectedFiles()[0]).name)
            pick(path)(dialog) if path else dialog.reject()

        with user.answering(answer):
            user.window.dialog_actions.export(EVENTS)
        user.until(lambda: not user.workspace.export)
        return names[-1]

    names, kept = [], clip.with_name("clip events.csv")
    try:
        assert (suggested(kept), suggested(None)) == (kept.name, kept.name)
        user.open(clip)
        assert suggested(None) == "clip events (2).csv"
        user.workspace.start_export(EVENTS, kept)
        user.until(lambda: "clip events.earlier.csv" in user.notices)
        assert read_events(clip.with_name("clip events.earlier.csv"))[0].action == "clap"
    finally:
        for path in clip.parent.glob("clip events*"):
            path.unlink()


def test_corrections_can_be_discarded(read_only, user, corrected):
    with user.answering(press("Discard")):
        user.type("Ctrl+W")
    assert user.window.start.isVisible()


def test_corrections_outlive_a_new_analysis(user, corrected):
    user.tab("Settings")
    user.page.settings.sensitivity.setValue(80)
    user.until(lambda: not corrected.analysing)
    assert user.actions == ["clap", "swipe_left", "wave", "clap"]


def test_exported_events_can_be_imported_to_go_on(user, corrected, clip, tmp_path):
    user.export("Events", tmp_path / "out.eaf")
    (tmp_path / "elsewhere").mkdir()
    user.open(shutil.copy(clip, tmp_path / "elsewhere"))
    user.drop(tmp_path / "out.eaf")
    user.until(lambda: user.actions == ["clap", "swipe_left", "wave"])
    assert not user.workspace.unsaved
    user.type("Ctrl+Z")
    assert user.actions == FOUND


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl", "out.eaf"])
def test_export_and_import_keep_ids_and_whose_each_event_is(user, corrected, clip, tmp_path, name):
    def facts():
        return [(each.id, each.status, each.confidence) for each in user.workspace.file.event_store.for_export(0)]

    before = facts()
    assert [status for _, status, _ in before] == ["corrected", "detected", "detected"]
    user.export("Events", tmp_path / name)
    user.drop(tmp_path / name)
    user.until(lambda: corrected.event_store.corrections.imported)
    assert facts() == before


def test_another_recordings_events_are_imported_only_after_a_question(user, clip, tmp_path):
    user.open(clip)
    write_events(tmp_path / "other.csv", [event(source="other.mkv", action="bow")])
    with user.answering(press("Cancel")):
        user.drop(tmp_path / "other.csv")
    assert "another recording, other.mkv" in user.questions[0] and user.actions == FOUND
    with user.answering(press("Use them")):
        user.drop(tmp_path / "other.csv")
    assert user.actions == ["bow"]


def test_tiers_are_chosen_on_import(user, clip, tmp_path):
    def untick_speech(dialog):
        (item,) = dialog.findChild(QListWidget).findItems("speech", Qt.MatchFlag.MatchExactly)
        item.setCheckState(Qt.CheckState.Unchecked)
        press("OK")(dialog)

    user.open(clip)
    write_events(tmp_path / "a.eaf", [event(tier="moves", action="bow"), event(id=2, tier="speech", action="now bow")])
    with user.answering(untick_speech):
        user.drop(tmp_path / "a.eaf")
    assert user.actions == ["bow"]


def test_subtitles_do_not_count_as_keeping_corrections(read_only, user, corrected, tmp_path):
    user.export("Events", tmp_path / "out.srt")
    assert "clap" in (tmp_path / "out.srt").read_text(encoding="utf-8-sig")
    assert user.workspace.unsaved


def test_the_video_the_table_and_the_summary_carry_the_corrections(user, corrected, tmp_path):
    user.export("Summary", tmp_path / "summary.csv")
    user.export("Poses and scores per frame", tmp_path / "frames.csv")
    user.export("Annotated video", tmp_path / "annotated.mp4")
    summary = {row["action"]: row["count"] for row in rows(tmp_path / "summary.csv")}
    assert summary == {"clap": "1", "swipe_left": "1", "wave": "1"}
    table = [row for row in rows(tmp_path / "frames.csv") if row["person"] == "1"]
    assert [row["frame"] for row in table] == list(map(str, range(100)))
    assert [int(row["frame"]) for row in table if row["action"] == "clap"] == list(range(10, 21))
    with av.open(str(tmp_path / "annotated.mp4")) as video:
        assert sum(1 for _ in video.decode(video=0)) == 100


def test_an_export_never_replaces_the_recording(user, clip):
    before = clip.read_bytes()
    user.open(clip)
    user.workspace.start_export(VIDEO, clip)
    user.until(lambda: "it is also an input" in user.notices)
    assert clip.read_bytes() == before


def test_an_export_waits_for_the_analysis_and_can_be_cancelled(user, clip, recogniser, tmp_path):
    recogniser.hold_at = 2.5
    user.open(clip, analysed=False)
    for name in ("cancelled.csv", "whole.csv"):
        with user.answering(pick(tmp_path / name)):
            user.type("Ctrl+S")
        assert user.window.status.work.text() == "Analysing, then exporting"
        if name == "cancelled.csv":
            user.click("Cancel")
    recogniser.hold_at = 99
    user.until(lambda: "Exported" in user.notices)
    assert [event.action for event in read_events(tmp_path / "whole.csv")] == FOUND
    assert not (tmp_path / "cancelled.csv").exists()
