"""A recording that is analysed again takes its poses from the cache, and gives the same results."""

import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import actspot
from actspot.cli.main import main
from actspot.core.options import PipelineOptions
from actspot.model.file import load_model
from actspot.pipeline import cache_folder, pose_cache, tracking
from actspot.pipeline.cache_folder import CacheFolder
from actspot.pipeline.loop import Pipeline
from actspot.tracking.pose.backend import pose_backend
from support.bars import GREEN, RED, BarBackend, film, scene
from support.images import warnings_in


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ACTSPOT_POSE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(cache_folder, "_settings_file", lambda: tmp_path / "settings/cache.json")
    return tmp_path / "cache"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    scenes = ({RED: 100 + 2 * frame, GREEN: 500 - frame} for frame in range(40))
    return film(tmp_path_factory.mktemp("film") / "two.mp4", map(scene, scenes), fps=30)


@pytest.fixture
def video(original, tmp_path):
    return shutil.copy(original, tmp_path / "clip.mp4")


@pytest.fixture
def measures(monkeypatch):
    """Whether a run measured any poses."""
    backends = []
    monkeypatch.setattr(tracking, "pose_backend", lambda weights: backends.append(BarBackend()) or backends[-1])

    def run(path, **options):
        backends.clear()
        list(actspot.detect(path, **options))
        return any(backend.calls for backend in backends)

    return run


def results(path, images=False, **options):
    with (
        actspot.open(path) as source,
        Pipeline(source.info, load_model(), PipelineOptions(**options)) as pipeline,
    ):
        return list(pipeline.run(source, images=images))


def facts(results):
    def of(person):
        return (
            person.id,
            person.box,
            person.distance,
            person.scores.tolist(),
            person.pose and person.pose.points.tolist(),
        )

    return [(each.frame.time, each.fresh, each.messages, list(map(of, each.people))) for each in results]


def test_a_second_run_measures_nothing_and_gives_the_same_results(video, measures):
    fresh = results(video)
    assert len(fresh[-2].people) == 2
    assert not measures(video)
    assert facts(results(video)) == facts(fresh)


def test_images_come_when_they_are_asked_for(video, measures):
    with actspot.open(video) as source:
        expected = [frame.color for frame in source]
    for _ in "fresh", "cached":
        assert np.array_equal([result.frame.color for result in results(video, images=True)[:-1]], expected)


def test_only_what_changes_tracking_needs_new_poses(video, measures, tmp_path, monkeypatch):
    assert measures(video)
    assert not measures(video, sensitivity=0.9, zone=(0, 0, 0.5, 1), actions=["wave"], cooldown=1, nearest_only=True)
    assert not measures(video, model=Path(__file__).parents[1] / "golden/taught_format_1.actspot")
    assert not measures(shutil.copy(video, tmp_path / "copy.mp4"))
    (weights := tmp_path / "pose.task").write_text("one")
    for options in {"people": 1}, {"mirrored": True}, {"speed": 2}, {"pose_model": weights}:
        assert measures(video, **options), options
    weights.write_text("two")
    assert measures(video, pose_model=weights)
    monkeypatch.setattr(pose_cache, "installation_checksum", lambda: "a later release")
    assert measures(video)


def test_a_change_to_any_byte_of_the_recording_needs_new_poses(video, measures, monkeypatch):
    monkeypatch.setattr(pose_cache, "sampled_checksum", lambda path: "blind to this change")
    measures(video)
    before = video.stat()
    video.write_bytes(video.read_bytes().replace(b"x264 - core", b"x264 - CORE"))
    os.utime(video, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert measures(video)


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: b[:900] + b"oops" + b[904:]])
def test_a_damaged_entry_is_measured_again_and_replaced(video, measures, folder, damage):
    measures(video)
    (entry,) = folder.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert measures(video)
    assert not measures(video)


def test_a_run_that_is_stopped_keeps_nothing(video, measures, folder):
    cancel = threading.Event()
    with actspot.open(video) as source, Pipeline(source.info, load_model(), PipelineOptions()) as pipeline:
        assert [cancel.set() for _ in pipeline.run(source, cancel)]
    assert not folder.exists()


def test_runs_at_once_agree_and_leave_one_entry(video, measures, folder):
    with ThreadPoolExecutor() as threads:
        one, other = threads.map(results, [video] * 2)
    assert facts(one) == facts(other) == facts(results(video))
    assert len(list(folder.iterdir())) == 1


def test_a_recordings_notices_are_given_again(video, measures, tmp_path, caplog):
    (cut := tmp_path / "cut.mkv").write_bytes(film(tmp_path / "whole.mkv", [scene({})] * 30).read_bytes()[:-40])
    measures(cut)
    told = warnings_in(caplog)
    assert not measures(cut)
    assert warnings_in(caplog) == told * 2 != []


def test_an_entry_holds_times_ids_and_joints_and_nothing_of_how_people_look(video, measures, folder):
    measures(video)
    with np.load(next(folder.iterdir())) as entry:
        assert set(entry) == {"frames", "people", "stamp", "checksum", "notices"}
        kept = {*entry["frames"].dtype.names, *entry["people"].dtype.names}
    assert kept == {"time", "people", "id", "silhouette", "replaced", "has_pose", "pixels", "visible", "camera_shift"}
    assert os.name == "nt" or folder.stat().st_mode & 0o077 == 0


def test_the_entries_that_were_used_longest_ago_go_first(folder):
    cache = CacheFolder(folder, 1)
    for age, key in enumerate(["second", "first"], 1):
        cache.write(key, bytes(400_000))
        os.utime(next(folder.glob(f"{key}*")), (1e9 - age, 1e9 - age))
    (folder / "notes.txt").write_text("the user's own")
    cache.read("first")
    cache.write("third", bytes(400_000))
    cache.write("huge", bytes(2_000_000))
    assert sorted(path.stem for path in folder.iterdir()) == ["first", "notes", "third"]


def test_a_cache_that_cannot_be_written_costs_only_time(video, measures, folder):
    folder.write_text("a file")
    assert measures(video)
    assert measures(video)


def test_the_command_clears_the_cache_and_turns_it_off(video, measures, folder, capsys):
    measures(video)
    assert main(["cache"]) == 0
    assert "entries     1," in capsys.readouterr().out
    main(["cache", "--clear"])
    assert measures(video)
    main(["cache", "--limit", "0"])
    assert capsys.readouterr().out.endswith("off\n")
    assert measures(video)
    assert not list(folder.iterdir())


@pytest.mark.skipif(not pose_backend().installed, reason="MediaPipe has no build for this machine")
def test_with_depth_beside_real_colour_the_results_are_the_same(data_folder, folder, monkeypatch):
    path = data_folder / "recordings/real/utd_basketball_rgbd.oni"
    fresh = results(path)
    assert any(person.pose and person.distance for result in fresh for person in result.people)
    monkeypatch.setattr(tracking, "PoseTracker", None)
    assert facts(results(path)) == facts(fresh)


@pytest.mark.skipif(not pose_backend().installed, reason="MediaPipe has no build for this machine")
def test_scoring_many_ticks_at_once_gives_what_a_camera_would_get(data_folder):
    path = data_folder / "recordings/real/utd_basketball_rgbd.oni"
    with actspot.open(path) as source, Pipeline(source.info, load_model(), PipelineOptions()) as pipeline:
        in_turn = [[person.scores for person in pipeline.process(frame).people] for frame in source]
    for result, scores in zip(results(path), in_turn, strict=False):
        assert np.allclose([person.scores for person in result.people], scores, atol=1e-4)
