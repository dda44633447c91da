import csv
import json
import os
import stat
from dataclasses import replace

import av
import pympi
import pytest
from hypothesis import given
from hypothesis import strategies as st

from actspot.core.errors import ActspotError
from actspot.events import files
from actspot.events.fields import event_fields
from actspot.events.files import read_events, write_events
from support.events import WAVE, event

EVENTS = [
    WAVE,
    event(id=2, person=2, action="挥手", start=2.0, end=2.5, box=None, streams=()),
    event(id=3, action='say "hi", <then> & go', start=3.0, end=3723.456),
]


def labels(events):
    return [(each.person, each.action, each.start, each.end) for each in events]


def test_json_lines_follow_the_contract(tmp_path):
    write_events(tmp_path / "e.jsonl", [WAVE])
    assert json.loads((tmp_path / "e.jsonl").read_text()) == {
        "source": "a.mkv",
        "person": 1,
        "action": "wave",
        "start": 1.2,
        "end": 3.1,
        "detected_at": 2.0,
        "confidence": 0.97,
        "id": 1,
        "box": [0.25, 0.1, 0.5, 0.9],
        "streams": ["depth", "pose"],
    }


@pytest.mark.parametrize("name", ["e.jsonl", "e.csv", "E.CSV"])
@pytest.mark.parametrize("events", [EVENTS, []])
def test_events_read_back_whole(tmp_path, name, events):
    write_events(tmp_path / name, events)
    assert read_events(tmp_path / name) == events


@given(
    name=st.text(st.sampled_from("'=+-@\"\t\n,;|. 01aé录") | st.characters(categories=["L", "P"]), min_size=1).filter(
        lambda name: name == name.strip()
    ),
    start=st.integers(0, 10**7),
)
def test_any_name_and_time_survive_csv(tmp_path, name, start):
    events = [event(action=name, source=name, start=start / 1000, end=start / 1000)]
    write_events(tmp_path / "e.csv", events)
    assert read_events(tmp_path / "e.csv") == events


