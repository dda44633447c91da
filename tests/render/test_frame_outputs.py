"""The annotated video, the table of frames and the summary."""

import csv
import json
from dataclasses import replace

import av
import numpy as np
import pytest

from actspot.core.errors import ActspotError
from actspot.core.records import Box, Frame, FrameResult, Person, Pose
from actspot.events.frame_table import FrameTable
from actspot.events.summary import write_summary
from actspot.render.annotate import draw_person
from actspot.render.depth_colors import colorize_depth
from actspot.render.mark import is_rendered
from actspot.render.video import VideoRenderer
from actspot.sources.base import SourceInfo, StreamInfo
from actspot.sources.timing import LONGEST_GAP
from support.events import WAVE, event
from support.images import write_video
from support.stand_ins import person

POSE = Pose(np.linspace((0.4, 0.3), (0.6, 0.8), 13, dtype=np.float32), np.arange(13) < 11)
PERSON = Person(1, Box(0.3, 0.2, 0.7, 0.9), np.float32([0.9, 0.25]), "挥手", 0.9, POSE, distance=2.5)
COLOR = SourceInfo("a.mp4", "video", False, 1.0, None, StreamInfo(641, 481, 30))
DEPTH = SourceInfo("a.oni", "oni", False, 1.0, StreamInfo(320, 240, 30), None)
pytestmark = pytest.mark.usefixtures("qapp")  # or lettering would start a Qt in which later tests can open no window
RED = np.full((481, 641, 3), (200, 40, 30), np.uint8)


def result(time, people=(PERSON,), fresh=True, color=RED):
    return FrameResult(Frame(time, lambda: np.full((240, 320), 2000, np.uint16), lambda: color), people, (), fresh)


def write_all(file, results):
    with file:
        for each in results:
            file.write(each)


def decoded(path):
    with av.open(path) as video:
        context = video.streams.video[0].codec_context
        assert (context.name, context.pix_fmt) == ("h264", "yuv420p")
        return [(frame.time, frame.to_ndarray(format="rgb24").astype(int)) for frame in video.decode(video=0)]


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_video_keeps_times_and_colours_and_shows_people(tmp_path):
    last = result(1.5)
    shown = [result(0.0, people=()), result(0.1), result(0.2, color=None), last, replace(last, people=())]
    write_all(VideoRenderer(tmp_path / "out.mp4", COLOR), shown)
    times, (empty, drawn, _) = zip(*decoded(tmp_path / "out.mp4"), strict=True)
    assert times == pytest.approx((0.0, 0.1, 1.5))
    assert empty.shape == (480, 640, 3)
    assert np.abs(empty[:400] - RED[0, 0]).max() < 8
    for x, y in POSE.points[POSE.visible]:
        assert drawn[round(y * 480), round(x * 640), 1] > 150
    assert drawn[round(0.8 * 480), round(0.6 * 640), 1] < 60, "a joint out of sight is not drawn"
    assert (RED[0, 0] == RED).all(), "the source's picture is left alone"


def test_names_in_any_script_are_lettered():
    def drawn(name):
        draw_person(image := np.zeros((480, 640, 3), np.uint8), replace(PERSON, action=name), None)
        return image.tobytes()

    assert len(set(map(drawn, ("??", "αβ", "γδ", "λ" * 500)))) == 4  # Greek, which OpenCV lacks and most fonts have


def test_video_keeps_the_longest_gap(tmp_path):
    times = [0, 0.1, 0.2, LONGEST_GAP, LONGEST_GAP + 0.1, LONGEST_GAP + 0.2]
    write_all(VideoRenderer(tmp_path / "out.mp4", DEPTH), map(result, times))
    assert [time for time, _ in decoded(tmp_path / "out.mp4")] == pytest.approx(times, abs=0.001)


def test_video_of_depth_alone_is_colorized_and_enlarged(tmp_path):
    write_all(VideoRenderer(tmp_path / "out.mp4", DEPTH), [result(0.0, people=())])
    ((_, image),) = decoded(tmp_path / "out.mp4")
    assert image.shape == (480, 640, 3)
    assert np.abs(image[100, 100] - colorize_depth(np.uint16([[2000]]))[0, 0]).max() < 8


def test_depth_is_black_where_unmeasured_and_darkens_with_distance():
    (brightness,) = colorize_depth(np.uint16([[500, 1500, 3000, 6000, 65535, 0]])).sum(-1, dtype=int)
    assert (np.diff(brightness) < 0).all()
    assert brightness[-1] == 0


