"""Labels as ELAN, BORIS, Audacity, Create ML, Label Studio and spreadsheets write them."""

import json
from fractions import Fraction

import av
import numpy as np
import pympi
import pytest

from actspot import ActspotError, read_events, write_events
from support.events import event
from support.images import write_video

SQUATS = [("squat", 1.4, 3.7), ("squat", 4.7, 7.2)]
BORIS_8 = (
    "Observation id,Source,Time offset (s),Media duration (s),Subject,Behavior,Behavior type,Time,Media file name\n"
)
EXPORTS = {
    "audacity.txt": "1.400000\t3.700000\tsquat\n\\\t100.0\t200.0\n4.700000\t7.200000\tsquat\n",
    "audacity in german.txt": "1,400000\t3,700000\tsquat\r\n4,700000\t7,200000\tsquat\r\n",
    "elan.txt": "m\t\t00:00:01.400\t1.4\t00:00:03.700\t3.7\t00:00:02.300\t2.3\tsquat\n"
    "m\t\t00:00:04.700\t4.7\t00:00:07.200\t7.2\t00:00:02.500\t2.5\tsquat\n",
    "elan in seconds.txt": '"#file:///a.mp4 -- offset: 0"\n\nm\t7\t1.4\t3.7\tsquat\nm\t7\t4.7\t7.2\tsquat\n',
    "elan in milliseconds.txt": "m\tAnna\t1400\t3700\t2300\tsquat\nm\tAnna\t4700\t7200\t2500\tsquat\n",
    "elan in columns.txt": "Begin Time - msec\tEnd Time - msec\tDuration - msec\tm\n"
    "1400\t3700\t2300\tsquat\n4700\t7200\t2500\tsquat\n",
    "boris aggregated.tsv": "Observation id\tMedia file\tSubject\tBehavior\tBehavior type\tStart (s)\tStop (s)\n"
    "o\ta.mp4\tadult\tsquat\tSTATE\t1.400\t3.700\no\ta.mp4\tadult\tsquat\tSTATE\t4.700\t7.200\n",
    "boris 7 with an offset.csv": "Time offset (s),10.0,,,\n,,,,\nTime,Media file path,Subject,Behavior,Status\n"
    "11.400,a.mp4,,squat,START\n13.700,a.mp4,,squat,STOP\n14.700,a.mp4,,squat,START\n17.200,a.mp4,,squat,STOP\n",
    "boris 8 with a playlist.csv": BORIS_8
    + "".join(
        f"o,player #1:b.mp4;a.mp4,0,20.000;9.000,x,{row}\n"
        for row in (
            "bow,POINT,3.000,b.mp4",
            *("squat,START,21.400,a.mp4", "squat,STOP,23.700,a.mp4"),
            *("squat,START,24.700,a.mp4", "squat,STOP,27.200,a.mp4"),
        )
    ),
    "boris with semicolons.csv": "Observation id;Behavior;Start (s);Stop (s)\n"
    "o;squat;1.400;3.700\no;squat;4.700;7.200\n",
    "create ml.csv": "video,label,start,end\na.mp4,squat,1.4,3.7\nb.mp4,bow,1,2\na.mp4,squat,00:04.70,00:07.20\n",
    "create ml.json": '[{"video": "a.mp4", "label": "squat", "start": 1.4, "end": 3.7},'
    '{"video": "a.mp4", "label": "squat", "start_time": "00:04.70", "end_time": "00:07.20"}]',
    "own columns.csv": "ID,person,Behaviour,Onset,Duration,confidence,status\n"
    "S01,P1,squat,1.4,2.3,high,ok\nS01,P1,squat,4.7,2.5,low,ok\n",
    "names without suffix.csv": "clip,action,start,end\nA,squat,1.4,3.7\nb,bow,1,2\nA,squat,4.7,7.2\n",
    "note of two lines.csv": 'action,start,end,note\nsquat,1.4,3.7,"slow,\nthen fast"\nsquat,4.7,7.2,\n',
}


def spans(events):
    return [(each.action, each.start, each.end) for each in events]


