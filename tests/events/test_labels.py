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


def test_labels_past_the_end_are_refused():
    check_times([event(start=9.0, end=11.0)], "a.mkv", 10.0)
    with pytest.raises(ActspotError, match="in seconds"):
        check_times([event(start=1200.0, end=3100.0)], "a.mkv", 10.0)
