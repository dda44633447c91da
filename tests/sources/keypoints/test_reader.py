"""Keypoint files in every layout, sound and otherwise, on a simulated performer."""

import json
import pickle
import sys
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import actspot
from actspot.cli.main import main
from actspot.core.options import PipelineOptions
from actspot.core.skeleton import OTHER_SIDE
from actspot.pipeline.loop import Pipeline
from actspot.sources.keypoints.arrays import read_keypoint_arrays
from support.commands import json_lines, run
from support.performers import CAMERA, model, performing
from support.pupils import doing, write_recording

ROUTINE = ["swipe_left", "squat", "wave"]


@cache
def in_space(*names):
    return performing(*(names or ROUTINE))


def in_image(joints=None):
    seen = np.array([CAMERA.see(each) for each in (in_space() if joints is None else joints)])
    return seen[..., :2] / seen[..., 2:] * 0.9 + (0.89, 0.5)


def save(path, joints, **arrays):
    arrays = {"time": np.arange(len(joints)) / 15, "joints": joints} | arrays
    np.savez(path, **{name: array for name, array in arrays.items() if array is not None})
    return path


@pytest.fixture
def path(tmp_path):
    return tmp_path / "clip.npz"


def actions(path, **options):
    return [event.action for event in actspot.detect(path, **options)]


def as_mediapipe(joints):
    return joints[:, [*[0] * 11, 1, 2, 3, 4, *[5, 6] * 4, 7, 8, 9, 10, *[11, 12] * 3]]


def as_coco(joints):
    return joints[:, [*[0] * 5, *range(1, 13)]]


@pytest.mark.parametrize("layout", [np.asarray, as_mediapipe, as_coco])
@pytest.mark.parametrize("joints", [in_space, in_image, lambda: in_image() * 1080], ids=["metres", "heights", "pixels"])
def test_every_layout_and_unit_gives_the_same_actions(path, layout, joints):
    assert actions(save(path, layout(joints()))) == ROUTINE


def test_scores_say_what_is_visible(path):
    scores = np.tile(np.where(np.arange(13) < 9, 0.9, 0.05), (len(in_space()), 1))
    assert "squat" not in actions(save(path, in_image(), visible=scores))


@pytest.mark.parametrize("missing", [np.nan, 0])
def test_several_people_keep_the_files_numbers(path, missing):
    joints = np.full((len(in_space()), 2, 13, 2), missing, np.float32)
    clapping = in_image(in_space("clap")) + np.array([0.5, 0])
    joints[:, 0], joints[30 : 30 + len(clapping), 1] = in_image(), clapping
    messages = list(actspot.watch(save(path, joints, person=[7, 3])))
    found = [(m.person, m.event.action) for m in messages if m.kind == "ended"]
    assert sorted(found) == [(3, "clap"), *sorted((7, action) for action in ROUTINE)]
    visits = [(m.kind, m.person) for m in messages if not m.event]
    assert visits == [("entered", 7), ("entered", 3), ("left", 3), ("left", 7)]
    assert {event.person for event in actspot.detect(path, people=1)} == {7}


def test_a_mirror_image_and_one_on_its_side_are_put_right(path):
    mirrored = (in_image() * (-1, 1) + (16 / 9, 0))[:, OTHER_SIDE]
    assert actions(save(path, mirrored))[0] == "swipe_right"
    assert actions(path, mirrored=True) == ROUTINE
    assert actions(save(path, in_image()[..., ::-1] * (1, -1) + (0, 1.4)), rotate=90) == ROUTINE


def test_y_may_point_up_and_a_stated_turn_is_not_made_twice(path, caplog):
    assert actions(save(path, in_image() * (1, -1))) == ROUTINE
    assert "y pointing up" in caplog.text
    assert actions(save(path, (16 / 9, 1) - in_image()), rotate=180) == ROUTINE


def test_times_may_be_a_date_or_a_stated_rate(path):
    expected = list(actspot.detect(save(path, in_image())))
    assert list(actspot.detect(save(path, in_image(), time=None), fps=15)) == expected
    dated = list(actspot.detect(save(path, in_image(), time=1.8e9 + np.arange(len(in_space())) / 15)))
    assert [event.start for event in dated] == pytest.approx([event.start for event in expected], abs=0.01)


def test_scoring_many_frames_at_once_changes_nothing(path):
    with actspot.open(save(path, np.concatenate([in_image()] * 4))) as source:
        batched = [
            m for result in Pipeline(source.info, model(), PipelineOptions()).run(source) for m in result.messages
        ]
        pipeline = Pipeline(source.info, model(), PipelineOptions())
        single = [*(m for frame in source for m in pipeline.process(frame).messages), *pipeline.finish()]
    assert len(batched) > 20
    assert [(m.kind, m.time, m.event and m.event.action) for m in batched] == [
        (m.kind, m.time, m.event and m.event.action) for m in single
    ]