def test_only_our_own_video_is_replaced(tmp_path):
    for count in (1, 2):
        write_all(VideoRenderer(tmp_path / "out.mp4", COLOR), [result(index / 30) for index in range(count)])
    assert len(decoded(tmp_path / "out.mp4")) == 2
    (tmp_path / "holiday.mp4").write_bytes(b"somebody's")
    with pytest.raises(ActspotError, match="did not render"):
        VideoRenderer(tmp_path / "holiday.mp4", COLOR)


def test_an_unfinished_table_goes_beside_the_earlier_one(tmp_path):
    (tmp_path / "f.csv").write_text("earlier")
    write_all(FrameTable(tmp_path / "f.csv", COLOR, ["a", "b"], complete=lambda: False), [result(0.0)])
    assert (tmp_path / "f.csv").read_text() == "earlier"
    assert len(rows(tmp_path / "f.partial.csv")) == 1


def test_frame_table_has_a_row_for_each_person_in_each_frame(tmp_path):
    faceless = Person(2, PERSON.box, np.float32([0, 1]))
    shown = [result(0.0, people=()), result(0.04, (PERSON, faceless)), result(0.08, fresh=False)]
    for name in ("f.csv", "f.jsonl"):
        write_all(FrameTable(tmp_path / name, COLOR, ["挥手", "clap"]), shown)
    first, second, third = map(json.loads, (tmp_path / "f.jsonl").read_text().splitlines())
    assert first.items() >= {"frame": 1, "time": 0.04, "head_x": 0.4, "score_clap": 0.25, "distance": 2.5}.items()
    assert (first["right_ankle_visible"], second["person"], second["head_x"], third["measured"]) == (0, 2, None, 0)
    assert rows(tmp_path / "f.csv")[0] == {name: "" if value is None else str(value) for name, value in first.items()}


def test_frame_table_gives_the_size_of_the_image_that_the_joints_are_in(tmp_path):
    in_depth = replace(PERSON, id=2, pose=None, depth_pose=POSE)
    table = FrameTable(tmp_path / "f.csv", replace(COLOR, depth=DEPTH.depth), ["a", "b"])
    write_all(table, [result(0.0, (PERSON, in_depth))])
    sizes = [(row["image_width"], row["image_height"]) for row in rows(tmp_path / "f.csv")]
    assert sizes == [("641", "481"), ("320", "240")]


def test_summary_counts_each_action_of_each_recording(tmp_path):
    events = [WAVE, event(person=2, start=5.0, end=6.1), event(action="clap")]
    write_summary(tmp_path / "s.csv", {"a.mkv": (60.0, events), "quiet.mkv": (9.0, [])})
    assert [list(row.values()) for row in rows(tmp_path / "s.csv")] == [
        ["a.mkv", "60.0", "clap", "1", "1", "1.9", "1.9"],
        ["a.mkv", "60.0", "wave", "2", "2", "3.0", "1.5"],
        ["quiet.mkv", "9.0", "", "0", "0", "0.0", ""],
    ]


def test_a_shared_video_shows_no_face_of_anyone_tracked_or_not(tmp_path):
    squares = np.kron(np.indices((61, 81)).sum(0) % 2 * 255, np.ones((8, 8)))[:481, :641].astype(np.uint8)
    shown = result(0.0, people=(person(),), color=np.dstack([squares] * 3))
    for style in ("blurred", "figures"):
        write_all(VideoRenderer(tmp_path / f"{style}.mp4", COLOR, style=style), [shown])
        assert is_rendered(tmp_path / f"{style}.mp4")
    ((_, blurred),), ((_, figures),) = decoded(tmp_path / "blurred.mp4"), decoded(tmp_path / "figures.mp4")
    face, stranger, chest = np.s_[84:108, 172:184], np.s_[60:140, 440:520], np.s_[170:200, 150:170]
    assert max(blurred[face][..., 0].std(), blurred[stranger].std()) < 15 < 90 < blurred[chest].std()
    assert figures[stranger].max() < 40 < figures[96, 160].max()
    assert not is_rendered(write_video(tmp_path / "other.mp4", options={"movflags": "+faststart"}))


def test_the_table_names_every_action_that_goes_on(tmp_path):
    both = replace(PERSON, other_actions=("walk", "talk"), name="Anna")
    write_all(FrameTable(tmp_path / "out.csv", COLOR, ["a", "b"]), [result(0.0, people=(both,))])
    assert [(row["other_actions"], row["person_name"]) for row in rows(tmp_path / "out.csv")] == [("walk|talk", "Anna")]