@pytest.mark.parametrize(
    "name", ["=1+1", "+1", "-x", "@SUM(A1)", "\t=1", " =1", "007", "1-2", "1E5", "march 2", "true"]
)
def test_names_stay_text_in_a_spreadsheet(tmp_path, name):
    write_events(tmp_path / "e.csv", [event(action=name, source=name)])
    assert (tmp_path / "e.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    (row,) = csv.DictReader((tmp_path / "e.csv").read_text("utf-8-sig").splitlines())
    assert (row["action"], row["source"], row["start"]) == ("'" + name, "'" + name, "1.2")


def test_a_name_with_another_separator_stays_one_cell(tmp_path):
    write_events(tmp_path / "e.csv", [event(action="a;=1+1")])
    assert b',"a;=1+1",' in (tmp_path / "e.csv").read_bytes()


SAVED = {
    "plain": "action,start,end\nsalut é,1.5,62.25\n".encode(),
    "excel": "action,start,end\r\nsalut é,1.5,62.25\r\n".encode("utf-8-sig"),
    "excel in german": "Action;Start;End\r\nsalut é;1,5;62,25\r\n;;\r\n".encode("utf-8-sig"),
    "unicode text": "action\tstart\tend\r\nsalut é\t1.5\t62.25\r\n".encode("utf-16"),
    "old mac": "action,start,end\rsalut é,1.5,62.25\r".encode(),
    "title and notes": "Day 1,,,\n\nnote, End (s), Start (s), Action\nok, 62.25, 1.5, salut é \n\n".encode(),
    "separator line": "sep=;\naction;start;end\nsalut é;1.5;62.25".encode(),
    "quoted commas": 'action,start,end\n"salut é","1,500","62,25"\n'.encode(),
    "other names": "Label,Start time,end_s\nsalut é,1.5,62.25\n".encode(),
    "names of both kinds": "label,action,onset,start,end\nx,salut é,9,1.5,62.25\n".encode(),
    "japanese digits": "action,start,end\nsalut é,\uff11\uff0e\uff15,62.25\n".encode(),
    "total": "action,start,end\nsalut é,1.5,62.25\nTotal,1.5,62.25\n".encode(),
    "total of another column": "action,start,end,length\nsalut é,1.5,62.25,60.75\nSum,,,60.75\n".encode(),
    "clock times": "action,start,end\nsalut é,00:01.5,0:01:02.25\n".encode(),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_csv_reads_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / "labels.csv").write_bytes(content)
    (label,) = read_events(tmp_path / "labels.csv")
    assert labels([label]) == [(1, "salut é", 1.5, 62.25)]
    assert (label.id, label.detected_at, label.confidence, label.box) == (1, 62.25, 1.0, None)


def test_an_action_may_be_called_total_and_json_may_be_a_list(tmp_path):
    (tmp_path / "e.csv").write_text("action,start,end\nwave,1,2\ntotal,3,4\n")
    (tmp_path / "e.json").write_text(json.dumps(list(map(event_fields, read_events(tmp_path / "e.csv"))), indent=1))
    assert labels(read_events(tmp_path / "e.json")) == [(1, "wave", 1, 2), (1, "total", 3, 4)]


def test_copied_and_added_rows_get_ids_of_their_own(tmp_path):
    (tmp_path / "e.csv").write_text("id,action,start,end\n4,a,1,2\n4,a,3,4\n,b,5,6\n")
    assert [each.id for each in read_events(tmp_path / "e.csv")] == [4, 5, 6]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("e.csv", b"", "action, start and end"),
        ("e.csv", b"what,from,to\nwave,1,2\n", "action, start and end"),
        ("e.csv", b"action,start,end,start\nwave,1,2,3\n", "two columns named start"),
        ("e.csv", b"action,start,end\nwave,1,\n", "line 2: end is missing"),
        ("e.csv", b"action,start,end\nwave,1,2\nwave,soon,2\n", "line 3: start is 'soon'"),
        ("e.csv", b"action,start,end\nwave,3,2\n", "start first"),
        ("e.csv", b"action,start,end\nwave,nan,2\n", "start is nan"),
        ("e.csv", b'action,start,end\nwave,1,"1,234"\n', "may mean 1.234 or 1234"),
        ("e.csv", b"action;start;end\nwave;1,5;1.234\n", "may mean 1.234 or 1234"),
        ("e.csv", b"action,start,end\nwave,1,5,2,5\n", "more cells"),
        ("e.csv", "action,start,end\nété,1,2\n".encode("cp1252"), "line 2 is not UTF-8"),
        ("e.csv", b"PK\x03\x04", "workbook"),
        ("e.jsonl", b'{"action": "a", "start": 1, "end": 2}\n{"act', "line 2 is not JSON"),
        ("e.jsonl", b"1", "line 1"),
        ("e.json", b'[{"action": "a", "start": 1, "end": 2}, {"action": "a", "start": NaN, "end": 2}]', "item 2"),
        ("e.json", b"[{", "line 1 is not JSON"),
        ("e.csv", b"action,start (ms),end (ms)\nwave,1000,2000\n", "in seconds"),
        ("e.jsonl", b'{"action": "a", "start": 1, "end": 2, "box": 3}', "box"),
        ("e.eaf", b"<ANNOTATION_DOCUMENT>", "not a whole ELAN file"),
        ("e.eaf", b"<html/>", "not an ELAN file"),
        ("e.srt", b"", "Save them as"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ActspotError, match=cause) as raised:
        read_events(tmp_path / name)
    assert name in str(raised.value)


@given(format=st.sampled_from(["jsonl", "csv", "eaf"]), at=st.floats(0, 1), cut=st.integers(0, 9), junk=st.binary())
def test_a_damaged_file_reads_or_is_refused(tmp_path, format, at, cut, junk):
    content = files.encode_events(EVENTS, format)
    place = int(at * len(content))
    (path := tmp_path / f"e.{format}").write_bytes(content[:place] + junk + content[place + cut :])
    try:
        assert all(0 <= each.start <= each.end for each in read_events(path))
    except ActspotError as error:
        assert path.name in str(error)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "e.csv").open("wb") as file:
        file.truncate(files.MAX_FILE_BYTES + 1)
    with pytest.raises(ActspotError, match="over 64 MB"):
        read_events(tmp_path / "e.csv")