def test_a_file_with_nobody_in_it_has_no_events(path):
    assert actions(save(path, np.zeros((30, 0, 13, 2)))) == actions(save(path, np.full((30, 13, 3), np.nan))) == []


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        (lambda: {"joints": None}, "no array named joints"),
        (lambda: {"joints": np.zeros((5, 25, 2))}, "13, 17 or 33 joints"),
        (lambda: {"joints": np.zeros((0, 13, 2))}, "no frames"),
        (lambda: {"joints": np.zeros((5, 65, 13, 2))}, "the limit is 64"),
        (lambda: {"joints": np.full((5, 13, 2), "1")}, "must hold numbers"),
        (lambda: {"joints": in_space() * 1000}, "must be in metres"),
        (lambda: {"joints": np.dstack([in_image() * 720, in_image()[..., 0]])}, "put scores in visible"),
        (lambda: {"joints": in_space() * (1, -1, 1)}, "y pointing up"),
        (lambda: {"visible": np.ones((3, 13))}, "visible is shaped"),
        (lambda: {"time": None}, "--fps"),
        (lambda: {"time": np.arange(3)}, "time is shaped"),
        (lambda: {"time": np.arange(len(in_space())) * 33}, "must be in seconds"),
        (lambda: {"time": -np.arange(len(in_space())) / 30}, "must rise"),
        (lambda: {"time": np.full(len(in_space()), np.nan)}, "must rise"),
        (lambda: {"person": [0]}, "whole numbers from 1"),
        (lambda: {"joints": np.stack([in_image()] * 2, 1), "person": [4, 4]}, "the same number"),
        (lambda: {"size": [0, 720]}, "width and height"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_file_is_refused_with_its_cause(path, arrays, cause):
    arrays = {"time": np.arange(len(in_space())) / 15, "joints": in_image()} | arrays()
    np.savez(path, **{name: array for name, array in arrays.items() if array is not None})
    with pytest.raises(actspot.ActspotError, match=rf"clip\.npz is not a usable keypoint file: .*{cause}"):
        actspot.open(path)


def test_nothing_is_unpickled(path, monkeypatch):
    save(path, np.array([{"a": 1}], object))
    monkeypatch.setattr(pickle, "load", lambda *_, **__: pytest.fail("unpickled"))
    with pytest.raises(actspot.ActspotError, match="Python objects"):
        actspot.open(path)


@given(st.lists(st.tuples(st.floats(0, 1, exclude_max=True), st.integers(0, 255)), max_size=4), st.floats(0.9, 1.2))
def test_a_damaged_file_opens_or_is_explained(tmp_path_factory, changes, kept):
    path = save(tmp_path_factory.getbasetemp() / "damaged.npz", in_image()[:2])
    content = bytearray(path.read_bytes())
    for position, byte in changes:
        content[int(position * len(content))] = byte
    path.write_bytes(content[: int(kept * len(content))])
    try:
        assert len(list(actspot.open(path))) == 2
    except actspot.ActspotError as error:
        assert "damaged.npz" in str(error)


def test_what_detect_writes_gives_the_same_events_again(path, tmp_path):
    joints = np.stack([in_image(), in_image() + np.array([0.5, 0])], 1)
    joints[:60, 1] = np.nan
    first = json_lines(
        run(
            [
                sys.executable,
                "-m",
                "actspot",
                "detect",
                save(path, joints, person=[5, 2]),
                "--keypoints",
                tmp_path / "again.npz",
            ]
        ).stdout
    )
    again = list(actspot.detect(tmp_path / "again.npz"))
    assert {event.person for event in again} == {2, 5}
    assert [(e.person, e.action, e.start) for e in again] == [
        (e["person"], e["action"], pytest.approx(e["start"], abs=0.002)) for e in first
    ]


def test_depth_is_written_in_metres(tmp_path):
    recording = write_recording(tmp_path / "clip.mkv", in_space("squat"))
    assert main(["detect", str(recording), "--keypoints", str(tmp_path / "clip.npz")]) == 0
    with np.load(tmp_path / "clip.npz") as arrays:
        assert arrays["joints"].shape == (len(in_space("squat")), 13, 3)
        assert np.ptp(arrays["joints"][-1, :, 1]) == pytest.approx(np.ptp(in_space("squat")[-1, :, 1]), abs=0.2)
    assert actions(tmp_path / "clip.npz") == ["squat"]


def test_keypoint_files_teach_and_are_evaluated(tmp_path, capsys):
    for take in range(3):
        (tmp_path / "takes/zigzag").mkdir(parents=True, exist_ok=True)
        save(tmp_path / f"takes/zigzag/{take}.npz", in_image(doing("zigzag", seed=take)))
    assert main(["teach", str(tmp_path / "takes"), "-o", str(tmp_path / "mine.actspot")]) == 0
    (tmp_path / "test").mkdir()
    save(tmp_path / "test/clip.npz", in_image(doing("zigzag", "scratch", seed=9)))
    (tmp_path / "test/clip.csv").write_text("action,start,end\nzigzag,1.2,3.5\n")
    assert main(["evaluate", str(tmp_path / "test"), "--model", str(tmp_path / "mine.actspot"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["f1"] == 1


def test_it_is_not_recorded_as_a_blank_video(path, capsys):
    assert main(["record", str(save(path, in_image())), "-o", str(path.with_suffix(".mkv"))]) == 1
    assert "no pictures" in capsys.readouterr().err
    assert list(path.parent.iterdir()) == [path]


def test_keypoints_from_an_inverted_camera_are_turned_upright(tmp_path, caplog):
    joints = in_image()
    for name, points in (("upright", joints), ("inverted", (1.7, 1) - joints)):
        np.savez(tmp_path / f"{name}.npz", joints=points, time=np.arange(len(joints)) / 30)
    upright, inverted = (
        read_keypoint_arrays(tmp_path / f"{name}.npz", name).pixels for name in ("upright", "inverted")
    )
    assert np.allclose(inverted - inverted.mean((0, 1, 2)), upright - upright.mean((0, 1, 2)), atol=0.01)
    assert [record.args for record in caplog.records] == [("inverted",)]
