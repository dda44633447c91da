import zipfile
from contextlib import closing

import numpy as np
import pytest

import actspot
from actspot.core.errors import ActspotError
from actspot.pipeline.clock import TickClock
from actspot.tracking.association import TrackAssociator
from actspot.tracking.pose import mediapipe_weights as weights
from actspot.tracking.pose.backend import pose_backend
from actspot.tracking.pose.search import SearchScheduler
from actspot.tracking.pose.tracker import PoseTracker

needs_mediapipe = pytest.mark.skipif(not pose_backend().installed, reason="MediaPipe has no build for this machine")


def members(associator, depth, color):
    return [(m.id, m.silhouette, m.pose) for m in associator.update(set(depth), set(color), depth, color)]


def test_poses_pair_with_the_silhouettes_in_their_direction():
    assert members(TrackAssociator(), {1: -0.3, 2: 0.25}, {1: 0.35, 2: -0.2}) == [(1, 1, 2), (2, 2, 1)]


def test_a_person_keeps_their_id_while_either_stream_sees_them():
    associator = TrackAssociator()
    assert members(associator, {1: 0.0}, {}) == [(1, 1, None)]
    assert members(associator, {1: 0.0}, {4: 0.3}) == [(1, 1, 4)]
    assert members(associator, {}, {4: 0.3}) == [(1, None, 4)]
    assert members(associator, {}, {}) == []
    assert members(associator, {2: 0.0}, {}) == [(2, 2, None)]


def test_people_far_apart_are_not_paired():
    assert members(TrackAssociator(), {1: -0.5}, {1: 0.5}) == [(1, 1, None), (2, None, 1)]


def test_a_still_scene_is_searched_once_and_then_only_where_it_moves():
    search, image = SearchScheduler(), np.full((360, 640, 3), 90, np.uint8)
    windows = [search.next_window(image, []) for _ in range(60)]
    assert windows[0].roi == (320, 180, 640)
    assert not any(windows[30:])
    image[100:200, 500:540] = 200
    ((window, _),) = filter(None, [search.next_window(image, []) for _ in range(4)])
    assert window.side < 300
    assert abs(window.x - 520) + abs(window.y - 150) < 30


def test_what_moves_is_searched_before_the_opening_sweep_is_over():
    search, image = SearchScheduler(), np.full((360, 640, 3), 90, np.uint8)
    search.next_window(image, [])
    image[100:200, 500:540] = 200
    window, _ = search.next_window(image, [])
    assert abs(window.x - 520) + abs(window.y - 150) < 30


def test_weights_that_fail_their_checksum_are_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "other.whl", "w") as wheel:
        wheel.writestr("mediapipe/modules/pose_detection/pose_detection.tflite", b"something else")
    with pytest.raises(ActspotError, match="checksum"):
        weights.assemble(tmp_path / "other.whl", tmp_path / "pose.task")
    assert not (tmp_path / "pose.task").exists()


def test_with_no_index_the_remedy_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(weights, "_cache", lambda: tmp_path)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    with pytest.raises(ActspotError, match="--pose-model"):
        weights.ensure_pose_model()
    assert not list(tmp_path.iterdir())


@needs_mediapipe
def test_a_file_that_is_no_pose_model_is_named_as_such(tmp_path):
    from support.images import write_video

    write_video(tmp_path / "clip.mp4")
    (tmp_path / "pose.task").write_text("text")
    with pytest.raises(ActspotError, match="pose weights"):
        list(actspot.detect(tmp_path / "clip.mp4", pose_model=tmp_path / "pose.task"))


@needs_mediapipe
@pytest.mark.parametrize(
    ("clip", "count"),
    [("people/three_exercising.avi", 3), ("sit-stand/turn_around.mp4", 1), ("sit-stand/sit_down.mp4", 1)],
)
def test_small_people_are_found_and_chairs_are_not(data_folder, clip, count):
    assert [message.kind for message in actspot.watch(data_folder / "video" / clip)].count("entered") == count


@needs_mediapipe
@pytest.mark.parametrize("clip", ["fall_s1_14.mp4", "fall_s2_13.mp4"])
def test_someone_who_falls_is_followed_to_the_end_under_one_id(data_folder, clip):
    with actspot.open(data_folder / "video/falls" / clip) as source, closing(PoseTracker(pose_backend())) as tracker:
        clock = TickClock()
        seen = [list(tracker.update(frame.color, 4)) for frame in source if clock.due(frame.time)]
    assert seen[-1] == [1]
    assert seen.count([1]) > 0.9 * len(seen)
