import pytest

from actspot.core.errors import ActspotError
from actspot.events.files import write_events
from actspot.events.labels import LabelFinder, check_times, read_labels
from support.events import event


def labels_beside(recording, tiers=None):
    return LabelFinder(recording.parent, tiers).labels_of(recording)


@pytest.mark.parametrize("name", ["a.csv", "a.CSV", "a.mkv.eaf", "a events.jsonl"])
def test_labels_are_found_beside_a_recording_even_if_it_was_renamed(tmp_path, name):
    write_events(tmp_path / name, [event(source="old name.mkv")])
    assert [label.action for label in labels_beside(tmp_path / "a.mkv")] == ["wave"]
    assert labels_beside(tmp_path / "b.mkv") is None


def test_a_file_of_many_recordings_gives_only_this_ones_events(tmp_path):
    events = [event(source="C:\\old\\a.mkv"), event(source="b.mkv", action="clap")]
    write_events(path := tmp_path / "all.csv", events)
    assert [(each.source, each.action) for each in read_labels(path, "takes/a.mkv").events] == [("takes/a.mkv", "wave")]
    with pytest.raises(ActspotError, match=r"none of them named c\.mkv"):
        read_labels(path, "c.mkv")
    write_events(path, [*events, event(source="")])
    with pytest.raises(ActspotError, match="some rows name none"):
        read_labels(path, "a.mkv")


def test_names_are_matched_as_people_type_them(tmp_path):
    typed = ["Swipe left", "swipe-left", "salue\u0301", "Salué", "A", "a"]
    write_events(tmp_path / "a.csv", [event(action=name) for name in typed])
    names = [label.action for label in read_labels(tmp_path / "a.csv", "a.mkv", ["swipe_left", "a", "A"]).events]
    assert names == ["swipe_left", "swipe_left", "salué", "salué", "A", "a"]


HEADER = "action,start,end\n"


def actions(labels):
    return [label.action for label in labels]


def test_of_two_files_only_the_apps_corrections_win(tmp_path):
    write_events(tmp_path / "s.csv", [event(source="s.mkv")])
    write_events(tmp_path / "s.eaf", [event(source="s.mkv")])
    assert actions(labels_beside(tmp_path / "s.mkv")) == ["wave"]
    write_events(tmp_path / "s events.csv", [event(source="s.mkv", action="clap", status="corrected")])
    assert actions(labels_beside(tmp_path / "s.mkv")) == ["clap"]
    (tmp_path / "s.csv").write_text(HEADER + "bow,1,2")
    with pytest.raises(ActspotError, match=r"s events\.csv and .*s\.csv .*different labels"):
        labels_beside(tmp_path / "s.mkv")


def test_one_file_serves_a_folder_but_plain_results_do_not(tmp_path):
    for name in ("day1/s.mp4", "day2/s.mp4", "day3/s.mp4"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).touch()
    (tmp_path / "annotations.csv").write_text("video,label,start,end\nday1/s.mp4,a,1,2\nday2/s.mp4,b,1,2\n")
    write_events(tmp_path / "all.csv", [event(source="day3/s.mp4")])
    finder = LabelFinder(tmp_path)
    assert [actions(finder.labels_of(tmp_path / day / "s.mp4")) for day in ("day1", "day2")] == [["a"], ["b"]]
    assert finder.labels_of(tmp_path / "day3/s.mp4") is None


def test_a_file_in_a_folder_above_is_not_given_to_a_namesake(tmp_path):
    (tmp_path / "wave").mkdir()
    for name in ("take.mp4", "wave/take.mp4", "wave/only.mp4"):
        (tmp_path / name).touch()
    (tmp_path / "study.csv").write_text("video,label,start,end\n/old/take.mp4,a,1,2\nonly.mp4,b,1,2\n")
    finder = LabelFinder(tmp_path)
    assert finder.labels_of(tmp_path / "wave/take.mp4") is None
    assert [actions(finder.labels_of(tmp_path / name)) for name in ("take.mp4", "wave/only.mp4")] == [["a"], ["b"]]


def test_labels_of_the_recording_next_to_it_are_refused(tmp_path):
    (tmp_path / "a.mp4").write_text("one")
    (tmp_path / "b.mp4").write_text("another")
    (tmp_path / "a.csv").write_text("video,label,start,end\nb.mp4,bow,1,2\n")
    with pytest.raises(ActspotError, match=r"labels are of b\.mp4"):
        labels_beside(tmp_path / "a.mp4")


def test_notes_and_workbooks_beside_a_recording_are_named(tmp_path, caplog):
    (tmp_path / "a.txt").write_text("Filmed on Monday.")
    assert labels_beside(tmp_path / "a.mp4") is None
    assert "a.txt" in caplog.text
    (tmp_path / "a.xlsx").touch()
    with pytest.raises(ActspotError, match=r"a\.xlsx.*CSV"):
        labels_beside(tmp_path / "a.mp4")


def test_tiers_that_may_hold_speech_must_be_chosen(tmp_path):
    write_events(tmp_path / "a.eaf", [event(tier="moves"), event(tier="speech", action="and again")])
    with pytest.raises(ActspotError, match=r"'moves', 'speech'.*--tier"):
        labels_beside(tmp_path / "a.mkv")
    with pytest.raises(ActspotError, match="no labels on a tier named 'move'"):
        labels_beside(tmp_path / "a.mkv", ["move"])
    assert actions(labels_beside(tmp_path / "a.mkv", ["moves"])) == ["wave"]
    write_events(tmp_path / "b.eaf", [event(), event(person=2, action="clap")])
    assert actions(labels_beside(tmp_path / "b.mkv")) == ["wave", "clap"]
    assert actions(labels_beside(tmp_path / "b.mkv", ["person 2"])) == ["clap"]


def test_labels_past_the_end_are_refused():
    check_times([event(start=9.0, end=11.0)], "a.mkv", 10.0)
    with pytest.raises(ActspotError, match="in seconds"):
        check_times([event(start=1200.0, end=3100.0)], "a.mkv", 10.0)