@pytest.mark.parametrize("name", EXPORTS)
def test_each_export_gives_this_recordings_labels(tmp_path, name):
    (tmp_path / name).write_text(EXPORTS[name])
    assert spans(read_events(tmp_path / name, recording="a.mp4")) == SQUATS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('action,start,end,note\na,1,2,"fast\nb,3,4,ok\n', "line 2 opens a quote"),
        ('action,start,end,note\na,1,2,ok\nb,3,4,"fast\nc,5,6,"slow"\n', "line 3 opens a quote"),
        ('action;start;end\n"a;1;2\nb;3;4\n', "line 2"),
        (BORIS_8 + "o,,0,9,x,squat,START,1.0,a.mp4\n", "line 2: squat starts and never stops"),
        (BORIS_8 + "o,,0,9,x,squat,STOP,1.0,a.mp4\n", "line 2: squat has an unpaired STOP"),
        ("annotation_id,lead_time,video\n1,2,a.mp4\n", "Label Studio"),
        ("1.0\t2.0\ta\n#DIV/0!\t4.0\tb\n", "line 2"),
        ("1.0\t2.0\ta\nsoon\t4.0\tb\n", "line 2"),
        ("action,start,end,note\na,1,2,\nb,3,,total\n", "line 3: end is missing"),
    ],
)
def test_a_faulty_table_names_its_cause(tmp_path, content, cause):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(ActspotError, match=cause):
        read_events(tmp_path / "a.csv")


@pytest.mark.parametrize(("last", "count"), [("total,5,6", 3), ("total,4,6", 2), ("Total,,6", 2), ("total,7,9", 3)])
def test_a_last_row_named_total_goes_only_if_it_holds_the_sums(tmp_path, last, count):
    (tmp_path / "a.csv").write_text(f"action,start,end\na,1,2\nb,3,4\n{last}\n")
    assert len(read_events(tmp_path / "a.csv")) == count


@pytest.mark.parametrize("name", ["b.csv", "b.jsonl", "b.eaf"])
def test_names_and_tiers_survive_a_round_trip(tmp_path, name):
    rows = "P2,x,a,1,4\nAnna,x,b,2,5\nAnna,x,c,3,6\n=Bo,,d,7,8\n"
    (tmp_path / "a.csv").write_text(f"person,tier,action,start,end\n{rows}")
    events = read_events(tmp_path / "a.csv")
    assert [(each.person, each.person_name) for each in events] == [(2, "P2"), (1, "Anna"), (1, "Anna"), (3, "=Bo")]
    write_events(tmp_path / name, events)
    assert read_events(tmp_path / name) == events


def test_an_event_that_is_changed_in_elan_becomes_the_users(tmp_path):
    events = [event(source="", id=7), event(source="", id=9, start=4.0, end=5.0)]
    write_events(tmp_path / "a.eaf", events)
    document = pympi.Elan.Eaf(tmp_path / "a.eaf")
    document.timeslots["ts4"] = 6000
    document.add_annotation("person 1", 7000, 8000, "bow")
    document.to_file(tmp_path / "b.eaf")
    kept, moved, added = read_events(tmp_path / "b.eaf")
    assert (kept, moved.id, moved.end, moved.status, added.status) == (events[0], 9, 6.0, "corrected", "added")


def test_dependent_tiers_take_their_parents_times_and_person(tmp_path):
    document = pympi.Elan.Eaf()
    document.add_linguistic_type("parts", "Symbolic_Subdivision", timealignable=False)
    document.add_tier("segments", part="Anna")
    document.add_tier("moves", "parts", "segments")
    document.add_annotation("segments", 1000, 3000, "")
    document.add_ref_annotation("moves", "segments", 2000, "down")
    document.add_ref_annotation("moves", "segments", 2000, "up", prev=f"a{document.maxaid}")
    document.to_file(tmp_path / "a.eaf")
    events = read_events(tmp_path / "a.eaf")
    assert spans(events) == [("down", 1, 2), ("up", 2, 3)]
    assert {(each.tier, each.person_name) for each in events} == {("moves", "Anna")}


def test_unaligned_and_fractional_times(tmp_path):
    document = pympi.Elan.Eaf()
    document.timeslots = {"ts1": "1000.0", "ts2": None, "ts3": "3001.0"}
    document.tiers["default"][0].update(a1=("ts1", "ts2", "down", None), a2=("ts2", "ts3", "up", None))
    document.to_file(tmp_path / "a.eaf")
    assert spans(read_events(tmp_path / "a.eaf")) == [("down", 1, 2.0005), ("up", 2.0005, 3.001)]