def test_pympi_reads_our_elan_file_and_no_tier_overlaps(tmp_path):
    (recording := tmp_path / "my clip.mp4").touch()
    write_events(tmp_path / "e.eaf", [replace(each, source=str(recording)) for each in EVENTS])
    document = pympi.Elan.Eaf(tmp_path / "e.eaf")
    assert {tier: document.get_annotation_data_for_tier(tier) for tier in document.get_tier_names()} == {
        "person 1": [(1200, 3100, "wave")],
        "person 1 (2)": [(3000, 3723456, 'say "hi", <then> & go')],
        "person 2": [(2000, 2500, "挥手")],
    }
    assert document.media_descriptors[0]["MEDIA_URL"] == f"file:///{recording.as_posix().lstrip('/')}"
    read = read_events(tmp_path / "e.eaf")
    assert (labels(read), read[0].source) == (labels(EVENTS), str(recording))


def test_we_read_an_elan_file_of_pympi(tmp_path):
    document = pympi.Elan.Eaf()
    document.add_tier("gestures")
    document.add_annotation("gestures", 4000, 5500, "clap")
    document.add_annotation("gestures", 6000, 7000, "")
    document.add_tier("Person 2")
    document.add_annotation("Person 2", 0, 1000, "wave")
    document.to_file(tmp_path / "e.eaf")
    assert labels(read_events(tmp_path / "e.eaf")) == [(2, "wave", 0.0, 1.0), (1, "clap", 4.0, 5.5)]


@pytest.mark.parametrize("events", [[], [event(action="bell\x07", start=1.0, end=1.0)]])
def test_odd_events_still_make_a_valid_elan_file(tmp_path, events):
    write_events(tmp_path / "e.eaf", events)
    annotations = pympi.Elan.Eaf(tmp_path / "e.eaf").get_annotation_data_for_tier("person 1")
    assert annotations == [(1000, 1001, "bell ")] * len(events)


def test_ffmpeg_shows_subtitles_on_time_and_names_as_text(tmp_path):
    write_events(tmp_path / "e.srt", [event(action="<b>two\n\nlines</b>", start=3600.5, end=3601), WAVE])
    with av.open(tmp_path / "e.srt") as file:
        cues = [(cue.pts, cue.duration, cue.decode()[0].dialogue.decode()) for cue in file.demux() if cue.size]
    assert [(start, length, text.replace("\u2060", "")) for start, length, text in cues] == [
        (1200, 1900, "Person 1: wave"),
        (3600500, 500, "Person 1: <b>two  lines</b>"),
    ]


@pytest.mark.parametrize("name", ["e.eaf", "e.srt"])
def test_one_time_line_refuses_two_recordings(tmp_path, name):
    with pytest.raises(ActspotError, match="one recording"):
        write_events(tmp_path / name, [WAVE, event(source="b.mkv")])


def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "e.csv").write_text("earlier")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ActspotError, match=r"e\.csv: No space left"):
        write_events(path, EVENTS)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "earlier")


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions and links")
def test_writing_keeps_a_link_and_a_private_file_private(tmp_path):
    (private := tmp_path / "private.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(private)
    write_events(link, EVENTS)
    assert link.is_symlink()
    assert (read_events(private), stat.S_IMODE(private.stat().st_mode)) == (EVENTS, 0o600)


def test_comments_are_annotations_that_can_be_edited_in_elan(tmp_path):
    write_events(path := tmp_path / "a.eaf", [event(comment="slowly", status="accepted"), event(id=2, start=5, end=6)])
    path.write_text(path.read_text("utf-8").replace(">slowly<", ">very slowly<"), "utf-8")
    assert [(each.comment, each.status) for each in read_events(path)] == [
        ("very slowly", "accepted"),
        ("", "detected"),
    ]
