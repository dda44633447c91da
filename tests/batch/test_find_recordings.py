"""Which files of a folder are recordings, and the names of their results."""

import os
import shutil
from pathlib import Path

import pytest

from actspot.batch.recordings import expand_wildcards, find_recordings
from actspot.core.errors import ActspotError
from support.images import write_video


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def touch(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()


def found(*sources):
    return [Path(name).as_posix() for name in find_recordings(sources)]


def test_folders_are_searched_and_results_never_share_a_name(folder):
    for name in (
        "x/a.mkv",
        "x/a.oni",
        "x/day 1/b.v2.MP4",
        "x/c.avi",
        "x/._c.avi",
        "x/.old/d.mkv",
        "x/e.txt",
        "y/c.avi",
    ):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).touch()
    whole = Path(*folder.resolve().parts[1:])
    assert {Path(name).as_posix(): place for name, place in find_recordings(["x", "y", "./x/a.mkv"]).items()} == {
        "x/a.mkv": Path("a.mkv"),
        "x/a.oni": Path("a.oni"),
        "x/c.avi": whole / "x/c.avi",
        "x/day 1/b.v2.MP4": Path("day 1/b.v2"),
        "y/c.avi": whole / "y/c.avi",
    }


def test_names_that_differ_only_in_case_get_different_results():
    touch("x/a.mkv", "x/A.mkv")
    names = [str(name).casefold() for name in find_recordings(["x"]).values()]
    assert len(set(names)) == len(list(Path("x").iterdir()))


def test_every_file_that_plays_is_found_and_the_rest_are_named(caplog):
    left_out = ["notes.txt", "poster.png", "b.earlier.mkv", "b.partial-2.mkv", ".hidden.mp4", ".old/c.mp4"]
    touch("x/damaged.mp4", "x/a.csv", "x/.DS_Store", *(f"x/{name}" for name in left_out))
    shutil.copy(write_video(Path("x/a.mp4")), "x/abcd1234")
    assert found("x") == ["x/a.mp4", "x/abcd1234", "x/damaged.mp4"]
    assert all(Path(name).parts[0] in caplog.text for name in left_out)
    assert "a.csv" not in caplog.text
    assert ".DS_Store" not in caplog.text


@pytest.mark.skipif(os.name == "nt", reason="needs links and named pipes")
def test_links_are_followed_once_and_pipes_are_not_opened(caplog):
    touch("x/day/a.mkv", "elsewhere/b.mkv", "outside.mkv")
    for name, target in {"also": "day", "linked": "../elsewhere", "up": "..", "day/loop": "..", "self": "self"}.items():
        Path("x", name).symlink_to(target)
    os.mkfifo("x/pipe.mp4")
    assert found("x") == ["x/day/a.mkv", "x/linked/b.mkv"]
    assert all(name in caplog.text for name in ("x/also", "x/up", "x/day/loop", "x/self", "x/pipe.mp4"))


def test_wildcards_are_expanded_as_a_shell_would():
    touch("day [1]/b.mp4", "day [1]/a.mp4", "day [1]/a.earlier.mp4", "day [1]/a.csv")
    assert list(map(Path, expand_wildcards(["day [1]/*", "demo"]))) == list(
        map(Path, ["day [1]/a.mp4", "day [1]/b.mp4", "demo"])
    )
    assert expand_wildcards(["d?y*", "openni:x?y"]) == ["day [1]", "openni:x?y"]
    with pytest.raises(ActspotError, match=r"No recording matches \*.avi"):
        expand_wildcards(["*.avi"])