def test_each_camera_has_its_own_time_origin(tmp_path):
    document = pympi.Elan.Eaf()
    document.add_linked_file("file:///C:/study/side.mp4", mimetype="video/mp4")
    document.add_linked_file("file:///C:/study/front%20view.mp4", mimetype="video/mp4", time_origin=1300)
    document.add_annotation("default", 100, 2400, "squat")
    document.to_file(path := tmp_path / "a.eaf")
    assert spans(read_events(path, recording="front view.mp4")) == SQUATS[:1]
    assert spans(read_events(path, recording="side.mp4")) == [("squat", 0.1, 2.4)]
    with pytest.raises(ActspotError, match="start at different times"):
        read_events(path, recording="renamed.mp4")


def test_elan_gets_paths_as_they_are(tmp_path):
    (recording := tmp_path / "my clip é #1 %20.mp4").touch()
    write_events(tmp_path / "a.eaf", [event(source=str(recording))])
    (media,) = pympi.Elan.Eaf(tmp_path / "a.eaf").media_descriptors
    assert media["MEDIA_URL"].endswith(recording.name) and media["RELATIVE_MEDIA_URL"] == f"./{recording.name}"
    assert read_events(tmp_path / "a.eaf")[0].source == recording.as_posix()


def test_label_studio_counts_frames_from_one(tmp_path, caplog):
    region = {"ranges": [{"start": 15, "end": 37}], "timelinelabels": ["squat"]}
    url = "/data/upload/3/0a1b2c3d-a.mp4"
    full = {"data": {"video": url}, "annotations": [{"result": [{"value": region}]}]}
    brief = {"video": url, "videoLabels": [region], "annotator": 1, "annotation_id": 4}
    (path := tmp_path / "project.json").write_text(json.dumps([full]))
    with pytest.raises(ActspotError, match=r"Label Studio.*a\.mp4"):
        read_events(path)
    write_video(tmp_path / "a.mp4", fps=10)
    for task in full, brief:
        path.write_text(json.dumps([task]))
        assert spans(read_events(path)) == SQUATS[:1]
    assert "frameRate" in caplog.text


@pytest.fixture
def late(tmp_path):
    """A video whose picture starts 2 s after its sound."""
    with av.open(str(tmp_path / "late.mkv"), "w") as file:
        video, audio = file.add_stream("mpeg4", 10, width=64, height=48), file.add_stream("pcm_s16le", 8000)
        sound = av.AudioFrame.from_ndarray(np.zeros((1, 16000), np.int16), "s16", "stereo")
        sound.sample_rate, sound.pts = 8000, 0
        file.mux(audio.encode(sound))
        for number in range(20, 30):
            image = av.VideoFrame.from_ndarray(np.zeros((48, 64, 3), np.uint8), "rgb24")
            image.pts, image.time_base = number, Fraction(1, 10)
            file.mux(video.encode(image))
        file.mux(video.encode(None))
    return tmp_path / "late.mkv"


def test_players_and_editors_get_times_on_the_files_clock(tmp_path, late):
    wave = event(source=late.as_posix())
    for name in ("a.srt", "a.eaf"):
        write_events(tmp_path / name, [wave])
    assert "00:00:03,200 --> 00:00:05,100" in (tmp_path / "a.srt").read_text()
    assert pympi.Elan.Eaf(tmp_path / "a.eaf").get_annotation_data_for_tier("person 1") == [(3200, 5100, "wave")]
    assert read_events(tmp_path / "a.eaf") == [wave]
    (tmp_path / "late.txt").write_text("3.200000\t5.100000\twave\n")
    assert spans(read_events(tmp_path / "late.txt")) == spans([wave])


def test_an_elan_file_of_the_first_release_counts_from_the_first_frame(tmp_path, late):
    for author, start in ("actspot", 3.0), ("someone", 1.0):
        document = pympi.Elan.Eaf(author=author)
        document.add_linked_file(late.as_uri(), mimetype="video/*")
        document.add_annotation("default", 3000, 4000, "wave")
        document.to_file(tmp_path / f"{author}.eaf")
        assert read_events(tmp_path / f"{author}.eaf")[0].start == start
